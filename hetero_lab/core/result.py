"""What a backend returns."""

from dataclasses import KW_ONLY, dataclass, field

from hetero_lab.core.counters import Counters, Profile
from hetero_lab.core.findings import Finding
from hetero_lab.core.performance import Modelled
from hetero_lab.core.steps import Timeline


@dataclass(frozen=True)
class Workings:
    """What lies behind the simulator's figures for one launch. Other backends have none of it."""

    profile: Profile | None = None
    """Of the source as written, whose sites are those of findings and traces."""
    modelled: Modelled | None = None
    """Where `seconds` goes, and the energy."""
    compiled_profile: Profile | None = None


@dataclass(frozen=True)
class Result:
    """The outcome of one launch. What a backend cannot know is None, never empty or zero."""

    backend: str
    """Its full name, such as "sim:h200"."""
    device: str
    """For people, such as "NVIDIA H200"."""
    _: KW_ONLY
    stdout: str = ""
    seconds: float | None = None
    """The kernel alone, without transfers."""
    measured: bool = False
    """Whether `seconds` came from a device's clock. Otherwise it is modelled."""
    findings: tuple[Finding, ...] | None = None
    counters: Counters | None = None
    """Of the code that the device runs."""
    source_counters: Counters | None = None
    """Of the source as written."""
    transfer_seconds: float | None = None
    """Copying the arrays to the device and back."""
    timeline: Timeline | None = None
    """From a backend that knows what each unit of its device did. It is then what a Run shows."""
    _inside: Workings = field(default=Workings(), repr=False)


def errors_in(result: Result) -> list[Finding]:
    return [finding for finding in result.findings or () if finding.severity == "error"]
