"""Compile the solvers before any lesson runs: a widget that has to wait for that says so."""

import pytest

from svmviz.course import warm_up


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session):
    has_lessons = any(item.path.suffix == ".ipynb" for item in session.items)
    if has_lessons and not session.config.option.collectonly:
        warm_up()
