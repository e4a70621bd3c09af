"""A teacher's Markdown. HTML in it stays text."""

from markdown_it import MarkdownIt
from markupsafe import Markup

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")


def blocks(text: str) -> Markup:
    return Markup(_MARKDOWN.render(text))


def inline(text: str) -> Markup:
    return Markup(_MARKDOWN.renderInline(text))
