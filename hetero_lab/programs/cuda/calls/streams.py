"""Streams, and the host's functions in them."""

from hetero_lab.programs.cuda.context import Cuda, api, pointer_name
from hetero_lab.programs.cuda.errors import Refused
from hetero_lab.programs.cuda.lanes import CudaStream, Work, latest
from hetero_lab.programs.cuda.toolkit import CONSTANTS, ERRORS
from hetero_lab.runtime.ordering import Entry

_LEAST, _GREATEST = 0, -5


@api
def cudaStreamCreateWithPriority(cuda: Cuda, result: int, flags: int, priority: int) -> None:
    if flags > CONSTANTS["StreamNonBlocking"]:
        raise Refused("InvalidValue", f"It does not take the flags {flags}.")
    stream = cuda.new_stream(pointer_name(cuda.text(0)), flags, max(min(priority, _LEAST), _GREATEST))
    cuda.hand_out(result, stream)


@api
def cudaStreamCreateWithFlags(cuda: Cuda, result: int, flags: int) -> None:
    cudaStreamCreateWithPriority(cuda, result, flags, 0)


@api
def cudaStreamCreate(cuda: Cuda, result: int) -> None:
    cudaStreamCreateWithPriority(cuda, result, 0, 0)


@api
def cudaDeviceGetStreamPriorityRange(cuda: Cuda, least: int, greatest: int) -> None:
    for address, priority in ((least, _LEAST), (greatest, _GREATEST)):
        if address:
            cuda.put(address, priority)


@api
def cudaStreamGetFlags(cuda: Cuda, stream: int, flags: int) -> None:
    cuda.put(flags, cuda.stream(stream).flags)


@api
def cudaStreamGetPriority(cuda: Cuda, stream: int, priority: int) -> None:
    cuda.put(priority, cuda.stream(stream).priority)


@api
def cudaStreamSetAttribute(cuda: Cuda, stream: int, attribute: int, value: int) -> None:
    """The model's caches keep nothing from one launch to the next, whatever is asked to persist."""
    cuda.stream(stream)


@api
def cudaStreamDestroy(cuda: Cuda, stream: int) -> None:
    if not stream:
        raise Refused("InvalidResourceHandle", "The default stream cannot be destroyed.")
    cuda.held(stream, CudaStream, "a stream").destroyed = True
    cuda.destroy(stream)


def _outstanding(cuda: Cuda, stream: CudaStream) -> list[Entry]:
    if stream.capture:
        raise stream.capture.spoil("StreamCaptureUnsupported", f"{cuda.function} is not allowed")
    return stream.after() if stream is stream.device.legacy else latest(stream.tail)


@api
def cudaStreamSynchronize(cuda: Cuda, stream: int) -> None:
    cuda.wait(_outstanding(cuda, cuda.stream(stream)))


def is_ready(cuda: Cuda, entries: list[Entry]) -> bool:
    """Modelled time passes only in a wait. So a first question finds work unfinished, and a second waits."""
    pending = {entry.serial for entry in entries if entry.command}
    if first := pending - cuda.asked:
        cuda.asked = {serial for serial in cuda.asked if serial > min(first) - 4096} | pending
        return False
    if pending:
        cuda.wait(entries)
    return True


@api
def cudaStreamQuery(cuda: Cuda, stream: int) -> str | None:
    return None if is_ready(cuda, _outstanding(cuda, cuda.stream(stream))) else "NotReady"


def calling(cuda: Cuda, function: int, *arguments: int) -> Work:
    """Commands take effect as they are queued, so the function can run at once, with no modelled wait."""
    if not function:
        raise Refused("InvalidValue", "The function is null.")

    def work(stream: CudaStream) -> None:
        after = stream.tail = stream.after()
        if stream.lane.device.measured:
            cuda.wait(after)
        # The function may tell the program's threads, so what it can see is theirs from now on.
        cuda.mirrors.settle(lambda entry: not entry.command or any(last.follows(entry) for last in after))
        thread, site = cuda.thread, cuda.program.site
        thread.in_callback = True
        try:
            cuda.program.host.invoke(function, *arguments)
        finally:
            thread.in_callback, cuda.program.site = False, site

    return work


@api
def cudaLaunchHostFunc(cuda: Cuda, stream: int, function: int, data: int) -> None:
    cuda.submit(stream, calling(cuda, function, data))


@api
def cudaStreamAddCallback(cuda: Cuda, stream: int, function: int, data: int, flags: int) -> None:
    fault = cuda.stream(stream).device.fault
    cuda.submit(stream, calling(cuda, function, stream, ERRORS[fault[0]] if fault else 0, data))
