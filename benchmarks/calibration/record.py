"""Times a set of launches in tests/models/measured on an NVIDIA card: `python record.py SET OUTPUT.json`."""

import json
import sys
import tempfile
from pathlib import Path

import card
import cupy as cp
import numpy as np
from cuda.bindings import nvrtc

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests" / "models"))
import launches


def compiled(source, path):
    """With NVRTC's own defaults, to which CuPy would add -ftz=true."""
    _, program = nvrtc.nvrtcCreateProgram(source.encode(), b"kernels.cu", 0, [], [])
    options = [f"-arch=sm_{cp.cuda.Device().compute_capability}", f"-I{cp.cuda.get_cuda_path()}/include"]
    nvrtc.nvrtcCompileProgram(program, len(options), [option.encode() for option in options])
    cubin = b" " * nvrtc.nvrtcGetCUBINSize(program)[1]
    nvrtc.nvrtcGetCUBIN(program, cubin)
    path.write_bytes(cubin)
    return cp.RawModule(path=str(path))


def on_card(value):
    if isinstance(value, np.ndarray):
        # Otherwise it is luck whether the atomics on a small array share two slices of the L2 cache or four.
        room = cp.empty(value.nbytes + 1024, cp.uint8)
        array = room[-room.data.ptr % 1024 :][: value.nbytes].view(value.dtype)
        array.set(value)
        return array
    return np.int32(value) if isinstance(value, int) else np.float32(value)


def measured(module, entry):
    kernel = module.get_function(entry["kernel"])
    arguments = tuple(on_card(launches.argument(spec)) for spec in entry["args"])

    def launch():
        kernel(tuple(entry["grid"]), tuple(entry["block"]), arguments)

    inputs = [(array, array.copy()) for array in arguments if isinstance(array, cp.ndarray)]
    seconds = card.seconds(launch, 21, reset=lambda: [cp.copyto(*pair) for pair in inputs])
    figures = {
        "microseconds": round(seconds * 1e6, 1),
        "registers": kernel.num_regs,
        "private_bytes": kernel.local_size_bytes,
    }
    if "watts" in entry:
        figures["watts"] = round(card.watts(launch, seconds))
    return {**entry, **figures}


def main(name: str, output: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        module = compiled(launches.source(name), Path(folder) / "kernels.cubin")
        lines = [json.dumps(measured(module, entry)) for entry in launches.launches(name)]
    output.write_text("[\n" + ",\n".join(lines) + "\n]\n", encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
