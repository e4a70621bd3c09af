"""How long it takes from an edited cell to its result, beside PoCL building the same source.

Usage: python benchmarks/compiler.py

A time is the best of nine edits on the clock, with the worker process already started. "compiled" stops
before the launch, and "cached" runs a source that has been compiled before. "first" is one compilation with
an empty cache, which precompiles any headers that the rows above it did not need.
"""

import contextlib
import io
import os
import tempfile
import time
import uuid
from pathlib import Path

import numpy as np
import pyopencl as cl

import hetero_lab as hl

KERNELS = Path(__file__).parent / "kernels"
SIDE = 64


def best_milliseconds(run, source, edited):
    times = []
    for _ in range(10):
        # A comment would not do, because PoCL's cache looks at the preprocessed text.
        text = f"{source}\ntypedef int edit_{uuid.uuid4().hex};" if edited else source
        start = time.perf_counter()
        run(text)
        times.append(time.perf_counter() - start)
    return 1000 * min(times[1:])


def simulate(text):
    matrix = np.arange(SIDE * SIDE, dtype=np.float32).reshape(SIDE, SIDE)
    out = np.zeros_like(matrix)
    hl.compile(text)["transpose"](matrix, out, SIDE, global_size=(SIDE, SIDE), local_size=(16, 16))
    assert (out == matrix.T).all()


def pocl():
    try:
        platform = next(platform for platform in cl.get_platforms() if "Portable" in platform.name)
    except (cl.Error, StopIteration):
        return None
    queue = cl.CommandQueue(cl.Context(platform.get_devices()[:1]))
    buffers = [cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, 4 * SIDE * SIDE) for _ in range(2)]

    def run(text):
        program = cl.Program(queue.context, text).build(cache_dir=False)
        program.transpose(queue, (SIDE, SIDE), (16, 16), *buffers, np.int32(SIDE)).wait()

    return run


def main():
    names = ("compiler.cl", "compiler.cu", "compiler.cpp", "compiler_host.cu")
    opencl, cuda, sycl, host = ((KERNELS / name).read_text() for name in names)
    sources = {
        "OpenCL C": opencl,
        "CUDA": cuda,
        "CUDA with <algorithm>": f"#include <algorithm>\n{cuda}",
        "CUDA with main()": cuda + host,
        "SYCL": sycl,
        "SYCL with a helper": f"{sycl}void helper() {{}}",
    }
    print(f"{'ms':<24}{'first':>10}{'compiled':>10}{'result':>10}{'cached':>10}")
    with contextlib.redirect_stderr(io.StringIO()):  # the note about host code
        simulate(f"{opencl}typedef int warm;")
        for name, source in sources.items():
            start = time.perf_counter()
            hl.compile(source)
            times = [1000 * (time.perf_counter() - start), best_milliseconds(hl.compile, source, True)]
            times += [best_milliseconds(simulate, source, edited) for edited in (True, False)]
            print(f"{name:<24}" + "".join(f"{each:>10.0f}" for each in times))
    if run := pocl():
        times = [best_milliseconds(run, opencl, edited) for edited in (True, False)]
        print(f"{'PoCL':<44}" + "".join(f"{each:>10.0f}" for each in times))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(HETERO_LAB_CACHE=folder, POCL_CACHE_DIR=folder)
        main()
