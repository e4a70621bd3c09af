"""What an NPU forbids beyond what the simulator checks on every device."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from hetero_lab.npu import chip
from hetero_lab.plugin import Array, CompiledKernel, Evidence, Extent, Finding, Location, Step

_BLOCK = chip.BLOCK_BYTES
_WAITS = {"opencl": "wait_group_events", "sycl": "wait_for"}
"""How each language that the NPU takes waits for a copy."""


def _cell(extent: Extent, offset: int) -> str:
    return f"element {offset // extent.array.element_bytes:,} of {extent.array.name}"


def _overlap(used: Extent, moving: Extent) -> int | None:
    """The first offset in `used` that is also in `moving`, whose pieces ascend."""
    if used.array.space != moving.array.space:
        return None
    starts = moving.offsets + (moving.array.address - used.array.address)
    following = np.searchsorted(starts + moving.size, used.offsets, side="right")
    nearest = starts[np.minimum(following, len(starts) - 1)]
    shared = np.maximum(nearest, used.offsets)[
        (following < len(starts)) & (nearest < used.offsets + used.size)
    ]
    return int(shared[0]) if len(shared) else None


class Checks:
    """Gathers one finding for each place, over all the groups of a launch."""

    def __init__(self, kernel: CompiledKernel, arrays: Sequence[Array]) -> None:
        self._listing = kernel.listing
        self._wait = _WAITS[kernel.signature.language]
        self._found: dict[object, Finding] = {}
        self._fit([array for array in arrays if array.space == "local"])

    def follow(self, steps: Iterable[Step]) -> None:
        """Takes one group's steps."""
        moving: list[Step] = []
        for step in steps:
            for copy in moving if step.reads or step.writes else ():
                self._keeps_clear(step, copy)
            if step.kind in ("copy", "matrix"):
                self._is_aligned(step)
            if step.kind == "copy":
                moving.append(step)
            elif step.kind == "wait":
                moving = [copy for copy in moving if not copy.events & step.events]

    def findings(self, general: Sequence[Finding]) -> tuple[Finding, ...]:
        """With the simulator's, less those that say the same of the same lines in a GPU's terms."""

        def lines(finding: Finding) -> set[tuple[str, int]]:
            sides = finding.evidence[:2]  # the rest name the calls that led into helpers
            return {(row.location.file, row.location.line) for row in sides if row.location}

        said = [lines(finding) for finding in self._found.values() if finding.kind == "copy-not-awaited"]
        return *self._found.values(), *(f for f in general if f.kind != "data-race" or lines(f) not in said)

    def _quote(self, text: str, at: Location) -> Evidence:
        return Evidence(text, at, self._listing.text_at(at).strip())

    def _report(self, kind: str, title: str, evidence: Sequence[Evidence], advice: str) -> None:
        key = title, *(row.location for row in evidence)
        if known := self._found.get(key):
            self._found[key] = replace(known, count=known.count + 1)
        else:
            self._found[key] = Finding(kind, "error", title, evidence[0].location, tuple(evidence), advice)

    def _fit(self, arrays: list[Array]) -> None:
        arrays.sort(key=lambda array: array.location)
        ends = np.cumsum([-(-array.nbytes // _BLOCK) * _BLOCK for array in arrays], dtype=np.int64)
        if (first := int(np.searchsorted(ends, chip.BUFFER_BYTES, side="right"))) == len(arrays):
            return
        culprit = arrays.pop(first)
        self._report(
            "buffer-overfull",
            "overfull unified buffer",
            [
                self._quote(
                    f"{culprit.name} takes {culprit.nbytes:,} bytes, and does not fit", culprit.location
                ),
                *(
                    self._quote(f"{array.name} takes {array.nbytes:,} bytes", array.location)
                    for array in arrays
                ),
            ],
            f"A group's local memory comes to {ends[-1]:,} bytes, and a core's unified buffer holds "
            f"{chip.BUFFER_BYTES:,}. Use smaller tiles, and loop over them.",
        )

    def _is_aligned(self, step: Step) -> None:
        what = "copy" if step.kind == "copy" else "matrix call"
        for extent in dict.fromkeys(step.reads + step.writes):
            if extent.array.space != "local":
                continue
            start, element = int(extent.offsets[0]), extent.array.element_bytes
            if start % _BLOCK:
                text = f"it starts at {_cell(extent, start)}, {start % _BLOCK} bytes into a block"
            elif extent.size % _BLOCK:
                text = f"it moves {extent.size:,} bytes of {extent.array.name}, and so ends inside a block"
            else:
                continue
            multiple = int(np.lcm(_BLOCK, element)) // element
            self._report(
                "misaligned-copy" if step.kind == "copy" else "misaligned",
                f"misaligned {what} on {extent.array.name}",
                [self._quote(text, step.location)],
                f"The unified buffer moves in blocks of {_BLOCK} bytes. Make both the start in "
                f"{extent.array.name} and the length multiples of {multiple} elements, and pad the data if "
                "need be.",
            )

    def _keeps_clear(self, step: Step, copy: Step) -> None:
        clashes = (
            (step.writes, "writes", copy.writes, "filling"),
            (step.writes, "overwrites", copy.reads, "reading"),
            (step.reads, "reads", copy.writes, "filling"),
        )
        who = {"copy": "another copy", "matrix": "the cube"}.get(step.kind, "the kernel")
        for extents, verb, moved, doing in clashes:
            for used, moving in ((used, moving) for used in extents for moving in moved):
                if (offset := _overlap(used, moving)) is not None:
                    return self._report(
                        "copy-not-awaited",
                        f"{used.array.name} is used before its copy was awaited",
                        [
                            self._quote(f"{who} {verb} {_cell(used, offset)}", step.location),
                            self._quote(f"this copy may still be {doing} it", copy.location),
                        ],
                        f"The copy pipes run beside the other units, and a barrier does not wait for them. "
                        f"Pass the copy's event to {self._wait} before {step.location}.",
                    )
        return None
