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
)
_UNROLLED = re.compile(r"\.1 = load ")
_PLAINER = " -mllvm -replexitval=never"
"""The closed form of a loop's result may need integers that the IR lacks."""


def _transformed(text: str, options: str) -> str:
    """Empty past a limit. The cache remembers that too, so that nobody waits for it twice."""
    key = cache.key_of_text(options + text)
    if (result := cache.load(key, str)) is None:
        try:
            ending = toolchain.clang(["-x", "ir", *options.split(), "-"], text, limits.OPTIMISER_SECONDS)
            result = "" if ending.crashed else toolchain.text_of(toolchain.succeeded(ending))
        except CompileError:
            result = ""
        if result.partition("\n}\n")[0].count("\n  ") > limits.OPTIMISED_INSTRUCTIONS:
            result = ""
        cache.store(key, result)
    return result


def through_llvm(kernel: ir.Kernel, warp_width: int, ignored: str = "") -> ir.Kernel | str:
    """With each access still of one scalar. If that fails even with its loops rolled, it gives the reason."""
    reason = "the kernel is too large for the optimiser"
    steps = (step for block in kernel.blocks for step in block.body if not isinstance(step, ir.Assign))
    if (
        sum(len(ir.moved(it)) if isinstance(it, ir.Load | ir.Store) else 1 for it in steps)
        > limits.OPTIMISED_INSTRUCTIONS
    ):
        return reason
    joined = joining.join(kernel)
    for unrolls, options in (True, _OPTIONS), (False, _OPTIONS + _PLAINER):
        written = write(joined, Wishes(warp_width, unrolls, ignored))
        text = _transformed(written.text, options)
        if _UNROLLED.search(
            text
        ):  # unrolling comes late, so that only a second pass shares the rounds' loads
            text = _transformed(text, f"{options} -fno-unroll-loops")
        if text:
            try:
                return read(text, kernel, written)
            except Refusal as refusal:
                reason = f"the optimiser's code cannot be run: {refusal}"
    return reason
