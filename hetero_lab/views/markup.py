"""HTML and SVG. Whatever is not `Markup` is escaped, so a kernel's names and text stay text."""

import base64
import math
import re
from collections.abc import Iterable
from functools import cache, lru_cache
from html import unescape
from importlib.resources import files
from os import PathLike
from pathlib import Path

import jinja2
from markupsafe import Markup, escape
from pygments.lexers.c_cpp import CppLexer
from pygments.token import Token

from hetero_lab.core.errors import HeteroLabError
from hetero_lab.core.files import write_file
from hetero_lab.core.source import Listing
from hetero_lab.views import text
from hetero_lab.views.sanitised import with_plain_copy

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("hetero_lab.views"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(
    percent=text.percent, compact=text.compact, sentence=text.sentence, commas="{:,}".format
)

_TOKEN_CLASSES = (
    (Token.Comment.Preproc, "hl-keyword"),
    (Token.Comment, "hl-comment"),
    (Token.Keyword, "hl-keyword"),
    (Token.Literal, "hl-literal"),
)
_QUALIFIER = re.compile(
    r"(__)?(kernel|global|local|constant|private|shared|device)(__)?|u(int|long|char|short)"
)

PICTURE_WIDTH = 720
_LEGIBLE = 9
"""The size in pixels below which no label is shrunk."""
_LABEL = re.compile(r'<text(?: class="([^"]*)")? x="([^"]*)"[^>]*>([^<]*)')


def _with_code(words: str) -> Markup:
    """Sets what is in backticks as code."""
    return Markup().join(tag("code", part) if i % 2 else part for i, part in enumerate(words.split("`")))


_TEMPLATES.filters["with_code"] = _with_code


def render(template: str, **values: object) -> Markup:
    return Markup(_TEMPLATES.get_template(template).render(values))


@cache
def styles(*names: str, theme: bool = True) -> Markup:
    """The theme, and these other files of styles/. Every output holds a copy, so they are squeezed."""
    folder = files("hetero_lab.views") / "styles"
    sheets = ["theme"] * theme + [*names] + ["narrow"] * ("base" in names)
    css = "".join((folder / f"{name}.css").read_text(encoding="utf-8") for name in sheets)
    return Markup(re.sub(r"/\*.*?\*/|\n\s*", " ", css, flags=re.DOTALL))


def card(body: Markup, *sheets: str) -> Markup:
    """A fragment that brings its own styles."""
    return render("fragment.html", body=body, css=styles("base", *sheets))


def styled(body: Markup, *sheets: str) -> Markup:
    """A card as a notebook's output. One that has pictures goes through `outputs.bundles` instead."""
    parts, _ = with_plain_copy(card(body, *sheets))
    return Markup().join(parts)


def page_path(path: str | PathLike[str]) -> Path:
    """Where a page may be saved. Asking first spares the work of making one that cannot be."""
    target = Path(path).expanduser()
    if target.suffix.lower() not in (".html", ".htm"):
        raise HeteroLabError(
            f"this saves a web page, so the name must end in .html: try '{target.stem}.html'"
        )
    if not target.parent.is_dir():
        raise HeteroLabError(f"cannot write {target}: there is no folder {target.parent}")
    return target


def write_page(path: str | PathLike[str], title: str, body: Markup) -> Path:
    target, page = page_path(path), render("page.html", title=title, body=body)
    try:
        write_file(target, page)
    except OSError as error:
        raise HeteroLabError(f"cannot write {target}: {error.strerror}") from None
    return target


def tag(name: str, *children: str | Iterable[str], **attributes: object) -> Markup:
    """An element. `class_` gives class, `data_lane` gives data-lane, and None leaves an attribute out."""
    parts = ["<", name]
    for key, value in attributes.items():
        if isinstance(value, float):
            parts.append(f'{_opening(key)}{value:.6g}"')
        elif value is not None:
            parts.append(f'{_opening(key)}{value if isinstance(value, int) else _escaped(str(value))}"')
    parts.append(">")
    for child in children:
        for part in (child,) if isinstance(child, str) else child:
            parts.append(part if isinstance(part, Markup) else _escaped(str(part)))
    return Markup("".join([*parts, "</", name, ">"]))


@cache
def _opening(key: str) -> str:
    return f' {key.rstrip("_").replace("_", "-")}="'


@lru_cache(maxsize=1024)
def _escaped(words: str) -> str:
    return str(escape(words))


def rect(kind: str, x: float, y: float, width: float, height: float, **more: object) -> Markup:
    return tag("rect", class_=kind, x=x, y=y, width=width, height=height, **more)


def label(words: str, x: float, y: float, kind: str = "") -> Markup:
    return tag("text", words, class_=kind or None, x=x, y=y)


def hatching(name: str, kind: str) -> Markup:
    """Stripes to fill with, so that a meaning never rests on colour alone."""
    stripes = rect(f"{kind} ground", 0, 0, 5, 5), rect(f"{kind} stripe", 0, 0, 1.4, 5)
    turned = {"patternUnits": "userSpaceOnUse", "patternTransform": "rotate(45)"}
    return tag("pattern", stripes, id=name, width=5, height=5, **turned)


def legend(entries: Iterable[tuple[str, str | None, str]], x: float, y: float) -> list[Markup]:
    """Each entry is a class, a pattern's name or None, and its meaning."""
    parts = []
    for kind, pattern, meaning in entries:
        fill = f"url(#{pattern})" if pattern else None
        parts += [rect(f"{kind} key", x, y - 6, 12, 12, rx=2, fill=fill), label(meaning, x + 17, y)]
        x += 30 + 7 * len(meaning)
    return parts


def tick_step(span: float) -> float:
    """A round step that puts at most seven ticks on an axis."""
    power = 10.0 ** math.floor(math.log10(span / 7))
    return next(power * multiple for multiple in (1, 2, 5, 10) if power * multiple >= span / 7)


def _font_size(kind: str) -> float:
    """As in the style sheets of pictures. A label on a bar has a class that begins with "on-"."""
    sizes = (("small", 9.5), ("large", 13), ("code", 10.5), ("on-", 10.5))
    return next((size for name, size in sizes if name in kind), 11.5)


def label_width(words: str, kind: str = "") -> float:
    """The room that a label takes in the widest of the usual fonts."""
    size = _font_size(kind)
    if "code" in kind.split():
        return 0.61 * size * len(words)
    return size * sum(0.34 if c in " ,.:ijlt" else 0.6 if c.islower() else 0.7 for c in words)


def picture(
    height: float, description: str, *parts: str | Iterable[str], width: float = PICTURE_WIDTH
) -> Markup:
    """It grows to hold its labels, since a number that is cut off reads as another number.

    A page may enlarge it a little, but never shrinks it until they cannot be read.
    """
    drawing, left, right = tag("g", *parts), 0, math.ceil(width)
    labels = _LABEL.findall(drawing)
    for kind, x, words in labels:
        room = label_width(unescape(words), kind)
        start = float(x) - room * (1 if "end" in kind.split() else 0.5 if "middle" in kind.split() else 0)
        left, right = min(left, math.floor(start)), max(right, math.ceil(start + room))
    box = {"viewBox": f"{left} 0 {right - left} {height:.0f}", "xmlns": "http://www.w3.org/2000/svg"}
    least = (right - left) * _LEGIBLE / min((_font_size(kind) for kind, _, _ in labels), default=_LEGIBLE)
    scaling = f"width: 100%; min-width: {math.ceil(least)}px; max-width: {right - left + 110}px"
    return tag("svg", drawing, class_="hl-picture", role="img", aria_label=description, style=scaling, **box)


def as_image(svg: Markup, description: str) -> Markup:
    """A picture as an <img>, because a notebook that is not trusted drops inline SVG."""
    width, height = map(int, re.findall(r'viewBox="\S+ 0 (\d+) (\d+)"', svg)[0])
    size = {"viewBox": f"0 0 {width} {height}", "width": width, "height": height}
    sheet = tag("style", str(styles("picture")))
    whole = tag("svg", sheet, svg, class_="hl hl-image", xmlns="http://www.w3.org/2000/svg", **size)
    data = base64.b64encode(whole.encode()).decode()
    scaling, broad = re.findall(r'style="(.*?)"', svg)[0], width >= PICTURE_WIDTH
    return render("image.html", data=data, description=description, scaling=scaling, broad=broad)


def breakable(code: Markup) -> Markup:
    """Lets a line wrap after a bracket. A narrow page would otherwise break it inside a name or a number."""
    return Markup(re.sub(r"[(\[]", r"\g<0><wbr>", str(code)))


@lru_cache(maxsize=16)
def highlighted(listing: Listing, file: str = "") -> dict[int, Markup]:
    """One file's lines by number, coloured as C++."""
    lines = listing.lines(file)
    done: list[list[str]] = [[]]
    for _, token, value in CppLexer().get_tokens_unprocessed("\n".join(lines.values()) + "\n"):
        kind = next((name for family, name in _TOKEN_CLASSES if token in family), None)
        if token in Token.Name and _QUALIFIER.fullmatch(value):
            kind = "hl-keyword"
        for index, piece in enumerate(value.replace("\r", "").split("\n")):
            if index:
                done.append([])
            if piece:
                done[-1].append(tag("span", piece, class_=kind) if kind else piece)
    return {number: Markup().join(parts) for number, parts in zip(lines, done, strict=False)}
