"""The simulator as a backend."""

from dataclasses import dataclass, replace

from hetero_lab.analysis import sampling
from hetero_lab.analysis.findings import explain
from hetero_lab.analysis.performance import model_launch, transfer_seconds
from hetero_lab.backends.protocol import CompiledKernel, Limits, Progress
from hetero_lab.core.inside import inside
from hetero_lab.core.languages import LANGUAGES
from hetero_lab.core.launch import Launch
from hetero_lab.core.result import Result, Workings
from hetero_lab.core.source import Language
from hetero_lab.devices import DeviceModel
from hetero_lab.devices.lookup import find_model
from hetero_lab.simulator import MAX_BYTES, Outcome, copy_of, simulate, with_hidden_races

DEFAULT_MODEL = "h200"


@dataclass(frozen=True)
class Simulator:
    model: DeviceModel

    @property
    def name(self) -> str:
        return f"sim:{self.model.name}"

    @property
    def limits(self) -> Limits:
        return Limits(self.model.max_group_size, self.model.max_local_size, self.model.warp_width, MAX_BYTES)

    @property
    def languages(self) -> tuple[Language, ...]:
        return tuple(LANGUAGES)

    def launch(self, kernel: CompiledKernel, launch: Launch, progress: Progress) -> Result:
        def report(groups_done: int, group_count: int, steps: int, max_steps: int) -> None:
            # The launch ends when either share reaches 1, so the larger one is how far along it is.
            share = max(groups_done / group_count, steps / max_steps)
            progress(
                share, f"{groups_done:,} of {group_count:,} groups, {steps / max_steps:.0%} of max_steps"
            )

        # Other orders, and the trial of a finding's advice, start from the inputs as they are now.
        fresh = inside(launch).kept or copy_of(inside(kernel), launch)
        outcome = simulate(inside(kernel), launch, self.model, report)
        return self._result(kernel, fresh, with_hidden_races(outcome, inside(kernel), fresh, self.model))

    def _result(self, kernel: CompiledKernel, launch: Launch, outcome: Outcome) -> Result:
        modelled = model_launch(outcome, inside(kernel), launch.geometry, self.model)
        return Result(
            backend=self.name,
            device=self.model.title,
            stdout=outcome.stdout,
            seconds=modelled.seconds if modelled else None,
            findings=explain(outcome, inside(kernel), launch, self.model),
            counters=outcome.counters,
            transfer_seconds=transfer_seconds(inside(kernel), launch, self.model),
            _inside=Workings(outcome.profile, modelled),
        )


class Estimator(Simulator):
    """Runs a sample of the groups, so the buffers that it leaves are not the launch's results."""

    def launch(self, kernel: CompiledKernel, launch: Launch, progress: Progress) -> Result:
        outcome = sampling.sample(inside(kernel), launch, self.model)
        counters, profile = sampling.scaled(outcome, launch.geometry)
        result = self._result(kernel, launch, outcome)
        return replace(result, counters=counters, _inside=replace(inside(result), profile=profile))


def open_backend(model: str | None) -> Simulator:
    return Simulator(find_model(model or DEFAULT_MODEL))
