"""A launch on any backend, with its buffers left as they were."""

from hetero_lab.backends.commands import changeable
from hetero_lab.backends.protocol import Backend, CompiledKernel, Progress
from hetero_lab.backends.sim import Simulator
from hetero_lab.core.addresses import Changes, Contents
from hetero_lab.core.inside import inside
from hetero_lab.core.launch import Launch, with_contents
from hetero_lab.core.result import Result


def run_on(
    backend: Backend, kernel: CompiledKernel, launch: Launch, progress: Progress
) -> tuple[Result, Changes]:
    """The simulator copies a buffer when it first writes it. Any other backend may write them all."""
    if isinstance(backend, Simulator):
        return backend.run(kernel, launch, progress)
    unset = inside(launch).memory.unset
    copies = {index: Contents(data, unset.get(index)).copy() for index, data in enumerate(launch.buffers)}
    result = backend.launch(kernel, with_contents(launch, copies), progress)
    # It does not say which bytes it set.
    return result, copies | {index: Contents(copies[index].data) for index in changeable(kernel, launch)}
