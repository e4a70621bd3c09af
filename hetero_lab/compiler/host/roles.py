"""Says whose each piece of a source is: by CUDA's keywords, or in SYCL by what the kernels call."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from hetero_lab.compiler.host.pieces import Piece

T = TypeVar("T")
Words = Callable[[Iterable[str]], set[str]]
"""Adds all the words that the macros among these stand for."""

KEYWORDS = frozenset({"__global__", "__device__", "__constant__", "__shared__", "__managed__"})
_INDEX = re.compile(r"(?:const )?((?:\w*::)*)(nd_item|item|id)<")
_MEANT_AS_INDEX = re.compile(r"(?i)[(,] (const )?(\w+ : ?: )*(nd_?item\b|(item|id) <)")
_LAUNCHES = frozenset({"parallel_for", "single_task"})
_LACKS_HOST_NAME = re.compile(r"in namespace 'std'|'(queue|handler|buffer)'")


@dataclass
class Roles:
    device: set[Piece] = field(default_factory=set)
    """These stay, with their mistakes."""
    host: set[Piece] = field(default_factory=set)
    """Functions and methods."""
    kernels: list[Piece] = field(default_factory=list)
    doubtful: list[Piece] = field(default_factory=list)
    """Those of the host that could as well be helpers with a mistake."""


def reached(roots: Iterable[T], following: Callable[[T], Iterable[T]]) -> set[T]:
    found, waiting = set(), list(roots)
    while waiting:
        if (each := waiting.pop()) not in found:
            found.add(each)
            waiting += following(each)
    return found


def defined_name(piece: Piece) -> str | None:
    """The function that a piece defines. With an unknown type in its head, clang may take it for none."""
    if function := piece.function:
        return function.name if function.body is not None else None
    texts = [token.text for token in piece.tokens]
    head = texts[: texts.index("{")] if "{" in texts else []
    unread = piece.errors and all(each.kind == "variable" for each in piece.declarations)
    return (
        head[head.index("(") - 1]
        if unread and "(" in head[1:] and "=" not in head[: head.index("(")]
        else None
    )


def _head(piece: Piece) -> list[str]:
    texts = [token.text for token in piece.tokens]
    return texts[: texts.index("{")] if "{" in texts and (piece.declarations or piece.errors) else texts


def in_cuda(pieces: Sequence[Piece], expanded: Words) -> Roles:
    roles = Roles()
    for piece in (each for whole in pieces for each in whole.with_members()):
        # clang drops a keyword that it finds fault with, as that of a kernel which returns a value.
        unread = not piece.declarations or any(each.is_invalid for each in piece.declarations)
        unread |= bool(piece.function and piece.errors)
        if (
            any(each.is_marked for each in piece.declarations)
            or (unread and expanded(_head(piece)) & KEYWORDS)
            or any(member.errors and "__global__" in _head(member) for member in piece.members)
        ):
            roles.device.add(piece)
        elif (function := piece.function) and function.is_constant:
            continue
        elif function or defined_name(piece):
            roles.host.add(piece)
        roles.kernels += [piece] * any(
            each.is_kernel and each.body is not None for each in piece.declarations
        )
    return roles


class _Callers:
    """In SYCL no keyword marks anything, and clang compiles every function for the device."""

    def __init__(self, pieces: Sequence[Piece], expanded: Words) -> None:
        every = [each for whole in pieces for each in whole.with_members()]
        declarations = [each for piece in pieces for each in piece.declarations]
        self._own_classes = {each.name for each in declarations if each.kind == "record"}
        self._aliases = {
            each.name for each in declarations if each.kind == "alias" and self._is_index(each.type)
        }
        self.functions = [piece for piece in every if piece.function or defined_name(piece)]
        self.launching = {piece for piece in self.functions if expanded(piece.words) & _LAUNCHES}
        self._by_key: dict[str, list[Piece]] = {}
        for piece in self.functions:
            for each in piece.declarations:
                self._by_key.setdefault(each.key, []).append(piece)

    def _is_index(self, kind: str) -> bool:
        found = _INDEX.match(kind)
        return bool(found and ("sycl::" in found[1] or found[2] not in self._own_classes))

    def takes_index(self, piece: Piece) -> bool:
        """Or would, but for a mistake in the type's name."""
        return any(
            self._is_index(kind) or re.sub(r"^const |<.*| *&+$|\w*::", "", kind) in self._aliases
            for function in piece.declarations
            for kind in function.parameters
        ) or bool(piece.errors and _MEANT_AS_INDEX.search(" ".join(_head(piece))))

    def called_by(self, piece: Piece) -> list[Piece]:
        keys = {key for each in piece.declarations for key in each.uses - {each.key}}
        return [called for key in keys for called in self._by_key.get(key, ())]


def in_sycl(pieces: Sequence[Piece], expanded: Words) -> Roles:
    """The device's functions take an index, or are called by those that do. The host's do not compile."""
    calls, roles = _Callers(pieces, expanded), Roles()
    indexed = [
        piece for piece in calls.functions if piece not in calls.launching and calls.takes_index(piece)
    ]
    roles.device = reached(indexed, calls.called_by)
    helpers = {called for piece in roles.device for called in calls.called_by(piece)}
    for piece in indexed:
        function = piece.function
        if function and function.body is not None and not function.is_method and piece not in helpers:
            roles.kernels += [piece] * bool(re.match(r"void \(|auto \(.*-> void$", function.type))
    others = [piece for piece in calls.functions if piece not in roles.device]
    certain = [
        piece
        for piece in others
        if piece in calls.launching
        or defined_name(piece) == "main"
        or any(_LACKS_HOST_NAME.search(error.message) for error in piece.errors)
    ]
    if certain or roles.kernels:
        callers: dict[Piece, list[Piece]] = {}
        for piece in others:
            for called in calls.called_by(piece):
                callers.setdefault(called, []).append(piece)
        broken = [piece for piece in others if piece.is_broken]
        roles.host = reached([*certain, *broken], lambda piece: callers.get(piece, ()))
        roles.doubtful = [] if certain else broken
    return roles
