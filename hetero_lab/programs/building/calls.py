"""Reads a call's arguments from the source, since host code keeps no names at run time."""

from __future__ import annotations

import re
from functools import lru_cache

from hetero_lab.compiler.source.tokens import PROSE, tokens
from hetero_lab.core.source import Listing, Location

_MOST_LINES = 30


@lru_cache(1024)
def arguments(listing: Listing, location: Location, function: str) -> tuple[str, ...]:
    """Empty if the statement at this place does not name the function, as when a macro holds the call."""
    lines = listing.lines(location.file)
    text = "\n".join(lines.get(location.line + more, "") for more in range(_MOST_LINES))
    text = re.sub(PROSE, lambda it: " " if it[0][0] == "/" else it[0], text[max(location.column - 1, 0) :])
    found, depth, start, named = list[str](), 0, 0, False
    for token in tokens(text):
        if token.text == ";" and not depth:
            break
        if not named:
            named = token.text == function
        elif token.text in ("(", "[", "{"):
            start = start if depth else token.end
            depth += 1
        elif token.text in (")", "]", "}") or (token.text == "," and depth):
            if depth == 1:
                found.append(" ".join(text[start : token.start].split()))
                start = token.end
            if token.text != "," and (depth := depth - 1) <= 0:
                return tuple(filter(None, found))
    return ()
