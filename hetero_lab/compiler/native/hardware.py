"""The text of a program's device code, for NVIDIA's run-time compiler. This runs in the worker process."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hetero_lab.compiler.skipping import rewritten, without_missing_headers
from hetero_lab.compiler.source.includes import FILE_NAME, along
from hetero_lab.compiler.source.spellings import respelled
from hetero_lab.compiler.survey import surveyed
from hetero_lab.compiler.units import TranslationUnit
from hetero_lab.core.source import Listing


def _without_search(unit: TranslationUnit) -> Listing:
    """Each `#include` gives its file's whole name, since the text will have no `-I`."""
    files = dict(unit.bundle.listing.included)

    def change(file: str, directive: str, rest: str) -> str | None:
        found = FILE_NAME.match(rest) if directive == "include" else None
        choices = along(found[1] or found[2], file, unit.search) if found else []
        return next((f'#include "{name}"' for (name,) in choices if name in files), None)

    return rewritten(respelled(unit.bundle.listing), change)


def device_text(units: Sequence[TranslationUnit], kernels: Sequence[str], scratch: Path) -> Listing:
    """The types in these kernels' names stay. Files whose device code was joined become one text."""
    listings = [_without_search(unit) for unit in units]
    source = replace(listings[0].source, text="\n".join(listing.source.text for listing in listings))
    included = {name: text for listing in listings for name, text in listing.included}
    bundle = replace(units[0].bundle, listing=Listing(source, tuple(included.items())), has_host_headers=True)
    return without_missing_headers(surveyed(bundle, " ".join(kernels), scratch), warn=False)
