"""Which bytes of its device arrays a simulated launch touched."""

from collections.abc import Iterator
from dataclasses import dataclass

from hetero_lab.backends.commands import Job, Span, arrays_in, changeable
from hetero_lab.core.counters import Profile, Region


@dataclass(frozen=True)
class Use:
    span: Span
    writes: bool
    name: str = ""
    """The kernel's name for the array."""


def _on_device(job: Job, profile: Profile) -> Iterator[tuple[int, Region, Span]]:
    for position, argument in enumerate(job.launch.arguments):
        regions = [
            (index, region) for index, region in enumerate(profile.regions) if region.parameter == position
        ]
        # A struct that holds pointers has a region for each, and maybe one for itself.
        regions = [(index, region) for index, region in regions if region.space in ("global", "constant")]
        for array, (index, region) in zip(arrays_in(argument), regions, strict=False):
            if array.buffer in job.resident:
                yield index, region, job.resident[array.buffer]


def declared_uses(job: Job) -> list[Use]:
    """The most that the kernel's signature allows."""
    written = changeable(job.kernel, job.launch)
    return [Use(span, buffer in written) for buffer, span in job.resident.items()]


def actual_uses(job: Job, profile: Profile) -> list[Use]:
    """For each array, from the first to the last byte that was read, and that was written."""
    return [
        Use(Span(span.memory, span.offset + extent[0], extent[1] - extent[0]), writes, region.name)
        for _, region, span in _on_device(job, profile)
        for writes, extent in ((True, region.written), (False, region.read))
        if extent
    ]


def mapped_sectors(job: Job, profile: Profile) -> tuple[float, float]:
    """The sectors of mapped arrays that were loaded, and that were stored."""
    mapped = {index for index, _, span in _on_device(job, profile) if span.memory.mapped}
    loaded = stored = 0.0
    for site in profile.sites:
        if share := len(mapped.intersection(site.regions)) / max(len(site.regions), 1):
            counters = site.counters
            loaded += share * (counters.global_load_sectors + counters.global_atomic_sectors)
            stored += share * (counters.global_store_sectors + counters.global_atomic_sectors)
    return loaded, stored
