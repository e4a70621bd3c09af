"""Every view, operated in JupyterLab, on kernels whose answers are known."""

import pytest
from playwright.sync_api import expect

from tests.browser.helpers import SETUP, click_cell, colours, live, open_tab, press, settle, timeline_row
from tests.support.jupyter import ANYWIDGETS_DEADLINE, open_notebook

CELLS = {
    "setup": SETUP,
    "reduce": "reduce().work_items()",
    "matmul": "matmul().work_items()",
    "ball": "ball().work_items()",
    "wide warps": "reduce(backend=hl.device('h200', warp_width=64)).work_items()",
    "huge": "transpose('naive', 1024).work_items((31, 30))",
    "memory": "transpose('tiled').memory()",
    "loop": "reduce().memory(line=8)",
    "fates": "mixed().memory(line=8)",
    "timeline": "reduce().timeline()",
    "race": "faulty('racy', raise_on_error=True)",
    "split": "faulty('split')",
    "overrun": "faulty('overrun')",
    "deadlock": "meeting(10, how=2)",
    "job": "transpose('naive') + transpose('padded')",
    "compare": "hl.compare(transpose('tiled'), transpose('padded'))",
    "sweep": "hl.sweep(gather, over='stride', values=[1, 2, 8], metric='global_load_sectors')",
}


@pytest.fixture(scope="module")
def notebook(chromium, server):
    with open_notebook(chromium, server, "views.ipynb", list(CELLS.values()), height=1400) as opened:
        opened.run(0)
        yield opened


@pytest.fixture
def run(notebook):
    def run_cell(name):
        index = list(CELLS).index(name)
        notebook.run(index)
        return notebook.cell(index)

    return run_cell


def go_to_line(view, line):
    view.locator(f".hl-source [data-line='{line}']").click()
    expect(view.locator(".hl-lit")).to_have_attribute("data-line", str(line))


def take_focus(view, control):
    """JupyterLab moves the focus to a cell as that becomes active, so let it do that first."""
    view.locator(".hl-heading").click()
    settle(view)
    control.focus()


def test_a_click_on_a_line_counts_before_the_values_have_come(notebook, run):
    notebook.page.evaluate("""() => new MutationObserver((_, observer) => {
        const row = document.querySelector(".hl-work-items .hl-source [data-line='8']");
        if (!row) return;
        observer.disconnect();
        row.click();
    }).observe(document.body, { childList: true, subtree: true })""")
    expect(live(run("reduce")).locator(".hl-lit")).to_have_attribute("data-line", "8")


def test_stepping_through_a_reduction(run):
    output = run("reduce")
    view = live(output)
    expect(output.locator(".hl-still")).to_be_hidden()
    click_cell(view, ".hl-group", 5)
    for stride in (128, 64, 32, 16):
        go_to_line(view, 8)
        expect(view.locator(".hl-variables")).to_contain_text(f"s = {stride}")
    drawn = colours(view, ".hl-group")
    assert (drawn["blue"], drawn["paper"]) == (list(range(16)), list(range(16, 32)))
    assert drawn["amber"] == list(range(32, 256))
    expect(view.locator(".hl-ids")).to_have_text("threadIdx 5blockIdx 0warp 0lane 5")
    expect(view.locator("[data-name=part] .hl-latest")).to_contain_text(f"part[5] = {sum(range(5, 256, 16))}")
    press(view, "Previous step")
    expect(view.locator(".hl-lit")).to_have_attribute("data-line", "7")
    press(view, "Last step")
    assert colours(view, ".hl-group") == {"grey": list(range(256))}
    press(view, "Play backwards")
    expect(view.locator(".hl-lit")).to_have_attribute("data-line", "9")
    press(view, "Pause")
    press(view, "First step")
    press(view, "Play")
    expect(view.locator(".hl-variables")).to_contain_text("t = 5")
    press(view, "Pause")


def test_each_access_shows_what_the_compiler_did_and_both_of_its_forms(run):
    view = live(run("fates"))
    note, verdict, forms = (view.locator(it) for it in (".hl-fate-note", ".hl-verdict", ".hl-forms button"))
    expect(note).to_contain_text("stays in may point into out")
    expect(forms.first).to_be_hidden()
    view.locator(".hl-access", has_text="removed").click()
    expect(verdict).to_have_text("The compiled code never makes this access.")
    expect(view.locator(".hl-request svg")).to_have_count(0)
    view.locator(".hl-access", has_text="load near").click()
    expect(forms).to_have_text(["Compiled 8 requests, 16 passes", "As written 32 requests, 32 passes"])
    expect(verdict).to_contain_text("The same 16 bytes for all 32 lanes")
    expect(view.locator(".hl-steppers")).to_contain_text("Request 1 of 4")
    forms.last.click()
    expect(verdict).to_contain_text("One float for all 32 lanes")
    expect(view.locator(".hl-steppers")).to_contain_text("Iteration 1 of 16")
    open_tab(view, "Profile")
    press(view, "Show me")
    expect(view.locator(".hl-access[aria-pressed=true]")).to_contain_text("stays")


def test_an_items_cells_and_who_touched_a_cell(run):
    view = live(run("matmul"))
    click_cell(view, ".hl-range", 3)
    click_cell(view, ".hl-group", 2 * 8 + 3)
    press(view, "Last step")
    expect(view.locator(".hl-ids")).to_contain_text("global id (11, 10)")
    assert colours(view, "[data-name=a]")["blue"] == list(range(10 * 8, 11 * 8))
    assert colours(view, "[data-name=b]")["blue"] == list(range(11, 128, 16))
    assert colours(view, "[data-name=c]")["amber"] == [10 * 16 + 11]
    total = sum((80 + k) * (16 * k + 11) for k in range(8))
    expect(view.locator(".hl-variables")).to_contain_text(f"sum = {total}.0")
    view.get_by_role("button", name="col = 11").click()
    expect(view.locator(".hl-lane b").first).to_have_text("8")
    click_cell(view, "[data-name=a]", 2 * 8 + 5)
    expect(view.locator(".hl-touches")).to_contain_text("a[2, 5]: 16 accesses in the whole launch")
    press(view.locator(".hl-touches"), "(4, 2)")
    expect(view.locator(".hl-ids")).to_contain_text("global id (4, 2)")
    expect(view.locator("[data-name=a] .hl-latest")).to_contain_text("read a[2, 5] = 21.0")


def test_three_dimensions_by_keyboard_at_700_pixels_in_the_dark(run, notebook):
    view, page = live(run("ball")), notebook.page
    take_focus(view, view.get_by_label("Step", exact=True))
    # From the slider, Tab passes the range and its shading on the way to the group.
    for key in ["ArrowRight"] * 5 + ["Tab"] * 3 + ["ArrowRight", "ArrowDown", "PageDown"]:
        page.keyboard.press(key)
    expect(view.locator(".hl-variables")).to_contain_text("p = {1.0, 1.0, 1.0}")
    page.set_viewport_size({"width": 700, "height": 1400})
    notebook.set_theme("Dark")
    inside = [i for i in range(64) if (i % 4) ** 2 + (i // 4 % 4) ** 2 + (i // 16) ** 2 <= 16]
    assert colours(view, ".hl-group")["blue"] == inside
    expect(view.locator(".hl")).to_have_css("background-color", "rgb(22, 24, 29)")
    for _ in view.get_by_role("tab").all():
        view.locator("[role=tab][aria-selected=true]").press("ArrowRight")
        settle(view)
        assert view.locator(".hl").evaluate("(root) => root.scrollWidth <= root.clientWidth")
    notebook.set_theme("Light")
    page.set_viewport_size({"width": 1280, "height": 1400})
    assert colours(view, ".hl-group")["blue"] == inside


def test_plain_keys_are_the_views_and_shift_enter_is_the_notebooks(run, notebook):
    view, page = live(run("ball")), notebook.page
    take_focus(view, view.get_by_role("button", name="Next step"))
    # To JupyterLab these mean: edit the cell, scroll, and add a cell below.
    for key in ("Enter", "Space", "b"):
        page.keyboard.press(key)
    expect(view.locator(".hl-readout")).to_have_text("Step 3 of 8")
    expect(page.locator(".jp-Notebook .jp-Cell")).to_have_count(len(CELLS))
    page.keyboard.press("Shift+Enter")
    expect(view.locator(".hl-readout")).to_have_text("Step 1 of 8")


def test_a_view_works_in_a_browser_too_busy_for_anywidgets_deadline(run, notebook):
    notebook.page.evaluate("""() => {
        const patient = AbortSignal.timeout;
        AbortSignal.timeout = () => {
            AbortSignal.timeout = patient;
            return { addEventListener: (_, expire) => expire() };
        };
    }""")
    with notebook.page.expect_event("pageerror", lambda error: ANYWIDGETS_DEADLINE in error.message):
        view = live(run("memory"))
    press(view, "Next warp")
    expect(view.locator(".hl-verdict")).to_contain_text("bank 1,")


def test_warps_of_64(run):
    view = live(run("wide warps"))
    for stride in (128, 64, 32):
        go_to_line(view, 8)
        expect(view.locator(".hl-variables")).to_contain_text(f"s = {stride}")
    assert colours(view, ".hl-group")["paper"] == list(range(32, 64))
    expect(view.locator(".hl-lane")).to_have_count(64)


def test_a_million_items(run):
    view = live(run("huge"))
    click_cell(view, ".hl-group", 33)
    press(view, "Last step")
    expect(view.locator("[data-name=out] .hl-latest")).to_contain_text(
        f"out[993, 961] = {961 * 1024 + 993}.0"
    )
    for _ in range(2):
        press(view, "Zoom into the range")
    click_cell(view, ".hl-range", 31 * 32 + 30)
    expect(view.locator(".hl-group h4")).to_contain_text("Work-group (30, 31)")
    view.get_by_label("Shade each").select_option("sectors")
    expect(view.locator(".hl-shade-key")).to_have_text(f"{32 * 36:,} in each, as written")


def test_sectors_and_banks(run):
    view = live(run("memory"))
    verdict = view.locator(".hl-verdict")
    expect(verdict).to_have_text(
        "Stride of 32 floats: 32 addresses meet in bank 0, so 32 passes where 1 would do."
    )
    expect(view.locator("rect.late:not(.key)")).to_have_count(31)
    press(view, "Next warp")
    expect(verdict).to_contain_text("bank 1,")
    view.get_by_label("Work-group y").fill("1")
    view.get_by_role("button", name="load in").click()
    expect(verdict).to_have_text("Consecutive floats: 4 sectors fetched, the fewest possible.")
    expect(view.locator("rect.moved:not(.key)")).to_have_count(4)
    view.locator(".lane").nth(9).hover()
    expect(view.locator(".hl-tip")).to_have_text("lane 9 → in[33, 9]")
    expect(view.locator(".wire.lit")).to_have_count(1)


def test_iterations(run):
    view = live(run("loop"))
    view.get_by_label("iteration", exact=True).fill("5")
    expect(view.locator(".lane.on")).to_have_count(4)
    view.get_by_label("warp", exact=True).fill("7")
    expect(view.locator(".hl-verdict")).to_have_text("Warp 7 does not make this access.")


def test_timeline(run, notebook):
    view = live(run("timeline"))
    expect(view.locator(".hl-verdict")).to_contain_text("all at line 9. The straggler is warp 0.")
    expect(view.locator(".hl-barriers tr").last).to_contain_text("line 9__syncthreads();8")
    busy, idle = timeline_row(view, 0), timeline_row(view, 7)
    assert busy.count("teal") > 10 * idle.count("teal") > 0
    assert busy.count("pale-amber") == 0 < idle.count("pale-amber")
    canvas = view.locator("canvas")
    for key in ("ArrowRight", "ArrowRight", "ArrowRight", "ArrowDown"):
        canvas.press(key)
    expect(view.locator(".hl-detail")).to_contain_text("Warp 1, line 4: global load, 4 sectors")
    canvas.press("+")
    assert timeline_row(view, 7).count("blue") > 1.5 * idle.count("blue")
    canvas.press("Enter")
    expect(view.locator(".hl-item h4")).to_have_text("Thread 32 active on line 4")


def test_a_kernel_error_leads_to_both_sides_of_its_race(run):
    view = live(run("race"))
    expect(view.locator("canvas")).to_have_count(0)
    press(view, "Show me")
    expect(view.locator(".hl-verdict")).to_have_text(
        "Data race on tile: no barrier stands between these two accesses."
    )
    assert ["red" in timeline_row(view, warp) for warp in range(4)] == [True, True, False, False]
    view.get_by_role("button", name="Step there").nth(1).click()
    expect(view.locator("[data-name=tile] .hl-latest")).to_have_text("wrote tile[0] = 0.0 line 4")


def test_a_divergent_barrier(run):
    view = live(run("split"))
    press(view, "Show me")
    expect(view.locator(".hl-verdict")).to_contain_text("the other 80 (48 to 127) never arrive")
    marked = [timeline_row(view, warp).count("red") for warp in range(4)]
    assert min(marked[1:]) > marked[0]


def test_an_overrun_opens_at_its_item(run):
    view = live(run("overrun"))
    press(view, "Show me")
    expect(view.locator(".hl-ids")).to_contain_text("global id 200")
    expect(view.locator(".hl-refused")).to_have_text("Invalid store: out[200] line 19")
    assert colours(view, ".hl-group")["red"] == [8]


def test_a_deadlock_opens_on_the_whole_grid(run):
    view = live(run("deadlock"))
    press(view, "Show me")
    expect(view.locator(".hl-verdict")).to_contain_text(
        "8 blocks wait for ever, so the other 2 can never start"
    )
    expect(view.locator(".stay:has(.spinning)")).to_have_count(8)
    view.locator("[data-group='5']").click()
    press(view, "Warps of block 5")
    assert "blue" in timeline_row(view, 0)


def test_the_profile_of_each_launch_in_a_job(run):
    view = live(run("job"))
    open_tab(view, "Profile")
    expect(view.locator("[data-line='5'] .hl-count").last).to_have_text(f"{512 + 4096:,}")
    press(view.locator(".hl-advice"), "Show me")
    expect(view.locator(".hl-verdict")).to_have_text(
        "Stride of 64 floats: 32 sectors written where 4 would do."
    )
    view.get_by_label("Launch").select_option("1")
    open_tab(view, "Profile")
    expect(view.locator(".hl-verdict")).to_have_text("The counters show no waste worth removing.")


def test_compare_and_sweep(run):
    comparison = run("compare")
    expect(comparison.locator("tr", has_text="Local load passes").locator("b")).to_have_text(["4,096", "128"])
    comparison.locator("summary").click()
    expect(comparison.locator(".hl-diff")).to_be_hidden()
    expect(run("sweep").locator(".bartext")).to_have_text(["8", "16", "64"])


def test_running_a_cell_again_frees_its_old_widget(run, notebook):
    count = "from hetero_lab.widgets.live import _live; raise SystemError(len(_live))"
    script = """async (code) => (await jupyterapp.shell.currentWidget.sessionContext.session.kernel
        .requestExecute({ code, stop_on_error: false }).done).content.evalue"""
    counts = []
    for _ in range(2):
        live(run("split"))
        counts.append(int(notebook.page.evaluate(script, count)))
    assert counts[0] == counts[1] > 0
