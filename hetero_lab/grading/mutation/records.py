"""equivalent.toml, format 1: the mutants that a teacher has found to be as right as the solution.

It is a file of its own, so that it is no part of an exercise's revision, starters or handout.
"""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from hetero_lab.core.source import Language
from hetero_lab.grading.exercise import read_toml
from hetero_lab.grading.mutation.mutants import Mutant, key_of
from hetero_lab.grading.stored import Stored

FILE = "equivalent.toml"

_Words = Annotated[str, Field(pattern=r"\S")]


class Equivalents(Stored):
    changes: Annotated[tuple[_Words, ...], Field(min_length=1)]
    reason: _Words
    languages: Annotated[tuple[Language, ...], Field(min_length=1)] | None = None

    def covers(self, change: str, mutant: Mutant) -> bool:
        in_language = self.languages is None or mutant.language in self.languages
        return in_language and key_of(change) == key_of(mutant.change)


class _EquivalentFile(Stored):
    format: Literal[1]
    mutant: tuple[Equivalents, ...] = ()


def read(folder: Path) -> tuple[Equivalents, ...]:
    return read_toml(_EquivalentFile, folder / FILE).mutant if (folder / FILE).exists() else ()
