"""Tells a cell that somebody chose to run from one that Run All sent along with the rest."""

import time
from datetime import datetime
from typing import Any


class Pace:
    """A kernel is not told of Run All. But each request says when it was sent, and those of Run All are sent
    before the cells above have finished. Only the front end's clock is compared with itself.
    """

    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._started = time.monotonic()
        self._busy_until = 0.0
        """By the front end's clock, the earliest at which the last cell can have ended."""
        shell.events.register("pre_run_cell", self._start)
        shell.events.register("post_run_cell", self._end)

    def _sent(self) -> float | None:
        """None in a terminal, where there are no requests."""
        date = getattr(self._shell, "parent_header", {}).get("header", {}).get("date")
        return date.timestamp() if isinstance(date, datetime) else None

    def _start(self, info: object) -> None:
        self._started = time.monotonic()

    def _end(self, result: object) -> None:
        if (sent := self._sent()) is not None:
            self._busy_until = max(sent, self._busy_until) + time.monotonic() - self._started

    @property
    def queued(self) -> bool:
        """Whether the running cell was sent while an earlier one still ran."""
        return (sent := self._sent()) is not None and sent < self._busy_until
