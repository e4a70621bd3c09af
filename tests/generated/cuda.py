"""A generated kernel in CUDA's spelling."""

import re

SPELLINGS = {
    r"^static ": "__device__ ",
    r"__global ": "",
    r"__attribute__\(\(reqd_work_group_size\((\d+), (\d+), 1\)\)\)": r"__launch_bounds__(\1 * \2)",
    r"__kernel": "__global__",
    r"__constant": "__constant__",
    r"^(\s*)__local ": r"\1__shared__ ",
    r"__local ": "",
    r"restrict": "__restrict__",
    r"barrier\(.*?\)": "__syncthreads()",
    r"get_global_id\(0\)": "blockIdx.x * blockDim.x + threadIdx.x",
    r"get_group_id\(0\)": "blockIdx.x",
    r"get_local_id\(0\)": "threadIdx.x",
    r"get_local_id\(1\)": "threadIdx.y",
    r"atomic_(\w+)": lambda found: f"atomic{found[1].title()}",
    r"mul_hi": "__umulhi",
    r"popcount": "__popc",
    r"clz": "__clz",
    r"\bchar\b": "signed char",
    r"\blong\b": "long long",
    r"\bulong\b": "unsigned long long",
    r"\bulong2\b": "ulonglong2",
    r"\bu(char|short|int)\b": r"unsigned \1",
    r"(\d)ul\b": r"\1ull",
}


def in_cuda(source):
    for pattern, spelling in SPELLINGS.items():
        source = re.sub(pattern, spelling, source, flags=re.MULTILINE)
    return "#include <helper_math.h>\n" * ("whole * whole" in source) + source
