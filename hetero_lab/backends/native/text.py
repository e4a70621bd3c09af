"""A source as one text that any compiler takes, with no options and no other files."""

import posixpath
import re
from pathlib import Path

from hetero_lab.backends.protocol import CompiledKernel
from hetero_lab.core.inside import inside
from hetero_lab.core.source import Listing

_INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)[>"](.*)')
_ONCE = re.compile(r"\s*#\s*pragma\s+once\b")
_MATRIX_FILES = {"opencl": "matrix.cl", "sycl": "matrix.hpp"}


def standalone_source(kernel: CompiledKernel, *, numbered: bool = True) -> str:
    """The device code, with its defines and the user's included files written in.

    With `numbered`, #line directives make another compiler's messages use the cell's own line numbers.
    """
    listing = kernel.listing
    text = _flattened(inside(kernel).device_text or listing, numbered)
    matrix = _MATRIX_FILES.get(listing.source.language)
    if matrix and "matrix_mad_16x16" in text:
        return Path(__file__).with_name(matrix).read_text("utf-8") + text
    return text


def _flattened(listing: Listing, numbered: bool) -> str:
    files = dict(listing.included)

    def position(line: int, file: str) -> list[str]:
        name = re.sub(r'[\\"]', "_", file) or "cell"
        return [f'#line {line} "{name}"'] if numbered else []

    def resolve(name: str, within: str) -> str | None:
        beside = posixpath.join(posixpath.dirname(within), name)
        return next((path for path in map(posixpath.normpath, (beside, name)) if path in files), None)

    def expand(file: str, text: str, first_line: int, open_files: tuple[str, ...]) -> list[str]:
        lines, once = position(first_line, file), False
        for number, line in enumerate(text.split("\n"), first_line):
            if (include := _INCLUDE.match(line)) and (name := resolve(include[1], file)):
                if name not in open_files:
                    lines += expand(name, files[name], 1, (*open_files, name))
                lines += [*position(number, file), include[2]]
            elif file and _ONCE.match(line):
                lines.append("")
                once = True
            else:
                lines.append(line)
        if once:
            guard = f"HL_INCLUDED_{list(files).index(file)}"
            return [f"#ifndef {guard}", f"#define {guard}", *lines, "#endif"]
        return lines

    source = listing.source
    defines = [f"#define {name} {value}" for name, value in source.defines]
    return "\n".join([*defines, *expand("", source.text, source.first_line, ())]) + "\n"
