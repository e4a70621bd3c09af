"""Measures the figures of a device file on an NVIDIA card: `python calibrate.py OUTPUT.json`."""

import json
import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import card
import cupy as cp
import cupyx
import numpy as np

SOURCE = (Path(__file__).parent / "micro.cu").read_text(encoding="utf-8")
MODULE = cp.RawModule(code=SOURCE)
COOPERATIVE = cp.RawModule(code=SOURCE, options=("-DCOOPERATIVE",), enable_cooperative_groups=True)
CARD = card.properties()
CLOCK, UNITS = CARD["clock"], CARD["multiProcessorCount"]
BATCH, MIB = 16, 1 << 20
FULL, WARPS = (UNITS * 8, 256), 64
DATA = cp.zeros(256 * MIB, cp.float32)
ARITHMETIC = {
    "float32": "single special divide root exponential logarithm sine power",
    "float16": "half_pair",
    "float64": "double_ divide_double exponential_double",
    "uint32": "integer multiply convert shuffle barrier divide_integer",
}
Figures = Iterator[tuple[str, float]]


def launcher(name, sizes, *arguments):
    kernel, (grid, block) = (COOPERATIVE if name == "grid_barrier" else MODULE).get_function(name), sizes
    arguments = tuple(np.int32(a) if isinstance(a, int) else a for a in arguments)
    return lambda: kernel((grid,), (block,), arguments)


def cycles(name, sizes, data, *more, n=64):
    """For one operation of every resident warp, from the slope between n and 2n turns."""
    short, long = (card.seconds(launcher(name, sizes, data, turns, *more), 5) for turns in (n, 2 * n))
    return (long - short) * CLOCK / (n * BATCH)


def operands(dtype):
    values = np.random.default_rng(0).uniform(0.5, 1, MIB)
    return cp.asarray((values * 1000 if dtype == "uint32" else values).astype(dtype))


def arithmetic() -> Figures:
    for dtype, names in ARITHMETIC.items():
        data = operands(dtype)
        for name in names.split():
            yield f"{name}: cycles of delay", cycles(name, (1, 32), data, n=256)
            yield f"{name}: items a cycle and unit", 32 * WARPS / cycles(name, FULL, data)
    for block in (128, 256, 1024):
        yield f"barrier of {block}: cycles of delay", cycles("barrier", (1, block), DATA)
    yield "fence: cycles of delay", cycles("fence", (1, 32), DATA, n=4)
    yield "turn of a loop: cycles of delay", cycles("branch", (1, 32), DATA)


def groups() -> Figures:
    yield "empty launch: microseconds", card.seconds(launcher("empty", (1, 32))) * 1e6
    yield "copy by one warp: microseconds", card.seconds(launcher("copy", (1, 32), DATA, DATA[MIB:])) * 1e6
    for block in (32, 256, 512, 1024):
        short, long = (card.seconds(launcher("empty", (UNITS * n, block)), 5) for n in (500, 1000))
        yield f"empty groups of {block}: cycles each on a unit", (long - short) * CLOCK / 500
        held = 4000
        waves = [launcher("hold", (UNITS * min(2048 // block, 32) * n, block), held) for n in (20, 40)]
        short, long = (card.seconds(wave, 5) for wave in waves)
        yield f"groups of {block}: cycles between waves", (long - short) * CLOCK / 20 - held


def grid_barriers() -> Figures:
    for each in (1, 2, 4, 8):
        yield f"{each} groups a unit: cycles", cycles("grid_barrier", (UNITS * each, 256), DATA, n=4)


def chain(lines, apart):
    """Pointers that lead once through some lines, in a random order."""
    words = DATA.view(cp.uint64)
    order = np.concatenate([[0], 1 + np.random.default_rng(0).permutation(lines - 1)]) * (apart // 8)
    words[cp.asarray(order)] = cp.asarray((words.data.ptr + 8 * np.roll(order, -1)).astype(np.uint64))
    return words


def delays() -> Figures:
    yield "local memory: cycles of delay", cycles("chase_local", (1, 32), cp.zeros(4096, cp.int32))
    yield "atomic: cycles of delay", cycles("chase_atomic", (1, 1), cp.zeros(4096, cp.int32))
    yield "L1: cycles of delay", cycles("chase", (1, 1), chain(64, 128))
    yield "L2: cycles of delay", cycles("chase", (1, 1), chain(16384, 128), n=1024)
    yield "memory: cycles of delay", cycles("chase", (1, 1), chain(65536, 1024), n=128)


def on_chip() -> Figures:
    for name, strides in {
        "constant_words": (0, 1),
        "local_words": (0, 1, 2),
        "local_vectors": (0, 1),
        "l1_words": (0, 1, 2, 4, 8, 9, 16, 17, 32, 33, 64, 65),
        "l1_vectors": (0, 1),
    }.items():
        for stride in strides:
            yield (
                f"{name}, stride {stride}: cycles a request",
                cycles(name, FULL, DATA, stride, 0, n=16) / WARPS,
            )
    for name in ("local_count", "local_add", "local_add_floats"):
        for stride, mask in ((1, 1023), (1, 31), (1, 7), (1, 0), (8, 1023)):
            each = cycles(name, FULL, DATA, stride, mask, n=2) / WARPS
            yield f"{name}, stride {stride} in {mask + 1} words: cycles a request", each


def private() -> Figures:
    for way, words, warps, stride in product(("read", "write"), (16, 32, 64, 256), (16, 64), (0, 1)):
        each = cycles(f"private_{way}_{words}", (UNITS * warps // 8, 256), DATA, stride, n=32) / warps
        yield f"{way} {words} words in {warps} warps, stride {stride}: cycles a request", each


def sweeps() -> Figures:
    """Cycles that each unit takes for a request, while all of them sweep one array."""
    for name in ("read", "write"):
        for mib in (8, 1024):
            for stride in (1, 2, 8, 16, 32, 1025, 0):
                each = (
                    cycles(name, FULL, DATA, stride, mib * MIB // 4 - 1, n=16 if stride == 1 else 4) / WARPS
                )
                yield f"{name} {mib} MiB, stride {stride}: cycles a request", each
        for stride in (1, 8, 0):
            each = cycles(name, (UNITS // 8, 1024), DATA, stride, 2 * MIB - 1, n=32) / 32
            yield f"{name} 8 MiB from an eighth of the units, stride {stride}: cycles a request", each
    for mib in (16, 32, 64, 128):
        each = cycles("read", FULL, DATA, 0, mib * MIB // 4 - 1, n=4) / WARPS
        yield f"read {mib} MiB, stride 0: cycles a request", each
    for mib in (1, 4, 16, 64, 512):
        each = card.seconds(launcher("copy", (mib * MIB // 4096, 256), DATA, DATA[128 * MIB :]), 11)
        yield f"copy of {mib} MiB: microseconds", each * 1e6


def atomics() -> Figures:
    patterns = [(1, words) for words in (1, 8, 32, 64, 256, 1024, MIB)]
    patterns += [(0, words) for words in (8, 32, 128, 256, 1024, 16384, MIB)] + [(32, 1024), (8, 32)]
    for name in ("add_integers", "add_floats", "add_from_one_lane"):
        for stride, words in patterns if name != "add_from_one_lane" else [(1, 1), (0, 32), (0, 256)]:
            DATA[:MIB] = 0
            each = cycles(name, FULL, DATA, stride, words - 1, n=1) / WARPS / UNITS
            yield f"{name}, stride {stride} in {words} words: cycles a request on the whole card", each


def link() -> Figures:
    host = cupyx.empty_pinned(64 * MIB, np.float32)
    stream = cp.cuda.get_current_stream()
    for words in (1, 64 * MIB):
        there, here = DATA[:words], host[:words]
        inward = card.seconds(lambda there=there, here=here: there.set(here, stream), 7)
        outward = card.seconds(lambda there=there, here=here: there.get(stream, out=here, blocking=False), 7)
        yield f"{4 * words} bytes to the card: microseconds", inward * 1e6
        yield f"{4 * words} bytes to the host: microseconds", outward * 1e6


def energy() -> Figures:
    """Each is what a kernel draws beyond one that sleeps, over the work that it does."""
    doze = launcher("doze", FULL, 100)
    base = card.watts(doze, card.seconds(doze, 3))
    yield "sleeping kernel: watts", base
    cp.random.default_rng(0).random(dtype=cp.float32, out=DATA)
    for label, name, data, more, n, units in (
        ("integer", "integer", operands("uint32"), (), 1024, 1),
        ("single", "single", operands("float32"), (), 1024, 1),
        ("half", "half_pair", operands("float16"), (), 1024, 1),
        ("double", "double_", operands("float64"), (), 1024, 1),
        ("byte of local memory", "local_words", DATA, (1, 0), 256, 4),
        ("byte of L2", "read", DATA[MIB:], (1, 2 * MIB - 1), 256, 4),
        ("byte of memory", "read", DATA, (1, 256 * MIB - 1), 256, 4),
    ):
        launch = launcher(name, FULL, data, n, *more)
        each, count = card.seconds(launch, 3), FULL[0] * FULL[1] * n * BATCH * units
        yield f"{label}: picojoules", (card.watts(launch, each) - base) * each / count * 1e12


def main(output: Path) -> None:
    results = {"card": CARD}
    for part in (arithmetic, groups, delays, on_chip, private, sweeps, atomics, link, energy, grid_barriers):
        results[part.__name__] = figures = {}
        for label, value in part():
            figures[label] = float(f"{value:.4g}")
        output.write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
