"""One run of the ziglang wheel's clang. It writes only to pipes, which a full disk cannot cut short."""

import importlib.util
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from hetero_lab.compiler import limits
from hetero_lab.core.diagnostics import CompileError
from hetero_lab.core.errors import MachineError
from hetero_lab.core.stopwatch import Stopwatch

STALL_SECONDS = 10.0
_POLL_SECONDS = 0.05
_MOST_PRINTED = 1 << 20
_RUNAWAY = "which is the limit. Look for a macro, template or constexpr function that expands without end."
_CRASHES = {-signal.SIGSEGV, -signal.SIGILL, -signal.SIGABRT, -signal.SIGFPE}
_FIRST_WINDOWS_CRASH = 0x8000_0000


@dataclass(frozen=True)
class Ending:
    status: int
    output: bytes
    printed: str

    @property
    def crashed(self) -> bool:
        """As a program does by itself, and not as when it is killed."""
        return self.status in _CRASHES or self.status >= _FIRST_WINDOWS_CRASH

    @property
    def out_of_memory(self) -> bool:
        return "out of memory" in self.printed or "bad_alloc" in self.printed

    def __str__(self) -> str:
        how = f"by a signal ({signal.strsignal(-self.status)})" if self.status < 0 else f"with {self.status}"
        return f"It ended {how}. {self.printed[:500]}".strip()


def _program() -> Path:
    package = importlib.util.find_spec("ziglang")
    if not package or not package.origin:
        raise MachineError("clang is not installed; run: pip install ziglang==0.15.2")
    return Path(package.origin).with_name("zig.exe" if sys.platform == "win32" else "zig")


def _outputs(clang: subprocess.Popen[bytes]) -> tuple[bytes, bytes]:
    stopwatch = Stopwatch()
    while True:
        try:
            return clang.communicate(timeout=_POLL_SECONDS)
        except subprocess.TimeoutExpired:
            with suppress(psutil.Error):
                stopwatch.read([psutil.Process(clang.pid)])
        if stopwatch.worked > limits.CLANG_SECONDS:
            raise CompileError(f"clang took more than {limits.CLANG_SECONDS:g} s, {_RUNAWAY}")
        if stopwatch.idled > STALL_SECONDS:
            raise MachineError(f"clang made no progress for {STALL_SECONDS:g} s")


def call(options: Sequence[str]) -> Ending:
    """Raises CompileError past a limit, and MachineError if clang stalls or is killed."""
    command = [str(_program()), "clang", "-cc1", *options, "-o", "-"]
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as clang:
        try:
            output, printed = _outputs(clang)
        finally:
            clang.kill()
    text = printed[:_MOST_PRINTED].decode(errors="replace").replace("\r\n", "\n")
    ending = Ending(clang.returncode, output, text)
    if ending.status and not ending.crashed and not (ending.status > 0 and b"error: " in printed):
        raise MachineError(f"clang did not finish. {ending}")
    if len(output) > limits.CLANG_OUTPUT_BYTES:
        raise CompileError(
            f"the source expands to more than {limits.CLANG_OUTPUT_BYTES >> 20} MiB of code, {_RUNAWAY}"
        )
    return ending
