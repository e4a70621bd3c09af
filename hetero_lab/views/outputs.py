"""Displays HTML that has pictures, so that they survive in an exported notebook too."""

import base64
from typing import Any

from markupsafe import Markup

from hetero_lab.views.markup import styles, tag
from hetero_lab.views.sanitised import with_plain_copy

Bundle = dict[str, Any]

_MARK = '<svg id="hl-export"'
"""How the copy of a picture begins. styles/export.css knows it by that."""


def _picture(address: str) -> Bundle:
    """A sanitised export keeps a picture only if it is an output of its own.

    Notebooks, which have shown the picture already, prefer LaTeX to SVG and so show nothing. With a PDF at
    hand, nbconvert's export through LaTeX does not insist on Inkscape to make one.
    """
    svg = base64.b64decode(address.partition(",")[2]).decode().replace("<svg", _MARK, 1)
    return {"image/svg+xml": svg, "text/latex": "", "application/pdf": "", "text/plain": ""}


def bundles(html: Markup, plain: str) -> list[Bundle]:
    """The first is all that a notebook shows. The others are seen only in a sanitised export."""
    (first, *rest), pictures = with_plain_copy(html + tag("style", styles("export", theme=False)))
    made: list[Bundle] = [{"text/html": str(first), "text/plain": plain}]
    for address, following in zip(pictures, rest, strict=True):
        made.append(_picture(address))
        if following.striptags():
            made.append({"text/html": str(following), "text/plain": ""})
    return made


def display_all(first: Bundle, *others: object) -> None:
    """Each of the others is a bundle or a widget. Outside a notebook only the text is printed."""
    from IPython.core.getipython import get_ipython
    from IPython.display import display

    if not hasattr(get_ipython(), "kernel"):
        print(first["text/plain"])
        return
    for output in (first, *others):
        display(output, raw=isinstance(output, dict))  # type: ignore[no-untyped-call]
