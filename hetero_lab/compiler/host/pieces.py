"""Cuts a file into pieces that can each be kept or left out.

A declaration in clang's tree lacks its semicolon and a macro's arguments, and may stop short at an error.
What clang could not make out, and what `#if` leaves out, is not in the tree at all.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from hetero_lab.compiler.host.tree import Declaration
from hetero_lab.compiler.source.tokens import Token, tokens
from hetero_lab.core.diagnostics import Diagnostic

_DEPTH = {**dict.fromkeys("([{", 1), **dict.fromkeys(")]}", -1)}


@dataclass(eq=False)
class Piece:
    file: str
    tokens: list[Token]
    declarations: list[Declaration]
    """Several for `struct {...} a, b;` or a macro, and none for what is not in the tree."""
    errors: list[Diagnostic]
    members: list[Piece] = field(default_factory=list)
    is_skipped: bool = False
    """Not in the tree, and right after an error, from which clang was finding its way back."""

    @property
    def words(self) -> set[str]:
        return {token.text for token in self.tokens}

    @property
    def is_broken(self) -> bool:
        return bool(self.errors) or self.is_skipped or any(each.is_invalid for each in self.declarations)

    @property
    def function(self) -> Declaration | None:
        return next((each for each in self.declarations if each.kind == "function"), None)

    def with_members(self) -> Iterator[Piece]:
        yield self
        for member in self.members:
            yield from member.with_members()


class Cutter:
    """`errors` holds each of the file's with its offset."""

    def __init__(self, file: str, text: str, errors: Iterable[tuple[int, Diagnostic]]) -> None:
        self._file, self._code = file, list(tokens(text))
        self._starts = [token.start for token in self._code]
        self._errors = sorted(errors, key=lambda error: error[0])

    def _index(self, offset: int) -> int:
        return bisect_left(self._starts, offset)

    def _is(self, index: int, stop: int, text: str) -> bool:
        return index < stop and self._code[index].text == text

    def _past(self, start: int, stop: int, endings: str = ";}") -> int:
        """Goes on to the first of these outside brackets."""
        depth = 0
        for index in range(start, stop):
            token = self._code[index]
            depth = max(depth + _DEPTH.get(token.text, 0), 0)
            if not depth and (token.text in endings or token.directive):
                return index + 1
        return stop

    def _end_of(self, declaration: Declaration, stop: int) -> int:
        last = min(self._index(declaration.last.start), len(self._code) - 1)
        if declaration.last.in_macro:
            end = self._past(last + 1, stop, ")") if self._is(last + 1, stop, "(") else last + 1
        elif declaration.kind == "scope":
            opening = next((index for index in range(last, stop) if self._code[index].text in "{}"), last)
            return opening + 1
        elif self._code[last].text in (";:}" if declaration.kind == "function" else ";:"):
            end = last + 1
        else:
            end = self._past(last + (self._code[last].text not in "([{"), stop)
        return max(end + self._is(end, stop, ";"), last + 1)

    def _piece(self, start: int, end: int, declarations: list[Declaration]) -> Piece:
        code = self._code[start:end]
        # An error about a missing semicolon points just past the last token.
        limit = min(code[-1].end + 1, self._starts[end]) if end < len(self._code) else code[-1].end + 1
        first, last = (
            bisect_left(self._errors, at, key=lambda error: error[0]) for at in (code[0].start, limit)
        )
        piece = Piece(self._file, code, declarations, [error for _, error in self._errors[first:last]])
        for record in (each for each in declarations if each.members):
            inside = min(each.first.start for each in record.members), record.last.start
            piece.members += self.pieces(record.members, *map(self._index, inside))
        return piece

    def pieces(
        self, declarations: Iterable[Declaration], start: int = 0, stop: int | None = None
    ) -> list[Piece]:
        """They cover these tokens, but for preprocessor lines between them."""
        stop = len(self._code) if stop is None else stop
        groups: list[tuple[int, Declaration, list[Declaration]]] = []
        for each in sorted(declarations, key=lambda each: each.first.start):
            if groups and each.first.start <= groups[-1][1].last.start:
                begins, last, group = groups[-1]
                groups[-1] = begins, each if each.last.start >= last.last.start else last, [*group, each]
            elif (begins := self._index(each.first.start)) < stop:
                groups.append((begins, each, [each]))
        found: list[Piece] = []
        for number, (begins, last, group) in enumerate(groups):
            self._add_between(found, start, begins)
            start = self._end_of(last, groups[number + 1][0] if number + 1 < len(groups) else stop)
            if found and self._leads_up_to(found[-1], begins):
                begins -= len(found.pop().tokens)
            found.append(self._piece(begins, start, group))
        self._add_between(found, start, stop)
        return found

    def _leads_up_to(self, piece: Piece, index: int) -> bool:
        """As `alignas(16)` or an empty macro does."""
        last = piece.tokens[-1]
        is_open = last.text not in ";}" and not last.directive
        return is_open and last is self._code[index - 1] and not piece.declarations and not piece.errors

    def _add_between(self, found: list[Piece], start: int, stop: int) -> None:
        while start < stop:
            end = self._past(start, stop)
            if not self._code[start].directive:
                piece = self._piece(start, end, [])
                piece.is_skipped = bool(found) and found[-1].is_broken and not self._code[start - 1].directive
                found.append(piece)
            start = end
