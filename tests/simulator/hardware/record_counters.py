"""Records more_counters.json on an NVIDIA card: `python record_counters.py [FOLDER]`. Needs CuPy and `ncu`.

The format is that of counters.json, with two additions: an array whose `fill` is "values" holds its `values`,
and a launch may have `shared_bytes`.
"""

import csv
import hashlib
import json
import subprocess
import sys
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
METRICS = {
    name.format(word): metric.format(op)
    for name, metric in {
        "global_{}_requests": "l1tex__t_requests_pipe_lsu_mem_global_op_{}.sum",
        "global_{}_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_{}.sum",
        "local_{}_requests": "smsp__sass_inst_executed_op_shared_{}.sum",
        "local_{}_wavefronts": "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_{}.sum",
    }.items()
    for word, op in (("load", "ld"), ("store", "st"))
}

IDLE = -1
LANE = np.arange(32)
SCRAMBLED = (LANE * 2654435761 >> 7) % 1021


def only(condition, index=LANE):
    return np.where(condition, index, IDLE)


# Each is the element that every lane of one warp touches.
BASIC = [
    LANE,
    LANE + 1,
    LANE * 3,
    LANE * 0 + 5,
    LANE // 2,
    LANE % 16,
    SCRAMBLED,
    only(LANE % 3 == 0, LANE * 8),
]
SHARING = [
    31 - LANE,
    LANE * 16,
    LANE % 2,
    LANE % 4,
    LANE % 8,
    LANE // 4,
    LANE // 16 * 16,
    LANE // 4 * 2 + LANE % 2,  # lane i shares with i ^ 2
    LANE // 4 * 2 + (LANE ^ LANE >> 1) % 2,  # with i ^ 3
    LANE // 8 * 4 + LANE % 4,  # with i ^ 4
    LANE // 2 * 2,
    LANE // 2 * 16,
    LANE // 2 % 8 * 2 + LANE // 16 * 16,
    np.where(LANE == 31, 16, LANE // 2),  # one pair differs
    np.where(LANE < 16, LANE // 2, LANE // 4 * 2 + LANE % 2),  # each half shares in its own way
    SCRAMBLED % 40,
    SCRAMBLED[LANE // 2],
    only(LANE == 0),
    only(LANE < 2),
    only(LANE < 3),
    only(LANE < 8),
    only(LANE < 16),
    only(LANE >= 20),
    only(LANE % 2 == 0),
    only(LANE % 2 == 0, LANE // 2),
    only(LANE % 4 < 2, LANE // 4 * 2 + LANE % 2),
    only(LANE % 16 == 0),
    only(LANE % 16 < 3, LANE % 16 + LANE // 16 * 3),
    only(LANE < 8, LANE * 16),
    only(SCRAMBLED % 3 > 0, SCRAMBLED % 64),
]

# A kernel's suffix, the scalar that fills its element, and how many of them.
ELEMENTS = {
    "char": ("uint8", 1),
    "short": ("int16", 1),
    "float": ("float32", 1),
    "double": ("float64", 1),
    "float4": ("float32", 4),
    "uchar4": ("uint8", 4),
    "short4": ("int16", 4),
    "float2": ("float32", 2),
    "float3": ("float32", 3),
    "double2": ("float64", 2),
    "wide": ("float64", 4),
    "five": ("int32", 5),
    "rgb": ("uint8", 3),
    "aligned_pair": ("float32", 2),
    "body": ("float32", 4),
    "pair": ("float32", 2),
}


def pattern(size, dtype="float32"):
    return {"dtype": dtype, "size": size, "fill": "pattern"}


def zeros(size, dtype="float32"):
    return {"dtype": dtype, "size": size, "fill": "zeros"}


def indices(values):
    return {"dtype": "int32", "size": len(values), "fill": "values", "values": [int(v) for v in values]}


def launch(kernel, grid, block, *args, **more):
    return {"kernel": kernel, "grid": grid, "block": block, "args": list(args), **more}


def copy(space, element, at, block=None):
    dtype, count = ELEMENTS[element]
    arrays = pattern(1056 * count, dtype), zeros(1056 * count, dtype)
    return launch(f"{space}_{element}", [1], block or [len(at)], indices(at), *arrays)


def copies():
    for space in "shared", "global":
        for element in ELEMENTS:
            if (space, element) == ("shared", "pair"):
                continue
            plain = element in ("char", "short", "float", "double", "float4")
            patterns = BASIC if plain else [LANE, SCRAMBLED[LANE // 2]]
            if element in ("double", "float4"):
                patterns = patterns + (SHARING if space == "shared" else SHARING[::4])
            for at in patterns:
                yield copy(space, element, at)
        for element in "float", "double", "float4":
            for block in [5], [20], [45], [6, 7]:
                yield copy(space, element, np.arange(np.prod(block)) * 2, block)


def kernels():
    a, b, ints = pattern(4096), zeros(4096), (pattern(4096, "int32"), zeros(4096, "int32"))
    doubles = pattern(1056, "float64"), zeros(1056, "float64")
    yield launch("one_member", [2], [64], a, b)
    yield launch("write_member", [2], [48], a, b)
    for stride in 1, 5:
        yield launch("read_only", [2], [64], a, a, b, stride)
    for offset in 0, 4:
        yield launch("cast_to_float4", [2], [40], a, b, offset)
    yield launch("constant_offsets", [2], [64], *ints)
    for grid, block in ([2, 3, 4], [8, 4, 2]), ([5, 3, 3], [3, 5, 3]), ([1, 11, 1], [16, 1, 8]):
        yield launch("volume", grid, block, a, b, 13, 11, 7)
    for block, pitch in ([16, 16], 16), ([16, 16], 17), ([8, 8], 8), ([32, 32], 33), ([12, 12], 13):
        yield launch("tile_2d", [1], block, *doubles, pitch)
    yield launch("three_arrays", [2], [256], indices(np.arange(256) * 37 % 256), ints[0], doubles[1])
    for at in LANE, LANE // 2 * 4:
        yield launch("dynamic_double", [1], [32], indices(at), *doubles, shared_bytes=1024)
    for gap in 16, 32, 33:
        yield launch("dynamic_carved", [2], [32], a, b, gap, shared_bytes=256)
    yield launch("four_ways", [2], [96], ints[0], a, doubles[0], b, doubles[1], zeros(192, "int16"))
    yield launch("chase", [2], [64], *ints)
    yield launch("grid_stride", [3], [48], a, b, 1001)
    yield launch("leave_early", [3], [128], a, b, 300)
    yield launch("histogram", [3], [128], *ints)
    yield launch("shuffled_sum", [2], [128], *ints)
    yield launch("scan", [3], [32], *ints)
    yield launch("multiply_tiled", [2, 2], [16, 16], a, a, b, 32)


def array(spec):
    size = spec["size"]
    if spec["fill"] == "pattern":
        return (np.arange(size, dtype=np.int64) * 2654435761 % 4093 % 101).astype(spec["dtype"])
    return np.array(spec.get("values", [0] * size), spec["dtype"])


def run_all(path):
    """Runs under the profiler."""
    import cupy

    module = cupy.RawModule(code=(HERE / "more_counters.cu").read_text())
    records = [*copies(), *kernels()]
    for record in records:
        args = [np.int32(a) if isinstance(a, int) else cupy.asarray(array(a)) for a in record["args"]]
        kernel = module.get_function(record["kernel"])
        sizes = tuple(record["grid"]), tuple(record["block"])
        kernel(*sizes, tuple(args), shared_mem=record.get("shared_bytes", 0))
        contents = b"".join(a.get().tobytes() for a in args if isinstance(a, cupy.ndarray))
        record["sha256"] = hashlib.sha256(contents).hexdigest()
    path.write_text(json.dumps(records))


def profiled(arguments, metrics, folder):
    """Runs Python under the profiler, and gives each launch's kernel and what was measured."""
    table = folder / "counters.csv"
    profiler = ["ncu", "--clock-control", "none", "--cache-control", "none", "--csv", "--page", "raw"]
    profiler += ["--print-units", "base", "--metrics", ",".join(metrics.values()), "--log-file", str(table)]
    subprocess.run([*profiler, sys.executable, *arguments], check=True)
    lines = [line for line in table.read_text().splitlines() if line.startswith('"')]
    table.unlink()
    return [
        (row["Kernel Name"], {name: int(float(row[key].replace(",", ""))) for name, key in metrics.items()})
        for row in csv.DictReader(lines)
        if row["ID"]
    ]


def record(folder):
    launches = folder / "launches.json"
    rows = profiled([__file__, "--run", str(launches)], METRICS, folder)
    records = json.loads(launches.read_text())
    for entry, (kernel, counters) in zip(records, rows, strict=True):
        assert kernel.startswith(entry["kernel"])
        entry["counters"] = counters
    (folder / "more_counters.json").write_text("[\n" + ",\n".join(map(json.dumps, records)) + "\n]\n")
    launches.unlink()


if __name__ == "__main__":
    if sys.argv[1:2] == ["--run"]:
        run_all(Path(sys.argv[2]))
    else:
        record(Path(sys.argv[1]) if sys.argv[1:] else HERE)
