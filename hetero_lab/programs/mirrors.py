"""Memory that both the host and a device use directly: pinned, mapped or managed.

The host has pages of its own, and the device has an allocation. Each side gets the bytes that the other has
changed: the device before a command, and the host once it has waited for that command. In between, the
host's pages are guarded, so that an early access is seen.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from hetero_lab.programs.channel.host import Host, Permission
from hetero_lab.runtime.allocations import DeviceAllocation
from hetero_lab.runtime.ordering import Entry, Lane

_OPEN_GAP = 4096
"""A free stretch of so many bytes is never guarded. `fread` hands those to the system, which cannot fault."""


@dataclass(frozen=True)
class PendingUse:
    entry: Entry
    start: int
    end: int
    writes: bool


def _runs(values: NDArray[np.integer] | NDArray[np.bool_]) -> Iterator[tuple[int, int, int]]:
    """The start, end and value of each stretch of equal values."""
    edges = [0, *(np.flatnonzero(values[1:] != values[:-1]) + 1).tolist(), values.size]
    return ((start, end, int(values[start])) for start, end in pairwise(edges))


class Mirror:
    def __init__(self, host: Host, address: int, allocation: DeviceAllocation, owns_pages: bool) -> None:
        """The allocation starts as zeros. With `owns_pages`, nothing else lies in its first and last page."""
        self.address, self.allocation, self.nbytes = address, allocation, allocation.nbytes
        self._host, self._page = host, host.page_bytes
        self._lead = address % self._page
        self._agreed = np.zeros(self.nbytes, np.uint8)
        """What both sides last had. A byte that differs from it has been changed by that side."""
        pages = self._page_of(self.nbytes - 1) + 1
        self._access = np.full(pages, Permission.WRITE, np.uint8)
        self._sent = np.zeros(pages, bool)
        """The pages that the host cannot have changed since the device got them."""
        # Hardware does not tell which bytes a kernel uses.
        self._guardable = np.full(pages, not allocation.home.device.measured)
        if not owns_pages:
            self._guardable[0] &= not self._lead
            self._guardable[-1] &= not (address + self.nbytes) % self._page
        self._pending: dict[tuple[Lane, int, int, bool], PendingUse] = {}
        self._stale = False

    def _page_of(self, offset: int) -> int:
        return (self._lead + offset) // self._page

    def _protect(self, first: int, wanted: NDArray[np.uint8]) -> None:
        current = self._access[first : first + wanted.size]
        for start, end, access in _runs(np.where(current == wanted, -1, wanted.astype(np.int8))):
            if access >= 0:
                address = self.address - self._lead + (first + start) * self._page
                self._host.protect(address, (end - start) * self._page, Permission(access))
        current[:] = wanted

    def _open(self, start: int, end: int) -> None:
        first, last = self._page_of(start), self._page_of(end - 1)
        self._protect(first, np.full(last + 1 - first, Permission.WRITE, np.uint8))
        self._stale = True

    def send(self, start: int, end: int) -> int:
        """Before a command uses these bytes. Gives the bytes of the pages that had changed."""
        first, moved = self._page_of(start), 0
        sent = self._sent[first : self._page_of(end - 1) + 1]
        for low, high, done in () if sent.all() else _runs(sent):
            if not done:
                low, high = ((first + page) * self._page - self._lead for page in (low, high))
                moved += self._send(max(low, 0), min(high, self.nbytes))
        sent[:] = True
        return moved

    def _send(self, start: int, end: int) -> int:
        self._open(start, end)
        own, agreed = self._host.read(self.address + start, end - start), self._agreed[start:end]
        if not (changed := own != agreed).any():
            return 0
        np.copyto(self.allocation.memory.map(start, end - start), own, where=changed)
        self.allocation.memory.unmap()
        agreed[:] = own
        pages = np.logical_or.reduceat(changed, np.arange(0, changed.size, self._page))
        return min(int(pages.sum()) * self._page, end - start)

    def fetch(self, start: int, end: int) -> None:
        """Give the host what the device has changed."""
        theirs = self.allocation.memory.map(start, end - start).copy()
        self.allocation.memory.unmap()
        if not (changed := theirs != self._agreed[start:end]).any():
            return
        self._agreed[start:end] = theirs
        low, high = int(changed.argmax()), changed.size - int(changed[::-1].argmax())
        self._open(start + low, start + high)
        merged = theirs[low:high]
        if not self._sent[self._page_of(start + low) : self._page_of(start + high - 1) + 1].all():
            own = self._host.read(self.address + start + low, high - low)
            merged = np.where(changed[low:high], merged, own)
        self._host.write(self.address + start + low, merged)

    def note(self, use: PendingUse) -> None:
        key = use.entry.lane, use.start, use.end, use.writes
        self._stale |= key not in self._pending
        self._pending[key] = use

    def settle(self, ended: Callable[[Entry], bool]) -> bool:
        """Before the host goes on. Gives whether any use is still pending."""
        for key, use in list(self._pending.items()):
            if ended(use.entry):
                del self._pending[key]
                self._stale = True
                if use.writes and self.allocation.usable:
                    self.fetch(use.start, use.end)
        if self._stale:
            uses = list(self._pending.values())
            wanted = np.full(self._access.size, Permission.WRITE, np.uint8)
            wanted[self._covered(uses)] = Permission.READ
            wanted[self._covered([use for use in uses if use.writes])] = Permission.NONE
            self._protect(0, wanted)
            self._sent &= wanted != Permission.WRITE
            self._stale = False
        return bool(self._pending)

    def _covered(self, uses: list[PendingUse]) -> NDArray[np.bool_]:
        pages, reached = self._guardable.copy() if uses else np.zeros_like(self._guardable), 0
        for start, end in (*sorted((use.start, use.end) for use in uses), (self.nbytes, self.nbytes)):
            if start - reached >= _OPEN_GAP:
                pages[self._page_of(reached) : self._page_of(start - 1) + 1] = False
            reached = max(reached, end)
        return pages

    def guards(self, address: int) -> bool:
        page = self._page_of(address - self.address)
        return 0 <= page < self._access.size and bool(self._access[page] != Permission.WRITE)

    def clash(self, address: int, writes: bool | None) -> PendingUse | None:
        """The last command that the host's access should have waited for. With none, the page is opened."""
        offset = address - self.address
        page = self._page_of(offset)
        writes = writes or self._access[page] == Permission.READ
        uses = (it for it in self._pending.values() if it.start <= offset < it.end and (writes or it.writes))
        if use := max(uses, key=lambda it: it.entry.serial, default=None):
            return use
        self._protect(page, np.full(1, Permission.WRITE, np.uint8))
        self._sent[page] = False
        return None


class Mirrors:
    """Those that commands are using."""

    def __init__(self) -> None:
        self._busy: dict[Mirror, None] = {}

    def send(self, mirror: Mirror, start: int, end: int) -> int:
        self._busy[mirror] = None
        return mirror.send(start, end)

    def note(self, mirror: Mirror, use: PendingUse) -> None:
        self._busy[mirror] = None
        mirror.note(use)

    def settle(self, ended: Callable[[Entry], bool] = lambda entry: entry.command is None) -> None:
        """Call it whenever the host is about to run again."""
        self._busy = dict.fromkeys(mirror for mirror in self._busy if mirror.settle(ended))

    def release(self, mirror: Mirror) -> None:
        mirror.settle(lambda entry: True)
        self._busy.pop(mirror, None)

    def guarding(self, address: int) -> Mirror | None:
        return next((mirror for mirror in self._busy if mirror.guards(address)), None)
