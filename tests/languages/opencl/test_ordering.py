"""Which barriers, fences and atomics order one work-item's write before another's read."""

import numpy as np
import pytest

import hetero_lab as hl

SAME_WARP, SAME_GROUP, OTHER_GROUP = 1, 32, 64


def races(source, reader):
    data, flag = np.zeros(2, np.int32), np.zeros(1, np.int32)
    run = hl.compile(source)["k"](data, flag, reader, global_size=128, local_size=64, raise_on_error=False)
    assert {finding.kind for finding in run.findings} <= {"data-race"}
    assert run.findings or data[1] == 42
    return bool(run.findings)


def kernel(body):
    return f"""
        __kernel void k(__global int* data, __global int* flag, int reader) {{
          __global atomic_int* c11 = (__global atomic_int*)flag;
          int i = get_global_id(0);
          {body}
        }}"""


@pytest.mark.parametrize(
    ("barrier", "furthest"),
    [
        ("", 0),
        ("mem_fence(CLK_GLOBAL_MEM_FENCE)", 0),
        ("barrier(CLK_LOCAL_MEM_FENCE)", 0),
        ("sub_group_barrier(CLK_LOCAL_MEM_FENCE)", 0),
        ("work_group_reduce_add(i)", 0),
        ("sub_group_barrier(CLK_GLOBAL_MEM_FENCE)", SAME_WARP),
        ("barrier(CLK_GLOBAL_MEM_FENCE)", SAME_GROUP),
        ("work_group_barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE)", SAME_GROUP),
        ("work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device)", SAME_GROUP),
    ],
)
def test_a_barrier_orders_only_its_own_scope_and_memory(barrier, furthest):
    source = kernel(f"if (i == 0) data[0] = 42; {barrier}; if (i == reader) data[1] = data[0];")
    for reader in (SAME_WARP, SAME_GROUP, OTHER_GROUP):
        assert races(source, reader) == (reader > furthest)


def store(order, scope="device"):
    return f"atomic_store_explicit(c11, 1, memory_order_{order}, memory_scope_{scope});"


def wait(order, scope="device"):
    return f"while (!atomic_load_explicit(c11, memory_order_{order}, memory_scope_{scope})) {{}}"


def fence(order, scope="device"):
    return f"atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_{order}, memory_scope_{scope});"


OLD_STORE, OLD_WAIT = "atomic_xchg(flag, 1);", "while (!atomic_or(flag, 0)) {}"
OLD_FENCE = "mem_fence(CLK_GLOBAL_MEM_FENCE);"


@pytest.mark.parametrize(
    ("publish", "receive", "furthest"),
    [
        (store("relaxed"), wait("relaxed"), 0),
        (store("release"), wait("relaxed"), 0),
        (store("relaxed"), wait("acquire"), 0),
        (store("release"), wait("acquire"), OTHER_GROUP),
        ("atomic_store(c11, 1);", "while (!atomic_load(c11)) {}", OTHER_GROUP),
        (store("release", "work_group"), wait("acquire", "work_group"), SAME_GROUP),
        (fence("release") + store("relaxed"), wait("relaxed") + fence("acquire"), OTHER_GROUP),
        (fence("relaxed") + store("relaxed"), wait("relaxed") + fence("acquire"), 0),
        (fence("release", "work_group") + store("relaxed"), wait("acquire"), SAME_GROUP),
        (OLD_STORE, OLD_WAIT, 0),
        (OLD_FENCE + OLD_STORE, OLD_WAIT + OLD_FENCE, OTHER_GROUP),
        (f"write_{OLD_FENCE}{OLD_STORE}", f"{OLD_WAIT} read_{OLD_FENCE}", OTHER_GROUP),
        (f"read_{OLD_FENCE}{OLD_STORE}", f"{OLD_WAIT} write_{OLD_FENCE}", 0),
    ],
)
def test_a_flag_orders_only_with_release_and_acquire_in_scope(publish, receive, furthest):
    source = kernel(
        f"if (i == 0) {{ data[0] = 42; {publish} }} if (i == reader) {{ {receive} data[1] = data[0]; }}"
    )
    for reader in (SAME_GROUP, OTHER_GROUP):
        assert races(source, reader) == (reader > furthest)


def test_a_barrier_with_device_scope_publishes_for_the_whole_group():
    def source(scope):
        barrier = f"work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_{scope});"
        return kernel(f"""
            if (i == 5) data[0] = 42;
            if (i == 64) {wait("relaxed")}
            {barrier}
            if (i == 0) {store("relaxed")}
            if (i == reader) data[1] = data[0];""")

    assert not races(source("device"), 100)
    assert races(source("work_group"), 100)


def test_a_lock_made_of_an_atomic_flag():
    source = kernel("""
        __global atomic_flag* lock = (__global atomic_flag*)flag;
        if (i % 3 == 0 && i < reader) {
          while (atomic_flag_test_and_set(lock)) {}
          data[1]++;
          atomic_flag_clear(lock);
        }""")
    assert not races(source, 126)
    assert races(source.replace("clear(lock", "clear_explicit(lock, memory_order_relaxed"), 126)
