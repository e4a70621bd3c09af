"""Which bytes of its device arrays a simulated launch touched."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from hetero_lab.backends.commands import QueuedLaunch, Span, changeable
from hetero_lab.core.counters import Profile, Region


@dataclass(frozen=True)
class Use:
    span: Span
    writes: bool
    name: str = ""
    """The kernel's name for the array, or the array's own if only a stored pointer led there."""
    atomic: bool = False
    """Whether atomics were all that touched it."""


def _on_device(spans: Mapping[int, Span], profile: Profile) -> Iterator[tuple[int, Region, Span]]:
    for index, region in enumerate(profile.regions):
        if region.buffer is not None and region.buffer in spans:
            yield index, region, spans[region.buffer]


def declared_uses(job: QueuedLaunch) -> list[Use]:
    """The most that the kernel's signature and its stored pointers allow."""
    written = changeable(job.kernel, job.launch)
    return [Use(span, buffer in written) for buffer, span in job.resident.items()]


def actual_uses(spans: Mapping[int, Span], profile: Profile) -> list[Use]:
    """For each array, from the first to the last byte that was read, and that was written.

    `spans` says where the launch's buffers came from.
    """
    plain = {index for site in profile.sites if site.kind != "atomic" for index in site.regions}
    return [
        Use(
            Span(span.memory, span.offset + region.start + start, end - start),
            writes,
            region.name,
            index not in plain,
        )
        for index, region, span in _on_device(spans, profile)
        for writes, extent in ((True, region.written), (False, region.read))
        if extent
        for start, end in [extent]
    ]


def mapped_sectors(spans: Mapping[int, Span], profile: Profile) -> tuple[float, float]:
    """The sectors of mapped arrays that were loaded, and that were stored."""
    mapped = {index for index, _, span in _on_device(spans, profile) if span.memory.mapped}
    loaded = stored = 0.0
    for site in profile.sites:
        if share := len(mapped.intersection(site.regions)) / max(len(site.regions), 1):
            counters = site.counters
            loaded += share * (counters.global_load_sectors + counters.global_atomic_sectors)
            stored += share * (counters.global_store_sectors + counters.global_atomic_sectors)
    return loaded, stored
