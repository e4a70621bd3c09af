"""Text as it arrives from Windows, a web page or a PDF."""

import re
import unicodedata

from hetero_lab.compiler.source.tokens import PROSE, only_code
from hetero_lab.core.diagnostics import Diagnostic
from hetero_lab.core.source import Listing, Location
from hetero_lab.core.text import with_newlines

_SPACES = r"\u00a0\u1680\u2000-\u200a\u202f\u205f\u3000"
_INVISIBLE = r"\u00ad\u200b-\u200f\u2060\ufeff"
_ODD_BLANKS = re.compile(f"{PROSE}|(?P<space>[{_SPACES}])|(?P<invisible>[{_INVISIBLE}])")
_NEVER_TEXT = re.compile(r"[\x00\ud800-\udfff]")
_NOT_CODE = re.compile(r"[^\w\s!-~]|[\ufb00-\ufb06\u02c6]")
_MEANT = {
    **dict.fromkeys("\u201c\u201d\u201e\u201f\u2033\u00ab\u00bb", '"'),
    **dict.fromkeys("\u2018\u2019\u201a\u2032\u00b4", "'"),
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-"),
    **dict.fromkeys("\u00d7\u2217\u00b7", "*"),
    **dict.fromkeys("\u02dc\u223c", "~"),
    "\u2014": "--",
    "\u02c6": "^",
    "\u00f7": "/",
    "\u2264": "<=",
    "\u2265": ">=",
    "\u2260": "!=",
    "\u2192": "->",
    "\u226a": "<<",
    "\u226b": ">>",
}


def clean(text: str) -> str:
    """With LF line ends, and without the characters that look like a space or like nothing."""
    text = with_newlines(text)
    if text.isascii():
        return text
    return _ODD_BLANKS.sub(
        lambda match: " " if match["space"] else "" if match["invisible"] else match[0], text
    )


def describe(character: str) -> str:
    shown = f"{character} " if character.isprintable() else ""
    return f"{shown}(U+{ord(character):04X} {unicodedata.name(character, 'control character')})"


def _found(listing: Listing, pattern: re.Pattern[str], in_code: bool) -> list[Diagnostic]:
    found = []
    for file, text in (("", listing.source.text), *listing.included):
        lines = (only_code(text) if in_code else text).split("\n")
        for number, line in enumerate(lines, 1 if file else listing.source.first_line):
            if match := pattern.search(line):
                meant = _MEANT.get(match[0]) or unicodedata.normalize("NFKC", match[0])
                advice = (
                    f"type {meant} in its place" if meant.isascii() and meant.isprintable() else "delete it"
                )
                code = _NEVER_TEXT.sub(
                    "\ufffd", text.split("\n")[number - (1 if file else listing.source.first_line)]
                )
                message = f"the character {describe(match[0])} cannot be part of a program; {advice}"
                found.append(Diagnostic("error", message, Location(file, number, match.start() + 1), code))
                if len(found) == 10:
                    return found
    return found


def not_text(listing: Listing) -> list[Diagnostic]:
    """Characters that no source may hold anywhere."""
    return _found(listing, _NEVER_TEXT, in_code=False)[:1]


def not_code(listing: Listing) -> list[Diagnostic]:
    """Characters that belong only in comments and literals. They may be in a part that `#if` leaves out."""
    return _found(listing, _NOT_CODE, in_code=True)
