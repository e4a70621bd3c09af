"""What each line of a program's host code did, with the rounds of a loop added up."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from markupsafe import Markup

from hetero_lab.programs.outcome import ProgramOutcome
from hetero_lab.runtime.history import CallSite, HostStep
from hetero_lab.views import text
from hetero_lab.views.markup import as_image, render, styles, tag
from hetero_lab.views.queues.layout import CommandBar, TimeAxis
from hetero_lab.views.queues.picture import draw_queues
from hetero_lab.views.queues.words import command_text, place_key, step_text

_MOST_ROWS, _OPEN_ROWS = 200, 24
_DESCRIPTION = "When each of the program's copies and kernels ran, and when its host waited."


@dataclass
class Deed:
    """Things of one kind that a line did."""

    site: CallSite
    turn: tuple[int, int]
    """That of the first."""
    launch: int | None = None
    words: dict[str, None] = field(default_factory=dict)
    count: int = 0
    seconds: float = 0.0

    @property
    def key(self) -> str:
        return place_key(self.site)

    @property
    def summary(self) -> str:
        return next(iter(self.words)) + ", and others" * (len(self.words) > 1)

    def add(self, words: str, seconds: float) -> None:
        if len(self.words) < 2:
            self.words[words] = None
        self.count, self.seconds = self.count + 1, self.seconds + seconds


def _deeds(bars: Sequence[CommandBar], steps: Sequence[HostStep]) -> list[Deed]:
    """In the order in which the host first came to them."""
    found: dict[tuple[str, str], Deed] = {}
    own: dict[str, float] = {}
    for bar in sorted(bars, key=lambda bar: bar.command.serial):
        command, interval = bar.command, bar.interval
        place, kind = place_key(command.site), command.label + interval.activity
        if (place, kind) not in found:
            launch = command.launch if interval.activity == "kernel" else None
            found[place, kind] = Deed(command.site, (command.serial, -1), launch)
        found[place, kind].add(command_text(command, interval), interval.seconds)
        own[place] = own.get(place, 0.0) + interval.seconds
    for number, step in enumerate(steps):
        if (key := (place_key(step.site), step.action)) not in found:
            found[key] = Deed(step.site, (step.follows, number))
        found[key].add(step_text(step), step.seconds)
    # A blocking copy that waits only for itself needs no second row.
    kept = (
        it for (place, kind), it in found.items() if kind != "wait" or it.seconds > 1.01 * own.get(place, -1)
    )
    return sorted(kept, key=lambda deed: deed.turn)


def host_lines_html(bars: Sequence[CommandBar], steps: Sequence[HostStep]) -> Markup:
    rows = _deeds(bars, steps)
    return render(
        "host_lines.html",
        deeds=rows[:_MOST_ROWS],
        more=max(len(rows) - _MOST_ROWS, 0),
        open=len(rows) <= _OPEN_ROWS,
        several_files=len({row.site.file for row in rows if row.site.line}) > 1,
        shorten=text.shorten,
        duration=text.duration,
    )


def program_timeline_html(program: ProgramOutcome) -> tuple[Markup, Markup]:
    """For a still picture, and for a view whose script makes bars and lines point to each other."""
    layout = TimeAxis(program.queues)
    rest = host_lines_html(layout.bars, program.steps)
    if forgotten := sum(queue.forgotten for queue in program.queues):
        rest += tag("p", f"{text.count(forgotten, 'earlier command')} had been forgotten.", class_="hl-note")
    still = live = Markup()
    if layout.seconds:
        drawn = draw_queues(program.queues, layout, _DESCRIPTION, program.steps)
        still, live = as_image(drawn, _DESCRIPTION), tag("div", drawn, class_="hl-pan")
    sheet = tag("style", styles("queues", theme=False))
    return tag("div", sheet, still, rest, class_="hl-queues"), tag(
        "div", sheet, live, rest, class_="hl-queues"
    )
