"""Costs are those of the compiled code, and each access of the source says what became of it."""

from dataclasses import asdict

import numpy as np
import pytest
from IPython.lib.pretty import pretty

import hetero_lab as hl
from hetero_lab.compiler import limits
from hetero_lab.core.inside import inside
from hetero_lab.devices import load_model
from hetero_lab.simulator import costing, scaling
from hetero_lab.views.launches.profile import profile_html

PARAMETERS = "float* a, float* b, float* c, float4* v, int n"


def kernel(*lines, parameters=PARAMETERS):
    """The first of `lines` is line 2."""
    head = f"__global__ void k({parameters}) {{ int i = blockIdx.x * blockDim.x + threadIdx.x;"
    return hl.compile("\n".join([head, *lines, "}"]))["k"]


def arrays(size=4096):
    return [np.arange(size, dtype=np.float32) % 7 for _ in range(4)]


def launch(*lines, n=8, **options):
    return kernel(*lines)[1, 32](*arrays(), n, **options)


def workings(run):
    return inside(inside(run).result)


def fates(run):
    return [
        (site.location.line, site.kind, site.fate.change, *(at.line for at in site.fate.others))
        for site in workings(run).profile.sites
        if site.fate and site.fate.change != "kept"
    ]


def test_an_unrolled_search_loads_nothing_after_it_has_ended():
    search = "for (; at < 4; at++) if (a[at * 32 + i] >= 0) break;"
    run = launch("int at = 0;", "#pragma unroll", search, "b[i] = at;")
    assert run.counters.global_load_requests == 1


def test_a_repeated_read_costs_one_load():
    run = launch("b[i] = a[i] * a[i] + 2 * a[i];")
    assert (run.counters.global_load_requests, run.source_counters.global_load_requests) == (1, 3)
    assert ((run + run).counters.global_load_requests, (run + run).source_counters.global_load_requests) == (
        2,
        6,
    )
    assert workings(run).compiled_profile.sites[0].origins == (0,)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["float x = a[i];", "b[i] = x + a[i];"], [(3, "load", "repeated", 2)]),
        (["b[i] = n;", "c[i] = b[i] + 1;"], [(3, "load", "forwarded", 2)]),
        (["float x = a[i];", "b[i] = 1;"], [(2, "load", "unused")]),
        (["b[i] = 1;", "b[i] = 2;"], [(2, "store", "overwritten", 3)]),
        (["float s = 1; while (n--)", "s *= a[i];", "b[i] = s;"], [(3, "load", "hoisted")]),
        (["while (n--)", "a[i] = a[i] * 2;"], [(3, "load", "hoisted"), (3, "store", "deferred")]),
        (
            ["if (a[i] > 3)", "b[i] = 1; else", "b[i] = 2;"],
            [(3, "store", "joined", 4), (4, "store", "joined", 3)],
        ),
        (["float x = v[i].x;", "b[i] = x + v[i].y;"], [(2, "load", "merged", 3), (3, "load", "merged", 2)]),
        (["float4 q = v[i];", "b[i] = q.y;"], [(2, "load", "narrowed")]),
        (
            ["float p[2];", "for (int j = 0; j < 2; j++) p[j] = j + n;", "b[i] = p[1];"],
            [(3, "store", "registers"), (4, "load", "registers")],
        ),
        (["__shared__ float s[32];", "s[i] = 1; b[i] = 1;"], [(3, "store", "unused")]),
        # The loop is gone, but not one of its loads, since the store may change what they read.
        (["for (int j = 0; j < 2; j++) b[i + 32 * j] = a[i] + j;"], []),
        (["b[i] = a[i];", "c[i] = a[i];"], []),
        (
            ["for (int j = 1; j < n; j++) {", "float x = b[16 * i + j - 1];", "b[16 * i + j] = x + a[j]; }"],
            [(3, "load", "carried", 4)],
        ),
        (
            ["float s = 0; for (int j = 0; j < n; j++) {", "s += a[j];", "s *= a[j + 1]; }", "b[i] = s;"],
            [(3, "load", "carried", 4)],
        ),
    ],
)
def test_each_access_has_its_fate(lines, expected):
    assert fates(launch(*lines)) == expected


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["b[i] = a[i] + 1;", "c[i] = a[i] + 2;"], [(3, "alias", 2, "a", "b")]),
        (["for (int j = 0; j < n; j++)", "b[32 * j + i] = a[i];"], [(3, "alias", 3, "a", "b")]),
        (
            ["float s = 0; for (int j = 0; j < n; j++) {", "s += a[j];", "b[i] = s; }"],
            [(4, "alias", 3, "b", "a")],
        ),
        (["volatile float* p = a; float x = p[i];", "b[i] = x + p[i];"], [(3, "volatile", None)]),
        (["float x = a[i];", "__syncthreads();", "b[i] = x + a[i];"], [(4, "barrier", 3)]),
        (["float x = a[i];", "__threadfence();", "b[i] = x + a[i];"], [(4, "fence", 3)]),
        # No promise about pointers helps where the store goes through the same one, or where nothing repeats.
        (["float x = a[i];", "a[n + 64 + i] = 1;", "b[i] = x + a[i];"], [(4, "index", 3)]),
        (["for (int j = 0; j < n; j++)", "a[i] += a[32 + j];"], [(3, "index", 3)]),
        (["for (int j = 0; j < 8; j++)", "b[i] += a[j];", "b[i] += a[64 + i];"], [(3, "alias", 3, "b", "a")]),
        (["b[i] = a[i];", "__syncthreads();", "c[i] = a[i + 32];"], []),
        (["for (int j = 0; j < 8; j++)", "if (a[j] > 3) b[i] = j;"], [(3, "condition", None)]),
        # A variable would not do where the loop may read the element back.
        (["for (int j = 0; j < n; j++)", "if (b[64 + j] > 3) b[i] = j;"], []),
    ],
)
def test_an_access_that_stays_says_why(lines, expected):
    made = kernel(*lines)
    sites = workings(made[1, 32](*arrays(), 8)).profile.sites
    found = costing.obstacles(inside(inside(made).compiled), load_model("h200"))
    said = [
        (sites[site].location.line, it.kind, it.location and it.location.line, *it.pointers)
        for site, it in found.items()
    ]
    assert said == expected


@pytest.mark.parametrize("promise", ["", "__restrict__"])
def test_a_store_stays_in_a_loop_with_a_read_only_load_as_under_nvcc(promise):
    lines = "for (int j = 0; j < n; j++)", "b[i] += __ldg(&a[32 * j + i]);"
    run = kernel(*lines, parameters=f"float* {promise} a, float* {promise} b, int n")[1, 32](
        *arrays()[:2], 16
    )
    assert run.counters.global_store_requests == 4
    assert "store to b: stays. The compiler takes no store out of a loop" in pretty(run.profile())


@pytest.mark.parametrize(
    "line",
    [
        "b[i] = scale; b[i + 32] = scale;",
        "b[i] = table[i]; b[i + 32] = table[i];",
        "table[i] = a[i]; b[i] = a[i];",
        "b[i + 8 * n] = b[i]; c[i] = b[i];",
    ],
)
def test_a_value_is_loaded_again_after_a_copy_that_may_land_on_it(line):
    """As in nvcc's output, although such a copy could not change it."""
    head = "__device__ float scale = 2, table[32]; __global__ void k(float* a, float* b, float* c, int n)"
    run = hl.compile(f"{head} {{ int i = threadIdx.x; {line} }}")["k"][1, 32](*arrays()[:3], 8)
    assert run.counters.global_load_requests == 2


@pytest.mark.parametrize(("restricted", "loads"), [("", 2), ("a", 1), ("b", 1), ("c", 2)])
def test_restrict_holds_for_each_pointer(restricted, loads):
    parameters = ", ".join(f"float* {'__restrict__' * (name == restricted)} {name}" for name in "abc")
    run = kernel("b[i] = a[i] + 1; c[i] = a[i] + 2;", parameters=parameters)[1, 32](*arrays()[:3])
    assert run.counters.global_load_requests == loads


def test_a_barrier_still_passes_on_a_restrict_array():
    lines = (
        "a[i] = i < 4; __syncthreads();",
        "if (i == 0) a[31] = 1; __syncthreads();",
        "if (a[i]) b[32 * i] = 1;",
    )
    run = kernel(*lines, parameters="float* __restrict__ a, float* __restrict__ b")[1, 32](*arrays()[:2])
    assert run.counters.global_store_sectors == run.source_counters.global_store_sectors == 4 + 1 + 5


@pytest.mark.parametrize(
    ("pragma", "rounds", "branches"),
    [
        ("", 8, 0),
        ("#pragma unroll 1", 8, 8),
        ("#pragma unroll 2", 8, 4),
        ("", 400, 100),
        ("#pragma unroll", 400, 0),
    ],
)
def test_loops_are_unrolled_by_their_size_or_their_pragma(pragma, rounds, branches):
    loop = f"for (int j = 0; j < {rounds}; j++) s = s * s + n;"
    assert launch("float s = i;", pragma, loop, "b[i] = s;").counters.branches == branches


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("float4", "float4 v = a[i]; a[i] = v.zyxw;"),
        ("float4", "float4 v = a[i]; if (v.x >= 0) a[i] = v + 1;"),
        ("uchar4", "uchar4 v = a[i]; a[i].x = v.x + v.w;"),
        ("uchar16", "uchar16 v = a[i]; v.s3 = 0; v.sf = v.s0; a[i] = v;"),
        ("short8", "short8 v = a[i]; a[i].s0 = v.s0 + v.s3 + v.s4 + v.s7;"),
    ],
)
def test_a_vector_that_is_partly_used_stays_one_request(kind, body):
    made = hl.compile(f"kernel void k(global {kind}* a) {{ int i = get_global_id(0); {body} }}")["k"]
    dtype = {"f": np.float32, "u": np.uint8, "s": np.int16}[kind[0]]
    counters = made(np.zeros(512, dtype), global_size=32, local_size=32).counters
    assert (counters.global_load_requests, counters.global_store_requests) == (1, 1)


def test_a_remainder_by_a_stride_is_a_real_division_as_under_nvcc():
    made = kernel("for (unsigned d = 1; d < n; d *= 2) if (threadIdx.x % (2 * d) == 0) b[i] += 1;")
    blocks = costing.compiled_for(inside(inside(made).compiled), load_model("h200")).kernel.blocks
    assert "urem" in {getattr(step, "name", "") for block in blocks for step in block.body}


@pytest.mark.parametrize(("device", "requests"), [("h200", 2), ("mi300x", 2), ("mali-g78", 8), ("g80", 8)])
def test_a_row_of_a_tile_is_read_in_wide_loads_where_the_device_has_them(device, requests):
    text = """kernel void k(global float* a) {
        local float tile[16];
        int i = get_global_id(0);
        tile[i] = a[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        float sum = 0;
        for (int j = 0; j < 8; j++) sum += tile[i / 8 * 8 + j];
        a[i] = sum;
    }"""
    run = hl.compile(text)["k"](arrays()[0], global_size=16, local_size=16, backend=f"sim:{device}")
    assert (run.counters.local_load_requests, run.source_counters.local_load_requests) == (requests, 8)


@pytest.mark.parametrize(("arm", "requests"), [("b[i] += 1;", 2), ("s[32 + i] = j;", 8), ("b[i] /= n;", 8)])
def test_a_row_is_read_in_wide_loads_around_short_arms(arm, requests):
    tile = "__shared__ float s[64]; s[i] = a[i]; __syncthreads();"
    run = launch(tile, f"for (int j = 0; j < 8; j++) if (s[j] < i) {arm}")
    assert run.counters.local_load_requests == requests


@pytest.mark.parametrize(("device", "requests"), [("h200", 4), ("mali-g78", 1)])
@pytest.mark.parametrize(("kind", "dtype"), [("", np.float32), ("_half", np.float16)])
def test_a_vector_that_is_not_aligned_is_one_request_on_a_phone(device, requests, kind, dtype):
    pointer = f"global {kind[1:] or 'float'}*"
    body = f"int i = get_global_id(0); vstore{kind}4(2 * vload{kind}4(i, a + 1), i, b + 1);"
    made = hl.compile(f"kernel void k({pointer} a, {pointer} b) {{ {body} }}")["k"]
    run = made(np.ones(65, dtype), np.ones(65, dtype), global_size=16, local_size=16, backend=f"sim:{device}")
    assert (run.counters.global_load_requests, run.counters.global_store_requests) == (requests, requests)
    assert run.source_counters.global_load_requests == 4


def test_a_short_arm_is_issued_by_every_warp_and_is_no_branch():
    made = kernel("if (i < n) a[i] += 1;", "b[i] = 0;")
    none, some = (made[1, 32](*arrays(), n) for n in (0, 5))
    assert (some.source_counters.divergent_branches, some.counters.branches) == (1, 0)
    assert none.counters.instructions == some.counters.instructions
    assert (none.counters.global_load_requests, some.counters.global_load_requests) == (0, 1)


@pytest.mark.parametrize(
    "lines",
    [
        ["float x;", "if (x > 0) b[i] = a[i] + a[i];"],
        ["b[0] = a[i] + a[i];"],
        ["float p[2] = {1, 2};", "b[i] = a[i] + a[i] + p[n];"],
        [
            "int count = 0;",
            "for (int j = 0x7ffffff0; j + 1 > j && count < 99; j++) count++;",
            "b[i] = count;",
        ],
        ["while (a[0] < 1) b[i] = a[i] + a[i];"],
    ],
    ids=["unset", "race", "out of bounds", "overflow that the compiler uses", "endless"],
)
def test_a_launch_with_a_fault_is_counted_as_written(lines):
    run = launch(*lines, raise_on_error=False, max_steps=100_000)
    assert run.findings
    assert run.counters == run.source_counters
    assert "has a fault" in workings(run).compiled_profile.as_written
    assert not fates(run)


def test_compiled_code_that_gets_stuck_is_counted_as_written():
    """The compiler moves the unlocking behind the loop, where a lockstep warp waits for its other lanes."""
    lock = "for (bool done = false; !done;) if (!atomicCAS((int*)a, 0, 1))"
    run = launch(lock, "{ atomicAdd(b, 1); atomicExch((int*)a, 0); done = true; }", backend="sim:mi300x")
    assert run.counters == run.source_counters
    assert "does not run as the source does" in workings(run).compiled_profile.as_written


def test_arguments_that_overlap_are_counted_with_what_the_kernel_wrote():
    made = kernel("a[i] = 32 * i;", "c[int(b[i])] = 1;")
    a, b, c, v = arrays()
    assert made[1, 32](a, b, c.copy(), v, 0, allow_races="c").counters.global_store_sectors == 4 + 1
    assert made[1, 32](b, b, c, v, 0).counters.global_store_sectors == 4 + 32


@pytest.mark.parametrize("pragma", ["#pragma unroll", "#pragma unroll 100000"])
def test_a_huge_unrolling_stays_within_the_limit(pragma):
    made = kernel("float s = 0;", pragma, "for (int j = 0; j < 100000; j++) s += a[j % n];", "b[i] = s;")
    compiled = costing.compiled_for(inside(inside(made).compiled), load_model("h200"))
    assert not compiled.as_written
    assert sum(len(block.body) for block in compiled.kernel.blocks) < 100


def test_a_kernel_past_the_limit_is_counted_as_written(monkeypatch):
    monkeypatch.setattr(limits, "OPTIMISED_INSTRUCTIONS", 5)
    run = launch("b[i] = a[i] * a[i];")
    assert run.counters.global_load_requests == 2
    assert "too large" in workings(run).compiled_profile.as_written


@pytest.mark.parametrize(
    "line",
    [
        "b[i] = (long long)a[i] + (unsigned char)a[i];",
        "int s = 0; for (int j = 0; j < n; j++) s += j * j; b[i] = s;",
        "long long s = 0; for (long long j = 0; j < n; j++) s += j * j; b[i] = s;",
        "b[i] = (i > n) - (i < n);",
        "unsigned x = i; for (int j = 0; j < 64; j++) x = x * x + 1; b[i] = x;",
        "unsigned x = i; for (int j = 0; j < 3; j++) x += x << j | x >> 32 - j; b[x % 2 * 32 + i] = 1;",
        "if (i % 2) goto in; while (n--) { b[i] += 1; in: b[i] *= 2; }",
        "for (long long start = clock64(); clock64() - start < 100;); b[i] = 1;",
    ],
)
def test_what_llvm_makes_of_unusual_code_is_run(line):
    assert not workings(launch(line)).compiled_profile.as_written


@pytest.mark.parametrize(
    ("line", "sampled"),
    [
        ("float s = 0; for (int j = 0; j < 8; j++) s += a[i + j] * a[i + j + 1]; b[i] = s;", True),
        ("b[i] = a[int(c[i] * c[i] * 997 + i * 31) % 4096];", True),
        ("float x = a[i]; if (i % 1000 < 900) b[i] = x;", False),  # the load moves into the branch
        # Only groups outside the sample skip the branch, or end the unrolled loop in its remainder.
        ("float x = a[i]; if (i < 8150) b[i] = x;", False),
        ("float x = a[i]; if (i >= 128) b[i] = x;", False),
        ("float s = 0; for (int j = 0; j < 4 + i / 8160 * i % 3; j++) s += a[j]; b[i] = s;", False),
    ],
)
def test_a_sample_gives_the_counts_of_accesses_that_a_full_run_does(line, sampled, monkeypatch):
    made, real, answers = kernel(line), scaling.scaled_up, []
    full = made[128, 64](*arrays(9000), 0)
    monkeypatch.setattr(scaling, "_LONG_STEPS", 0)
    monkeypatch.setattr(scaling, "scaled_up", lambda *given: answers.append(real(*given)) or answers[0])
    run = made[128, 64](*arrays(9000), 0)
    assert any(answers) == sampled
    assert asdict(run.counters) == asdict(full.counters)
    assert not run.estimated_counters
    assert workings(run).compiled_profile.lines == workings(full).compiled_profile.lines
    assert run.seconds == pytest.approx(full.seconds, 0.1)


def test_what_a_sample_can_only_estimate_is_named(monkeypatch):
    made = kernel("float x = a[i];", "for (int j = 0; j < 40 + i % 9 + i / 8000; j++) x *= x;", "b[i] = x;")
    full = made[128, 64](*(np.zeros(9000, np.float32) for _ in range(4)), 0)
    monkeypatch.setattr(scaling, "_LONG_STEPS", 0)
    run = made[128, 64](*(np.zeros(9000, np.float32) for _ in range(4)), 0)
    differing = {name for name, it in asdict(run.counters).items() if it != getattr(full.counters, name)}
    assert differing
    assert differing <= set((full + run).estimated_counters)
    assert not any("global" in name for name in run.estimated_counters)
    assert "are estimates" in profile_html(inside(run).launches[0].inspect())
