"""The order in which a student first ran each answer to an exercise. It outlives a restart of the kernel."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Literal

from hetero_lab.grading.notebooks import key
from hetero_lab.grading.stored import ExerciseError, NewerFormat, Recorded, from_json
from hetero_lab.grading.user_data import save, user_folder

_KEPT = 2000


class _Drafts(Recorded):
    format: Literal[1] = 1
    sha256: tuple[str, ...] = ()


def digest(text: str) -> str:
    """As a receipt has it."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _file(exercise: str) -> Path:
    return user_folder() / "drafts" / f"{digest(key(exercise))[:32]}.json"


def _read(exercise: str) -> tuple[str, ...]:
    try:
        return from_json(_Drafts, _file(exercise).read_bytes(), "the drafts").sha256
    except NewerFormat:
        raise
    except (OSError, ExerciseError):
        return ()


def note(exercise: str, text: str) -> None:
    """A full disk must not keep a student from working."""
    with suppress(OSError, NewerFormat):
        if digest(text) not in (known := _read(exercise)):
            save(_file(exercise), _Drafts(sha256=(*known[-_KEPT:], digest(text))))


def came_before(exercise: str, text: str, sha256: str) -> bool:
    """Whether `text` is known to be older than the answer that has this digest."""
    with suppress(ValueError, NewerFormat):
        known = _read(exercise)
        return known.index(digest(text)) < known.index(sha256)
    return False
