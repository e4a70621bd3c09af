"""Blanks what would only swell the syntax tree, where a token takes hundreds of bytes. Every offset stays."""

import re

from hetero_lab.compiler.source.texts import texts_of, with_texts
from hetero_lab.compiler.source.tokens import Token, blanked, directives, only_code, tokens
from hetero_lab.core.source import Listing

_NUMBERS = re.compile(r"(?<=,)(?:[-+\s]*+\.?\d[\w.+-]*+\s*+,)++")
_MOST_NUMBERS = 500
_DEVICE_FUNCTION = re.compile(
    r"(?!.*\b(?:constexpr|auto)\b).*?__(?:global|device)__ (?![^(]*\b(?:struct|class|union|enum)\b).*\)$"
)
"""The head of one on whose body no other declaration can depend."""


def _without_device_bodies(_: str, text: str) -> str:
    """A function that is marked for the device stays whatever is in it. In doubt, its body is left."""
    characters, head, depth, depths_at_if = list(text), list[str](), 0, list[int]()
    body: list[Token] | None = None
    for token in tokens(text):
        if body is None:
            if token.text == "{" and _DEVICE_FUNCTION.match(" ".join(head)):
                body, depth, depths_at_if = [], 1, []
            head = [] if token.text in ";{}" or token.directive else [*head[-200:], token.text]
        elif line := token.directive:
            depths_at_if += [depth] * line[0].startswith("if")
            if line[0].startswith(("el", "endif")) and depths_at_if[-1:] != [depth]:
                body = None
            del depths_at_if[len(depths_at_if) - (line[0] == "endif") :]
        elif depth := depth + (token.text == "{") - (token.text == "}"):
            body.append(token)
        else:
            for each in () if depths_at_if else body:
                characters[each.start : each.end] = blanked(each.text)
            body = None
    return "".join(characters)


def _without_long_tables(_: str, text: str) -> str:
    return _NUMBERS.sub(lambda run: blanked(run[0]) if run[0].count(",") > _MOST_NUMBERS else run[0], text)


def abridged(listing: Listing) -> Listing:
    macros = [
        rest for text in texts_of(listing).values() for _, name, rest in directives(text) if name == "define"
    ]
    macros += [value for _, value in listing.source.defines]
    listing = with_texts(listing, _without_long_tables)
    if any(code.count("{") != code.count("}") for code in map(only_code, macros)):
        return listing
    return with_texts(listing, _without_device_bodies)
