"""A chart of one kernel over the values of a define, an argument or the group size."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, fields
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from markupsafe import Markup

from hetero_lab.core.counters import Counters
from hetero_lab.core.errors import HeteroLabError
from hetero_lab.core.result import errors_in
from hetero_lab.views import text
from hetero_lab.views.launches.job import Job
from hetero_lab.views.launches.metrics import metrics, moved
from hetero_lab.views.launches.summary import job_name, job_terms
from hetero_lab.views.launches.sweep_chart import Chart, Series, draw_series, plotly_figure
from hetero_lab.views.markup import as_image, card, render, tag, write_page
from hetero_lab.views.outputs import Bundle, bundles, display_all

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_MOST_PANELS = 4
_EFFICIENCIES = ("global_efficiency", "local_efficiency", "branch_efficiency")


@dataclass(frozen=True)
class _Point:
    label: str
    job: Job | None
    trouble: str


class Sweep:
    """Shows itself in a notebook, prints as a table, and can be saved as a page."""

    def __init__(
        self, parameter: str, points: Sequence[tuple[object, Job | str]], metric: str | None = None
    ) -> None:
        made = [_point(value, outcome) for value, outcome in points]
        jobs = [point.job for point in made if point.job]
        self._notes = [f"{parameter} = {point.label}: {point.trouble}" for point in made if point.trouble]
        if not jobs:
            raise HeteroLabError("\n".join([f"no value of {parameter} gave a run to chart", *self._notes]))
        series = _series([point.job for point in made], metric)
        self._chart = Chart(job_name(jobs[0]), parameter, tuple(point.label for point in made), series)

    @property
    def figure(self) -> "Figure":
        """The chart as a plotly figure, to restyle or export."""
        return plotly_figure(self._chart)

    def save(self, path: str | PathLike[str]) -> Path:
        """Writes one self-contained HTML page."""
        figure = self.figure
        size = {"default_height": figure.layout.height, "config": {"displaylogo": False}}
        plot = figure.to_html(full_html=False, include_plotlyjs=True, **size)
        return write_page(path, self._chart.title, self._html(Markup(plot), titled=False))

    def _html(self, plot: Markup, titled: bool = True) -> Markup:
        return card(render("sweep.html", chart=self._chart, plot=plot, titled=titled, notes=self._notes))

    def _bundles(self) -> list[Bundle]:
        """Front ends that know plotly draw the figure. The others, and exports, show still pictures."""
        chart = self._chart
        pictures = (as_image(draw_series(chart, series), series.title) for series in chart.series)
        first, *for_export = bundles(self._html(tag("div", pictures, class_="hl-panels")), repr(self))
        # JupyterLab resizes it. With plotly's own "responsive" it would take the height of an empty output.
        live = json.loads(plotly_figure(chart, self._notes).to_json()) | {"config": {"displayModeBar": False}}
        return [{"application/vnd.plotly.v1+json": live, **first}, *for_export]

    def _repr_mimebundle_(self, **_: object) -> Bundle:
        return self._bundles()[0]

    def _ipython_display_(self) -> None:
        display_all(*self._bundles())

    def __repr__(self) -> str:
        chart = self._chart
        columns = [[chart.parameter, *chart.labels]]
        columns += [
            [s.title, *("-" if v is None else f"{v:,.6g}" if v < 1e5 else f"{v:,.0f}" for v in s.values)]
            for s in chart.series
        ]
        padded = [[cell.rjust(max(map(len, column))) for cell in column] for column in columns]
        return "\n".join([*("  ".join(row) for row in zip(*padded, strict=True)), *self._notes])


def _point(value: object, outcome: Job | str) -> _Point:
    label = "\N{MULTIPLICATION SIGN}".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
    if isinstance(outcome, str):
        return _Point(label, None, outcome.split("\n")[0])
    # The counts of a run that went wrong would look like a bargain.
    errors = errors_in(outcome.result)
    return _Point(label, None, errors[0].heading) if errors else _Point(label, outcome, "")


def _series(jobs: Sequence[Job | None], metric: str | None) -> tuple[Series, ...]:
    said = job_terms(next(job for job in jobs if job))
    counters = [job.result.counters if job else None for job in jobs]
    times = _times(jobs)
    if metric == "seconds":
        if not times:
            raise HeteroLabError("these runs have no times: sweep on hardware, or leave metric out")
        return times
    if metric is not None:
        names = [*(field.name for field in fields(Counters)), *_EFFICIENCIES]
        if metric not in names:
            raise HeteroLabError(f"there is no metric {metric!r}: choose from seconds, {', '.join(names)}")
        if not any(counters):
            raise HeteroLabError(
                f"runs on hardware have no {metric}: sweep on the simulator, or use 'seconds'"
            )
        values = tuple(getattr(c, metric) if c else None for c in counters)
        if all(value is None for value in values):
            raise HeteroLabError(f"this kernel does nothing that {metric} measures: choose another metric")
        title = next((known.title for known in metrics(said) if known.name == metric), metric)
        return (Series(f"{title}, compiled", values, higher_is_better=metric in _EFFICIENCIES),)
    chosen = moved(said, counters) or (metrics(said)[-1:] if any(counters) else [])
    counted = [
        Series(f"{m.title}, compiled", tuple(m.read(c) if c else None for c in counters)) for m in chosen
    ]
    widest = sorted(counted, key=_spread)[: _MOST_PANELS - len(times)]
    if not times and not counted:
        raise HeteroLabError("these runs have neither times nor counters to chart")
    return (*times, *(series for series in counted if series in widest))


def _spread(series: Series) -> float:
    known = [value for value in series.values if value is not None]
    return min(known) / max(*known, 1)


def _times(jobs: Sequence[Job | None]) -> tuple[Series, ...]:
    found = []
    for basis in ("measured", "modelled"):
        seconds = [
            job.result.seconds if job and text.time_basis(job.result) == basis else None for job in jobs
        ]
        if any(seconds):
            size, unit = text.time_unit(max(time or 0 for time in seconds))
            found.append(Series(f"Time in {unit}, {basis}", tuple(time and time / size for time in seconds)))
    return tuple(found)
