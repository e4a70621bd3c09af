"""printf, against the C library's."""

import ctypes
import struct
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hetero_lab as hl
from hetero_lab import ir
from hetero_lab.simulator import printing

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs glibc: it is the reference")

SPECS = st.tuples(
    st.text("-+ #0", max_size=3),
    st.sampled_from(["", "1", "7", "24"]),
    st.sampled_from(["", ".", ".0", ".3", ".15"]),
).map(lambda parts: "%" + "".join(parts))


def in_c(template, value):
    buffer = ctypes.create_string_buffer(1000)
    ctypes.CDLL(None).snprintf(buffer, 1000, template.encode(), value)
    return buffer.value.decode()


@settings(max_examples=400)
@given(
    SPECS, st.sampled_from(["", "h", "hh", "l"]), st.sampled_from("diuoxX"), st.integers(-(2**63), 2**63 - 1)
)
def test_integers(spec, length, letter, value):
    template = spec + length + letter
    ours = printing.render(template, iter([(value % 2**64, ir.Type.I64)]), str)
    assert ours == in_c(template, ctypes.c_longlong(value))


@settings(max_examples=400)
@given(SPECS, st.sampled_from("fFeEgGaA"), st.floats(allow_nan=False, width=32))
def test_floats(spec, letter, value):
    (bits,) = struct.unpack("Q", struct.pack("d", value))
    assert printing.render(spec + letter, iter([(bits, ir.Type.F64)]), str) == in_c(
        spec + letter, ctypes.c_double(value)
    )


def test_vectors_strings_and_order():
    kernel = hl.compile(r"""__kernel void k() {
      int i = get_global_id(0);
      printf("%d: %5.1v2hlf %v3hhx %-4s|%c 100%%\n",
             i, (float2)(i, 0.25f), (uchar3)(10, 11, 255), i ? "b" : "a", 'x');
    }""")["k"]
    assert kernel[1, 2]().stdout == "0:   0.0,  0.2 a,b,ff a   |x 100%\n1:   1.0,  0.2 a,b,ff b   |x 100%\n"


def test_a_flood_is_cut_short_and_says_so():
    lines = hl.compile(r'__global__ void k() { printf("%d\n", threadIdx.x); }')["k"][
        100, 256
    ]().stdout.splitlines()
    assert lines[printing.MAX_CALLS - 1].isdigit()
    assert lines[-1].startswith(f"[{25600 - printing.MAX_CALLS:,} more calls to printf are not shown")
