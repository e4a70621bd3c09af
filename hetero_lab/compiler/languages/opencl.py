"""OpenCL C."""

import re
from dataclasses import replace

from hetero_lab.compiler.builtins import EXPANSIONS
from hetero_lab.compiler.languages.records import SET_BY_ONE, FrontEnd, Wording
from hetero_lab.compiler.llvm.debug_types import SPIR_SPACES
from hetero_lab.compiler.source.tokens import only_code
from hetero_lab.core.diagnostics import Diagnostic

_OPTIONS = "-x cl -triple spir64 -fdeclare-opencl-builtins -cl-std="
_TRANSLATIONS = {
    "__global__": "__kernel",
    "__device__": "nothing: any function can be called from a kernel",
    "__shared__": "__local",
    "__constant__": "__constant",
    "__restrict__": "restrict",
    "threadIdx": "get_local_id(0), with 1 and 2 for y and z",
    "blockIdx": "get_group_id(0), with 1 and 2 for y and z",
    "blockDim": "get_local_size(0), with 1 and 2 for y and z",
    "gridDim": "get_num_groups(0), with 1 and 2 for y and z",
    "warpSize": "get_sub_group_size()",
    "__syncthreads": "barrier(CLK_LOCAL_MEM_FENCE)",
    "__syncwarp": "sub_group_barrier(CLK_LOCAL_MEM_FENCE)",
    "__threadfence": "mem_fence(CLK_GLOBAL_MEM_FENCE)",
    "atomicCAS": "atomic_cmpxchg",
    "atomicExch": "atomic_xchg",
    **{
        f"atomic{name}": f"atomic_{name.lower()}" for name in ("Add", "Sub", "Min", "Max", "And", "Or", "Xor")
    },
    **{
        f"{name}f": name
        for name in ("sqrt", "rsqrt", "exp", "log", "sin", "cos", "pow", "fabs", "fmin", "fmax")
    },
    **{f"make_{name}{n}": f"({name}{n})(...)" for name in ("float", "int") for n in (2, 3, 4)},
}
_BY_MESSAGE = {
    "pointer arguments to kernel functions must": "write __global first: __global float* x",
    "call to 'atomi?c?_add'": "atomic_add takes a pointer to a __global or __local int or uint",
    "call to '.*' is ambiguous": "give the arguments one type: write 2.0f, or cast with (float)",
    "return type cannot be qualified": "a kernel starts with __kernel in OpenCL, __global__ in CUDA",
    "'__local' variable cannot have an init": SET_BY_ONE.format("work-item", "barrier(CLK_LOCAL_MEM_FENCE)"),
    "variable length arrays": "use a constant size, or pass hl.Local(dtype, shape) for a __local pointer",
    r"'(std\w+|math|string)\.h' file not found": "no header is needed: printf and maths are built in",
}
_NO_FLAGS = re.compile(r"(barrier|mem_fence)\s*\(\s*\)")
_UNSET = re.compile(r"variable '(\w+)' (?:is|may be) (?:used )?uninitialized")
_DECLARED = re.compile(r"'(\w+)' declared here")


def _particular(error: Diagnostic, _: str) -> Diagnostic | None:
    if "too few arguments" in error.message and _NO_FLAGS.search(error.code):
        return Diagnostic("note", "name the memory to order: CLK_LOCAL_MEM_FENCE or CLK_GLOBAL_MEM_FENCE")
    for note in error.notes:
        if (hiding := _DECLARED.fullmatch(note.message)) and hiding[1] in EXPANSIONS:
            return replace(note, message=f"this {hiding[1]} hides the built-in one; rename it to use both")
    return None


def _is_set_by_another_item(found: Diagnostic) -> bool:
    """clang follows one work-item, so it takes a __local scalar that only another one sets to be unset."""
    if found.severity != "warning" or not (unset := _UNSET.match(found.message)):
        return False
    declaration = re.compile(rf"\b(__)?local\b[^;*(){{}}]*\b{unset[1]}\s*[,;]")
    return any(declaration.search(only_code(each.code)) for each in (found, *found.notes))


FRONT_END = FrontEnd(
    # A kernel that was written for 1.2 may use what are now keywords, such as `generic` and `pipe`, as names.
    dialects=(f"{_OPTIONS}CL3.0", f"{_OPTIONS}CL1.2 -Dgeneric=generic_ -Dpipe=pipe_"),
    headers=("opencl",),
    spaces=SPIR_SPACES,
    advice=Wording(
        "OpenCL C",
        "CUDA",
        _TRANSLATIONS,
        _BY_MESSAGE,
        no_kernel=lambda _: "there is no kernel here; a kernel starts with __kernel void",
        particular=_particular,
        reworded=lambda found: None if _is_set_by_another_item(found) else found,
    ),
    may_name_kernels_as_built_ins=True,
)
