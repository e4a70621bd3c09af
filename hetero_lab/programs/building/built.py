"""What an executable's own bytes tell: its sources, its kernels, and the line of each instruction."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from hetero_lab import ir
from hetero_lab.compiler import Module
from hetero_lab.compiler.native.driver import device_module
from hetero_lab.compiler.places import Places
from hetero_lab.core.diagnostics import CompileError, Diagnostic
from hetero_lab.core.source import Listing, Location
from hetero_lab.programs.building import calls, stamps
from hetero_lab.programs.building.doors import include_folders
from hetero_lab.programs.building.lines import LineTable
from hetero_lab.programs.building.sources import listing_of


@dataclass(frozen=True)
class Built:
    executable: Path
    listing: Listing = field(repr=False)
    modules: Mapping[str, Module] = field(repr=False)
    """For each CUDA file, by the text that it gives to `__cudaRegisterFatBinary`."""
    lines: LineTable = field(repr=False)
    diagnostics: tuple[Diagnostic, ...] = ()
    """Warnings and notes."""

    def kernel(self, key: str, symbol: str) -> ir.Kernel | None:
        return next((it for it in self.modules[key].kernels.values() if it.symbol == symbol), None)

    def variable(self, key: str, symbol: str) -> str | None:
        """The name in `Module.variables` for a linker's name."""
        variables = self.modules[key].variables
        return next((name for name, it in variables.items() if it.symbol == f"@{symbol}"), None)

    def locate(self, address: int) -> Location | None:
        """For a call, give its return address less one. None for an instruction of a library."""
        return self.lines.locate(address)

    def arguments(self, location: Location, function: str) -> tuple[str, ...]:
        """As they are written in the call at this place, or in the macro's argument there."""
        return calls.arguments(self.listing, location, function)


def load(executable: Path) -> Built:
    """The kernels come from the cache, or are compiled again."""
    data = executable.read_bytes()
    if not (units := stamps.units_in(data)):
        raise CompileError(f"{executable} has no code that hetero-lab compiled")
    listing = listing_of(list(units.values()))
    modules = {}
    for key, unit in units.items():
        if unit.language == "cuda":
            module = device_module(unit, include_folders())
            kernels = {name: replace(kernel, listing=listing) for name, kernel in module.kernels.items()}
            modules[key] = replace(module, listing=listing, kernels=kernels)
    return Built(executable.absolute(), listing, modules, LineTable(data, Places(listing)))
