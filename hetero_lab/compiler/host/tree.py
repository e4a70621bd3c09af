"""The user's declarations, from the syntax tree that clang writes as JSON."""

from __future__ import annotations

import json
import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, Literal, NamedTuple

from hetero_lab.compiler.places import Places
from hetero_lab.compiler.source.texts import texts_of

Node = dict[str, Any]
Kind = Literal["function", "variable", "record", "alias", "using namespace", "scope", "other"]

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(
        ("Function", "CXXMethod", "CXXConstructor", "CXXDestructor", "CXXConversion"), "function"
    ),
    **dict.fromkeys(("Var", "VarTemplateSpecialization", "VarTemplatePartialSpecialization"), "variable"),
    **dict.fromkeys(
        ("CXXRecord", "ClassTemplateSpecialization", "ClassTemplatePartialSpecialization"), "record"
    ),
    **dict.fromkeys(("Enum", "CXXDeductionGuide"), "record"),
    **dict.fromkeys(("Typedef", "TypeAlias", "Using", "NamespaceAlias"), "alias"),
    "UsingDirective": "using namespace",
}
_WRAPPERS = {"FunctionTemplate", "ClassTemplate", "VarTemplate", "TypeAliasTemplate", "Friend"}
_BODIES = ("CompoundStmt", "CXXTryStmt")
_BULK = re.compile(rb'"kind": "(?:CompoundStmt|InitListExpr)"')
_REFERENCE = re.compile(rb'"(?:id|referencedMemberDecl)": "(0x\w+)"(?:,\s+"kind": "\w+Decl"|,\s+"inner")')
_FILE = re.compile(rb'"file": (".*")')


class TextSpot(NamedTuple):
    """A token. One that a macro made is the macro's name."""

    file: str
    start: int
    end: int
    in_macro: bool = False


@dataclass(eq=False)
class Declaration:
    kind: Kind
    first: TextSpot
    last: TextSpot
    at: TextSpot
    """Its name."""
    name: str = ""
    scope: tuple[str, ...] = ()
    is_invalid: bool = False
    """clang keeps no attributes on such a one."""
    is_template: bool = False
    is_method: bool = False
    is_kernel: bool = False
    is_marked: bool = False
    """With `__device__` or another of CUDA's keywords for the device."""
    is_constant: bool = False
    """Not marked, but clang lets device code use it: it is constexpr, or const with a known value."""
    body: int | None = None
    type: str = ""
    parameters: tuple[str, ...] = ()
    """Their types."""
    members: list[Declaration] = field(default_factory=list)
    also_named: frozenset[str] = frozenset()
    """An enumeration's constants."""
    uses: frozenset[str] = frozenset()
    """The keys of the user's functions and variables that it refers to."""

    @property
    def key(self) -> str:
        return "." * self.is_method + self.name


def _last_file(dump: bytes, start: int, end: int) -> bytes:
    """clang names a place's file only where it changes, so what is skipped may have changed it."""
    while (end := dump.rfind(b'"file": ', start, end)) > 0:
        if dump[dump.rfind(b"\n", 0, end) - 2 : end].strip().endswith(b",") and (
            found := _FILE.match(dump, end)
        ):
            return found[1]
    return b"null"


def _without_bodies(dump: bytes) -> bytes:
    """Bodies are most of the text, and only what they refer to matters. Indentation shows their ends."""
    parts, done, position = [], 0, 0
    while found := _BULK.search(dump, position):
        indent = dump[dump.rfind(b"\n", 0, found.start()) : found.start()]
        position = dump.index(indent[:-2] + b"}", found.end())
        if (inner := dump.find(indent + b'"inner"', found.end(), position)) > 0:
            ids = b'","'.join(set(_REFERENCE.findall(dump, inner, position)))
            file = _last_file(dump, inner, position)
            parts += [dump[done:inner], b'"skipped": {"ids": ["%s"], "lastFile": %s}' % (ids, file)]
            done = position
    return b"".join([*parts, dump[done:]])


def _kind(node: Node) -> str:
    return str(node.get("kind", "")).removesuffix("Decl")


def _within(node: Node) -> Iterator[Node]:
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        waiting += node.get("inner", ())


def _type(node: Node) -> str:
    return str(node.get("type", {}).get("desugaredQualType") or node.get("type", {}).get("qualType", ""))


class _Reader:
    def __init__(self, dump: bytes, places: Places) -> None:
        self._places, self._path = places, ""
        self._files: dict[str, str | None] = {}
        self._byte_offsets: Mapping[str, list[int]] = {
            file: list(accumulate((len(character.encode()) for character in text), initial=0))
            for file, text in texts_of(places.listing).items()
            if not text.isascii()
        }
        text = _without_bodies(dump).decode(errors="replace")
        nodes = json.loads(text, object_hook=self._with_spots).get("inner", ())
        self.nodes = [node for node in nodes if self._is_written(node)]
        self._keys = {
            node["id"]: "." * _kind(node).startswith("CXX") + node["name"]
            for top in self.nodes
            for node in self._outside_functions(top)
            if _KINDS.get(_kind(node)) in ("function", "variable") or _kind(node) == "FunctionTemplate"
            if "name" in node
        }

    def _outside_functions(self, node: Node) -> Iterator[Node]:
        yield node
        for inner in node.get("inner", ()) if _KINDS.get(_kind(node)) not in ("function", "variable") else ():
            yield from self._outside_functions(inner)

    def _with_spots(self, node: Node) -> Node | TextSpot | None:
        """Is called for each object as it ends. A place becomes a Spot, or None outside the user's files."""
        if "offset" in node and "tokLen" in node:
            self._path = node.get("file", self._path)
            if self._path not in self._files:
                self._files[self._path] = self._places.file_at(self._path)
            if (file := self._files[self._path]) is None:
                return None
            start = node["offset"] - (0 if file else self._places.listing.source.first_line - 1)
            span = start, start + node["tokLen"]
            if offsets := self._byte_offsets.get(file):
                return TextSpot(file, bisect_left(offsets, span[0]), bisect_left(offsets, span[1]))
            return TextSpot(file, *span)
        if "expansionLoc" in node:
            spot: TextSpot | None = node["expansionLoc"]
            return TextSpot(spot.file, spot.start, spot.end, in_macro=True) if spot else None
        self._path = node.get("lastFile") or self._path
        return node

    @staticmethod
    def _is_written(node: Node) -> bool:
        is_declaration = node.get("kind", "").endswith("Decl") and not node.get("isImplicit")
        return bool(is_declaration and node.get("range", {}).get("begin"))

    def _uses(self, node: Node) -> frozenset[str]:
        ids = set()
        for each in _within(node):
            named = [each.get("referencedDecl", {}), *each.get("lookups", ())]
            ids |= {*each.get("skipped", {}).get("ids", ()), each.get("referencedMemberDecl")}
            ids |= {one.get("id") for one in named}
        return frozenset(self._keys[each] for each in ids & self._keys.keys())

    def declarations(self, nodes: list[Node], scope: tuple[str, ...] = ()) -> Iterator[Declaration]:
        for node in filter(self._is_written, nodes):
            first, last, inner = node["range"]["begin"], node["range"]["end"], node.get("inner", [])
            if _kind(node) == "Namespace" or node.get("hasBraces"):
                yield from (Declaration("scope", spot, spot, spot) for spot in (first, last) if spot)
                yield from self.declarations(inner, (*scope, node["name"]) if "name" in node else scope)
            elif _kind(node) == "LinkageSpec":
                for each in self.declarations(inner, scope):
                    each.first = first
                    yield each
            else:
                yield self._declaration(node, scope)

    def _declaration(self, outer: Node, scope: tuple[str, ...]) -> Declaration:
        node = outer
        while _kind(node) in _WRAPPERS and (
            wrapped := [each for each in node.get("inner", ()) if _kind(each) in (*_KINDS, *_WRAPPERS)]
        ):
            node = wrapped[0]
        first, last, inner = outer["range"]["begin"], outer["range"]["end"], node.get("inner", [])
        if not last or last.file != first.file or last.start < first.start:
            last = first
        at = node.get("loc") or first
        found = Declaration(
            _KINDS.get(_kind(node), "other"), first, last, at if at.file == first.file else first
        )
        found.name, found.scope, found.type = node.get("name", "").rpartition("::")[2], scope, _type(node)
        found.is_invalid = bool(node.get("isInvalid"))
        found.is_template = _kind(outer).endswith("Template")
        found.is_method = found.kind == "function" and _kind(node) != "Function"
        marks = [each for each in inner if re.match("CUDA(Global|Device|Constant|Shared)Attr", _kind(each))]
        found.is_kernel = any(_kind(mark) == "CUDAGlobalAttr" for mark in marks)
        found.is_marked = any(not mark.get("implicit") for mark in marks)
        found.is_constant = not found.is_marked and bool(marks or node.get("constexpr"))
        if found.kind == "record":
            found.also_named = frozenset(each["name"] for each in inner if _kind(each) == "EnumConstant")
            members = (each for each in self.declarations(inner, scope) if each.first.file == first.file)
            found.members = [each for each in members if first.start < each.first.start < last.start]
        else:
            found.uses = self._uses(outer)
            found.parameters = tuple(_type(each) for each in inner if _kind(each) == "ParmVar")
            body = next((each["range"]["begin"] for each in inner if each.get("kind") in _BODIES), None)
            if body and found.kind == "function" and "explicitlyDefaulted" not in node:
                found.body = body.start
        return found


def declarations_in(dump: bytes, places: Places) -> list[Declaration]:
    """Those outside functions and classes. A namespace gives a "scope" for its start, and one for its end."""
    reader = _Reader(dump, places)
    return list(reader.declarations(reader.nodes))
