"""Precompiled headers. clang reads them where they lie in the cache, since a copy takes longer than that."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from hetero_lab.compiler import cache, limits, toolchain
from hetero_lab.compiler.places import PREAMBLE_FILE, SOURCES
from hetero_lab.core.diagnostics import CompileError
from hetero_lab.core.errors import MachineError

PARSED_ANEW = ("-include", PREAMBLE_FILE)
_IN_THE_CACHE, _IN_SCRATCH = f"{SOURCES}/(precompiled)", f"{SOURCES}/(precompiled here)"
_MAKE = ("-emit-pch", "-fno-pch-timestamp", "-fpch-instantiate-templates")
_KEPT_IN_MEMORY = 4

_unstored: dict[str, bytes] = {}
"""Those that the cache could not take."""


class Precompiled:
    def __init__(self, options: Sequence[str], preamble: str, scratch: Path) -> None:
        self._key = cache.key_of_headers(f"{options} {preamble}")
        self.places = {_IN_THE_CACHE: cache.file_for(self._key), _IN_SCRATCH: scratch / "precompiled"}
        """For the made-up file system."""

    def _made(self, command: Sequence[str]) -> bytes | None:
        """One that was cut short would fail every source, so it is tried first."""
        try:
            made = toolchain.clang([*command, *PARSED_ANEW, *_MAKE, "-"], "", limits.PROGRAM_CLANG_SECONDS)
        except CompileError:
            raise MachineError("clang passed a limit on hetero-lab's own headers") from None
        self.places[_IN_SCRATCH].write_bytes(made.output)
        failed = made.status or toolchain.clang([*command, "-include-pch", _IN_SCRATCH, "-"]).status
        return None if failed else made.output

    def options(self, command: Sequence[str]) -> Sequence[str]:
        """Those that give a source the preamble. If that does not compile, the source's run will say why."""
        if cache.is_intact(self.places[_IN_THE_CACHE]):
            return "-include-pch", _IN_THE_CACHE
        if data := _unstored.pop(self._key, None):
            self.places[_IN_SCRATCH].write_bytes(data)
        elif not (data := self._made(command)):
            return PARSED_ANEW
        if not cache.store_file(self.places[_IN_THE_CACHE], data):
            _unstored[self._key] = data
            if len(_unstored) > _KEPT_IN_MEMORY:
                del _unstored[next(iter(_unstored))]
        return "-include-pch", _IN_SCRATCH
