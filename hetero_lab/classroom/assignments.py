"""Releasing, changing and withdrawing assignments."""

import shutil
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from hetero_lab.classroom import accounts
from hetero_lab.classroom.folder import ClassError, Folder
from hetero_lab.classroom.gradebook import Gradebook, assignment_in, rescale_overrides
from hetero_lab.classroom.standings import Standings
from hetero_lab.classroom.tables import Assignment, Extension, Override, Person, Submission, Task
from hetero_lab.grading.exercise import NAME, Exercise, folders_in
from hetero_lab.grading.notebooks import key
from hetero_lab.views.text import count

_EXAM_ATTEMPTS = 3
_NAMED = 8


class StillOpen(ClassError):
    """Publishing now would show grades to students who can still use them."""

    def __init__(self, title: str, working: Sequence[Person]) -> None:
        names = ", ".join(it.login for it in working[:_NAMED]) + " and others" * (len(working) > _NAMED)
        self.warning = (
            f"{count(len(working), 'student')} can still submit to {title}: {names}. "
            "Publishing shows every grade and its feedback at once, and each new one as it is made."
        )
        super().__init__(f"{self.warning} Wait until it closes, or add --even-if-open.")


def release(
    folder: Folder,
    book: Gradebook,
    name: str,
    exercises: Sequence[Exercise],
    exam: bool = False,
    even_if_open: bool = False,
    **rules: Any,
) -> Assignment:
    """Makes it, or changes only what is given. A private exercise is copied in, over any earlier version.

    One that the class has already is meant where a built-in one has its name.
    """
    if not NAME.fullmatch(name):
        raise ClassError(
            f"{name!r} cannot be an assignment's name. Use small letters, digits and -, and --title."
        )
    private = [exercise for exercise in exercises if not exercise.built_in]
    for exercise in private:
        exercise.draw()
    own = {key(path.name): path for path in folders_in(folder.exercises)}
    exercises = [Exercise(own[it.name]) if it.built_in and it.name in own else it for it in exercises]
    with tempfile.TemporaryDirectory(dir=folder.path) as spare:
        for exercise in private:
            shutil.copytree(exercise.folder, Path(spare, exercise.name), ignore=shutil.ignore_patterns(".*"))
        with ExitStack() as undo:
            with book.writing() as session:
                old = session.get(Assignment, name)
                guarded = old and old.withheld and not even_if_open
                if exam:
                    attempts = (old and old.attempts) or _EXAM_ATTEMPTS
                    rules = {"attempts": attempts, "hints": False, "withheld": True} | rules
                assignment = _record(session, name, exercises, rules)
                if guarded and not assignment.withheld:
                    _check_over(session, assignment)
                for exercise in private:
                    if (target := folder.exercises / exercise.name).exists():
                        undo.callback(target.rename(Path(spare, f"{exercise.name}.old")).rename, target)
                    undo.callback(shutil.rmtree, Path(spare, exercise.name).rename(target))
                if folder.settings.accounts:
                    accounts.secure(folder)
            undo.pop_all()  # the gradebook has the new version too
    return assignment


def publish(book: Gradebook, name: str, even_if_open: bool = False) -> None:
    with book.writing() as session:
        if (assignment := assignment_in(session, name)).withheld and not even_if_open:
            _check_over(session, assignment)
        assignment.withheld = False


def _check_over(session: Session, assignment: Assignment) -> None:
    if working := Standings(session).still_working(assignment, time.time()):
        raise StillOpen(assignment.title, working)


def withdraw(book: Gradebook, name: str) -> None:
    """Its private exercises stay in the class's folder, where they may be the teacher's only copies."""
    with book.writing() as session:
        assignment = assignment_in(session, name)
        _set_tasks(session, assignment, ())
        session.execute(delete(Extension).where(Extension.assignment == name))
        session.delete(assignment)


def _record(session: Session, name: str, exercises: Sequence[Exercise], rules: dict[str, Any]) -> Assignment:
    if session.get(Assignment, name) or not exercises:
        assignment = assignment_in(session, name)
    else:
        session.add(assignment := Assignment(name=name, title=name, opens=time.time(), tasks=[]))
    for rule, value in rules.items():
        setattr(assignment, rule, value)
    if exercises:
        _set_tasks(session, assignment, exercises)
    session.flush()
    if assignment.due is not None and assignment.due <= assignment.opens:
        raise ClassError(f"{name} would be due before it opens. Give an earlier --opens or a later --due.")
    if assignment.due is None and assignment.late_days:
        raise ClassError("work can only be late with a due date. Give --due, or --late-days 0.")
    if rules.get("late_penalty") and not assignment.late_days:
        raise ClassError("no late work is taken, so a penalty would never apply. Give --late-days too.")
    return assignment


def _clear(session: Session, task: Task) -> None:
    """Before a task goes. What staff submitted to try it goes with it, and a student's work never does."""
    students = select(Person.login).where(Person.role == "student")
    for table in (Submission, Override):
        own = table.exercise == task.exercise
        if session.scalar(select(table.login).where(own, table.login.in_(students)).limit(1)):
            raise ClassError(
                f"{task.exercise} has students' submissions or grades, so it must stay in {task.assignment}."
            )
        session.execute(delete(table).where(own))


def _set_tasks(session: Session, assignment: Assignment, exercises: Sequence[Exercise]) -> None:
    for task in assignment.tasks:
        if task.exercise not in (exercise.name for exercise in exercises):
            _clear(session, task)
    known, tasks = {key(task.exercise): task for task in session.scalars(select(Task))}, []
    for position, exercise in enumerate(exercises):
        task = known.setdefault(key(exercise.name), Task(exercise=exercise.name, assignment=assignment.name))
        if (task.assignment, task.exercise) != (assignment.name, exercise.name):
            raise ClassError(
                f"{task.exercise} is already in {task.assignment}. To set it again, copy it under another "
                f"name: hetero-lab exercise new NAME --like {exercise.folder}"
            )
        rules = exercise.spec.rules
        if task.points and task.points != rules.total_points:
            rescale_overrides(session, task, rules.total_points)
        task.position, task.title, task.points = position, rules.title, rules.total_points
        tasks.append(task)
    assignment.tasks = tasks
