"""Where the headers and libraries lie that programs are built with."""

from pathlib import Path

from hetero_lab.compiler.target import this_machine
from hetero_lab.core.errors import MachineError
from hetero_lab.programs.building import ahead
from hetero_lab.programs.building.khronos import khronos_folders


def include_folders() -> tuple[Path, ...]:
    """Those that every program has, besides the compiler's own."""
    return (*sorted(ahead.PROGRAMS.glob("*/include")), *khronos_folders())


def built_ahead(path: Path) -> Path:
    if not path.exists():
        raise MachineError(
            f"{path} is missing; install hetero-lab again, or in its repository run: make engine"
        )
    return path


def opencl_library() -> Path:
    """The OpenCL door as a shared library, for the ICD loader."""
    return built_ahead(ahead.shared_library("opencl", this_machine().system))
