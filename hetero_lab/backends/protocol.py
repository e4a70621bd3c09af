"""What the runtime asks of a backend.

A backend registers a function under its name in the entry point group `hetero_lab.backends`. That takes what
follows the colon in the name, if anything, and gives a `Backend` or raises `LaunchError`. The runtime checks
the arguments and the sizes, copies the caller's arrays in, and copies them back if all went well.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

from hetero_lab import ir
from hetero_lab.core.launch import Launch, Triple
from hetero_lab.core.result import Result
from hetero_lab.core.signature import Signature
from hetero_lab.core.source import Language, Listing, Source


@dataclass(frozen=True, eq=False)
class CompiledKernel:
    """A kernel that has compiled. It hashes by identity, so it can key a `WeakKeyDictionary` of builds."""

    _inside: ir.Kernel = field(repr=False)
    """For the built-in backends only."""

    @property
    def signature(self) -> Signature:
        return self._inside.signature

    @property
    def source(self) -> Source:
        return self._inside.listing.source

    @property
    def listing(self) -> Listing:
        """The source with the text of the user's files that it included."""
        return self._inside.listing

    @property
    def symbol(self) -> str:
        """The kernel's linker name, which is mangled in C++."""
        return self._inside.symbol


@dataclass(frozen=True)
class Limits:
    """The largest group that a device takes. The runtime refuses a larger one, and picks one that fits."""

    max_group_size: int
    max_local_size: Triple
    warp_width: int = 1
    """A local size that the runtime picks is a multiple of this where it can be."""
    max_bytes: int | None = None
    """For all of a launch's arrays together."""


Progress = Callable[[float | None, str], None]
"""Takes the share of the launch that is done, if known, and a few words. Call it as often as you like."""


@runtime_checkable
class Backend(Protocol):
    """One device. It is opened once and kept."""

    @property
    def name(self) -> str:
        """In full, such as "opencl:0"."""
        ...

    @property
    def limits(self) -> Limits: ...

    @property
    def languages(self) -> tuple[Language, ...]:
        """The runtime refuses kernels in any other."""
        ...

    def launch(self, kernel: CompiledKernel, launch: Launch, progress: Progress) -> Result:
        """Run to the end and update `launch.buffers` in place, or raise `LaunchError`."""
        ...
