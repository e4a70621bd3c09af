"""Works out roughly what an optimising compiler would make of a kernel.

The simulator runs the source as written. Time, energy and registers depend on the code that a device would
run instead, so this package unrolls, folds, shares and hoists as a vendor's compiler does. The result is only
ever counted, never run, so it may be wrong in ways that a compiler may not: it ignores overflow, for one.
"""

import weakref

from hetero_lab import ir
from hetero_lab.simulator.optimiser.code import Code, Cycle, Place, Step
from hetero_lab.simulator.optimiser.walk import translate

__all__ = ["Code", "Cycle", "Place", "Step", "optimise"]

_optimised: dict[int, Code] = {}


def optimise(kernel: ir.Kernel) -> Code:
    """The result is kept for as long as the kernel lives."""
    if id(kernel) not in _optimised:
        _optimised[id(kernel)] = translate(kernel)
        weakref.finalize(kernel, _optimised.pop, id(kernel))
    return _optimised[id(kernel)]
