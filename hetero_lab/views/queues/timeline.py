"""The timeline of queues: what ran when, what overlapped, and when nothing ran."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from markupsafe import Markup

from hetero_lab.core.findings import Finding
from hetero_lab.runtime.history import HostStep, QueueRecord
from hetero_lab.views import text
from hetero_lab.views.markup import as_image, card, render, write_page
from hetero_lab.views.outputs import bundles, display_all
from hetero_lab.views.queues.host_lines import host_lines_html
from hetero_lab.views.queues.layout import TimeAxis
from hetero_lab.views.queues.picture import draw_queues
from hetero_lab.views.queues.words import command_text

_LISTED = 100


class QueueTimeline:
    """What `hl.timeline` gives. Display it for the picture."""

    def __init__(self, queues: Sequence[QueueRecord], steps: Sequence[HostStep] = ()) -> None:
        self._queues, self._steps = tuple(queues), steps
        self._layout = TimeAxis(self._queues)

    @property
    def seconds(self) -> float:
        """From the start of the first command to the end of the last."""
        return self._layout.seconds

    @property
    def overlap_seconds(self) -> float:
        """The part of `seconds` in which several commands ran."""
        return sum(stretch.seconds for stretch in self._layout.stretches if stretch.running > 1)

    @property
    def idle_seconds(self) -> float:
        """The part of `seconds` in which none ran."""
        return sum(stretch.seconds for stretch in self._layout.stretches if not stretch.running)

    @property
    def measured(self) -> bool:
        """Whether every time came from a device's clock, and none from a model."""
        return all(queue.measured for queue in self._queues)

    @property
    def findings(self) -> tuple[Finding, ...] | None:
        """Races between commands. None if no queue is on the simulator."""
        if not any(queue.checked for queue in self._queues):
            return None
        return tuple(
            race.finding for queue in self._queues for command in queue.commands for race in command.races
        )

    def save(self, path: str | PathLike[str]) -> Path:
        """Write one self-contained HTML page."""
        return write_page(path, self._title(), self._repr_html_())

    def _title(self) -> str:
        commands = sum(len(queue.commands) for queue in self._queues)
        return f"{text.count(commands, 'command')} on {text.count(len(self._queues), 'queue')}"

    def _time(self) -> str:
        kinds = dict.fromkeys("measured" if queue.measured else "modelled" for queue in self._queues)
        return f"{text.duration(self.seconds)} {' and '.join(sorted(kinds))}"

    def _verdict(self) -> str:
        if self.findings:
            return "Commands that touch the same bytes are not ordered, so the result depends on luck."
        if not self.seconds:
            return "No time has passed on these queues."
        work, idle = sum(bar.interval.seconds for bar in self._layout.bars), self.idle_seconds / self.seconds
        gaps = f" Nothing runs for {text.percent(idle)} of the time." if idle >= 0.05 else ""
        if self.overlap_seconds < 0.005 * work:
            return f"Nothing overlaps: the commands run one after another.{gaps}"
        busy = self.seconds - self.idle_seconds
        return f"Commands overlap: {text.duration(work)} of work fits in {text.duration(busy)}.{gaps}"

    def _notes(self) -> list[str]:
        notes = []
        if len({queue.measured for queue in self._queues}) > 1:
            notes.append(
                "Measured and modelled queues have different clocks. "
                "Each kind is drawn from its own first command."
            )
        if forgotten := sum(queue.forgotten for queue in self._queues):
            notes.append(f"{text.count(forgotten, 'earlier command')} had been forgotten.")
        return notes

    def _rows(self) -> list[tuple[str, ...]]:
        return [
            (
                text.duration(bar.start),
                text.duration(bar.interval.seconds),
                self._queues[bar.row].name,
                command_text(bar.command, bar.interval),
                text.shorten(bar.command.site.code, 70),
            )
            for bar in self._layout.bars[:_LISTED]
        ]

    def _repr_html_(self) -> Markup:
        drawn = self.seconds and draw_queues(self._queues, self._layout, self._verdict(), self._steps)
        body = render(
            "queues.html",
            title=self._title(),
            time=self._time(),
            devices=" + ".join(dict.fromkeys(queue.device for queue in self._queues)),
            verdict=self._verdict(),
            picture=drawn and as_image(drawn, self._verdict()),
            host_lines=host_lines_html(self._layout.bars, self._steps) if self._steps else "",
            notes=self._notes(),
            findings=self.findings or (),
            rows=self._rows(),
            unlisted=max(len(self._layout.bars) - _LISTED, 0),
        )
        return card(body, "queues")

    def _ipython_display_(self) -> None:
        display_all(*bundles(self._repr_html_(), repr(self)))

    def __repr__(self) -> str:
        rows = [("start", "takes", "queue", "command", ""), *self._rows()[:20]]
        width = max(len(row[2]) for row in rows)
        table = [
            f"  {start:>8}  {takes:>8}  {queue:<{width}}  {what}" for start, takes, queue, what, _ in rows
        ]
        more = [f"  and {len(self._layout.bars) - 20:,} more"] * (len(self._layout.bars) > 20)
        findings = map(str, (self.findings or ())[:3])
        return "\n".join(
            [f"{self._title()}: {self._time()}", self._verdict(), *self._notes(), *table, *more, *findings]
        )
