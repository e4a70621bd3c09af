"""OpenCL C on any installed device."""

import os
from pathlib import Path

from hetero_lab.backends.native.backend import NativeBackend, Runtime, open_native
from hetero_lab.backends.native.driver import Build
from hetero_lab.backends.native.text import standalone_source
from hetero_lab.backends.protocol import CompiledKernel
from hetero_lab.core.launch import Launch

_NATIVE = Path(__file__).parent / "native"


def carriers(variables: tuple[str, ...]) -> str:
    """A kernel `hl_carry_NAME` for each variable."""
    macro = (_NATIVE / "carrier.cl").read_text("utf-8") if variables else ""
    return macro + "".join(f"HL_CARRIER({name})\n" for name in variables)


def _describe(kernel: CompiledKernel, launch: Launch) -> Build:
    variables = tuple(name for name, _ in launch.variables)
    text = (
        (_NATIVE / "opencl_prelude.cl").read_text("utf-8") + standalone_source(kernel) + carriers(variables)
    )
    return Build(text, kernel.signature.name, variables)


def _environment() -> dict[str, str]:
    """A program may have been told to load only our own platform, which needs this backend to serve it."""
    only_ours = "libhetero-lab" in os.environ.get("OCL_ICD_VENDORS", "")
    return {"HETERO_LAB_REAL_DEVICES": "1", **({"OCL_ICD_VENDORS": ""} if only_ours else {})}


_RUNTIME = Runtime("opencl", ("opencl",), "hetero_lab.backends.native.opencl_driver", _describe, _environment)


def open_backend(number: str | None) -> NativeBackend:
    return open_native(_RUNTIME, number)
