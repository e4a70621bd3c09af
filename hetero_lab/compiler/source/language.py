"""Tells OpenCL C, CUDA C++ and SYCL apart."""

import re

from hetero_lab.compiler.source.characters import clean
from hetero_lab.compiler.source.tokens import only_code
from hetero_lab.core.source import Language

DEFAULT_LANGUAGE: Language = "opencl"
# How a kernel is declared counts for more than what is in it, since students mix the languages' words up.
_SIGNS = [
    (r"\b__kernel\b|\bkernel\s+(void|__attribute__)\b", r"\b__global__\b"),
    (
        r"\b(__global|__local|__constant|get_(global|local|group)_\w+|CLK_\w+)\b",
        r"\b(__(device|shared|constant|host)__|threadIdx|blockIdx|__syncthreads)\b|\btemplate\s*<|::",
    ),
    (r"\bcl[A-Z]\w+\s*\(", r"<<<|\bdim3\b|\bcuda([A-Z]\w+\s*\(|(_runtime)?\.h\b)"),
]
_SYCL = re.compile(r"\bsycl\s*::|\bnamespace\s+sycl\b|\bsycl\.hpp\b|\b(nd_item|local_accessor)\s*<")
_INCLUDES_CUDA = re.compile(r'(?m)^[ \t]*#[ \t]*include[ \t]*["<].*\.cuh?[">]')


def detect_language(text: str, default: Language = DEFAULT_LANGUAGE) -> Language:
    code = only_code(clean(text))
    without_directives = re.sub(r"(?m)^[ \t]*#.*", "", code)
    if _SYCL.search(code) and not re.search("|".join(_SIGNS[0]), code):
        return "sycl"
    for opencl, cuda in _SIGNS:
        for part in (without_directives, code):
            if lead := len(re.findall(cuda, part)) - len(re.findall(opencl, part)):
                return "cuda" if lead > 0 else "opencl"
    return "cuda" if _INCLUDES_CUDA.search(text) else default
