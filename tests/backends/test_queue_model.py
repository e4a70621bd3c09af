"""When the simulator's commands run, and which of them race."""

import base64
import itertools
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hetero_lab as hl
from hetero_lab.backends.commands import Interval
from hetero_lab.runtime.history import CallSite, CommandRecord, QueueRecord
from hetero_lab.runtime.queue_model.engines import Engine, reserve
from hetero_lab.views.queues.timeline import QueueTimeline

N = 1 << 16
_names = itertools.count()


@pytest.fixture
def queues():
    """Three queues on a device that no other test has left work on."""
    device = hl.device("h200", name=f"h200-{next(_names)}")
    return [hl.Queue(device, name=name) for name in "abc"]


def test_copies_overlap_kernels_and_the_other_direction_but_not_their_own(queues, kernels):
    a, b, c = queues
    host, (x, y, z) = np.zeros(N, np.int32), (a.zeros(N, np.int32) for _ in range(3))
    up, down = a.copy(x, host), b.copy(host.copy(), y)
    kernel = c.launch(kernels["add"], z, 1, global_size=N)
    second = b.copy(y, host)
    third = c.copy(z, host)
    assert up.start == down.start == kernel.start
    assert min(second.start, third.start) >= up.end
    assert third.start >= second.end or second.start >= third.end


def test_a_pipeline_beats_one_queue(queues, kernels):
    def work(queues):
        frames, events = np.zeros((6, N), np.int32), []
        for queue, frame in zip(itertools.cycle(queues), frames):
            d = queue.zeros(N, np.int32)
            events += [
                queue.copy(d, frame),
                queue.launch(kernels["add"], d, 1, global_size=N),
                queue.copy(frame, d),
            ]
        timeline = hl.timeline(events)
        assert frames.all()
        return timeline, sum(event.seconds for event in events)

    (serial, total), (pipelined, _) = work(queues[:1]), work(queues)
    assert serial.seconds == pytest.approx(total)
    assert serial.overlap_seconds == serial.idle_seconds == 0
    assert pipelined.seconds < 0.6 * total
    assert pipelined.overlap_seconds > 0
    assert (pipelined.findings, pipelined.measured) == ((), False)
    assert "modelled" in repr(pipelined)


def test_kernels_share_the_compute_units(queues, kernels):
    a, b, _ = queues

    def overlap(a, b, groups):
        arrays = a.zeros(N, np.int32), b.zeros(N, np.int32)
        events = [q.launch(kernels["add"][groups, 32], d, 1) for q, d in zip((a, b), arrays, strict=True)]
        return hl.timeline(events).overlap_seconds > 0

    assert overlap(a, b, 4)
    assert not overlap(a, b, 200)
    assert overlap(*a.split(2), 200)
    assert not overlap(a.split(2)[0], b, 200)


def test_a_sub_device_is_slower(queues, kernels):
    d = queues[0].zeros(1 << 14, np.uint32)
    small, large = (
        part.launch(kernels["churn"], d, 40, global_size=d.size).seconds for part in queues[0].split([1, 32])
    )
    assert small > 2 * large


def test_zero_copy_pays_only_where_memory_is_shared(kernels):
    def slowdown(model):
        q = hl.Queue(f"sim:{model}")
        own, mapped = (q.zeros(1 << 20, np.int32, mapped=mapped) for mapped in (False, True))
        return (
            kernels["add"](mapped, 1, global_size=own.size).seconds
            / kernels["add"](own, 1, global_size=own.size).seconds
        )

    assert slowdown("mali-g78") == 1
    assert slowdown("h200") > 3


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(1, 6), st.integers(1, 4)), max_size=12))
def test_an_engine_gives_the_first_gap_that_fits(commands):
    engine, used = Engine(4), [0] * 200
    for ready, length, units in commands:
        expected = next(t for t in range(ready, 200) if max(used[t : t + length]) + units <= 4)
        assert reserve([(engine, units)], ready, length, 0) == expected
        used[expected : expected + length] = [each + units for each in used[expected : expected + length]]


def test_a_race_names_both_commands_and_changes_nothing(queues, kernels):
    a, b, _ = queues
    d, out = a.zeros(64, np.int32), a.zeros(64, np.int32)
    written = a.launch(kernels["add"], d, 1, global_size=64)
    with pytest.raises(hl.LaunchError) as caught:
        b.launch(kernels["twice"], d[16:], out, global_size=8)
    assert re.search(
        r'(?s)race between queues on in.*twice on the queue "b" reads in +line \d+ \| b.launch\(kernels'
        r'.*add on the queue "a" writes data +line \d+ \| written = .*bytes 64 to 95.*after=',
        str(caught.value),
    )
    racing = b.copy(d[:1], np.ones(1, np.int32), raise_on_error=False)
    assert [finding.kind for finding in racing.findings] == ["queue-race"]
    assert hl.timeline(a, b).findings == racing.findings
    assert written.findings == ()
    assert not out.get().any()


def test_what_is_no_race(queues, kernels):
    a, b, c = queues
    d, x, y = (a.zeros(64, np.int32) for _ in range(3))
    halves = [queue.launch(kernels["add_from"], d, at, global_size=32) for queue, at in ((a, 0), (b, 32))]
    relay = c.copy(x[:1], y[:1], after=halves)
    readers = [
        queue.launch(kernels["peek"], d, out, global_size=64, after=relay) for queue, out in ((a, x), (b, y))
    ]
    for reader in readers:
        reader.wait()
    c.launch(kernels["add"], d, 1, global_size=64)
    assert hl.timeline(queues).findings == ()
    assert (d.get().tolist(), y.get().tolist()) == ([2] * 64, [1] * 64)


def test_a_host_array_that_is_still_being_filled(queues):
    a, b, _ = queues
    host, d, e = np.zeros(8, np.int32), a.zeros(8, np.int32), a.zeros(4, np.int32)
    a.copy(host, d)
    with pytest.raises(hl.LaunchError, match="race between queues on a NumPy array"):
        b.copy(e, host[4:])


def test_a_faulty_kernel_leaves_device_arrays_as_they_were(queues, kernels):
    d = queues[0].zeros(4, np.int32)
    with pytest.raises(hl.KernelError):
        queues[0].launch(kernels["poke"], d[:2], 2, global_size=1)
    assert not d.get().any()
    event = queues[0].launch(kernels["poke"], d[:2], 2, global_size=1, raise_on_error=False)
    assert [finding.kind for finding in event.findings] == ["out-of-bounds"]
    assert d.get().tolist() == [99, 0, 0, 0]


@settings(max_examples=60)
@given(
    st.lists(
        st.tuples(
            st.integers(0, 2),
            st.booleans(),
            st.integers(0, 3),
            st.sets(st.integers(0, 11), max_size=2),
            st.booleans(),
        ),
        max_size=12,
    )
)
def test_races_agree_with_a_search_of_the_graph(script):
    queues = [hl.Queue("sim") for _ in range(3)]
    d, events, before, awaited = queues[0].zeros(5, np.int32), [], [], set()
    for index, (queue, writes, at, after, waits) in enumerate(script):
        after = [earlier for earlier in after if earlier < index]
        direct = [*after, *(earlier for earlier in range(index) if script[earlier][0] == queue)]
        before.append(awaited.union(direct, *(before[earlier] for earlier in direct)))
        sides = (d[at : at + 2], np.zeros(2, np.int32))[:: 1 if writes else -1]
        events.append(
            queues[queue].copy(*sides, after=[events[each] for each in after], raise_on_error=False)
        )
        racing = {
            other[0]
            for earlier, other in enumerate(script[:index])
            if earlier not in before[index] and (writes or other[1]) and abs(at - other[2]) < 2
        }
        assert len(events[index].findings) == len(racing)
        if waits:
            events[index].wait()
            awaited |= before[index] | {index}


def timeline_of(*rows):
    serials = itertools.count()

    def command(start, seconds):
        return CommandRecord(
            next(serials), "<b>k", CallSite("", 1), (Interval("kernel", start, seconds),), (), ()
        )

    return QueueTimeline(
        [
            QueueRecord("<i>q", "a device", "", True, False, tuple(command(*each) for each in row))
            for row in rows
        ]
    )


def picture_of(timeline):
    return ElementTree.fromstring(base64.b64decode(re.search(r'base64,(.*?)"', timeline._repr_html_())[1]))


def test_the_timeline_s_sums_and_bars(tmp_path):
    timeline = timeline_of([(100, 3), (106, 4)], [(102, 2)])
    assert (timeline.seconds, timeline.overlap_seconds, timeline.idle_seconds) == (10, 1, 2)
    assert "9 s of work fits in 8 s. Nothing runs for 20% of the time." in repr(timeline)
    shapes = list(picture_of(timeline).iter())
    [track, _] = [shape for shape in shapes if shape.get("class") == "track"]
    left, width = float(track.get("x")), float(track.get("width"))
    bars = [shape for shape in shapes if shape.get("class") == "kernel"]
    drawn = [
        (round(10 * (float(bar.get("x")) - left) / width), round(10 * float(bar.get("width")) / width))
        for bar in bars
    ]
    assert drawn == [(0, 3), (6, 4), (2, 2)]
    assert {"<b>k", "<i>q"} <= {shape.text for shape in shapes}
    assert not re.search("<[bi]>[kq]", timeline.save(tmp_path / "queues.html").read_text("utf-8"))


def test_a_long_pause_is_folded_and_many_commands_merge():
    timeline = timeline_of([(0, 1e-3), *((5 + i * 2e-7, 1e-7) for i in range(9000))])
    shapes = list(picture_of(timeline).iter())
    assert {"5 s", "pause"} <= {shape.text for shape in shapes}
    assert (
        max(
            float(shape.get("width")) for shape in shapes if shape.get("class") == "kernel" and shape.get("x")
        )
        > 100
    )
    assert len(timeline._repr_html_()) < 100_000


def test_an_empty_timeline():
    assert "No time has passed" in hl.timeline(hl.Queue("sim"))._repr_html_()
