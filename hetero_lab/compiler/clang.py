"""Gives clang a source in a made-up file system, and decides whose fault a failure is."""

from __future__ import annotations

import json
import mmap
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hetero_lab.compiler import limits, toolchain
from hetero_lab.compiler.places import HEADER_FOLDER, HEADERS, MAIN_FILE, SOURCES, USER_FOLDER, user_path
from hetero_lab.compiler.source.includes import Bundle
from hetero_lab.compiler.toolchain import Ending
from hetero_lab.core.diagnostics import CompileError
from hetero_lab.core.errors import MachineError
from hetero_lab.core.source import Language

INSTANCE = "__hl_instance"
"""A variable that holds the address of the template's instance that was asked for."""
DEFINES_FILE = f"{SOURCES}/(defines)"
_INSTANCE_FILE = f"{SOURCES}/(instance)"
_HIDING_FILE = f"{SOURCES}/(hiding)"
_PRECOMPILED_FILE = f"{SOURCES}/(prelude)"

# -O1 only keeps clang from marking everything as not to be inlined, and -funroll-loops every loop as not to
# be unrolled. No pass runs.
_COMMON = (
    "-O1 -funroll-loops -disable-llvm-passes -disable-lifetime-markers -relaxed-aliasing -ffp-contract=on"
    " -debug-info-kind=standalone -dwarf-version=4 -fdebug-compilation-dir=/ -nostdsysteminc -nobuiltininc"
    " -fno-caret-diagnostics -fno-diagnostics-fixit-info -fno-diagnostics-show-option"
    f" -ferror-limit {limits.DIAGNOSTICS} -fmacro-backtrace-limit=4 -fmacro-prefix-map={USER_FOLDER}/="
    " -Wuninitialized -Wmisleading-indentation -Wparentheses -Wno-logical-op-parentheses"
    " -Wno-bitwise-op-parentheses -Wno-pragma-once-outside-header -Wno-invalid-source-encoding"
)
_OPENCL = "-x cl -triple spir64 -fdeclare-opencl-builtins -cl-std="
_CXX = (
    "-x cuda -fcuda-is-device -triple nvptx64-nvidia-cuda -target-cpu sm_80 -target-feature +ptx80"
    " -std=c++17 -fcuda-allow-variadic-functions -fno-builtin -fno-rtti -fno-strict-return"
    " -fno-threadsafe-statics -Wno-vla-cxx-extension"
)
_DIALECTS: dict[Language, tuple[str, ...]] = {
    # A kernel that was written for 1.2 may use what are now keywords, such as `generic` and `pipe`, as names.
    "opencl": (f"{_OPENCL}CL3.0", f"{_OPENCL}CL1.2 -Dgeneric=generic_ -Dpipe=pipe_"),
    "cuda": (
        f"{_CXX} -fdeclspec -Wno-register -Wno-error=c++11-narrowing -Wno-cuda-compat"
        " -Wno-reserved-user-defined-literal",
    ),
    "sycl": (f"{_CXX} -isystem {HEADERS}/cuda",),
}
_IN_THE_SOURCE = re.compile(rf"^{SOURCES}/.*?:\d+:\d+: (?:(?:fatal )?error|note): ", re.MULTILINE)
_CANNOT_READ = re.compile(r"^\S*:\d+:\d+: fatal error: ((?:cannot open|error opening) file .*)", re.MULTILINE)
_STALE_PRELUDE = "since the precompiled header"

_precompiled: dict[Language, bytes] = {}


@dataclass(frozen=True)
class Output:
    assembly: str | None
    """None if there were errors."""
    printed: str


def _hiding(names: Sequence[str]) -> str:
    """Declares the integer types with these names changed, so that the prelude finds that done."""
    lines = [f"#define {name} __hl_{name}" for name in names]
    lines += [f'#include "{HEADERS}/cuda/builtin/integer_names.h"', *(f"#undef {name}" for name in names)]
    return "\n".join(lines) + "\n"


def _write_files(bundle: Bundle, instance: str, hidden: Sequence[str], folder: Path) -> Path:
    """Returns the description of a file system that holds the bundle and our headers, and nothing else."""
    source = bundle.listing.source
    text = (
        "\n" * (source.first_line - 1)
        + source.text
        + (f'\n\n#include "{_INSTANCE_FILE}"\n' if instance else "")
    )
    address = f"&::{instance.lstrip(':')}"
    if source.language == "sycl":
        address = f"::sycl::detail::entry_point<{address}>()"
    texts = {
        **{user_path(name): text for name, text in bundle.listing.included},
        MAIN_FILE: text,
        # These come after the prelude, which a macro named T or x would wreck.
        DEFINES_FILE: "".join(f"#define {name} {value}\n" for name, value in source.defines),
        _HIDING_FILE: _hiding(hidden),
        _INSTANCE_FILE: f"__attribute__((device)) auto {INSTANCE} = {address};\n",
    }
    files = {path: text.encode() for path, text in texts.items()} | {
        user_path(n): data for n, data in bundle.embedded
    }
    roots = [{"type": "directory-remap", "name": HEADERS, "external-contents": str(HEADER_FOLDER)}]
    roots.append({"type": "file", "name": _PRECOMPILED_FILE, "external-contents": str(folder / "prelude")})
    for number, (path, data) in enumerate(files.items()):
        (folder / str(number)).write_bytes(data)
        roots.append({"type": "file", "name": path, "external-contents": str(folder / str(number))})
    overlay = {
        "version": 0,
        "fallthrough": False,
        "use-external-names": False,
        "case-sensitive": True,
        "roots": roots,
    }
    (folder / "overlay").write_text(json.dumps(overlay, ensure_ascii=False), encoding="utf-8")
    return folder / "overlay"


def _verdict(ending: Ending) -> Output | None:
    """None for a failure that does not show whose fault it is."""
    if unread := _CANNOT_READ.search(ending.printed):
        raise MachineError(f"clang said: {unread[1]}")
    if ending.status or not ending.output:  # under Wine, a stack overflow ends with status 0
        explained = _IN_THE_SOURCE.search(ending.printed) or _STALE_PRELUDE in ending.printed
        return Output(None, ending.printed) if explained and ending.status == 1 else None
    return Output(toolchain.text_of(ending.output), ending.printed)


def _compile(options: list[str]) -> Output:
    """An unexplained failure is the source's only if an empty source compiles, and this one fails again."""
    first = toolchain.clang([*options, MAIN_FILE])
    if output := _verdict(first):
        return output
    control = toolchain.clang([*options, "-"])
    if control.status or not control.output:
        raise MachineError(f"clang fails even with no source. {control}")
    second = toolchain.clang([*options, MAIN_FILE])
    if output := _verdict(second):
        return output
    if second.status != first.status or (second.out_of_memory and not _has_memory()):
        raise MachineError(f"clang failed. {second}")
    if "error: " in second.printed:
        return Output(None, second.printed)
    if second.out_of_memory:
        raise CompileError(
            f"compiling needed more than {limits.MEMORY_BYTES >> 20} MiB of memory, which is the limit. "
            "Look for a huge array with an initialiser"
        )
    raise CompileError("clang crashed on this source, as it does when an expression is nested too deeply")


def _has_memory() -> bool:
    """Whether this machine would grant all that a compilation may use."""
    try:
        mmap.mmap(-1, limits.MEMORY_BYTES, access=mmap.ACCESS_COPY).close()
    except OSError:
        return False
    return True


def _prelude(command: list[str], folder: Path, language: Language, hidden: Sequence[str]) -> list[str]:
    """The options that bring in the prelude. One in C++ is slow to parse, so that is done once."""
    included = ["-include", f"{HEADERS}/{language}/prelude.h"]
    if language == "opencl":
        return included
    if hidden:
        return ["-include", _HIDING_FILE, *included]
    file = folder / "prelude"
    if language not in _precompiled:
        try:
            ending = toolchain.clang([*command, *included, "-emit-pch", "-"])
        except CompileError:
            raise MachineError("clang passed a limit on hetero-lab's own headers") from None
        if ending.status:
            return included
        _precompiled[language] = ending.output
    file.write_bytes(_precompiled[language])
    return ["-include-pch", _PRECOMPILED_FILE]


def run(bundle: Bundle, instance: str, folder: Path, hidden: Sequence[str] = ()) -> Output:
    """`folder` is for scratch files, and `hidden` names integer types that CUDA's prelude must leave free.

    If no dialect fits, the errors are those of the first.
    """
    language = bundle.listing.source.language
    start = [*_COMMON.split(), "-isystem", f"{HEADERS}/{language}"]
    start += ["-ivfsoverlay", str(_write_files(bundle, instance, hidden, folder))]
    end = ["-I", USER_FOLDER, "-include", DEFINES_FILE, "-emit-llvm"]
    written, failures = list(folder.iterdir()), []
    for dialect in _DIALECTS[language]:
        command = [*start, *dialect.split()]
        output = _compile([*command, *_prelude(command, folder, language, hidden), *end])
        if _STALE_PRELUDE in output.printed:  # the package was installed again meanwhile
            _precompiled.clear()
            output = _compile([*command, *_prelude(command, folder, language, hidden), *end])
        if output.assembly is not None:
            return output
        failures.append(output)
    if not all(map(Path.exists, written)):
        raise MachineError(f"something deleted the temporary files in {folder}")
    return failures[0]
