"""A handout, formats 1 and 2: an exercise's task and public cases as one file, with no code to run.

It is NumPy's .npz: `manifest` holds JSON as bytes, and the other members are the arrays that it names.
"""

import io
import json
import os
import zipfile
import zlib
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from hetero_lab.core.errors import LaunchError
from hetero_lab.core.images import Image, Sampler
from hetero_lab.core.languages import SUFFIXES
from hetero_lab.grading.exercise import (
    BUILT_IN,
    NAME,
    Exercise,
    ambiguous,
    built_in_folder,
    built_in_named,
    find,
    folders_in,
    holds_exercises,
    usual_spelling,
)
from hetero_lab.grading.hub_client import has_own, joined, own_handout, titles_in_class
from hetero_lab.grading.paper import Case, Expected, Paper
from hetero_lab.grading.spec import Rules
from hetero_lab.grading.stored import ExerciseError, Stored, from_json

SUFFIX = ".handout"
_MAX_BYTES = 1 << 30


class _StoredExpected(Stored):
    values: str
    allowed: str
    poisoned: bool


class _StoredCase(Stored):
    title: str
    measured: bool
    sizes: dict[str, int | float | str]
    values: dict[str, Any]
    expected: dict[str, _StoredExpected]
    shuffle: int | None


class _Manifest(Stored):
    format: Literal[1, 2]
    """2 if its budgets count compiled code, so that a release which cannot do that asks for an upgrade."""
    name: Annotated[str, Field(pattern=f"^{NAME.pattern}$")]
    revision: str
    rules: Rules
    task: str
    starters: dict[str, str]
    harnesses: dict[str, str]
    cases: Annotated[tuple[_StoredCase, ...], Field(min_length=1)]


def write_handout(paper: Paper) -> bytes:
    """Hidden cases and the seed are left out, whatever the paper holds."""
    arrays: dict[str, Any] = {}

    def member(array: Any) -> str:
        arrays[key := f"array{len(arrays)}"] = array
        return key

    def encoded(value: Any) -> Any:
        if isinstance(value, Image):
            return {"image": {**vars(value), "pixels": member(value.pixels)}}
        if isinstance(value, Sampler):
            return {"sampler": asdict(value)}
        return {"array": member(value)} if isinstance(value, np.ndarray) else value

    cases = tuple(
        _StoredCase(
            title=case.title,
            measured=case.measured,
            sizes=case.sizes,
            values={name: encoded(value) for name, value in case.values.items()},
            expected={
                name: _StoredExpected(
                    values=member(it.values), allowed=member(it.allowed), poisoned=it.poisoned
                )
                for name, it in case.expected.items()
            },
            shuffle=case.shuffle,
        )
        for case in paper.public().cases
    )
    texts = {"name": paper.name, "revision": paper.revision, "task": paper.task}
    sources = {"starters": paper.starters, "harnesses": paper.harnesses}
    version = 2 if paper.rules.counters == "compiled" else 1
    manifest = _Manifest.model_validate(
        {"format": version, **texts, **sources, "rules": paper.rules, "cases": cases}
    )
    # A release without these keys refuses them, so only a handout that needs one has it.
    unused = {key for key in ("allow_races", "forbid_warnings") if not getattr(paper.rules, key)}
    unused |= {"counters"} if version == 1 else set()
    dumped = manifest.model_dump(exclude={"rules": unused})
    file = io.BytesIO()
    np.savez_compressed(file, manifest=np.frombuffer(json.dumps(dumped).encode(), np.uint8), **arrays)
    return file.getvalue()


def _decoded(value: Any, arrays: Any) -> Any:
    match value:
        case {"array": str(key)}:
            return arrays[key]
        case {"image": dict(settings)}:
            return Image(**settings | {"pixels": arrays[settings["pixels"]]})
        case {"sampler": dict(settings)}:
            return Sampler(**settings)
    return tuple(value) if isinstance(value, list) else value


def read_handout(data: bytes, what: str = "the handout") -> Paper:
    try:
        if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()) > _MAX_BYTES:
            raise ExerciseError(f"{what} unpacks to more than {_MAX_BYTES >> 20:,} MiB, which is the limit.")
        with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
            manifest = from_json(_Manifest, arrays["manifest"].tobytes(), what)
            cases = tuple(
                Case(
                    case.title,
                    False,
                    case.measured,
                    case.sizes,
                    {name: _decoded(value, arrays) for name, value in case.values.items()},
                    {
                        name: Expected(arrays[it.values], arrays[it.allowed], it.poisoned)
                        for name, it in case.expected.items()
                    },
                    case.shuffle,
                )
                for case in manifest.cases
            )
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError, LaunchError):
        raise ExerciseError(f"{what} is damaged, or is no handout. Download it again.") from None
    starters, harnesses = (
        {language: texts[language] for language in SUFFIXES if language in texts}
        for texts in (manifest.starters, manifest.harnesses)
    )
    return Paper(
        manifest.name, manifest.revision, None, manifest.rules, manifest.task, starters, harnesses, cases
    )


def _handout_here(name: str) -> bool:
    return os.path.isfile(f"{name}{SUFFIX}")


def hidden_built_ins() -> set[str]:
    """The built-in exercises whose bare names do not lead to them here."""
    folders, titles = folders_in(built_in_folder()), titles_in_class()
    return {
        name
        for name, folder in ((it.name, it) for it in folders)
        if _handout_here(name)
        or has_own(name)
        or (holds_exercises(name) and not folder.samefile(name))
        or (name in titles and titles[name] != Exercise(folder).spec.title)
    }


def find_paper(name: str | PathLike[str], seed: int | None = None, practising: bool = False) -> Paper:
    """From the first that there is of: a folder, a handout, the class's own exercise, and a built-in one.

    A handout here hides a built-in exercise only from one who is `practising`, and so marks nobody else.
    """
    if isinstance(name, str) and name.startswith(BUILT_IN):
        return find(name).draw(seed)
    if isinstance(name, str) and not practising and built_in_named(name) and _handout_here(name):
        raise ambiguous(name, "handout", f"{name}{SUFFIX}")
    if isinstance(name, str | PathLike):
        path = f"{os.path.expanduser(name).removesuffix(SUFFIX)}{SUFFIX}"
        if os.path.isfile(path) and not os.path.isfile(
            os.path.join(os.path.expanduser(name), "exercise.toml")
        ):
            if seed is not None:
                raise ExerciseError(f"the cases of {path} are fixed, so it takes no seed.")
            return read_handout(Path(path).read_bytes(), path)
    if isinstance(name, str) and not os.path.exists(os.path.join(name, "exercise.toml")):
        if built_in_named(name):
            if data := own_handout(usual_spelling(name)):
                if seed is not None:
                    raise ExerciseError(f"the cases of your class's {name} are fixed, so it takes no seed.")
                return read_handout(data, f"the exercise {name}")
        elif NAME.fullmatch(name) and seed is None and (member := joined()):
            return read_handout(member.handout(name), f"the exercise {name}")
    return find(name).draw(seed)
