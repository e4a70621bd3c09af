"""All that a student is told passes through here, so that what is withheld stays so."""

import time

from hetero_lab.classroom.folder import Folder
from hetero_lab.classroom.standings import WAITING, Standing, Standings
from hetero_lab.classroom.tables import Assignment, Person, Submission
from hetero_lab.grading.receipts import History, Receipt, Sheet, Work
from hetero_lab.grading.report import Report
from hetero_lab.views.text import count


def terms(folder: Folder, assignment: Assignment, due: float | None) -> tuple[str, ...]:
    extended = " (extended)" * (due != assignment.due)
    penalty = f"at {assignment.late_penalty:g}% a day" if assignment.late_penalty else "with no penalty"
    words = (
        assignment.opens > time.time() and f"opens {folder.when(assignment.opens)}",
        f"due {folder.when(due)}{extended}" if due else "no due date",
        assignment.late_days and f"up to {count(assignment.late_days, 'day')} late {penalty}",
        assignment.attempts and f"{count(assignment.attempts, 'attempt')} for each exercise",
        f"the {assignment.counts} attempt counts",
        not assignment.hints and "no hints",
        assignment.withheld and "grades withheld",
    )
    return tuple(word for word in words if isinstance(word, str))


def receipt(folder: Folder, standing: Standing, submission: Submission, report: str | None = None) -> Receipt:
    assignment, grade = standing.assignment, None
    # Even how long grading takes would tell something.
    state = (
        "withheld" if assignment.withheld else "waiting" if submission.state in WAITING else submission.state
    )
    if submission.state == "error" and submission.score is None:  # there is no grade to withhold
        state = "error"
    if state == "graded" and report:
        grade = Report.from_json(report)
        grade = grade.model_copy(update={"seed": None, "hints": grade.hints if assignment.hints else ()})
    return Receipt(
        id=submission.receipt,
        login=submission.login,
        exercise=submission.exercise,
        attempt=submission.attempt,
        attempts_left=standing.attempts_left,
        submitted=folder.local(submission.submitted),
        submitted_text=folder.when(submission.submitted),
        sha256=submission.sha256,
        days_late=standing.days_late(submission.submitted),
        after_closing=standing.after_closing(submission),
        latest_attempt=len(standing.submissions),
        state=state,  # type: ignore[arg-type]
        points=standing.earned(submission) if state == "graded" else None,
        max_points=standing.task.points,
        report=grade,
    )


def _work(folder: Folder, standing: Standing) -> Work:
    shown = not standing.assignment.withheld
    return Work(
        exercise=standing.task.exercise,
        title=standing.task.title,
        points=standing.points if shown else None,
        max_points=standing.task.points,
        comment=standing.override.comment if shown and standing.override else "",
        receipts=tuple(receipt(folder, standing, submission) for submission in standing.submissions),
    )


def _sheet(folder: Folder, assignment: Assignment, own: list[Standing]) -> Sheet:
    due = own[0].due
    return Sheet(
        name=assignment.name,
        title=assignment.title,
        opens=folder.local(assignment.opens),
        due=folder.local(due) if due else None,
        terms=terms(folder, assignment, due),
        attempts=assignment.attempts,
        counts=assignment.counts,
        work=tuple(_work(folder, it) for it in own),
    )


def history(folder: Folder, standings: Standings, person: Person) -> History:
    visible = (it for it in standings.assignments if person.staff or it.opens <= time.time())
    sheets = tuple(_sheet(folder, it, standings.of(person, it)) for it in visible)
    return History(title=folder.settings.title, login=person.login, assignments=sheets)
