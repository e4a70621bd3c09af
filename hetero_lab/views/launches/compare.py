"""The steps of an optimisation, side by side."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher, get_close_matches
from itertools import pairwise
from os import PathLike
from pathlib import Path

from markupsafe import Markup

from hetero_lab.core.errors import HeteroLabError
from hetero_lab.core.inside import inside
from hetero_lab.core.result import errors_in
from hetero_lab.views import text
from hetero_lab.views.launches.job import Job
from hetero_lab.views.launches.metrics import TRAFFIC, Metric, moved
from hetero_lab.views.launches.source import kept_lines
from hetero_lab.views.launches.summary import job_name, job_size, job_terms
from hetero_lab.views.markup import card, highlighted, render, styled, write_page

_WORD = re.compile(r"<[^>]*>|&[^;]*;|\w+|.", re.DOTALL)
"""In escaped HTML: a tag, an entity, a name or one character."""


@dataclass(frozen=True)
class _StepCell:
    value: str = ""
    """Empty if it is not known."""
    bar: float = 0
    change: str = ""
    mood: str = ""


@dataclass(frozen=True)
class _MetricRow:
    title: str
    cells: list[_StepCell]


@dataclass(frozen=True)
class _DiffLine:
    sign: str
    """"+", "-", "" for a line that stays, or "…" for several."""
    html: Markup


@dataclass(frozen=True)
class _Diff:
    before: str
    after: str
    lines: list[_DiffLine]
    notes: list[str]


class Comparison:
    """Shows itself in a notebook, prints as a table, and can be saved as a page."""

    def __init__(self, steps: Sequence[tuple[str | None, Job]]) -> None:
        if len(steps) < 2:
            raise HeteroLabError(f"a comparison needs at least two runs, but got {len(steps)}")
        self._jobs = [job for _, job in steps]
        self._labels = _labels(steps)

    def save(self, path: str | PathLike[str]) -> Path:
        """Writes one self-contained HTML page."""
        return write_page(path, " → ".join(self._labels), card(self._body(), "compare"))

    def _repr_html_(self) -> Markup:
        return styled(self._body(), "compare")

    def _body(self) -> Markup:
        steps = list(zip(self._labels, self._jobs, strict=True))
        return render(
            "compare.html",
            steps=[(label, _subtitle(job, self._jobs), bool(errors_in(job.result))) for label, job in steps],
            rows=self._rows(),
            notes=self._notes(),
            diffs=[_diff(*before, *after) for before, after in pairwise(steps)],
        )

    def __repr__(self) -> str:
        table = [
            ["", *self._labels],
            *([row.title, *(c.value or "-" for c in row.cells)] for row in self._rows()),
        ]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in table]
        return "\n".join([*lines, *self._notes()])

    def _rows(self) -> list[_MetricRow]:
        counters = [job.result.counters for job in self._jobs]
        rows = self._time_rows()
        launches = [len(job.launches) for job in self._jobs]
        if len(set(launches)) > 1:
            rows.append(_MetricRow("Launches", _count_cells(launches)))
        for metric in moved(job_terms(self._jobs[0]), counters):
            rows.append(
                _MetricRow(metric.title, _count_cells([metric.read(c) if c else None for c in counters]))
            )
        written = [job.result.source_counters for job in self._jobs]
        for metric in self._only_as_written():
            counts = [metric.read(c) if c else None for c in written]
            # With no arrows, since a device does none of this.
            cells = [_StepCell(cell.value, cell.bar, mood="written") for cell in _count_cells(counts)]
            rows.append(_MetricRow(f"{metric.title}, as written", cells))
        return rows

    def _only_as_written(self) -> list[Metric]:
        """Those in which the sources differ, and their compiled code does not."""
        said = job_terms(self._jobs[0])
        compiled = moved(said, [job.result.counters for job in self._jobs])
        written = moved(said, [job.result.source_counters for job in self._jobs])
        return [metric for metric in written if metric not in compiled and metric.name in TRAFFIC]

    def _time_rows(self) -> list[_MetricRow]:
        """Measured and modelled times never share a row, so neither is taken for the other."""
        rows = []
        for basis in ("measured", "modelled"):
            seconds = [
                job.result.seconds if text.time_basis(job.result) == basis else None for job in self._jobs
            ]
            known = [time for time in seconds if time]
            if not known:
                continue
            cells = [
                _StepCell(text.duration(time), time / max(known)) if time else _StepCell() for time in seconds
            ]
            rows.append(_MetricRow(f"Time, {basis}", cells))
            if len(known) > 1:
                gains = [
                    _StepCell(text.times(known[0] / time), min(known) / time, mood="gain")
                    if time
                    else _StepCell()
                    for time in seconds
                ]
                rows.append(_MetricRow(f"Speed-up, {basis}", gains))
        return rows

    def _notes(self) -> list[str]:
        notes = []
        counters = [job.result.counters for job in self._jobs]
        if all(job.result.seconds is None for job in self._jobs):
            notes.append("These runs have no times. Run them on hardware for the speed-up.")
        if all(map(_is_mostly_overhead, self._jobs)):
            notes.append("Launches this small are mostly overhead. kernel.estimate(...) times a large one.")
        if None in counters:
            notes.append("A run on hardware has no counters. Compare run.simulate() for those.")
        elif not moved(job_terms(self._jobs[0]), counters):
            notes.append("No counter of the compiled code moved by more than 1%.")
        elif any(errors_in(job.result) for job in self._jobs):
            notes.append("Counts are of the compiled code, but a step with errors is counted as written.")
        else:
            notes.append("Counts are of the compiled code.")
        if self._only_as_written():
            notes.append("What differs only as written is a saving that the compiler makes by itself.")
        return notes


def _is_mostly_overhead(job: Job) -> bool:
    """Of one launch. Where a step is several, their overhead is part of what is compared."""
    modelled = inside(job.launches[0].result).modelled
    return len(job.launches) == 1 and modelled is not None and modelled.bottleneck == "launch"


def _labels(steps: Sequence[tuple[str | None, Job]]) -> list[str]:
    names = [label or job_name(job) for label, job in steps]
    repeats = Counter(names)
    return [
        f"{name} ({names[: i + 1].count(name)})" if repeats[name] > 1 else name
        for i, name in enumerate(names)
    ]


def _subtitle(job: Job, jobs: Sequence[Job]) -> str:
    return job.result.backend if len({other.result.backend for other in jobs}) > 1 else ""


def _count_cells(counts: Sequence[int | None]) -> list[_StepCell]:
    largest = max(count or 0 for count in counts)
    cells = []
    for before, count in pairwise([None, *counts]):
        if count is None:
            cells.append(_StepCell())
            continue
        change = mood = ""
        if before is not None and abs(count - before) > 0.01 * max(count, before):
            arrow, mood = ("▼", "better") if count < before else ("▲", "worse")
            low, high = sorted((count, before))
            size = (
                text.times(high / low)
                if low and high >= 2 * low
                else text.percent((high - low) / max(before, 1))
            )
            change = f"{arrow} {size}" if low else arrow
        cells.append(_StepCell(text.compact(count), count / largest, change, mood))
    return cells


def _code(job: Job) -> list[tuple[str, Markup]]:
    """Each line of the job's kernels, plain and coloured. A cell may hold other kernels too."""
    lines = []
    for launch in {(launch.listing, launch.signature.location): launch for launch in job.launches}.values():
        plain, coloured = launch.listing.lines(), highlighted(launch.listing)
        profile = inside(launch.result).profile
        places = [launch.signature.location, *(line.location for line in (profile.lines if profile else ()))]
        ran = {place.line for place in places if not place.file} & set(plain)
        numbers = kept_lines(ran, plain) if profile else list(plain)
        numbers = sorted({*numbers, *(n for n, line in plain.items() if line.lstrip().startswith("#"))})
        lines += [(plain[n].strip(), coloured[n]) for n in numbers if plain[n].strip()]
    return lines


def _diff(before_label: str, before: Job, after_label: str, after: Job) -> _Diff:
    old, new = _code(before), _code(after)
    matcher = SequenceMatcher(None, [line for line, _ in old], [line for line, _ in new], autojunk=False)
    lines: list[_DiffLine] = []
    for hunk in matcher.get_grouped_opcodes(2):
        if lines:
            lines.append(_DiffLine("…", Markup()))
        for change, old_start, old_stop, new_start, new_stop in hunk:
            gone, come = old[old_start:old_stop], new[new_start:new_stop]
            if change == "equal":
                lines += [_DiffLine("", html) for _, html in come]
            else:
                lines += [*_changed("-", gone, come), *_changed("+", come, gone)]
    settings = [
        ("Launch", job_size(before), job_size(after)),
        ("Defines", _defines(before), _defines(after)),
        ("Backend", before.result.backend, after.result.backend),
    ]
    notes = [f"{name}: {was} → {now}" for name, was, now in settings if was != now]
    return _Diff(before_label, after_label, lines, notes)


def _changed(sign: str, own: list[tuple[str, Markup]], other: list[tuple[str, Markup]]) -> list[_DiffLine]:
    """Where a line has a close twin on the other side, the words that differ are marked."""
    lines = []
    for row, (plain, html) in enumerate(own):
        words = _WORD.findall(html)
        changed = _swapped(words, _WORD.findall(other[row][1])) if len(own) == len(other) else set()
        if not changed and (twins := get_close_matches(plain, [line for line, _ in other], 1, 0.75)):
            edits = SequenceMatcher(None, words, _WORD.findall(dict(other)[twins[0]]), False).get_opcodes()
            changed = {i for edit, start, stop, _, _ in edits if edit != "equal" for i in range(start, stop)}
        marked = (f"<mark>{w}</mark>" if i in changed and w[0] != "<" else w for i, w in enumerate(words))
        lines.append(_DiffLine(sign, Markup("".join(marked))))
    return lines


def _swapped(words: list[str], others: list[str]) -> set[int]:
    """The places where a line's words were only exchanged for others. difflib would see moves in that."""
    places = {index for index, (word, other) in enumerate(zip(words, others, strict=False)) if word != other}
    return places if len(words) == len(others) and len(places) <= len(words) / 4 else set()


def _defines(job: Job) -> str:
    return " ".join(f"{name}={value}" for name, value in job.launches[0].listing.source.defines) or "none"
