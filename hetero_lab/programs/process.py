"""Runs a program in a child process."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hetero_lab.programs.channel.pipes import PipedHost
from hetero_lab.programs.running import RunningProgram


@dataclass(frozen=True)
class Exit:
    stdout: str
    stderr: str
    returncode: int


def run_process(
    program: RunningProgram, command: Sequence[str], environment: Mapping[str, str] | None = None
) -> Exit:
    from concurrent.futures import ThreadPoolExecutor

    (incoming, to_python), (from_python, outgoing) = os.pipe(), os.pipe()
    variables = {**os.environ, **(environment or {}), "HETERO_LAB_CHANNEL": f"{from_python},{to_python}"}
    pipe = subprocess.PIPE
    child = subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=pipe, env=variables, pass_fds=(from_python, to_python)
    )
    os.close(from_python)
    os.close(to_python)
    program.host = host = PipedHost(incoming, outgoing, program.dispatch)
    with ThreadPoolExecutor(1) as pool:
        output = pool.submit(child.communicate)
        try:
            host.serve()
        except BaseException:
            child.kill()
            raise
        finally:
            host.close()
        stdout, stderr = output.result()
    return Exit(stdout.decode(errors="replace"), stderr.decode(errors="replace"), child.returncode)
