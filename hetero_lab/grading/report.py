"""A grade as it is stored: JSON, format 1. It holds nothing that its student may not see but the seed."""

import json
from typing import Literal

from pydantic import Field

from hetero_lab.grading.spec import View
from hetero_lab.grading.stored import Recorded, from_json


class Fault(Recorded):
    """One of the simulator's findings, or the compiler's messages."""

    kind: str
    severity: Literal["error", "warning"]
    line: int | None
    message: str
    """Its first line is a heading."""


class Picture(Recorded):
    """Where to look for the cause. The source and the seed are enough to draw it again."""

    case: int
    launch: int
    group: int = 0
    view: View | None = None
    line: int | None = None
    site: int | None = None
    """The access, as an index into the launch's sites, where a line has several."""
    schedule: int | None = None
    """The seed of the contended schedule that failed. None for the case's ordinary run."""


class Check(Recorded):
    """One row of a grade's checklist."""

    id: str
    """One of "compile", "case-1", "hidden-1", "tier-1" and so on."""
    title: str
    status: Literal["passed", "failed", "skipped"]
    reason: str = ""
    """Why it failed, as one word of an open set."""
    message: str = ""
    findings: tuple[Fault, ...] = ()
    stdout: str = ""
    points: int | None = None
    """What a tier is worth."""
    picture: Picture | None = None


class Report(Recorded):
    format: Literal[1] = 1
    exercise: str
    title: str
    revision: str
    seed: int | None
    language: str | None
    source_sha256: str
    points: int = Field(ge=0)
    max_points: int = Field(ge=1)
    score: float = Field(ge=0, le=1)
    correct: bool
    passed: bool
    checks: tuple[Check, ...]
    hints: tuple[str, ...] = ()

    @property
    def failure(self) -> Check | None:
        """The first check that failed."""
        return next((check for check in self.checks if check.status == "failed"), None)

    def to_json(self) -> str:
        return json.dumps(self.model_dump(mode="json"))

    @classmethod
    def from_json(cls, text: str | bytes) -> "Report":
        return from_json(cls, text, "the grade")
