"""Commands on one axis of time, which starts at 0 and leaves out long pauses."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from hetero_lab.backends.commands import Interval
from hetero_lab.runtime.history import CommandRecord, QueueRecord

_MOST_FOLDS = 3
_FOLD_SHARE = 0.1
"""What a folded pause takes of the axis, beside all the rest."""


@dataclass(frozen=True)
class CommandBar:
    row: int
    command: CommandRecord
    interval: Interval
    start: float

    @property
    def end(self) -> float:
        return self.start + self.interval.seconds


@dataclass(frozen=True)
class AxisStretch:
    start: float
    end: float
    running: int

    @property
    def seconds(self) -> float:
        return self.end - self.start


class TimeAxis:
    def __init__(self, queues: Sequence[QueueRecord]) -> None:
        origins: dict[bool, float] = {}
        for queue in queues:
            for command in queue.commands:
                origins[queue.measured] = min(command.start, origins.get(queue.measured, command.start))
        self._origin = min(origins.values(), default=0.0)
        self.bars = sorted(
            (
                CommandBar(row, command, interval, max(interval.start - origins[queue.measured], 0.0))
                for row, queue in enumerate(queues)
                for command in queue.commands
                for interval in command.intervals
            ),
            key=lambda bar: (bar.start, bar.command.serial),
        )
        self.seconds = max((bar.end for bar in self.bars), default=0.0)
        self.stretches = self._stretches()
        self.folds = self._folds()
        self.shown_seconds = self.seconds - sum(fold.seconds for fold in self.folds)

    def _stretches(self) -> list[AxisStretch]:
        changes = sorted([*((bar.start, 1) for bar in self.bars), *((bar.end, -1) for bar in self.bars)])
        stretches, running = [], 0
        for (start, change), (end, _) in pairwise(changes):
            running += change
            if end - start > 1e-11:  # less is only the rounding of two commands that meet
                stretches.append(AxisStretch(start, end, running))
        return stretches

    def _folds(self) -> list[AxisStretch]:
        """A driver that compiles, or a student who thinks, takes far longer than all the commands."""
        pauses = sorted((each for each in self.stretches if not each.running), key=lambda each: -each.seconds)
        for count in range(min(_MOST_FOLDS, len(pauses)), 0, -1):
            rest = self.seconds - sum(pause.seconds for pause in pauses[:count])
            if 0 < 2 * rest < pauses[count - 1].seconds:
                return sorted(pauses[:count], key=lambda pause: pause.start)
        return []

    def moment(self, time: float) -> float:
        """Where a time of a program's host lies. What is before or after all its commands lies at an end."""
        return min(max(time - self._origin, 0.0), self.seconds)

    def share(self, moment: float) -> float:
        """How far along the axis a moment is, from 0 to 1."""
        passed = self.folds[: bisect_right(self.folds, moment, key=lambda fold: fold.start)]
        parts = [min((moment - fold.start) / fold.seconds, 1.0) for fold in passed]
        shown = moment - sum(part * fold.seconds for part, fold in zip(parts, passed, strict=True))
        return (shown / self.shown_seconds + _FOLD_SHARE * sum(parts)) / (1 + _FOLD_SHARE * len(self.folds))
