"""Writes registers.json: what NVIDIA's assembler gives each kernel of kernels.cu for an H200.

It needs no card, only `pip install cuda-bindings nvidia-cuda-nvrtc`.
"""

import json
import re
from pathlib import Path

from cuda.bindings import nvrtc

HERE = Path(__file__).parent
OPTIONS = [b"-arch=sm_90", b"--ptxas-options=-v"]

if __name__ == "__main__":
    _, program = nvrtc.nvrtcCreateProgram((HERE / "kernels.cu").read_bytes(), b"kernels.cu", 0, [], [])
    (status,) = nvrtc.nvrtcCompileProgram(program, len(OPTIONS), OPTIONS)
    log = b" " * nvrtc.nvrtcGetProgramLogSize(program)[1]
    nvrtc.nvrtcGetProgramLog(program, log)
    if status != nvrtc.nvrtcResult.NVRTC_SUCCESS:
        raise SystemExit(log.decode())
    found = re.findall(r"entry function '(\w+)'.*?Used (\d+) registers", log.decode(), re.DOTALL)
    counts = {name: int(count) for name, count in sorted(found)}
    (HERE / "registers.json").write_text(json.dumps(counts, indent=0) + "\n", encoding="utf-8")
