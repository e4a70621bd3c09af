"""Undefined behaviour that the launch's arguments decide, and what the checks must leave as it is.

cases/undefined.cu and cases/undefined.cl have a faulty kernel and a clean twin for each kind.
"""

import re
from functools import cache

import numpy as np
import pytest

import hetero_lab as hl

RESAMPLE = """__global__ void k(const int* src, int* dst, int n, int m) {
  int i = blockIdx.x * 256 + threadIdx.x;
  if (i < m) dst[i] = src[i * n / m];
}"""

TWICE = {
    "cuda": "__global__ void k(int* {0} a, int* {1} b, int n) {{ int i = threadIdx.x; {2} }}",
    "opencl": "kernel void k(global int* {0} a, global int* {1} b, int n) {{ int i = get_local_id(0); {2} }}",
    "sycl": "void k(sycl::id<1> at, int* {0} a, int* {1} b, int n) {{ int i = at[0]; {2} }}",
}


@cache
def kernel(source, lang=None):
    return hl.compile(source, lang=lang)["k"]


def found(run):
    return [(finding.severity, finding.kind) for finding in run.findings]


def with_two(body, a, b, n=0, lang="cuda", restrict="ab"):
    word = "restrict" if lang == "opencl" else "__restrict__"
    source = TWICE[lang].format(*(word * (name in restrict) for name in "ab"), body)
    return found(kernel(source, lang)(a, b, n, global_size=32, local_size=32, raise_on_error=False))


def test_the_cast_that_is_advised_mends_an_index():
    src, dst = np.arange(100_000, dtype=np.int32), np.zeros(30_000, np.int32)
    run = kernel(RESAMPLE)[118, 256](src, dst, 100_000, 30_000, raise_on_error=False)
    assert found(run) == [("error", "overflow"), ("error", "out-of-bounds")]
    assert "computes 21475 * 100000" in run.findings[0].message
    mended = RESAMPLE.replace("i * n", re.search("`(.*)`", run.findings[0].advice)[1])
    assert kernel(mended)[118, 256](src, dst, 100_000, 30_000).findings == ()
    assert (dst == np.arange(30_000) * 100_000 // 30_000).all()


def test_a_mask_of_31_bits_is_told_to_be_unsigned():
    source, out = "__global__ void k(int* out, int n) { *out = (1 << n) - 1; }", np.zeros(1, np.int32)
    [finding] = kernel(source)[1, 1](out, 31).findings
    assert finding.advice.endswith("shift an unsigned int.")
    assert kernel(source.replace("1 <<", "1u <<"))[1, 1](out, 31).findings == ()
    assert out[0] == 2**31 - 1


def test_a_generator_that_wraps_gives_a_cards_values_and_costs_the_same():
    source = """__global__ void k(T* out) {
      T state = threadIdx.x;
      for (int i = 0; i < 5000; i++) state = state * 1103515245 + 12345;
      out[threadIdx.x] = state;
    }"""
    signed, unsigned = np.zeros(32, np.int32), np.zeros(32, np.uint32)
    wraps = kernel(source.replace("T", "int"))[1, 32](signed, max_steps=50_000)
    right = kernel(source.replace("T", "unsigned"))[1, 32](unsigned, max_steps=50_000)
    assert (found(wraps), found(right)) == ([("warning", "overflow")], [])
    assert (signed.view(np.uint32) == unsigned).all()
    assert (wraps.counters, wraps.seconds) == (right.counters, right.seconds)


def test_an_overflow_is_named_before_the_endless_loop_that_it_makes():
    source = "__global__ void k(int* out, int n) { for (int step = 1; step < n; step *= 2) *out += 1; }"
    run = kernel(source)[1, 1](np.zeros(1, np.int32), 2**31 - 1, max_steps=10**5, raise_on_error=False)
    assert found(run) == [("error", "overflow"), ("error", "step-limit")]


@pytest.mark.parametrize("bits", [32, 64])
@pytest.mark.parametrize("sign", "+-*")
def test_exactly_the_results_that_do_not_fit_are_counted(sign, bits):
    top, root = 2 ** (bits - 1), 2 ** (bits // 2)
    near = [0, 1, 2, root // 2, root - 1, root, int(top**0.5), int(top**0.5) + 1, top // 2, top - 1]
    numbers = np.array([*near, *(-n for n in near), -top], f"int{bits}")
    x, y = (axis.ravel() for axis in np.meshgrid(numbers, numbers))
    exact = {"+": np.add, "-": np.subtract, "*": np.multiply}[sign](x.astype(object), y.astype(object))
    source = f"kernel void k(global T* x, global T* y) {{ int i = get_global_id(0); x[i] {sign}= y[i]; }}"
    [finding] = kernel(source.replace("T", "int" if bits == 32 else "long"))[21, 21](x, y).findings
    assert finding.count == sum(not -top <= value < top for value in exact)
    assert x.tolist() == [(value + top) % (2 * top) - top for value in exact]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("a[i] = i * n;", [("warning", "overflow")]),
        ("a[i] = (sycl::int2(i, 0) * n).x();", [("warning", "overflow")]),
        ("a[i] = 1u << (i + 1);", [("warning", "invalid-shift")]),
        ("a[i] = -n << i ^ sycl::add_sat(n, n) ^ sycl::rotate(n, i + 32) ^ sycl::mul_hi(n, n);", []),
        ("int* p; { int own = i; p = &own; } a[i] = *p;", [("error", "dangling-pointer")]),
    ],
)
def test_sycl_follows_the_rules_of_its_host_language(body, expected):
    assert with_two(body, *np.zeros((2, 32), np.int32), 2**30, "sycl") == expected


@pytest.mark.parametrize("lang", TWICE)
def test_restrict_is_broken_only_by_bytes_that_are_written_and_shared(lang):
    x, body = np.zeros(96, np.int32), "a[i] = 1; a[i + 32] = b[i + n];"
    assert with_two(body, x, x, 0, lang) == [("error", "aliased-restrict")]
    assert with_two(body, x, x, 32, lang) == [("warning", "aliased-restrict")]
    assert with_two(body, x, x, 64, lang) == []
    assert with_two(body, x[32:], x, 32, lang) == [("error", "aliased-restrict")]
    assert with_two(body, x[32:], x[:32], 0, lang) == []


@pytest.mark.parametrize(("restrict", "faults"), [("a", 1), ("b", 1), ("", 0)])
def test_one_restrict_pointer_is_enough(restrict, faults):
    x = np.zeros(32, np.int32)
    assert (
        with_two("a[i] = 1; b[i] = 2;", x, x, restrict=restrict) == [("error", "aliased-restrict")] * faults
    )


@pytest.mark.parametrize(
    "body",
    [
        "a[i + 32] = a[i] + b[i];",
        "a[2 * i] = b[2 * i + 1];",
        "((char*)a)[4 * i] = ((char*)b)[4 * i + 1];",
        "int* own = a + i; *own = 1; a[i] += 1;",
    ],
)
def test_restrict_allows_shared_reads_and_neighbouring_bytes(body):
    x = np.zeros(64, np.int32)
    assert with_two(body, x, x) == []


def test_a_helpers_restrict_and_ldg_see_an_array_that_is_passed_twice():
    helper = "__device__ void add(int* __restrict__ to, const int* from) { *to = 1; *to += *from; }\n"
    x, y = np.zeros((2, 32), np.int32)
    adds = kernel(helper + TWICE["cuda"].format("", "", "add(a + i, b + i);"))[1, 32]
    assert found(adds(x, y, 0)) == []
    assert found(adds(x, x, 0, raise_on_error=False)) == [("error", "aliased-restrict")]
    cached = "a[i] = 1; a[i] += __ldg(b + i);"
    assert with_two(cached, x, y, restrict="") == []
    assert with_two(cached, x, x, restrict="") == [("error", "read-only-cache")]


def test_a_variable_that_only_helpers_point_to_stays_in_a_register():
    source = """struct Span { int* p; __device__ Span(int* given) : p(given) {} };
    __device__ const int& larger(const int& a, const int& b) { return a; }
    __device__ void swap(int2& a, int2& b) { int2 kept = a; a = b; b = kept; }
    __global__ void k(int* out) {
      int2 total = {0, 0};
      for (int i = 0; i < 4; i++) {
        int2 own = {i, 1};
        auto take = [&] { total = own; };
        swap(own, total);
        take();
        Span span(&own.x);
        total.y += larger(*span.p, i);
      }
      *out = total.y;
    }"""
    run = kernel(source)[1, 1](np.zeros(1, np.int32))
    assert (run.findings, run.source_counters.private_requests) == ((), 0)


def test_a_watched_pointer_compares_and_subtracts_as_any_other():
    source = """__global__ void k(int* out) {
      __shared__ int* volatile kept[1024];
      int own[3] = {1, 2, 3}, total = 0;
      kept[threadIdx.x] = own + 2;
      for (int* p = kept[threadIdx.x]; p >= own; p--) total += *p * (p - own);
      out[blockIdx.x * 1024 + threadIdx.x] = total;
    }"""
    out = np.zeros(2048, np.int32)
    assert kernel(source)[2, 1024](out).findings == ()
    assert (out == 8).all()
