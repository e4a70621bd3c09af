"""The queue of submissions: taking one in, and handing each to one grader."""

import hashlib
import math
import secrets
import time

from sqlalchemy import ColumnElement, select, update
from sqlalchemy.orm import undefer

from hetero_lab.classroom.folder import Folder
from hetero_lab.classroom.gradebook import Gradebook
from hetero_lab.classroom.standings import Standing, Standings
from hetero_lab.classroom.tables import Person, Submission
from hetero_lab.core.errors import HeteroLabError
from hetero_lab.grading.answer import MAX_CHARACTERS, Answer
from hetero_lab.grading.exercise import checked_seed
from hetero_lab.grading.report import Report
from hetero_lab.views.grades.checklist import gist
from hetero_lab.views.text import count

MAX_TRIES = 5
"""An answer that was being graded each time the service died is set aside after so many."""


class HttpRefusal(HeteroLabError):
    """With the HTTP status that goes with it."""

    def __init__(self, status: int, message: str, retry_after: int | None = None) -> None:
        super().__init__(message)
        self.status, self.retry_after = status, retry_after


def open_to(standings: Standings, person: Person, exercise: str, now: float) -> Standing:
    """What has not opened looks like what does not exist. Staff may try it early."""
    standing = standings.at(person, exercise)
    if not standing or (now < standing.assignment.opens and not person.staff):
        lists = "`%submissions` or `hetero-lab class history` lists them"
        raise HttpRefusal(404, f"no open assignment has an exercise {exercise!r}. {lists}.")
    return standing


def _digest(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise HttpRefusal(
            413, f"the answer has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}."
        )
    if not text.strip():
        raise HttpRefusal(400, "the answer is empty.")
    if "\0" in text or text.encode(errors="ignore").decode() != text:
        raise HttpRefusal(400, "the answer is not plain text. Save it as UTF-8.")
    return hashlib.sha256(text.encode()).hexdigest()


def submission_of(standing: Standing, answer: Answer) -> Submission | None:
    """The latest that has this answer."""
    which = (_digest(answer.text), answer.language)
    return next((it for it in reversed(standing.submissions) if (it.sha256, it.language) == which), None)


def accept(
    book: Gradebook,
    folder: Folder,
    person: Person,
    exercise: str,
    answer: Answer,
    now: float | None = None,
    attempt: int | None = None,
) -> tuple[Standing, bool]:
    """Gives the standing, and whether the answer is a new submission. It is on disk by then.

    An answer is one submission however often it is sent, so that neither a request whose reply was lost nor
    an old draft in a notebook spends an attempt. To go back to an old answer, name the `attempt` that it is
    to be. That too can happen only once.
    """
    digest, now = _digest(answer.text), time.time() if now is None else now
    with book.writing() as session:
        standing = open_to(Standings(session, person.login), person, exercise, now)
        assignment, earlier = standing.assignment, standing.submissions
        number, same = len(earlier) + 1, submission_of(standing, answer)
        if same and (same is earlier[-1] or attempt != number):
            if same.state == "error":
                same.state, same.tries = "queued", 0
            return standing, False
        if attempt not in (None, number):
            raise HttpRefusal(
                409,
                f"nothing was handed in, since your next attempt at {exercise} is {number}, not {attempt}.",
            )
        if not person.staff and standing.due and standing.closed(now):
            raise HttpRefusal(403, f"{assignment.title} is closed. It was due {folder.when(standing.due)}.")
        if not person.staff and assignment.attempts and not standing.attempts_left:
            raise HttpRefusal(
                403, f"{exercise} allows {count(assignment.attempts, 'attempt')}, and none is left."
            )
        own = select(Submission.submitted).where(Submission.login == person.login)
        recent = sorted(session.scalars(own.where(Submission.submitted > now - 60)))
        if len(recent) >= (most := folder.settings.submissions_per_minute):
            wait = math.ceil(recent[-most] + 60 - now)
            raise HttpRefusal(
                429, f"the limit is {count(most, 'submission')} a minute. Try again in {wait} s.", wait
            )
        submission = Submission(
            receipt=secrets.token_hex(6),
            login=person.login,
            exercise=standing.task.exercise,
            attempt=number,
            submitted=now,
            source=answer.text,
            sha256=digest,
            language=answer.language,
            first_line=answer.first_line,
            seed=checked_seed(None),
            state="queued",
        )
        session.add(submission)
        earlier.append(submission)
    return standing, True


def claim(book: Gradebook) -> Submission | None:
    """The oldest that waits. New work goes before regrading."""
    with book.writing() as session:
        waiting = select(Submission).where(Submission.state == "queued").options(undefer(Submission.source))
        order = (Submission.score.is_not(None), Submission.submitted)
        if submission := session.scalar(waiting.order_by(*order).limit(1)):
            submission.state, submission.claim = "grading", secrets.token_hex(8)
            submission.tries += 1
        return submission


def _findings(report: Report) -> dict[str, str]:
    found = {}
    if failure := report.failure:
        found[failure.reason] = gist(failure) or failure.title
    for check in report.checks[1:]:  # the first holds the compiler's remarks
        for fault in check.findings:
            found.setdefault(fault.kind, fault.message.partition("\n")[0])
    return {kind: line[:200] for kind, line in found.items()}


def finish(book: Gradebook, submission: Submission, outcome: Report | str) -> bool:
    """Stores a grade, or why there is none. False if the claim has lapsed, and then it stores nothing."""
    values: dict[str, object]
    if isinstance(outcome, str):
        values = {"state": "error", "error": outcome.replace("\0", "")[:4000]}
    else:
        values = {"state": "graded", "error": "", "score": outcome.points / outcome.max_points}
        values |= {"report": outcome.to_json(), "findings": _findings(outcome)}
    held = (Submission.receipt == submission.receipt) & (Submission.claim == submission.claim)
    return _change(book, held, **values) == 1


def recover(book: Gradebook) -> None:
    """As the service starts: whatever was being graded goes back in the queue."""
    stuck, error = Submission.state == "grading", "The service stopped each time that it graded this."
    _change(book, stuck & (Submission.tries >= MAX_TRIES), state="error", error=error)
    _change(book, stuck, state="queued")


def regrade(book: Gradebook, which: ColumnElement[bool]) -> int:
    """With the same seeds. The old grades stand until the new ones are there."""
    return _change(book, which, state="queued", tries=0)


def _change(book: Gradebook, which: ColumnElement[bool], **values: object) -> int:
    with book.writing() as session:
        return (
            session.connection()
            .execute(update(Submission).where(which).values(claim=None, **values))
            .rowcount
        )
