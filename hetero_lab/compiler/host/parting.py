"""Blanks the host's pieces of a source, and those that only they need. Every line and column stays."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from hetero_lab.compiler.host.pieces import Cutter, Piece
from hetero_lab.compiler.host.roles import KEYWORDS, Roles, Words, defined_name, reached
from hetero_lab.compiler.host.tree import Declaration
from hetero_lab.compiler.source.includes import FILE_NAME, candidates
from hetero_lab.compiler.source.texts import texts_of, with_texts
from hetero_lab.compiler.source.tokens import WORD, Token, blanked, directives, only_code, tokens
from hetero_lab.core.diagnostics import CompileError, Diagnostic, diagnostic_in
from hetero_lab.core.source import Listing, Location

Casting = Callable[[Sequence[Piece], Words], Roles]

_KERNEL_WORDS = frozenset({"threadIdx", "blockIdx", "__syncthreads", "get_global_id", "__kernel"})
_QUALIFIERS = KEYWORDS | {"__host__"}


@dataclass
class DevicePart:
    """A source without its host code, and what was taken out."""

    listing: Listing
    functions: dict[str, Location] = field(default_factory=dict)
    variables: dict[str, Location] = field(default_factory=dict)
    mistakes: dict[str, list[Diagnostic]] = field(default_factory=dict)
    """By name, the errors in what a kernel could have used but for them."""
    warnings: list[Diagnostic] = field(default_factory=list)
    unmarked_kernels: list[str] = field(default_factory=list)
    """The host functions that use words such as `threadIdx`."""
    host_only: set[str] = field(default_factory=set)
    """The included files that have no device code."""
    templates: list[str] = field(default_factory=list)
    """The kernel templates, which stay."""
    kernels: list[tuple[str, int | None, str]] = field(default_factory=list)
    """For each other kernel: its file, the offset at which it ends if that is known, and its full name."""


def _macro_words(listing: Listing) -> dict[str, set[str]]:
    """What each macro may stand for, by any of its definitions."""
    macros = {name.partition("(")[0]: set(WORD.findall(value)) for name, value in listing.source.defines}
    for text in texts_of(listing).values():
        for _, directive, rest in directives(text):
            if directive == "define" and (words := WORD.findall(only_code(rest))):
                macros.setdefault(words[0], set()).update(words[1:])
    return macros


def _names(piece: Piece) -> set[str]:
    """What a source must mention to need it. An operator is needed unnamed, which "" stands for."""
    return {
        "" if each.kind == "using namespace" or re.match(r"operator\b|<", name) else name.lstrip("~")
        for each in piece.declarations
        for name in (each.name, *each.also_named)
        if name or each.kind == "using namespace"
    }


def _body_of(method: Piece) -> list[Token]:
    """With a constructor's initialisers."""
    if not method.function or (body := method.function.body) is None:
        return []
    depth = 0
    for index, token in enumerate(method.tokens):
        depth += {"(": 1, ")": -1}.get(token.text, 0)
        if token.start >= body or (token.text == ":" and not depth):
            return method.tokens[index:]
    return []


class _Parting:
    def __init__(
        self, listing: Listing, declarations: list[Declaration], errors: list[Diagnostic], casting: Casting
    ) -> None:
        self._listing, self._texts, self._macros = listing, texts_of(listing), _macro_words(listing)
        self._line_starts = {
            file: [0, *(end.end() for end in re.finditer("\n", text))] for file, text in self._texts.items()
        }
        self._pieces: list[Piece] = []
        for file, text in self._texts.items():
            own = [
                (self._offset(it.location), it) for it in errors if it.location and it.location.file == file
            ]
            self._pieces += Cutter(file, text, own).pieces(it for it in declarations if it.first.file == file)
            self._refuse_unended(file, own, declarations)
        self._drop_fragments()
        self._roles = casting(self._pieces, self._expanded)
        self._part = DevicePart(listing)

    def _first_line(self, file: str) -> int:
        return 1 if file else self._listing.source.first_line

    def _offset(self, at: Location) -> int:
        return self._line_starts[at.file][at.line - self._first_line(at.file)] + max(at.column - 1, 0)

    def _location(self, file: str, offset: int) -> Location:
        row = bisect(starts := self._line_starts[file], offset) - 1
        return Location(file, row + self._first_line(file), offset - starts[row] + 1)

    def _expanded(self, words: Iterable[str]) -> set[str]:
        return reached(words, lambda word: self._macros.get(word, ()))

    def _refuse_unended(
        self, file: str, errors: list[tuple[int, Diagnostic]], declarations: list[Declaration]
    ) -> None:
        """To clang `__global__` is an attribute, which joins what comes before if that has no semicolon."""
        offsets = [at for at, it in errors if re.match("expected (';'|function body)", it.message)]
        code = list(tokens(self._texts[file])) if offsets else []
        marked = {it.first.start for it in declarations if it.is_marked and it.first.file == file}
        for offset in offsets:
            first = last = bisect(code, offset - 1, key=lambda token: token.start)
            while first and code[first - 1].text in _QUALIFIERS:
                first -= 1
            while last < len(code) and code[last].text in _QUALIFIERS:
                last += 1
            if not 0 < first < last or marked.intersection(token.start for token in code[first:last]):
                continue
            if (before := code[first - 1]).text not in ";{" and not before.directive:
                at = self._location(file, before.end)
                if at.line < self._location(file, code[first].start).line or before.text == "}":
                    message = f"expected ';' before {code[first].text}"
                    raise CompileError([diagnostic_in(self._listing, "error", message, at)])

    def _drop_fragments(self) -> None:
        """A file that is included inside a function or a class belongs to that, and is not cut up."""
        self._fragments: dict[Piece, set[str]] = {}
        for piece in (piece for piece in self._pieces if piece.declarations):
            lines = (token.directive for token in piece.tokens)
            names = (FILE_NAME.match(line[1]) for line in lines if line and line[0] == "include")
            files = {file for name in names if name for file in candidates(name[1] or name[2], piece.file)}
            self._fragments[piece] = files & self._texts.keys()
        inside = set().union(*self._fragments.values())
        self._pieces = [piece for piece in self._pieces if piece.declarations or piece.file not in inside]

    def _method_cuts(self, piece: Piece) -> Iterator[tuple[list[Token], str]]:
        """Each with what to leave. A method stays declared, since a virtual one changes what its class is."""
        for member in (
            each for each in piece.with_members() if each in self._roles.host and each is not piece
        ):
            body = _body_of(member)
            in_head = (
                it
                for it in member.errors
                if it.location and body and self._offset(it.location) < body[0].start
            )
            if not member.function or member.function.is_invalid or any(in_head):
                yield member.tokens, ""
            elif body and not member.function.last.in_macro:
                yield body, ";"

    def _mentions(self, piece: Piece) -> set[str]:
        cut = {token for code, _ in self._method_cuts(piece) for token in code}
        code = [token for token in piece.tokens if token not in cut]
        code += (token for file in self._fragments.get(piece, ()) for token in tokens(self._texts[file]))
        used = (key.lstrip(".") for each in piece.declarations for key in each.uses)
        return self._expanded([*(token.text for token in code), *used])

    def _may_serve_device(self, piece: Piece) -> bool:
        """A mention is no proof of use, so what has an error stays only if its loss could go unseen."""
        kinds = {each.kind for each in piece.declarations}
        if piece in self._roles.host:
            return False
        if piece.is_broken:
            redefined = any("redefinition" in error.message for error in piece.errors)
            hidden_overload = "function" in kinds and "" not in _names(piece)
            return redefined or hidden_overload or ("record" in kinds and "variable" not in kinds)
        return kinds != {"variable"} or all(it.is_constant or it.is_template for it in piece.declarations)

    def _kept(self, instance: str) -> set[Piece]:
        declaring: dict[str, list[Piece]] = {}
        for piece in filter(self._may_serve_device, self._pieces):
            for name in _names(piece):
                declaring.setdefault(name, []).append(piece)
        # What clang did not read may be read by the compiler of a real device.
        unread = [it for it in self._pieces if not it.declarations and not it.is_broken]
        fixed = [
            it
            for it in self._pieces
            if it.tokens[0].text == "}" or any(d.kind == "scope" for d in it.declarations)
        ]

        def named(words: Iterable[str]) -> list[Piece]:
            return [piece for word in words for piece in declaring.pop(word, ())]

        roots = [piece for piece in self._pieces if piece in self._roles.device]
        roots += named(["", *self._expanded(WORD.findall(instance))])
        kept = reached(roots, lambda piece: named(self._mentions(piece))) | set(fixed)
        gone = {name for piece in self._pieces if piece not in kept for name in _names(piece)}
        gone -= {name for piece in kept for name in _names(piece)}
        return kept | {piece for piece in unread if gone.isdisjoint(self._expanded(piece.words))}

    def _note_kernels(self) -> None:
        for piece in self._roles.kernels:
            for each in (each for each in piece.declarations if each.body is not None):
                name = "::".join((*each.scope, each.name))
                if each.is_template and name not in self._part.templates:
                    self._part.templates.append(name)
                elif piece.tokens[0].text != "template" and not each.is_template:
                    self._part.kernels.append((piece.file, piece.tokens[-1].end, name))

    def _note_left_out(self, piece: Piece) -> None:
        part = self._part
        if piece in self._roles.host and (name := defined_name(piece)):
            start = next((it for it in piece.tokens if it.text == name), piece.tokens[0]).start
            part.functions.setdefault(name, self._location(piece.file, start))
            if piece.words & _KERNEL_WORDS and "__device__" not in piece.words:
                part.unmarked_kernels.append(name)
        for each in piece.declarations:
            if (
                each.kind == "alias"
                or each.is_constant
                or (each.kind == "variable" and "const" in piece.words)
            ):
                part.mistakes.setdefault(each.name, piece.errors)
            if each.kind == "variable":
                part.variables[each.name] = self._location(piece.file, each.at.start)

    def _refuse_unclosed(self) -> None:
        """A brace that never closes takes the kernels after it into a host function."""
        for piece in self._pieces:
            for error in piece.errors:
                at_end = error.location and self._offset(error.location) >= piece.tokens[-1].start
                depth = sum({"{": 1, "}": -1}.get(token.text, 0) for token in piece.tokens)
                if error.message == "expected '}'" and at_end and depth > 0:
                    raise CompileError([error])

    def device_part(self, instance: str) -> DevicePart:
        part, host = self._part, self._roles.host
        self._note_kernels()
        has_program = any(piece in host and defined_name(piece) for piece in self._pieces)
        # Without host functions there is nothing else to take out, and clang should see every mistake.
        kept = self._kept(instance) if has_program else set(self._pieces)
        if has_program:
            self._refuse_unclosed()
        cuts: dict[str, list[tuple[list[Token], str]]] = {file: [] for file in self._texts}
        for piece in self._pieces:
            if piece in kept:
                cuts[piece.file] += self._method_cuts(piece)
            else:
                cuts[piece.file].append((piece.tokens, ""))
                self._note_left_out(piece)
        for piece in self._roles.doubtful:
            said = f"{defined_name(piece)} does not compile, and is left out because no kernel calls it: "
            part.warnings += [
                replace(it, severity="warning", message=said + it.message) for it in piece.errors[:1]
            ]
        part.host_only = self._texts.keys() - {"", *(piece.file for piece in self._roles.device)}
        part.listing = with_texts(self._listing, lambda file, text: _without(text, cuts[file]))
        return part


def _without(text: str, cuts: list[tuple[list[Token], str]]) -> str:
    """Most preprocessor lines stay, since a `#define` or `#endif` inside a host function still counts."""
    characters = list(text)
    for code, leave in cuts:
        start, end = code[0].start, code[-1].end
        characters[start:end] = leave + blanked(text[start + len(leave) : end])
        for token in code:
            line = token.directive
            if line and (line[0] not in ("include", "embed", "pragma") or token is code[-1]):
                characters[token.start : token.end] = token.text
    return "".join(characters)


def device_part(
    listing: Listing,
    declarations: list[Declaration],
    errors: list[Diagnostic],
    casting: Casting,
    instance: str,
) -> DevicePart:
    """`instance` is a template's name with arguments, such as `reduce<Max>`, whose types must stay too."""
    return _Parting(listing, declarations, errors, casting).device_part(instance)
