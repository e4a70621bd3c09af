"""Compiles a program's files, from the cache or in the worker process."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hetero_lab.compiler import cache, limits
from hetero_lab.compiler.driver import checked_bundle, in_worker
from hetero_lab.compiler.module import Module
from hetero_lab.compiler.target import this_machine
from hetero_lab.compiler.units import CompiledUnit, HostLanguage, Stamp, TranslationUnit
from hetero_lab.core.source import Source


def unit_of(source: Source, language: HostLanguage, search: Sequence[str] = ()) -> TranslationUnit:
    """Reads the files that the source includes. The unit needs nothing more from the disk."""
    bundle = checked_bundle(source, search)
    portable = replace(bundle.listing.source, include_dirs=(), headers=())
    listing = replace(bundle.listing, source=portable)
    return TranslationUnit(replace(bundle, listing=listing), language, tuple(search))


# Only the worker needs what these import, and that takes a while.
def _compile(unit: TranslationUnit, stamp: Stamp, libraries: Sequence[Path], scratch: Path) -> CompiledUnit:
    from hetero_lab.compiler.native import passes

    return passes.compile_unit(unit, stamp, libraries, scratch)


def _device_module(unit: TranslationUnit, libraries: Sequence[Path], scratch: Path) -> Module:
    from hetero_lab.compiler.native import passes

    return passes.device_module(unit, libraries, scratch)


def _key(*parts: object) -> str:
    return cache.key_of_text(ascii((this_machine(), *parts)))


def _state_of(libraries: Sequence[Path]) -> list[tuple[str, int]]:
    return sorted((path.name, path.stat().st_size) for folder in libraries for path in folder.rglob("*.h*"))


def compile_unit(unit: TranslationUnit, stamp: Stamp, libraries: Sequence[Path]) -> CompiledUnit:
    """`libraries` are further folders of headers. Raises `CompileError` or `MachineError`."""
    key = _key(unit, stamp, _state_of(libraries))
    if not (compiled := cache.load(key, CompiledUnit)):
        compiled = in_worker(_compile, unit, stamp, libraries, seconds=limits.PROGRAM_SECONDS)
        cache.store(key, compiled)
        if compiled.module:
            cache.store(_key(unit), compiled.module)
    return compiled


def device_module(unit: TranslationUnit, libraries: Sequence[Path]) -> Module:
    """The kernels of a unit that has compiled, though perhaps on another machine."""
    if not (module := cache.load(_key(unit), Module)):
        module = in_worker(_device_module, unit, libraries, seconds=limits.PROGRAM_SECONDS)
        cache.store(_key(unit), module)
    return module
