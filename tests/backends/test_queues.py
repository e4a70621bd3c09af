"""What queues do alike on the simulator and on hardware."""

import gc
import weakref

import numpy as np
import pytest

import hetero_lab as hl
from hetero_lab.core.inside import inside

N = 1024
CLOCK = 2e-4
"""How far two devices' clocks, or one device's engines, may disagree."""


def numbers():
    return np.arange(N, dtype=np.int32)


def test_an_array_stays_on_the_device_between_launches(kernels, backend):
    q, x = hl.Queue(backend), numbers()
    d = q.array(x)
    events = [q.launch(kernels["add"], d, amount, global_size=N) for amount in (1, 10)]
    events.append(q.launch(kernels["add"][N // 64, 64], d, 100))
    assert d.get().tolist() == (numbers() + 111).tolist()
    assert x.tolist() == numbers().tolist()
    assert events[0].start < events[0].end <= events[1].start + CLOCK
    assert events[2].run.seconds == events[2].seconds > 0
    assert events[2].run.transfer_seconds == 0
    assert events[2].measured == events[2].run.measured == (backend != "sim")
    assert events[2].findings == (() if backend == "sim" else None)


def test_a_copy_takes_its_source_at_once_and_fills_its_target_when_waited_for(backend):
    q, x, back = hl.Queue(backend), numbers(), np.zeros((N, 2), np.int32)
    d = q.zeros(N, np.int32)
    q.copy(d, x)
    x[:] = -1
    event = q.copy(back[:, 1], d)
    assert not back.any()
    event.wait()
    assert back[:, 1].tolist() == numbers().tolist()
    assert not back[:, 0].any()
    assert event.run is None


def test_a_queue_keeps_its_order_through_a_host_array(backend):
    q, passing = hl.Queue(backend), np.zeros(N, np.int32)
    first, second = q.array(numbers()), q.zeros(N, np.int32)
    q.copy(passing, first)
    q.copy(second, passing)
    assert second.get().tolist() == numbers().tolist()


def test_after_orders_two_queues(kernels, backend):
    a, b = hl.Queue(backend), hl.Queue(backend)
    d, out = a.array(numbers()), b.zeros(N, np.int32)
    rounds = {"sim": 50, "cuda:0": 1_000_000}.get(backend, 20_000)
    kernels["twice"](d, out, global_size=N)  # built beforehand, so that only `after` can hold it back
    slow = a.launch(kernels["churn"], d, rounds, global_size=N)
    quick = b.launch(kernels["twice"], d, out, global_size=N, after=[slow, None])
    assert out.get().tolist() == (2 * d.get()).tolist() != (2 * numbers()).tolist()
    assert quick.start >= slow.end - CLOCK


def test_slices_are_views(kernels, backend):
    q, expected = hl.Queue(backend), np.arange(4 * N, dtype=np.int32).reshape(4, N)
    d = q.array(expected)
    q.launch(kernels["twice"], d[0], d[-1], global_size=N)
    q.copy(d[1:3][1][5:7], np.array([-1, -2], np.int32))
    q.copy(d[1], d[0])
    expected[3], expected[2, 5:7], expected[1] = 2 * expected[0], [-1, -2], expected[0]
    assert np.array_equal(d, expected)
    assert (d[9:].get().shape, int(d[0][7].get()), len(list(d))) == ((0, N), 7, 4)


@pytest.mark.parametrize("mapped", [False, True])
def test_overlapping_slices_are_one_memory(kernels, backend, mapped):
    d = hl.Queue(backend).array(np.ones(2 * N, np.int32), mapped=mapped)
    kernels["twice"](d, d[N:], global_size=N)
    assert d.get().tolist() == [1] * N + [2] * N


def test_a_pipeline_through_the_rows_of_a_mapped_array(kernels, backend):
    upload, compute, download = (hl.Queue(backend) for _ in range(3))
    values = np.arange(4 * N, dtype=np.int32).reshape(4, N)
    frames = upload.array(values, mapped=True)
    for frame in frames:
        d = upload.zeros(N, np.int32)
        done = compute.launch(kernels["add"], d, 1, global_size=N, after=upload.copy(d, frame))
        download.copy(frame, d, after=done)
    kernels["add"](frames[2], 10, global_size=N)
    with frames.map() as host:
        assert np.array_equal(host, values + np.array([[1], [1], [11], [1]]))


def test_mapped_memory_needs_no_copy(kernels, backend):
    q = hl.Queue(backend)
    m = q.array(numbers(), mapped=True)
    for round_ in (1, 2):
        q.launch(kernels["add"], m, 10, global_size=N)
        with m.map() as host:
            assert host.tolist() == (numbers() + 11 * round_ - 1).tolist()
            host += 1
            with pytest.raises(hl.LaunchError, match="still has this array mapped"):
                q.launch(kernels["add"], m, 1, global_size=N)
    assert not host.flags.writeable
    assert "copy" not in repr(hl.timeline(q))
    d = q.zeros(N, np.int32)
    event = q.copy(d, m)
    assert d.get().tolist() == (numbers() + 22).tolist()
    assert "4 KiB to device" in repr(event)


def test_a_launch_that_writes_a_numpy_array_has_done_so_when_it_returns(kernels, backend):
    q, out = hl.Queue(backend), np.zeros(N, np.int32)
    event = q.launch(kernels["twice"], q.array(numbers()), out, global_size=N)
    assert out.tolist() == (2 * numbers()).tolist()
    assert event.run.transfer_seconds > 0
    assert event.end - event.start > event.seconds


def test_each_launch_has_its_own_printf(kernels, backend, capsys):
    q = hl.Queue(backend)
    events = [q.launch(kernels["say"], q.array([value], np.int32), global_size=1) for value in (1, 2)]
    assert [event.run.stdout for event in events] == ["first 1\n", "first 2\n"]
    assert capsys.readouterr().out == "first 1\nfirst 2\n"


def test_a_job_split_across_sub_devices(kernels, backend):
    q = hl.Queue(backend, name="half")
    if "NVIDIA" in repr(q) and backend.startswith("opencl"):
        with pytest.raises(hl.LaunchError, match="no sub-devices"):
            q.split(2)
        return
    parts = q.split(min(2, q.compute_units))
    assert 0 < sum(part.compute_units for part in parts) <= q.compute_units
    d, each = q.array(numbers()), N // len(parts)
    events = [
        part.launch(kernels["add"], d[at * each : (at + 1) * each], 1, global_size=each)
        for at, part in enumerate(parts)
    ]
    q.launch(kernels["add"], d, 10, global_size=N, after=events)
    assert d.get().tolist() == (numbers() + 11).tolist()
    assert "half 0" in repr(hl.timeline(parts))
    with pytest.raises(hl.LaunchError, match="compute units to share out"):
        q.split([q.compute_units, q.compute_units])
    with pytest.raises(hl.LaunchError, match="sub-device already"):
        parts[0].split(1)


def test_a_job_split_across_devices(kernels, backend):
    a, b = hl.Queue(backend), hl.Queue(hl.device("h200", compute_units=2))
    left, right, gathered = a.array(numbers()), b.array(numbers()), a.zeros(N, np.int32)
    a.launch(kernels["add"], left, 1, global_size=N)
    done = b.launch(kernels["add"], right, 2, global_size=N)
    a.copy(gathered, right, after=done)
    assert gathered.get().tolist() == (numbers() + 2).tolist()
    a.copy(right, left).wait()
    assert right.get().tolist() == (numbers() + 1).tolist()
    assert ("different clocks" in repr(hl.timeline(a, b))) == (backend != "sim")
    with pytest.raises(hl.LaunchError, match="another device"):
        a.launch(kernels["add"], right, 1, global_size=N)


def test_many_commands_need_no_waiting(kernels, backend):
    q, back = hl.Queue(backend), np.zeros((300, 1), np.int32)
    d = q.zeros(1, np.int32)
    for row in back:
        q.launch(kernels["add"], d, 1, global_size=1)
        q.copy(row, d)
    q.wait()
    assert back.ravel().tolist() == list(range(1, 301))


def test_neither_events_nor_queues_keep_an_array_alive(kernels, backend):
    q = hl.Queue(backend)
    d = q.zeros(N, np.int32)
    event, memory = q.launch(kernels["add"], d, 1, global_size=N), weakref.ref(inside(d).allocation.memory)
    del d
    gc.collect()
    assert memory() is None
    assert event.seconds > 0


def test_structs_and_empty_arrays(backend):
    q, particles = hl.Queue(backend), np.array([(1.5, 2), (3.5, 4)], [("mass", "f4"), ("kind", "i2")])
    assert q.array(particles).get().tolist() == particles.tolist()
    assert q.array(np.zeros((0, 3))).get().shape == (0, 3)


def test_an_array_too_large_for_the_device(backend):
    with pytest.raises(hl.LaunchError, match="too large"):
        hl.Queue(backend).zeros(1 << 44, np.uint8)


@pytest.mark.parametrize(
    ("mistake", "complaint"),
    [
        (lambda q, d, k: q.copy(d, np.zeros(8)), "holds int32 and the source float64"),
        (lambda q, d, k: q.copy(d, np.zeros(9, np.int32)), r"shape \(8,\), but its source has \(9,\)"),
        (lambda q, d, k: q.copy(d, [0] * 8), "source of copy.*not a value of type list"),
        (lambda q, d, k: q.copy(np.zeros(1), np.zeros(1)), "both sides of this copy are NumPy arrays"),
        (lambda q, d, k: q.copy(np.broadcast_to(np.int32(0), 8), d), "read-only"),
        (lambda q, d, k: q.copy(d[:4], d[3:7]), "overlap"),
        (lambda q, d, k: q.launch(k, d, 1, global_size=8, after=[q]), "after= takes the events"),
        (lambda q, d, k: q.launch(k, d, 1, global_size=8, after=d), "after= takes the events"),
        (lambda q, d, k: q.launch(d, 1, global_size=8), "takes the kernel and then"),
        (lambda q, d, k: q.launch(k, q.zeros(8, float), 1, global_size=8), "float64"),
        (
            lambda q, d, k: k(d, 1, global_size=8, backend=hl.device("h200", compute_units=1)),
            "another device",
        ),
        (lambda q, d, k: q.array(["a"]), "holds numbers"),
        (lambda q, d, k: q.zeros(-1, int), "shape must be"),
        (lambda q, d, k: q.split(0), "number of sub-devices"),
        (lambda q, d, k: q.split(1000), "at most 132"),
        (lambda q, d, k: d[::2], "only contiguous views"),
        (lambda q, d, k: d.map().__enter__(), "mapped=True"),
        (lambda q, d, k: hl.timeline(), "at least one"),
        (lambda q, d, k: hl.timeline(k), "queues and events"),
    ],
)
def test_a_mistake_is_named(kernels, mistake, complaint):
    q = hl.Queue("sim")
    d = q.array(np.arange(8, dtype=np.int32))
    with pytest.raises(hl.LaunchError, match=complaint):
        mistake(q, d, kernels["add"])
    assert d.get().tolist() == list(range(8))


def test_a_sweep_sees_a_device_array_s_values(kernels):
    d = hl.Queue("sim").array(numbers())
    swept = [
        repr(hl.sweep(kernels["add"], array, 1, global_size=N, over="local_size", values=[32, 64]))
        for array in (d, numbers())
    ]
    assert swept[0] == swept[1]
    assert d.get().tolist() == numbers().tolist()
