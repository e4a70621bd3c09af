"""Names and numbers as the views spell them."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

import numpy as np

from hetero_lab.core.counters import Region
from hetero_lab.core.languages import Words, words
from hetero_lab.core.launch import Geometry
from hetero_lab.core.result import Result
from hetero_lab.runtime.inspection import Inspection

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*(?:e[-+]?\d+)?")


def terms(inspection: Inspection) -> Words:
    return words(inspection.signature.language)


def plural(noun: str) -> str:
    if noun == "half":
        return "halves"
    return f"{noun}es" if noun.endswith("s") else f"{noun}s"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun if abs(number) == 1 else plural(noun)}"


def sentence(text: str) -> str:
    """Unlike `str.capitalize`, leaves the names further on alone."""
    return text[:1].upper() + text[1:]


def percent(share: float) -> str:
    """Never rounds to 0% or 100%, which would claim too much."""
    if 0 < share < 0.01:
        return "<1%"
    return "99%" if 0.99 < share < 1 else f"{share:.0%}"


def compact(number: float) -> str:
    """At most seven characters, for narrow columns."""
    for size, suffix in ((1e12, "T"), (1e9, "G"), (1e6, "M")):
        if number >= size * 0.9995:
            return f"{number / size:.3g}{suffix}"
    return f"{number:,.0f}"


def times(ratio: float) -> str:
    return f"{ratio:,.0f}\N{MULTIPLICATION SIGN}" if ratio >= 100 else f"{ratio:.3g}\N{MULTIPLICATION SIGN}"


def time_unit(seconds: float) -> tuple[float, str]:
    units = ((1.0, "s"), (1e-3, "ms"), (1e-6, "µs"))
    return next(((size, name) for size, name in units if seconds >= size * 0.9995), (1e-9, "ns"))


def duration(seconds: float) -> str:
    size, name = time_unit(seconds)
    return f"{seconds / size:,.0f} {name}" if seconds >= 100 else f"{seconds / size:.3g} {name}"


def time_basis(result: Result) -> str:
    return "measured" if result.measured else "modelled"


def extent(sizes: Sequence[int]) -> str:
    return " \N{MULTIPLICATION SIGN} ".join(f"{size:,}" for size in sizes)


def coordinates(ids: Sequence[int], geometry: Geometry) -> str:
    return str(ids[0]) if geometry.dimensions == 1 else str(geometry.as_written(ids))


def launch_size(geometry: Geometry, said: Words) -> str:
    groups = extent(geometry.as_written(geometry.groups) if geometry.group_count > 1 else (1,))
    items = extent(geometry.as_written(geometry.local_size))
    group = said.group if geometry.group_count == 1 else plural(said.group)
    return f"{groups} {group} of {items} {said.item if geometry.group_size == 1 else plural(said.item)}"


def group_name(inspection: Inspection, group: int) -> str:
    geometry = inspection.geometry
    return f"{terms(inspection).group} {coordinates(geometry.group_id(group), geometry)}"


def cell_name(region: Region, offset: int) -> str:
    """The element at a byte offset, indexed as NumPy would. Outside the array the index is flat."""
    cell = offset // max(region.element.size, 1)
    if not region.shape and cell == 0:
        return region.name
    inside = len(region.shape) > 1 and 0 <= cell < np.prod(region.shape)
    index = ", ".join(map(str, np.unravel_index(cell, region.shape))) if inside else str(cell)
    return f"{region.name}[{index}]"


def ranges(numbers: Iterable[int], limit: int = 4) -> str:
    """Sorted numbers as "0 to 15, 32 and 40 to 47"."""
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    parts = [str(run[0]) if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in runs[:limit]]
    if rest := sum(map(len, runs[limit:])):
        parts.append(f"{rest:,} more")
    return " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))


def shorten(text: str, length: int) -> str:
    """Never cuts inside a number, which would leave another number."""
    if len(text) <= length:
        return text
    cut = (number.start() for number in _NUMBER.finditer(text) if number.start() < length - 1 < number.end())
    return f"{text[: next(cut, length - 1)]}…"
