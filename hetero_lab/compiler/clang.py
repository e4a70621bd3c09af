"""Gives clang a source in a made-up file system, and decides whose fault a failure is."""

from __future__ import annotations

import json
import mmap
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from hetero_lab.compiler import cache, limits, toolchain
from hetero_lab.compiler.languages import front_end
from hetero_lab.compiler.places import (
    DEFINES_FILE,
    HEADER_FOLDER,
    HEADERS,
    LIBCXX,
    MAIN_FILE,
    SOURCES,
    USER_FOLDER,
    ZIG,
    user_path,
)
from hetero_lab.compiler.preamble import preamble
from hetero_lab.compiler.source.includes import Bundle
from hetero_lab.compiler.toolchain import Ending
from hetero_lab.core.diagnostics import CompileError
from hetero_lab.core.errors import MachineError

INSTANCE = "__hl_instance"
"""A variable that holds the address of the template's instance that was asked for."""
_INSTANCE_FILE = f"{SOURCES}/(instance)"
PREAMBLE_FILE = f"{SOURCES}/(preamble)"
_PRECOMPILED_FILE = f"{SOURCES}/(prelude)"

# -O1 only keeps clang from marking everything as not to be inlined, and -funroll-loops every loop as not to
# be unrolled. No pass runs.
AS_WRITTEN = (
    "-O1 -funroll-loops -disable-llvm-passes -disable-lifetime-markers -relaxed-aliasing -ffp-contract=on"
    " -debug-info-kind=standalone -dwarf-version=4 -fdebug-compilation-dir=/ -nostdsysteminc -nobuiltininc"
)
REPORTING = (
    "-fno-caret-diagnostics -fno-diagnostics-fixit-info -fno-diagnostics-show-option"
    f" -ferror-limit {limits.DIAGNOSTICS} -fmacro-backtrace-limit=4 -fmacro-prefix-map={USER_FOLDER}/="
    " -Wuninitialized -Wmisleading-indentation -Wparentheses -Wno-logical-op-parentheses"
    " -Wno-bitwise-op-parentheses -Wno-pragma-once-outside-header -Wno-invalid-source-encoding"
)
# Every error counts, and a guess at a misspelt name could tie host code to a kernel's.
_TREE = (toolchain.DUMP_TREE, "-ferror-limit", "0", "-w", "-fno-spell-checking")
IN_THE_SOURCE = re.compile(rf"^{SOURCES}/.*?:\d+:\d+: (?:(?:fatal )?error|note): ", re.MULTILINE)
_CANNOT_READ = re.compile(r"^\S*:\d+:\d+: fatal error: ((?:cannot open|error opening) file .*)", re.MULTILINE)
PRECOMPILE = ("-emit-pch", "-fno-pch-timestamp", "-fpch-instantiate-templates")
_KEPT_IN_MEMORY = 8

_precompiled: dict[str, bytes] = {}
"""By their keys in the cache."""


@dataclass(frozen=True)
class Output:
    assembly: str | None
    """None if there were errors."""
    printed: str
    tree: bytes | None = None
    """What `parse` gives in place of assembly, whatever the errors."""


def files_of(bundle: Bundle, instance: str, before: str) -> dict[str, bytes]:
    """By their paths in the made-up file system."""
    source = bundle.listing.source
    text = (
        "\n" * (source.first_line - 1)
        + source.text
        + (f'\n\n#include "{_INSTANCE_FILE}"\n' if instance else "")
    )
    address = front_end(bundle.listing).instance_address.format(instance.lstrip(":"))
    texts = {
        **{user_path(name): text for name, text in bundle.listing.included},
        MAIN_FILE: text,
        # These come after the prelude, which a macro named T or x would wreck.
        DEFINES_FILE: "".join(f"#define {name} {value}\n" for name, value in source.defines),
        PREAMBLE_FILE: before,
        _INSTANCE_FILE: f"__attribute__((device)) auto {INSTANCE} = {address};\n",
    }
    embedded = {user_path(name): data for name, data in bundle.embedded}
    return {path: text.encode() for path, text in texts.items()} | embedded


def write_overlay(files: Mapping[str, bytes], outside: Mapping[str, Path], folder: Path) -> Path:
    """Describes a file system with these files, our headers and zig's, and the real places in `outside`."""
    roots = [
        {"type": "directory-remap" if real.is_dir() else "file", "name": path, "external-contents": str(real)}
        for path, real in {HEADERS: HEADER_FOLDER, ZIG: toolchain.library_folder(), **outside}.items()
    ]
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
    if ending.output.startswith(b"{") and not ending.crashed:
        if not ending.output[-4:].rstrip().endswith(b"\n}"):
            raise MachineError("clang's output was cut short")
        return Output(None, ending.printed, ending.output)
    if ending.status or not ending.output:  # under Wine, a stack overflow ends with status 0
        explained = IN_THE_SOURCE.search(ending.printed)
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


def _precompile(command: list[str], key: str, file: Path) -> bool:
    """Fills `file` from the preamble. If that does not compile, the source's own run will say why."""

    def is_usable(data: bytes) -> bool:
        """One that was cut short, or made from other files, would fail every source."""
        file.write_bytes(data)
        return not toolchain.clang([*command, "-include-pch", _PRECOMPILED_FILE, "-"]).status

    if data := _precompiled.pop(key, b""):
        file.write_bytes(data)
    elif not ((data := cache.load(key, bytes) or b"") and is_usable(data)):
        try:
            made = toolchain.clang([*command, "-include", PREAMBLE_FILE, *PRECOMPILE, "-"])
        except CompileError:
            raise MachineError("clang passed a limit on hetero-lab's own headers") from None
        if made.status or not is_usable(data := made.output):
            return False
        cache.store(key, data)
    _precompiled[key] = data
    if len(_precompiled) > _KEPT_IN_MEMORY:
        del _precompiled[next(iter(_precompiled))]
    return True


def _run(bundle: Bundle, instance: str, folder: Path, hidden: Sequence[str], action: Sequence[str]) -> Output:
    front, before = front_end(bundle.listing), preamble(bundle.listing, instance, hidden)
    overlay = write_overlay(
        files_of(bundle, instance, before), {_PRECOMPILED_FILE: folder / "prelude"}, folder
    )
    start = [*AS_WRITTEN.split(), *REPORTING.split(), "-ivfsoverlay", str(overlay)]
    for path in (*(f"{HEADERS}/{name}" for name in front.headers), *[LIBCXX] * front.is_cxx):
        start += ["-isystem", path]
    written, failures = list(folder.iterdir()), []
    for dialect in front.dialects:
        command, first = [*start, *dialect.split()], ["-include", PREAMBLE_FILE]
        key = cache.key_of_text(f"{HEADERS} {dialect} {before}")
        if front.is_cxx and _precompile(command, key, folder / "prelude"):
            first = ["-include-pch", _PRECOMPILED_FILE]
        output = _compile([*command, *first, "-I", USER_FOLDER, "-include", DEFINES_FILE, *action])
        if output.assembly or output.tree:
            return output
        failures.append(output)
    if not all(map(Path.exists, written)):
        raise MachineError(f"something deleted the temporary files in {folder}")
    return failures[0]


def run(bundle: Bundle, instance: str, folder: Path, hidden: Sequence[str] = ()) -> Output:
    """`folder` is for scratch files, and `hidden` names integer types that the prelude must leave free.

    If no dialect fits, the errors are those of the first.
    """
    return _run(bundle, instance, folder, hidden, ["-emit-llvm"])


def parse(bundle: Bundle, folder: Path, hidden: Sequence[str] = ()) -> Output:
    """Gives the syntax tree of all that is not precompiled."""
    return _run(bundle, "", folder, hidden, _TREE)
