"""A source and its options, as users give them."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from hetero_lab import compiler
from hetero_lab.core.diagnostics import CompileError
from hetero_lab.core.languages import LANGUAGES, NAMES_IN_WORDS, SUFFIXES
from hetero_lab.core.source import Language
from hetero_lab.core.text import file_text, with_newlines
from hetero_lab.core.types import CUDA_NAMES

StrPath = str | os.PathLike[str]


def c_text(value: object) -> str:
    """A macro's value or a template's argument, as C spells it."""
    if isinstance(value, bool | np.bool_):
        return str(int(value))
    if value is int or value is float:
        return value.__name__
    if isinstance(value, np.dtype) or (isinstance(value, type) and issubclass(value, np.generic)):
        return CUDA_NAMES.get(np.dtype(value).name, np.dtype(value).name)
    return "1" if value is None else str(value)


def language_of(text: str, lang: str | None, suffix: str = "") -> Language:
    """A file's `suffix` decides where the text shows nothing, as when its kernels are all included."""
    for language in LANGUAGES:
        if isinstance(lang, str) and lang.lower() == language:
            return language
    if lang is not None:
        raise CompileError(f"there is no language {lang!r}. Choose {NAMES_IN_WORDS}.")
    by_suffix = (name for name, own in SUFFIXES.items() if own == suffix.lower())
    return compiler.detect_language(text, next(by_suffix, compiler.DEFAULT_LANGUAGE))


def checked_defines(defines: Mapping[str, object]) -> tuple[tuple[str, str], ...]:
    if not isinstance(defines, Mapping):
        raise CompileError(f'defines must be a dict, such as {{"TILE": 16}}, not {defines!r}.')
    for name, value in defines.items():
        if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z_]\w*(\([\w ,.]*\))?", name):
            raise CompileError(f"{name!r} cannot be a macro's name. Use letters, digits and _, as in TILE.")
        if re.search(r"[\n\0]", with_newlines(c_text(value))):
            raise CompileError(f"the value of the macro {name} must be one line.")
    return tuple((name, c_text(value)) for name, value in defines.items())


def checked_folders(folders: Iterable[StrPath] | StrPath) -> tuple[str, ...]:
    given = list(folders) if isinstance(folders, Iterable) and not isinstance(folders, str) else [folders]
    if not all(isinstance(folder, str | os.PathLike) for folder in given):
        raise CompileError(f"include_dirs takes a folder or a list of folders, not {folders!r}.")
    paths = [Path(os.path.expanduser(folder)).resolve() for folder in given]
    for path in paths:
        if not path.is_dir():
            raise CompileError(f"the include folder {path} does not exist.")
    return tuple(dict.fromkeys(map(str, paths)))


def read_source(path: Path) -> str:
    return file_text(path, CompileError)
