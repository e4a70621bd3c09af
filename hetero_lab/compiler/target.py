"""The machine that host code is compiled for. The build hook loads this without the package."""

import platform
import sysconfig
from typing import NamedTuple

GLIBC_MINOR = 28
"""As in NumPy's wheels."""

# What a build of libc++ would put in __config_site. zig builds the library with the same.
_LIBCXX = (
    "ABI_VERSION=1 ABI_NAMESPACE=__1 HAS_THREADS=1 HAS_MONOTONIC_CLOCK HAS_TERMINAL HAS_MUSL_LIBC=0"
    " DISABLE_VISIBILITY_ANNOTATIONS HAS_VENDOR_AVAILABILITY_ANNOTATIONS=0 HAS_FILESYSTEM=1 HAS_RANDOM_DEVICE"
    " HAS_LOCALIZATION HAS_UNICODE HAS_WIDE_CHARACTERS PSTL_BACKEND_SERIAL"
    " HARDENING_MODE=_LIBCPP_HARDENING_MODE_NONE"
)


class HostTarget(NamedTuple):
    system: str
    """linux, windows or macos."""
    processor: str
    """x86_64 or aarch64."""

    @property
    def for_zig(self) -> str:
        ending = {"linux": f"-gnu.2.{GLIBC_MINOR}", "windows": "-gnu", "macos": ".13.0"}[self.system]
        return f"{self.processor}-{self.system}{ending}"

    @property
    def triple(self) -> str:
        ending = {"linux": "unknown-linux-gnu", "windows": "w64-windows-gnu", "macos": "apple-macosx13.0"}
        return f"{self.processor}-{ending[self.system]}"

    def header_folders(self, cxx: bool) -> list[str]:
        """Under zig's lib/, in the order of search."""
        family = "x86" if self.processor == "x86_64" else self.processor
        libc = {
            "linux": [f"{family}-linux-gnu", "generic-glibc", f"{family}-linux-any", "any-linux-any"],
            "windows": ["any-windows-any"],
            "macos": ["any-macos-any"],
        }[self.system]
        first = ["libcxx/include", "libcxxabi/include"] * cxx
        return [*first, "include", *(f"libc/include/{name}" for name in libc)]

    def language_options(self, cxx: bool) -> list[str]:
        """For `clang -cc1`, on the host and on the device alike."""
        options = ["-nostdsysteminc", "-nobuiltininc", "-fgnuc-version=4.2.1"]
        if self.system == "linux":
            options += [f"-D__GLIBC_MINOR__={GLIBC_MINOR}", *["-D_GNU_SOURCE"] * cxx]
            options += ["-fno-signed-char"] * (self.processor == "aarch64")
        elif self.system == "windows":
            options += ["-D__MSVCRT_VERSION__=0xE00", "-D_WIN32_WINNT=0x0a00", "-D_USE_MATH_DEFINES"]
        if cxx:
            options += ["-fcxx-exceptions", "-fexceptions", "-D_LIBCXXABI_DISABLE_VISIBILITY_ANNOTATIONS"]
            options += [f"-D_LIBCPP_{setting}" for setting in _LIBCXX.split()]
        return options

    def code_options(self) -> list[str]:
        """For `clang -cc1`. Every call leaves a frame, which leads to its line of source."""
        options = f"-triple {self.triple} -mrelocation-model pic -pic-level 2 -funwind-tables=2"
        options += " -mframe-pointer=all -fno-optimize-sibling-calls -fmath-errno -ffp-contract=off"
        options += " -target-cpu x86-64" if self.processor == "x86_64" else " -target-feature +neon"
        if self.system == "windows":
            options += " -exception-model=seh -fno-use-init-array -mms-bitfields -fno-use-cxa-atexit"
        elif self.system == "macos" and self.processor == "aarch64":
            options += " -target-abi darwinpcs"
        return options.split()


def this_machine() -> HostTarget:
    """The one that this Python was built for, which on an Arm laptop may be emulated."""
    if sysconfig.get_platform().startswith("win"):
        return HostTarget("windows", "x86_64")
    system = "macos" if platform.system() == "Darwin" else "linux"
    return HostTarget(system, platform.machine().replace("arm64", "aarch64"))
