"""One meter for all of a program's launches."""

import time

from hetero_lab.programs.journal import Journal
from hetero_lab.runtime import progress


class ProgramMeter:
    """It shows only while the device is at work, and the program has printed nothing for a moment."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._meter: progress.Meter | None = None
        self._shown = False
        self._began = time.monotonic()
        self._due = self._began + progress.QUIET_SECONDS
        self._launches = 0
        self._heard: tuple[float | None, str] | None = None

    def hear(self, share: float | None, text: str) -> None:
        """From any thread."""
        self._heard = share, text

    def make_way(self, ends_line: bool) -> None:
        """For output. A terminal's meter would overwrite a line that is not yet complete."""
        self.close()
        self._due = time.monotonic() + progress.QUIET_SECONDS if ends_line else float("inf")

    def refresh(self) -> None:
        if (now := time.monotonic()) < self._due:
            return
        heard, launches = self._heard, len(self._journal.launches)
        if heard or launches > self._launches:
            share, text = heard or (None, "running")
            count = f"; {launches:,} launch{'es' * (launches > 1)} in {now - self._began:.0f} s"
            self._meter, self._shown = self._meter or progress.new_meter(), True
            self._meter.update(share, text + count * bool(launches))
        else:
            self.close()
        self._heard, self._launches, self._due = None, launches, now + progress.QUIET_SECONDS / 2

    def close(self) -> None:
        if self._meter and self._shown:
            self._meter.close()
        self._shown = False
