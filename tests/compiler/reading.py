"""Shortcuts for looking at what the compiler gave."""

from hetero_lab import ir
from hetero_lab.compiler import compile_source, detect_language
from hetero_lab.core.source import Source
from hetero_lab.ir.tidy import instructions_of


def module(text, **options):
    return compile_source(Source(text, detect_language(text), **options))


def kernel(text, name="k", **options):
    return module(text, **options).kernels[name]


def steps(compiled, *kinds):
    return [step for step in instructions_of(compiled.blocks) if isinstance(step, kinds or ir.Instruction)]


def accesses(compiled):
    """("load" or "store", bytes, alignment) for each access, in the order of the source."""
    found = []
    for step in steps(compiled, ir.Load, ir.Store):
        size = sum(value.type.size for value in ir.moved(step))
        found.append(("load" if isinstance(step, ir.Load) else "store", size, min(step.align, size)))
    return found
