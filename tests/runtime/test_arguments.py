import re
from functools import cache

import numpy as np
import pytest

import hetero_lab as hl

SOURCE = """
typedef struct { int id; float weight; double position[2]; } Item;
typedef struct { float x, y; } Point;
typedef struct { char tag; int value; } Padded;
__kernel void scale(float a, __global float* x, int n) { int i = get_global_id(0); if (i < n) x[i] *= a; }
__kernel void count(__global uint* x) { x[get_global_id(0)] += 1; }
__kernel void numbers(char c, ushort s, ulong l, double d, __global double* out) {
    out[0] = c; out[1] = s; out[2] = l >> 32; out[3] = d;
}
__kernel void vectors(__global float4* v, float3 by) { v[get_global_id(0)].xyz += by; }
__kernel void triples(__global float3* v) { v[get_global_id(0)].z = 1; }
__kernel void items(__global Item* items) { items += get_global_id(0); items->weight = items->position[1]; }
__kernel void points(__global Point* p) { int i = get_global_id(0); p[i].y = p[i].x; }
__kernel void padded(__global Padded* p) { p[get_global_id(0)].value += 1; }
__kernel void by_value(Item item, __global double* out) { out[0] = item.id + item.weight + item.position[1]; }
__kernel void optional(__global const int* maybe, __global int* out) { out[0] = maybe ? maybe[0] : -1; }
__kernel void reverse(__global int* x, __local int* tmp) {
    int i = get_local_id(0);
    tmp[i] = x[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[i] = tmp[get_local_size(0) - 1 - i];
}
"""
ITEM = np.dtype([("id", "i4"), ("weight", "f4"), ("position", "f8", 2)], align=True)


@pytest.fixture(scope="module")
def program():
    return hl.compile(SOURCE)


def floats(*shape):
    return np.arange(np.prod(shape), dtype=np.float32).reshape(shape)


@pytest.mark.parametrize("a", [2, 2.0, np.float64(2), np.int8(2), np.array(2.0)])
@pytest.mark.parametrize("n", [3, 3.0, np.int64(3), np.array(3)])
def test_numbers_become_the_parameters_type(program, a, n):
    x = floats(4)
    program["scale"](a, x, n, global_size=4)
    assert x.tolist() == [0, 2, 4, 3]


def test_numbers_at_the_ends_of_their_range(program):
    out = np.zeros(4)
    program["numbers"](-128, 65535, 2**64 - 1, float("inf"), out, global_size=1)
    assert out.tolist() == [-128, 65535, 2**32 - 1, float("inf")]


def test_an_integer_array_of_the_other_signedness(program):
    x = np.array([-1, 5], np.int32)
    program["count"](x, global_size=2)
    assert x.tolist() == [0, 6]


@pytest.mark.parametrize("dtype", [np.float32, np.uint8, [(name, "f4") for name in "xyzw"], [("v", "f4", 4)]])
def test_a_pointer_to_vectors(program, dtype):
    v = floats(2, 4)
    program["vectors"](v.view(dtype), (10, 20, 30), global_size=2)
    assert v.tolist() == [[10, 21, 32, 3], [14, 25, 36, 7]]


@pytest.mark.parametrize("dtype", [ITEM, np.uint8])
def test_a_pointer_to_structs(program, dtype):
    items = np.array([(1, 0, (2, 3)), (4, 0, (5, 6))], ITEM)
    program["items"](items.view(dtype), global_size=2)
    assert items["weight"].tolist() == [3, 6]


def test_a_struct_of_one_scalar_type_takes_an_array_of_it(program):
    p = floats(2, 2)
    program["points"](p, global_size=2)
    assert p.tolist() == [[0, 0], [2, 2]]


@pytest.mark.parametrize(
    "item",
    [
        (1, 2, (0, 4)),
        {"weight": 2, "id": 1, "position": np.array([0, 4])},
        np.array([(1, 2, (0, 4))], ITEM),
        np.array([(1, 2, (0, 4))], ITEM)[0],
    ],
)
def test_a_struct_by_value(program, item):
    out = np.zeros(1)
    program["by_value"](item, out, global_size=1)
    assert out[0] == 7


def test_none_is_a_null_pointer(program):
    out = np.zeros(1, np.int32)
    program["optional"](None, out, global_size=1)
    assert out[0] == -1


def test_local_memory(program):
    x = np.arange(8, dtype=np.int32)
    program["reverse"](x, hl.Local(np.int32, (2, 4)), global_size=8, local_size=8)
    assert x.tolist() == [7, 6, 5, 4, 3, 2, 1, 0]


X, INTS, OUT = floats(4), np.zeros(4, np.int32), np.zeros(4)
SWAPPED = np.zeros(1, [("y", "f4"), ("x", "f4")])


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("scale", (2, X), ["takes 3 arguments, but got 2", "add n"]),
        ("scale", (2, X, 4, 64), ["but got 4", "global_size="]),
        ("scale", (2, OUT, 4), ["argument 2", " x`", "float64", ".astype(np.float32)"]),
        ("scale", (2, X.astype(">f4"), 4), [">f4", ".astype(np.float32)"]),
        ("scale", (2, X.view(np.uint8), 4), ["uint8", "np.float32"]),
        ("scale", (2, X.astype(object), 4), ["object", "np.float32"]),
        ("scale", (2, X.view(np.complex64), 4), [".view(np.float32)"]),
        ("scale", (2, [1.0], 4), ["a list", "np.array(values, dtype=np.float32)"]),
        ("scale", (X, 2, 4), ["`float a`", "order of the arguments"]),
        ("scale", (2, 4, X), ["the number 4", "order of the arguments"]),
        ("scale", (2, X, 2.4), ["`int n`", "whole number", "Pass 2"]),
        ("scale", (2, X, float("nan")), ["`int n`", "whole number"]),
        ("scale", (2, X, 2**31), ["`int n`", "2,147,483,647"]),
        ("scale", (2, X, 10**5000), ["`int n`", "a huge number"]),
        ("scale", (1e39, X, 4), ["`float a`", "3.4028e+38"]),
        ("scale", ("2", X, 4), ["`float a`", "a str"]),
        ("scale", (2j, X, 4), ["`float a`", "a complex"]),
        ("scale", (2, hl.Local("f4", 4), 4), ["NumPy array", "hl.Local"]),
        ("count", (np.zeros(4, np.int64),), ["int64", "np.uint32"]),
        ("numbers", (0, -1, 0, 0, OUT), [" s`", "from 0 to 65,535"]),
        ("vectors", (X, (1, 2)), [" by`", "3 values", "got 2"]),
        ("triples", (floats(4, 3),), ["room of 4", "(4, 4)"]),
        ("items", (X,), ["Item", "('position', 'float64', (2,))", "align=True"]),
        ("points", (SWAPPED,), ["not laid out as Point"]),
        ("padded", (np.zeros(1, [("tag", "i1"), ("value", "i4")]),), ["8 bytes", "align=True"]),
        ("by_value", ({"id": 1}, OUT), ["lacks the member weight"]),
        ("by_value", ({"ident": 1}, OUT), ["'ident'", "dict(id=..., weight=..., position=...)"]),
        ("by_value", ((1, 2, (0, "x")), OUT), ["position[1]", "a str"]),
        ("reverse", (INTS, INTS), [" tmp`", "hl.Local(np.int32, 64)"]),
        ("reverse", (INTS, hl.Local(float, 8)), ["float64", "hl.Local(np.int32, (8,))"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_argument_is_named_with_its_fix(program, name, arguments, expected):
    with pytest.raises(hl.LaunchError) as caught:
        program[name](*arguments, global_size=1)
    assert [part for part in expected if part not in str(caught.value)] == [], str(caught.value)


def test_the_suggested_dtype_works(program):
    with pytest.raises(hl.LaunchError) as caught:
        program["padded"](X, global_size=1)
    p = np.zeros(1, eval(str(caught.value).partition("dtype=")[2].rstrip(".")))
    program["padded"](p, global_size=1)
    assert p["value"][0] == 1


@pytest.mark.parametrize("arguments", [(64, np.float32), (np.float32, 0), (np.float32, (4, 1.5))])
def test_a_wrong_local(arguments):
    with pytest.raises(hl.LaunchError, match=r"hl\.Local"):
        hl.Local(*arguments)


def test_a_struct_by_value_may_point_to_arrays():
    kernel = hl.compile("""
    struct Matrix { int width; float* elements; };
    __global__ void last(const Matrix a, Matrix b) { b.elements[0] = a.elements[a.width - 1]; }
    """)["last"]
    x = floats(4)
    kernel[1, 1]({"width": 4, "elements": x}, (1, x[1:]))
    assert x.tolist() == [0, 3, 2, 3]
    with pytest.raises(hl.LaunchError, match=r"Matrix b`: for elements it takes an array of float32"):
        kernel[1, 1]((4, x), (1, OUT))


@pytest.mark.parametrize(
    ("element", "shape"), [("float", "rows, columns"), ("sycl::float2", "rows, columns, 2")]
)
def test_a_flat_array_for_a_2d_accessor_names_the_shape(element, shape):
    source = f"void k(sycl::nd_item<1> it, sycl::accessor<{element}, 2> a) {{ a[0][0] += 1.0f; }}"
    with pytest.raises(hl.LaunchError, match=rf"takes the shape \({shape}\)"):
        hl.compile(source, lang="sycl")["k"](floats(8), global_size=1)


TAKERS = {
    "cuda": "struct Point { float x, y, z; };\n__global__ void k(TYPE* a) {}",
    "opencl": "kernel void k(global TYPE* a) {}",
    "sycl": "void k(sycl::id<1> i, sycl::accessor<sycl::TYPE, 1> a) {}",
}


@cache
def taker(language, element):
    return hl.compile(TAKERS[language].replace("TYPE", element), lang=language)["k"]


@pytest.mark.parametrize("on_device", [False, True])
@pytest.mark.parametrize(
    ("language", "element", "shape", "dtype", "expected"),
    [
        ("cuda", "uchar3", (3, 2, 4), "u1", "rows of 4 would be misread"),
        ("cuda", "uchar3", (6, 6, 1), "u1", "rows of 1 would be misread"),
        ("cuda", "float4", (8, 3), "f4", "rows of 3 would be misread"),
        ("cuda", "float4", (4, 10), "f4", "rows of 10 would be misread"),
        ("cuda", "float4", (4, 4, 4), "u1", "array of float32, but got one of uint8"),
        ("cuda", "float4", (20,), "u1", "array of float32, but got one of uint8"),
        ("cuda", "Point", (6, 4), "f4", "each Point takes 3 numbers"),
        ("opencl", "uchar4", (4, 4, 3), "u1", "rows of 3 would be misread"),
        ("opencl", "float3", (4, 3), "f4", "room of 4"),
        ("sycl", "float3", (4, 3), "f4", "room of 4"),
        ("sycl", "float4", (4, 2), "f4", "rows of 2 would be misread"),
    ],
)
def test_an_array_that_contradicts_the_element_is_refused(
    language, element, shape, dtype, expected, on_device
):
    array = hl.Queue("sim").zeros(shape, dtype) if on_device else np.zeros(shape, dtype)
    with pytest.raises(hl.LaunchError, match=expected) as caught:
        taker(language, element)(array, global_size=1)
    assert not on_device or not re.search(r"\.(astype|reshape)", str(caught.value))


@pytest.mark.parametrize(
    ("shape", "dtype"),
    [
        *((shape, "f4") for shape in [(10,), (8, 1), (5, 4), (3, 64), (5, 2, 2), (0, 4)]),
        *((shape, "u1") for shape in [(32,), (2, 16), (2, 64)]),
    ],
)
def test_flat_arrays_whole_rows_and_bytes_are_taken(shape, dtype):
    assert taker("cuda", "float4")(np.zeros(shape, dtype), global_size=1).findings == ()


def told(kernel, *arguments):
    with pytest.raises(hl.LaunchError) as caught:
        kernel(*arguments, global_size=1)
    return str(caught.value)


@cache
def widen():
    return hl.compile("""#include <cuda_bf16.h>
    __global__ void k(const __nv_bfloat16* x, __nv_bfloat16 by, float* y) {
        for (int i = 0; i < 3; i++) y[i] = __bfloat162float(x[i]) * __bfloat162float(by);
    }""")["k"]


@pytest.mark.parametrize("make", [np.float32, np.float64, np.float16, np.int32, list])
def test_the_suggested_bits_keep_the_values_of_bfloat16(make):
    given, y = make([-3, 0, 96] if make is np.int32 else [1.5, -0.375, 96]), floats(3)
    code = re.search(r"np\.uint16\(.*\)", told(widen(), given, 1, y))[0]
    widen()[1, 1](eval(code, {"np": np, "x": given, "values": given}), 1, y)
    assert y.tolist() == list(given)


@pytest.mark.parametrize(("by", "value"), [(2, 2), (-1.5, -1.5), (1.005, 1.0078125), (np.uint16(0x4040), 3)])
def test_a_bfloat16_by_value_takes_a_number(by, value):
    widen()[1, 1](np.uint16([0x3F80] * 3), by, y := floats(3))
    assert y[0] == value


@pytest.mark.parametrize("given", [np.complex64([1 + 2j]), np.complex128([1 + 2j]), np.float64([1, 2])])
def test_the_suggested_conversion_keeps_the_values(given):
    kernel = taker("cuda", "float2")
    converted = eval("given" + re.search(r"(\.\w+\(np\.\w+\))+", told(kernel, given))[0])
    kernel[1, 1](converted)
    assert converted.tolist() == [1, 2]


@pytest.mark.parametrize("given", [np.float32([0.5]), np.int64([2**40]), np.float64([np.nan])])
def test_no_conversion_is_suggested_that_would_lose_values(given):
    message = told(taker("cuda", "int"), given)
    assert "do not fit in int32" in message
    assert "astype" not in message


@pytest.mark.parametrize("given", [hl.Local("f4", (8, 3)), hl.Local("i4", 8), floats(8)])
def test_the_suggested_local_memory_holds_whole_vectors(given):
    kernel = hl.compile("kernel void k(local float3* a) { a[7] = 1; }")["k"]
    local = eval(re.search(r"hl\.Local\(.*\)", told(kernel, given))[0])
    assert kernel[1, 1](local).findings == ()


def test_a_bfloat16_variable_takes_floats_as_values_and_uint16_as_bits():
    program = hl.compile("#include <cuda_bf16.h>\n__device__ __nv_bfloat16 w[2];\n__global__ void k() {}")
    for given in (np.float32([1, 3]), np.uint16([0x3F80, 0x4040])):
        program.variables["w"] = given
        assert program.variables["w"].view(np.uint16).tolist() == [0x3F80, 0x4040]
