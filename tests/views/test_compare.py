import re
from dataclasses import replace

import pytest

import hetero_lab as hl
from hetero_lab.core.errors import HeteroLabError
from hetero_lab.core.inside import inside
from hetero_lab.views.launches.compare import Comparison
from hetero_lab.views.launches.sweep import Sweep
from tests.views import launches


def timed(run, seconds, measured=False):
    return replace(inside(run), result=replace(inside(run).result, seconds=seconds, measured=measured))


def rows(comparison):
    cells = (re.split(r" {2,}", line.strip()) for line in repr(comparison).split("\n"))
    return {first: rest for first, *rest in cells}


def test_only_counters_that_moved_are_listed():
    table = rows(hl.compare(*(launches.transpose(name) for name in ("naive", "tiled", "padded"))))
    assert table["Global store sectors"] == ["4,096", "512", "512"]
    assert table["Local load passes"] == ["0", "4,096", "128"]
    assert "Global load sectors" not in table


def test_the_diff_marks_what_changed_within_a_line():
    html = hl.compare(launches.transpose("tiled"), launches.transpose("padded"))._repr_html_()
    added = re.findall(r'class="hl-added">(.*)', html)
    assert ["".join(re.findall("<mark>(.*?)</mark>", line)) for line in added] == ["padded", " + 1"]
    assert "▼ 32\N{MULTIPLICATION SIGN}" in html


def test_the_diff_marks_names_that_changed_places():
    source = """__kernel void k(__global float* out) {
      int %s = get_global_id(0), %s = get_global_id(1);
      out[8 * row + col] = 1; }"""
    orders = ("row", "col"), ("col", "row")
    runs = [hl.compile(source % names)["k"](launches.floats(64), global_size=(8, 8)) for names in orders]
    assert re.findall("<mark>(.*?)</mark>", hl.compare(*runs)._repr_html_()) == ["row", "col", "col", "row"]


def test_times_that_are_mostly_overhead_say_so():
    small = launches.transpose("naive")
    assert "mostly overhead" in repr(hl.compare(small, launches.transpose("padded")))
    assert "mostly overhead" not in repr(hl.compare(small, launches.transpose("naive", 512)))


def test_a_step_of_several_launches_is_summed():
    table = rows(hl.compare(one=launches.gather(1), two=launches.gather(1) + launches.gather(1)))
    assert table["Launches"] == ["1", "2"]
    assert table["Global load sectors"] == ["8", "16"]


def test_modelled_and_measured_times_are_never_divided():
    run = launches.gather(1)
    table = rows(
        Comparison([("a", timed(run, 8e-6)), ("b", timed(run, 2e-6)), ("c", timed(run, 1e-3, True))])
    )
    assert table["Speed-up, modelled"] == ["1\N{MULTIPLICATION SIGN}", "4\N{MULTIPLICATION SIGN}", "-"]
    assert table["Time, measured"] == ["-", "-", "1 ms"]
    assert "Speed-up, measured" not in table


def test_a_sweep_charts_the_counter_and_marks_the_best():
    sweep = hl.sweep(launches.gather, over="stride", values=[4, 1, 8], metric="global_load_sectors")
    [bars] = sweep.figure.data
    assert (bars.name, bars.y) == ("Global load sectors, compiled", (32, 8, 64))
    assert bars.marker.color[0] == bars.marker.color[2] != bars.marker.color[1]
    bundle = sweep._repr_mimebundle_()
    assert "data:image/svg+xml" in bundle["text/html"]
    assert len(str(bundle)) < 50_000


def test_a_value_that_cannot_run_is_explained_and_never_best():
    points = [
        (32, timed(launches.gather(1), 3e-6)),
        (64, inside(launches.faulty("racy"))),
        (4096, "too large"),
    ]
    sweep = Sweep("size", points, "seconds")
    assert sweep.figure.data[0].text == ("3", "n/a", "n/a")
    assert sweep.figure.data[0].name == "Time in µs, modelled"
    assert repr(sweep).endswith("size = 64: data race on tile, line 5\nsize = 4096: too large")


def test_a_metric_that_no_run_has_is_refused():
    job = inside(launches.gather(1))
    with pytest.raises(HeteroLabError, match=r"no metric 'speed'.*global_load_sectors"):
        Sweep("n", [(1, job)], "speed")
    with pytest.raises(HeteroLabError, match="local_efficiency"):
        Sweep("n", [(1, job)], "local_efficiency")
