"""A student's own record of what they have solved: a JSON file for each exercise, format 1.

It is a convenience, and no grade depends on it. So trouble with it never stops an answer's cell.
"""

from contextlib import suppress
from pathlib import Path
from typing import Literal

from hetero_lab.grading.exercise import Exercise, built_in_named
from hetero_lab.grading.report import Report
from hetero_lab.grading.stored import ExerciseError, NewerFormat, Recorded, from_json
from hetero_lab.grading.user_data import save, user_folder


class Practice(Recorded):
    format: Literal[1] = 1
    exercise: str
    title: str = ""
    attempts: int = 0
    best: float = 0
    """The highest score so far."""
    starters: tuple[str, ...] = ()
    """The `%exercise` cells that have had a starter inserted, so that running one again adds no second."""
    built_in: bool | None = None
    """Whether the attempts were at the built-in exercise of this name. None where that was not noted."""


def _is_built_in(exercise: str, title: str) -> bool:
    """The title tells a class's own exercise from one that ships under its name, even in a handout."""
    folder = built_in_named(exercise)
    return folder is not None and folder.name == exercise and Exercise(folder).spec.title == title


def _of_built_in(record: Practice) -> bool:
    if record.built_in is None:
        return _is_built_in(record.exercise, record.title)
    return record.built_in


def _file(exercise: str) -> Path:
    return user_folder() / "progress" / f"{exercise}.json"


def _stored(exercise: str) -> Practice:
    """Raises OSError for a file that is there but cannot be read just now, so that it is not written over."""
    try:
        return from_json(Practice, _file(exercise).read_bytes(), str(_file(exercise)))
    except NewerFormat:
        raise
    except (FileNotFoundError, ExerciseError):
        return Practice(exercise=exercise)


def standing(exercise: str) -> Practice:
    """A damaged file counts as none. Raises NewerFormat."""
    try:
        return _stored(exercise)
    except OSError:
        return Practice(exercise=exercise)


def standings() -> dict[str, Practice]:
    """By name. A class's own exercise never has the key of a built-in one."""
    found = {}
    for record in (standing(path.stem) for path in sorted(user_folder().glob("progress/*.json"))):
        hides = record.attempts and built_in_named(record.exercise) and not _of_built_in(record)
        found[f"own {record.exercise}" if hides else record.exercise] = record
    return found


def note_attempt(report: Report) -> None:
    with suppress(OSError, NewerFormat, ExerciseError):
        stem, built_in = report.exercise, _is_built_in(report.exercise, report.title)
        if (old := _stored(stem)).attempts and _of_built_in(old) != built_in:
            old = _stored(stem := f"{stem}.other")
        changes = {
            "exercise": report.exercise,
            "title": report.title,
            "built_in": built_in,
            "attempts": old.attempts + 1,
            "best": max(old.best, report.score),
        }
        save(_file(stem), old.model_copy(update=changes))


def note_starter(exercise: str, place: str) -> bool:
    """Whether this is the first starter for that place."""
    with suppress(OSError, NewerFormat):
        if place in (old := _stored(exercise)).starters:
            return False
        save(_file(exercise), old.model_copy(update={"starters": (*old.starters[-49:], place)}))
    return True
