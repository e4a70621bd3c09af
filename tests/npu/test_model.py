import pickle
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import hetero_lab as hl
from hetero_lab import plugin
from hetero_lab.core.inside import inside
from hetero_lab.npu import Npu, chip

DOCS = Path(__file__).parents[2] / "docs"


def launch(*lines, grid=1, block=128, **options):
    """The first of `lines` is line 2."""
    head = "kernel void k(global float* x, int n) { local float t[2048]; int i = get_local_id(0);"
    kernel = hl.compile("\n".join([head, *lines, "}"]))["k"]
    return kernel(np.ones(4096, "f"), 3, grid=grid, block=block, **{"backend": "npu", **options})


def cycles(run, line):
    spent = Counter()
    for bar in inside(run).result.timeline.groups[0]:
        if bar.location.line == line:
            spent["waiting" if bar.waiting else bar.row] += round((bar.end - bar.start) * chip.CLOCK)
    return spent


def test_it_conforms():
    outcomes = plugin.check_backend("npu")
    assert {name for name, outcome in outcomes.items() if outcome != "passed"} == {
        "opencl: images and samplers"
    }
    assert {name.partition(":")[0] for name in outcomes} == {"opencl", "sycl"}


def test_each_line_goes_to_its_unit():
    run = launch(
        "int same = n * 5 + 1;",
        "int own = i * 5 + same;",
        "float mine = x[own];",
        "float shared = x[same];",
        "int chosen = 7; if (i < n) chosen = n;",
        "float scaled = chosen * 3;",
        "t[i] = mine + shared + scaled;",
    )
    assert cycles(run, 2) == {"scalar": 2}
    assert cycles(run, 3) == {"vector": 2 * 2}
    assert cycles(run, 4)["scalar"] == 128 * chip.GLOBAL_ACCESS
    assert set(cycles(run, 5)) == {"scalar"}
    assert chip.GLOBAL_ACCESS < cycles(run, 5)["scalar"] < 2 * chip.GLOBAL_ACCESS
    assert set(cycles(run, 7)) == set(cycles(run, 8)) == {"vector"}


def test_copies_queue_up_in_their_own_pipes_and_a_wait_covers_only_its_own():
    run = launch(
        "event_t small = async_work_group_strided_copy(t, x, 16, 2, 0);",
        "event_t large = async_work_group_copy(t + 1024, x, 1024, 0);",
        "wait_group_events(1, &small);",
        "event_t out = async_work_group_copy(x + 2048, t, 16, 0);",
        "wait_group_events(1, &large); wait_group_events(1, &out);",
    )
    assert [cycles(run, 2)["copy in"], cycles(run, 3)["copy in"], cycles(run, 5)["copy out"]] == [16, 128, 2]
    bars = inside(run).result.timeline.groups[0]
    small, large, out = (bar for bar in bars if bar.row.startswith("copy"))
    first, last = (bar for bar in bars if bar.waiting)
    assert small.end == large.start < out.start < large.end
    assert round((first.end - small.end) * chip.CLOCK) == chip.COPY_LATENCY
    assert round((last.end - large.end) * chip.CLOCK) == chip.COPY_LATENCY


def test_groups_share_out_the_cores():
    one, full, more = (launch("t[i] = x[i];", grid=grid).seconds for grid in (1, chip.CORES, chip.CORES + 1))
    assert (full, more) == (one, 2 * one)


def test_a_group_that_waits_for_another_is_followed_to_its_end():
    run = launch(
        "volatile global int* flag = (global int*)x; if (get_group_id(0)) atomic_xchg(flag, 0);",
        "else while (atomic_or(flag, 0)) {}",
        "t[0] = n;",
        grid=2,
        block=1,
    )
    assert cycles(run, 4)


def test_a_launch_that_is_stopped_has_no_time_and_still_shows(tmp_path):
    run = launch("while (n) t[i] = n++ | 1;", max_steps=10_000, raise_on_error=False)
    assert (run.findings[0].kind, run.seconds) == ("step-limit", None)
    assert "This is a model" in run.save(tmp_path / "run.html").read_text()


@pytest.mark.parametrize(
    ("options", "lines", "message"),
    [
        ({"grid": 8193, "block": 1}, [], "at most 8,192"),
        ({"block": 1024}, ["for (int k = 0; k < 4000; k++) t[i] = k;"], "more than a trace can hold"),
        ({"backend": "npu:2"}, [], "only one NPU"),
    ],
)
def test_what_it_refuses(options, lines, message):
    with pytest.raises(hl.LaunchError, match=message):
        launch(*lines, **options)


def test_cuda_is_refused():
    with pytest.raises(hl.LaunchError, match=r"CUDA C\+\+, which the backend npu does not take"):
        hl.compile("__global__ void k() {}")["k"](grid=1, block=1, backend="npu")


def test_every_picture_says_that_it_is_a_model_and_keeps_source_as_text(tmp_path):
    run = launch("t[i] = x[i] * get_group_id(0);  // <script>", grid=3)
    assert "modelled" in repr(run)
    pages = [
        view.save(tmp_path / "page.html").read_text()
        for view in (
            run,
            run.timeline(2),
            run.profile(),
            (run + run).timeline(launch=1),
            pickle.loads(pickle.dumps(run)),
        )
    ]
    assert all("nothing has run on Ascend hardware" in page and "<script" not in page for page in pages)
    assert [("<img" in page, "&lt;script&gt;" in page) for page in pages[:3]] == [(1, 1), (1, 0), (0, 1)]
    assert "Work-group 2:" in pages[1]


def test_it_serves_a_queue():
    queue = hl.Queue("npu")
    data = queue.array(np.ones(8, np.int32))
    queue.launch(
        hl.compile("kernel void k(global int* d) { d[get_global_id(0)] += 2; }")["k"], data, grid=1, block=8
    )
    assert data.get().tolist() == [3] * 8


def test_traces_are_read_only_and_leave_the_results_alone():
    class Watching(Npu):
        def launch(self, kernel, launch, progress):
            simulation = plugin.simulate(kernel, launch, progress, warp_width=4, resident_groups=1)
            self.traces = [list(simulation.traces()) for _ in range(2)]
            return simulation.result

    source = "kernel void k(global int* x) { int i = get_global_id(0); if (!x[i]) x[i]++; barrier(1); }"
    x, backend = np.zeros(12, np.int32), Watching()
    hl.compile(source)["k"](x, grid=2, block=6, backend=backend)
    assert x.tolist() == [1] * 12
    for _, steps in backend.traces:
        [store] = [step for step in steps if step.writes]
        assert (store.count, store.items, store.writes[0].offsets.tolist()) == (2, 6, [*range(24, 48, 4)])
        assert [step.kind for step in steps].count("barrier") == 1
        with pytest.raises(ValueError, match="read-only"):
            store.writes[0].offsets[0] = 0


@pytest.mark.parametrize("bar", [("alu", 0, 1), ("lane", 2, 1), ("lane", 0, float("nan"))])
def test_a_timeline_refuses_a_bar_that_cannot_be_drawn(bar):
    with pytest.raises(hl.LaunchError, match="a bar must be in one of the rows"):
        plugin.Timeline(("lane",), ((plugin.Bar(*bar, plugin.Location("", 1)),),))


def blocks(page):
    return re.findall(r"^```python\n(.*?)^```", (DOCS / page).read_text("utf-8"), re.S | re.M)


def test_the_manual_s_examples():
    names = {}
    exec(blocks("npu.md")[0], names)
    assert names["run"].findings == ()
    exec(next(block for block in blocks("plugins.md") if "class OneLane" in block), names)
    narrow, wide = (launch("t[i] = i;", block=block, backend=names["OneLane"]()) for block in (8, 16))
    assert narrow.seconds < wide.seconds
