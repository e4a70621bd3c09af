"""The code that a device would run: LLVM's optimiser, and then what NVIDIA's assembler does.

docs/costs.md says what that is, and how well it agrees with a card.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from hetero_lab import ir
from hetero_lab.compiler.optimiser import finishing, merging
from hetero_lab.compiler.optimiser.fates import FateFinder, Survey, Weight
from hetero_lab.compiler.optimiser.obstacles import obstacles_in
from hetero_lab.compiler.optimiser.running import through_llvm
from hetero_lab.core.fates import Fate
from hetero_lab.ir import tidy

__all__ = ["Compiled", "Target", "obstacles_in", "optimised"]


@dataclass(frozen=True)
class Target:
    """What the compiler must know of a device."""

    warp_width: int = 32
    merges_local: bool = True
    """Whether its assembler makes wide accesses of neighbouring words in local memory."""
    unaligned_vectors: bool = False
    """Whether it moves a vector in one access that is aligned only as a component is."""


@dataclass(frozen=True)
class Compiled:
    kernel: ir.Kernel
    fates: dict[int, Fate] = field(default_factory=dict)
    """For those of the source's `ir.pieces` that LLVM removed, moved or joined."""
    weights: dict[int, Weight] = field(default_factory=dict)
    """For those that are still made."""
    as_written: str = ""
    """Why `kernel` is the source after all."""

    @cached_property
    def predicated(self) -> frozenset[int]:
        return frozenset(index for index, block in enumerate(self.kernel.blocks) if block.predicated)

    @cached_property
    def private_bytes(self) -> int:
        """For each work-item, in arrays that stay in memory."""
        operands = (it for step in tidy.instructions_of(self.kernel.blocks) for it in tidy.operands_of(step))
        used = (
            self.kernel.allocations[n]
            for n in {it.allocation for it in operands if isinstance(it, ir.Address)}
        )
        return sum(it.size or 0 for it in used if it.space == "private" and it.parameter is None)


def optimised(kernel: ir.Kernel, target: Target) -> Compiled:
    """Raises only MachineError."""
    if isinstance(made := through_llvm(kernel, target.warp_width), str):
        return Compiled(kernel, as_written=made)
    finishing.drop_unread_arrays(made)
    tidy.drop_unused_values(made.blocks, loads_too=True)
    finder = FateFinder(Survey(kernel), made)
    finishing.fuse(made)
    merging.merge(made, kernel, target.merges_local, target.unaligned_vectors)
    tidy.drop_unused_values(made.blocks)
    finishing.predicate(made)
    return Compiled(made, finder.fates(), finder.weights())
