"""No kernel, and no damaged bytecode, may crash the engine. test_sanitized.py runs these under sanitizers."""

import random

import numpy as np
import pytest

import hetero_lab as hl
from hetero_lab.simulator import lowering
from hetero_lab.simulator.native import ffi
from tests.support.replays import inspection

PRELUDE = """
struct Link { char* next; long long value; };
__constant__ int fixed[5] = {1, 2, 3, 4, 5};
__device__ Link links[3];
__global__ void wild(char* first, char* second, const long long* noise) {
  __shared__ int4 tile[9];
  extern __shared__ char dynamic[];
  char own[24];
  long long n = noise[threadIdx.x], unset;
  char* p = first;
  char* starts[] = {first, second, (char*)tile, dynamic, own, (char*)fixed, (char*)links, (char*)n, nullptr};
"""
STATEMENTS = [
    "p = starts[(unsigned long long)(n + {small}) % 9];",
    "p = starts[{small} % 9];",
    "p += {small};",
    "p += n >> {shift};",
    "p = (char*)((long long)p ^ 1ull << {shift});",
    "p = *(char**)p;",
    "*(char**)p = own + {small};",
    "n += *({type}*)p;",
    "*({type}*)p = n;",
    "*(volatile {type}*)p = unset;",
    "((int4*)p)[{small}] = *(int4*)(p + n % 64);",
    "n += atomicAdd((int*)p, n);",
    "n = atomicCAS((unsigned long long*)p, n, {small});",
    "while (atomicExch((int*)p, {small}) == 3) n++;",
    "n = __shfl_sync(n, n, n >> {shift});",
    "__syncwarp(n);",
    "if (n & 1 << {small} % 8) __syncthreads();",
    "if (n % 7 == {small}) return;",
    "__threadfence();",
    "n = (n << {shift}) / (n % 3) + (long long)(float)n % (int)n;",
    'printf("%s %lld\\n", p, n);',
]


def wild_kernel(seed):
    rng = random.Random(seed)

    def statement():
        return rng.choice(STATEMENTS).format(
            small=rng.randrange(12),
            shift=rng.randrange(64),
            type=rng.choice(["char", "short", "int", "double"]),
        )

    body = "\n".join(statement() for _ in range(40))
    return hl.compile(f"{PRELUDE} for (int round = 0; round < 3; round++) {{\n{body}\n}} }}")["wild"]


def launch(kernel, seed, /, **options):
    rng = np.random.default_rng(seed)
    noise = rng.integers(-(2**63), 2**63, 70) >> rng.integers(0, 64, 70)
    memory = rng.integers(0, 4, 400, np.int8)
    before = memory.copy()
    run = kernel[3, 70](
        memory[100:200],
        memory[216:300],
        noise,
        shared_bytes=seed % 3 * 20,
        max_steps=10**5,
        raise_on_error=False,
        **options,
    )
    outside = np.r_[:100, 200:216, 300:400]
    assert (memory[outside] == before[outside]).all()
    return run


@pytest.mark.parametrize("seed", range(8))
def test_wild_pointers(seed):
    kernel = wild_kernel(seed)
    for width in (16, 32, 64):
        device = hl.device("h200", warp_width=width, lockstep=width == 16)
        for options in ({}, {"schedule": "shuffled", "seed": seed}):
            run = launch(kernel, seed * width, backend=device, **options)
            assert "out-of-bounds" in {finding.kind for finding in run.findings}
            replay = inspection(run).replay
            assert len(replay.trace(int(replay.grid().stays["state"].argmax())).events)


@pytest.mark.parametrize(
    "field", ["op", "bits", "source_bits", "d", "a", "b", "c", "site", "list", "target", "other_target"]
)
def test_damaged_bytecode_is_refused(field, monkeypatch):
    real = lowering._lower.__wrapped__  # so that no other test gets the damage from the cache

    def damaged(kernel, purpose):
        bytecode = real(kernel, purpose)
        load = next(code for code in bytecode.arrays[0] if code.bits == 32 and code.align == 4)
        setattr(load, field, 2 ** (8 * ffi.sizeof(dict(ffi.typeof("Instruction").fields)[field].type)) - 1)
        return bytecode

    monkeypatch.setattr(lowering, "_lower", damaged)
    with pytest.raises(RuntimeError, match="refused the bytecode"):
        hl.compile("__global__ void k(int* out) { out[1] = out[0]; }")["k"][1, 1](np.zeros(2, np.int32))
