"""A bar chart for each metric: live with plotly, and as still pictures."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from textwrap import wrap
from typing import TYPE_CHECKING

from markupsafe import Markup

from hetero_lab.views import text
from hetero_lab.views.markup import label, label_width, picture, rect, tag

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

# plotly cannot follow the notebook's theme, so these read on white and on black alike.
_INK, _RULE, _BAR, _BEST = "#767c88", "rgba(128,136,150,0.4)", "rgba(31,132,214,0.5)", "#1f84d6"
_MOST_CAPTIONS = 14
_TITLE_LETTERS, _NOTE_LETTERS = 28, 40
"""What fits across a phone. plotly wraps nothing by itself."""
_STILL_WIDTH = 300


@dataclass(frozen=True)
class Series:
    title: str
    values: tuple[float | None, ...]
    higher_is_better: bool = False

    @property
    def largest(self) -> float:
        return max((value for value in self.values if value), default=1)

    @property
    def best(self) -> list[bool]:
        """Bars that show the same figure tie."""
        known = [value for value in self.values if value is not None]
        best = (max if self.higher_is_better else min)(known, default=None)
        return [value is not None and _caption(value) == _caption(best) for value in self.values]

    def captions(self, crowded: bool) -> list[str]:
        """For each bar, or when there is no room, for the best and for one that gives the scale."""
        best = self.best.index(True)
        tallest = self.values.index(self.largest) if self.largest in self.values else best
        kept = (best, tallest)
        return ["" if crowded and index not in kept else _caption(v) for index, v in enumerate(self.values)]


def _caption(value: float | None) -> str:
    if value is None:
        return "n/a"
    return f"{value:.3g}" if value < 1000 else text.compact(value)


@dataclass(frozen=True)
class Chart:
    kernel: str
    parameter: str
    labels: tuple[str, ...]
    series: tuple[Series, ...]

    @property
    def title(self) -> str:
        return f"{self.kernel} over {self.parameter}"


def plotly_figure(chart: Chart, notes: Sequence[str] = ()) -> "Figure":
    """The charts stand one above another, so that each has the whole width of a narrow page."""
    from plotly.graph_objects import Bar
    from plotly.subplots import make_subplots

    def plain(words: str) -> str:
        """plotly reads tags in any text."""
        return escape(words, quote=False)

    title = [plain(line) for line in wrap(chart.title, _TITLE_LETTERS)]
    remarks = [plain(line) for note in notes for line in wrap(text.shorten(note, 110), _NOTE_LETTERS)]
    rows, top = len(chart.series), 50 + 20 * len(title) + 16 * len(remarks)
    titles = [plain(series.title) for series in chart.series]
    figure = make_subplots(rows, subplot_titles=titles, shared_xaxes=True, vertical_spacing=0.25 / rows)
    places, labels = list(range(len(chart.labels))), [plain(name) for name in chart.labels]
    for index, series in enumerate(chart.series):
        bar = Bar(
            x=places,
            y=[value or 0 for value in series.values],
            name=titles[index],
            text=series.captions(len(places) > _MOST_CAPTIONS),
            hovertext=[
                f"{plain(chart.parameter)} = {name}: {'no run' if v is None else f'{v:,.10g}'}"
                for name, v in zip(labels, series.values, strict=True)
            ],
            hoverinfo="text",
            textposition="outside",
            textfont_color=_INK,
            constraintext="none" if len(places) > _MOST_CAPTIONS else "outside",
            cliponaxis=False,
            marker={"color": [_BEST if best else _BAR for best in series.best], "line_width": 0},
        )
        where = {"row": index + 1, "col": 1}
        figure.add_trace(bar, **where)
        figure.update_yaxes(range=[0, series.largest * 1.25], **where)
    every = -(-len(places) // 12)
    figure.update_xaxes(tickvals=places[::every], ticktext=labels[::every])
    figure.update_xaxes(title={"text": plain(chart.parameter), "standoff": 6}, row=rows)
    figure.update_xaxes(
        showline=True, linecolor=_RULE, showgrid=False, zeroline=False, fixedrange=True, automargin=True
    )
    figure.update_yaxes(nticks=4, gridcolor=_RULE, zeroline=False, fixedrange=True, automargin=True)
    figure.update_annotations(font_size=14)
    return figure.update_layout(
        template="none",
        title={
            "text": f"<b>{'<br>'.join(title)}</b>",
            "subtitle": {"text": "<br>".join(remarks), "font_size": 12},
            "x": 0.01,
            "y": 1,
            "pad_t": 14,
            "yanchor": "top",
            "font_size": 15,
        },
        height=top + 90 + 140 * rows,
        # A figure that has no room over its bar is left out. The axis still gives it.
        uniformtext={"minsize": 10, "mode": "hide"},
        margin={"l": 16, "r": 16, "t": top, "b": 48},
        font={"family": "system-ui, sans-serif", "size": 13, "color": _INK},
        paper_bgcolor="rgba(0,0,0,0)",
        plot_bgcolor="rgba(0,0,0,0)",
        showlegend=False,
        bargap=0.3,
    )


def draw_series(chart: Chart, series: Series) -> Markup:
    left, span, floor = 8, _STILL_WIDTH - 16, 156
    pitch = span / len(chart.labels)
    crowded = max(label_width(caption) for caption in series.captions(crowded=False)) > pitch
    names = [text.shorten(name, 24) for name in chart.labels]
    every = int((max(label_width(name) for name in names) + 4) // pitch) + 1
    parts = [
        label(series.title, _STILL_WIDTH / 2, 12, "middle large"),
        label(chart.parameter, _STILL_WIDTH / 2, floor + 28, "middle"),
    ]
    bars = zip(series.values, series.best, series.captions(crowded), strict=True)
    for place, (value, best, caption) in enumerate(bars):
        x, tall = left + (place + 0.5) * pitch, 110 * (value or 0) / series.largest
        parts.append(rect("used" if best else "compute", x - 0.35 * pitch, floor - tall, 0.7 * pitch, tall))
        parts.append(label(caption, x, floor - tall - 9, "middle"))
        if place % every == 0:
            parts.append(label(names[place], x, floor + 11, "middle"))
    parts.append(tag("path", class_="axis", d=f"M{left} {floor}h{span}"))
    return picture(200, series.title, parts, width=_STILL_WIDTH)
