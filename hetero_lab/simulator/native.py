"""Loads the engine."""

import itertools
import os
from functools import cache
from typing import Any

import cffi

from hetero_lab.core.errors import MachineError
from hetero_lab.simulator.engine import build

ffi = cffi.FFI()
ffi.cdef((build.HERE / "api.h").read_text(encoding="utf-8"))


@cache
def engine() -> Any:
    """The library, with the functions and constants of api.h. Tests choose a variant by HETERO_LAB_ENGINE."""
    chosen = os.environ.get("HETERO_LAB_ENGINE")
    path = build.library(chosen or "baseline")
    if not path.exists():
        raise MachineError(
            f"The simulator's engine is missing: there is no {path}. "
            "Install hetero-lab again, or run `make lab` in its folder."
        )
    library: Any = ffi.dlopen(str(path))
    if not chosen and library.hl_has_avx2():
        return ffi.dlopen(str(build.library("avx2")))
    return library


@cache
def opcodes() -> dict[str, int]:
    names = itertools.takewhile(bool, map(engine().hl_opcode_name, itertools.count()))
    return {ffi.string(name).decode(): op for op, name in enumerate(names)}  # type: ignore[union-attr]


@cache
def constant(prefix: str, name: str) -> int:
    """The value of an enumerator in api.h: `constant("SCOPE", "warp")`."""
    return int(getattr(engine(), f"{prefix}_{name.upper()}"))


@cache
def name_of(enum: str, value: int) -> str:
    """An enumerator's name without its prefix: `name_of("Scope", 0)` is "warp"."""
    return str(ffi.typeof(f"enum {enum}").elements[value]).split("_", 1)[1].lower()
