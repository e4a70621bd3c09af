"""All that the author of a backend may use. docs/plugins.md walks through a whole one.

A package registers a function `open_backend(detail: str | None) -> Backend` under the backend's name in the
entry point group `hetero_lab.backends`, and tests it with `check_backend("NAME")`.
"""

from hetero_lab.backends.native.text import standalone_source
from hetero_lab.backends.protocol import Backend, CompiledKernel, Limits, Progress
from hetero_lab.core.errors import LaunchError
from hetero_lab.core.findings import Evidence, Finding
from hetero_lab.core.launch import (
    ArrayArgument,
    ImageArgument,
    Launch,
    LocalArgument,
    NullArgument,
    ValueArgument,
)
from hetero_lab.core.result import Result
from hetero_lab.core.source import Location
from hetero_lab.core.steps import Array, Bar, Extent, Step, Timeline
from hetero_lab.plugin.simulation import Simulation, simulate
from hetero_lab.runtime.conformance import check_backend

__all__ = [
    "Array",
    "ArrayArgument",
    "Backend",
    "Bar",
    "CompiledKernel",
    "Evidence",
    "Extent",
    "Finding",
    "ImageArgument",
    "Launch",
    "LaunchError",
    "Limits",
    "LocalArgument",
    "Location",
    "NullArgument",
    "Progress",
    "Result",
    "Simulation",
    "Step",
    "Timeline",
    "ValueArgument",
    "check_backend",
    "simulate",
    "standalone_source",
]
