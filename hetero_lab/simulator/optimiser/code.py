"""Optimised code: steps, in places, in loops."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from hetero_lab import ir
from hetero_lab.core.types import Space
from hetero_lab.devices.model import DeviceModel, Pipe

Work = Mapping[Pipe | Literal["simple"], float]
"""Machine instructions by kind. A simple one, such as an addition, can go to more than one pipe."""

Kind = Literal["compute", "load", "store", "atomic", "shuffle", "fence", "barrier", "grid barrier", "branch"]


@dataclass(eq=False)
class Cycle:
    """A loop that is still a loop."""

    entry: Place
    latches: tuple[int, ...]
    """The kernel's blocks that go round again."""
    unrolled: int
    """How many of the source's iterations make one of its own."""
    meets: bool
    """Whether it has a barrier."""
    writes: bool
    share: float = 1
    """Its part of the latches' runs."""

    @property
    def parent(self) -> Cycle | None:
        return self.entry.cycle


@dataclass(eq=False)
class Place:
    """Steps that run together, from one branch to the next."""

    block: int
    """The kernel's block that it starts with."""
    cycle: Cycle | None
    depth: int
    """How many loops it is in."""
    bit: int
    dominators: int
    """The bits of the places that always run before it, and its own."""
    guard: Place | None = None
    """The place whose `if` decides whether it runs."""
    predicated: bool = False
    """Whether it is so short that every warp goes through it, with no branch around it."""
    share: float = 1
    """Its part of the block's runs, of which an unrolled loop's other copies have the rest."""
    written: int = 0
    """How many of the source's instructions it stands for."""
    steps: list[Step] = field(default_factory=list)

    def dominates(self, other: Place) -> bool:
        return bool(self.bit & other.dominators)


@dataclass(frozen=True)
class Target:
    """What a pointer points into."""

    space: Space
    allocation: int | None = None
    parameter: int | None = None


@dataclass(eq=False, slots=True)
class Step:
    """One machine instruction, or the few that make up one operation."""

    place: Place
    order: int
    kind: Kind
    name: str
    work: Work
    inputs: tuple[Step, ...]
    words: int
    """The registers that hold its result."""
    uniform: bool
    """Whether the compiler can tell that every work-item of a warp has the same result."""
    literal: bool = False
    """Whether the compiler knows the result."""
    multiple: int = 1
    """What the result is known to be a multiple of."""
    target: Target | None = None
    """For a pointer or an access."""
    source: ir.Instruction | None = None
    after: Step | None = None
    """A store that it may not overtake."""
    used: bool = False
    """Whether another step takes its result."""
    merged: int = 1
    """How many of the source's loads it does at once."""


@dataclass(frozen=True)
class Code:
    places: tuple[Place, ...]
    """In running order."""
    fewest_registers: int
    most_registers: int
    """With every load started as early as it could be."""
    private_bytes: int
    """For each work-item, in arrays that cannot be kept in registers."""
    combined: frozenset[int]
    """The ids of the atomics that a warp combines into one before they leave it."""

    def registers(self, model: DeviceModel) -> int:
        """A compiler spends registers on starting loads early for as long as that costs no occupancy."""
        free = model.registers_per_unit // model.items_per_unit
        return max(self.fewest_registers, min(self.most_registers, free))
