"""Who has which points. They are worked out when asked for, so an extension also mends earlier work."""

import math
import time
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from hetero_lab.classroom.folder import last_instant
from hetero_lab.classroom.sheets import plain
from hetero_lab.classroom.tables import Assignment, Extension, Override, Person, Submission, Task
from hetero_lab.grading.notebooks import key

WAITING = ("queued", "grading")


def figure(points: float) -> str:
    return f"{points:.2f}".rstrip("0").rstrip(".")


@dataclass(frozen=True)
class Standing:
    """One person at one exercise."""

    person: Person
    assignment: Assignment
    task: Task
    due: float | None
    """With their extension."""
    submissions: list[Submission]
    overrides: list[Override]
    zone: tzinfo

    def days_late(self, moment: float) -> int:
        """Each ends when the class's clocks next show the due time, so one may have 23 or 25 hours."""
        moment = math.floor(moment)  # the due second itself is on time
        if self.due is None or moment <= self.due:
            return 0
        due = datetime.fromtimestamp(self.due, self.zone)
        # It starts a day short, since a skipped due time may fall on the next date.
        days = max(1, (datetime.fromtimestamp(moment, self.zone).date() - due.date()).days - 1)
        while moment > last_instant(due + timedelta(days)):
            days += 1
        return days

    def closed(self, moment: float) -> bool:
        return self.days_late(moment) > self.assignment.late_days

    def after_closing(self, submission: Submission) -> bool:
        """It was taken under a later date, which has since been moved or taken away."""
        return not self.person.staff and self.closed(submission.submitted)

    @property
    def in_time(self) -> list[Submission]:
        return [it for it in self.submissions if not self.after_closing(it)]

    @property
    def attempts_left(self) -> int | None:
        """What the grader could not grade spends none."""
        spent = sum(not it.failed or it.score is not None for it in self.submissions)
        return self.assignment.attempts and max(0, self.assignment.attempts - spent)

    def earned(self, submission: Submission) -> float | None:
        if submission.score is None:
            return None
        if self.after_closing(submission):
            return 0.0
        kept = max(0, 1 - self.days_late(submission.submitted) * self.assignment.late_penalty / 100)
        return round(submission.score * self.task.points * kept, 2)

    @property
    def counted(self) -> Submission | None:
        graded = [it for it in self.in_time if it.score is not None]
        if self.assignment.counts == "last":
            return graded[-1] if graded else None
        return max(graded, key=lambda it: (self.earned(it), it.attempt), default=None)

    @property
    def override(self) -> Override | None:
        return self.overrides[-1] if self.overrides and self.overrides[-1].points is not None else None

    @property
    def unsettled(self) -> bool:
        """Whether a submission that could change the points has no grade yet."""
        deciding = self.in_time[-1:] if self.assignment.counts == "last" else self.in_time
        return not self.override and any(it.state != "graded" for it in deciding)

    @property
    def points(self) -> float | None:
        """None while there is nothing to go by. Once it closes, nothing submitted in time is 0."""
        if self.override:
            return round(min(self.override.points or 0.0, float(self.task.points)), 2)
        if counted := self.counted:
            return self.earned(counted)
        return 0.0 if not self.in_time and self.closed(time.time()) else None


@dataclass(frozen=True)
class Common:
    """A kind of finding in one exercise."""

    exercise: str
    kind: str
    met: int
    """How many students have had it."""
    still: int
    """How many have it in their latest graded attempt."""
    example: Submission


class Standings:
    """The whole class, or only one person."""

    def __init__(self, session: Session, login: str | None = None) -> None:
        def rows(table: Any, *order: Any) -> list[Any]:
            query = select(table).order_by(*order)
            return list(session.scalars(query if login is None else query.where(table.login == login)))

        self._zone: tzinfo = session.info["zone"]
        self.assignments = list(
            session.scalars(select(Assignment).order_by(Assignment.opens, Assignment.name))
        )
        self.people: list[Person] = sorted(
            rows(Person), key=lambda person: (plain(person.name), person.login)
        )
        self.students = [person for person in self.people if person.active and not person.staff]
        self._extensions = {(it.login, it.assignment): it.due for it in rows(Extension)}
        self._submissions: dict[tuple[str, str], list[Submission]] = defaultdict(list)
        self._overrides: dict[tuple[str, str], list[Override]] = defaultdict(list)
        for submission in rows(Submission, Submission.attempt):
            self._submissions[submission.login, submission.exercise].append(submission)
        for override in rows(Override, Override.made):
            self._overrides[override.login, override.exercise].append(override)

    def of(self, person: Person, assignment: Assignment) -> list[Standing]:
        # The class's own date may since have moved past an extension.
        due = assignment.due and max(assignment.due, self._extensions.get((person.login, assignment.name), 0))
        cells = ((task, (person.login, task.exercise)) for task in assignment.tasks)
        return [
            Standing(
                person, assignment, task, due, self._submissions[cell], self._overrides[cell], self._zone
            )
            for task, cell in cells
        ]

    def at(self, person: Person, exercise: str) -> Standing | None:
        """Students also type the kernel's name, such as vector_add."""
        every = (standing for assignment in self.assignments for standing in self.of(person, assignment))
        return next((standing for standing in every if key(standing.task.exercise) == key(exercise)), None)

    def total(self, person: Person, assignment: Assignment) -> float | None:
        points = [it.points for it in self.of(person, assignment) if it.points is not None]
        return sum(points) if points else None

    def still_working(self, assignment: Assignment, now: float) -> list[Person]:
        """The students who can hand in more, now or once it opens."""
        return [
            student
            for student in self.students
            if any(not it.closed(now) and it.attempts_left != 0 for it in self.of(student, assignment))
        ]

    def changes_since(self, before: "Standings") -> list[str]:
        """A line for each student's grade that a change of the rules has moved."""

        def grades(standings: Standings) -> dict[tuple[str, str], str]:
            return {
                (student.login, it.task.exercise): f"{figure(it.points)} of {it.task.points}"
                for student in standings.students
                for assignment in standings.assignments
                for it in standings.of(student, assignment)
                if it.points is not None and (it.submissions or it.override)
            }

        old = grades(before)
        return [
            f"{login}, {exercise}: {old[login, exercise]} becomes {grade}"
            for (login, exercise), grade in grades(self).items()
            if old.get((login, exercise), grade) != grade
        ]

    def common_findings(self, assignment: Assignment) -> list[Common]:
        """Counted by student, so that one who submits often does not outweigh the rest."""
        met: dict[tuple[str, str], dict[str, Submission]] = defaultdict(dict)
        still: dict[tuple[str, str], int] = defaultdict(int)
        for standing in (it for student in self.students for it in self.of(student, assignment)):
            graded = [it for it in standing.submissions if it.score is not None]
            for submission in graded:
                for kind in submission.findings:
                    met[submission.exercise, kind][submission.login] = submission
                    still[submission.exercise, kind] += submission is graded[-1]
        found = (
            Common(*which, len(own), still[which], max(own.values(), key=lambda it: it.submitted))
            for which, own in met.items()
        )
        return sorted(found, key=lambda it: (-it.met, -it.still, it.exercise, it.kind))
