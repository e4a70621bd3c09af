"""A %%program cell in a real JupyterLab."""

from pathlib import Path

from playwright.sync_api import expect

from tests.support.jupyter import browser, jupyter_server, open_notebook

WAYS = (Path(__file__).parents[1] / "programs" / "ways.cu").read_text()


def test_bars_lines_and_launches_lead_to_each_other(tmp_path):
    cells = [
        "%load_ext hetero_lab",
        f"%%program\n{WAYS}",
        *(f"%%program -- {case}\n{WAYS}" for case in ("loop", "race")),
    ]
    with (
        jupyter_server(tmp_path) as server,
        browser() as chromium,
        open_notebook(chromium, server, "program.ipynb", cells=cells) as notebook,
    ):
        notebook.run_all()
        expect(notebook.cell(1)).to_contain_text("device 2")
        live = notebook.cell(1).locator(".hl-live")
        row = live.locator("tr", has_text="tell<<<")
        live.locator("g[data-place]", has_text="tell<<<").hover()
        expect(row).to_have_class("hl-pointed")
        row.get_by_role("button", name="Open").click()
        expect(live.get_by_role("combobox", name="Launch")).to_have_value("2")
        expect(live.get_by_role("tabpanel")).to_contain_text("printf")

        loop = notebook.cell(2).locator(".hl-live")
        loop.get_by_role("tab", name="Profile").click()
        expect(loop.get_by_role("tabpanel")).to_contain_text("amount")
        loop.get_by_role("spinbutton", name="Launch").fill("999")
        notebook.page.keyboard.press("Enter")
        expect(loop.get_by_role("spinbutton", name="Launch")).to_have_value("250")
        expect(loop.get_by_role("tabpanel")).to_contain_text("tell")

        expect(notebook.cell(3)).to_contain_text("KernelError: data race")
        faulty = notebook.cell(3).locator(".hl-live")
        faulty.get_by_role("button", name="Show me").click()
        expect(faulty.get_by_role("tabpanel")).to_contain_text("x[0]")
