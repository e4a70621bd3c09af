"""From a program's sources to an executable, and from an executable back to its sources and kernels."""

from hetero_lab.programs.building.built import Built, load
from hetero_lab.programs.building.doors import opencl_library
from hetero_lab.programs.building.making import build
from hetero_lab.programs.building.sources import Sources

__all__ = ["Built", "Sources", "build", "load", "opencl_library"]
