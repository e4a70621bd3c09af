"""A machine that can be made to fail, for the worker processes that start from now on."""

import os
import sys
import threading
from pathlib import Path

from hetero_lab.compiler import driver, toolchain
from hetero_lab.core.worker import Worker
from hetero_lab.grading import grader

ROOT = Path(__file__).parents[2]

# What a shell does in clang's place. Its parent is the compiler's worker, and above that the grader's.
KILL_CLANG = "kill -KILL $$"
KILL_COMPILER = "kill -KILL $PPID"
KILL_GRADER = "kill -KILL $(cut -d' ' -f4 /proc/$PPID/stat) $$"
STOP_CLANG = "kill -STOP $$"
STOP_COMPILER = "kill -STOP $PPID"


class Machine:
    def __init__(self, folder, monkeypatch):
        self._folder, self._fault = folder, folder / "fault.sh"
        (package := folder / "ziglang").mkdir(parents=True)
        (package / "__init__.py").touch()
        (package / "lib").symlink_to(toolchain.program().with_name("lib"))
        (package / "zig").write_text(
            f'#!/bin/sh\nclang="{toolchain.program()}"\n'
            f'if [ -e "{self._fault}" ]; then echo >> "{folder}/struck"; . "{self._fault}"; fi\n'
            'exec "$clang" "$@"\n'
        )
        (package / "zig").chmod(0o755)
        monkeypatch.delitem(sys.modules, "ziglang", raising=False)
        monkeypatch.syspath_prepend(folder)
        monkeypatch.setenv("PYTHONPATH", os.pathsep.join((str(folder), str(ROOT))))
        monkeypatch.setenv("HETERO_LAB_CACHE", str(folder / "cache"))
        monkeypatch.setattr(grader, "_local", threading.local())
        monkeypatch.setattr(driver, "_worker", Worker())

    def at_clang(self, script, times=None):
        """Runs this before clang, the next so many times or until `mend`."""
        spent = (
            f'[ $(wc -l < "{self._folder}/struck") -lt {self.struck + times} ] || rm "{self._fault}"\n'
            if times
            else ""
        )
        self._fault.write_text(f"{spent}{script}\n")

    def at_start(self, python):
        """Each new Python process runs this first."""
        (self._folder / "sitecustomize.py").write_text(python)

    @property
    def struck(self):
        """How often the fault at clang has happened."""
        record = self._folder / "struck"
        return len(record.read_text()) if record.exists() else 0

    def mend(self):
        self._fault.unlink(missing_ok=True)
        (self._folder / "sitecustomize.py").unlink(missing_ok=True)
