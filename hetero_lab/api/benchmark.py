"""The times of a launch that was repeated."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hetero_lab.api.definitions import KernelDefinition
from hetero_lab.api.device_array import spans_of
from hetero_lab.api.run import KernelError, Run
from hetero_lab.core.errors import LaunchError
from hetero_lab.core.result import errors_in
from hetero_lab.runtime import timing
from hetero_lab.runtime.options import bounded
from hetero_lab.runtime.record import Record, model_of

_MOST_RUNS = 1_000_000


@dataclass(frozen=True, repr=False)
class Benchmark:
    """The kernel's own time in seconds, without transfers."""

    samples: tuple[float, ...]
    """One for each run after the warm-up. A model gives just one."""
    measured: bool
    """Whether they came from a device's clock, and not from a model."""
    _title: str

    @property
    def median(self) -> float:
        return float(np.median(self.samples))

    @property
    def spread(self) -> float:
        """The width of the middle half of the samples."""
        low, high = np.percentile(self.samples, [25, 75])
        return float(high - low)

    def __repr__(self) -> str:
        from hetero_lab.views.text import duration

        if not self.measured:
            return f"{self._title}: {duration(self.median)}, modelled"
        return (
            f"{self._title}: median {duration(self.median)}, spread {duration(self.spread)}, measured over "
            f"{len(self.samples)} run{'s' * (len(self.samples) > 1)} from {duration(min(self.samples))} to "
            f"{duration(max(self.samples))}"
        )


def benchmark(
    kernel: KernelDefinition,
    arguments: Sequence[object],
    keywords: Mapping[str, Any],
    repeats: int | None,
    warmup: int | None,
    raise_on_error: bool,
) -> Benchmark:
    repeats = None if repeats is None else bounded("repeats", repeats, 1, _MOST_RUNS)
    warmup = None if warmup is None else bounded("warmup", warmup, 0, _MOST_RUNS)
    prepared = kernel.prepare(arguments, keywords, others=("repeats", "warmup", "raise_on_error"))
    results = timing.repeat(prepared, spans_of(prepared), repeats, warmup)
    first, backend = results[0], prepared.backend
    if raise_on_error and errors_in(first):
        why = "a benchmark keeps no inputs. Launch the kernel plainly for the pictures."
        record = Record(prepared.kernel, prepared.launch.geometry, first, None, model_of(backend), why)
        raise KernelError(Run([record]))
    samples = tuple(result.seconds for result in results if result.seconds is not None)
    if not samples:
        raise LaunchError(f"the backend {backend.name} gives no times, so there is nothing to benchmark.")
    title = f"{prepared.kernel.signature.name} on {first.backend} ({first.device})"
    return Benchmark(samples, first.measured, title)
