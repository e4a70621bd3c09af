"""Advice on programs that work, or seem to: needless copies, results that stay behind, and timing."""

import zlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass

from hetero_lab.core.addresses import Bytes
from hetero_lab.core.findings import Finding
from hetero_lab.programs.mistakes import Row, finding
from hetero_lab.runtime.history import CallSite
from hetero_lab.runtime.ordering import Entry

_REPEATS = 4
_PIECES = 64
_SMALL = 256
"""Bytes. A flag or a parameter is rightly sent anew in each round."""
_AT_ONCE = 5e-4
"""Seconds of the host's own work."""


@dataclass(frozen=True)
class Transfer:
    """A copy between plain or pinned host memory and the device."""

    memory: Hashable
    name: str
    offset: int
    nbytes: int
    site: CallSite
    data: Bytes | None = None
    """If it is known at once."""


@dataclass
class _Held:
    """What a copy left on both sides, for as long as the device does not change it."""

    site: CallSite
    content: tuple[int, int, int]
    came_back: bool
    progress: int


class Copies:
    def __init__(self, report: Callable[[Finding], None]) -> None:
        self._report = report
        self._held: dict[Hashable, _Held] = {}
        self._needless: dict[tuple[CallSite, Hashable], int] = {}
        self._did: dict[CallSite, object] = {}
        self._progress = 0
        """Counts the times that a line did other than before. A loop that never does is a benchmark."""
        self._pieces: dict[CallSite, tuple[Hashable, int, int]] = {}

    def _note(self, site: CallSite, what: object) -> None:
        self._progress += self._did.setdefault(site, what) != what
        self._did[site] = what

    def launched(self, site: CallSite, arguments: bytes) -> None:
        self._note(site, arguments)
        self._pieces.clear()

    def changed(self, memory: Hashable) -> None:
        """By the device itself."""
        self._held.pop(memory, None)

    def copied(self, copy: Transfer, to_host: bool) -> None:
        self._count_pieces(copy)
        if copy.data is None:
            self.changed(copy.memory)
            return
        content = copy.offset, copy.nbytes, zlib.crc32(copy.data.data)
        self._note(copy.site, content)
        held, key = self._held.get(copy.memory), (copy.site, copy.memory)
        if not to_host and copy.nbytes >= _SMALL:
            needless = (
                held and held.content == content and (held.came_back or held.progress != self._progress)
            )
            self._needless[key] = self._needless.get(key, 0) + 1 if needless else 0
            if held and self._needless[key] == _REPEATS:
                self._report(_needless_copy(copy, held))
        self._held[copy.memory] = _Held(copy.site, content, to_host, self._progress)

    def _count_pieces(self, copy: Transfer) -> None:
        memory, end, count = self._pieces.get(copy.site, (None, 0, 0))
        count = count + 1 if (memory, end) == (copy.memory, copy.offset) and copy.nbytes < _SMALL else 1
        self._pieces[copy.site] = copy.memory, copy.offset + copy.nbytes, count
        if count == _PIECES:
            row = f"each round copies the next {copy.nbytes} bytes", copy.site
            advice = (
                "A copy takes microseconds however small it is. Keep the pieces side by side on the host "
                "too, and move them all with one copy."
            )
            self._report(
                finding("copy-in-loop", "warning", f"{copy.name} is copied in pieces", row, advice=advice)
            )


def _needless_copy(copy: Transfer, held: _Held) -> Finding:
    rows: list[Row] = [(f"{copy.name} gets {copy.nbytes:,} bytes that it already has", copy.site)]
    if held.came_back:
        rows.append(("they were just copied from it", held.site))
    advice = f"{copy.name} keeps its values from one launch to the next. Copy to it once, before the loop."
    return finding("copy-in-loop", "warning", f"needless copy to {copy.name} in a loop", *rows, advice=advice)


class Timers:
    """Finds a clock that is read straight after a launch, to end a measurement that began before it."""

    def __init__(self, report: Callable[[Finding], None], wait: str) -> None:
        self._report, self._wait = report, wait
        self._reads = 0
        self._just_read = False
        self._launch: Entry | None = None
        self._suspect: tuple[Finding, int] | None = None

    @property
    def watching(self) -> bool:
        return bool(self._launch and self._launch.command)

    def called(self, reads: int) -> None:
        """At each call of the API, with the number of times that a clock has been read."""
        if self._suspect and reads == self._suspect[1]:
            self._report(self._suspect[0])
        self._suspect = None
        self._just_read, self._reads = reads > self._reads, reads

    def launched(self, entry: Entry) -> None:
        if self._reads % 2 or self._just_read or self.watching:
            self._launch = entry

    def timed_by_event(self) -> None:
        """Such a program knows that launches do not wait, and measures the host on purpose."""
        self._launch = None

    def clock_read(self, site: CallSite, busy: float) -> None:
        launch, self._launch = self._launch, None
        if not (launch and launch.command and busy < _AT_ONCE):
            return
        found = finding(
            "missing-wait",
            "warning",
            f"timing of {launch.label} without a wait",
            ("the host reads its clock", site),
            (f"{launch.label} may not even have started", launch.site),
            advice=f"That measures only how long it takes to queue the launch. Call {self._wait} first.",
        )
        if self._reads % 2:
            self._report(found)
        else:  # it may start a measurement of the host's own work, which a second reading will show
            self._suspect = found, self._reads + 1


def unread_results(
    name: str, kernel: str, launch: CallSite, overwritten: CallSite | None, copy: str
) -> Finding:
    """`copy` says how to fetch it."""
    rows: list[Row] = [(f"{kernel} writes {name}", launch)]
    if overwritten:
        rows.append(("this copy goes to the device, and overwrites it", overwritten))
    advice = f"No result of any kernel ever reaches the host. After the launch, copy {name} back {copy}."
    return finding("forgotten-copy", "warning", f"{name} is never copied to the host", *rows, advice=advice)
