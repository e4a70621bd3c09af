"""Calls that fail, and whether the program ever learns of it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from hetero_lab.core.findings import Finding
from hetero_lab.programs.mistakes import finding
from hetero_lab.runtime.history import CallSite


class Refused(Exception):
    """The call returns this error, named without `cudaError`.

    With a finding it is a mistake in any program. With a sentence, a program may have expected it.
    """

    def __init__(self, code: str, why: str | Finding = "", kernel: str = "") -> None:
        super().__init__(code)
        self.code, self.why, self.kernel = code, why, kernel


@dataclass(frozen=True)
class FailedCall:
    function: str
    code: str
    why: str
    site: CallSite
    kernel: str

    def _told(self, subject: str) -> tuple[str, CallSite]:
        return f"{subject} fails with cudaError{self.code}", self.site

    @property
    def unchecked(self) -> Finding:
        if not self.kernel:
            title, advice = (
                f"{self.function} failed unnoticed",
                f"{self.why}\nNothing tests what the call returns.",
            )
            return finding("unchecked-error", "warning", title, self._told("the call"), advice=advice.strip())
        advice = f"{self.why}\nThe kernel never ran. To be told, test cudaGetLastError() after each launch."
        title = f"the launch of {self.kernel} failed unnoticed"
        return finding("unchecked-error", "error", title, self._told("the launch"), advice=advice)

    @property
    def explained(self) -> Finding:
        subject = f"the launch of {self.kernel}" if self.kernel else self.function
        return finding("invalid-call", "warning", f"{subject} failed", self._told("it"), advice=self.why)


@dataclass
class ErrorLog:
    """One host thread's."""

    last: str = ""
    unchecked: dict[FailedCall, None] = field(default_factory=dict)
    checked: dict[FailedCall, None] = field(default_factory=dict)

    def note(self, call: FailedCall, tested: bool) -> None:
        kept = self.checked if tested else self.unchecked
        kept.pop(call, None)
        kept[call] = None

    def check(self) -> None:
        for call in self.unchecked:
            self.note(call, True)
        self.unchecked.clear()

    def findings(self, failed: bool, launched: set[str]) -> Iterator[Finding]:
        """A program that has tested an error is told the cause only if it seems to have given up."""
        yield from (call.unchecked for call in self.unchecked)
        last = next(reversed(self.checked), None)
        for call in self.checked:
            if call.why and ((failed and call is last) or (call.kernel and call.kernel not in launched)):
                yield call.explained
