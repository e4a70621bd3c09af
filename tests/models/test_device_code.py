"""Machine instructions, registers and spills, and what the source can do about them."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hetero_lab as hl
from hetero_lab.core.inside import inside
from hetero_lab.simulator.costing import compiled_for
from hetero_lab.simulator.device_code import device_code


def kernel_of(body, head="k(float* x, float* y, int n)"):
    return hl.compile(f"__global__ void {head} {{ int t = threadIdx.x; __shared__ float s[256];\n{body} }}")[
        "k"
    ]


def code_of(kernel, group_size=256):
    compiled = compiled_for(inside(inside(kernel).compiled), hl.device())
    assert not compiled.as_written
    return device_code(compiled.kernel, hl.device(), group_size)


def size(body):
    return sum(stretch.instructions for stretch in code_of(kernel_of(body)).stretches)


def test_neighbouring_loads_share_their_address():
    def loads(count):
        return size(f"float v = 0; for (int i = 0; i < {count}; i++) v += x[t + 32 * i]; y[t] = v;")

    assert loads(12) - loads(4) == 2 * 8


def test_fast_functions_and_known_divisors_are_cheaper():
    assert size("y[t] = __sinf(x[t]);") + 20 < size("y[t] = sinf(x[t]);")
    assert size("y[t] = t % 32u;") < size("y[t] = t % 33u;") < size("y[t] = t % (unsigned)n;") - 8


def test_a_fast_function_is_as_cheap_in_a_macro():
    assert size("\n#define WAVE(v) __sinf(v)\ny[t] = WAVE(x[t]);") == size("y[t] = __sinf(x[t]);")


def test_a_square_by_pow_is_a_product_only_with_an_int_exponent_as_under_nvrtc():
    assert size("y[t] = pow(x[t], 2);") + 50 < size("y[t] = powf(x[t], 2);")


@pytest.mark.parametrize(
    ("body", "count"),
    [
        ("float v = x[t]; x[t] = y[t]; y[t] = v;", 1),
        ("float v = x[t]; y[t] = v; x[t] = 0;", 0),
        ("x[t] += y[t];", 0),
    ],
)
def test_a_store_overtakes_only_a_load_that_nothing_has_waited_for(body, count):
    accesses = [step for block in code_of(kernel_of(body)).blocks.values() for step in block.accesses]
    assert sum(step.overtakes is not None for step in accesses) == count


def test_a_remainder_by_a_doubling_stride_is_a_division_as_under_nvcc():
    loop = "for (unsigned d = 1; d < n; d *= 2) if ({} == 0) y[t] += 1;"
    assert size(loop.format("t % (2 * d)")) > size(loop.format("(t & (2 * d - 1))")) + 10


def test_a_load_waits_for_a_store_unless_one_of_the_two_pointers_is_restrict():
    def flights(head):
        kernel = kernel_of("for (int i = 0; i < 3; i++) y[t + 32 * i] = x[t + 32 * i] * z[0];", f"k({head})")
        return sum(len(stretch.flights) for stretch in code_of(kernel).stretches)

    assert flights("float* x, float* y, float* z") == 3
    assert flights("float* x, float* y, float* __restrict__ z") == 3
    assert flights("float* x, float* __restrict__ y, float* z") == 1


def sums(count):
    return f"""float a[{count}] = {{}};
      _Pragma("unroll 1") for (int k = 0; k < n; k++) _Pragma("unroll") for (int i = 0; i < {count}; i++)
        a[i] = a[i] * x[k] + i;
      _Pragma("unroll") for (int i = 0; i < {count}; i++) y[i * 256 + t] = a[i];"""


def test_registers_and_time_grow_with_the_sums_and_have_no_cliff():
    counts, arrays = (
        (8, 60, 130, 165, 240, 280),
        (np.ones(64, np.float32), np.ones(1 << 17, np.float32)),
    )
    runs = [kernel_of(sums(count))[1, 256](*arrays, 64) for count in counts]
    for count, run in zip(counts, runs, strict=True):
        assert min(count, 255) <= run.occupancy.registers <= min(1.3 * count + 25, 255)
    assert (runs[0].occupancy.limit, runs[1].occupancy.limit) == ("items", "registers")
    *held, spilling = (more.seconds / fewer.seconds for fewer, more in pairwise(runs))
    assert 1 < min(held) <= max(held) < 1.7 < spilling < 3
    assert runs[-1].bottleneck == "l2"


@pytest.mark.parametrize(
    ("bounds", "group_size", "most"), [("(256, 8)", 256, 32), ("(256, 4)", 128, 64), ("(1024)", 32, 64)]
)
def test_launch_bounds_cap_the_registers_and_spill_the_rest(bounds, group_size, most):
    free, bound = (
        code_of(kernel_of(sums(80), f"{prefix} k(float* x, float* y, int n)"), group_size)
        for prefix in ("", f"__launch_bounds__{bounds}")
    )
    assert (free.registers > 80, free.spilled_bytes) == (True, 0)
    assert bound.registers == most
    assert 4 * (80 - most) <= bound.spilled_bytes <= 4 * (100 - most)


def test_a_required_group_size_caps_the_registers_too():
    def registers(items):
        head = f"kernel __attribute__((reqd_work_group_size({items}, 1, 1))) void k"
        body = f"(global float* x, global float* y, int n) {{ int t = get_local_id(0); {sums(80)} }}"
        return code_of(hl.compile(head + body, lang="opencl")["k"], 32).registers

    assert registers(1024) == 64 < registers(128)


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


@settings(max_examples=15)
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
