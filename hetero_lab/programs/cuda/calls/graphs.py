"""Graphs: commands that are captured from streams, or added one by one, and launched together."""

from dataclasses import dataclass, field

import numpy as np

from hetero_lab.programs.cuda.calls import copies
from hetero_lab.programs.cuda.calls.kernels import checked_launch
from hetero_lab.programs.cuda.calls.streams import calling
from hetero_lab.programs.cuda.context import Cuda, api
from hetero_lab.programs.cuda.errors import Refused
from hetero_lab.programs.cuda.lanes import Capture, CudaGraph, CudaStream, GraphNode, Work, latest
from hetero_lab.programs.cuda.toolkit import CONSTANTS
from hetero_lab.runtime.ordering import Entry, Lane


@dataclass(eq=False)
class GraphInstance:
    cuda: Cuda
    works: dict[GraphNode, Work]
    branches: list[Lane] = field(default_factory=list)
    last: list[Entry] = field(default_factory=list)
    """A launch follows the one before it, in whichever stream."""

    def __call__(self, stream: CudaStream) -> None:
        """A node stays on the lane of one that it follows if it can, so only branches run side by side."""
        program, site = self.cuda.program, self.cuda.program.site
        start, spare = latest((*stream.after(), *self.last)), iter(range(len(self.works)))
        tails: dict[GraphNode, list[Entry]] = {}
        vacant: dict[GraphNode | None, Lane] = {None: stream.lane}
        for node, work in self.works.items():
            lane = next((vacant.pop(it) for it in node.after or (None,) if it in vacant), None)
            if lane is None:
                if (number := next(spare)) == len(self.branches):
                    self.branches.append(
                        program.lane(f"branch {number + 1} of a graph", stream.device.backend)
                    )
                lane = self.branches[number]
            after = latest(entry for it in node.after for entry in tails[it]) if node.after else start
            part = CudaStream(stream.device, lane, CONSTANTS["StreamNonBlocking"], tail=after)
            program.site = node.site
            try:
                work(part)
            finally:
                program.site, stream.tail = site, latest((*start, *stream.tail, *part.tail))
            tails[node], vacant[node] = part.tail, lane
        self.last = stream.tail


def _graph(cuda: Cuda, handle: int) -> CudaGraph:
    return cuda.held(handle, CudaGraph, "a graph")


def _instance(cuda: Cuda, graph: int) -> GraphInstance:
    return GraphInstance(cuda, {node: node.work for node in _graph(cuda, graph).nodes})


@api
def cudaStreamBeginCapture(cuda: Cuda, handle: int, mode: int) -> None:
    stream = cuda.stream(handle)
    if stream is stream.device.legacy:
        raise Refused("StreamCaptureUnsupported", "The default stream cannot be captured. Create a stream.")
    if stream.capture:
        raise Refused("IllegalState", "The stream is already being captured.")
    stream.capture = Capture(stream, cuda.program.site, mode != CONSTANTS["StreamCaptureModeRelaxed"])
    stream.capture.tips[stream] = ()


@api
def cudaStreamEndCapture(cuda: Cuda, handle: int, result: int) -> None:
    stream = cuda.stream(handle)
    if not (capture := stream.capture):
        raise Refused("IllegalState", "The stream is not being captured.")
    if stream is not capture.origin:
        raise capture.spoil("StreamCaptureUnmatched", "Another stream cannot end the capture")
    joined = set(capture.tips[stream])
    for node in reversed(capture.graph.nodes):
        joined.update(node.after if node in joined else ())
    loose = [other.name for other, tips in capture.tips.items() if not joined.issuperset(tips)]
    for other in capture.tips:
        other.capture = None
    capture.tips.clear()
    cuda.put(result, 0, np.uint64)
    if capture.spoilt:
        raise Refused("StreamCaptureInvalidated")
    if loose:
        why = f"{stream.name} must first wait for an event that is recorded at the end of {loose[0]}."
        raise Refused("StreamCaptureUnjoined", why)
    cuda.hand_out(result, capture.graph)


@api
def cudaStreamIsCapturing(cuda: Cuda, stream: int, status: int) -> None:
    capture = cuda.stream(stream).capture
    state = "None" if not capture else "Invalidated" if capture.spoilt else "Active"
    cuda.put(status, CONSTANTS[f"StreamCaptureStatus{state}"])


@api
def cudaGraphCreate(cuda: Cuda, result: int, flags: int) -> None:
    cuda.hand_out(result, CudaGraph())


def _add(cuda: Cuda, result: int, graph: int, after: int, count: int, work: Work) -> None:
    nodes = _graph(cuda, graph).nodes
    earlier = tuple(cuda.held(it, GraphNode, "a graph's node") for it in cuda.words(after, count))
    if not all(node in nodes for node in earlier):
        raise Refused("InvalidValue", "A node can depend only on nodes of its own graph.")
    nodes.append(GraphNode(work, cuda.program.site, earlier))
    cuda.hand_out(result, nodes[-1])


def _launch(cuda: Cuda, parameters: int) -> Work:
    given = cuda.struct(parameters, "cudaKernelNodeParams")
    grid, block = (tuple(given[name].tolist()) for name in ("gridDim", "blockDim"))
    return checked_launch(
        cuda, int(given["func"]), grid, block, int(given["kernelParams"]), int(given["sharedMemBytes"])
    )


@api
def cudaGraphAddKernelNode(
    cuda: Cuda, node: int, graph: int, after: int, count: int, parameters: int
) -> None:
    _add(cuda, node, graph, after, count, _launch(cuda, parameters))


@api
def cudaGraphAddMemcpyNode(
    cuda: Cuda, node: int, graph: int, after: int, count: int, parameters: int
) -> None:
    _add(cuda, node, graph, after, count, copies.boxed(cuda, parameters))


@api
def cudaGraphAddMemcpyNode1D(
    cuda: Cuda,
    node: int,
    graph: int,
    after: int,
    count: int,
    target: int,
    source: int,
    nbytes: int,
    kind: int,
) -> None:
    _add(cuda, node, graph, after, count, copies.linear(cuda, target, source, nbytes, kind, (4, 5, 6)))


@api
def cudaGraphAddMemsetNode(
    cuda: Cuda, node: int, graph: int, after: int, count: int, parameters: int
) -> None:
    target, pitch, value, size, width, height = cuda.struct(parameters, "cudaMemsetParams").item()
    if size not in (1, 2, 4):
        raise Refused("InvalidValue", f"elementSize is {size}, and must be 1, 2 or 4.")
    pattern = value.to_bytes(4, "little")[:size]
    _add(cuda, node, graph, after, count, copies.filling(cuda, target, pattern, width * size, height, pitch))


@api
def cudaGraphAddHostNode(cuda: Cuda, node: int, graph: int, after: int, count: int, parameters: int) -> None:
    _add(
        cuda, node, graph, after, count, calling(cuda, *cuda.struct(parameters, "cudaHostNodeParams").item())
    )


@api
def cudaGraphAddChildGraphNode(cuda: Cuda, node: int, graph: int, after: int, count: int, child: int) -> None:
    _add(cuda, node, graph, after, count, _instance(cuda, child))


@api
def cudaGraphAddEmptyNode(cuda: Cuda, node: int, graph: int, after: int, count: int) -> None:
    _add(cuda, node, graph, after, count, lambda stream: None)


@api
def cudaGraphGetNodes(cuda: Cuda, graph: int, nodes: int, count: int) -> None:
    found = _graph(cuda, graph).nodes
    if nodes:
        found = found[: cuda.words(count, 1)[0]]
        cuda.put(nodes, [cuda.handle(node) for node in found], np.uint64)
    cuda.put(count, len(found), np.uint64)


@api
def cudaGraphInstantiate(cuda: Cuda, result: int, graph: int, flags: int) -> None:
    cuda.hand_out(result, _instance(cuda, graph))


@api
def cudaGraphInstantiateWithFlags(cuda: Cuda, result: int, graph: int, flags: int) -> None:
    cudaGraphInstantiate(cuda, result, graph, flags)


@api
def cudaGraphExecKernelNodeSetParams(cuda: Cuda, instance: int, handle: int, parameters: int) -> None:
    works = cuda.held(instance, GraphInstance, "a graph's instance").works
    if (node := cuda.held(handle, GraphNode, "a graph's node")) not in works:
        raise Refused("InvalidValue", "The node is not of that graph.")
    works[node] = _launch(cuda, parameters)


@api
def cudaGraphLaunch(cuda: Cuda, instance: int, stream: int) -> None:
    cuda.submit(stream, cuda.held(instance, GraphInstance, "a graph's instance"))


@api
def cudaGraphDestroy(cuda: Cuda, graph: int) -> None:
    _graph(cuda, graph)
    cuda.destroy(graph)


@api
def cudaGraphExecDestroy(cuda: Cuda, instance: int) -> None:
    cuda.held(instance, GraphInstance, "a graph's instance")
    cuda.destroy(instance)
