"""What the compiler made of each load and store of the source."""

from dataclasses import dataclass
from typing import Literal

from hetero_lab.core.source import Location

Change = Literal[
    "kept",
    "repeated",
    "forwarded",
    "unused",
    "overwritten",
    "hoisted",
    "carried",
    "deferred",
    "registers",
    "indexed",
    "shared",
    "joined",
    "merged",
    "narrowed",
    "removed",
]
"""
kept         it is made as written
repeated     a load is gone, because an earlier load (`others`) has its value
forwarded    a load is gone, because an earlier store (`others`) has its value
unused       it is gone, because nothing needs what it reads or writes
overwritten  a store is gone, because a later one (`others`) replaces it
hoisted      a load is made once, before its loop
carried      a load is made for the first round only, as an access (`others`) has the later values
deferred     a store is made once, after its loop
registers    it is gone, because its array is kept in registers
indexed      it keeps a private array in memory, because its index is not a constant
shared       a load is gone from its loop, because the one that stands for a later load (`others`) comes first
joined       one access stands for those in several arms of a branch (`others`)
merged       one wider access covers it and its neighbours (`others`, or its own next rounds in a loop)
narrowed     only a part of what it names is moved
removed      it is gone, and the evidence does not single out a reason
"""


@dataclass(frozen=True)
class Fate:
    change: Change = "kept"
    others: tuple[Location, ...] = ()
    size: int = 0
    """For "merged" and "narrowed", the bytes that one work-item now moves in one request."""


ObstacleKind = Literal["alias", "index", "volatile", "barrier", "atomic", "fence", "condition", "read-only"]


@dataclass(frozen=True)
class Obstacle:
    """Why an access stays, although the compiler would remove it or take it out of its loop otherwise.

    "alias" is an access through another pointer, and "index" is one to the same array at another index.
    "condition" is an `if` around a store in a loop, and "read-only" is an `__ldg` in its loop.
    """

    kind: ObstacleKind
    location: Location | None = None
    """The access that may alias it, or the barrier, atomic or fence that stands in the way."""
    pointers: tuple[str, ...] = ()
    """For "alias", the parameter or variable of this access and of the other, if both have one."""
    restrictable: bool = False
    """For "alias", whether `restrict` can be written where it helps. An accessor or a member takes none."""
