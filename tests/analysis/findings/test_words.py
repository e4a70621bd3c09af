"""What beginners' kernels are told: the cause, in their own names, and nothing that is untrue of them."""

import numpy as np
import pytest

import hetero_lab as hl
from hetero_lab.core.inside import inside

LINE = "int i = blockIdx.x * blockDim.x + threadIdx.x;"
PLANE = "int c = blockIdx.x * blockDim.x + threadIdx.x, r = blockIdx.y * blockDim.y + threadIdx.y;"
TILE = "__shared__ int s[64]; int t = threadIdx.x;"


def findings(body, n=100, grid=4, block=32, shape=100, helpers="", **options):
    """The body starts on line 2. `x` counts up from 1, and `y` holds zeros."""
    source = f"{helpers}__global__ void k(int* x, int* y, int n) {{\n{body}\n}}"
    y = np.zeros(shape, np.int32)
    x = np.arange(1, y.size + 1, dtype=np.int32)
    options |= {"raise_on_error": False, "max_steps": 10**6}
    return hl.compile(source)["k"][grid, block](x, y, n, **options).findings


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("int i = threadIdx.x; if (i < n) y[i] = 2;", "never uses blockIdx.x"),
        ("y[threadIdx.x] = 0;\ny[threadIdx.x] += x[0];", "never uses blockIdx.x"),
        ("for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] *= 2;", "never uses blockIdx.x"),
        ("atomicAdd(y, x[threadIdx.x]);", "never uses blockIdx.x"),
        (f"{LINE} y[threadIdx.x] = i;", "does not depend on blockIdx.x"),
        (f"{LINE} if (threadIdx.x == 0) y[0] = x[i] / 200;", "put blockIdx.x in the index"),
        ("y[blockIdx.x] = 1;", "never uses threadIdx.x"),
        ("y[blockIdx.x + threadIdx.x] = 1;", "grid is blockIdx.x * blockDim.x + threadIdx.x"),
        ("y[blockIdx.x * gridDim.x + threadIdx.x]++;", "The index is blockIdx.x * 4 + threadIdx.x"),
        ("int i = blockIdx.x + threadIdx.x; if (i < n) y[i] = 1;", "grid is blockIdx.x * blockDim.x +"),
        ("int i = blockIdx.x * gridDim.x + threadIdx.x; if (i < n) y[i]++;", "is blockIdx.x * 4 + thr"),
        ("atomicAdd(y + threadIdx.x, x[blockIdx.y * blockDim.y + threadIdx.y]);", "never uses blockIdx.x"),
        (f"{LINE} y[threadIdx.y] = i;", "only on ids that are 0 for every thread"),
        ("y[blockIdx.x * threadIdx.x] = 1;", "multiplies blockIdx.x by threadIdx.x"),
        ("for (int j = 0; j < n; j++) y[j] *= 2;", "Every thread runs the whole loop"),
        (f"{LINE} for (; i < n; i += blockDim.x) y[i]++;", "steps by 32, but the grid has 128 threads"),
    ],
)
def test_a_wrong_share_of_the_work_is_named(body, said):
    first = findings(body)[0]
    assert said in first.advice
    assert "Use an atomic" not in first.advice


@pytest.mark.parametrize(
    "body",
    [
        f"{LINE} if (i < n) y[0] += x[i];",
        f"{LINE} if (i < n) y[x[i] % 4]++;",
        "if (threadIdx.x == 0) *y += 1;",
    ],
)
def test_a_shared_total_is_not_blamed_on_the_index(body):
    [finding] = findings(body)
    assert "Use an atomic such as atomicAdd" in finding.advice
    assert "blockIdx" not in finding.advice


def test_an_update_that_only_another_schedule_reaches_is_told_of_an_atomic():
    [finding] = findings(
        "if (threadIdx.x) return;\n"
        "if (atomicCAS(y, 0, 1) == 0) { __threadfence(); x[0] += 1; __threadfence(); atomicExch(y, 0); }\n"
        "else y[1] += 1;",
        grid=6,
    )
    assert inside(finding).schedule is not None
    assert "atomicAdd" in finding.advice


def test_opencl_is_not_told_of_an_atomic_add_for_floats():
    kernel = hl.compile("kernel void k(global float* sum) { *sum += get_global_id(0); }")["k"]
    with pytest.raises(hl.KernelError, match="a loop around a compare-and-swap"):
        kernel[1, 8](np.zeros(1, np.float32))


@pytest.mark.parametrize(
    ("body", "n", "said"),
    [
        ("if (i < n) y[i] = 2;", 128, "as n is 128. So n is too large for y"),
        ("if (i >= n) return;\ny[i] = 2;", 400, "n must count elements, not bytes"),
        ("bool ok = i < n && i >= 0;\nif (ok) y[i] = 2;", 128, "n is too large for y"),
        ("for (; i < n; i += 128) y[i] = 2;", 300, "n is too large for y"),
        ("if (i > n) return;\ny[i] = 2;", 100, "Look for > where >= was meant"),
        ("if (i < n) x[i] = 1;\ny[i] = 2;", 100, "The test of i on line 2 does not keep this thread"),
        ("if (threadIdx.x < n) y[i] = 2;", 100, "It limits threadIdx.x: test i itself"),
        ("if (i > 0 || i < n - 1) y[i] = 2;", 100, "This access needs i < 100"),
        ("if (i < n) y[i] = x[i + 1];", 100, "but the index is i + 1"),
        ("if (i < n) y[i] = x[n - i];", 100, "The index is 100 - i, which goes one past the end"),
        ("if (i < n) y[i] = x[(i - 1) % n];", 100, "% keeps the sign"),
        ("if (i < n) y[i] = x[i % n - 1];", 100, "skip or clamp the threads at the edge"),
        ("if (i < n) atomicAdd(&y[2 * x[i]], 1);", 100, "a value that line 2 reads from memory"),
    ],
)
def test_a_guard_that_is_there_is_not_asked_for(body, n, said):
    [finding] = findings(f"{LINE} {body}", n)
    assert said in finding.advice
    assert "Guard" not in finding.advice


def test_the_guard_of_another_array_is_not_blamed():
    [finding] = findings(f"{LINE} if (i < n) x[i / 2]; y[i] = 1;", 120)
    assert "too large" not in finding.advice


@pytest.mark.parametrize(
    ("body", "shape", "block", "said"),
    [
        ("y[c * n + r] = 1;", (5, 20), (20, 5), "with row and column swapped"),
        ("y[r * n + c] = 1;", (20, 5), (5, 20), "a row of y has 5 elements"),
        ("y[(r * n + c) * 4] = 1;", (5, 20, 3), (20, 5), "The index is r * 80 + c * 4"),
        ("if (r < 5 && c <= n) y[r * n + c] = 1;", (5, 20), (32, 8), "lets c go up to 20"),
    ],
)
def test_a_far_overrun_is_not_called_off_by_one(body, shape, block, said):
    first = findings(f"{PLANE} {body}", 20, 1, block, shape)[0]
    assert said in first.advice
    assert "one past the end" not in first.advice


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("if (t < n) {\ns[t] = t;\ny[t] = s[n - 1 - t];\n}", "cannot go under the test on line 2"),
        ("if (t < 32) s[t] = t;\nelse y[t] = s[t - 32];", "cannot go under the test on line 2"),
        ("if (x[t] < 9)\nx[t + 1] = 0;", "cannot go under the test on line 2"),
        ("if (t >= n) return;\ns[t] = t;\ny[t] = s[n - 1 - t];", "threads that return on line 2"),
        ("for (int j = t; j < 2 * n; j += 64) {\ns[t] = j;\ny[j] = s[t ^ 1];\n}", "in the loop on line 2"),
        ("for (int d = 1; d < 64; d *= 2) {\nif (t >= d) x[t] += x[t - d];\n}", "Work in two steps"),
        ("x[t] = x[t + 1];", "Read into a variable, call __syncthreads(), and then write"),
    ],
)
def test_no_barrier_is_put_where_it_would_be_a_fault_or_no_help(body, said):
    [finding] = findings(f"{TILE} {body}", 50, 1, 64)
    assert said in finding.advice
    assert "Put" not in finding.advice


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("s[t] = t; y[t] = s[63 - t];", "before `y[t] = s[63 - t];` on line 2"),
        ("s[t] = t;\nint u = 63 - t;\ny[t] = s[u];", "between lines 2 and 4"),
        ("s[t] = t;\n#if 0\ny[0] = 1;\n#endif\ny[t] = s[63 - t];", "between lines 5 and 6"),
        ("for (int d = 32; d; d /= 2)\nif (t < d) x[t] += x[t + d];", "loop on line 2, with braces"),
    ],
)
def test_a_barrier_finds_its_place_however_the_source_is_laid_out(body, said):
    [finding] = findings(f"{TILE} {body}", 50, 1, 64)
    assert said in finding.advice


@pytest.mark.parametrize(
    ("body", "cause", "effect"),
    [
        ("__shared__ int m[8][4];\nm[t / 8 % 4][t % 8] = t;", "index outside a row", "data race"),
        ("s[t + 32] = 1; __syncthreads();\ny[t] = s[t];", "out-of-bounds write", "uninitialised s"),
        ("if (t >= n) return;\ns[t] = t; __syncthreads();\ny[t] = s[63 - t];", "barrier", "uninitialised s"),
        ("y[t] = 5 / x[2 * t];", "out-of-bounds read", "integer division"),
        ("assert(x[2 * t] > 0);", "out-of-bounds read", "assertion"),
        ("while (x[t] != 7) t++;", "out-of-bounds read", "step limit"),
        (
            "for (int d = 50; d; d /= 2) {\nif (t <= d) x[t] += x[t + d];\n__syncthreads(); }",
            "out-of",
            "data race",
        ),
        ("s[threadIdx.y] = 0; __syncthreads();\ny[t] = s[t];", "repeated write", "uninitialised s"),
        (
            "for (int r = 0, go = 1; go; r++) {\nif (t == 0) s[0] = r < 3;\n__syncthreads();\ngo = s[0]; }",
            "data race on s",
            "barrier",
        ),
        ("y[x[0]++] = t;", "data race on x", "data race on y"),
        ("s[t] = t;\nint a[2] = {s[63 - t], 1};\ny[t] = a[t & 1];", "data race on s", "uninitialised a"),
        (
            "extern __shared__ int a[], b[];\na[t] = 1;\nb[63 - t] = 2; __syncthreads();\ny[t] = a[t];",
            "a and b",
            "data race",
        ),
    ],
)
def test_a_cause_is_an_error_and_comes_before_its_effect(body, cause, effect):
    first, second, *_ = findings(f"{TILE} {body}", 50, 1, 64, shared_bytes=256)
    assert (first.title[: len(cause)], second.title[: len(effect)]) == (cause, effect)
    assert first.severity == second.severity == "error"
    assert second.advice.startswith(f"This may only follow from the fault above ({first.heading})")


@pytest.mark.parametrize(
    "body", ["s[0] = 0;\natomicAdd(s, t);", "__shared__ int m[2][32];\nm[0][t] = t;\ny[t] = m[1][t % 32];"]
)
def test_a_lesser_fault_does_not_hide_a_missing_barrier(body):
    assert any("Put __syncthreads()" in finding.advice for finding in findings(f"{TILE} {body}", 50, 1, 64))


@pytest.mark.parametrize(
    "body",
    [
        "extern __shared__ int a[], b[];\na[t] = 1; y[t] = a[t];\nb[t] = 2; y[t] += b[t];",
        "extern __shared__ int a[], b[];\na[t] = 1; b[64 + t] = 2; y[t] = a[t] + b[64 + t];",
        "extern __shared__ int a[];\na[t] = 1; bump(); y[t] = a[t];",
    ],
)
def test_dynamic_memory_may_have_two_names_on_purpose(body):
    helpers = "__device__ void bump() { extern __shared__ int z[]; z[threadIdx.x]++; }\n"
    assert findings(f"int t = threadIdx.x; {body}", 0, 1, 64, helpers=helpers, shared_bytes=512) == ()


@pytest.mark.parametrize(
    ("helper", "kind"),
    [
        ("return y[200 * bad];", "out-of-bounds"),
        ("return 8 / (1 - bad);", "divide-by-zero"),
        ("assert(!bad); return 0;", "assertion"),
        ("return y[bad ? 99 : 64 + threadIdx.x]++;", "data-race"),
        ("if (bad && threadIdx.x) __syncthreads(); return 0;", "barrier-divergence"),
        ("int j = 0; while (j != 6) j += 2 - 2 * bad; return j;", "step-limit"),
        ("return __any_sync(~0u >> bad, 1);", "inactive-lane"),
    ],
)
def test_the_guilty_call_of_a_helper_is_named(helper, kind):
    helpers = f"__device__ int inner(int* y, int bad) {{ {helper} }}\n"
    helpers += "__device__ int outer(int* y, int bad) { return inner(y, bad); }\n"
    body = "x[threadIdx.x] = outer(y, n);\nx[threadIdx.x] = outer(y, n + 1);\nx[threadIdx.x] = outer(y, n);"
    first = findings(body, 0, 1, 32, helpers=helpers)[0]
    calls = [(row.text, row.location.line) for row in first.evidence if " call" in row.text]
    assert (first.kind, first.line) == (kind, 1)
    assert calls == [("inner is called here", 2), ("outer is called here", 5)]


def doubles(body, parameters="float* x, int n", head=""):
    source = f"{head}\n__global__ void k({parameters}) {{\n{body}\n}}"
    run = hl.compile(source)["k"][1, 1](np.ones(2, "f8" if "double*" in parameters else "f4"), 3)
    return [finding.advice for finding in run.findings]


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("*x = pow(*x, 2);", "Given an integer, pow works in double"),
        ("*x *= sqrt(n);", "Given an integer, sqrt works in double"),
        ("*x *= HALF;", "0.5 in HALF is a double: write 0.5f"),
        ("*x = *x *\n1e-3;  // not 2.0", "1e-3 is a double: write 1e-3f"),
    ],
)
def test_double_arithmetic_is_named_with_its_mend(body, said):
    [advice] = doubles(body, head="#define HALF 0.5")
    assert said in advice


@pytest.mark.parametrize(
    "body",
    [
        "*x = sqrt(*x) * 0.5f + expf(0.5);",
        "*x = 0.5; x[1] = sqrt(2.0) * M_PI;",
        "*x = (double)*x * 0.1;",
        "*x = (wide)*x * 0.1;",
        "double sum = *x; sum *= 0.1; *x = sum;",
        'printf("%f", *x);',
        "if (n > 3) *x *= 0.1;",
    ],
)
def test_float_arithmetic_and_doubles_that_are_meant_pass(body):
    assert doubles(body, head="typedef double wide;") == []


def test_a_kernel_of_doubles_is_not_told_to_use_floats():
    assert doubles("*x = (float)*x * 0.1;", "double* x, int n") == []


def test_groups_that_take_turns_at_the_same_cells_are_not_told_of_a_group_id():
    body = """if (threadIdx.x == 0) { while (atomicCAS(y + 99, 0, 1)) continue; __threadfence(); }
    __syncthreads();
    y[threadIdx.x] += x[threadIdx.x];
    __syncthreads();
    if (threadIdx.x == 0) { __threadfence(); atomicExch(y + 99, 0); }"""
    assert findings(body) == ()


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("atomicCAS(y, 0, 1); __threadfence(); x[0]++; __threadfence(); atomicExch(y, 0);", "in a loop"),
        ("atomicExch(y, 1); __threadfence(); x[0]++; __threadfence(); atomicExch(y, 0);", "in a loop"),
        ("if (blockIdx.x) y[0] = 1; else while (!atomicOr(y, 0)) continue;", "write a flag with atomics"),
        ("if (blockIdx.x) *(volatile int*)y = 0; else atomicAdd(y, 1);", "volatile does not make one"),
    ],
)
def test_no_fence_is_asked_for_where_it_would_not_help(body, said):
    first = findings(body, grid=2, block=1)[0]
    assert said in first.advice
    assert "fence" not in first.advice


def test_doubles_inside_a_built_in_are_not_the_students():
    source = "kernel void k(global float* x) { *x = rootn(*x, 5) + (float)0.5; }"
    assert hl.compile(source)["k"][1, 1](np.float32([2])).findings == ()


def test_a_test_beyond_a_barrier_is_not_taken_for_the_guard():
    [finding] = findings(f"{LINE} if (i < n) x[i] = 1;\n__syncthreads();\ny[i] = 2;")
    assert "Guard the access" in finding.advice


def test_an_inclusive_test_against_a_counter_is_named():
    body = f"{TILE} for (int d = 50; d; d /= 2)\nif (t <= d) y[t] += x[t + d];"
    [finding] = findings(body, 50, 1, 64)
    assert "the test on line 3 lets equal values through" in finding.advice


def test_two_tiles_are_given_one_barrier():
    body = f"{TILE} __shared__ int u[64];\ns[t] = t;\nu[t] = t;\ny[t] = s[63 - t] + u[63 - t];"
    first, second = findings(body, 50, 1, 64)
    assert first.advice == second.advice
    assert "between lines 4 and 5" in first.advice


def test_a_merge_of_local_counts_is_told_of_the_atomic_first():
    [finding] = findings(f"{LINE} if (i < n) y[threadIdx.x] += x[i];")
    assert finding.advice.index("atomicAdd") < finding.advice.index("If not, the index is wrong")


def test_a_temporary_in_shared_memory_is_told_to_leave_it():
    first = findings("__shared__ int v;\nv = x[threadIdx.x];\ny[threadIdx.x] = v * v;", grid=1)[0]
    assert "declare it without __shared__" in first.advice
