"""What a read of a cell that has no value is told."""

import numpy as np
import pytest

import hetero_lab as hl


def launch(body):
    out = np.zeros(64, np.int32)
    kernel = hl.compile(f"__global__ void k(int* out) {{ int t = threadIdx.x;\n{body} }}")["k"]
    return kernel[1, 64](out, raise_on_error=False).findings, out.tolist()


def test_a_forgotten_shared_is_not_told_to_clear_the_array():
    body = "int s[64]; s[t] = t; __syncthreads(); out[t] = s[63 - t];"
    [finding], _ = launch(body)
    assert "Declare it __shared__" in finding.advice
    assert launch(f"__shared__ {body}") == ((), list(range(63, -1, -1)))


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("int h[4]; h[t % 4]++; __syncthreads(); out[t] = h[0];", "for example with `= {0}`"),
        ("__shared__ int a[64], b[64]; a[t] = t; __syncthreads(); out[t] = b[t];", "Nothing writes b"),
        ("__shared__ int a[65]; a[t] = t; __syncthreads(); out[t] = a[t + 1];", "Nothing past a[63]"),
    ],
)
def test_what_was_written_is_named(body, said):
    [finding], _ = launch(body)
    assert said in finding.advice
