"""An exercise drawn from one seed: plain data, and all that grading needs."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hetero_lab.core.images import Image
from hetero_lab.core.languages import SUFFIXES
from hetero_lab.core.source import Language
from hetero_lab.grading.spec import Rules


def elements(value: NDArray[Any] | Image) -> NDArray[Any]:
    return value.pixels if isinstance(value, Image) else value


@dataclass(frozen=True, eq=False)
class Expected:
    values: NDArray[Any]
    allowed: NDArray[np.float64]
    """How far each element may be from its value. Infinite where anything will do."""
    poisoned: bool
    """Whether the array starts as rubbish, and not as an input."""


@dataclass(frozen=True, eq=False)
class Case:
    title: str
    hidden: bool
    measured: bool
    sizes: dict[str, int | float | str]
    values: dict[str, Any]
    """Numbers, tuples, arrays, images and samplers by name, as they are before the first launch."""
    expected: dict[str, Expected]
    shuffle: int | None
    """The seed of the warps' order, or None for the plain order."""

    @property
    def inputs(self) -> dict[str, Any]:
        """The values that problem.py gave."""
        poisoned = {name for name, expected in self.expected.items() if expected.poisoned}
        return {name: value for name, value in self.values.items() if name not in poisoned}

    @property
    def numbers(self) -> dict[str, float]:
        return {
            name: value
            for name, value in (self.sizes | self.values).items()
            if isinstance(value, int | float)
        }


@dataclass(frozen=True, eq=False)
class Paper:
    name: str
    revision: str
    """A digest of the files that decide a grade."""
    seed: int | None
    """None in a handout, where it would give the hidden cases away."""
    rules: Rules
    task: str
    """Markdown."""
    starters: dict[Language, str]
    harnesses: dict[Language, str]
    """The teacher's kernels, where the answer is a function that they call."""
    cases: tuple[Case, ...]
    """The public ones come first."""

    @property
    def languages(self) -> tuple[Language, ...]:
        allowed = self.rules.languages or SUFFIXES
        return tuple(name for name in self.harnesses or SUFFIXES if name in allowed)

    def public(self) -> "Paper":
        """What a student may hold."""
        return replace(self, seed=None, cases=tuple(case for case in self.cases if not case.hidden))

    def without_hints(self) -> "Paper":
        tiers = tuple(tier.model_copy(update={"hints": ()}) for tier in self.rules.tier)
        return replace(self, rules=self.rules.model_copy(update={"hints": (), "tier": tiers}))

    def revealed(self) -> "Paper":
        """With every case public, for its teacher."""
        return replace(self, cases=tuple(replace(case, hidden=False) for case in self.cases))
