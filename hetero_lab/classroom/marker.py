"""The threads that empty the queue. Each drives one limited worker process, here or on a cluster."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable
from typing import cast

from sqlalchemy import select

from hetero_lab.classroom import intake
from hetero_lab.classroom.folder import Folder
from hetero_lab.classroom.gradebook import Gradebook
from hetero_lab.classroom.tables import Submission
from hetero_lab.core.source import Language
from hetero_lab.grading.answer import Answer
from hetero_lab.grading.paper import Paper
from hetero_lab.grading.report import Report

Grade = Callable[[Paper, Answer], Report]

_POLL_SECONDS = 2.0
_FIRST_PAUSE_SECONDS = 2.0
_LONGEST_PAUSE_SECONDS = 60.0
_log = logging.getLogger(__name__)


def answer_of(submission: Submission) -> Answer:
    return Answer(submission.source, cast(Language | None, submission.language), submission.first_line)


class _Retries:
    """Puts failed submissions back in the queue, one at a time while they go on failing."""

    def __init__(self, book: Gradebook) -> None:
        self._book = book
        self._lock = threading.Lock()
        self._failures: Counter[str] = Counter()
        self._pause = self._due = 0.0

    def note(self, submission: Submission, graded: bool) -> None:
        with self._lock:
            if not graded:
                self._failures[submission.receipt] += 1
                self._due = time.monotonic() + max(self._pause, _FIRST_PAUSE_SECONDS)
            elif submission.error:  # what was wrong has been mended, so the others need not wait
                self._failures.pop(submission.receipt, None)
                self._pause = self._due = 0.0

    def queue_one(self) -> bool:
        """The one that has failed least often, so that a broken exercise holds up no other."""
        with self._lock:
            if time.monotonic() < self._due:
                return False
            # What brought the whole service down is left for staff.
            failed = (Submission.state == "error") & (Submission.tries < intake.MAX_TRIES)
            with self._book.reading() as session:
                receipts = session.scalars(
                    select(Submission.receipt).where(failed).order_by(Submission.submitted)
                ).all()
            if not receipts:
                return False
            chosen = min(receipts, key=lambda receipt: self._failures[receipt])
            self._pause = min(max(2 * self._pause, _FIRST_PAUSE_SECONDS), _LONGEST_PAUSE_SECONDS)
            self._due = time.monotonic() + self._pause
            return intake.regrade(self._book, failed & (Submission.receipt == chosen)) > 0


class Marker:
    def __init__(self, folder: Folder, book: Gradebook, grade: Grade) -> None:
        self._folder, self._book, self._grade = folder, book, grade
        self._work, self._stopped = threading.Event(), threading.Event()
        self._retries = _Retries(book)

    def start(self) -> None:
        intake.recover(self._book)
        for _ in range(self._folder.settings.graders):
            threading.Thread(target=self._run, daemon=True).start()

    def stop(self) -> None:
        """What is being graded stays claimed, for the next start to recover."""
        self._stopped.set()
        self._work.set()

    def wake(self) -> None:
        self._work.set()

    def _outcome(self, submission: Submission) -> Report | str:
        try:
            paper = self._folder.exercise(submission.exercise).draw(submission.seed)
            return self._grade(paper, answer_of(submission))
        except Exception as error:  # a faulty exercise or machine is no reason for a student's zero
            _log.exception("Submission %s could not be graded.", submission.receipt)
            return str(error) or repr(error)

    def _run(self) -> None:
        graded: tuple[Submission, Report | str] | None = None
        while not self._stopped.is_set():
            try:
                if graded:
                    intake.finish(self._book, *graded)
                    self._retries.note(graded[0], isinstance(graded[1], Report))
                    graded = None
                self._work.clear()
                if submission := intake.claim(self._book):
                    graded = submission, self._outcome(submission)
                    continue
                if self._retries.queue_one():
                    continue
            except Exception:  # the database is away: keep the grade in hand, and try again
                _log.exception("The queue cannot be reached.")
            self._work.wait(_POLL_SECONDS)
