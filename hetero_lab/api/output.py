"""Where warnings and a kernel's printf go. A notebook replaces `sink` with its own."""

import sys
from collections.abc import Iterable
from weakref import WeakKeyDictionary

from hetero_lab.backends.protocol import CompiledKernel
from hetero_lab.core.diagnostics import Diagnostic
from hetero_lab.core.findings import Finding
from hetero_lab.views.launches.job import Job


class Sink:
    def __init__(self) -> None:
        self._told: WeakKeyDictionary[CompiledKernel, set[str]] = WeakKeyDictionary()

    def compiled(self, diagnostics: Iterable[Diagnostic]) -> None:
        for diagnostic in diagnostics:
            print(diagnostic, file=sys.stderr)

    def printed(self, text: str) -> None:
        if text:
            print(text, end="" if text.endswith("\n") else "\n")

    def warned(self, job: Job) -> None:
        """Tell of a run's warnings, once for each kernel and place, since launches come in loops."""
        for finding in job.program.findings if job.program else ():
            self.cautioned(finding)
        for record in () if job.program else job.launches:
            told = self._told.setdefault(record.kernel, set())
            for finding in record.result.findings or ():
                if finding.heading not in told:
                    told.add(finding.heading)
                    print(f"warning in {record.signature.name}: {finding}", file=sys.stderr)

    def cautioned(self, finding: Finding) -> None:
        """Tell of a finding that raises nothing, and belongs to no Run yet."""
        print(f"{finding.severity}: {finding}", file=sys.stderr)

    def shown(self, job: Job) -> None:
        """A run has been displayed, and its warnings with it."""

    def draws(self, job: Job) -> bool:
        """Whether it will display this failed run, so that the error itself can be brief."""
        return False


sink = Sink()
