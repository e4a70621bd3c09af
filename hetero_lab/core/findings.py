"""What is wrong with a kernel, as data that reads well as text and can be drawn."""

from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Literal

from hetero_lab.core.inside import inside
from hetero_lab.core.source import Location

Severity = Literal["error", "warning"]


@dataclass(frozen=True)
class Spot:
    """Where a piece of evidence lies in the launch's profile and memory, so that a picture can show it."""

    site: int | None = None
    """Index into `Profile.sites`."""
    region: int | None = None
    """Index into `Profile.regions`."""
    offset: int | None = None
    """Bytes from the start of the region."""
    address: int | None = None
    """Where a pointer led that is of no region."""


@dataclass(frozen=True)
class Evidence:
    """One thing that one work-item did, such as one side of a race."""

    text: str
    """For example "work-item (3, 0) reads tile[4]"."""
    location: Location | None = None
    code: str = ""
    """The source line at `location`."""
    _: KW_ONLY
    group: int | None = None
    item: int | None = None
    """Linear index within the group."""
    _inside: Spot = field(default=Spot(), repr=False)


def pinned(
    row: Evidence,
    *,
    site: int | None = None,
    region: int | None = None,
    offset: int | None = None,
    address: int | None = None,
) -> Evidence:
    """The same row, with these parts of its Spot filled in."""
    given = {"site": site, "region": region, "offset": offset, "address": address}
    known = {name: value for name, value in given.items() if value is not None}
    return replace(row, _inside=replace(inside(row), **known))


@dataclass(frozen=True)
class Discovery:
    """How a fault came to light."""

    schedule: int | None = None
    """The seed of the contended schedule that shows it, if the launch's own order does not."""


@dataclass(frozen=True)
class Finding:
    """One fault at one place. The first piece of evidence is the moment when it was found."""

    kind: str
    severity: Severity
    title: str
    """For example "data race on tile"."""
    location: Location | None
    evidence: tuple[Evidence, ...] = ()
    advice: str = ""
    count: int = 1
    _: KW_ONLY
    _inside: Discovery = field(default=Discovery(), repr=False)

    @property
    def line(self) -> int | None:
        return self.location.line if self.location else None

    @property
    def heading(self) -> str:
        return f"{self.title}, {self.location}" if self.location else self.title

    @property
    def _repeats(self) -> str:
        more = self.count - 1
        return "" if more < 1 else f"The same happens {'once more' if more == 1 else f'{more:,} more times'}."

    @property
    def message(self) -> str:
        width = max((len(row.text) for row in self.evidence if row.location), default=0)
        rows = [
            f"  {row.text:<{width}}   {row.location} | {row.code}" if row.location else f"  {row.text}"
            for row in self.evidence
        ]
        return "\n".join(part for part in (self.heading, *rows, self.advice, self._repeats) if part)

    def __str__(self) -> str:
        return self.message
