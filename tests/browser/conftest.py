import os

import pytest

from tests.jupyter import BROWSERS, Notebook, Server, chromium, find_browser

VIEWPORT = {"width": 1240, "height": 1500}


@pytest.fixture(scope="package")
def browser():
    if find_browser() is None:
        reason = f"The browser tests need one of {', '.join(BROWSERS)} on PATH."
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="package")
def lab_server(browser, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("jupyterlab")) as server:
        yield server


@pytest.fixture(scope="package")
def _shared_notebook(browser, lab_server):
    with (
        browser.new_context(viewport=VIEWPORT) as context,
        Notebook(lab_server, context.new_page()) as opened,
    ):
        opened.run("import numpy as np, svmviz")
        yield opened


@pytest.fixture
def notebook(_shared_notebook):
    """A notebook in JupyterLab that has imported `np` and `svmviz`. Script errors fail the test."""
    _shared_notebook.errors.clear()
    _shared_notebook.page.mouse.move(0, 0)
    yield _shared_notebook
    assert _shared_notebook.errors == []
