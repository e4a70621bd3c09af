"""An exercise's folder."""

import hashlib
import os
import re
import secrets
import tomllib
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cached_property
from numbers import Integral
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from hetero_lab.core.languages import SUFFIXES
from hetero_lab.core.source import Language
from hetero_lab.core.text import file_text
from hetero_lab.grading.arithmetic import BadArithmetic
from hetero_lab.grading.drawing import Problem, draw_case, generator, reference_of
from hetero_lab.grading.paper import Case, Paper
from hetero_lab.grading.spec import Spec
from hetero_lab.grading.starters import starter_from
from hetero_lab.grading.stored import ExerciseError, Model, validated

NAME = re.compile(r"[a-z0-9]+([-_][a-z0-9]+)*")
MAX_SEED = 2**53 - 1
"""The largest whole number that every reader of JSON keeps."""

_PACKAGE = Path(__file__).parent.parent


def read_text(path: Path) -> str:
    return file_text(path, ExerciseError)


def _from_toml(model: type[Model], text: str, path: Path) -> Model:
    try:
        return validated(model, tomllib.loads(text), str(path))
    except tomllib.TOMLDecodeError as error:
        raise ExerciseError(f"{path} is not valid TOML: {error}.") from None


def read_toml(model: type[Model], path: Path) -> Model:
    return _from_toml(model, read_text(path), path)


def checked_name(folder: Path) -> str:
    if not NAME.fullmatch(name := folder.resolve().name):
        raise ExerciseError(
            f"an exercise has its folder's name, and {name!r} cannot be one. Use small letters, digits and -."
        )
    return name


def checked_seed(seed: int | None) -> int:
    """A fresh one for None."""
    if seed is None:
        return secrets.randbelow(10**11)  # a spreadsheet would round a longer one
    if isinstance(seed, bool) or not isinstance(seed, Integral) or not 0 <= seed <= MAX_SEED:
        raise ExerciseError(f"the seed must be a whole number from 0 to {MAX_SEED:,}, not {seed!r}.")
    return int(seed)


class Exercise:
    """Making one reads and checks its files. Only `draw` runs its problem.py."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.name = folder, checked_name(folder)
        path = folder / "exercise.toml"
        settings = read_text(path)
        self.spec = _from_toml(Spec, settings, path)
        self.task = read_text(folder / "task.md")
        self.solutions, self.harnesses = self._sources("solution"), self._sources("harness")
        if not self.solutions:
            raise ExerciseError(f"{folder} needs {' or '.join(f'solution{it}' for it in SUFFIXES.values())}.")
        self.starters = {
            language: starter_from(text, str(folder / f"solution{SUFFIXES[language]}"))
            for language, text in self.solutions.items()
        }
        self._python = read_text(folder / "problem.py")
        deciding = ascii((settings, self._python, self.harnesses))
        self.revision = hashlib.sha256(deciding.encode()).hexdigest()[:16]

    def _sources(self, stem: str) -> dict[Language, str]:
        paths = {language: self.folder / f"{stem}{suffix}" for language, suffix in SUFFIXES.items()}
        return {language: read_text(path) for language, path in paths.items() if path.exists()}

    @property
    def built_in(self) -> bool:
        return self.folder.resolve().parent == built_in_folder().resolve()

    @cached_property
    def _problem(self) -> Problem:
        return Problem(self.folder / "problem.py", self._python)

    def draw(self, seed: int | None = None) -> Paper:
        seed, rules = checked_seed(seed), self.spec.rules
        specs = sorted(self.spec.cases, key=lambda case: case.hidden)
        try:
            # Every other case shuffles its warps, so that no answer can lean on their usual order.
            cases = tuple(
                draw_case(self._problem, rules, spec, generator(seed, index), shuffled=index % 2 == 1)
                for index, spec in enumerate(specs)
            )
        except BadArithmetic as error:
            raise ExerciseError(f"{self.folder / 'exercise.toml'}: in an output's terms, {error}.") from None
        return Paper(self.name, self.revision, seed, rules, self.task, self.starters, self.harnesses, cases)

    def reference(self, case: Case, changed: dict[str, Any]) -> dict[str, NDArray[Any]]:
        """The right outputs of a case, had some of its inputs been these."""
        return reference_of(self._problem, self.spec.rules, case.sizes | case.inputs | changed)


def built_in_folder() -> Path:
    """A wheel has the exercises inside the package, and a checkout has them beside it."""
    return _PACKAGE / "exercises" if (_PACKAGE / "exercises").is_dir() else _PACKAGE.parent / "exercises"


def folders_in(folder: Path) -> list[Path]:
    return sorted(path.parent for path in folder.glob("*/exercise.toml"))


def exercises_in(folder: Path) -> list[Exercise]:
    """In the course's order."""
    return sorted(map(Exercise, folders_in(folder)), key=lambda exercise: exercise.spec.order)


def usual_spelling(name: str) -> str:
    return name.strip().lower().replace("_", "-")


def built_in_named(name: str) -> Path | None:
    """The folder of the built-in exercise that has this name, whether or not another hides it."""
    return next((it for it in folders_in(built_in_folder()) if it.name == usual_spelling(name)), None)


def find(name: str | PathLike[str]) -> Exercise:
    """Any exercise by its folder's path, or else a built-in one by its name."""
    if not isinstance(name, str | PathLike):
        raise ExerciseError(f"an exercise is given by its name or folder, not by {type(name).__name__}.")
    if isinstance(name, str) and (built_in := built_in_named(name)):
        return Exercise(Path(name) if Path(name, "exercise.toml").is_file() else built_in)
    text = fspath(name)
    if len(text) > 250 or "\n" in text:
        raise ExerciseError("the exercise's name comes first, and then the source.")
    if ((folder := Path(os.path.expanduser(text))) / "exercise.toml").is_file():
        return Exercise(folder)
    if (folder.is_file() and folder.suffix == ".handout") or any(folder.glob("*.handout")):
        raise ExerciseError(
            f"{text} {'has handouts, and each' if folder.is_dir() else 'is a handout, which'} holds only an "
            "exercise's public cases, for students. Give the folder that it was made from."
        )
    if folder.is_dir():
        raise ExerciseError(f"the folder {text} is not an exercise: it has no exercise.toml.")
    close = get_close_matches(text, [it.name for it in folders_in(built_in_folder())], 1)
    hint = f"Did you mean {close[0]}?" if close else "`%exercise` or `hetero-lab exercise list` lists them."
    raise ExerciseError(f"there is no exercise or folder {text!r}. {hint}")


def _refuse_a_planted_folder(name: str, handed_in: Sequence[Path]) -> None:
    """A folder that a student named after a built-in exercise would have its problem.py run."""
    built_in, folder = built_in_named(name), Path.cwd() / name
    if not built_in or not (folders_in(folder) or (folder / "exercise.toml").exists()):
        return
    paths = [path.resolve() for path in handed_in]
    within = any(folder.is_relative_to(path) or path.is_relative_to(folder) for path in paths)
    # One archive or folder beside it holds the hand-ins. With more, or a loose file, they were unpacked here.
    beside = [path for path in paths if path.parent == folder.parent]
    loose = len(beside) > 1 or any(not path.is_dir() and path.suffix.lower() != ".zip" for path in beside)
    if (within or loose) and not folder.samefile(built_in):
        raise ExerciseError(
            f"{name} is both a built-in exercise and a folder among the files that were handed in. "
            f"Write ./{name} if that folder is yours, or work in another place for the built-in one."
        )


def find_all(*lists: str, handed_in: Sequence[Path] = ()) -> list[Exercise]:
    """From names and folders with commas between them. A folder may also be one that holds exercises."""
    found: dict[str, Exercise] = {}
    parts = (part for names in lists for part in ([names] if os.path.isdir(names) else names.split(",")))
    for name in filter(None, map(str.strip, parts)):
        folder = Path(os.path.expanduser(name))
        _refuse_a_planted_folder(name, handed_in)
        for exercise in exercises_in(folder) or [find(name)]:
            first = found.setdefault(exercise.name, exercise)
            if first.folder.resolve() != exercise.folder.resolve():
                raise ExerciseError(f"{first.folder} and {exercise.folder} have the same name. Rename one.")
    if not found:
        raise ExerciseError("name at least one exercise.")
    return list(found.values())
