"""Build options, linking and binaries. A binary holds source, so every release and device can take it."""

import json
import re
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from hetero_lab.compiler.source.tokens import Token, blanked, directives, tokens
from hetero_lab.core.source import Listing, Source
from hetero_lab.programs.opencl.constants import BinaryType, Status
from hetero_lab.programs.opencl.objects import ClError

_MAGIC = b"hetero-lab OpenCL binary 1\n"
_WITHOUT_EFFECT = re.compile(
    r"-g|-O\w?|-enable-link-options|-cl-std=CL(1\.[012]|[23]\.0)|-cl-nv-[\w=-]+|-cl-(single-precision-constant"
    r"|denorms-are-zero|fp32-correctly-rounded-divide-sqrt|opt-disable|strict-aliasing|uniform-work-group-size"
    r"|no-subgroup-ifp|mad-enable|no-signed-zeroe?s|unsafe-math-optimizations|finite-math-only|kernel-arg-info)"
)


@dataclass
class BuildOptions:
    defines: dict[str, str] = field(default_factory=dict)
    folders: list[str] = field(default_factory=list)
    quiet: bool = False
    strict: bool = False
    library: bool = False


def parse_options(text: str, folder: Path, invalid: Status) -> BuildOptions:
    """`folder` is the program's working folder, which drivers also search."""
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape, lexer.quotes = True, "", "", '"'
    try:
        words = iter(list(lexer))
    except ValueError:
        raise ClError(invalid, "a quotation mark in its options is not closed") from None
    options = BuildOptions()
    for word in words:
        if word[:2] in ("-D", "-I", "-U") and not (value := word[2:] or next(words, "")):
            raise ClError(invalid, f"nothing follows {word} in its options")
        if word.startswith("-D"):
            name, given, meaning = value.partition("=")
            options.defines[name] = meaning if given else "1"
        elif word.startswith("-U"):
            options.defines.pop(value, None)
        elif word.startswith("-I"):
            options.folders.append(str(folder / value))
        elif word == "-cl-fast-relaxed-math":
            options.defines["__FAST_RELAXED_MATH__"] = "1"
        elif word in ("-w", "-Werror", "-create-library"):
            setattr(options, {"-w": "quiet", "-Werror": "strict"}.get(word, "library"), True)
        elif not _WITHOUT_EFFECT.fullmatch(word):
            raise ClError(invalid, f"there is no option {word}", probe=True)
    options.folders.append(str(folder))
    return options


def self_contained(listing: Listing) -> Source:
    return replace(listing.source, include_dirs=(), headers=listing.included)


def to_binary(kind: BinaryType, units: Sequence[Source]) -> bytes:
    listed = [{"text": it.text, "defines": dict(it.defines), "headers": dict(it.headers)} for it in units]
    return _MAGIC + json.dumps({"type": kind, "units": listed}).encode()


def from_binary(binary: bytes) -> tuple[BinaryType, tuple[Source, ...]] | None:
    """None if it is no binary of ours. A program may have read it with a NUL after it."""

    def pairs(table: dict[str, str]) -> tuple[tuple[str, str], ...]:
        return tuple((name, "" + text) for name, text in table.items())

    try:
        held = json.loads(binary.removeprefix(_MAGIC).rstrip(b"\0"))
        units = (
            Source("" + it["text"], "opencl", pairs(it["defines"]), (), pairs(it["headers"]))
            for it in held["units"]
        )
        found = BinaryType(held["type"]), tuple(units)
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        return None
    return found if binary.startswith(_MAGIC) and all(found) else None


def _declarations(text: str) -> Iterator[list[Token]]:
    """Those of program scope, without preprocessor lines."""
    found: list[Token] = []
    depth, is_function = 0, False
    for token in (token for token in tokens(text) if not token.directive):
        if token.text == "{" and not depth:
            is_function = bool(found) and found[-1].text == ")" and found[0].text not in ("typedef", "struct")
        found.append(token)
        depth += (token.text == "{") - (token.text == "}")
        if not depth and (token.text == ";" or (token.text == "}" and is_function)):
            yield found
            found, is_function = [], False


def _private_names(text: str) -> set[str]:
    """The functions and variables that are static."""
    names = set()
    for declaration in _declarations(text):
        words = [token.text for token in declaration]
        ends = (at for at, word in enumerate(words) if word in "(=[;" and words[at - 1] != "__attribute__")
        if (end := next((at for at in ends if words[at - 1] != "("), 0)) and "static" in words[:end]:
            names.add(words[end - 1])
    return names


def linked(units: Sequence[Source]) -> Source:
    """One source that includes each in turn, since a real device's driver is handed source too.

    Each keeps its macros and its static names to itself. What one repeats word for word of an earlier one,
    such as a struct or an included header, is left out.
    """
    if len(units) == 1:
        return units[0]
    mentions = Counter(word for unit in units for word in {token.text for token in tokens(unit.text)})
    files: dict[str, str] = {}
    seen: set[tuple[str, ...]] = set()
    lines = []
    for number, unit in enumerate(units, 1):
        folder, own = f"program {number}", []
        private = {name: f"{name}_{number}" for name in _private_names(unit.text) if mentions[name] > 1}
        earlier = set(seen)
        for name, text in (("source", unit.text), *unit.headers):
            for declaration in _declarations(text):
                words = tuple(token.text for token in declaration)
                shared = name != "source" or words[0] in ("typedef", "struct", "union", "enum", "inline")
                if shared and words in earlier:
                    for token in declaration:
                        text = text[: token.start] + blanked(token.text) + text[token.end :]
                seen.add(words)
            own += [
                re.split(r"\W", rest)[0] for _, directive, rest in directives(text) if directive == "define"
            ]
            files[f"{folder}/{name}"] = text
        macros = {**dict(unit.defines), **private}
        lines += [f"#define {name} {value}" for name, value in macros.items()]
        lines.append(f'#include "{folder}/source"')
        lines += [f"#undef {name.partition('(')[0]}" for name in dict.fromkeys((*macros, *own))]
    return Source("\n".join(lines), "opencl", headers=tuple(files.items()))
