"""What a misused flag or lock is told, where its fences are there. Doing as told gives a clean run."""

import numpy as np
import pytest

import hetero_lab as hl

TAKE = "while (atomicCAS(flag, 0, 1)) continue; __threadfence();"
RELEASE = "__threadfence(); atomicExch(flag, 0);"
HEAD = """#include <cooperative_groups.h>
#include <cuda/atomic>
__global__ void k(int* flag, int* data, int* out) { int t = threadIdx.x, b = blockIdx.x;"""


def findings(source):
    return hl.compile(source)["k"][2, 64](*np.zeros((3, 128), np.int32), raise_on_error=False).findings


# Each has two holes, which hold the fault and then its mend.
CASES = {
    "read before the lock": (
        f"if (t) return; int old;\n%s\n{TAKE}\n%s data[0] = old + 1; {RELEASE}",
        ("old = data[0];", ""),
        "line 5 is made without the lock that line 6 takes",
        ("", "old = data[0];"),
    ),
    "read after the lock": (
        f"if (t) return;\n{TAKE} data[0]++; %s\n{RELEASE}\n%s",
        ("", "out[b] = data[0];"),
        "line 7 is made without the lock that line 5 takes",
        ("out[b] = data[0];", ""),
    ),
    "a lock for each block": (
        f"if (t) return; %s\n{TAKE}\ndata[0]++;\n{RELEASE} %s",
        ("__shared__ int own; own = 0; flag = &own;", ""),
        "Each block has its own own",
        ("", ""),
    ),
    "a lock used before it is cleared": (
        f"__shared__ int lock; flag = &lock;\nif (t == 0) lock = 0;\n%s {TAKE} data[b]++; {RELEASE} %s",
        ("", ""),
        "Put __syncthreads() between lines 5 and 6",
        ("__syncthreads();", ""),
    ),
    "a wait for the ticket": (
        "if (t) return; if (b == 0) { atomicAdd(out, 1);\ndata[0] = 1;\n"
        "__threadfence(); atomicExch(flag, 1); }"
        "\nelse { while (!atomicAdd(%s, 0)) continue;\n__threadfence(); out[1] = data[0]; } %s",
        ("out", ""),
        "it watches out, which the other thread does not change after line 5",
        ("flag", ""),
    ),
    "a count that does not wait for its block": (
        "__shared__ bool last;\nif (t == 33) data[b] = 1; %s\n"
        "if (t == 0) { __threadfence(); last = atomicAdd(flag, 1) == 1; }\n"
        "__syncthreads(); if (last && t < 2) { __threadfence(); out[t] = data[t]; } %s",
        ("", ""),
        "the others need a barrier with it",
        ("__syncthreads();", ""),
    ),
    "the scope of a block": (
        "cuda::atomic_ref<int, cuda::thread_scope_%s>(*flag)++; %s",
        ("block", ""),
        "Use the scope cuda::thread_scope_device",
        ("device", ""),
    ),
    "one barrier of the grid for two": (
        "auto grid = cooperative_groups::this_grid(); int i = 64 * b + t; for (int r = 0; r < 2; r++) {\n"
        "data[i] = r; %s\nout[i] = data[127 - i]; %s }",
        ("grid.sync();", ""),
        "Call the grid's sync() after line 6, before the loop's next round",
        ("grid.sync();", "grid.sync();"),
    ),
    "a loop that a shared cell ends": (
        "__shared__ int more; for (int r = 0, go = 1; go; r++) {\nif (t == 63) more = r < 3; %s\n"
        "go = more;\n%s }",
        ("__syncthreads();", ""),
        "Put __syncthreads() after line 6",
        ("__syncthreads();", "__syncthreads();"),
    ),
}


@pytest.mark.parametrize(("body", "fault", "said", "mend"), CASES.values(), ids=CASES)
def test_the_fault_is_named_and_its_mend_is_clean(body, fault, said, mend):
    assert said in findings(f"{HEAD}\n{body % fault} }}")[0].advice
    assert findings(f"{HEAD}\n{body % mend} }}") == ()


@pytest.mark.parametrize("line", [4, 8])
def test_a_barrier_that_passes_a_flag_on_must_cover_global_memory(line):
    lines = """kernel void k(global atomic_int* flag, global int* data, global int* out) {
        int t = get_local_id(0);
        if (get_group_id(0) == 0) { data[t] = t;
            barrier(CLK_GLOBAL_MEM_FENCE);
            if (t == 0) atomic_store(flag, 1);
        } else {
            if (t == 0) while (!atomic_load(flag)) continue;
            barrier(CLK_GLOBAL_MEM_FENCE);
            out[t] = data[t]; } }""".splitlines()
    lines[line - 1] = "barrier(CLK_LOCAL_MEM_FENCE);"
    [finding] = findings("\n".join(lines))
    assert f"The barrier on line {line} " in finding.advice
    lines[line - 1] = finding.advice.partition("Write it as ")[2].replace(".", ";")
    assert findings("\n".join(lines)) == ()
