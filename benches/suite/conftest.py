"""Registers the mark of the jobs in the chart."""

import pytest


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "headline: a job shown in the chart")
