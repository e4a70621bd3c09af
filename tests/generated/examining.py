"""Runs PoCL and the checks in processes of their own, so that a crash, a hang or a flood fails one seed."""

import traceback
from contextlib import suppress
from dataclasses import dataclass

import psutil

from hetero_lab.core.worker import Worker, WorkerError
from tests.generated.kernels import generate

SECONDS, MEMORY_BYTES = 10.0, 1 << 30
"""For everything that is done with one kernel, in processor time and with the compiler's processes."""
BATCH = 50
"""PoCL takes about as long to build this many kernels as to build one."""


@dataclass(frozen=True)
class Verdict:
    seed: int
    failure: str
    seconds: float = 0.0
    """Of processor time, with its share of PoCL's."""


def _used():
    total, own = 0.0, psutil.Process()
    for process in (own, *own.children(recursive=True)):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def on_pocl(seeds):
    """Each seed's arguments as its launch leaves them, and the processor time for one."""
    from tests.languages.opencl import pocl

    start, kernels, results = _used(), [generate(seed) for seed in seeds], {}
    program = pocl.build("".join(kernel.source for kernel in kernels))
    for kernel in kernels:
        results[kernel.seed] = kernel.arguments()
        pocl.run(program, kernel.name, *results[kernel.seed], **kernel.sizes)
    return results, (_used() - start) / len(seeds)


def _judged(check, seed, expected):
    start = _used()
    try:
        check(seed, expected)
    except Exception as error:
        return "".join(traceback.format_exception(error)), _used() - start
    return "", _used() - start


class Examiner:
    def __init__(self, check, seconds=SECONDS, memory_bytes=MEMORY_BYTES):
        self._check, self._seconds = check, seconds
        self._ours = Worker(preload=(check.__module__,), memory_limit=memory_bytes)
        self._pocl = Worker(environment={"POCL_MAX_PTHREAD_COUNT": "1"})

    def verdict(self, seed, expected, spent=0.0):
        try:
            failure, used = self._ours.compute(_judged, self._check, seed, expected, seconds=self._seconds)
        except WorkerError as error:
            return Verdict(seed, f"{error}\n{error.output}")
        return Verdict(seed, failure, round(spent + used, 3))

    def verdicts(self, seeds):
        try:
            results, spent = self._pocl.compute(on_pocl, seeds, seconds=SECONDS + len(seeds))
        except WorkerError as error:
            if len(seeds) == 1:
                return [Verdict(seeds[0], f"PoCL gave no answer: {error}\n{error.output}")]
            return self.verdicts(seeds[: len(seeds) // 2]) + self.verdicts(seeds[len(seeds) // 2 :])
        return [self.verdict(seed, results[seed], spent) for seed in seeds]
