"""`hetero-lab serve-program`: the Python side of a program that was started from a shell.

The channel is its standard input and output, and it shares the program's standard error.
"""

import argparse
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from hetero_lab.core.findings import Finding
from hetero_lab.programs.building import Built, load, stamps
from hetero_lab.programs.channel.pipes import PipedHost, ProgramGone
from hetero_lab.programs.running import RunningProgram
from hetero_lab.programs.watching import ProgramMeter
from hetero_lab.programs.whole import telling_if_interrupted
from hetero_lab.runtime import progress, registry


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def tell(findings: Iterable[Finding]) -> None:
    for finding in findings:
        print(f"\n{finding.severity}: {finding}", file=sys.stderr, flush=True)


def _identify(executable: Path) -> Built | None:
    try:
        ours = stamps.units_in(executable.read_bytes())
    except OSError:
        return None
    return load(executable) if ours else None


def run(arguments: argparse.Namespace) -> int:
    if sys.stdin.isatty():
        print("hetero-lab: a program from `hetero-lab nvcc` starts this by itself.", file=sys.stderr)
        return 2
    incoming, outgoing = os.dup(0), os.dup(1)
    os.dup2(2, 1)  # whatever a library prints must stay out of the channel
    program = RunningProgram(registry.resolve(os.environ.get("HETERO_LAB_BACKEND") or None))
    meter, parent, told = ProgramMeter(program.journal), os.getppid(), set[str]()

    def dispatch(name: str, fields: bytearray, frames: bytes) -> None:
        try:
            program.dispatch(name, fields, frames)
        finally:
            meter.close()  # the program's output does not pass through here, and may come at any moment now

    def hear(share: float | None, text: str) -> None:
        if os.getppid() != parent:
            raise ProgramGone
        meter.hear(share, text)
        meter.refresh()

    def conclude() -> bool:
        outcome = program.outcome()
        tell(finding for finding in outcome.findings if finding.heading not in told)
        told.update(finding.heading for finding in outcome.findings)
        return outcome.failed

    host = program.host = PipedHost(incoming, outgoing, dispatch)
    program.identify, program.at_exit = _identify, conclude
    progress.RELAY.set(hear)
    with telling_if_interrupted(program):
        host.serve()
    conclude()
    return 0
