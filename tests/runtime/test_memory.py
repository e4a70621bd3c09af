import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hetero_lab as hl
from hetero_lab.runtime.memory import LaunchBuffers

SOURCE = """
__kernel void number(__global int* x) { x[get_global_id(0)] = get_global_id(0); }
__kernel void add(__global int* a, __global int* b, __global int* out) {
    int i = get_global_id(0);
    out[i] = a[i] + b[i];
}
__kernel void through(__global int* a, __global int* b, int at) { a[at] = 7; a[0] = b[0]; }
"""


@pytest.fixture(scope="module")
def program():
    return hl.compile(SOURCE)


def ints(*shape):
    return np.arange(np.prod(shape), dtype=np.int32).reshape(shape)


steps = st.builds(slice, st.none(), st.none(), st.sampled_from([1, 2, -1, -3]))


@given(index=st.tuples(steps, steps, steps), axes=st.permutations(range(3)))
def test_any_view_is_read_in_c_order_and_updated_in_place(program, index, axes):
    whole = np.full((3, 4, 5), -1, np.int32)
    view = whole[index].transpose(axes)
    program["number"](view, global_size=view.size)
    assert view.ravel().tolist() == list(range(view.size))
    assert (whole == -1).sum() == whole.size - view.size


@pytest.mark.parametrize("step", [1, 2])
def test_one_array_passed_twice_is_one_buffer(program, step):
    x = ints(8)
    program["through"](x[::step], x[::step], 0, global_size=1)
    assert x[0] == 7


def test_overlapping_views_see_each_others_writes(program):
    x = ints(8)
    program["through"](x[:5], x[3:], 3, global_size=1)
    assert x.tolist() == [7, 1, 2, 7, 4, 5, 6, 7]


def test_a_race_through_overlapping_views_is_found(program):
    x = ints(65)
    with pytest.raises(hl.KernelError, match="data race"):
        program["add"](x[:-1], ints(64), x[1:], global_size=64)


def test_a_view_keeps_its_own_bounds_in_a_shared_buffer(program):
    x = ints(8)
    run = program["through"](x[:4], x, 4, global_size=1, raise_on_error=False)
    assert [finding.kind for finding in run.findings] == ["out-of-bounds"]


def test_interleaved_views_do_not_overlap(program):
    x = ints(8)
    program["add"](x[::2], x[::2], x[1::2], global_size=4)
    assert x.tolist() == [0, 0, 2, 4, 4, 8, 6, 12]


def test_views_in_different_orders_may_be_read_but_not_written(program):
    a, out = ints(2, 2), ints(2, 2)
    program["add"](a, a.T, out, global_size=4)
    assert out.tolist() == [[0, 3], [3, 6]]
    with pytest.raises(hl.LaunchError, match=r"b and out are views of the same memory.*\.copy\(\) as b"):
        program["add"](out, a.T, a, global_size=4)
    assert a.tolist() == [[0, 1], [2, 3]]


def test_a_read_only_array_may_be_read_but_not_written(program):
    ones, out = np.broadcast_to(np.int32(1), 4), ints(4)
    program["add"](ones, ones, out, global_size=4)
    assert out.tolist() == [2] * 4
    with pytest.raises(hl.KernelError) as caught:
        program["number"](ones, global_size=4)
    assert caught.value.run.findings[0].kind == "read-only-write"


def test_empty_and_zero_dimensional_arrays(program):
    lone = np.array(5, np.int32)
    program["number"](lone, global_size=1)
    assert lone == 0
    with pytest.raises(hl.KernelError) as caught:
        program["number"](ints(0), global_size=1)
    assert caught.value.run.findings[0].kind == "out-of-bounds"


def test_too_much_memory_is_refused_before_it_is_copied(program):
    with pytest.raises(hl.LaunchError, match=r"limit is [\d,]+ MiB. The largest is b,"):
        program["add"](ints(1), np.broadcast_to(np.int32(1), 2**40), ints(1), global_size=1)


def test_an_interrupt_while_results_are_copied_back_leaves_none_half_done(monkeypatch):
    memory, a, b = LaunchBuffers(), ints(2), ints(2)
    memory.add("a", a)
    memory.add("b", b)
    memory.place(None)
    for buffer in memory.buffers:
        buffer.view(np.int32)[:] = 9
    copy_of, calls = memory._result, []

    def interrupted(view):
        calls.append(view)
        if len(calls) == 2:
            raise KeyboardInterrupt
        return copy_of(view)

    monkeypatch.setattr(memory, "_result", interrupted)
    with pytest.raises(KeyboardInterrupt):
        memory.write_back()
    assert a.tolist() == b.tolist() == [9, 9]
