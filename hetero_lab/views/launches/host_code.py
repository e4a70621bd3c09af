"""Shows a generated host program as code."""

import re
from typing import Any, Self

from markupsafe import Markup
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from hetero_lab.views.markup import render, styled

_LONG_LINE = re.compile(r"^(.{200}).{20000,}$", re.MULTILINE)


class HostCode(str):
    """The program's text. A notebook shows it as code."""

    _lexer: str

    def __new__(cls, text: str, lexer: str = "python") -> Self:
        code = super().__new__(cls, text)
        code._lexer = lexer
        return code

    def _shortened(self) -> str:
        return _LONG_LINE.sub(r"\1 ... (cut here, but whole in the text itself)", self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(self._shortened())

    def _repr_html_(self) -> Markup:
        coloured = highlight(self._shortened(), get_lexer_by_name(self._lexer), HtmlFormatter(nowrap=True))
        return styled(render("host_code.html", code=Markup(coloured)), "host_code")
