"""Marks the instructions whose misuse a language leaves undefined.

This comes before inlining, after which the user's arithmetic cannot be told from that of our headers.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from hetero_lab.compiler.llvm.assembly import LOCAL, Function, attachment
from hetero_lab.compiler.llvm.debug import Debug
from hetero_lab.compiler.llvm.debug_types import SourceTypes
from hetero_lab.compiler.llvm.escapes import Escapes, Place
from hetero_lab.compiler.llvm.lifetimes import DECLARE
from hetero_lab.compiler.llvm.syntax import NAME
from hetero_lab.core.languages import LANGUAGES

CHECKED = "!hl.checked"
"""Attached to what `ir.Op.checked` describes."""
READ_ONLY = "!hl.read_only"
"""Attached to the loads of __ldg."""
THROUGH = "!hl.through"
"""Attached to what `ir.Through` describes. It names the variable."""

_SIGNED = r"(?:add|sub|mul) (?:nuw )?nsw|sdiv|srem"
# C++20 defines what a signed left shift pushes out.
_WITHOUT_SHIFTS = re.compile(rf" = (?:{_SIGNED}) i(?:32|64) ")
_WITH_SHIFTS = re.compile(rf" = (?:{_SIGNED}|shl|lshr|ashr) i(?:32|64) ")
_VECTOR_OPERATOR = re.compile(r"@_Z(?:ZN4sycl)?(?:pl|mi|ml|dv|rm|ls|rs|ng)")
"""The symbols of our headers' + - * / % << and >>, which only apply the user's operator to components."""
_ACCESS = re.compile(rf"  (?:%{NAME} = load|store) .*, ptr (?:addrspace\(\d+\) )?(%{NAME}), .*!dbg")
_LDG = "@_Z5__ldgI"


def _pointer_parameters(function: Function, debug: Debug, escapes: Escapes) -> dict[Place, str]:
    """The variable of each, if one of them is `restrict`."""
    kept, types = escapes.kept(function), SourceTypes(debug)
    variables = {
        place: declared[2]
        for line, declared in zip(function.lines, map(DECLARE.match, function.lines[1:]), strict=False)
        if declared and "arg" in debug.node(declared[2]) and line.startswith("  store ptr")
        for place in kept.get(declared[1], set()) & escapes.targets(function, LOCAL.findall(line)[0])
    }
    promises = any(types.is_restrict(debug.node(variable)["type"]) for variable in variables.values())
    return variables if promises else {}


def _with_parameters(function: Function, debug: Debug, escapes: Escapes, lines: list[str]) -> Iterator[str]:
    variables = {} if function.is_kernel else _pointer_parameters(function, debug, escapes)
    for line in lines:
        access = _ACCESS.match(line) if variables else None
        places = list(escapes.targets(function, access[1])) if access else []
        certain = len(places) == 1 and places[0] in variables
        yield f"{line}, {THROUGH} {variables[places[0]]}" if certain else line


def with_hazards(function: Function, debug: Debug, escapes: Escapes, lines: list[str]) -> list[str]:
    """`lines` are what has been made of the function's so far."""
    if function.name.startswith(_LDG):
        return [f"{line}, {READ_ONLY} !{{}}" if " = load " in line else line for line in lines]
    if debug.declared_at(debug.node(attachment(function.header))):
        lines = list(_with_parameters(function, debug, escapes, lines))
    elif not _VECTOR_OPERATOR.match(function.name):
        return lines
    pattern = _WITHOUT_SHIFTS if LANGUAGES[debug.places.listing.source.language].shifts_wrap else _WITH_SHIFTS
    return [f"{line}, {CHECKED} !{{}}" if pattern.search(line) else line for line in lines]
