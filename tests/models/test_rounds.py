"""Estimates that run only some rounds of a long loop, and the warning that rests on estimated registers."""

from dataclasses import astuple

import numpy as np
import pytest

import hetero_lab as hl
from hetero_lab.analysis import sampling
from hetero_lab.core.inside import inside
from hetero_lab.views.launches.performance import performance_html

N = 3000

LOOPS = {
    "counted": "for (int k = 0; k < n; k++) v += x[k + t];",
    "downwards": "int k = n; while (k--) v += x[k + t];",
    "tested last": "int k = 0; do v += x[k + t]; while (++k < n);",
    "by a pointer": "for (const float* p = x + t; p < x + n * 64; p += 64) v += *p;",
    "uneven": "for (int k = t * 16; k < n; k++) v += x[k];",
    "every third": "for (int k = 0; k < n; k++) if (k % 3 == 0) y[t] += x[k];",
    "at random": "unsigned r = t; for (int k = 0; k < n; k++) v += x[(r = r * 69069 + 1) >> 16];",
    "nested": "for (int i = 0; i < n / 30; i++) for (int k = 0; k < n / 20; k++) v += x[i * 64 + k + t];",
    "two in a row": "for (int k = 0; k < n; k++) v += x[k]; for (int k = 0; k < n; k++) y[k * 64 + t] = v;",
    "chooses": "for (int k = 0; k < n; k++) { float d = x[k + t]; if (d > v) v = d; } v = v > 0 ? v : 1;",
    "in tiles": """for (int k = 0; k < n; k++) {
        s[k % 2][t] = x[k * 64 + t]; __syncthreads(); v += s[k % 2][63 - t]; }""",
    "in three tiles": """for (int k = 0, b = 0; k < n; k++, b = (b + 1) % 3) {
        s[b][t] = x[k * 64 + t]; __syncthreads(); v += s[b][63 - t]; }""",
    "fills": "for (int k = 0; k < n; k++) if (k == 1001) s[0][t] = x[t]; else v += x[k]; v += s[0][t];",
}

STEERED = {
    "follows its data": "int at = t; for (int k = 0; k < n; k++) at = x[at] + k; v = at;",
    "ends on its data": "for (int k = 0; v < n; k++) v += x[k];",
    "makes an index": "for (int k = 0; k < n; k++) v += x[k]; v = x[(int)v - n];",
    "stores an index": "s[0][t] = 0; for (int k = 0; k < n; k++) s[0][t] += x[k]; v = x[(int)s[0][t] - n];",
    "is asserted": "for (int k = 0; k < n; k++) v += x[k]; assert(v == n);",
}


@pytest.fixture(autouse=True)
def small_budget(monkeypatch):
    monkeypatch.setattr(sampling, "BUDGET", 60_000)


def both(body):
    kernel = hl.compile(f"""__global__ void k(const float* x, float* y, int n) {{
        __shared__ float s[3][64]; int t = threadIdx.x; float v = 0;
        {body}
        y[t] += v; }}""")["k"]
    arguments, sizes = (
        (*np.ones((2, N * 64), np.float32), N),
        {"grid": 1, "block": 64, "raise_on_error": False},
    )
    return kernel.estimate(*arguments, **sizes), kernel(*arguments, **sizes)


def skipped(run):
    return inside(inside(run).launches[0].result).modelled.sampled_rounds


@pytest.mark.parametrize("name", LOOPS)
def test_some_rounds_stand_for_all(name):
    estimate, run = both(LOOPS[name])
    assert skipped(estimate)
    assert "modelled from a sample" in repr(estimate)
    assert estimate.findings == run.findings == ()
    for counters in "counters", "source_counters":
        guessed, true = (getattr(it, counters) for it in (estimate, run))
        for field in "instructions", "flops", "barriers", "global_load_requests", "global_store_requests":
            assert getattr(guessed, field) == pytest.approx(getattr(true, field), rel=0.15, abs=5), field
    assert estimate.seconds == pytest.approx(run.seconds, rel=0.25)


@pytest.mark.parametrize("name", STEERED)
def test_a_loop_whose_results_steer_runs_whole(name):
    estimate, run = both(STEERED[name])
    assert not skipped(estimate)
    assert (astuple(estimate.counters), estimate.findings) == (astuple(run.counters), ())


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        (LOOPS["counted"] + " v += x[n * 64];", "out-of-bounds"),
        (LOOPS["counted"] + " y[64] = v + t;", "data-race"),
        ("for (int k = 0; k < n; k++) { s[0][t] = x[k]; __syncthreads(); v += s[0][63 - t]; }", "data-race"),
    ],
)
def test_faults_in_and_after_a_shortened_loop_are_found(body, kind):
    estimate, run = both(body)
    assert skipped(estimate)
    assert [(it.kind, it.line) for it in estimate.findings] == [(it.kind, it.line) for it in run.findings]
    assert estimate.findings[0].kind == kind


def test_an_estimate_of_one_shortened_group_can_still_be_run_whole():
    estimate, run = both(LOOPS["every third"])
    assert estimate.simulate().counters == run.counters
    assert "Only some rounds" in performance_html(inside(estimate).launches[0].inspect())


BARRIER = """#include <cooperative_groups.h>
__global__ void k(const float* x, float* y, int* arrived, int n) {
    float a[100] = {};
    for (int k = 0; k < n; k++) for (int i = 0; i < 100; i++) a[i] = a[i] * x[k] + i;
    for (int i = 0; i < 100; i++) y[(blockIdx.x * 100 + i) * 256 + threadIdx.x] = a[i];
    WAIT
}"""


@pytest.mark.parametrize(
    "wait",
    [
        "cooperative_groups::this_grid().sync();",
        "if (threadIdx.x == 0) { atomicAdd(arrived, 1); while (atomicAdd(arrived, 0) < gridDim.x) {} }",
    ],
)
def test_a_deadlock_that_rests_on_estimated_registers_is_a_warning(wait):
    kernel = hl.compile(BARRIER.replace("WAIT", wait), backend=hl.device(compute_units=1))["k"]

    def findings(groups):
        arrays = np.ones(1, np.float32), np.zeros(groups * 25600, np.float32), np.zeros(1, np.int32)
        return kernel(*arrays, 1, grid=groups, block=256, raise_on_error=False).findings

    assert findings(2) == ()
    (warning,), (error,) = findings(8), findings(9)
    assert (warning.kind, warning.severity, warning.line) == ("deadlock", "warning", 6)
    assert "rests on an estimate" in warning.message
    assert (error.kind, error.severity) == ("deadlock", "error")


def test_groups_that_only_wait_for_earlier_ones_get_no_warning():
    wait = "if (threadIdx.x == 0) { while (atomicAdd(arrived, 0) < blockIdx.x) {} atomicAdd(arrived, 1); }"
    kernel = hl.compile(BARRIER.replace("WAIT", wait), backend=hl.device(compute_units=1))["k"]
    arrays = np.ones(1, np.float32), np.zeros(8 * 25600, np.float32), np.zeros(1, np.int32)
    assert kernel[8, 256](*arrays, 1).findings == ()
