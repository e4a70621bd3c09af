"""What a class's service tells a student, format 1. Times have the offset of the class's time zone."""

from typing import Literal

from pydantic import AwareDatetime

from hetero_lab.grading.report import Report
from hetero_lab.grading.stored import Recorded


class Receipt(Recorded):
    format: Literal[1] = 1
    id: str
    login: str
    exercise: str
    attempt: int
    attempts_left: int | None
    submitted: AwareDatetime
    submitted_text: str
    """The same, as the class's pages write it."""
    sha256: str
    days_late: int
    state: Literal["waiting", "graded", "withheld", "error"]
    points: float | None
    """After any penalty."""
    max_points: int
    repeated: bool = False
    """The answer had been handed in before, so this is that submission's receipt."""
    latest_attempt: int = 0
    after_closing: bool = False
    """The date that it was taken under has since been moved or taken away, so it does not count."""
    report: Report | None = None


class Work(Recorded):
    exercise: str
    title: str
    points: float | None
    max_points: int
    comment: str
    """Why staff set the points, if they did."""
    receipts: tuple[Receipt, ...]


class Sheet(Recorded):
    """An assignment, as it stands for one student."""

    name: str
    title: str
    opens: AwareDatetime
    due: AwareDatetime | None
    """With their extension."""
    terms: tuple[str, ...]
    """Its rules, in words."""
    attempts: int | None = None
    counts: str = "best"
    work: tuple[Work, ...]


class History(Recorded):
    format: Literal[1] = 1
    title: str
    login: str
    assignments: tuple[Sheet, ...]
