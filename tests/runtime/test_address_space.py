"""What the simulator finds with addresses, lifetimes and unset bits, and what it copies."""

import gc
import tracemalloc
import weakref
from pathlib import Path

import numpy as np
import pytest

import hetero_lab as hl
from hetero_lab import plugin
from hetero_lab.core.addresses import LAST_ADDRESS
from hetero_lab.core.inside import inside
from hetero_lab.runtime import address_space, launching, options, registry, statics
from hetero_lab.views.launches.requests import accesses

SOURCE = Path(__file__).with_name("addresses.cu")
PAIR = np.dtype([("tag", np.int8), ("value", np.int32)], align=True)


@pytest.fixture(scope="module")
def k():
    return hl.compile(SOURCE)


@pytest.fixture
def q():
    return hl.Queue("sim")


def floats(count=4):
    return np.arange(count, dtype=np.float32)


def slot():
    return np.zeros(1, np.uint64)


def finding_of(launch, *arguments):
    with pytest.raises(hl.KernelError) as caught:
        launch(*arguments)
    (finding,) = caught.value.run.findings
    return finding


def followed(k, at, index=0):
    """With another array in the place of the argument whose address was kept."""
    return finding_of(k["follow"][1, 1], floats(), at, index, floats(1))


@pytest.mark.parametrize(("by", "index"), [(0, 4), (4, 0), (-1, 0), (1000, 0), (0, "into the neighbour")])
def test_an_overrun_through_a_stored_pointer_names_its_array(k, q, by, index):
    data = q.array(floats())
    neighbour, at = q.array(floats()), slot()
    k["keep"][1, 1](data, by, at)
    index = index if isinstance(index, int) else (neighbour.address - data.address) // 4
    finding = followed(k, at, index)
    assert finding.heading.startswith("out-of-bounds read of data")
    assert f"reads data[{by + index}]" in finding.message
    assert "data has 4 elements" in finding.advice
    assert "Check where it was made to point" in finding.advice


@pytest.mark.parametrize("place", [lambda q, x: x, lambda q, x: q.array(x)], ids=["numpy", "device"])
def test_a_view_keeps_its_bounds_through_memory(k, q, place):
    x, out = place(q, floats(8)), floats(1)
    assert "reads a[4]" in finding_of(k["pick"][1, 1], x[:4], x[4:], 0, 0, 4, out).message
    assert "reads b[-1]" in finding_of(k["pick"][1, 1], x[:4], x[4:], 0, 1, -1, out).message
    # The end of one is the start of the other, and either may be meant.
    for which, index in ((0, -1), (1, 3)):
        k["pick"][1, 1](x[:4], x[4:], 4, which, index, out)
        assert out[0] == 4 + index


def test_a_pointer_far_outside_its_array_is_not_taken_for_the_array_there(k, q):
    a, b = q.array(floats()), q.array(floats())
    by = (b.address - a.address) // 4 + 1
    assert f"reads a[{by}]" in finding_of(k["pick"][1, 1], a, b, by, 0, 0, floats(1)).message


def test_the_end_of_a_shared_array_is_not_the_start_of_the_next(k):
    out = np.zeros(1, np.int32)
    k["pick_shared"][1, 1](0, -1, out)
    assert out[0] == 3
    assert "reads first[4]" in finding_of(k["pick_shared"][1, 1], 0, 0, out).message


def test_a_restrict_pointer_is_itself_after_a_round_trip(k, q):
    x = q.array(floats(8))
    assert k["round_trip"][1, 1](x[4:], x[:4], 0).findings == ()
    assert x.get()[4] == 3


def test_use_after_free_names_the_array_and_both_lines(k, q):
    rows = q.zeros(4, np.float32)
    at = np.uint64([rows.address])
    rows.free()
    reused = q.zeros(4, np.float32)
    assert reused.address != at[0]
    finding = followed(k, at, 2)
    assert (finding.kind, finding.title) == ("use-after-free", "use of rows after it was freed")
    for words in ("reads rows[2]", "| rows = q.zeros(4, np.float32)", "| rows.free()"):
        assert words in finding.message


def test_an_array_is_freed_as_soon_as_python_drops_it_whatever_runs_are_kept(k, q):
    gc.disable()
    try:
        arrays, at = [q.zeros(4, np.float32, name="weights")], slot()
        kept = k["keep"][1, 1](arrays[0], 0, at), q.launch(k["poke"][1, 1], at, 0)
        arrays.clear()
        finding = followed(k, at)
    finally:
        gc.enable()
    assert finding.title == "use of weights after it was freed"
    assert "an address does not keep an array alive" in finding.advice
    assert kept[1].run.findings == ()


@pytest.mark.parametrize(
    ("kernel", "arguments", "name", "words"),
    [
        ("keep", (floats(), 0), "a", "q.array"),
        ("keep_shared", (), "tile", "shared memory"),
        ("keep_private", (), "mine", "ends with its thread"),
    ],
)
def test_a_pointer_into_an_earlier_launch_is_named(k, kernel, arguments, name, words):
    at = slot()
    k[kernel][1, 1](*arguments, at)
    finding = followed(k, at)
    assert (finding.kind, finding.title) == ("dangling-pointer", f"dangling pointer to {name}")
    assert f"earlier launch of {kernel}" in finding.message
    assert words in finding.advice


def test_memory_that_is_not_for_this_launch_is_named(k, q):
    far = hl.Queue("sim:t4").zeros(4, np.float32, name="far")
    assert "far[0], which is on sim:t4" in followed(k, np.uint64([far.address])).message
    shared = q.zeros(4, np.float32, mapped=True)
    with shared.map():
        assert followed(k, np.uint64([shared.address])).title == "pointer to shared, which is mapped"
    hl.compile(SOURCE)["keep_own"][1, 1](at := slot())
    assert followed(k, at).title == "pointer to another program's own"


def test_a_null_pointer_and_a_host_address_are_told_apart_and_hide_no_stale_pointer(k, q):
    gone = q.zeros(1, np.float32, name="gone").address
    run = k["poke"][2, 1](np.uint64([0, gone]), 0, raise_on_error=False)
    assert {it.title for it in run.findings} == {
        "access through a null pointer",
        "use of gone after it was freed",
    }
    assert "address of a NumPy array is the host's" in followed(k, np.uint64([0x7F00_1234_5670])).advice


def test_a_race_between_an_argument_and_a_stored_pointer_is_found(k, q):
    d = q.zeros(4, np.float32)
    assert finding_of(k["both_ways"][2, 1], d[2:], np.uint64([d[2].address])).kind == "data-race"
    assert k["both_ways"][2, 1](d[2:], np.uint64([d[1].address])).findings == ()
    assert d.get().tolist() == [0, 1, 2, 0]


def test_queues_race_on_the_bytes_that_stored_pointers_reached(k, q):
    rows, other = q.zeros(4, np.float32, name="rows"), hl.Queue("sim")
    table = q.array([rows.address], np.uint64)
    q.launch(k["poke"][1, 1], table, 1)
    other.launch(k["poke"][1, 1], table, 2)
    with pytest.raises(hl.LaunchError, match=r"(?s)race between queues on rows.*bytes 4 to 7"):
        other.copy(rows[:2], floats(2))
    assert rows.get().tolist() == [0, 1, 1, 0]


def test_a_failed_launch_leaves_what_it_reached_unchanged(k, q):
    rows = q.empty(4, np.float32)
    finding_of(k["poke"][2, 1], np.uint64([rows.address, 0]), 0)
    assert np.isnan(rows.get()).all()


def test_reading_what_was_never_set_names_the_array(k, q):
    x = q.empty(8, np.float32)
    y = q.empty(8, np.float32)
    q.copy(x[:2], floats(2))
    q.launch(k["set"][1, 2], x[2:], 5)
    k["twice"][1, 4](x, y)
    finding = finding_of(k["twice"][1, 5], x, y)
    assert (finding.kind, finding.title, finding.count) == ("uninitialized", "uninitialised x", 1)
    assert "x[4] has no value" in finding.message
    assert "| x = q.empty(8, np.float32)" in finding.message
    assert y[:4].get().tolist() == [0, 2, 10, 10]


def test_unset_bits_follow_copies_and_matter_only_where_they_are_used(k, q):
    x, y, out = q.empty(8, np.float32), q.zeros(8, np.float32), floats(8)
    q.copy(x[:4], floats())
    q.copy(y, x)
    assert k["stage"][1, 8](y, out, 4).findings == ()
    assert "x[4] has no value" in finding_of(k["stage"][1, 8], y, out, 5).message
    assert finding_of(k["count"][1, 2], q.empty(1, np.int32)).title == "uninitialised total"
    assert followed(k, q.empty(1, np.uint64)).title == "uninitialised at"


def test_padding_need_not_be_set(k, q, capsys):
    one, other = q.empty(1, PAIR), q.empty(1, PAIR)
    k["fill_pair"][1, 1](one)
    assert k["copy_pair"][1, 1](one, other).findings == ()
    assert one.get().tolist() == other.get().tolist() == [(1, 2)]
    assert not capsys.readouterr().err


def test_unset_elements_reach_the_host_as_nan_with_one_warning(k, q, capsys):
    found, host = q.empty(4, np.float32, name="found"), floats()
    k["set"][1, 1](found, 7)
    assert found[:1].get()[0] == 7
    assert not capsys.readouterr().err
    event = q.copy(host, found)
    event.wait()
    np.testing.assert_array_equal([host, found.get()], [[7, np.nan, np.nan, np.nan]] * 2)
    assert [(it.kind, it.severity) for it in event.findings] == [("uninitialized", "warning")]
    assert capsys.readouterr().err.count("3 of the 4 elements never got a value; the first is number 1") == 1


def test_what_the_host_has_mapped_counts_as_set(k, q):
    m = q.empty(4, np.float32, mapped=True)
    with m[:2].map() as host:
        host[:] = 1
    k["twice"][1, 2](m, floats())
    assert finding_of(k["twice"][1, 3], m, floats()).kind == "uninitialized"


def test_neighbouring_views_both_keep_what_is_written(k, q):
    d = q.array(floats(8))
    k["swap"][1, 4](d[:4], d[4:])
    assert d.get().tolist() == [4, 5, 6, 7, 0, 1, 2, 3]


def inputs_of(run):
    inspection = inside(run).launches[0].inspect()
    regions = enumerate(inside(inspection.result).profile.regions)
    return {it.name: inspection.replay.initial(index) for index, it in regions if it.read or it.written}


@pytest.mark.parametrize("mapped", [False, True])
@pytest.mark.parametrize("change", ["copy", "part", "kernel", "free"])
def test_pictures_show_the_inputs_of_their_own_launch(k, q, mapped, change):
    data = q.array(floats(), mapped=mapped)
    other = floats()
    run = k["follow"][1, 1](other, np.uint64([data.address]), 1, floats(1))
    other[:] = 9
    {
        "copy": lambda: q.copy(data, other),
        "part": lambda: q.copy(data[1:2], other[:1]),
        "kernel": lambda: k["set"][1, 4](data, 9),
        "free": data.free,
    }[change]()
    if mapped and change != "free":
        with data.map() as host:
            host[:] = 8
    inputs = inputs_of(run)
    assert inputs["data"].view("f").tolist() == inputs["other"].view("f").tolist() == [0, 1, 2, 3]
    assert inside(run).launches[0].twin.result.findings == ()


def test_every_view_draws_a_launch_through_pointers(k, q, tmp_path):
    rows = [q.zeros(4, np.float32, name=f"row{n}") for n in range(2)]
    run = k["poke"][2, 1](np.uint64([row.address for row in rows]), 0)
    assert run.save(tmp_path / "run.html").exists()
    assert any("row0 or row1" in access.label for access in accesses(inside(run).launches[0].inspect()))


def copies_made(launch, nbytes):
    launch()
    tracemalloc.start()
    try:
        launch()
        return round(tracemalloc.get_traced_memory()[1] / nbytes)
    finally:
        tracemalloc.stop()


def test_a_launch_copies_no_device_array_that_it_reads_and_a_numpy_array_once(k, q):
    x, small = np.zeros((64, 1 << 16), np.float32), floats()
    d = q.array(x)
    assert copies_made(lambda: k["twice"][1, 4](d, small), x.nbytes) == 0
    assert copies_made(lambda: k["twice"][1, 4](x, small), x.nbytes) == 1
    # Its results, and room for those of the run that counts.
    assert copies_made(lambda: k["twice"][1, 4](small, d), x.nbytes) in (1, 2)
    assert copies_made(lambda: k["twice"][1, 4](d[0], d[5]), x.nbytes) == 0


def test_addresses_depend_only_on_the_launches_of_their_own_space(k):
    def addresses():
        program = statics.Statics(inside(k).module, address_space.AddressSpace())
        for _ in range(2):
            kernel, sizes = inside(k["address_of"]).compiled, options.LaunchOptions(grid=1, block=1)
            prepared = launching.prepare(
                kernel, (floats(), at := slot()), sizes, registry.resolve("sim"), {}, program
            )
            launching.execute(prepared)
            prepared.write_back()
            yield at[0]

    first = list(addresses())
    k["address_of"][1, 1](floats(), slot())
    assert first == list(addresses())
    assert first[0] != first[1]


def test_addresses_run_out_rather_than_repeat():
    space = address_space.AddressSpace()
    with pytest.raises(hl.LaunchError, match="given out all its device addresses"):
        space.reserve(LAST_ADDRESS // 3)


def test_what_cannot_hold_an_address_says_so(k, q):
    rows = q.zeros(4, np.float32)
    with pytest.raises(hl.LaunchError, match=r"row\.address for row in rows"):
        k["poke"][1, 1]([rows], 0)
    with pytest.raises(hl.LaunchError, match="on a program of its own no address lasts"):
        k["poke"].host_code(np.uint64([rows.address]), 0, grid=1, block=1)
    with pytest.raises(hl.LaunchError, match="on npu has no address"):
        _ = hl.Queue("npu").zeros(1, np.float32).address


def test_an_overrun_of_an_array_with_no_name_quotes_the_line_that_made_it(k, q):
    rows = [q.zeros(count, np.float32) for count in (8, 4)]
    finding = finding_of(k["poke"][2, 1], np.uint64([row.address for row in rows]), 4)
    assert f"{rows[1].name} was made in Python" in finding.message
    assert "for count in (8, 4)" in finding.message


def test_a_list_of_device_arrays_is_not_taken_for_their_addresses(q):
    rows = [q.array(floats()), q.array(floats())]
    with pytest.raises(hl.LaunchError, match=r"row\.address for row in rows"):
        q.array(rows, np.uint64)
    assert q.array(rows).shape == (2, 4)


def test_a_pointer_variable_checks_its_device_array_and_keeps_it_alive(q):
    program = hl.compile("__device__ float* p; __global__ void last(float* out) { *out = p[3]; }")
    program.variables["p"] = q.array(floats())
    with pytest.raises(hl.LaunchError, match="float32, but got one of float64"):
        program.variables["p"] = q.zeros(4, np.float64)
    gc.collect()
    out = floats(1)
    program["last"][1, 1](out)
    assert out[0] == 3
    address, program.variables["p"] = int(program.variables["p"]), None
    program.variables["p"] = address
    assert finding_of(program["last"][1, 1], out).kind == "use-after-free"


def test_an_estimate_follows_pointers_on_the_device_of_its_arrays_and_changes_none(k):
    q = hl.Queue("sim:t4")
    rows = [q.zeros(4, np.float32) for _ in range(2)]
    table = q.array([row.address for row in rows], np.uint64)
    estimated = k["poke"].estimate(table, 3, grid=2, block=1)
    assert not any(row.get().any() for row in rows)
    run = k["poke"][2, 1](table, 3)
    assert (estimated.counters, estimated.seconds) == (run.counters, run.seconds)
    with pytest.raises(hl.KernelError, match="uninitialised x"):
        k["twice"].estimate(q.empty(4, np.float32), floats(), grid=1, block=4)


class Borrowing:
    name, languages, limits = "borrowing", ("cuda",), plugin.Limits(64, (64, 64, 64))

    def launch(self, kernel, launch, progress):
        return plugin.simulate(kernel, launch, progress, warp_width=32, resident_groups=1).result


def test_a_plug_in_refuses_to_set_a_pointer_variable_that_the_kernel_also_writes_through():
    program = hl.compile("__device__ float* p; __global__ void k(float* a) { p = a; *p = 1; }")
    with pytest.raises(hl.LaunchError, match="keeps a pointer in the variable p"):
        program["k"](floats(), grid=1, block=1, backend=Borrowing())


def test_nothing_that_is_worked_out_from_a_kernel_keeps_it_alive():
    kernel = hl.compile("__global__ void k(float* a) { *a += 1; }")["k"]
    kernel[1, 1](floats())
    reference = weakref.ref(inside(inside(kernel).compiled))
    del kernel
    gc.collect()
    assert reference() is None


@pytest.mark.parametrize("by_address", [(False, False), (False, True), (True, False), (True, True)])
def test_costs_follow_what_is_written_through_another_pointer_to_the_same_array(k, q, by_address):
    indices = q.zeros(32, np.int32)
    pointers = [indices.address if it else indices for it in by_address]
    assert k["steer"][1, 32](*pointers, floats(1024), floats(32)).counters.global_load_sectors == 4 + 32


def test_views_that_share_a_buffer_take_no_addresses_from_later_arrays(k, q):
    d, at = q.array(floats()), slot()
    k["keep_beside"][1, 1](d[:2], d[2:], at)
    later = q.array(floats())
    assert later.address > at[0]
    assert followed(k, at).title == "dangling pointer to tile"


@pytest.mark.parametrize("end", ["overwritten", "dropped"])
def test_a_run_on_a_view_does_not_hold_the_whole_array(k, q, end):
    x, runs = floats(1 << 20), []
    d = q.array(x)
    k["twice"][1, 4](d[4:8], floats())
    tracemalloc.start()
    try:
        for _ in range(5):
            if end == "dropped":
                d = q.zeros(x.size, x.dtype)
            q.copy(d, x).wait()
            runs.append(k["twice"][1, 4](d[4:8], floats()))
        assert tracemalloc.get_traced_memory()[0] < 2 * x.nbytes
    finally:
        tracemalloc.stop()
    assert inputs_of(runs[0])["x"].view("f").tolist() == [4, 5, 6, 7]


def test_a_plug_in_s_snapshot_keeps_the_bits_that_were_unset(k):
    q = hl.Queue(Borrowing())
    x = q.empty(4, np.float32)
    q.copy(x[:1], floats(1))
    run = k["twice"][1, 1](x, floats())
    q.copy(x[1:3], floats(2))
    (unset,) = inside(inside(run).launches[0].snapshot.peek()).memory.unset.values()
    assert np.count_nonzero(unset) == 12
