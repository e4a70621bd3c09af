"""Compiles a file for the host and for the device, side by side. This runs in the worker process."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from hetero_lab.compiler import messages, pipeline, toolchain
from hetero_lab.compiler.llvm.assembly import Assembly
from hetero_lab.compiler.llvm.debug import Debug
from hetero_lab.compiler.module import Module
from hetero_lab.compiler.native import passes, wording
from hetero_lab.compiler.native.records import CompiledUnit, Stamp, TranslationUnit
from hetero_lab.compiler.places import Places
from hetero_lab.compiler.toolchain import Ending
from hetero_lab.core.diagnostics import CompileError, Diagnostic

_MANAGED = ', section "hl_managed"'
"""clang knows `__managed__` only in HIP, so our header marks it."""


def _diagnostics(unit: TranslationUnit, ending: Ending) -> tuple[Diagnostic, ...]:
    """Raises CompileError if there are errors among them."""
    listing = unit.bundle.listing
    found = wording.improve(messages.parse(ending.printed, Places(listing)), listing)
    if ending.status:
        raise CompileError(found or f"clang failed: {ending.printed[:500]}")
    return tuple(found)


def device_module(unit: TranslationUnit, libraries: Sequence[Path], scratch: Path) -> Module:
    ending = passes.run(unit, "device", ["-emit-llvm"], scratch, libraries=libraries)
    diagnostics = _diagnostics(unit, ending)
    assembly = Assembly(toolchain.text_of(ending.output))
    marked = {name for name in assembly.names("@") if _MANAGED in assembly.definitions[name]}
    module = pipeline.module_of(assembly, Debug(assembly, Places(unit.bundle.listing)), "", diagnostics)
    managed = frozenset(name for name, variable in module.variables.items() if variable.symbol in marked)
    return replace(module, managed=managed)


def compile_unit(
    unit: TranslationUnit, stamp: Stamp, libraries: Sequence[Path], scratch: Path
) -> CompiledUnit:
    (on_host := scratch / "host").mkdir()
    with ThreadPoolExecutor(1) as pool:
        host = pool.submit(passes.run, unit, "host", ["-emit-obj"], on_host, libraries=libraries, stamp=stamp)
        try:
            module = device_module(unit, libraries, scratch) if unit.language == "cuda" else None
        except CompileError:
            _diagnostics(unit, host.result())  # the same mistakes, with no echo from the device's side
            raise
    found = (*_diagnostics(unit, host.result()), *(module.diagnostics if module else ()))
    return CompiledUnit(host.result().output, module, tuple(dict.fromkeys(found)))
