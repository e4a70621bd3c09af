"""The parts of a modelled device that commands compete for: its compute units and its copy engines."""

from bisect import bisect_right, insort
from collections.abc import Sequence


class Engine:
    """Has so many units, and remembers when they are taken."""

    def __init__(self, units: int = 1) -> None:
        self.units = units
        self._taken: list[tuple[float, float, int]] = []
        """(end, start, units), in order."""

    def earliest(self, ready: float, seconds: float, units: int) -> float:
        """A command may slip into a gap before commands that were queued earlier."""
        later = self._taken[bisect_right(self._taken, ready, key=lambda taken: taken[0]) :]
        changes = sorted(
            [*((end, -count) for end, _, count in later), *((start, count) for _, start, count in later)]
        )
        start, used = ready, 0
        for moment, change in changes:
            if used + units > self.units:
                start = max(start, moment)
            elif moment >= start + seconds:
                break
            used += change
        return start

    def take(self, start: float, seconds: float, units: int, now: float) -> None:
        del self._taken[: bisect_right(self._taken, now, key=lambda taken: taken[0])]
        if seconds:
            insort(self._taken, (start + seconds, start, units))


def reserve(needs: Sequence[tuple[Engine, int]], ready: float, seconds: float, now: float) -> float:
    """The first moment from `ready` when every engine has its units free. Nothing starts before `now`."""
    start = ready
    while (
        later := max((engine.earliest(start, seconds, units) for engine, units in needs), default=start)
    ) > start:
        start = later
    for engine, units in needs:
        engine.take(start, seconds, units, now)
    return start
