"""What to try, for the mistakes that students usually make."""

from __future__ import annotations

import re
from dataclasses import replace

from hetero_lab.compiler import sycl_hints
from hetero_lab.compiler.builtins import EXPANSIONS
from hetero_lab.compiler.refusal import NO_DEVICE_LAUNCH, NO_INLINE_PTX
from hetero_lab.compiler.source import characters
from hetero_lab.compiler.source.host import DevicePart
from hetero_lab.compiler.source.skipping import SKIPPED
from hetero_lab.compiler.source.tokens import WORD, only_code
from hetero_lab.core.diagnostics import Diagnostic, diagnostic_in
from hetero_lab.core.source import Language, Listing

_IN_OPENCL = {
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
_IN_CUDA = {
    "__kernel": "__global__",
    "__global": "nothing before a pointer's type, and __global__ before a kernel",
    "__local": "__shared__",
    "__constant": "__constant__",
    "restrict": "__restrict__",
    "get_global_id": "blockIdx.x * blockDim.x + threadIdx.x",
    "get_global_size": "gridDim.x * blockDim.x",
    "get_local_id": "threadIdx.x",
    "get_local_size": "blockDim.x",
    "get_group_id": "blockIdx.x",
    "get_num_groups": "gridDim.x",
    **dict.fromkeys(("barrier", "CLK_LOCAL_MEM_FENCE", "CLK_GLOBAL_MEM_FENCE"), "__syncthreads()"),
    "mem_fence": "__threadfence()",
    "atomic_cmpxchg": "atomicCAS",
    "atomic_xchg": "atomicExch",
    "atomic_inc": "atomicAdd(p, 1)",
    **{
        f"atomic_{name.lower()}": f"atomic{name}" for name in ("Add", "Sub", "Min", "Max", "And", "Or", "Xor")
    },
}
_FOREIGN: dict[Language, tuple[str, str, dict[str, str]]] = {
    "opencl": ("CUDA", "OpenCL C", _IN_OPENCL),
    "cuda": ("OpenCL", "CUDA", _IN_CUDA),
    "sycl": ("OpenCL or CUDA", "SYCL", sycl_hints.IN_SYCL),
}
_SET_BY_ONE = "declare it with no value, let one {} set it, and then call {}"
_BY_MESSAGE: dict[Language, dict[str, str]] = {
    "opencl": {
        "pointer arguments to kernel functions must": "write __global first: __global float* x",
        "call to 'atomi?c?_add'": "atomic_add takes a pointer to a __global or __local int or uint",
        "call to '.*' is ambiguous": "give the arguments one type: write 2.0f, or cast with (float)",
        "return type cannot be qualified": "a kernel starts with __kernel in OpenCL, __global__ in CUDA",
        "'__local' variable cannot have an init": _SET_BY_ONE.format(
            "work-item", "barrier(CLK_LOCAL_MEM_FENCE)"
        ),
        "variable length arrays": "use a constant size, or pass hl.Local(dtype, shape) for a __local pointer",
        r"'(std\w+|math|string)\.h' file not found": "no header is needed: printf and maths are built in",
    },
    "cuda": {
        "variable.length array": "use a constant size, or extern __shared__ with shared_bytes=",
        "initialization is not supported for __shared__": _SET_BY_ONE.format("thread", "__syncthreads()"),
        "builtin functions must be directly called": "a call needs its brackets, as in __syncthreads()",
        "unknown type name '(__)?half2?'": "add #include <cuda_fp16.h>",
        "reference to __host__ variable": "mark it __device__ or __constant__, or pass it as an argument",
        "call to __host__ function|reference to __host__ function": "mark that function __device__",
    },
    "sycl": sycl_hints.BY_MESSAGE,
}
_LAUNCH = re.compile(
    r"ConfigureCall|CallConfiguration|call to global function|reference to __global__ function"
)
_ASM = re.compile(r"\b_*asm_*\b[\w\s]*\(")
_NO_FLAGS = re.compile(r"(barrier|mem_fence)\s*\(\s*\)")
_UNSET = re.compile(r"variable '(\w+)' (?:is|may be) (?:used )?uninitialized")
_DECLARED = re.compile(r"'(\w+)' declared here")
_SPIN = re.compile(r"\bwhile\s*\([^;]*(\w\s*\(|\[|->|[(!]\s*\*)")
_UNKNOWN = re.compile(r"(?:undeclared (?:identifier|function)|unknown type name|no template named) '([^']+)'")


def _advice(error: Diagnostic, part: DevicePart, original: Listing) -> Diagnostic | None:
    language = original.source.language
    other, own, translations = _FOREIGN[language]
    name = found[1] if (found := _UNKNOWN.search(error.message)) else ""
    if language == "sycl" and (place := part.functions.get(name) or part.variables.get(name)):
        return diagnostic_in(original, "note", f"{name} {sycl_hints.IS_HOST_CODE}", place)
    if place := part.functions.get(name):
        message = f"{name} is a host function; write __device__ before it, so that a kernel can call it"
        return diagnostic_in(original, "note", message, place)
    if place := part.variables.get(name):
        message = f"{name} is a host variable; mark it __device__ or __constant__, or pass it as an argument"
        if re.search(r"\btexture\s*<", original.text_at(place)):
            message = (
                f"{name} is a texture reference, which CUDA 12 removed; pass a const pointer and index it"
            )
        return diagnostic_in(original, "note", message, place)
    on_the_line = [word for word in WORD.findall(only_code(error.code)) if word.startswith("__")]
    if word := next((word for word in (name, *on_the_line) if word in translations), None):
        return Diagnostic(
            "note", f"{word} is {other}, but this is compiled as {own}, where you write {translations[word]}"
        )
    if error.code.lstrip().startswith("```"):
        return Diagnostic("note", "delete the lines of ```, which are Markdown and not part of the code")
    if error.code.lstrip().startswith("%%"):
        return Diagnostic("note", "a %% line works only as the first line of a notebook's cell; delete it")
    if language == "opencl" and "too few arguments" in error.message and _NO_FLAGS.search(error.code):
        return Diagnostic("note", "name the memory to order: CLK_LOCAL_MEM_FENCE or CLK_GLOBAL_MEM_FENCE")
    if name in ("import", "def", "np"):
        return Diagnostic("note", "this looks like Python, which goes in a cell of its own")
    if "'cout'" in error.message:
        return Diagnostic("note", "a kernel prints with printf")
    if not name.isascii():
        odd = next(character for character in name if not character.isascii())
        return Diagnostic("note", f"this name has the character {characters.describe(odd)}")
    if language == "cuda" and re.fullmatch(r"_{0,3}(global|device|shared|constant|syncthreads)_{0,3}", name):
        spelling = f"__{name.strip('_')}" + "__" * ("sync" not in name)
        return Diagnostic("note", f"count the underscores: it is spelled {spelling}")
    for note in error.notes if language == "opencl" else ():
        if (hiding := _DECLARED.fullmatch(note.message)) and hiding[1] in EXPANSIONS:
            return replace(note, message=f"this {hiding[1]} hides the built-in one; rename it to use both")
    for pattern, advice in _BY_MESSAGE[language].items():
        if re.search(pattern, error.message):
            return Diagnostic("note", advice)
    if "file not found" in error.message:
        return Diagnostic(
            "note",
            "#include reads relative names within the include folders; add one with -I or include_dirs=",
        )
    return None


def _reworded(found: Diagnostic, failed: bool) -> Diagnostic:
    if SKIPPED in found.message:
        name = found.message.partition(SKIPPED)[2].rstrip('"')
        ending = "; the kernels may need it, so add its folder with -I or include_dirs=" if failed else ""
        location = found.location and replace(found.location, column=0)
        message = f"{name} was not found, and is left out{ending}"
        return Diagnostic("warning" if failed else "note", message, location, found.code * failed)
    if found.severity == "error" and _LAUNCH.search(found.message):
        message = NO_DEVICE_LAUNCH
        return replace(found, message=message, notes=())
    if found.severity == "error" and _ASM.search(only_code(found.code)):
        return replace(found, message=NO_INLINE_PTX, notes=())
    return found


def _is_set_by_another_item(found: Diagnostic) -> bool:
    """clang follows one work-item, so it takes a __local scalar that only another one sets to be unset."""
    if found.severity != "warning" or not (unset := _UNSET.match(found.message)):
        return False
    declaration = re.compile(rf"\b(__)?local\b[^;*(){{}}]*\b{unset[1]}\s*[,;]")
    return any(declaration.search(only_code(each.code)) for each in (found, *found.notes))


def _is_a_spin(found: Diagnostic) -> bool:
    """An empty loop is meant if its condition makes a call or reads memory."""
    return found.message == "while loop has empty body" and bool(_SPIN.search(only_code(found.code)))


def improve(diagnostics: list[Diagnostic], part: DevicePart, original: Listing) -> list[Diagnostic]:
    """clang's diagnostics, with advice. `part` is what clang was given."""
    wrong_lines = {(d.location.file, d.line) for d in diagnostics if d.severity == "error" and d.location}
    if wrong_lines:
        pasted = characters.not_code(original)
        if pasted := [d for d in pasted if d.location and (d.location.file, d.line) in wrong_lines]:
            return pasted  # the other errors follow from these
    improved, given = [], set()
    for found in diagnostics:
        if _is_a_spin(found) or (original.source.language == "opencl" and _is_set_by_another_item(found)):
            continue
        found = _reworded(found, failed=bool(wrong_lines))
        if original.source.language == "sycl":
            found = replace(found, message=sycl_hints.reworded(found.message))
        if found.severity == "error" and (advice := _advice(found, part, original)) and advice not in given:
            given.add(advice)
            guessed = "; did you mean" in found.message
            message = found.message.partition("; did you mean")[0]
            found = replace(found, message=message, notes=(advice, *(() if guessed else found.notes)))
        improved.append(found)
    return list(dict.fromkeys(improved))


def about_host_code(part: DevicePart, original: Listing, has_kernels: bool) -> list[Diagnostic]:
    """Says what was left out, and what is missing."""
    if part.unmarked_kernels:
        return [
            diagnostic_in(
                original,
                "warning" if has_kernels else "error",
                f"{name} is written like a kernel, but is host code; "
                "start it with __global__ if it is a kernel, or with __device__ if a kernel calls it",
                part.functions[name],
            )
            for name in part.unmarked_kernels
        ]
    found = []
    if names := list(part.functions):
        names.sort(key=lambda name: name != "main")
        listed = ", ".join(names[:4]) + (f" and {len(names) - 4} more" if len(names) > 4 else "")
        found.append(Diagnostic("note", f"host code is not run ({listed}); launch the kernels from Python"))
    if not has_kernels and original.source.language == "sycl":
        found.append(Diagnostic("note", sycl_hints.no_kernel(original.source.text)))
    elif not has_kernels:
        keyword = "__global__" if original.source.language == "cuda" else "__kernel"
        found.append(Diagnostic("note", f"there is no kernel here; a kernel starts with {keyword} void"))
    return found
