"""What the layers between the user and a backend cost: loading, a first cell, and one launch."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

from hetero_lab.core.inside import inside

SOURCE = """
__kernel void saxpy(float a, __global const float* x, __global float* y, int n) {
    int i = get_global_id(0);
    if (i < n) y[i] += a * x[i];
}
"""
FOLLOWING = "__global__ void first(float** rows, float* out) { *out = **rows; }"


def time_last_cell(cells: list[str]) -> None:
    from IPython.core.interactiveshell import InteractiveShell

    shell = InteractiveShell.instance()
    for cell in cells:
        started = time.perf_counter()
        shell.run_cell(cell).raise_error()
    print(time.perf_counter() - started)


def in_new_shell(*cells: str) -> float:
    """The median time of the last cell, each time in a new process with an empty compile cache."""
    times = []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as home:
            environment = os.environ | {"HETERO_LAB_CACHE": home, "IPYTHONDIR": home}
            printed = subprocess.check_output([sys.executable, __file__, *cells], env=environment, text=True)
            times.append(float(printed.split()[-1]))
    return statistics.median(times)


def median_seconds(action: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def launch_rows(n: int) -> dict[str, float]:
    # Not at the top, where the new shells would find them already loaded.
    import numpy as np

    import hetero_lab as hl
    from hetero_lab.runtime.launching import execute

    kernel, (x, y) = hl.compile(SOURCE)["saxpy"], np.ones((2, n), np.float32)
    arguments, sizes = (2.0, x, y, n), {"global_size": n, "local_size": 64}
    prepared = inside(kernel).prepare(arguments, sizes)
    return {
        f"saxpy of {n:,}: the whole launch": median_seconds(lambda: kernel(*arguments, **sizes), 15),
        "  checking and copying in and out": median_seconds(
            lambda: inside(kernel).prepare(arguments, sizes).write_back(), 15
        ),
        "  snapshot and simulation": median_seconds(lambda: execute(prepared), 15),
        "  peer: the same sum in NumPy": median_seconds(lambda: y + 2 * x, 15),
    }


def memory_rows() -> dict[str, float]:
    import numpy as np

    import hetero_lab as hl

    saxpy, q = hl.compile(SOURCE)["saxpy"], hl.Queue("sim")
    x, y = np.ones(1 << 24, np.float32), np.ones(64, np.float32)
    on_device = q.array(x)
    rows = {
        "reading 64 floats of 64 MiB in NumPy": median_seconds(
            lambda: saxpy(2.0, x, y, 64, global_size=64), 9
        ),
        "  on the device": median_seconds(lambda: saxpy(2.0, on_device, y, 64, global_size=64), 9),
        "  peer: a copy in NumPy": median_seconds(x.copy, 9),
    }
    first = hl.compile(FOLLOWING)["first"]
    arrays = [q.zeros(4, np.float32) for _ in range(1000)]
    table = q.array([array.address for array in arrays], np.uint64)
    return rows | {"a launch that can reach 1,000 arrays": median_seconds(lambda: first[1, 1](table, y), 9)}


def main() -> None:
    load, cell = "%load_ext hetero_lab", f"%%kernel{SOURCE}"
    rows = [
        (load, in_new_shell(load)),
        ("  peer: %load_ext autoreload", in_new_shell("%load_ext autoreload")),
        ("the first %%kernel cell", in_new_shell(load, cell)),
        ("an edited %%kernel cell", in_new_shell(load, cell, cell.replace("+=", "-="))),
        *launch_rows(64).items(),
        *launch_rows(1 << 20).items(),
        *memory_rows().items(),
    ]
    for name, seconds in rows:
        print(f"{name:<42}{seconds * 1000:>10.2f} ms")


if __name__ == "__main__":
    time_last_cell(sys.argv[1:]) if sys.argv[1:] else main()
