"""Times kernels on an NVIDIA card. It needs CuPy and nvidia-ml-py, and nothing of hetero-lab."""

import time
from collections.abc import Callable
from statistics import median

import cupy as cp
import pynvml

_FLUSH = cp.ones(64 << 20, cp.float32)
pynvml.nvmlInit()
_METER = pynvml.nvmlDeviceGetHandleByIndex(0)


def seconds(launch: Callable[[], object], runs: int = 41, reset: Callable[[], object] = tuple) -> float:
    """The median time between two events. Each run follows `reset`, and a read that empties the L2 cache."""
    times = []
    for _ in range(runs + 1):
        start, end = cp.cuda.Event(), cp.cuda.Event()
        reset()
        _FLUSH.sum()
        start.record()
        launch()
        end.record()
        end.synchronize()
        times.append(cp.cuda.get_elapsed_time(start, end) / 1e3)
    return median(times[1:])


def _next_reading() -> tuple[float, float]:
    """The card's energy counter moves about ten times a second, so wait until it does."""
    before, deadline = pynvml.nvmlDeviceGetTotalEnergyConsumption(_METER), time.perf_counter() + 0.3
    while (now := pynvml.nvmlDeviceGetTotalEnergyConsumption(_METER)) == before:
        if time.perf_counter() > deadline:
            break
    return time.perf_counter(), now / 1e3


def watts(launch: Callable[[], object], each: float) -> float:
    """The board's power while it repeats a launch that takes `each` seconds."""
    stream = cp.cuda.Stream(non_blocking=True)
    with stream:
        stream.begin_capture()
        for _ in range(count := min(int(0.05 / each) + 1, 2000)):
            launch()
        graph = stream.end_capture()
        for _ in range(int(1.6 / (count * each)) + 1):
            graph.launch()
    time.sleep(0.3)
    start, first = _next_reading()
    time.sleep(0.65)
    end, last = _next_reading()
    stream.synchronize()
    return (last - first) / (end - start)


def properties() -> dict[str, object]:
    known = cp.cuda.runtime.getDeviceProperties(0)
    plain = {key: value for key, value in known.items() if isinstance(value, int | tuple)}
    kept = (
        "PerMultiProcessor",
        "PerMultiprocessor",
        "PerBlock",
        "Count",
        "warp",
        "l2",
        "Const",
        "ThreadsDim",
    )
    return {
        "name": known["name"].decode(),
        "driver": pynvml.nvmlSystemGetDriverVersion(),
        "clock": cp.cuda.Device().attributes["ClockRate"] * 1e3,
        "integrated": known["integrated"],
        **{key: value for key, value in plain.items() if any(part in key for part in kept)},
    }
