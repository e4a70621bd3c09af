"""What to try, for the mistakes that are made in a whole program."""

from __future__ import annotations

import re
from dataclasses import replace

from hetero_lab.compiler import hints
from hetero_lab.compiler.host.parting import DevicePart
from hetero_lab.core.diagnostics import Diagnostic
from hetero_lab.core.source import Listing

_UNKNOWN = re.compile(
    r"(?:undeclared identifier|unknown type name) '((cuda|cu|cl)[A-Z]\w*)'(; did you mean.*)?"
)
_LIBRARIES = {"cuda": "CUDA's runtime API", "cu": "CUDA's driver API", "cl": "OpenCL"}
_OF_THE_DEVICE = re.compile(r"__(device|global|shared|host)__|builtin functions|file not found|__?half")


def _improved(found: Diagnostic, listing: Listing) -> list[Diagnostic]:
    if found.severity == "error" and (unknown := _UNKNOWN.search(found.message)):
        name, library, guess = unknown[1], _LIBRARIES[unknown[2]], unknown[3] or ""
        message = f"{name} is not declared, or is a part of {library} that hetero-lab does not have{guess}"
        return [replace(found, message=message, notes=())]
    if found.severity == "error" and not _OF_THE_DEVICE.search(found.message + found.code):
        return [found]
    return hints.improve([found], DevicePart(listing), listing)


def improve(diagnostics: list[Diagnostic], listing: Listing) -> list[Diagnostic]:
    return hints.pasted_characters(diagnostics, listing) or [
        each for found in diagnostics for each in _improved(found, listing)
    ]
