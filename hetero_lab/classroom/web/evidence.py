"""What staff see of a submission besides its checklist. It is drawn again from the source and the seed."""

import logging
from dataclasses import dataclass

from hetero_lab.classroom.folder import Folder
from hetero_lab.classroom.marker import answer_of
from hetero_lab.classroom.tables import Submission
from hetero_lab.core.errors import MachineError
from hetero_lab.grading import grader
from hetero_lab.grading.report import Picture, Report
from hetero_lab.grading.stored import ExerciseError
from hetero_lab.views.grades.exhibits import Titled, pictures

_VIEWS = ("memory", "work_items", "timeline", "profile")


@dataclass(frozen=True)
class Showing:
    report: Report | None
    pictures: list[Titled]
    """The first is the one that the grader chose."""
    outdated: bool = False
    """The exercise has changed since it was graded."""
    revealed: bool = False
    """The report shows the hidden cases, since one of them is the cause."""


def evidence(folder: Folder, submission: Submission) -> Showing:
    if not submission.report:
        return Showing(None, [])
    report, answer = Report.from_json(submission.report), answer_of(submission)
    try:
        paper = folder.exercise(submission.exercise).draw(submission.seed).revealed()
        if paper.revision != report.revision:
            return Showing(report, [], outdated=True)
        if revealed := bool(report.failure and report.failure.reason == "hidden"):
            report = grader.grade(paper, answer)
        place = report.failure.picture if report.failure else Picture(case=0, launch=0)
        views = sorted(_VIEWS, key=lambda view: view != (place and place.view))
        return Showing(report, pictures(paper, answer, place, views) if place else [], revealed=revealed)
    except (ExerciseError, MachineError, LookupError, ValueError):
        logging.getLogger(__name__).exception("Submission %s has no pictures.", submission.receipt)
        return Showing(report, [])
