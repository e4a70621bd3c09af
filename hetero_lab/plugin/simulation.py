"""The simulator as a service, for a backend that models a device of its own."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

from hetero_lab.backends.protocol import CompiledKernel, Progress
from hetero_lab.backends.sim import DEFAULT_MODEL, Simulator
from hetero_lab.core.errors import LaunchError
from hetero_lab.core.inside import inside
from hetero_lab.core.launch import Launch
from hetero_lab.core.result import Result, Workings
from hetero_lab.core.steps import Array, Step
from hetero_lab.devices.lookup import load_model
from hetero_lab.simulator.steps import Stepper, arrays_of

MAX_LOCAL_BYTES = 16 << 20
MAX_TRACED_GROUPS = 8192

_steppers: WeakKeyDictionary[CompiledKernel, Stepper] = WeakKeyDictionary()


@dataclass(frozen=True)
class Simulation:
    result: Result
    """Has `stdout` and `findings`, and no time. Make your own from it with `dataclasses.replace`."""
    arrays: tuple[Array, ...]
    _groups: Callable[[], Iterator[tuple[Step, ...]]] = field(repr=False)

    def traces(self) -> Iterator[tuple[Step, ...]]:
        """The steps of each group in turn. It runs them again on copies, so no buffer changes."""
        return self._groups()


def simulate(
    kernel: CompiledKernel, launch: Launch, progress: Progress, *, warp_width: int, resident_groups: int
) -> Simulation:
    """Runs the launch with every check on, and updates `launch.buffers`.

    `warp_width` work-items take each step together, and the device holds `resident_groups` at once.
    """
    if warp_width not in (1, 2, 4, 8, 16, 32, 64) or not 1 <= resident_groups <= 2**16:
        raise LaunchError(
            f"simulate takes a warp_width that is a power of two up to 64 and resident_groups from 1 to "
            f"65,536, not {warp_width!r} and {resident_groups!r}."
        )
    model = replace(
        load_model(DEFAULT_MODEL),
        title="the simulator",
        warp_width=warp_width,
        compute_units=resident_groups,
        groups_per_unit=1,
        max_local_bytes=MAX_LOCAL_BYTES,
    )
    before = replace(launch, buffers=tuple(buffer.copy() for buffer in launch.buffers))
    done = Simulator(model).launch(
        kernel, replace(launch, _inside=replace(inside(launch), costs="none")), progress
    )
    profile = inside(done).profile

    def groups() -> Iterator[tuple[Step, ...]]:
        count = launch.geometry.group_count
        if count > MAX_TRACED_GROUPS:
            raise LaunchError(
                f"this backend follows every group, and takes at most {MAX_TRACED_GROUPS:,}. The launch has "
                f"{count:,}: give each group more of the work."
            )
        if profile and not profile.complete:
            return
        if kernel not in _steppers:
            _steppers[kernel] = Stepper(inside(kernel))
        for group, steps in enumerate(_steppers[kernel].groups(before, model)):
            progress(group / count, f"following group {group:,} of {count:,}")
            yield steps

    # The counters are those of a GPU. The profile stays: it tells queues and the grader what was written.
    result = Result(
        done.backend, done.device, stdout=done.stdout, findings=done.findings, _inside=Workings(profile)
    )
    return Simulation(result, arrays_of(inside(kernel), before), groups)
