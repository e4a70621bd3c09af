"""A backend's own timeline: a row for each of its units, and the unit that each source line went to."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import floor

from markupsafe import Markup

from hetero_lab.core.languages import words
from hetero_lab.core.result import errors_in
from hetero_lab.core.source import Location
from hetero_lab.core.steps import Bar, Timeline
from hetero_lab.runtime.record import Record
from hetero_lab.views import text
from hetero_lab.views.launches.source import kept_lines
from hetero_lab.views.markup import (
    PICTURE_WIDTH,
    as_image,
    breakable,
    hatching,
    highlighted,
    label,
    legend,
    picture,
    rect,
    render,
    styles,
    tag,
    tick_step,
)

OWN_TABS = (None, "timeline", "profile", "performance")
"""What this takes the place of. None is the summary."""

_LEFT, _TOP, _PITCH, _HEIGHT = 72, 24, 28, 20
_SPAN = PICTURE_WIDTH - _LEFT - 44
_TONES = 5


@dataclass(frozen=True)
class _UnitShare:
    unit: str
    tone: str
    seconds: float


@dataclass(frozen=True)
class _UnitLine:
    location: Location
    html: Markup
    after_gap: bool
    shares: list[_UnitShare]


def _end(bars: Iterable[Bar]) -> float:
    return max((bar.end for bar in bars), default=0)


def busy_shares(timeline: Timeline, groups: Iterable[Sequence[Bar]]) -> dict[str, float]:
    """For each unit, the share of these groups' time for which it worked."""
    busy, whole = dict.fromkeys(timeline.rows, 0.0), 0.0
    for bars in groups:
        whole += _end(bars)
        for bar in bars:
            busy[bar.row] += 0 if bar.waiting else bar.end - bar.start
    return {unit: min(seconds / (whole or 1), 1) for unit, seconds in busy.items()}


def _verdict(timeline: Timeline, bars: Sequence[Bar]) -> str:
    unit, share = max(busy_shares(timeline, [bars]).items(), key=lambda entry: entry[1])
    together = running = last = 0.0
    for moment, change in sorted(edge for b in bars if not b.waiting for edge in ((b.start, 1), (b.end, -1))):
        together += (moment - last) * (running > 1)
        running, last = running + change, moment
    overlap = (
        f"Units overlap for {text.percent(together / _end(bars))} of it."
        if together > _end(bars) / 100
        else "The units take turns."
    )
    return f"The busiest unit is {unit}, which works {text.percent(share)} of the time. {overlap}"


def _ticks(seconds: float, bottom: float) -> Iterator[Markup]:
    step = tick_step(seconds)
    for count in range(floor(seconds / step) + 1):
        x = _LEFT + _SPAN * count * step / seconds
        yield tag("path", class_="tick", d=f"M{x:.1f} {_TOP - 3}V{bottom}")
        if x < _LEFT + _SPAN - 12:
            yield label(text.duration(count * step) if count else "0", x, _TOP - 12, "middle")


def _row(bars: Iterable[Bar], seconds: float, y: float, tone: str) -> Iterator[Markup]:
    """A wide bar shows its line. Narrow ones merge, so that a long run makes no larger a picture."""
    runs: list[tuple[float, float, Bar]] = []
    for bar in sorted(bars, key=lambda bar: bar.start):
        left, right = (_LEFT + _SPAN * moment / seconds for moment in (bar.start, bar.end))
        if (
            runs
            and (runs[-1][2].location, runs[-1][2].waiting) == (bar.location, bar.waiting)
            and left - runs[-1][1] < 0.01
        ):
            left = runs.pop()[0]
        runs.append((left, right, bar))
    ink: dict[bool, defaultdict[int, float]] = {False: defaultdict(float), True: defaultdict(float)}
    for left, right, bar in runs:
        if right - left < 3:
            for column in range(int(left), int(right) + 1):
                ink[bar.waiting][column] += min(right, column + 1) - max(left, column)
            continue
        kind, fill = ("waiting", "url(#hl-wait)") if bar.waiting else (tone, None)
        yield rect(kind, left + 0.25, y - _HEIGHT / 2, right - left - 0.5, _HEIGHT, rx=1.5, fill=fill)
        if not bar.location.file and right - left > 7 * len(str(bar.location.line)) + 3:
            yield label(str(bar.location.line), (left + right) / 2, y, f"middle on on-{kind}")
    # A column that is only partly busy is that much paler.
    for waiting, columns in ink.items():
        shades = defaultdict(list)
        for column, share in columns.items():
            shades[max(round(share * 5), 1)].append(f"M{column} {y - _HEIGHT / 2}h1v{_HEIGHT}h-1z")
        for shade, boxes in shades.items():
            kind, fill = ("waiting", "url(#hl-wait)") if waiting else (tone, None)
            yield tag("path", class_=kind, fill=fill, opacity=min(shade / 5, 1), d="".join(boxes))


def draw_units(timeline: Timeline, bars: Sequence[Bar], description: str) -> Markup:
    seconds, bottom = _end(bars), _TOP + _PITCH * len(timeline.rows)
    parts = [
        tag("style", str(styles("units"))),
        hatching("hl-wait", "amber"),
        label("busy", PICTURE_WIDTH - 2, _TOP - 12, "end"),
        *_ticks(seconds, bottom),
    ]
    for index, (unit, share) in enumerate(busy_shares(timeline, [bars]).items()):
        y = _TOP + _PITCH * (index + 0.5)
        parts += [
            label(text.shorten(unit, 10), _LEFT - 8, y, "end large"),
            rect("track", _LEFT, y - _HEIGHT / 2, _SPAN, _HEIGHT, rx=3),
            *_row((bar for bar in bars if bar.row == unit), seconds, y, f"hl-unit-{index % _TONES}"),
            label(text.percent(share), PICTURE_WIDTH - 2, y, "end"),
        ]
    parts += legend([("waiting", "hl-wait", "waiting")], _LEFT, bottom + 14)
    parts.append(label("A number is a source line.", _LEFT + _SPAN, bottom + 14, "end"))
    return picture(bottom + 26, description, parts)


def _lines(record: Record, timeline: Timeline) -> list[_UnitLine]:
    tones = {unit: f"hl-unit-{index % _TONES}" for index, unit in enumerate(timeline.rows)}
    spent: defaultdict[tuple[str, int], Counter[tuple[str, str]]] = defaultdict(Counter)
    for bars in timeline.groups:
        for bar in bars:
            key = ("waiting", "hl-wasted") if bar.waiting else (bar.row, tones[bar.row])
            spent[bar.location.file, bar.location.line][key] += bar.end - bar.start  # type: ignore[assignment]
    start = record.signature.location
    places, shown = {(start.file, start.line), *spent}, []
    for file in sorted({file for file, _ in places}):
        code, plain = highlighted(record.listing, file), record.listing.lines(file)
        numbers = kept_lines({line for name, line in places if name == file} & set(plain), plain)
        for before, number in zip([None, *numbers], numbers, strict=False):
            shares = [_UnitShare(*key, seconds) for key, seconds in spent[file, number].most_common()]
            after_gap = before not in (None, number - 1)
            shown.append(_UnitLine(Location(file, number), breakable(code[number]), after_gap, shares))
    return shown


def units_html(record: Record, group: int, tab: str | None = None) -> Markup:
    timeline = record.result.timeline
    assert timeline is not None
    bars = timeline.groups[group] if group < len(timeline.groups) else ()
    drawn = _end(bars) > 0 and tab != "profile"
    verdict = _verdict(timeline, bars) if drawn else ""
    lines = [] if tab == "timeline" or not timeline.groups else _lines(record, timeline)
    said = words(record.signature.language).group
    return render(
        "units.html",
        note=timeline.note,
        verdict="" if errors_in(record.result) else verdict,
        which=f"{text.sentence(said)} {text.coordinates(record.geometry.group_id(group), record.geometry)}",
        time=f"{text.duration(_end(bars))} {text.time_basis(record.result)}" if drawn else "",
        picture=as_image(draw_units(timeline, bars, verdict), verdict) if drawn else "",
        lines=lines,
        heading=f"{text.sentence(text.time_basis(record.result))} time, over all {said}s",
        longest=max((sum(share.seconds for share in line.shares) for line in lines), default=0) or 1,
        duration=text.duration,
    )
