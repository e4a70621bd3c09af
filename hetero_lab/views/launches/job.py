"""What the views are given to show."""

from dataclasses import dataclass

from hetero_lab.core.result import Result
from hetero_lab.programs.outcome import ProgramOutcome
from hetero_lab.runtime.record import Record


@dataclass(frozen=True, eq=False)
class Job:
    """What a Run stands for: one launch, or several in order."""

    launches: tuple[Record, ...]
    result: Result
    """The total over the launches."""
    program: ProgramOutcome | None = None
    """If a program made them. It may have made none."""
