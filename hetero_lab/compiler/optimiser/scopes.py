"""LLVM's metadata for a kernel: places in the source, what cannot alias, and where each access came from.

LLVM drops or merges the places of accesses that it moves, but it keeps their alias scopes, and unites those
of accesses that it joins. So each access has a scope of its own for a name, which rules out no aliasing.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable

from hetero_lab import ir
from hetero_lab.compiler.optimiser.addresses import Addresses, AnyAccess, Base
from hetero_lab.core.source import Location

PIECE = "piece "
"""Starts the name of the scope of one of `ir.pieces`."""
FUNCTION = "!3"

_HEAD = """!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "k", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "k", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})"""
_SPACES = ("global", "local", "constant", "private")
_MOST_MEMBERS = 64


def indices_by_array(addresses: Addresses) -> dict[Base | None, list[Hashable]]:
    """For each array that is written, and has indices that differ by more than a constant."""
    found, written = defaultdict[Base | None, dict[Hashable, None]](dict), set()
    for access, _ in ir.pieces(addresses.kernel):
        if addresses.space(access.address) in ("global", "local"):
            base = addresses.base(access.address)
            found[base][addresses.linear(access.address).terms] = None
            if base is not None and not isinstance(access, ir.Load):
                written.add(base)
    return {base: list(it) for base, it in found.items() if base in written and 1 < len(it) <= _MOST_MEMBERS}


class Metadata:
    def __init__(self, addresses: Addresses, indices_differ: bool = False) -> None:
        """With `indices_differ`, indices that are written differently are taken never to be equal."""
        self._indices = indices_by_array(addresses) if indices_differ else {}
        self.places: dict[Location, str] = {}
        """A place's line, to LLVM, is its position here, from 1."""
        self._addresses = addresses
        self._nodes = _HEAD.split("\n")
        self._known: dict[Hashable, str] = {}
        self._members = defaultdict[str, dict[tuple[int, int], None]](dict)
        self._parameters = defaultdict[Hashable, dict[ir.Through, None]](dict)
        for access, _ in ir.pieces(addresses.kernel):
            for piece in range(len(ir.moved(access))):
                if member := self._member(access, piece):
                    self._members[member[0]][member[1:]] = None
            if not isinstance(access, ir.Atomic) and access.through and access.at:
                self._parameters[access.at.calls][access.through] = None

    def text(self) -> str:
        return "\n".join(self._nodes) + "\n"

    def node(self, text: str) -> str:
        """`SELF` in the text stands for the node, and makes it unlike any other."""
        if "SELF" in text or text not in self._known:
            name = self._known[text] = f"!{len(self._nodes) - 2}"
            self._nodes.append(f"{name} = {text.replace('SELF', name)}")
        return self._known[text]

    def _list(self, nodes: Iterable[str]) -> str:
        return self.node(f"!{{{', '.join(nodes)}}}")

    def place(self, at: Location | None) -> str:
        if not at:
            return ""
        if at not in self.places:
            location = self.node(f"!DILocation(line: {len(self.places) + 1}, scope: {FUNCTION})")
            self.places[at] = f", !dbg {location}"
        return self.places[at]

    def _scope(self, domain: Hashable, name: Hashable) -> str:
        if (domain,) not in self._known:
            self._known[domain,] = self.node("distinct !{SELF}")
        if (domain, name) not in self._known:
            label = f', !"{PIECE}{name}"' if domain == PIECE else ""
            self._known[domain, name] = self.node(f"distinct !{{SELF, {self._known[domain,]}{label}}}")
        return self._known[domain, name]

    def _member(self, access: AnyAccess, piece: int) -> tuple[str, int, int] | None:
        member, size = self._addresses.member(access.address), ir.moved(access)[0].type.size
        return member and (member[0], member[1] + piece * size, member[1] + (piece + 1) * size)

    def promise(self, variable: int) -> str | None:
        """The list with the scope of a helper's `restrict` parameter, which begins anew at each call."""
        for call, parameters in self._parameters.items():
            if ir.Through(variable, True) in parameters:
                return self._list([self._scope(("call", call), variable)])
        return None

    def name(self, numbers: tuple[int, ...]) -> str:
        """The attachment for an access that orders all memory."""
        return f", !alias.scope {self._list(self._scope(PIECE, number) for number in numbers)}"

    def access(self, access: AnyAccess, piece: int, numbers: tuple[int, ...]) -> str:
        """The attachments for an access's scalar with this index, which stands for these pieces."""
        own, apart = [self._scope(PIECE, number) for number in numbers], []
        if space := self._addresses.space(access.address):
            own.append(self._scope("spaces", space))
            apart += [self._scope("spaces", other) for other in _SPACES if other != space]
        if (member := self._member(access, piece)) and len(self._members[member[0]]) <= _MOST_MEMBERS:
            struct, start, end = member
            own.append(self._scope(("struct", struct), (start, end)))
            others = (it for it in self._members[struct] if it[1] <= start or end <= it[0])
            apart += [self._scope(("struct", struct), other) for other in others]
        if self._indices and (base := self._addresses.base(access.address)) in self._indices:
            index = self._addresses.linear(access.address).terms
            own.append(self._scope(("array", base), index))
            apart += [self._scope(("array", base), other) for other in self._indices[base] if other != index]
        if not isinstance(access, ir.Atomic) and access.through and access.at:
            call = "call", access.at.calls
            own += [self._scope(call, access.through.variable)] * access.through.restrict
            promises = (it for it in self._parameters[call[1]] if it.restrict and it != access.through)
            apart += [self._scope(call, promise.variable) for promise in promises]
        return f", !alias.scope {self._list(own)}" + (f", !noalias {self._list(apart)}" if apart else "")
