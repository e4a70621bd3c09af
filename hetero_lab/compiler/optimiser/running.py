"""Takes a kernel through LLVM's optimiser and back, within the limits."""

import re

from hetero_lab import ir
from hetero_lab.compiler import cache, limits, toolchain
from hetero_lab.compiler.optimiser import joining
from hetero_lab.compiler.optimiser.reading import read
from hetero_lab.compiler.optimiser.writing import Wishes, write
from hetero_lab.compiler.refusal import Refusal
from hetero_lab.core.diagnostics import CompileError

_OPTIONS = (
    "-triple nvptx64-nvidia-cuda -target-cpu sm_80 -O3 -emit-llvm -w"
    # As nvcc does: unroll by four, even where that takes a division.
    " -mllvm -unroll-max-count=4 -mllvm -scev-cheap-expansion-budget=32"
    # With these, loops of about the same sizes are unrolled in part, or in full.
    " -mllvm -unroll-partial-threshold=190 -mllvm -unroll-threshold=600"
)
_UNROLLED = re.compile(r"\.1 = load ")
"""LLVM unrolls last of all, so it takes a second pass to share the loads of neighbouring rounds."""
_PLAINER = " -mllvm -replexitval=never"
"""The closed form of a loop's result may need integers of more than 64 bits."""
_TOO_LARGE = "the kernel is too large for the optimiser"


def _transformed(text: str, options: str) -> str:
    """Raises Refusal past a limit. The cache remembers that too, so that nobody waits for it twice."""
    key = cache.key_of_text(options + text)
    if (result := cache.load(key, str)) is None:
        try:
            ending = toolchain.clang(["-x", "ir", *options.split(), "-"], text, limits.OPTIMISER_SECONDS)
        except CompileError:
            result = ""
        else:
            if ending.status and not ending.out_of_memory:
                raise Refusal(f"the optimiser failed, which is a fault in hetero-lab. {ending}")
            result = toolchain.text_of(toolchain.succeeded(ending))
        if result.partition("\n}\n")[0].count("\n  ") > limits.OPTIMISED_INSTRUCTIONS:
            result = ""
        cache.store(key, result)
    if not result:
        raise Refusal(_TOO_LARGE)
    return result


def _size(step: ir.Instruction) -> int:
    return len(ir.moved(step)) if isinstance(step, ir.Load | ir.Store) else not isinstance(step, ir.Assign)


def through_llvm(kernel: ir.Kernel, warp_width: int, ignored: str = "") -> ir.Kernel | str:
    """With each access still of one scalar. If that fails even with its loops rolled, it gives the reason."""
    if sum(_size(step) for block in kernel.blocks for step in block.body) > limits.OPTIMISED_INSTRUCTIONS:
        return _TOO_LARGE
    joined, reason = joining.join(kernel), ""
    for unrolls, options in (True, _OPTIONS), (True, _OPTIONS + _PLAINER), (False, _OPTIONS + _PLAINER):
        if unrolls and reason == _TOO_LARGE:
            continue
        written = write(joined, Wishes(warp_width, unrolls, ignored))
        try:
            text = _transformed(written.text, options)
            if _UNROLLED.search(text):
                text = _transformed(text, f"{options} -fno-unroll-loops")
            return read(text, kernel, written)
        except Refusal as refusal:
            reason = str(refusal)
    return reason
