"""The whole launch along modelled time: groups on compute units, wave after wave."""

from collections.abc import Iterator

import numpy as np
from markupsafe import Markup

from hetero_lab.core.trace import FOR_EVER, GridTrace, StayState
from hetero_lab.runtime.inspection import Inspection
from hetero_lab.views import text
from hetero_lab.views.launches.playback import Numbers
from hetero_lab.views.launches.source import profile_of
from hetero_lab.views.markup import hatching, label, legend, picture, rect, tag

_LEFT, _SPAN = 66, 640
_AREA_TOP, _AREA_HEIGHT = 22, 56
_ROWS_TOP = _AREA_TOP + _AREA_HEIGHT + 34
_MOST_ROWS, _MOST_BARS = 32, 1200


def opens_on_grid(inspection: Inspection) -> bool:
    stuck = any(finding.kind == "deadlock" for finding in inspection.result.findings or ())
    return stuck and inspection.geometry.group_count > 1


class GridPicture:
    def __init__(self, inspection: Inspection, trace: GridTrace, key: str = "") -> None:
        """`key` keeps the ids of two pictures in one page apart."""
        self.inspection, self.said, self.places = inspection, text.terms(inspection), trace.places
        self.truncated, self.stripes = trace.truncated, f"hl-waste{key}"
        stays, waits = trace.stays, trace.waits
        self.groups = np.flatnonzero(stays["state"] != StayState.NEVER)
        self.never = np.flatnonzero(stays["state"] == StayState.NEVER)
        self.stuck = np.unique(waits["group"][waits["end"] == FOR_EVER])
        times = np.concatenate([stays["end"][self.groups], waits["start"], waits["end"]])
        last = max(int(times[times != FOR_EVER].max(initial=0)), 1)
        # A wait that never ends needs room to be seen.
        self.end = last * 3 // 2 + 1 if len(self.stuck) else last
        self.start, self.place = stays["start"].astype(np.int64), stays["place"].astype(np.int64)
        self.stop = np.where(stays["state"] == StayState.FINISHED, stays["end"], self.end).astype(np.int64)
        self.waiter, self.wait_site = waits["group"].astype(np.int64), waits["site"].astype(np.int64)
        self.wait_start = waits["start"].astype(np.int64)
        self.wait_stop = np.minimum(waits["end"], np.uint64(self.end)).astype(np.int64)
        self.spins = np.array([s.kind != "barrier" for s in profile_of(inspection).sites], bool)[
            self.wait_site
        ]

    @property
    def sentence(self) -> str:
        group, total = self.said.group, len(self.start)
        if len(self.stuck):
            opening = (
                f"{text.count(len(self.stuck), group)} {'waits' if len(self.stuck) == 1 else 'wait'} for ever"
            )
            if len(self.never):
                rest = f"the other {len(self.never):,} can never start"
                return f"{opening}, so {rest}: the device holds {self.places:,}."
            return f"{opening}."
        if len(self.never):
            return f"The launch was stopped, so {text.count(len(self.never), group)} never started."
        waves = text.count(-(-total // self.places), "wave")
        opening = f"{text.count(total, group)} in {waves}, on a device that holds {self.places:,} at once."
        share = (self.wait_stop - self.wait_start).sum() / max((self.stop - self.start).sum(), 1)
        if share:
            least = "at least " * self.truncated
            return f"{opening} They spend {least}{text.percent(share)} of their time waiting for one another."
        return opening

    @property
    def note(self) -> str:
        note = "Time is modelled, in a warp's instructions."
        if self.places > _MOST_ROWS:
            device = f'hl.device("{self.inspection.model.name}", compute_units=2, groups_per_unit=4)'
            note += f" To see every {self.said.group} and the waves, launch with backend={device}."
        return note

    def draw(self) -> Markup:
        rows = self._rows()
        pitch = 22 if len(rows) <= 8 else 15 if len(rows) <= 16 else 11
        bottom = _ROWS_TOP + pitch * len(rows)
        parts = [hatching(self.stripes, "amber"), *self._area(), *self._bars(rows, pitch)]
        parts.append(tag("path", class_="axis", d=f"M{_LEFT} {bottom + 3}h{_SPAN}"))
        parts += [label("0", _LEFT, bottom + 13, "small")]
        ending = "for ever →" if len(self.stuck) else f"{self.end:,} instructions"
        parts.append(label(ending, _LEFT + _SPAN, bottom + 13, "small end"))
        if len(self.never):
            parts += self._never(bottom + 28)
            bottom += 30
        meanings = [("used", None, "running"), ("spinning", None, "spinning")]
        parts += legend([*meanings, ("stalled", self.stripes, "at a grid barrier")], _LEFT, bottom + 34)
        return picture(bottom + 46, self.sentence, parts)

    def _x(self, time: int) -> float:
        return _LEFT + _SPAN * int(time) / self.end

    def _area(self) -> Iterator[Markup]:
        """How many groups are on the whole device at each moment."""
        times = (np.arange(_SPAN // 2) + 0.5) * self.end / (_SPAN // 2)

        def present(starts: Numbers, stops: Numbers) -> Numbers:
            begun, ended = (np.searchsorted(np.sort(edges), times, "right") for edges in (starts, stops))
            return np.asarray(begun - ended)

        resident = present(self.start[self.groups], self.stop[self.groups])
        waiting = np.minimum(present(self.wait_start, self.wait_stop), resident)
        spinning = np.minimum(present(self.wait_start[self.spins], self.wait_stop[self.spins]), resident)
        most, floor = max(int(resident.max()), 1), _AREA_TOP + _AREA_HEIGHT
        yield label(f"{text.sentence(self.said.group)}s on the whole device", _LEFT, 9, "large")
        yield label(f"{most:,}", _LEFT - 8, _AREA_TOP + 4, "small end")
        yield label("0", _LEFT - 8, floor - 4, "small end")
        yield rect("sector", _LEFT, _AREA_TOP, _SPAN, _AREA_HEIGHT)
        for kind, counts in (("used", resident), ("stalled", waiting), ("spinning", spinning)):
            if (counts > (spinning if kind == "stalled" else 0)).any():
                edge = "".join(f"V{floor - _AREA_HEIGHT * count / most:.1f}h2" for count in counts)
                fill = f"url(#{self.stripes})" if kind == "stalled" else None
                yield tag("path", class_=kind, d=f"M{_LEFT} {floor}{edge}V{floor}z", fill=fill)

    def _rows(self) -> list[int]:
        """The places of the first compute units, as many as can be told apart."""
        units = self.inspection.model.compute_units
        used = np.unique(self.place[self.groups])
        rows = used[np.lexsort((used // units, used % units))][:_MOST_ROWS]
        return [int(place) for place in rows]

    def _bars(self, rows: list[int], pitch: int) -> Iterator[Markup]:
        units, sites = self.inspection.model.compute_units, profile_of(self.inspection).sites
        whole = len(rows) == len(np.unique(self.place[self.groups]))
        yield label(
            "On each compute unit" if whole else "On the first compute units", _LEFT, _ROWS_TOP - 13, "large"
        )
        most = _MOST_BARS // max(len(rows), 1)
        for row, place in enumerate(rows):
            y, height = _ROWS_TOP + row * pitch + 1, pitch - 2
            if row == 0 or place % units != rows[row - 1] % units:
                yield label(
                    f"unit {place % units}", _LEFT - 8, y + height / 2, "end" if pitch > 11 else "end small"
                )
                if row and len(rows) > len({one % units for one in rows}):
                    yield tag("path", class_="axis", d=f"M12 {y - 1}H{_LEFT}")
            own = self.groups[self.place[self.groups] == place]
            own = own[np.argsort(self.start[own], kind="stable")]
            # In a long queue one bar stands for several groups in a row.
            for run in np.array_split(own, min(len(own), most)):
                group, left, right = int(run[0]), self._x(self.start[run[0]]), self._x(self.stop[run[-1]])
                tip = text.group_name(self.inspection, group) + f" and the next {len(run) - 1:,} here" * (
                    len(run) > 1
                )
                shapes = [rect("used", left, y, max(right - left - 1, 0.6), height, rx=1.5)]
                waits = np.flatnonzero((self.waiter == group) & (len(run) == 1))
                for wait in waits[:: max(len(waits) // 100, 1)]:
                    x = self._x(self.wait_start[wait])
                    kind, fill = (
                        ("spinning", None) if self.spins[wait] else ("stalled", f"url(#{self.stripes})")
                    )
                    shapes.append(
                        rect(
                            kind,
                            x,
                            y,
                            min(self._x(self.wait_stop[wait]), right - 1) - x if x < right - 1 else 0,
                            height,
                            fill=fill,
                        )
                    )
                if len(waits):
                    tip += f", waits on {sites[self.wait_site[waits[-1]]].location}"
                busy = (self._x(self.wait_start[waits[0]]) if len(waits) else right) - left
                if len(run) == 1 and busy > 8 + 6 * len(str(group)):
                    shapes.append(label(str(group), left + 4, y + height / 2, "small inverse"))
                yield tag("g", shapes, class_="stay", data_group=group, data_tip=tip)

    def _never(self, y: float) -> Iterator[Markup]:
        yield label("never run", _LEFT - 8, y + 9, "end small alarm")
        for index, group in enumerate(self.never[:12]):
            yield rect("unborn", _LEFT + 1 + 44 * index, y, 40, 18, rx=2)
            yield label(str(group), _LEFT + 21 + 44 * index, y + 9, "small middle alarm")
        if len(self.never) > 12:
            yield label(f"and {len(self.never) - 12:,} more", _LEFT + 44 * 12 + 4, y + 9, "small alarm")
