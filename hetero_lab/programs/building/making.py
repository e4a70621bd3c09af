"""Compiles a program's files and links them."""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hetero_lab.compiler.native import linking
from hetero_lab.compiler.native.driver import compile_unit, unit_of
from hetero_lab.compiler.units import CompiledUnit, Stamp, TranslationUnit
from hetero_lab.core.diagnostics import CompileError, Diagnostic
from hetero_lab.core.source import Source
from hetero_lab.programs.building import ahead, stamps
from hetero_lab.programs.building.built import Built, load
from hetero_lab.programs.building.doors import built_ahead, include_folders
from hetero_lab.programs.building.sources import Sources, listing_of, units_of

_START = Path(__file__).with_name("start.c")


def compile_all(units: Sequence[TranslationUnit]) -> list[CompiledUnit]:
    """A CompileError has the mistakes of every file."""
    compiled, mistakes = [], list[Diagnostic]()
    for unit in units:
        try:
            compiled.append(compile_unit(unit, stamps.stamp_of(unit), include_folders()))
        except CompileError as error:
            mistakes += error.diagnostics
    if mistakes:
        raise CompileError(dict.fromkeys(mistakes))
    return compiled


def _naming_python() -> bytes:
    """An object that brings in the channel's start, and tells it which Python to run from a shell."""
    letters = "".join(f"\\{byte:03o}" for byte in os.fsencode(sys.executable))
    source = Source(_START.read_text(encoding="ascii"), "cuda", (("PYTHON", f'"{letters}"'),))
    unit = unit_of(source, "c")
    return compile_unit(unit, Stamp("", ""), ()).code


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise CompileError(f"{path} cannot be read: {error.strerror}") from None


def build(sources: Sources, executable: Path, link_options: Sequence[str] = ()) -> Built:
    """Raises CompileError for a mistake in any file, or between them. `link_options` go to the linker."""
    units = units_of(sources)
    compiled = compile_all(units)
    if sys.platform == "win32" and not executable.suffix:
        executable = executable.with_suffix(".exe")
    given = [unit for path in sources.linked for unit in stamps.units_in(_read(path)).values()]
    with tempfile.TemporaryDirectory(prefix="hetero-lab-", ignore_cleanup_errors=True) as scratch:
        inputs = []
        for number, code in enumerate([*(each.code for each in compiled), _naming_python()]):
            inputs.append(Path(scratch, f"{number}.o"))
            inputs[-1].write_bytes(code)
        inputs += [path.absolute() for path in sources.linked]
        words = [*map(str, inputs), *link_options, str(built_ahead(ahead.DOORS))]
        linking.link(words, built_ahead(ahead.RECIPE), executable.absolute(), listing_of([*units, *given]))
    diagnostics = dict.fromkeys(found for each in compiled for found in each.diagnostics)
    return replace(load(executable), diagnostics=tuple(diagnostics))
