"""What compiling a source gives."""

from dataclasses import dataclass, field, replace

from hetero_lab import ir
from hetero_lab.core.diagnostics import Diagnostic
from hetero_lab.core.source import Listing, Source


@dataclass(frozen=True)
class Module:
    listing: Listing
    kernels: dict[str, ir.Kernel] = field(repr=False)
    """By qualified name. Overloads have their parameters' types added: `scale(float*, int)`."""
    templates: tuple[str, ...]
    """The names of the kernel templates, for `instantiate`."""
    variables: dict[str, ir.Allocation] = field(repr=False)
    """Those of program scope in global and constant memory, named as in the kernels' allocations."""
    read_only: frozenset[str]
    """The variables that are const, whose values the kernels may have built in."""
    statics: tuple[ir.Allocation, ...] = field(repr=False)
    """The allocations by whose indices the variables' initialisers hold addresses."""
    diagnostics: tuple[Diagnostic, ...]
    """Warnings and notes."""
    embedded: tuple[tuple[str, bytes], ...] = field(default=(), repr=False)
    """The files that `#embed` read."""
    managed: frozenset[str] = frozenset()
    """In a whole program, the variables that are `__managed__`."""

    @property
    def source(self) -> Source:
        """With its text cleaned."""
        return self.listing.source

    def pointing_into(self, listing: Listing) -> "Module":
        """With a listing that has all of its own files."""
        kernels = {name: replace(kernel, listing=listing) for name, kernel in self.kernels.items()}
        return replace(self, listing=listing, kernels=kernels)
