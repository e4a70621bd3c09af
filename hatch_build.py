"""Builds the simulator's engine, and the libraries of host programs, with the ziglang package alone."""

import runpy
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class EngineHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        engine = runpy.run_path(str(root / "hetero_lab/simulator/engine/build.py"))
        engine["build"]()
        for_programs = runpy.run_path(str(root / "hetero_lab/programs/building/ahead.py"))["build"]()
        # cffi loads it at run time, so one wheel serves every Python of its platform.
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{sysconfig.get_platform().replace('-', '_').replace('.', '_')}"
        if version != "editable":
            for library in (*map(engine["library"], ("baseline", "avx2")), *for_programs):
                if library.exists():
                    build_data["force_include"][str(library)] = library.relative_to(root).as_posix()
            for folder, place in (("notebooks", "lessons"), ("exercises", "exercises")):
                for file in (root / folder).rglob("*"):
                    relative = file.relative_to(root / folder)
                    if file.is_file() and not any(part.startswith((".", "__")) for part in relative.parts):
                        build_data["force_include"][str(file)] = f"hetero_lab/{place}/{relative.as_posix()}"
