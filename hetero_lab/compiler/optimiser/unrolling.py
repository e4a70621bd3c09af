"""Which loops LLVM is told to unroll. It decides the others by their size."""

from collections import Counter
from collections.abc import Iterator

from hetero_lab import ir
from hetero_lab.compiler import limits
from hetero_lab.compiler.optimiser.addresses import Addresses
from hetero_lab.ir.flow import Loop

_LARGEST_PROMOTED_ARRAY = 256
"""In elements. nvcc unrolls loops over an array of 256 floats to keep it in registers, but not of 512."""


def _indexing_private_arrays(addresses: Addresses) -> Iterator[int]:
    """The headers of the loops whose unrolling would give a private array constant indices."""
    kernel = addresses.kernel
    for access, _ in ir.pieces(kernel):
        base, element = addresses.base(access.address), ir.moved(access)[0].type.size
        if not isinstance(base, int) or kernel.allocations[base].space != "private":
            continue
        if (kernel.allocations[base].size or 0) <= _LARGEST_PROMOTED_ARRAY * max(element, 4):
            counters = addresses.sources(access.address, through_phis=True)
            if all(isinstance(counter, ir.Phi) for counter in counters):
                yield from (addresses.home[id(counter)] for counter in counters)


def _steps_by_group_size(addresses: Addresses, loop: Loop) -> bool:
    """`i += blockDim.x` is an unsigned sum, which nvcc takes to wrap round, so it cannot count the rounds."""
    header = addresses.kernel.blocks[loop.header]
    test = addresses.made.get(header.end.condition) if isinstance(header.end, ir.Branch) else None
    tested = (
        test.operands
        if isinstance(test, ir.Op) and not addresses.kernel.signature.required_local_size
        else ()
    )
    sums = (
        addresses.made.get(it) for phi in header.phis if phi.result in tested for it in phi.incoming.values()
    )
    return any(
        isinstance(step, ir.Op)
        and (step.name, step.checked) == ("add", False)
        and addresses.home[id(step)] in loop.blocks
        and any(getattr(addresses.made.get(it), "what", "") == "local_size" for it in step.operands)
        for step in sums
    )


def requests(addresses: Addresses) -> Iterator[tuple[Loop, int | None]]:
    """Each loop with a number as in `ir.Jump.unroll`."""
    blocks, graph = addresses.kernel.blocks, addresses.graph
    worthwhile = set(_indexing_private_arrays(addresses))
    growth = Counter[Loop | None]()
    for loop in reversed(graph.loops):
        ends = (blocks[index].end for index in graph.before[loop.header] if index in loop.blocks)
        pragmas = [end.unroll for end in ends if not isinstance(end, ir.Return) and end.unroll is not None]
        times = pragmas[0] if pragmas else 0 if loop.header in worthwhile else None
        if times is None and _steps_by_group_size(addresses, loop):
            times = 1
        size = sum(len(blocks[index].body) + 1 for index in loop.blocks) + growth[loop]
        # LLVM obeys a number whatever it leads to, but has a limit of its own without one.
        if times and times * size > limits.OPTIMISED_INSTRUCTIONS:
            times = 0
        growth[loop.parent] += growth[loop] + size * ((times or 1) - 1)
        yield loop, times
