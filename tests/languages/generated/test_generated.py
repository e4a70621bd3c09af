"""Generated kernels give what PoCL gives, with no findings, both as written and compiled."""

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import hetero_lab as hl
from hetero_lab.core.inside import inside
from hetero_lab.simulator import simulate
from hetero_lab.simulator.costing import compiled_for
from tests.languages.generated import functions
from tests.languages.opencl import pocl

ITEMS, GROUP, BATCH = 96, 48, 6
SEEDS = np.random.default_rng(0).integers(0, 2**64, (BATCH, ITEMS), np.uint64)
SEEDS[:, :4] = [0, 1, 2**63, 2**64 - 1]
QUIET = '#pragma clang diagnostic ignored "-Weverything"\n'

# The barriers show whether work-items that parted ways inside a function have all come together again.
KERNELS = f"""
ulong step_once(int which, ulong x) {{
  switch (which) {{ {" ".join(f"case {n}: return f{n}(x);" for n in range(BATCH))} }}
  return 0;
}}
__kernel void once(__global ulong* data) {{
  size_t i = get_global_id(1) * {ITEMS} + get_global_id(0);
  data[i] = step_once(get_global_id(1), data[i]);
}}
"""
TWICE = f"""
__kernel void twice(__global ulong* data) {{
  __local ulong tile[{GROUP}];
  size_t i = get_global_id(1) * {ITEMS} + get_global_id(0), l = get_local_id(0);
  for (int round = 0; round < 2; round++) {{
    tile[l] = step_once(get_global_id(1), data[i]);
    barrier(CLK_LOCAL_MEM_FENCE);
    data[i] = tile[{GROUP - 1} - l];
    barrier(CLK_LOCAL_MEM_FENCE);
  }}
}}
"""


def assert_same_as_pocl(bodies):
    source = "\n".join(f"ulong f{n}{body}" for n, body in enumerate(bodies)) + KERNELS
    expected, reference = SEEDS.copy(), pocl.build(source)
    for _ in range(2):
        pocl.run(reference, "once", expected, global_size=(ITEMS, BATCH))
        expected = expected.reshape(-1, GROUP)[:, ::-1].reshape(BATCH, ITEMS).copy()
    kernel = hl.compile(QUIET + source + TWICE)["twice"]
    for schedule in ("ordered", "shuffled"):
        got = SEEDS.copy()
        run = kernel(got, global_size=(ITEMS, BATCH), local_size=(GROUP, 1), schedule=schedule)
        assert not run.findings
        for body, ours, theirs in zip(bodies, got, expected, strict=True):
            np.testing.assert_array_equal(ours, theirs, err_msg=body)
    (record,) = inside(run).launches
    compiled = compiled_for(inside(record.kernel), record.model)
    assert not compiled.as_written
    (written,) = simulate(compiled.kernel, record.snapshot.peek(), record.model).changes.values()
    np.testing.assert_array_equal(written.data.view(np.uint64), expected.ravel(), err_msg=source)


# Each example costs a PoCL build, so there are few, of several functions each. Hypothesis's own first choices
# are too small and too much alike for that, so it only seeds them.
@pytest.mark.parametrize("function", [functions.control_flow, functions.arithmetic])
@settings(max_examples=4, phases=[Phase.generate])
@given(random=st.randoms(use_true_random=True))
def test_generated_functions_match_pocl(function, random):
    assert_same_as_pocl([function(random) for _ in range(BATCH)])
