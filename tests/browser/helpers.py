"""Operates the canvases, and reads back the colours on them."""

from pathlib import Path

from playwright.sync_api import expect

SETUP = "%load_ext hetero_lab\nfrom tests.views.launches import *"

_NAME_COLOUR = """
const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
const probe = canvas.parentElement.appendChild(document.createElement("i"));
const names = {};
for (const name of ["blue", "amber", "pale-amber", "grey", "red", "teal", "paper"]) {
  probe.style.color = `var(--hl-${name})`;
  names[getComputedStyle(probe).color] = name;
}
probe.remove();
const nameColour = (x, y) => {
  const at = 4 * (Math.floor(y) * canvas.width + Math.floor(x));
  return names[`rgb(${pixels.slice(at, at + 3).join(", ")})`] ?? "other";
};"""


def live(output):
    view = output.locator(".hl-live")
    expect(view).to_be_visible()
    return view


def settle(view):
    """Waits for Python's answers, and for the canvases to be drawn."""
    for _ in range(2):
        expect(view.locator("[aria-busy=true]")).to_have_count(0)
        view.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


def colours(view, grid):
    """The indices of a grid's cells by the name of their colour, taken near an edge to miss their marks."""
    settle(view)
    script = f"""(canvas) => {{ {_NAME_COLOUR}
      const found = {{}};
      canvas.grid.each((index, [x, y, width, height]) =>
        (found[nameColour(x + (width < 14 ? 1 : 2), y + height / 2)] ??= []).push(index));
      return found; }}"""
    return {name: sorted(cells) for name, cells in view.locator(f"{grid} canvas").evaluate(script).items()}


def click_cell(view, grid, index):
    settle(view)
    canvas = view.locator(f"{grid} canvas")
    x, y, width, height = canvas.evaluate("(canvas, index) => canvas.grid.box(index)", index)
    canvas.click(position={"x": x + width / 2, "y": y + height / 2})


def timeline_row(view, warp):
    """The names of the colours along a warp's row, one for each pixel."""
    settle(view)
    script = f"""(canvas, warp) => {{ {_NAME_COLOUR}
      const {{ plot }} = canvas;
      const start = plot.x(plot.window[0]);
      return Array.from({{ length: plot.span }}, (_, i) => nameColour(start + i, plot.y(warp) + 3)); }}"""
    return view.locator(".hl-timeline canvas").evaluate(script, warp)


def press(view, name):
    view.get_by_role("button", name=name, exact=True).first.click()


def open_tab(view, name):
    view.get_by_role("tab", name=name).click()


def unreadable(output):
    return output.evaluate((Path(__file__).parent / "unreadable.js").read_text())
