"""Has the ICD loader of this process offer the platform."""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from hetero_lab.programs.building.doors import opencl_library

PLATFORM = "hetero-lab"


@contextmanager
def _named_to_loader() -> Iterator[None]:
    """Only for a while, since other processes would inherit it."""
    name, before = "OCL_ICD_FILENAMES", os.environ.get("OCL_ICD_FILENAMES")
    os.environ[name] = os.pathsep.join(filter(None, (str(opencl_library()), before)))
    try:
        yield
    finally:
        del os.environ[name]
        os.environ.update({} if before is None else {name: before})


def _unlisted(cl: Any) -> Any:
    """A loader reads its list only once, but it follows any handle to that platform's table."""
    handle = ctypes.c_uint64()
    ask = ctypes.CDLL(str(opencl_library())).clIcdGetPlatformIDsKHR
    ask(ctypes.c_uint64(1), ctypes.byref(handle), None)
    return cl.Platform.from_int_ptr(handle.value)


def install() -> None:
    """Makes it the first platform that pyopencl lists. The process must have begun as a program."""
    import pyopencl

    cl: Any = pyopencl
    with _named_to_loader():
        try:
            listed = cl.get_platforms()
        except cl.LogicError:  # there is none at all
            listed = []
    if not listed or listed[0].name != PLATFORM:
        own = next((it for it in listed if it.name == PLATFORM), None) or _unlisted(cl)
        cl.get_platforms = lambda: [own, *(it for it in listed if it != own)]
