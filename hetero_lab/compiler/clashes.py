"""Runs clang again where the source reuses a built-in name in a way that real compilers allow."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from hetero_lab.compiler import clang, messages
from hetero_lab.compiler.builtins import EXPANSIONS
from hetero_lab.compiler.languages import front_end
from hetero_lab.compiler.places import Places
from hetero_lab.compiler.source.includes import Bundle
from hetero_lab.compiler.source.texts import with_texts
from hetero_lab.compiler.source.tokens import only_code

_INTEGER_NAME = re.compile(r"(u?int\w+_t|ssize_t|ushort|uint|ulong)\b")
_OPENCL_KERNEL = re.compile(r"\b(?:__)?kernel\b[^;{}]*?\bvoid\s+(\w+)\s*\(")


def run_clang(bundle: Bundle, instance: str, folder: Path) -> clang.Output:
    first = clang.run(bundle, instance, folder)
    if first.assembly is not None:
        return first
    if names := _own_integer_names(first, bundle):
        return clang.run(bundle, instance, folder, hidden=names)
    if front_end(bundle.listing).may_name_kernels_as_built_ins and (
        second := _with_kernels_renamed(bundle, folder)
    ):
        # Or the calls were meant for the kernel, and the mistake lies elsewhere.
        return min(first, second, key=lambda output: output.printed.count("error: "))
    return first


def parse(bundle: Bundle, folder: Path) -> clang.Output:
    first = clang.parse(bundle, folder)
    names = _own_integer_names(first, bundle)
    return clang.parse(bundle, folder, hidden=names) if names else first


def _own_integer_names(failure: clang.Output, bundle: Bundle) -> list[str]:
    """NVRTC has no <stdint.h>, so kernels often start with `typedef unsigned long long uint64_t;`."""
    if not front_end(bundle.listing).may_define_integer_names or "redefinition" not in failure.printed:
        return []
    places = Places(bundle.listing)
    return sorted(
        {
            name[0]
            for error in messages.parse(failure.printed, places)
            if "redefinition" in error.message
            and error.location
            and (name := _INTEGER_NAME.match(places.text_from(error.location)))
        }
    )


def _with_kernels_renamed(bundle: Bundle, folder: Path) -> clang.Output | None:
    """clang looks for a built-in `dot` only if nothing else has that name, so the kernel becomes `$ot`.

    That moves no column, and its name is put back in what clang gives.
    """
    names = {}

    def renamed(file: str, text: str) -> str:
        for kernel in _OPENCL_KERNEL.finditer(only_code(text)):
            if kernel[1] in EXPANSIONS:
                names[f"${kernel[1][1:]}"] = kernel[1]
                text = f"{text[: kernel.start(1)]}${text[kernel.start(1) + 1 :]}"
        return text

    listing = with_texts(bundle.listing, renamed)
    if not names:
        return None
    output = clang.run(replace(bundle, listing=listing), "", folder)
    stand_in = re.compile(rf"""(?<=["'])({"|".join(map(re.escape, names))})\b""")

    def restored(text: str) -> str:
        text = stand_in.sub(lambda found: names[found[0]], text)
        return re.sub(r'@"(\w+)"', r"@\1", text)  # only the $ needed quotes

    return clang.Output(output.assembly and restored(output.assembly), restored(output.printed))
