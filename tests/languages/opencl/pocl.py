"""Runs kernels on PoCL through pyopencl alone, so that the reference shares no code with the simulator."""

import warnings
from functools import cache

import numpy as np
import pyopencl as cl

from tests.support import needs


@cache
def queue():
    try:
        platforms = [p for p in cl.get_platforms() if p.name == "Portable Computing Language"]
    except cl.LogicError:
        platforms = []
    if not platforms:
        needs.missing("PoCL", "install pocl-opencl-icd, or this package's pocl extra")
    return cl.CommandQueue(cl.Context(platforms[0].get_devices()[:1]))


def build(source, options=()):
    # Unoptimised builds are several times quicker.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", cl.CompilerWarning)
        return cl.Program(queue().context, source).build(["-cl-opt-disable", "-w", *options], cache_dir=False)


def run(program, name, *arguments, global_size, local_size=None, global_offset=None):
    """Arrays are updated in place, as they are by the simulator. One that is given twice is one buffer."""
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
    arrays = {id(x): x for x in arguments if isinstance(x, np.ndarray)}
    buffers = {key: cl.Buffer(queue().context, flags, hostbuf=x) for key, x in arrays.items()}
    passed = [buffers.get(id(x), x) for x in arguments]
    local_size = local_size or (1,) * len(global_size)
    cl.Kernel(program, name)(queue(), global_size, local_size, *passed, global_offset=global_offset)
    for key, array in arrays.items():
        cl.enqueue_copy(queue(), array, buffers[key])
    queue().finish()
