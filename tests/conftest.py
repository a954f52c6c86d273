import matplotlib
import pytest

from aucplan.cli import main

matplotlib.use("Agg")


@pytest.fixture
def cli(capsys):
    """Runs `aucplan ARGUMENTS` in this process and returns (status, stdout, stderr)."""

    def run(*arguments):
        try:
            main([str(argument) for argument in arguments])
            status = 0
        except SystemExit as exit:
            status = exit.code
        return (status, *capsys.readouterr())

    return run
