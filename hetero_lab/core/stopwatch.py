"""Times other processes by the processor time that they use.

The wall clock cannot tell work that has no end from a machine that is busy or has stalled. This can.
"""

import time
from collections.abc import Iterable
from contextlib import suppress

import psutil

_LONGEST_GAP = 1.0
"""After a longer one between readings we were not running either, as when a laptop sleeps."""


class Stopwatch:
    """Read it every few tens of milliseconds. Each process counts from the first reading that has it."""

    def __init__(self) -> None:
        self.worked = 0.0
        """Seconds of processor time, in all."""
        self.idled = 0.0
        """Seconds on the clock since any of the processes last used the processor."""
        self._used: dict[int, float] = {}
        self._last_reading = time.monotonic()

    def read(self, processes: Iterable[psutil.Process]) -> None:
        gained = 0.0
        for process in processes:
            with suppress(psutil.Error):
                times = process.cpu_times()
                used = times.user + times.system
                gained += max(used - self._used.get(process.pid, used), 0)
                self._used[process.pid] = used
        now = time.monotonic()
        self.worked += gained
        self.idled = 0.0 if gained else self.idled + min(now - self._last_reading, _LONGEST_GAP)
        self._last_reading = now
