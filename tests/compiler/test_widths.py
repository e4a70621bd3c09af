"""LLVM sums a series in one bit more than its type has. That must cost neither the sum nor any unrolling."""

import numpy as np
import pytest

import hetero_lab as hl
from hetero_lab.compiler.optimiser.widths import widened
from hetero_lab.core.inside import inside
from hetero_lab.simulator import simulate
from hetero_lab.simulator.costing import compiled_for

SERIES = """
__global__ void k(unsigned long long* out, TYPE n) {
  TYPE sum = 0;
  for (TYPE i = 0; i < n; i++) sum += POWER;
  unsigned long long own[4];
  for (int i = 0; i < 4; i++) own[i] = out[i] + sum;
  for (int i = 0; i < 4; i++) out[i] = own[3 - i];
}
"""


@pytest.mark.parametrize(
    ("kind", "bits", "n", "power"),
    [
        ("char", 8, 201, 1),
        ("short", 16, 999, 1),
        ("int", 32, 100_001, 1),
        ("int", 32, 4001, 2),
        ("long long", 64, 99, 1),
    ],
)
def test_a_series_keeps_its_sum_and_the_other_loops_their_unrolling(kind, bits, n, power):
    defines = {"TYPE": f"unsigned {kind}", "POWER": " * ".join("i" * power)}
    run = hl.compile(SERIES, defines=defines)["k"][1, 1](np.zeros(4, np.uint64), n)
    (record,) = inside(run).launches
    compiled = compiled_for(inside(record.kernel), record.model)
    (written,) = simulate(compiled.kernel, record.snapshot.peek(), record.model).changes.values()
    assert written.data.view(np.uint64).tolist() == [sum(i**power for i in range(n)) % 2**bits] * 4
    assert run.counters.private_requests == 0
    assert run.counters.branches < 5 or bits == 64


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("%i3 = add i33 %i9, -1, !dbg !7", ["%i3 = add i64 %i9, -1, !dbg !7"]),
        ("%r = zext i33 %x to i64", ["%odd0.r = and i64 %x, 8589934591", "%r = freeze i64 %odd0.r"]),
        (
            "%r = sext i9 %x to i32",
            [
                "%odd0.r.up = shl i16 %x, 7",
                "%odd0.r = ashr i16 %odd0.r.up, 7",
                "%r = sext i16 %odd0.r to i32",
            ],
        ),
        ("%r = call i4 @llvm.bitreverse.i4(i4 %x)", ["%r = call i4 @llvm.bitreverse.i4(i4 %x)"]),
    ],
)
def test_upper_bits_are_put_right_only_where_they_show(line, expected):
    assert widened(f"  {line}").split("\n") == [f"  {it}" for it in expected]
