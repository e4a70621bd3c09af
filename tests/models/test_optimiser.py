"""What the stand-in for a vendor's compiler removes, and what it must leave."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hetero_lab as hl
from hetero_lab.core.inside import inside
from hetero_lab.simulator.optimiser import optimise


def kernel_of(body, pointer="float*"):
    head = f"__global__ void k({pointer} x, {pointer} y, int n)"
    return hl.compile(f"{head} {{ int t = threadIdx.x; __shared__ float s[256];\n{body} }}")["k"]


def code_of(body, **more):
    return optimise(inside(inside(kernel_of(body, **more)).compiled))


def names(code, depth=None):
    places = (place for place in code.places if depth in (None, place.depth))
    return Counter(step.name for place in places for step in place.steps if step.work)


def test_equal_expressions_and_loads_are_shared():
    found = names(code_of("y[t] = sqrtf(x[t]) * sqrtf(x[t]) + x[t];"))
    assert (found["sqrt"], found["load"]) == (1, 1)


def test_a_store_that_may_overlap_ends_the_sharing():
    body = "y[t] = x[t]; y[t + 32] = x[t];"
    assert names(code_of(body))["load"] == 2
    assert names(code_of(body, pointer="float* __restrict__"))["load"] == 1


def test_what_does_not_change_leaves_its_loop():
    code = code_of("float v = 0; for (int i = 1; i < n; i *= 2) v = v * v + sqrtf(x[t]); y[t] = v;")
    assert (names(code, depth=0)["sqrt"], names(code, depth=0)["load"], names(code, depth=1)["fma"]) == (
        1,
        1,
        1,
    )
    assert not {"sqrt", "load"} & set(names(code, depth=1))


def test_a_counted_loop_vanishes_with_its_indices():
    code = code_of("float v = 0; for (int i = 0; i < 8; i++) v += x[t + 32 * i]; y[t] = v;")
    assert not any(place.cycle for place in code.places)
    assert (names(code)["load"], names(code)["address"]) == (8, 2)


def test_an_array_stays_in_registers_unless_an_index_is_unknown():
    fill = "float a[4]; for (int i = 0; i < 4; i++) a[i] = x[t + i];"
    assert code_of(f"{fill} y[t] = a[1] + a[3];").private_bytes == 0
    assert code_of(f"{fill} y[t] = a[n];").private_bytes == 16


def test_neighbouring_local_loads_merge_only_where_they_are_aligned():
    def loads(start):
        return names(code_of(f"float v = 0; for (int i = 0; i < 8; i++) v += s[{start} + i]; y[t] = v;"))[
            "load"
        ]

    assert (loads("4 * t"), loads("t")) == (2, 8)


def test_a_short_branch_is_predicated_and_a_long_one_is_not():
    assert names(code_of("if (t < n) y[t] = 1;"))["if"] == 0
    assert names(code_of("if (t < n) y[t] = sinf(x[t]);"))["if"] == 1


def test_fast_functions_and_known_divisors_are_cheaper():
    def size(expression):
        places = code_of(f"y[t] = {expression};").places
        return sum(sum(step.work.values()) for place in places for step in place.steps)

    assert size("__sinf(x[t])") + 20 < size("sinf(x[t])")
    assert size("t % 32u") < size("t % 33u") < size("t % (unsigned)n") - 8


def test_many_live_values_lower_occupancy_and_so_residency():
    def run(count):
        body = f"""float a[{count}] = {{}};
          for (int k = 1; k < n; k *= 2) for (int i = 0; i < {count}; i++) a[i] = a[i] * x[k] + i;
          for (int i = 0; i < {count}; i++) y[i * 256 + t] = a[i];"""
        return kernel_of(body)(np.ones(8, np.float32), np.ones(256 * 64, np.float32), 8, grid=1, block=256)

    assert (run(4).occupancy.limit, run(4).occupancy.groups) == ("items", 8)
    assert (run(60).occupancy.limit, run(60).occupancy.groups) == ("registers", 3)


SIMPLE = [
    "v += x[t];",
    "y[t] = v;",
    "a[i & 3] = v;",
    "v += a[1];",
    "v = v * v / 3;",
    "i += n;",
    "if (t > 20) return;",
]
IN_LOOP = ["if (v > 3) break;", "if (t & 1) continue;"]
AROUND = [
    "if (t < n) {{ {} }} else {{ v -= 1; }}",
    "for (int i = 0; i < 3; i++) {{ {} }}",
    "for (int j = 0; j < n; j++) {{ {} }}",
    "{{ int j = 0; do {{ {} }} while (++j < t % 3); }}",
    "switch (t % 3) {{ case 0: v++; case 1: {{ {} }} break; default: v--; }}",
]


def statements(inner):
    leaves = st.sampled_from(IN_LOOP)
    loops = st.builds(
        lambda shape, a, b: shape.format(f"{a} {b}"), st.sampled_from(AROUND[1:4]), leaves, inner
    )
    return st.one_of(
        loops, st.builds(str.format, st.sampled_from(AROUND), inner), st.builds("{} {}".format, inner, inner)
    )


@settings(max_examples=25)
@given(
    st.recursive(st.sampled_from(SIMPLE), statements, max_leaves=6),
    st.sampled_from(["h200", "g80", "mali-g78"]),
)
def test_any_control_flow_gets_a_time(body, device):
    kernel = kernel_of(f"float v = 0, a[4] = {{}}; int i = 0; {body} y[t] = v + a[1];")
    run = kernel(*np.ones((2, 64), np.float32), 2, grid=1, block=64, backend=f"sim:{device}")
    assert 0 < run.seconds - hl.device(device).launch_seconds < 1e-3
    assert run.joules > 0


@pytest.mark.parametrize(
    "body",
    [
        "int i = 0; if (t & 1) goto middle; for (; i < n; i++) { y[t] += 1; middle: y[t] += x[t]; }",
        "int i = 0; again: y[t] += 1; if (++i < n) goto again;",
        "".join(f"for (int i{k} = 0; i{k} < 2; i{k}++)" for k in range(14)) + " y[t] += x[t];",
    ],
    ids=["into a loop", "backwards", "deeply nested"],
)
def test_awkward_loops_cost_more_than_none(body):
    def seconds(text):
        return kernel_of(text)(*np.ones((2, 32), np.float32), 500, grid=1, block=32).seconds

    assert seconds(body) > 1.3 * seconds("y[t] += x[t];")


@pytest.mark.parametrize(
    "step",
    [
        "v = v * v + 1",
        "v = (v + 3) * (w + 5); w = w * v - 7",
        "v = (v << 31) * (v + 9) + i",
        "v = (v + 1) * (v + 2) * (v + 3)",
        "w = v * w + 0x7fffffff; v = w * w + v",
    ],
)
@pytest.mark.parametrize("kind", ["unsigned", "unsigned long long"])
def test_a_recurrence_that_multiplies_its_own_results_is_modelled(step, kind):
    source = f"""__global__ void k({kind}* out) {{
        {kind} v = threadIdx.x, w = 3;
        for (int i = 0; i < 64; i++) {{ {step}; }}
        out[threadIdx.x] = v + w;
    }}"""
    out = np.zeros(32, np.uint32 if kind == "unsigned" else np.uint64)
    assert 0 < hl.compile(source)["k"][1, 32](out).seconds < 1e-4
