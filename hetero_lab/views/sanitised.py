"""Keeps an output readable when nbconvert sanitises it, as JupyterLab's export to HTML does by default.

That sanitiser keeps a few plain tags, and of attributes only `class` and `id`. Any other tag, <style> and
<img> too, it prints as text. So an output holds its content twice: as it is, and in those plain tags. A
`style` attribute shows the first and hides the second, and the two change places when it is stripped.
"""

from html.parser import HTMLParser

from markupsafe import Markup, escape

# nbconvert's lab template hides the first of these classes, and its classic template the second.
_RICH = Markup('<div class="jp-LastModified-hidden collapse" style="display: block">{}</div>')
_PLAIN = Markup('<div class="hl-export tex2jax_ignore mathjax_ignore" style="display: none">{}</div>')

_BLOCK, _WORDS, _HEADING = ("<div>", "</div>"), ("<span>", "</span> "), ("<div><strong>", "</strong></div>")
# This class gives the font of code, and undoes the alignment of tables to the right.
_CELL = '<td><div class="jp-RenderedText">', "</div></td>"
_LINES = '<div class="jp-RenderedText"><pre>', "</pre></div>"
_KEPT = ("code", "table", "tr", "ul", "ol", "li", "blockquote", "em")
_BY_TAG = {
    **{name: (f"<{name}>", f"</{name}>") for name in _KEPT},
    **dict.fromkeys(("div", "p"), _BLOCK),
    **dict.fromkeys(("span", "small"), _WORDS),
    **dict.fromkeys(("b", "strong"), ("<strong>", "</strong> ")),
    **dict.fromkeys(("summary", "h1", "h2", "h3", "h4", "h5", "h6"), _HEADING),
    "pre": _LINES,
    "td": _CELL,
    "th": (f"{_CELL[0]}<strong>", f"</strong>{_CELL[1]}"),
}
_BY_CLASS = {
    "hl-verdict": _HEADING,
    "hl-finding": ("<blockquote>", "</blockquote>"),
    "hl-why": _LINES,
    "hl-worth": ("<span>(", ")</span> "),
    **dict.fromkeys(("hl-time", "hl-chip", "hl-score"), ("<span>· ", "</span> ")),
    "hl-task": ('<div class="tex2jax_process mathjax_process">', "</div>"),
}
_ROWS = {"hl-heading", "hl-check", "hl-advice"}
"""The style sheet puts the blocks in these side by side."""
_DECORATIONS = {"hl-cue", "hl-keys", "hl-rank"}
"""These mean nothing without colours or a notebook."""


class _PlainCopy(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[list[str]] = [[]]
        self.pictures: list[str] = []
        self._open: list[tuple[str, set[str], tuple[str, str]]] = []
        """Each element's name and classes, and the tags that stand for it."""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        if tag == "img" and attributes.get("class") == "hl-still-picture":
            self.pictures.append(attributes["src"])
            self._write(*(end for _, _, (_, end) in reversed(self._open)))
            self.parts.append([start for _, _, (start, _) in self._open])
        elif tag in ("img", "br", "hr"):
            self._write(escape(attributes.get("alt", " ")))
        elif tag != "wbr":
            classes = set(attributes.get("class", "").split())
            start, end = self._stand_in(tag, classes)
            end += "<td></td>" * (int(attributes.get("colspan", 1)) - 1)
            self._open.append((tag, classes, (start, end)))
            self._write(start)

    def handle_endtag(self, tag: str) -> None:
        while any(name == tag for name, _, _ in self._open):
            name, _, (_, end) = self._open.pop()
            self._write(end)
            if name == tag:
                return

    def handle_data(self, data: str) -> None:
        if not any(name == "style" or classes & _DECORATIONS for name, classes, _ in self._open):
            self._write(escape(data))

    def _stand_in(self, tag: str, classes: set[str]) -> tuple[str, str]:
        if any(name in ("pre", "code") for name, _, _ in self._open):
            return "", ""
        if tag == "div" and self._open and self._open[-1][1] & _ROWS:
            return _WORDS
        special = (tags for name, tags in _BY_CLASS.items() if name in classes)
        return next(special, _BY_TAG.get(tag, ("", "")))

    def _write(self, *pieces: str) -> None:
        self.parts[-1] += pieces


def with_plain_copy(html: Markup) -> tuple[list[Markup], list[str]]:
    """The output, cut where its plain copy lacks a picture, and the address of each of those pictures."""
    copy = _PlainCopy()
    copy.feed(html)
    copy.close()
    first, *rest = (_PLAIN.format(Markup("".join(part))) for part in copy.parts)
    return [_RICH.format(html) + first, *rest], copy.pictures
