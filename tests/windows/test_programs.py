"""Whole programs, whose host code is Windows's own."""

import pytest

import hetero_lab as hl

PROGRAM = """#include <iostream>
#include <vector>
template <int N> __global__ void fill(int* out) { out[threadIdx.x] = N; }
int main(int count, char**) {
  std::vector<int> values(4);
  int* on_device;
  cudaMalloc(&on_device, 16);
  fill<7><<<1, 3 + count>>>(on_device);
  cudaMemcpy(values.data(), on_device, 16, cudaMemcpyDeviceToHost);
  cudaFree(on_device);
  try { throw values[3]; } catch (int value) { std::cout << value; }
}"""


def test_a_cuda_program_runs():
    assert hl.run(PROGRAM).stdout == "7"


def test_a_finding_has_the_hosts_line():
    finding = hl.run(PROGRAM, args=["overrun"], raise_on_error=False).findings[0]
    assert finding.evidence[-1].location.line == 8


def test_a_link_error_names_the_function():
    with pytest.raises(hl.CompileError, match="gone is declared but never defined"):
        hl.run("int gone(void);\nint main(void) { return gone(); }", lang="c")
