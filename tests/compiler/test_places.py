"""What the IR keeps of the source: lines, variables, signatures."""

import numpy as np
import pytest

import hetero_lab as hl
from hetero_lab import ir
from hetero_lab.core import types
from tests.compiler.reading import kernel, module, steps

HELPER_AND_KERNEL = """\
__device__ float half_of(float x) {
  return x / 2;
}
__global__ void k(float* out, int n) {
  if (n < 0)
    return;
  for (int i = 0; i < n; i++) {
    out[i] = half_of(
        sqrtf(i));
  }
}
"""


def test_a_helper_keeps_its_lines_and_a_built_in_takes_its_call():
    compiled = kernel(HELPER_AND_KERNEL, first_line=2)
    lines = {step.name: step.at.line for step in steps(compiled, ir.Op)}
    assert (lines["fdiv"], lines["sqrt"]) == (3, 10)
    assert all(step.at.file == "" and 2 <= step.at.line <= 12 for step in steps(compiled))


def test_only_the_kernels_own_return_is_marked():
    assert [jump.at.line for jump in steps(kernel(HELPER_AND_KERNEL), ir.Jump) if jump.returns] == [6]


def test_a_return_in_a_macro_is_marked():
    text = "#define GUARD(x) if (x) return\nkernel void k(global int* a) {\nGUARD(*a);\n*a = 1; }"
    assert [jump.at.line for jump in steps(kernel(text), ir.Jump) if jump.returns] == [3]


@pytest.mark.parametrize(
    "loop", ["for (;*a;) {\n--*a;\n}", "while (*a) {\n--*a;\n}", "do {\n--*a;\n} while (*a);"]
)
def test_a_back_edge_is_at_the_loop_statement(loop):
    compiled = kernel(f"kernel void k(global int* a) {{\n{loop} }}")
    back = [
        block.end.at.line
        for index, block in enumerate(compiled.blocks)
        if getattr(block.end, "target", getattr(block.end, "if_true", index + 1)) <= index
    ]
    assert back == [2]


def test_each_assignment_is_kept_with_its_line():
    text = "kernel void k(int n) {\nint x;\nif (n)\nx = 5;\nint2 v = (int2)(n, 7);\nn++;\n}"
    compiled = kernel(text)
    assigned = [
        (compiled.variables[a.variable].name, a.offset, a.at.line) for a in steps(compiled, ir.Assign)
    ]
    assert assigned == [("n", 0, 1), ("x", 0, 2), ("x", 0, 4), ("v", 0, 5), ("v", 4, 5), ("n", 0, 6)]


def test_each_call_of_a_helper_has_its_own_variables():
    compiled = kernel("int f(int x) { return x; } kernel void k(global int* a) { *a = f(1) + f(2); }")
    assert sorted((v.function, v.name) for v in compiled.variables) == [("f", "x"), ("f", "x"), ("k", "a")]


@pytest.mark.parametrize(
    ("body", "name"),
    [
        ("int x; if (n > 5) x = 1; *out = x;", "x"),
        ("for (int i = 0; i < n; i++) { int y; if (i == 0) y = 1; *out = y; }", "y"),
        ("for (int i = 0; i < n; i++) { int z[2]; if (i == 0) z[n - 1] = 1; *out = z[n - 1]; }", "z"),
        ("struct { int a, b; } s; s.a = 1; *out = s.b;", "s"),
        ("int4 v; v.x = 1; *out = v.y;", "v"),
    ],
)
def test_an_uninitialised_variable_is_reported_by_name(body, name):
    k = hl.compile(f"kernel void k(global int* out, int n) {{ {body} }}")["k"]
    (finding,) = k(np.zeros(1, np.int32), 2, global_size=1, raise_on_error=False).findings
    assert finding.kind == "uninitialized"
    assert name in finding.message.replace("[", " ").replace(",", " ").split()


@pytest.mark.parametrize(
    "body",
    [
        "struct P { char c; int i; } p; p.c = 1; p.i = 2; __shared__ P s; s = p; P q = s; *out = q.c + q.i;",
        "struct B { unsigned a : 3, b : 17; } f; f.a = 1; f.b = 2; *out = f.a + f.b;",
        "union { int i; char c[4]; } u; u.c[0] = 3; *out = u.c[0];",
        "union { float4 v; float f[4]; } u; u.f[1] = 3; *out = u.v.y;",
    ],
)
def test_a_value_beside_an_uninitialised_one_is_no_fault(body):
    out = np.zeros(1, np.int32)
    assert not hl.compile(f"__global__ void k(int* out) {{ {body} }}")["k"][1, 1](out).findings
    assert out[0] == 3


def test_an_opencl_signature():
    signature = kernel(
        """typedef struct { char tag; float3 where; int history[2][3]; } Particle;
        kernel __attribute__((reqd_work_group_size(8, 4, 1))) void k(global const Particle* p, local uint* l,
            constant half* c, ulong n, write_only image3d_t image, sampler_t s) {}"""
    ).signature
    assert str(signature) == (
        "k(__global const Particle* p, __local uint* l, __constant half* c, "
        "ulong n, image3d_t image, sampler_t s)"
    )
    assert signature.required_local_size == (8, 4, 1)
    p, local, constant, n, image, sampler = (parameter.type for parameter in signature.parameters)
    assert [(x.space, x.const) for x in (p, local, constant)] == [
        ("global", True),
        ("local", False),
        ("constant", True),
    ]
    assert [(f.name, f.offset, f.type.size) for f in p.target.fields] == [
        ("tag", 0, 1),
        ("where", 16, 16),
        ("history", 32, 24),
    ]
    assert (n.dtype, image.dimensions, image.access, sampler) == (
        "uint64",
        3,
        "write_only",
        types.SamplerType(),
    )


def test_a_cuda_signature():
    signature = kernel(
        """struct Base { int id; }; struct Node : Base { Node* next; union { float f; unsigned u; }; };
        enum class Mode : char { Fast };
        namespace a::b {
        __global__ void __launch_bounds__(128) k(Node n, float3* v, bool on, Mode m, void*) {}
        }""",
        "a::b::k",
    ).signature
    node, vector, on, mode, anything = (parameter.type for parameter in signature.parameters)
    assert [(field.name, field.offset) for field in node.fields] == [
        ("id", 0),
        ("next", 8),
        ("f", 16),
        ("u", 16),
    ]
    assert vector.target == types.Vector("float3", types.Scalar("float", "float32"), 3, 12)
    assert (on.dtype, mode.dtype, anything.target.name, signature.max_group_size) == (
        "bool",
        "int8",
        "void",
        128,
    )


def test_program_scope_variables():
    compiled = module(
        """namespace n { __constant__ short table[3] = {1, -2}; }
        __device__ const float gain[] = {1.5f, 2}; __device__ int count;
        __global__ void k() { __shared__ int tile[4]; tile[0] = gain[count++]; }"""
    )
    assert {
        name: (v.space, v.type.name, v.initial) for name, v in compiled.variables.items() if name != "gain"
    } == {
        "n::table": ("constant", "short[3]", np.array([1, -2, 0], "<i2").tobytes()),
        "count": ("global", "int", None),
    }
    assert compiled.read_only == {"gain"}
    assert {allocation.name for allocation in compiled.kernels["k"].allocations} == {"tile", "count", "gain"}


def test_a_static_member_is_named_with_its_class():
    assert list(module("struct C { static __device__ int n; }; __device__ int C::n = 2;").variables) == [
        "C::n"
    ]


def test_dynamic_shared_memory_has_its_type_and_line():
    (memory,) = kernel("__global__ void k() {\nextern __shared__ unsigned bins[]; bins[0] = 1; }").allocations
    assert (memory.name, memory.size, memory.type.dtype, memory.location.line) == ("bins", None, "uint32", 2)
