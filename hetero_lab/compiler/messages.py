"""Turns what clang prints into diagnostics that point into the user's code."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Literal

from hetero_lab.compiler import limits
from hetero_lab.compiler.places import DEFINES_FILE, USER_FOLDER, Places
from hetero_lab.core.diagnostics import Diagnostic, diagnostic_in

_MESSAGE = re.compile(r"^(?:(.*?):(\d+):(\d+): )?(?:fatal )?(error|warning|note): (.*)$", re.MULTILINE)
_FOLDER = re.compile(rf"{USER_FOLDER}[/\\]")
_NOISE = re.compile(
    r"__private (?=\w)|(?<=\*)__private|__generic | \(vector of \d+ '[^']*' values\)|; did you mean '__hl_.*"
)
_EMPTY_NOTE = re.compile(
    r"candidate function$|\(skipping |expanded from here|remove the |.* has been explicitly marked"
)
_MOST_NOTES = 3
_LONGEST = 600


def _read(match: re.Match[str], places: Places) -> Diagnostic:
    path, line, column, kind, text = match.groups()
    severity: Literal["error", "warning", "note"] = (
        "error" if kind == "error" else "warning" if kind == "warning" else "note"
    )
    text = _NOISE.sub("", _FOLDER.sub("", text))
    if path == DEFINES_FILE:
        name, value = places.listing.source.defines[int(line) - 1]
        text = f"{text} (in the definition {name}={value})"
    location = places.locate(path, int(line), int(column)) if path else None
    return diagnostic_in(
        places.listing, severity, text if len(text) < _LONGEST else f"{text[:_LONGEST]}...", location
    )


def _with_notes(main: Diagnostic, notes: list[Diagnostic]) -> Diagnostic:
    if not main.location and (call := next((note for note in notes if note.location), None)):
        # The fault is in a template of our headers, so the user's call of it is the place to show.
        main, notes = (
            replace(main, location=call.location, code=call.code),
            [n for n in notes if n is not call],
        )
    useful = [
        note if note.location != main.location else Diagnostic("note", note.message)
        for note in notes
        if not _EMPTY_NOTE.match(note.message)
        and (note.location or note.message.startswith("candidate") or "in the definition" in note.message)
    ]
    useful.sort(key=lambda note: "call to __" not in note.message)  # it would fit, but for its side
    return replace(main, notes=tuple(dict.fromkeys(useful))[:_MOST_NOTES])


def parse(printed: str, places: Places) -> list[Diagnostic]:
    groups: list[tuple[Diagnostic, list[Diagnostic]]] = []
    for match in _MESSAGE.finditer(printed):
        found = _read(match, places)
        if found.severity != "note":
            groups.append((found, []))
        elif groups:
            groups[-1][1].append(found)
    # Each instance of a template repeats its warnings.
    unique = {(main.message, main.location): _with_notes(main, notes) for main, notes in groups}
    warnings = [found for found in unique.values() if found.severity == "warning"]
    left_out = set(warnings[limits.DIAGNOSTICS :])
    shown = [found for found in unique.values() if found not in left_out]
    return shown + [Diagnostic("note", f"{len(left_out):,} more warnings are not shown")] * bool(left_out)
