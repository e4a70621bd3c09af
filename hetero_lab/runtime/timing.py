"""A launch repeated for its time. Every repeat starts from the same inputs, and no array is changed."""

import contextlib
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from hetero_lab.backends.commands import QueuedLaunch, Span, changeable
from hetero_lab.backends.native.backend import NativeBackend, NativeDevice
from hetero_lab.backends.protocol import Progress
from hetero_lab.core.inside import inside
from hetero_lab.core.launch import ArrayArgument, ValueArgument
from hetero_lab.core.result import Result
from hetero_lab.runtime import hazards
from hetero_lab.runtime.launching import Prepared
from hetero_lab.runtime.progress import watching
from hetero_lab.runtime.queue_model.device import rehearse

WARM_UP_SECONDS = 0.1
"""A GPU needs about this long to leave its idle clock rate."""
MEASURING_SECONDS = 0.5
FEWEST, MOST = 5, 101

Once = Callable[[Progress], Result]


def repeat(
    prepared: Prepared, resident: dict[int, Span], repeats: int | None, warmup: int | None
) -> list[Result]:
    """A modelled time is the same each time, so it gives one Result."""
    job = QueuedLaunch(prepared.kernel, prepared.launch, resident)
    for span in resident.values():
        for entry in hazards.users(span, writing=True):
            entry.wait()
    title = f"Timing {prepared.kernel.signature.name} on {prepared.backend.name}"
    with _repeatable(prepared, job) as once, watching(title) as progress:
        results = [once(progress)]
        if not results[0].measured or results[0].seconds is None:
            return results
        if warmup is None:
            began = time.monotonic()
            while (
                time.monotonic() - began < WARM_UP_SECONDS
                and sum(each.seconds or 0 for each in results) < WARM_UP_SECONDS
            ):
                results.append(once(progress))
        else:
            results += [once(progress) for _ in range(warmup - 1)]
        results, began = results if warmup == 0 else [], time.monotonic()
        while len(results) < (repeats or MOST):
            if not repeats and len(results) >= FEWEST and time.monotonic() - began > MEASURING_SECONDS:
                break
            progress(len(results) / (repeats or MOST), f"{len(results)} runs")
            results.append(once(progress))
    return results


@contextlib.contextmanager
def _repeatable(prepared: Prepared, job: QueuedLaunch) -> Iterator[Once]:
    backend = prepared.backend
    if not isinstance(backend, NativeBackend):
        yield lambda progress: rehearse(backend, job, progress)
    elif job.resident or inside(job.launch).memory.program:
        with _on_device(backend.device, job) as once:
            yield once
    else:
        with backend.lock, _on_device(backend.scratch, job) as once:
            yield once


@contextlib.contextmanager
def _on_device(device: NativeDevice, job: QueuedLaunch) -> Iterator[Once]:
    """Host arrays go to the device once. What the kernel can write is saved there, and put back."""
    stream, spans = device.stream(), dict(job.resident)

    def room(nbytes: int) -> Span:
        return Span(device.allocate(nbytes, False), 0, nbytes)

    for argument in job.launch.arguments:
        held = (
            [array for _, array in argument.pointers] if isinstance(argument, ValueArgument) else [argument]
        )
        for buffer in {array.buffer for array in held if isinstance(array, ArrayArgument)} - spans.keys():
            spans[buffer] = room(job.launch.buffers[buffer].size)
            stream.write(spans[buffer], job.launch.buffers[buffer], ()).wait()
    saved = {
        spans[buffer]: room(spans[buffer].nbytes)
        for buffer in changeable(job.kernel, job.launch) & spans.keys()
    }
    for span, copy in saved.items():
        stream.copy(copy, span, ()).wait()
    staged = replace(job, resident=spans)

    def once(progress: Progress) -> Result:
        result = stream.launch(staged, (), None, progress).wait(progress).result
        for span, copy in saved.items():
            stream.copy(span, copy, ()).wait()
        assert result is not None
        return result

    yield once
