"""Keeps what has been worked out from a kernel for as long as the kernel lives."""

import weakref
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from hetero_lab import ir

P = ParamSpec("P")
T = TypeVar("T")


def per_kernel(work: Callable[Concatenate[ir.Kernel, P], T]) -> Callable[Concatenate[ir.Kernel, P], T]:
    """As `functools.cache`, but by the kernel's identity, since a kernel has no hash.

    A result must not refer to the kernel itself, or neither would ever be freed.
    """
    kept: dict[int, dict[Hashable, T]] = {}

    @wraps(work, updated=())
    def cached(kernel: ir.Kernel, /, *arguments: P.args, **keywords: P.kwargs) -> T:
        if id(kernel) not in kept:
            weakref.finalize(kernel, kept.pop, id(kernel), None)
        own, key = kept.setdefault(id(kernel), {}), (arguments, *keywords.items())
        if key not in own:
            own.setdefault(key, work(kernel, *arguments, **keywords))
        return own[key]

    return cached
