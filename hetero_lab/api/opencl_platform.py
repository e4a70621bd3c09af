"""`hl.opencl_platform`: pyopencl on the simulator, from this process."""

from typing import Any

from hetero_lab.api import output
from hetero_lab.api.program_run import ProgramRun, settings_of
from hetero_lab.api.run import Run
from hetero_lab.programs.running import RunningProgram
from hetero_lab.runtime import registry


class OpenclPlatform:
    """Keeps what pyopencl does on the platform named hetero-lab."""

    def __init__(self, program: RunningProgram) -> None:
        self._program = program

    def run(self) -> Run:
        """Wait for all commands, and give the launches, copies and findings since the last call."""
        outcome = self._program.outcome()
        self._program.journal.clear()
        return ProgramRun(outcome)

    def __repr__(self) -> str:
        count = len(self._program.journal.launches)
        return (
            f"<OpenCL platform on {self._program.backend.name}, {count} launch{'es' * (count != 1)} to show>"
        )


def opencl_platform(backend: registry.Choice | None = None, **keywords: Any) -> OpenclPlatform:
    """Make hetero-lab the first platform of pyopencl, so that new contexts run on this backend.

        platform = hl.opencl_platform()
        context = cl.create_some_context(interactive=False)
        ...
        platform.run()

    Findings are printed as they arise. The keywords are those of `hl.run`, and apply to each launch.
    """
    from hetero_lab.programs.opencl.loading import install
    from hetero_lab.programs.own_process import OWN

    program = OWN.begin(backend, settings_of(keywords, "hl.opencl_platform"))
    program.journal.listener = lambda finding: output.sink.cautioned(finding)
    install()
    return OpenclPlatform(program)
