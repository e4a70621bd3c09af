"""What a statement may use, which is how a generated kernel stays well defined and free of races."""

from collections.abc import Callable
from dataclasses import dataclass, field

BITS = {"char": 8, "uchar": 8, "short": 16, "ushort": 16, "int": 32, "uint": 32, "long": 64, "ulong": 64}


@dataclass(frozen=True)
class Term:
    text: str
    type: str

    def __str__(self):
        return self.text

    def to(self, kind):
        return self if kind == self.type else Term(f"({kind}){self.text}", kind)


@dataclass(frozen=True)
class Row:
    """Elements that belong to one work-item, or that nobody writes."""

    element: str
    """Text with a field for the index, and in a shared row for the work-item."""
    type: str
    length: int
    writable: bool = True
    shared: bool = False
    """The group reads it between two barriers, and only there."""
    space: str = ""
    start: str = ""
    """A pointer to its first element, if the others follow that."""


@dataclass(frozen=True)
class Helper:
    name: str
    type: str
    row: Row | None
    """What it writes through its pointer."""


@dataclass(frozen=True)
class Atomics:
    """An array that takes one commutative operation, whose results nobody reads."""

    name: str
    operation: str
    length: int
    shared: bool = False


@dataclass(frozen=True)
class Scope:
    variables: tuple[Term, ...]
    given: tuple[Term, ...] = ()
    """Read, but never assigned."""
    counters: tuple[tuple[str, int], ...] = ()
    """Each is at least 0, and less than its number."""
    rows: tuple[Row, ...] = ()
    members: dict[str, tuple[Term, ...]] = field(default_factory=dict)
    """Of each struct and vector type."""
    helpers: tuple[Helper, ...] = ()
    atomics: tuple[Atomics, ...] = ()
    exits: tuple[str, ...] = ()
    """The jumps that one work-item may take without the others."""
    group: int = 0
    """The size of the group, where all of it is sure to come. Elsewhere there can be no barrier."""
    sharing: int = 0
    """The same, between the two barriers where shared rows are read and not written."""
    rounds: int = 1
    """How often a loop that starts here may still go round."""
    depth: int = 0
    favourites: tuple[Callable, ...] = ()
    """The kinds of statement that use what this kernel has."""

    @property
    def writable(self):
        return [row for row in self.rows if row.writable and not (row.shared and self.sharing)]
