"""Records NAME.json for NAME.cu on an NVIDIA card: `python record_spellings.py NAME [FOLDER]`.

Needs CuPy, `nvcc` and `ncu`. The format is that of more_counters.json, without digests, and with each
kernel's registers and the instructions that its warps executed. The PTX and SASS are left in the folder.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

from record_counters import HERE, METRICS, array, pattern, profiled

NUMBERS = {"k": 7, "odd": 21, "w": 32, "n": 200, "big": 1500}
"""The value of an `int` parameter, by its name."""
DTYPES = {"int": "int32", "char": "uint8", "uchar4": "uint8", "Pixel": "uint8", "short": "int16"}
DTYPES |= {"unsigned": "uint32", "double": "float64", "double2": "float64", "int2": "int32", "int4": "int32"}
SIZE = 12288


def argument(declaration):
    words = re.findall(r"\w+", declaration.replace("__restrict__", ""))
    return pattern(SIZE, DTYPES.get(words[-2], "float32")) if "*" in declaration else NUMBERS[words[-1]]


def launches(name):
    text = (HERE / f"{name}.cu").read_text()
    for kernel, parameters, grid, block in re.findall(
        r"^KERNEL (\w+)\((.*?)\) \{(?:  // launch (\S+) (\S+))?", text, re.MULTILINE
    ):
        yield {
            "kernel": kernel,
            "grid": json.loads(f"[{grid or 2}]"),
            "block": json.loads(f"[{block or 128}]"),
            "args": list(map(argument, parameters.split(","))),
            "shared_bytes": 2048,
        }


def run_all(name, folder):
    """Runs under the profiler."""
    import cupy

    module = cupy.RawModule(path=str(folder / f"{name}.cubin"))
    for launch in launches(name):
        args = [cupy.int32(a) if isinstance(a, int) else cupy.asarray(array(a)) for a in launch["args"]]
        sizes = tuple(launch["grid"]), tuple(launch["block"])
        module.get_function(launch["kernel"])(*sizes, tuple(args), shared_mem=launch["shared_bytes"])
    cupy.cuda.runtime.deviceSynchronize()


def record(name, folder):
    for kind in "cubin", "ptx":
        command = ["nvcc", "-arch=sm_90", f"-{kind}", "-w", "-o", folder / f"{name}.{kind}"]
        subprocess.run([*command, HERE / f"{name}.cu"], check=True)
    sass = subprocess.check_output(["cuobjdump", "-sass", folder / f"{name}.cubin"])
    (folder / f"{name}.sass").write_bytes(sass)
    further = {"registers": "launch__registers_per_thread", "instructions": "smsp__inst_executed.sum"}
    rows = profiled([__file__, "--run", name, str(folder)], METRICS | further, folder)
    records = list(launches(name))
    for entry, (kernel, measured) in zip(records, rows, strict=True):
        assert kernel.startswith(entry["kernel"])
        entry |= {key: measured.pop(key) for key in further} | {"counters": measured}
    (folder / f"{name}.json").write_text("[\n" + ",\n".join(map(json.dumps, records)) + "\n]\n")
    (folder / f"{name}.cubin").unlink()


if __name__ == "__main__":
    if sys.argv[1] == "--run":
        run_all(sys.argv[2], Path(sys.argv[3]))
    else:
        record(sys.argv[1], Path(sys.argv[2]) if sys.argv[2:] else HERE)
