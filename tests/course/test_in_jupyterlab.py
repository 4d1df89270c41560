"""Each lesson in JupyterLab: as it opens, and after Run All."""

import shutil

import pytest
from playwright.sync_api import expect

from svmviz.course import lessons
from tests.browser import conftest
from tests.jupyter import NOTEBOOK, Notebook

browser = pytest.fixture(scope="module")(conftest.browser.__wrapped__)
lab_server = pytest.fixture(scope="module")(conftest.lab_server.__wrapped__)

# No dollar sign may be left in the prose, folded parts included, once MathJax is done.
TYPESET = """() => [...document.querySelectorAll('.jp-MarkdownCell')].every(cell => {
    const prose = cell.querySelector('.jp-RenderedMarkdown')?.textContent;
    return prose && !prose.includes('$');
})"""


@pytest.mark.parametrize("path", lessons(), ids=lambda path: path.stem)
def test_a_lesson_opens_and_runs(path, browser, lab_server):
    shutil.copy(path, lab_server.folder)
    widgets = path.read_text(encoding="utf-8").count('"<svmviz.')
    with (
        browser.new_context(viewport=conftest.VIEWPORT) as context,
        Notebook(lab_server, context.new_page(), path.name) as notebook,
    ):
        page = notebook.page
        page.wait_for_function(TYPESET)
        assert page.locator("mjx-container").count() > 0
        assert page.locator("mjx-merror, mjx-mtext[style*='red']").all_text_contents() == []
        assert page.locator(".jp-RenderedImage img").count() >= widgets > 0
        assert page.get_by_text("model not found").count() == 0

        notebook.command("notebook:run-all-cells")
        cells = page.evaluate(f"{NOTEBOOK}.model.toJSON().cells")
        outputs = [output for cell in cells for output in cell.get("outputs", [])]
        assert [output for output in outputs if output["output_type"] == "error"] == []
        live = page.locator(".svmviz-app:has(canvas)")
        expect(live).to_have_count(widgets, timeout=60_000)
        assert notebook.errors == []
