"""The places in the source where one more statement could be written, and where each lies in the kernel."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from hetero_lab import ir
from hetero_lab.analysis.findings.control import Control, Point
from hetero_lab.compiler.source.tokens import only_code, tokens
from hetero_lab.core.source import Listing, Location
from hetero_lab.ir.flow import Loop, successors

_BEFORE_BLOCKS = (")", "else", "do", ";", "{", "}", ":", "const", "noexcept", "mutable")
_CONTINUING = ("else", "case", "default", ";", ",", ")", "(")


@dataclass(eq=False)
class Gap:
    """Before a statement that stands directly in braces, or at the end of a loop's body."""

    after: Location | None
    """The line of the last token before it. None at the end of a loop that has no braces."""
    before: Location
    """The first token after it, or that loop."""
    loop: Location | None = None
    """The loop that it ends."""
    function: str = ""
    """The helper that it is in."""
    points: list[Point] = field(default_factory=list)
    """One for each call of its function."""


class _ParsedFile:
    def __init__(self, listing: Listing, name: str) -> None:
        self.lines = lines = listing.lines(name)
        text, line, line_start, seen = "\n".join(lines.values()), min(lines), 0, 0
        self.words: list[str] = []
        self.places: list[Location] = []
        self.previous: list[Location] = []
        """For each token, where the one before it ends, even if that is an #else or an #endif."""
        last = Location(name, line)
        for token in tokens(text):
            if breaks := text.count("\n", seen, token.start):
                line, line_start = line + breaks, text.rindex("\n", 0, token.start) + 1
            seen, directive = token.start, token.directive
            if not directive or directive[0] == "pragma":  # which must stay with its loop
                self.words.append("#" if directive else token.text)
                self.places.append(Location(name, line, token.start - line_start + 1))
                self.previous.append(last)
            last = Location(name, line + token.text.count("\n"))
        self.closers: dict[int, int] = {}
        self.starts: list[int] = []
        """The tokens that begin a statement or close a block."""
        self._scan()
        self.start_places = [self.places[start] for start in self.starts]

    def _scan(self) -> None:
        opened: list[tuple[int, bool]] = []
        between = False
        for index, word in enumerate(self.words):
            if between and word not in _CONTINUING:
                self.starts.append(index)
            between = word == ";" and bool(opened) and opened[-1][1]
            if word in ("(", "{"):
                in_list = bool(opened) and self.words[index - 1] == "{" and not opened[-1][1]
                between = word == "{" and self.words[index - 1] in _BEFORE_BLOCKS and not in_list
                opened.append((index, between))
            elif word in (")", "}") and opened:
                opener, is_block = opened.pop()
                self.closers[opener] = index
                between = is_block and bool(opened) and opened[-1][1] and self.words[opener - 1] != "do"

    def statement_at(self, at: Location) -> int | None:
        """The token that begins the innermost statement around a place."""
        found = bisect_right(self.start_places, at) - 1
        return self.starts[found] if found >= 0 and self.words[self.starts[found]] != "}" else None

    def end_of_loop(self, at: Location) -> Gap | None:
        """None where a `continue` could skip it, or a macro hides the loop."""
        keyword = bisect_right(self.places, at) - 1
        if self.words[keyword] not in ("for", "while", "do"):
            return None
        body = keyword + 1 if self.words[keyword] == "do" else self.closers.get(keyword + 1, keyword) + 1
        if self.words[body : body + 1] != ["{"] or body not in self.closers:
            return Gap(None, at, at)
        end = self.closers[body]
        return None if "continue" in self.words[body:end] else Gap(self.previous[end], self.places[end], at)


def frames(at: Location) -> list[Location]:
    """Where each function is when this place is reached, from the kernel inwards."""
    return [*(call.at for call in at.calls), at]


class Statements:
    def __init__(self, kernel: ir.Kernel, control: Control) -> None:
        self._listing, self._control = kernel.listing, control
        self._files: dict[str, _ParsedFile] = {}
        self.gaps = [*self._before_statements(), *self._ends_of_loops()]

    def _file(self, name: str) -> _ParsedFile:
        if name not in self._files:
            self._files[name] = _ParsedFile(self._listing, name)
        return self._files[name]

    def same(self, one: Location, other: Location) -> bool:
        """Whether two places are in one statement."""
        file = self._file(one.file)
        return one.file == other.file and file.statement_at(one) == file.statement_at(other)

    def code_around(self, places: Iterable[Location]) -> str:
        """The statements that some places are in, without comments and strings."""
        pieces = []
        for name, start in dict.fromkeys((at.file, self._file(at.file).statement_at(at)) for at in places):
            file = self._file(name)
            if start is not None and start != file.starts[-1]:
                first, last = file.places[start], file.start_places[bisect_right(file.starts, start)]
                lines = [file.lines[number] for number in range(first.line, last.line + 1)]
                lines[-1] = lines[-1][: last.column - 1]
                pieces.append("\n".join(lines)[first.column - 1 :])
        return only_code("\n".join(pieces))

    def _before_statements(self) -> Iterator[Gap]:
        gaps: dict[Location, Gap] = {}
        begun = set[tuple[Location, ...]]()
        for point, instruction in self._control.instructions():
            if not (place := instruction.at):
                continue
            chain = frames(place)
            for depth, at in enumerate(chain):
                file = self._file(at.file)
                if (start := file.statement_at(at)) is None:
                    continue
                first = file.places[start]
                if (key := (*chain[:depth], first)) not in begun:
                    begun.add(key)
                    function = place.calls[depth - 1].function if depth else ""
                    gaps.setdefault(first, Gap(file.previous[start], first, None, function))
                    gaps[first].points.append(point)
        return iter(gaps.values())

    def _ends_of_loops(self) -> Iterator[Gap]:
        ends: defaultdict[Location, list[Point]] = defaultdict(list)
        for loop in self._control.loops:
            if at := self.place_of(loop):
                ends[at] += self._latches(loop)
        for at, points in ends.items():
            if gap := self._file(at.file).end_of_loop(at):
                gap.function, gap.points = at.calls[-1].function if at.calls else "", points
                yield gap

    def _latches(self, loop: Loop) -> list[Point]:
        blocks = self._control.blocks
        return [(b, len(blocks[b].body)) for b in sorted(loop.blocks) if loop.header in successors(blocks[b])]

    def place_of(self, loop: Loop) -> Location | None:
        places = (self._control.blocks[block].end.at for block, _ in self._latches(loop))
        return min(filter(None, places), default=None)
