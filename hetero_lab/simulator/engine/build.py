"""Builds the engine with the C compiler in the ziglang wheel. It imports nothing of the package."""

import hashlib
import platform
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
OUTPUT = HERE / "build"
SUFFIX = {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")

FLAGS = [
    *("-shared", "-fPIC", "-std=gnu11", "-Wall", "-Wextra", "-Werror", "-Wno-missing-field-initializers"),
    "-fvisibility=hidden",
    "-fno-math-errno",
    "-ffp-contract=off",  # results must not depend on whether the processor can fuse
]
AVX2_FEATURES = ("avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "popcnt")


def library(variant: str, suffix: str = SUFFIX) -> Path:
    """`baseline` runs on any processor, `avx2` on recent x86-64 ones, and `sanitized` is for tests."""
    return OUTPUT / f"engine-{variant}{suffix}"


def _compile(target: Path, command: list[str]) -> None:
    """Skips the work if neither the sources nor the command have changed."""
    sources = sorted(HERE.glob("*.[ch]"))
    digest = hashlib.sha256(repr(command[1:]).encode() + b"".join(path.read_bytes() for path in sources))
    stamp = target.with_suffix(".sha256")
    if target.exists() and stamp.exists() and stamp.read_text(encoding="ascii") == digest.hexdigest():
        return
    OUTPUT.mkdir(exist_ok=True)
    # A process that has the old library loaded would crash if it were overwritten in place.
    with tempfile.TemporaryDirectory(dir=OUTPUT) as folder:
        fresh = Path(folder) / target.name
        names = [path.name for path in sources if path.suffix == ".c"]
        subprocess.run([*command, *names, "-o", str(fresh), "-lm"], cwd=HERE, check=True)
        fresh.replace(target)
    stamp.write_text(digest.hexdigest(), encoding="ascii")


def build(sanitize: bool = False, windows: bool = False) -> Path:
    """Returns the baseline library, or with `sanitize` one that has AddressSanitizer and UBSan.

    With `windows`, it builds on any system what it would on 64-bit Windows.
    """
    if sanitize:
        # zig has no AddressSanitizer runtime, so this one needs the system's clang.
        checks = ["-O1", "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-shared-libasan"]
        _compile(library("sanitized"), ["clang", *FLAGS, *checks, "-Wno-pass-failed"])
        return library("sanitized")
    command, suffix = [sys.executable, "-m", "ziglang", "cc", *FLAGS, "-O2", "-s"], SUFFIX
    # The library must suit this Python, which on an Arm laptop may be an emulated one.
    if windows := windows or sysconfig.get_platform() == "win-amd64":
        command, suffix = [*command, "-target", "x86_64-windows-gnu"], ".dll"
    elif sysconfig.get_config_var("MULTIARCH") in ("x86_64-linux-gnu", "aarch64-linux-gnu"):
        command += ["-target", f"{platform.machine()}-linux-gnu.2.17"]
    _compile(library("baseline", suffix), [*command, "-mcpu=baseline"])
    if windows:
        # For another -mcpu, zig would take minutes to build MinGW's C library a second time.
        features = [
            word for name in AVX2_FEATURES for word in ("-Xclang", "-target-feature", "-Xclang", f"+{name}")
        ]
        _compile(library("avx2", suffix), [*command, "-mcpu=baseline", *features])
    elif platform.machine() == "x86_64":
        _compile(library("avx2", suffix), [*command, "-mcpu=x86_64_v3"])
    return library("baseline", suffix)


if __name__ == "__main__":
    build(sanitize="--sanitize" in sys.argv, windows="--windows" in sys.argv)
