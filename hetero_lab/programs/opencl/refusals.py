"""Which refused calls are findings.

A call that no right program makes always is. One that a program may try, such as a build or a large
work-group, is a finding only if its status is ignored, or if the program gives up because of it.
"""

from dataclasses import dataclass, replace

from hetero_lab.core.findings import Evidence, Finding
from hetero_lab.programs.mistakes import finding
from hetero_lab.programs.opencl.objects import ClError
from hetero_lab.programs.running import RunningProgram
from hetero_lab.runtime.history import CallSite

_TIDYING = ("clGet", "clRelease", "clRetain", "clFinish", "clFlush")
_UNCHECKED = "Nothing looks at this status. Compare it with CL_SUCCESS, and stop if it differs."


@dataclass(frozen=True)
class _RefusedCall:
    function: str
    error: ClError
    site: CallSite

    def finding(self, ignored: bool) -> Finding:
        error, gives = self.error, f"{self.function} gives CL_{self.error.status.name}"
        if known := error.finding:
            return replace(known, evidence=(*known.evidence, Evidence(gives)))
        kind, title = (
            ("unchecked-error", f"unchecked failure of {self.function}")
            if ignored and error.probe
            else ("invalid-call", f"{self.function} fails")
        )
        advice = "\n".join(
            filter(None, (f"That is because {error.why}. {error.advice}".strip(), _UNCHECKED * ignored))
        )
        return finding(kind, "error", title, (f"it gives CL_{error.status.name}", self.site), advice=advice)


class Refusals:
    def __init__(self, program: RunningProgram) -> None:
        self._program = program
        self._excused: _RefusedCall | None = None
        """The last one that the program may have dealt with."""
        self._is_latest = False
        self._has_told = False
        self._ignored: dict[tuple[str, CallSite], bool] = {}

    def succeeded(self, function: str) -> None:
        self._is_latest = self._is_latest and function.startswith(_TIDYING)

    def refused(self, function: str, error: ClError, makes: bool = False) -> None:
        refused = _RefusedCall(function, error, self._program.site)
        if error.follows and self._excused and not self._excused.function.endswith("Info"):
            self._tell(self._excused, ignored=self._program.built is not None)
        if error.follows and self._has_told:
            return
        ignored = self._is_ignored(function, makes)
        # Programs ask for what only some vendors know, and try each kind of device, without a care.
        harmless = function.startswith("clGet") and "Profiling" not in function
        if not error.probe or (ignored and not harmless):
            self._tell(refused, ignored)
        else:
            self._excused, self._is_latest = refused, True

    def _is_ignored(self, function: str, makes: bool) -> bool:
        built, site = self._program.built, self._program.site
        if built is None or site.location is None:
            return False
        if (function, site) not in self._ignored:
            from hetero_lab.programs.opencl.unchecked import is_ignored

            self._ignored[function, site] = is_ignored(built.listing, site.location, function, makes)
        return self._ignored[function, site]

    def _tell(self, refused: _RefusedCall, ignored: bool) -> None:
        self._program.report(refused.finding(ignored))
        self._excused, self._has_told = None, True

    def gave_up(self) -> None:
        """The program has ended with a failure."""
        if self._excused and self._is_latest:
            self._tell(self._excused, ignored=False)
