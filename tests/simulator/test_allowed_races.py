"""A race that is meant can be allowed for one array, and every other check stays on."""

from functools import cache

import numpy as np
import pytest

import hetero_lab as hl

SEARCH = """
__global__ void next_level(const int* neighbours, int* level, int* more, int now) {
  int v = blockIdx.x * blockDim.x + threadIdx.x;
  if (level[v] != now) return;
  for (int n = 0; n < 2; n++) {
    int u = neighbours[2 * v + n];
    if (level[u] < 0) { level[u] = now + 1; *more += 1; }
  }
}
__global__ void in_shared(int* out) {
  __shared__ int winner;
  winner = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = winner;
}"""


@cache
def program():
    return hl.compile(SEARCH)


def search(levels=64, **options):
    neighbours = np.int32([[(v + 1) % 64, (v + 63) % 64] for v in range(64)])
    level = np.full(levels, -1, np.int32)
    level[[0, 2, 32]] = 0
    run = program()["next_level"][2, 32](neighbours, level, np.zeros(1, np.int32), 0, **options)
    return run, level


def test_only_the_named_array_is_excused():
    def titles(**options):
        return {finding.title for finding in search(raise_on_error=False, **options)[0].findings}

    assert {"data race on level", "data race on more"} <= titles()
    assert titles(allow_races="level") == {"data race on more"}
    run, level = search(allow_races=["level", "more"])
    assert not run.findings
    assert np.flatnonzero(level == 1).tolist() == [1, 3, 31, 33, 63]


def test_its_other_faults_are_still_found():
    with pytest.raises(hl.KernelError, match="out-of-bounds read of level"):
        search(levels=63, allow_races=("level", "more"))


def test_shared_memory_and_queues():
    queue = hl.Queue("sim")
    assert not program()["in_shared"][1, 64](queue.zeros(64, np.int32), allow_races="winner").findings
    with pytest.raises(hl.KernelError, match="data race on winner"):
        program()["in_shared"][1, 64](queue.zeros(64, np.int32))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("levels", "no such array. Did you mean level"),
        ("now", "It has: neighbours, level, more"),
        (True, 'as in allow_races="level"'),
        (np.zeros(3), "the name that the kernel has for an array"),
    ],
)
def test_a_wrong_name_is_refused(given, message):
    with pytest.raises(hl.LaunchError, match=message):
        search(allow_races=given)
