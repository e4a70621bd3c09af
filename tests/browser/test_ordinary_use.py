"""Every kind of output, through what happens to a notebook: resizing, hiding, exporting and restarting."""

import re

import nbformat
import pytest
from nbconvert import HTMLExporter
from playwright.sync_api import expect

from tests.browser.gallery import GALLERY
from tests.browser.helpers import SETUP, click_cell, colours, live, open_tab, press, settle, unreadable
from tests.support.jupyter import PATIENCE_MS, jupyter_server, open_notebook, watched_page

NAME = "gallery.ipynb"
WIDE, PHONE = {"width": 1280, "height": 1400}, {"width": 390, "height": 1400}


@pytest.fixture(scope="module")
def server(tmp_path_factory, pytestconfig):
    env = {"PYTHONPATH": str(pytestconfig.rootpath), "HETERO_LAB_DATA": str(tmp_path_factory.mktemp("data"))}
    with jupyter_server(tmp_path_factory.mktemp("notebooks"), env=env) as started:
        yield started


@pytest.fixture(scope="module")
def notebook(chromium, server):
    """It is run while another tab hides it."""
    with open_notebook(chromium, server, NAME, [it.code for it in GALLERY.values()], **WIDE) as opened:
        opened.page.evaluate("""async () => {
            const running = jupyterapp.commands.execute("notebook:run-all-cells");
            await jupyterapp.commands.execute("launcher:create");
            await running;
        }""")
        opened.command("docmanager:open", path=NAME)
        views = sum(exhibit.live for exhibit in GALLERY.values())
        expect(opened.page.locator(".hl-live")).to_have_count(views, timeout=PATIENCE_MS)
        opened.command("docmanager:save")
        yield opened


def output(notebook, name):
    return notebook.cell(list(GALLERY).index(name))


def resize(notebook, size):
    notebook.page.set_viewport_size(size)
    expect_chart_to_fit(output(notebook, "sweep"))


def expect_chart_to_fit(sweep):
    chart = sweep.locator(".main-svg").first.element_handle()
    fits = "(svg) => Math.abs(svg.clientWidth - svg.closest('.jp-OutputArea-output').clientWidth) < 2"
    sweep.page.wait_for_function(fits, arg=chart)
    assert chart.bounding_box()["height"] > 400


def heights(notebook):
    settle(notebook.page.locator("body"))
    return {name: round(output(notebook, name).bounding_box()["height"]) for name in list(GALLERY)[1:]}


def test_pictures_keep_their_size_through_hiding_and_resizing(notebook):
    expect_chart_to_fit(output(notebook, "sweep"))
    before = heights(notebook)
    notebook.command("launcher:create")
    notebook.page.set_viewport_size({"width": 800, "height": 900})
    notebook.command("docmanager:open", path=NAME)
    expect_chart_to_fit(output(notebook, "sweep"))
    resize(notebook, WIDE)
    assert heights(notebook) == before
    assert colours(live(output(notebook, "work-items")), ".hl-group") == {"blue": list(range(256))}


def test_everything_can_be_read_on_a_phone(notebook):
    resize(notebook, PHONE)
    settle(notebook.page.locator("body"))
    assert {name: faults for name in GALLERY if (faults := unreadable(output(notebook, name)))} == {}
    assert output(notebook, "profile").locator(".hl-live .hl-code").first.bounding_box()["width"] > 200
    assert output(notebook, "full marks").locator(".hl-readings").first.bounding_box()["width"] > 180
    resize(notebook, WIDE)


@pytest.mark.parametrize("size", [WIDE, PHONE], ids=["wide", "phone"])
def test_lanes_show_whole_numbers(notebook, size):
    resize(notebook, size)
    view = live(output(notebook, "memory"))
    assert not unreadable(view)
    open_tab(view, "Work-items")
    press(view, "Last step")
    first = {"whole": "128010", "least": str(1 - 2**63), "real": "128010.0", "tiny": "-1.1754944e-38"}
    for name, value in first.items():
        view.locator(".hl-variable", has_text=f"{name} =").click()
        expect(view.locator(".hl-lane b").first).to_have_text(value)
        assert not unreadable(view)
    open_tab(view, "Memory")
    resize(notebook, WIDE)


def test_an_arrays_cells_show_true_values_or_none(notebook):
    view = live(output(notebook, "memory"))
    open_tab(view, "Work-items")
    press(view, "Last step")
    canvas = view.locator("[data-name=out] canvas")
    canvas.evaluate("""(canvas) => {
        canvas.written = [];
        canvas.getContext("2d").fillText = function (words, x) {
            canvas.written.push([words, x >= 0 && x + this.measureText(words).width <= canvas.clientWidth]);
        };
    }""")
    for key in ("+", "+", "End", "-", "0"):
        canvas.press(key)
    written = canvas.evaluate("(canvas) => canvas.written")
    assert all(inside for _, inside in written)
    values = {float(words) for words, _ in written if words} - set(range(32))  # less the rulers
    assert {128010, 128041} <= values <= set(range(128010, 128042))
    open_tab(view, "Memory")


def test_who_touched_a_cell_leads_to_its_last_write(notebook):
    view = live(output(notebook, "crowd"))
    click_cell(view, "[data-name=cell]", 0)
    touches = view.locator(".hl-touches")
    expect(touches).to_contain_text("cell[0]: 5,123 accesses in the whole launch")
    expect(touches).to_contain_text(re.compile(r"wrote it on line \d+, in work-item 77 .* read it"))
    for link in ("work-item 77", "77"):
        press(view, "First step")
        press(touches, link)
        expect(view.locator("[data-name=cell] .hl-latest")).to_contain_text("wrote cell[0] = 128030")


def expect_the_gallery(page):
    """Each output shows its words and its pictures, once, and nothing of its markup."""
    cells = page.locator(".jp-Cell")
    expect(cells).to_have_count(len(GALLERY))
    for cell, (name, exhibit) in list(zip(cells.all(), GALLERY.items(), strict=True))[1:]:
        shown = cell.locator(".jp-Cell-outputArea")
        expect(shown).to_contain_text(exhibit.words, use_inner_text=True)
        text = shown.inner_text()
        assert text.count(exhibit.words) == 1, name
        assert not re.search(r"</?(style|img|p|div|wbr)\b|--hl-|base64|Loading widget|not found", text), name
        if shown.locator(".js-plotly-plot").count():
            continue
        drawn = "(all) => Promise.all(all.map((image) => image.decode().then(() => image.clientHeight > 80)))"
        assert shown.locator("img:visible").evaluate_all(drawn) == [True] * exhibit.pictures, name


def test_jupyterlabs_export_to_html(notebook, chromium, tmp_path):
    page = notebook.page
    page.evaluate("void jupyterapp.commands.execute('notebook:export-to-format', {format: 'html'})")
    expect(page.get_by_label("Sanitize HTML output")).to_be_checked()
    # The export opens in a new tab, and the download may be credited to either.
    downloads = []
    page.on("download", lambda download: downloads.append(download))
    page.context.once("page", lambda tab: tab.on("download", lambda download: downloads.append(download)))
    page.get_by_role("button", name="Ok", exact=True).click()
    for _ in range(PATIENCE_MS // 100):
        if downloads:
            break
        page.wait_for_timeout(100)
    downloads[0].save_as(tmp_path / "export.html")
    # The page would fetch scripts from the internet, and must not need them.
    with watched_page(chromium, java_script_enabled=False) as exported:
        exported.goto((tmp_path / "export.html").as_uri())
        expect_the_gallery(exported)


def test_nbconverts_own_export_on_a_phone(notebook, chromium, server, tmp_path):
    exporter = HTMLExporter(require_js_url="", mathjax_url="", mermaid_js_url="")
    (tmp_path / "export.html").write_text(exporter.from_filename(server.folder / NAME)[0], encoding="utf-8")
    with watched_page(chromium, **PHONE) as page:
        page.goto((tmp_path / "export.html").as_uri())
        expect_the_gallery(page)
        assert not unreadable(page.locator("main"))


def test_a_notebook_that_someone_else_ran(notebook, chromium, server):
    copy = nbformat.read(server.folder / NAME, 4)
    copy.cells[0].source += "  # edited, so no longer signed"
    nbformat.write(copy, server.folder / "untrusted.ipynb")
    with open_notebook(chromium, server, "untrusted.ipynb") as untrusted:
        # In a reopened notebook plotly shows its own snapshot of a chart, until the pointer comes.
        output(untrusted, "sweep").locator(".jp-RenderedPlotly").hover()
        expect_the_gallery(untrusted.page)


ENDLESS = """%%kernel --exercise vector-add
__kernel void vector_add(__global const float* a, __global const float* b, __global float* out, int n) {
  for (int i = 0; i < n; i += 0) out[get_global_id(0) % n] += 1;
}"""
HABITS = {
    "view": f"{SETUP}\ngather(2).memory()",
    "busy": "import time\nprint('asleep', flush=True)\ntime.sleep(600)",
    "announce": """from hetero_lab.grading import grader
grader.grade = lambda *given, grade=grader.grade: print("grading", flush=True) or grade(*given)""",
    "endless": ENDLESS,
    "shadow": "%%kernel\n__kernel void sum(__global int* x) { x[0] += x[1]; }",
    "both sums": "x = np.int32([1, 2])\nsum(x, global_size=1)\nprint(x[0], sum([10, 20]))",
}


@pytest.fixture(scope="module")
def habits(chromium, server):
    with open_notebook(chromium, server, "habits.ipynb", list(HABITS.values())) as opened:
        yield opened


def start(habits, name):
    """Runs a cell without waiting for its end."""
    index = list(HABITS).index(name)
    script = """(index) => {
        jupyterapp.shell.currentWidget.content.activeCellIndex = index;
        jupyterapp.commands.execute("notebook:run-cell");
    }"""
    habits.page.evaluate(script, index)
    return habits.cell(index)


def test_a_view_answers_or_says_that_it_waits_while_python_is_busy(habits):
    habits.run(0)
    view = live(habits.cell(0))
    expect(start(habits, "busy")).to_contain_text("asleep")
    open_tab(view, "Profile")
    expect(view.locator(".hl-busy:visible, .hl-profile")).to_have_count(1)
    habits.command("notebook:interrupt-kernel")
    expect(view.locator(".hl-profile")).to_be_visible()
    habits.wait_until_ready()


def test_interrupting_an_exercise_prints_one_line(habits):
    for name in ("view", "announce"):
        habits.run(list(HABITS).index(name))
    shown = start(habits, "endless")
    expect(shown).to_contain_text("grading")
    habits.command("notebook:interrupt-kernel")
    expect(shown).to_have_text(re.compile(r"\ngrading\s*KeyboardInterrupt: grading was stopped[^\n]*\s*$"))
    habits.wait_until_ready()


def test_a_kernel_named_sum_says_so_and_leaves_pythons_working(habits):
    habits.run(0)
    expect(start(habits, "shadow")).to_contain_text("takes the name of Python's sum")
    expect(start(habits, "both sums")).to_have_text("3 30")


@pytest.mark.parametrize(
    "end",
    ["restartKernel()", "session.kernel.requestExecute({code: 'import os; os._exit(1)'})", "shutdown()"],
    ids=["restart", "crash", "shutdown"],
)
def test_a_view_falls_back_to_its_picture_when_python_ends(habits, end):
    page, shown = habits.page, habits.cell(0)
    habits.wait_until_ready()
    habits.run(0)
    live(shown)
    page.evaluate(f"async () => void await jupyterapp.shell.currentWidget.sessionContext.{end}")
    if "_exit" in end:
        page.get_by_role("button", name="Ok", exact=True).click()
    expect(shown).to_contain_text("Python has restarted or stopped", use_inner_text=True)
    expect(shown.locator(".hl-still-picture")).to_be_visible()
    expect(shown.locator("button")).to_have_count(0)
