"""What only a real JupyterLab shows."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.jupyter import browser, jupyter_server, open_notebook

PREBUILT = Path(__file__).parents[2] / "labextension" / "prebuilt"
SETUP = "%load_ext hetero_lab\nimport numpy as np\nx = np.zeros(64, np.int32)"
KERNELS = r"""%%kernel
__kernel void overrun(__global int* x) {
    // a remark
    if (get_global_id(0) == 0) printf("<b>hello</b>\n");
    x[get_global_id(0) + 1] = 1;
}
__kernel void endless(__global volatile int* x) { while (1) x[0] += 1; }"""


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    shutil.copytree(PREBUILT, data / "labextensions" / "hetero-lab")
    folder = tmp_path_factory.mktemp("notebooks")
    cells = [SETUP, KERNELS, "overrun[1, 64](x)", "endless[1, 1](x, max_steps=10**13)", "int(x.sum()) + 40"]
    with (
        jupyter_server(folder, env={"JUPYTER_PATH": str(data)}) as server,
        browser() as chromium,
        open_notebook(chromium, server, "cells.ipynb", cells=cells) as notebook,
    ):
        notebook.run(0)
        notebook.run(1)
        yield notebook


def editor(notebook, index):
    return notebook.page.locator(".jp-Notebook .jp-Cell").nth(index).locator(".cm-content")


def colour_of(locator):
    return locator.evaluate("node => getComputedStyle(node).color")


def theme_colour(notebook, name):
    script = """name => {
        const probe = document.body.appendChild(document.createElement("span"));
        probe.style.color = `var(--jp-mirror-editor-${name}-color)`;
        return getComputedStyle(probe).color;
    }"""
    return notebook.page.evaluate(script, name)


def test_a_kernel_cell_is_highlighted_as_cpp(opened):
    cell = editor(opened, 1)
    assert colour_of(cell.get_by_text("// a remark", exact=True)) == theme_colour(opened, "comment")
    assert colour_of(cell.get_by_text("__global", exact=True).first) == theme_colour(opened, "keyword")
    expect(opened.page.locator(".jp-Notebook .cm-lineNumbers")).to_have_count(1)


def test_comments_follow_the_cells_language_as_it_is_edited(opened):
    opened.command("notebook:insert-cell-below")
    index = opened.page.evaluate("jupyterapp.shell.currentWidget.content.activeCellIndex")
    cell, keyboard = editor(opened, index), opened.page.keyboard
    marks = {
        "%%kernel": "//",
        "%%kernels": "#",
        "%%kernel --lang cuda": "//",
        "%%programs": "#",
        "%%program": "//",
    }
    for first_line, mark in marks.items():
        cell.fill(f"{first_line}\nvalue")
        keyboard.press("ControlOrMeta+/")
        expect(cell.locator(".cm-line").last).to_have_text(f"{mark} value")
        keyboard.press("ControlOrMeta+/")
        expect(cell.locator(".cm-line").last).to_have_text("value")
    opened.command("notebook:delete-cell")


def test_a_kernel_error_shows_its_output_findings_and_pictures_but_no_traceback(opened):
    opened.run(2)
    shown = opened.cell(2)
    expect(shown).to_contain_text("<b>hello</b>")
    expect(shown).to_contain_text("KernelError: out-of-bounds")
    expect(shown).to_contain_text("x[64]")
    expect(shown.get_by_role("tab", name="Memory")).to_be_visible()
    expect(shown.get_by_role("tab", name="Memory")).to_have_count(1)
    expect(shown).not_to_contain_text("Traceback")


def test_a_long_launch_shows_progress_and_the_stop_button_ends_it(opened):
    opened.page.evaluate("""() => {
        jupyterapp.shell.currentWidget.content.activeCellIndex = 3;
        jupyterapp.commands.execute("notebook:run-cell");
    }""")
    expect(opened.cell(3).locator("progress")).to_be_visible()
    expect(opened.cell(3)).to_contain_text("endless on sim:h200")
    opened.command("notebook:interrupt-kernel")
    expect(opened.cell(3)).to_have_text("KeyboardInterrupt: endless was stopped. Its arrays are unchanged.")
    expect(opened.cell(3).locator("progress")).to_have_count(0)
    opened.run(4)
    expect(opened.cell(4)).to_contain_text("40")
