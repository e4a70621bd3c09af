"""Finds tolerances so wide that an answer could leave out an element of its input, and pass."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hetero_lab.grading.drawing import generator
from hetero_lab.grading.exercise import Exercise
from hetero_lab.grading.paper import Case, Paper
from hetero_lab.grading.stored import ExerciseError

_TRIED = 6
"""Elements of each input, in each case."""
_ROUNDING = 1e-12
"""A smaller change than this share of a result is the reference's own rounding."""


def _unseen(exercise: Exercise, case: Case, name: str, index: int) -> str | None:
    """The output that changes when this element is 0, if every such change is within the tolerance."""
    changed, hiding = case.values[name].copy(), None
    changed.flat[index] = 0
    with np.errstate(all="ignore"):
        for output, values in exercise.reference(case, {name: changed}).items():
            expected = case.expected[output]
            if values.shape != expected.values.shape:
                return None
            matters = np.isfinite(expected.allowed) & np.isfinite(expected.values)
            effect = np.abs(values[matters].astype(np.float64) - expected.values[matters])
            if not (effect <= expected.allowed[matters]).all():
                return None
            if (effect > _ROUNDING * np.abs(expected.values[matters])).any():
                hiding = output
    return hiding


def _typical(array: NDArray[Any], name: str) -> list[int]:
    """Some elements from the larger half, since one near 0 may rightly be lost in rounding."""
    sizes = np.abs(np.nan_to_num(array.astype(np.float64))).reshape(-1)
    larger = np.flatnonzero((sizes > 0) & (sizes >= np.median(sizes)))
    return [int(index) for index in generator(name).permutation(larger)[:_TRIED]]


def too_wide(exercise: Exercise, paper: Paper) -> Iterator[str]:
    """At most one sentence for each input."""
    told: set[str] = set()
    for case in paper.cases:
        if not any(it.allowed[np.isfinite(it.allowed)].any() for it in case.expected.values()):
            continue
        for name, array in case.inputs.items():
            if name in told or not isinstance(array, np.ndarray) or array.dtype.kind not in "iuf":
                continue
            tried, unseen = _typical(array, name) if array.size else [], []
            for index in tried:
                with suppress(ExerciseError):  # a 0 may be no valid input
                    if output := _unseen(exercise, case, name, index):
                        unseen.append((index, output))
            if unseen and 2 * len(unseen) >= len(tried):
                told.add(name)
                (index, output), sizes = unseen[0], ", ".join(f"{k} = {v}" for k, v in case.sizes.items())
                place = ", ".join(map(str, np.unravel_index(index, array.shape)))
                yield (
                    f"of {output} is wider than one element: with {sizes or 'these inputs'}, "
                    f"an answer that takes {name}[{place}] for 0, and not {array.flat[index]!s}, "
                    "still passes. Narrow it, or use fewer terms, or terms that are alike in size"
                )
