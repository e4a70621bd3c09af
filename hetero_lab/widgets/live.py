"""The widget that carries questions from the browser to Python, and answers back.

A display is two outputs: a still picture, then this widget. The widget has no state worth saving. It hides
the picture once Python has answered, so a notebook that is reopened, exported or busy shows the picture.
The picture comes back if that Python stops.
"""

import secrets
import threading
import traceback
import zlib
from collections import OrderedDict
from functools import cache
from typing import Any

import anywidget
import traitlets
from IPython.core.getipython import get_ipython
from markupsafe import Markup

from hetero_lab.views.launches.answers import Answers, Question
from hetero_lab.views.launches.packing import pack
from hetero_lab.views.markup import tag
from hetero_lab.views.outputs import bundles, display_all
from hetero_lab.widgets import assets
from hetero_lab.widgets.opening import Opening

MOST_LIVE = 48
"""ipywidgets keeps every widget for ever. Past this many, the least used goes back to its picture."""

_live: OrderedDict["_Widget", tuple[object, object]] = OrderedDict()
"""Each with the cell that shows it, and the execution of that cell."""
_lock = threading.Lock()
_CUE = tag(
    "small",
    "If no tabs appear, run the cell again for the interactive view.",
    class_="hl-cue",
    style="opacity: 0.7",
)


class _Widget(anywidget.AnyWidget):
    _esm = assets.read("loader.js")
    token = traitlets.Unicode().tag(sync=True)

    def __init__(self, answers: Answers, opening: Opening) -> None:
        super().__init__(token=f"hl-{secrets.token_hex(6)}")
        self._answers, self._opening = answers, opening
        self.on_msg(_Widget._reply)

    def _reply(self, message: dict[str, Any], _buffers: object) -> None:
        with _lock:
            if self in _live:
                _live.move_to_end(self)
        reply: dict[str, object] = {"id": message["id"]}
        buffers = []
        match message["question"]:
            case ["hello"]:
                reply |= {"version": _version(), "opening": vars(self._opening)}
            case ["code"]:
                reply |= {"script": assets.script("app"), "css": assets.style_sheet()}
            case question:
                buffers.append(self._answer(question))
        # If a busy browser takes over 2 s to load a widget, anywidget still renders it, but drops every
        # later message to it. Its layout is a plain ipywidget, which has no such deadline.
        self.layout.send(reply, buffers)

    def _answer(self, question: Question) -> bytes:
        try:
            return self._answers.answer(question)
        except Exception:  # Nobody would see it otherwise, and the view would wait for ever.
            return pack({"error": f"hetero-lab failed. Please report this.\n{traceback.format_exc()}"})

    def __repr__(self) -> str:
        return ""  # Shown where widgets are not, below a picture that says it all.

    def retire(self) -> None:
        self.close()
        self.layout.close()


@cache
def _version() -> int:
    return zlib.crc32((assets.script("app") + assets.style_sheet()).encode())


def display_live(answers: Answers, opening: Opening, still: Markup, plain: str) -> None:
    shell: Any = get_ipython()
    if not hasattr(shell, "kernel"):
        print(plain)
        return
    widget = _Widget(answers, opening)
    _remember(widget, getattr(shell, "parent_header", {}))
    html = tag("style", Markup(assets.read("fallback.css"))) + tag(
        "div", still, _CUE, class_=f"hl-still {widget.token}"
    )
    first, *for_export = bundles(html, plain)
    display_all(first, widget, *for_export)


def _remember(widget: _Widget, request: dict[str, Any]) -> None:
    """Retires the widgets that an earlier execution of this cell showed, and those past the limit."""
    cell, execution = request.get("metadata", {}).get("cellId"), request.get("header", {}).get("msg_id")
    with _lock:
        stale = [old for old, (where, when) in _live.items() if cell and where == cell and when != execution]
        for old in stale:
            del _live[old]
        _live[widget] = cell, execution
        while len(_live) > MOST_LIVE:
            stale.append(_live.popitem(last=False)[0])
    for old in stale:
        old.retire()
