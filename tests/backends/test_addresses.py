"""What a program that keeps addresses does alike on the simulator and on an NVIDIA GPU."""

from pathlib import Path

import numpy as np
import pytest

import hetero_lab as hl
from tests.support import hardware

SOURCE = Path(__file__).with_name("addresses.cu")
NODE = np.dtype([("next", np.uint64), ("value", np.int32)], align=True)


@pytest.fixture(scope="module", params=["sim", "cuda"])
def device(request):
    return hardware.cuda() if request.param == "cuda" else "sim"


@pytest.fixture(scope="module")
def k(device):
    return hl.compile(SOURCE, backend=device)


@pytest.fixture
def q(device):
    return hl.Queue(device)


def table_of(q, arrays):
    return q.array([array.address for array in arrays], np.uint64)


def test_a_stored_pointer_leads_to_its_array_in_a_later_launch(k, q):
    a, at, out = q.array([1, 2], np.float32), q.zeros(1, np.uint64), np.zeros(1, np.float32)
    k["keep"][1, 1](a, at)
    k["follow"][1, 1](at, 1, out)
    assert out[0] == 2
    assert at.get()[0] == a.address == a[1:].address - 4
    assert a.address % 256 == 0
    assert a.address < 2**48


def test_a_table_of_pointers_is_read_and_written_through(k, q):
    rows = [q.array(np.arange(4) * 10**n, np.float32) for n in range(3)]
    table, out = table_of(q, rows), np.zeros(4, np.float32)
    q.launch(k["scale_rows"][3, 4], table, 2)
    assert rows[2].get().tolist() == [0, 200, 400, 600]
    k["sum_rows"][1, 4](table, 3, out)
    assert out.tolist() == [0, 222, 444, 666]


def test_a_numpy_table_may_hold_views_and_mapped_arrays(k, q):
    whole, mapped = q.array(np.arange(8).reshape(2, 4), np.float32), q.array(np.ones(4, "f"), mapped=True)
    k["scale_rows"][2, 4](np.uint64([whole[1].address, mapped.address]), 3)
    assert whole.get().tolist() == [[0, 1, 2, 3], [12, 15, 18, 21]]
    assert mapped.get().tolist() == [3] * 4


def test_a_list_grows_over_launches_and_arrays(k, q):
    pools, head, out = [q.empty(32, NODE) for _ in range(2)], q.zeros(1, np.uint64), np.zeros(2, np.int32)
    for number, pool in enumerate(pools):
        q.launch(k["push"][1, 32], pool, head, 32 * number)
    k["walk"][1, 1](head, out)
    assert out.tolist() == [sum(range(64)), 64]


def test_a_list_is_linked_in_python(k, q):
    pool, nodes, out = q.empty(3, NODE), np.zeros(3, NODE), np.zeros(2, np.int32)
    nodes["next"], nodes["value"] = [0, pool[2].address, pool[0].address], [1, 10, 100]
    q.copy(pool, nodes)
    k["walk"][1, 1](table_of(q, [pool[1]]), out)
    assert out.tolist() == [111, 3]


def test_one_past_the_end_still_belongs_to_its_array(k, q):
    a, out = q.array([1, 2, 3], np.int32), np.zeros(1, np.int32)
    pairs = q.empty(1, [("begin", "u8"), ("end", "u8")])
    k["make_span"][1, 1](a, 3, pairs)
    k["sum_backwards"][1, 1](pairs, out)
    assert out[0] == 321


def test_pointers_survive_as_bytes_and_in_code(k, q):
    a, b, out = q.array([3], np.float32), q.array([4], np.float32), np.zeros(2, np.float32)
    rows = [q.zeros(1, [("row", "u8", 2)]) for _ in range(2)]
    k["store_rows"][1, 1]({"row": [a, b.address]}, rows[0])
    k["copy_rows"][1, 1](*rows)
    assert rows[1].get()["row"].tolist() == [[a.address, b.address]]
    code = q.empty(2, np.uint64)
    k["encode"][1, 1](a, b, code)
    k["decode"][1, 1](code, out)
    assert out.tolist() == [3, 4]


def test_any_number_passes_through_a_pointer_unchanged(k, q):
    a = q.zeros(1, np.float32)
    tops = [top << 48 | a.address for top in (0, 1, 2, 3, 0x8000, 0xE001, 0xFFFF)]
    numbers = np.uint64([0, 1, 2**47, 2**48, 2**64 - 1, *tops])
    out = np.zeros_like(numbers)
    k["pass_on"][1, len(numbers)](numbers, out)
    assert out.tolist() == numbers.tolist()


def test_an_address_stands_for_an_array(k, q):
    a, out = q.array([1, 2, 3], np.float32), np.zeros(1, np.float32)
    k["add_one"][1, 2](a.address + 4)
    assert a.get().tolist() == [1, 3, 4]
    k["pick"][1, 1]({"row": [None, a[2:].address]}, 1, -1, out)
    assert out[0] == 3


@pytest.mark.parametrize("place", [lambda q, x: x, lambda q, x: q.array(x)], ids=["numpy", "device"])
def test_views_of_one_array_compare_and_align_by_address(k, q, place):
    x, out = place(q, np.arange(128, dtype=np.float32)), np.zeros(6, np.int64)
    k["compare"][1, 1](x, x[:8], out)
    assert out.tolist() == [1, 0, 0, 0, 0, 0]
    k["compare"][1, 1](x[:8], x[5:], out)
    assert out.tolist() == [0, 1, 5, 0, 20, 8]


def test_every_block_knows_its_shared_memory_by_one_aligned_address(k, q):
    out = q.zeros(4, np.uint64)
    k["own_addresses"][2, 2](out)
    first, _, second, _ = out.get().tolist()
    assert first == second
    assert first % 128 == 0


def test_printf_shows_the_address(k, q):
    a = q.zeros(2, np.float32)
    assert k["show"][1, 1](a, None).stdout == f"{a.address + 4:#x} (nil)\n"


def test_a_device_pointer_lasts_and_python_can_set_it(k, q):
    a, b, out = q.array([1], np.float32), q.array([2], np.float32), np.zeros(1, np.float32)
    k["set_kept"][1, 1](a)
    k["read_kept"][1, 1](out)
    assert (out[0], k.variables["kept"]) == (1, a.address)
    k.variables["kept"] = b
    k["read_kept"][1, 1](out)
    assert out[0] == 2


def test_initialisers_that_hold_addresses_last(k):
    out, start = np.zeros(4, np.int32), int(k.variables["cursor"])
    for expected in (20, 30):
        k["take_next"][1, 1](out)
        assert out[0] == expected
    k["read_table"][1, 4](out)
    assert out.tolist() == k.variables["table"].tolist() == [10, 21, 31, 40]
    assert k.variables["cursor"] == start + 8
    for expected in "ca":
        k["swap_names"][1, 1]()
        k["initial_of_name"][1, 1](out)
        assert chr(out[0]) == expected


def test_the_address_of_a_variable_leads_to_it_from_any_kernel(k):
    at, out, same = np.zeros(2, np.uint64), np.zeros(1, np.float32), np.zeros(1, np.int32)
    k["keep_counts"][1, 1](at)
    k.variables["counts"] = [7, 8]
    k["follow"][1, 1](at, 1, out)
    assert out[0] == 8
    k["follow"][1, 1](at[1:], 1, out)
    assert out[0] == 6
    k["is_counts"][1, 1](at, same)
    assert same[0] == 1
    k["scale_rows"][1, 2](at, 2)
    assert k.variables["counts"].tolist() == [16, 16]


def test_a_launch_through_pointers_is_simulated_again_and_timed_without_a_change(k, q):
    rows = [q.array([1, 2], np.float32) for _ in range(2)]
    table = table_of(q, rows)
    run = k["scale_rows"][2, 2](table, 2, snapshot=True)
    k["scale_rows"].benchmark(table, 5, grid=2, block=2, repeats=2, warmup=0)
    assert [row.get().tolist() for row in rows] == [[2, 4]] * 2
    again = run.simulate()
    assert (again.findings, again.counters.global_store_requests) == ((), 2)


def test_a_freed_array_says_so(k, q):
    d = q.zeros(4, np.float32)
    view = d[1:]
    with pytest.raises(hl.LaunchError, match="a view of d"):
        view.free()
    q.launch(k["add_one"][1, 4], d)
    d.free()
    for use in (d.get, d.free, lambda: view.address, lambda: k["add_one"][1, 1](view)):
        with pytest.raises(hl.LaunchError, match=r"d has been freed, by line \d+ \| d.free\(\)"):
            use()
    assert repr(view).startswith("<freed array")


def test_opencl_hardware_refuses_what_needs_an_address(pocl):
    program = hl.compile("""
    __kernel void follow(__global ulong* at, __global int* out) { *out = *(__global int*)*at; }
    kernel void pick(global int* a, global int* b, int n) { global int* both[] = {a, b}; *both[n] = 7; }
    """)
    q = hl.Queue(pocl)
    a, b = q.empty(1, np.int32), q.empty(1, np.int32)
    with pytest.raises(hl.LaunchError, match=r"on opencl:\d+ has no address that lasts"):
        _ = a.address
    with pytest.raises(hl.LaunchError, match=r"follow follows pointers .* keep indices"):
        program["follow"](q.zeros(1, np.uint64), a, global_size=1)
    program["pick"](a, b, 1, global_size=1)
    assert b.get()[0] == 7
