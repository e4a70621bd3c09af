"""From a program's sources to its outcome."""

import re
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from hetero_lab.backends.protocol import Backend
from hetero_lab.core.diagnostics import Diagnostic
from hetero_lab.programs.building import Sources, build
from hetero_lab.programs.outcome import ProgramOutcome
from hetero_lab.programs.process import Echo, run_process
from hetero_lab.programs.running import RunningProgram
from hetero_lab.runtime.options import LaunchOptions


@contextmanager
def telling_if_interrupted(program: RunningProgram) -> Iterator[None]:
    """A fault is often the very reason why a program had to be interrupted."""
    try:
        yield
    except KeyboardInterrupt:
        for finding in program.findings:
            print(f"{finding.severity}: {finding}", file=sys.stderr)
        raise


def build_and_run(
    sources: Sources,
    arguments: Sequence[str],
    backend: Backend,
    settings: LaunchOptions,
    *,
    stdin: bytes | None,
    compiled: Callable[[Sequence[Diagnostic]], None],
    echo: Echo,
    endless: bool = False,
) -> ProgramOutcome:
    """`compiled` gets the warnings. The rest is as for `run_process`."""
    first = sources.compiled[0] if sources.text is None and sources.compiled else Path("program")
    with tempfile.TemporaryDirectory(prefix="hetero-lab-", ignore_cleanup_errors=True) as folder:
        built = build(sources, Path(folder, re.sub(r"\W", "_", first.stem)))
        compiled(built.diagnostics)
        program, command = RunningProgram(backend, built, settings), [str(built.executable), *arguments]
        with telling_if_interrupted(program):
            outcome = run_process(program, command, stdin=stdin, echo=echo, endless=endless)
    return replace(outcome, name=first.name)
