"""The lesson, Notebook 7, and notebooks that no Python stands behind."""

import shutil

import nbformat
from nbconvert import HTMLExporter
from playwright.sync_api import expect

from tests.browser.helpers import SETUP, colours, live, open_tab, press, timeline_row
from tests.support.jupyter import open_notebook, watched_page


def test_each_widget_of_the_transpose_lesson(chromium, server, pytestconfig):
    lesson = shutil.copy(pytestconfig.rootpath / "notebooks" / "04-transpose.ipynb", server.folder)
    sources = [cell.source if cell.cell_type == "code" else "" for cell in nbformat.read(lesson, 4).cells]
    with open_notebook(chromium, server, "04-transpose.ipynb") as notebook:
        notebook.run_all()

        def view_from(call):
            return live(notebook.cell(next(i for i, source in enumerate(sources) if call in source)))

        memory = view_from("naive.memory(")
        expect(memory.locator(".hl-verdict")).to_contain_text("32 sectors written where 4 would do")
        memory.get_by_role("button", name="load in").click()
        expect(memory.locator(".hl-verdict")).to_contain_text("4 sectors fetched, the fewest possible")
        timeline = view_from("tiled.timeline(")
        before = timeline_row(timeline, 31)
        press(timeline, "Zoom in")
        assert timeline_row(timeline, 31).count("teal") > before.count("teal") > 0
        items = view_from("tiled.work_items(")
        items.locator(".hl-line", has_text="barrier(").click()
        assert len(colours(items, ".hl-group")["amber"]) == 1024
        expect(notebook.page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)


def expect_still_picture(page):
    picture = page.locator(".hl-still-picture")
    expect(picture).to_be_visible()
    expect(picture).to_have_attribute("alt", "Stride of 2 floats: 8 sectors fetched where 4 would do.")
    assert picture.evaluate("async (image) => { await image.decode(); return image.clientHeight; }") > 100
    for words in ("Loading widget", "model not found"):
        expect(page.get_by_text(words)).to_be_hidden()


def test_notebook_7_then_reopened_then_exported(chromium, server, tmp_path):
    with open_notebook(
        chromium, server, "seven.ipynb", [SETUP, "gather(2).memory()"], app="notebook"
    ) as notebook:
        notebook.run_all()
        view = live(notebook.cell(1))
        expect(view.locator("rect.moved:not(.key)")).to_have_count(8)
        open_tab(view, "Work-items")
        press(view, "Last step")
        assert colours(view, ".hl-group") == {"grey": list(range(32))}
        notebook.command("docmanager:save")
    # The copy has no kernel, and is not signed, like a notebook that someone else ran.
    saved = nbformat.read(server.folder / "seven.ipynb", 4)
    saved.cells[0].source += "  # edited"
    nbformat.write(saved, server.folder / "untrusted.ipynb")
    for name in ("seven.ipynb", "untrusted.ipynb"):
        # ipywidgets logs this once it has asked the new kernel, which may be before the page is closed.
        with open_notebook(chromium, server, name, expected=["widget model not found"]) as notebook:
            expect_still_picture(notebook.page)
    exporter = HTMLExporter(require_js_url="", mathjax_url="", mermaid_js_url="")
    (tmp_path / "export.html").write_text(exporter.from_notebook_node(saved)[0], encoding="utf-8")
    with watched_page(chromium) as page:
        page.goto((tmp_path / "export.html").as_uri())
        expect_still_picture(page)
