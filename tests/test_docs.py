"""Runs the manual's examples, and checks that it covers the public interface."""

import doctest
import importlib
import inspect
import pkgutil
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import aucplan

ROOT = Path(__file__).parents[1]
PAGES = {
    page.relative_to(ROOT).as_posix(): page.read_text(encoding="utf-8")
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
}
SOURCE = Path(aucplan.__file__).parent
MODULES = [
    ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts)
    for path in sorted(SOURCE.rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]
PUBLIC = {name: getattr(aucplan, name) for name in aucplan.__all__ if name != "populations"} | {
    f"populations.{name}": getattr(aucplan.populations, name)
    for name in aucplan.populations.__all__
}
IN_REFERENCE = re.findall(r"^::: aucplan\.(\S+)", "\n".join(PAGES.values()), re.MULTILINE)
BLOCK = re.compile(
    r'^(<!-- stops -->\n)?```(\w*)(?: title="(.*?)")?\n(.*?)^```$', re.DOTALL | re.MULTILINE
)


@pytest.fixture
def in_clone(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    yield
    plt.close("all")


@pytest.fixture
def run_page(cli, in_clone):
    """Saves each block with a title, and runs Python blocks and the commands of sh blocks."""

    def run(page):
        namespace = {"__name__": "__main__"}
        for stops, language, title, code in BLOCK.findall(PAGES[page]):
            if title:
                Path(title).write_text(code, encoding="utf-8")
            elif language == "python":
                exec(compile(code, page, "exec"), namespace)
            elif language == "sh":
                for line in re.findall(r"(?m)(?:^|bin/)aucplan (.*)", code.replace("\\\n", " ")):
                    status, _, errors = cli(*shlex.split(line, comments=True))
                    assert status == (2 if stops else 0), f"aucplan {line}: {errors}"
        return namespace

    return run


@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if "```" in text])
def test_examples_run(page, run_page):
    run_page(page)


def test_calls_in_the_table_of_other_tools_run(run_page):
    page = "docs/other-tools.md"
    namespace = run_page(page)
    calls = re.findall(r"^\| .* \| `(.*?)`", PAGES[page], re.MULTILINE)
    assert len(calls) > 30
    for call in calls:
        eval(call, namespace)


@pytest.mark.parametrize("name", MODULES)
def test_examples_in_docstrings_run(name, in_clone):
    options = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    failed, attempted = doctest.testmod(importlib.import_module(name), optionflags=options)
    assert attempted and not failed


@pytest.mark.parametrize("page", PAGES)
def test_links_and_scripts_exist(page):
    links = re.findall(r"\]\(([^):#]+)[)#]", PAGES[page])
    assert [link for link in links if not ((ROOT / page).parent / link).exists()] == []
    scripts = re.findall(r"\b(?:benches|tests)/[\w/]+\.py", PAGES[page])
    assert [script for script in scripts if not (ROOT / script).exists()] == []


@pytest.mark.parametrize("name", PUBLIC)
def test_public_name_is_documented(name):
    thing = PUBLIC[name]
    text = inspect.cleandoc(thing.__doc__)
    assert name in IN_REFERENCE
    assert "Examples:\n" in text and ">>> " in text
    assert "Returns:\n" in text or inspect.isclass(thing)
    if not name.startswith("populations."):
        assert any(f"ap.{name}" in page for page in PAGES.values())
    if inspect.isfunction(thing) or hasattr(thing, "fit") or name == "Dataset":
        assert undescribed_parameters(thing) == []


@pytest.mark.parametrize("name", [it for it, thing in PUBLIC.items() if inspect.isfunction(thing)])
def test_result_is_in_the_reference(name):
    result = PUBLIC[name].__annotations__["return"]
    result = getattr(result, "__name__", result)
    assert result in ("Any", "Scores") or result in [it.split(".")[-1] for it in IN_REFERENCE]


@pytest.mark.parametrize("name", IN_REFERENCE)
def test_everything_in_the_reference_has_an_example(name):
    thing = pkgutil.resolve_name(f"aucplan.{name}")
    assert ">>> " in thing.__doc__
    for method, function in inspect.getmembers(thing, inspect.isroutine):
        if not method.startswith("_") and is_ours(function):
            assert ">>> " in (function.__doc__ or ""), method
            assert undescribed_parameters(function) == [], method


def is_ours(function):
    return (getattr(function, "__module__", None) or "").startswith("aucplan.")


def undescribed_parameters(thing):
    arguments = inspect.cleandoc(thing.__doc__).partition("Args:")[2]
    described = ["self", *re.findall(r"^    \**(\w+): ", arguments, re.MULTILINE)]
    return [it for it in inspect.signature(thing).parameters if it not in described]


def test_synthetic_tables_come_from_their_script(tmp_path):
    script = ROOT / "examples/make_nodules.py"
    subprocess.run([sys.executable, script, tmp_path], check=True)
    for name in ("nodules_pilot.csv", "nodules_west.csv"):
        assert (tmp_path / name).read_text() == (script.parent / name).read_text()
