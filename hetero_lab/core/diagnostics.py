"""What the compiler has to say about a source."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from hetero_lab.core.errors import HeteroLabError
from hetero_lab.core.source import Listing, Location

_SHOWN_COLUMNS = 160


def _room_for(text: str) -> str:
    """Blanks that are as wide on a screen as `text`."""
    return "".join(
        "" if unicodedata.combining(c) else "  " if unicodedata.east_asian_width(c) in "WF" else " "
        for c in text.expandtabs(4)
    )


@dataclass(frozen=True)
class Diagnostic:
    severity: Literal["error", "warning", "note"]
    message: str
    location: Location | None = None
    """Its column counts characters from 1. Column 0 stands for the whole line."""
    code: str = ""
    """The source line at `location`."""
    notes: tuple["Diagnostic", ...] = ()

    @property
    def line(self) -> int | None:
        return self.location.line if self.location else None

    def _excerpt(self) -> list[str]:
        if not self.location or not self.code.strip():
            return []
        column = self.location.column
        start = max(0, column - _SHOWN_COLUMNS // 2) if len(self.code) > _SHOWN_COLUMNS else 0
        shown = self.code[start : start + _SHOWN_COLUMNS].rstrip()
        rows = [f"{self.location.line:>5} | {shown.expandtabs(4)}"]
        if column:
            rows.append(f"{'':>5} | {_room_for(shown[: column - 1 - start])}^")
        return rows

    def __str__(self) -> str:
        heading = f"{self.severity}: {self.message}"
        rows = [f"{self.location}: {heading}" if self.location else heading, *self._excerpt()]
        rows += [f"  {row}" for note in self.notes for row in str(note).split("\n")]
        return "\n".join(rows)


def diagnostic_in(
    listing: Listing,
    severity: Literal["error", "warning", "note"],
    message: str,
    location: Location | None,
    notes: Iterable[Diagnostic] = (),
) -> Diagnostic:
    """A diagnostic that takes its line of code from `listing`."""
    return Diagnostic(
        severity, message, location, listing.text_at(location) if location else "", tuple(notes)
    )


class CompileError(HeteroLabError):
    """The source cannot be compiled. `diagnostics` holds each error, and the warnings among them."""

    diagnostics: tuple[Diagnostic, ...]

    def __init__(self, diagnostics: Iterable[Diagnostic] | str) -> None:
        self.diagnostics = (
            (Diagnostic("error", diagnostics),) if isinstance(diagnostics, str) else tuple(diagnostics)
        )
        super().__init__("\n".join(map(str, self.diagnostics)))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.diagnostics,)

    def _render_traceback_(self) -> list[str]:
        return ["CompileError: the kernel did not compile", *str(self).split("\n")]
