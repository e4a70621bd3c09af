"""Advice is tested by following it: the kernel must then run clean, and give the right result."""

import re
from pathlib import Path

import numpy as np
import pytest

import hetero_lab as hl

SPELLINGS = {
    "cuda": {"KERNEL {": "__global__ void k(const int* in, int* out) { int t = threadIdx.x;", "SHARED ": ""},
    "opencl": {
        "KERNEL {": "kernel void k(global const int* in, global int* out) { int t = get_local_id(0);",
        "__syncthreads()": "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)",
        "__shared__": "local",
        "SHARED": "local",
        "__device__ ": "",
        "atomicAdd": "atomic_add",
    },
    "sycl": {
        "KERNEL {": "void k(sycl::nd_item<1> me, int* in, int* out, sycl::local_accessor<int, 1> s) {"
        " int t = me.get_local_id(0);",
        "__syncthreads()": "sycl::group_barrier(me.get_group())",
        "__shared__ int s[64];": "",
    },
}
CALL = r"(__syncthreads\(\)|barrier\(\w+\)|sycl::group_barrier\(\w+\.get_group\(\)\))"


def kernels(file):
    pieces = (Path(__file__).parent / "remedies" / file).read_text().split("\n\n")[1:]
    return {piece.split()[1]: piece for piece in pieces}


BARRIERS, FENCES = kernels("barriers.cu"), kernels("fences.cu")


def omissions(sources, call):
    """Each kernel without each of its calls, and without them all."""
    for name, source in sources.items():
        lines = [n for n, line in enumerate(source.split("\n")) if call in line]
        for left_out in dict.fromkeys([*((n,) for n in lines), tuple(lines)]):
            yield pytest.param(name, left_out, id=f"{name}-{'-'.join(map(str, left_out))}")


def without(source, left_out):
    return "\n".join(line for n, line in enumerate(source.split("\n")) if n not in left_out)


def inserted(source, statements):
    """`statements` holds what to write after each line."""
    lines = enumerate(source.split("\n"), 1)
    return "\n".join(line + (f"\n{statements[n]};" if n in statements else "") for n, line in lines)


def in_one_group(source, language):
    for old, new in SPELLINGS[language].items():
        source = source.replace(old, new)
    arrays = np.random.default_rng(0).permutation(256).astype(np.int32), np.zeros(128, np.int32)
    local = [hl.Local(np.int32, 64)] * (language == "sycl")
    run = hl.compile(source, lang=language)["k"][1, 64](*arrays, *local, raise_on_error=False)
    return run.findings, arrays[1].tolist()


def check_barriers(name, left_out, language):
    clean, right = in_one_group(BARRIERS[name], language)
    racy = without(BARRIERS[name], left_out)
    findings, _ = in_one_group(racy, language)
    assert clean == ()
    assert findings
    earliest, latest = {}, {}
    for finding in findings:
        call = re.search(f"Put {CALL}", finding.advice)
        assert call, finding.message
        for first, last, after in re.findall(
            r"between lines (\d+) and (\d+)|after line (\d+)", finding.advice
        ):
            earliest[int(first or after)] = latest[int(last) - 1 if last else int(after)] = call[1]
    for mended in {inserted(racy, earliest), inserted(racy, latest)}:
        assert in_one_group(mended, language) == ((), right), mended


@pytest.mark.parametrize(("name", "left_out"), list(omissions(BARRIERS, "__syncthreads")))
def test_a_barrier_where_the_message_says_mends_the_race(name, left_out):
    check_barriers(name, left_out, "cuda")


@pytest.mark.parametrize(
    ("name", "language"),
    [*((name, "opencl") for name in ("tree", "helpers", "late_return")), ("tiles", "sycl")],
)
def test_so_it_does_in_the_other_languages(name, language):
    lines = [n for n, line in enumerate(BARRIERS[name].split("\n")) if "__syncthreads" in line]
    check_barriers(name, lines, language)


def in_four_groups(source):
    arrays = np.zeros((2, 8), np.int32)
    return hl.compile(source)["k"][4, 1](*arrays, raise_on_error=False).findings, arrays[1].tolist()


@pytest.mark.parametrize(("name", "left_out"), list(omissions(FENCES, "__threadfence")))
def test_a_fence_where_the_message_says_mends_the_race(name, left_out):
    racy = without(FENCES[name], left_out)
    advice = " ".join(finding.advice for finding in in_four_groups(racy)[0])
    places = {int(line) for line in re.findall(r"after line (\d+)", advice)}
    places |= {int(line) - 1 for line in re.findall(r"between the wait and line (\d+)", advice)}
    assert len(places) == len(left_out), advice
    mended = inserted(racy, dict.fromkeys(places, "__threadfence()"))
    assert in_four_groups(mended) == ((), in_four_groups(FENCES[name])[1])


@pytest.mark.parametrize(
    ("index", "shape", "grid", "block"),
    [
        ("c", (100,), 4, 32),
        ("r * 20 + c", (10, 20), (2, 2), (16, 8)),
        ("20 * r + c", (200,), (1, 2), (20, 8)),
    ],
)
def test_the_suggested_guard_mends_the_overrun(index, shape, grid, block):
    def launch(guard):
        source = f"""__global__ void k(int* m, int n) {{
            int c = blockIdx.x * blockDim.x + threadIdx.x, r = blockIdx.y * blockDim.y + threadIdx.y;
            {guard} m[{index}] += 1; }}"""
        m = np.zeros(shape, np.int32)
        return hl.compile(source)["k"][grid, block](m, m.size, raise_on_error=False).findings, set(m.flat)

    assert launch(re.search("`(if .*)`", launch("")[0][0].advice)[1]) == ((), {1})


@pytest.mark.parametrize("index", ["t", "2 * t", "t + 1", "5 * t + 3", "63 - t"])
def test_the_suggested_shared_bytes_are_enough(index):
    source = f"__global__ void k() {{ extern __shared__ float s[]; int t = threadIdx.x; s[{index}] = 1; }}"
    kernel = hl.compile(source)["k"][2, 64]
    [finding] = kernel(shared_bytes=64, raise_on_error=False).findings
    assert kernel(shared_bytes=int(re.search(r"try shared_bytes=(\d+)", finding.advice)[1])).findings == ()


@pytest.mark.parametrize(
    ("language", "source", "local"),
    [
        (
            "cuda",
            "__global__ void k(int* m) { m[(threadIdx.y) * 8 + 4 * blockIdx.x + threadIdx.x]++; }",
            "threadIdx.y",
        ),
        (
            "opencl",
            "kernel void k(global int* m) { m[get_global_id(1) * 8 + get_local_id(0)]++; }",
            "get_local_id(0)",
        ),
        (
            "sycl",
            "void k(sycl::nd_item<2> me, int* m) { m[me.get_local_id(0) * 8 + me.get_global_id(1)]++; }",
            "me.get_local_id(0)",
        ),
    ],
)
def test_the_suggested_global_index_mends_a_forgotten_group(language, source, local):
    def launch(text):
        m = np.zeros(64, np.int32)
        return hl.compile(text, lang=language)["k"][(2, 2), (4, 4)](m, raise_on_error=False).findings, set(m)

    [finding], _ = launch(source)
    assert f"{local} counts only within" in finding.advice
    assert launch(source.replace(local, re.search(r"whole \w+ is (.*)\.$", finding.advice)[1])) == ((), {1})


def test_the_suggested_pointer_parts_two_dynamic_arrays():
    def launch(right):
        source = f"""__global__ void k(int* out, int n) {{
            extern __shared__ int left[];
            {right}
            left[threadIdx.x] = 1;
            right[threadIdx.x] = 2;
            out[threadIdx.x] = left[threadIdx.x] + right[threadIdx.x]; }}"""
        out = np.zeros(64, np.int32)
        return hl.compile(source)["k"][1, 64](out, 64, shared_bytes=512).findings, set(out)

    [finding], _ = launch("extern __shared__ int right[];")
    assert finding.title == "left and right are the same memory"
    assert launch(re.search("`(.*)`", finding.advice)[1]) == ((), {3})


@pytest.mark.parametrize(
    ("language", "expression"),
    [("cuda", "v * 0.5"), ("cuda", "1. / (1e0 + exp(-v * M_PI))"), ("opencl", "M_PI * v * sqrt(2.0)")],
)
def test_the_suggested_floats_end_the_double_arithmetic(language, expression):
    def launch(text):
        head = "__global__ void k(float* x)" if language == "cuda" else "kernel void k(global float* x)"
        x = np.float32([0.75])
        return hl.compile(f"{head} {{ float v = *x;\n*x = {text}; }}")["k"][1, 1](x).findings, x[0]

    [finding], value = launch(expression)
    assert (finding.kind, finding.severity, finding.line) == ("double-precision", "warning", 2)
    doubles, floats = re.match(r"(.*) (?:is a|are) doubles?: write (.*)\. Most", finding.advice).groups()
    for old, new in zip(doubles.split(" and "), floats.split(" and "), strict=True):
        expression = expression.replace(old, new)
    assert launch(expression) == ((), pytest.approx(value, rel=1e-6))


@pytest.mark.parametrize(
    ("update", "reduce"),
    [
        ("*y = v + *y;", np.add),
        ("*y = max(*y, v);", np.maximum),
        ("*y = min(v, *y);", np.minimum),
        ("if (v > *y) *y = v;", np.maximum),
        ("if (*y < x[t]) *y = x[t];", np.maximum),
        ("if (v >= *y) return; *y = v;", np.minimum),
        ("*y |= v;", np.bitwise_or),
        ("*y ^= v;", np.bitwise_xor),
    ],
)
def test_the_suggested_atomic_computes_what_the_update_meant(update, reduce):
    x = np.random.default_rng(0).integers(1, 1000, 64, np.int32)

    def launch(text):
        y = np.int32([500])
        source = f"__global__ void k(int* x, int* y) {{ int t = threadIdx.x, v = x[t];\n{text} }}"
        return hl.compile(source)["k"][1, 64](x, y, raise_on_error=False).findings, y[0]

    atomic = re.search(r"such as (\w+)", launch(update)[0][0].advice)[1]
    assert launch(f"{atomic}(y, v);") == ((), reduce.reduce(x, initial=500))


@pytest.mark.parametrize(
    "update",
    ["*y *= v;", "*y = 2 * *y + v;", "*y = v - *y;", "*y = fmaxf(*y, v);", "if (*y == 0) *y = v;"],
)
def test_an_update_that_no_atomic_makes_is_told_to_compare_and_swap(update):
    kernel = hl.compile(f"__global__ void k(float* y) {{ float v = threadIdx.x + 1; {update} }}")["k"]
    first = kernel[1, 32](np.zeros(1, np.float32), raise_on_error=False).findings[0]
    assert "a loop around a compare-and-swap (atomicCAS)" in first.advice
