"""Runs clang on a whole file, with the host's real headers, for the host or for the device."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from hetero_lab.compiler import cache, clang, limits, toolchain
from hetero_lab.compiler.languages import cuda
from hetero_lab.compiler.native.records import Stamp, TranslationUnit
from hetero_lab.compiler.native.target import this_machine
from hetero_lab.compiler.places import DEFINES_FILE, HEADERS, MAIN_FILE, SOURCES, ZIG, user_path
from hetero_lab.compiler.preamble import included_headers, our_headers
from hetero_lab.compiler.toolchain import Ending
from hetero_lab.core.diagnostics import CompileError
from hetero_lab.core.errors import MachineError

Side = Literal["host", "device"]

_KEY_FILE = f"{SOURCES}/(key)"
_STAMP_FILE = f"{SOURCES}/(stamp)"
_PRECOMPILED = f"{SOURCES}/(precompiled)"
# gcc, which most programs were written with, only warns of these.
_AS_GCC = {
    "c": "-std=gnu17 -Wno-error=implicit-function-declaration -Wno-error=implicit-int"
    " -Wno-error=int-conversion -Wno-error=incompatible-function-pointer-types -Wno-error=return-mismatch"
    " -Wno-deprecated-non-prototype",
    "c++": "-std=gnu++17 -Wno-register -Wno-error=c++11-narrowing -Wno-reserved-user-defined-literal"
    " -Wno-vla-cxx-extension -Wno-writable-strings -Wno-deprecated-declarations -fno-strict-return"
    " -D_LIBCPP_ENABLE_CXX17_REMOVED_RANDOM_SHUFFLE -D_LIBCPP_ENABLE_CXX17_REMOVED_UNARY_BINARY_FUNCTION"
    " -D_LIBCPP_ENABLE_CXX17_REMOVED_AUTO_PTR -D_LIBCPP_ENABLE_CXX17_REMOVED_BINDERS",
}
_CUDA = "-fdeclspec -fcuda-allow-variadic-functions -target-sdk-version=12.0 -Wno-cuda-compat"
_HOST = "-relaxed-aliasing -debug-info-kind=line-tables-only -dwarf-version=4 -fdebug-compilation-dir=/"
_FOR_THE_HOST_ALONE = re.compile(r"-O.*")
_SLOW_TO_PARSE = re.compile(r"[a-z_]+|bits/stdc\+\+\.h")


def _preamble(unit: TranslationUnit) -> str:
    """The headers that mean the same wherever they are included, so that they can be precompiled."""
    surely = included_headers(unit.bundle.listing)[1] - {"assert.h", "cassert"}
    library, ours = toolchain.libcxx_folder(), our_headers("hosted")
    names = [n for n in surely if _SLOW_TO_PARSE.fullmatch(n) and (n in ours or (library / n).is_file())]
    names = sorted(names) + (sorted(surely & our_headers()) if unit.language == "cuda" else [])
    first = [f'#include "{HEADERS}/cuda/hosted.h"\n'] * (unit.language == "cuda")
    return "".join([*first, *(f"#include <{name}>\n" for name in names)]) if unit.language != "c" else ""


def _options(unit: TranslationUnit, side: Side) -> list[str]:
    """All that the precompiled header depends on."""
    target, cxx = this_machine(), unit.language != "c"
    options = ["-x", unit.language, *clang.REPORTING.split(), *target.language_options(cxx)]
    options += _AS_GCC["c++" if cxx else "c"].split()
    if side == "device":
        options += [*clang.AS_WRITTEN.split(), *cuda.DEVICE.split(), "-aux-triple", target.triple]
        options += [each for each in unit.options if not _FOR_THE_HOST_ALONE.fullmatch(each)]
    else:
        options += [*_HOST.split(), *target.code_options(), *unit.options]
        options += ["-aux-triple", cuda.TRIPLE] * (unit.language == "cuda")
    if unit.language == "cuda":
        options += [*_CUDA.split(), "-isystem", f"{HEADERS}/cuda"]
    folders = [
        f"{HEADERS}/toolkit",
        f"{HEADERS}/hosted",
        *(f"{ZIG}/{it}" for it in target.header_folders(cxx)),
    ]
    return options + [word for folder in folders for word in ("-isystem", folder)]


def _is_the_sources_fault(ending: Ending) -> bool:
    return ending.status == 1 and bool(clang.IN_THE_SOURCE.search(ending.printed))


def run(
    unit: TranslationUnit,
    side: Side,
    action: Sequence[str],
    scratch: Path,
    *,
    libraries: Sequence[Path] = (),
    stamp: Stamp | None = None,
    instance: str = "",
) -> Ending:
    """Its status is 1 if the source has errors. `libraries` are further folders of headers."""
    before, options = _preamble(unit), _options(unit, side)
    files = clang.files_of(unit.bundle, instance, before)
    rest = [word for folder in unit.search for word in ("-I", user_path(folder))]
    places: dict[str, Path] = {f"/libraries/{number}": folder for number, folder in enumerate(libraries)}
    rest += [word for name in places for word in ("-isystem", f"{SOURCES}{name}")]
    if stamp:
        files[_KEY_FILE] = stamp.key.encode() + b"\0"
        files[_STAMP_FILE] = (
            f'__attribute__((used, retain)) static const char __hl_stamp[] = "{stamp.text}";\n'.encode()
        )
        rest += ["-include", _STAMP_FILE]
        rest += ["-fcuda-include-gpubinary", _KEY_FILE] * (unit.language == "cuda")
    if unit.language == "cuda":
        files[DEFINES_FILE] += b"#include <assert.h>\n"
    precompiled = cache.file_for(cache.key_of_headers(f"{options} {before}"), scratch)
    outside = {f"{SOURCES}{name}": folder for name, folder in places.items()} | {_PRECOMPILED: precompiled}
    options += ["-ivfsoverlay", str(clang.write_overlay(files, outside, scratch))]

    def compiled(first: Sequence[str]) -> Ending:
        command = [*options, *first, *rest, "-include", DEFINES_FILE, *action, MAIN_FILE]
        return toolchain.clang(command, seconds=limits.PROGRAM_CLANG_SECONDS)

    def precompile() -> bool:
        command = [*options, "-include", clang.PREAMBLE_FILE, *clang.PRECOMPILE, "-"]
        made = toolchain.clang(command, seconds=limits.PROGRAM_CLANG_SECONDS)
        return not made.status and cache.store_file(precompiled, made.output)

    if before and (cache.is_intact(precompiled) or precompile()):
        ending = compiled(["-include-pch", _PRECOMPILED])
        if not ending.status or _is_the_sources_fault(ending):
            return ending
    ending = compiled(["-include", clang.PREAMBLE_FILE])
    if ending.out_of_memory:
        raise CompileError(f"compiling needed more than {limits.MEMORY_BYTES >> 20} MiB of memory")
    if ending.crashed:
        raise CompileError("clang crashed on this source, as it does when an expression is nested too deeply")
    if ending.status and "error: " not in ending.printed:
        raise MachineError(f"clang failed. {ending}")
    return ending
