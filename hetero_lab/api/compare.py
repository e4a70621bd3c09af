"""Several runs, side by side."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from hetero_lab.api.run import Run
from hetero_lab.core.errors import LaunchError
from hetero_lab.core.inside import inside
from hetero_lab.views.launches.job import Job

if TYPE_CHECKING:
    from hetero_lab.views.launches.compare import Comparison


def compare(*runs: Run | Iterable[Run] | Mapping[str, Run], **labelled: Run) -> "Comparison":
    """The steps of an optimisation, in order: `compare(a, b)`, or with labels, `compare(naive=a, tiled=b)`.

    A list of runs, or a dict from labels to runs, works too. A step of several launches is `a + b`.
    """
    from hetero_lab.views.launches.compare import Comparison

    steps: list[tuple[str | None, object]] = []
    for given in (*runs, labelled):
        if isinstance(given, Mapping):
            steps += [(str(label), run) for label, run in given.items()]
        elif isinstance(given, Iterable):
            steps += [(None, run) for run in given]
        else:
            steps.append((None, given))
    for label, value in labelled.items():
        if isinstance(value, str | list | tuple):
            raise LaunchError(
                f"compare has no option {label}=. A keyword labels a run: compare(naive=a, tiled=b)."
            )
    jobs = [(label, job_of(run, "compare takes runs")) for label, run in steps]
    if len(jobs) < 2:
        raise LaunchError("compare needs at least two runs, as in hl.compare(naive_run, tiled_run).")
    return Comparison(jobs)


def job_of(run: object, rule: str) -> Job:
    if not isinstance(run, Run):
        raise LaunchError(
            f"{rule}, but got a value of type {type(run).__name__}. A launch gives one: run = kernel(...)."
        )
    if not inside(run).launches:
        raise LaunchError(f"{rule}, but got that of a program which launched no kernel.")
    return inside(run)
