"""What a live view and a saved page are both told first."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Opening:
    """Where the browser starts."""

    html: str
    tab: str | None
    launch: int
    group: int
    site: int | None
