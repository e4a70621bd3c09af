"""Finds Khronos's OpenCL headers."""

import os
import shutil
import sys
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

import platformdirs

_WHEEL = "nvidia-cuda-opencl-cu12"
"""It carries them unchanged, in a folder of their own. It exists only for x86-64."""
_PREFIXES = (
    "/usr/local",
    "/usr",
    "/opt/homebrew/opt/opencl-headers",
    "/opt/homebrew/opt/opencl-clhpp-headers",
)


@cache
def khronos_folders() -> tuple[Path, ...]:
    """One that holds `CL`, or none."""
    with suppress(metadata.PackageNotFoundError):
        return (Path(str(metadata.distribution(_WHEEL).locate_file("nvidia/cuda_opencl/include"))),)
    prefixes = filter(None, (sys.prefix, os.environ.get("CONDA_PREFIX"), *_PREFIXES))
    installed = [folder for prefix in prefixes if (folder := Path(prefix, "include", "CL")).is_dir()]
    # They are copied, since the system's C library lies beside them and is not the one that programs get.
    copies = Path(os.environ.get("HETERO_LAB_CACHE") or platformdirs.user_cache_dir("hetero-lab"), "khronos")
    headers = {path.name: path for folder in reversed(installed) for path in folder.glob("*.h*")}
    for name, path in headers.items():
        if not (copy := copies / "CL" / name).exists() or copy.stat().st_mtime != path.stat().st_mtime:
            copy.parent.mkdir(parents=True, exist_ok=True)
            Path(shutil.copy2(path, copy.with_suffix(f".{os.getpid()}"))).replace(copy)
    return (copies,) if headers else ()
