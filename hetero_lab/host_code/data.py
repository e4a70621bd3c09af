"""A launch's buffers, in the shortest form that gives the same values."""

import re
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from hetero_lab.backends.commands import arrays_in, changeable
from hetero_lab.backends.protocol import CompiledKernel
from hetero_lab.core.inside import inside
from hetero_lab.core.launch import Launch
from hetero_lab.core.types import numpy_dtype

MOST_LISTED = 1 << 18
SAMPLE = 1024


@dataclass(frozen=True)
class HostBuffer:
    """One buffer."""

    name: str
    values: NDArray[Any]
    """Plain numbers. A struct of mixed types is bytes."""
    form: Literal["same", "count", "listed", "sampled"]
    """count is 0, 1, 2 and so on. sampled is too long to list, so its first values are repeated."""
    changes: bool
    variable: str | None = None
    """The program-scope variable that it is for."""

    @property
    def listed(self) -> NDArray[Any]:
        return self.values.reshape(-1)[: {"same": 1, "sampled": SAMPLE}.get(self.form)]


def identifier(name: str) -> str:
    return re.sub(r"\W", "_", name, flags=re.ASCII)


def plain(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The one type of number that a dtype is made of, or else bytes."""
    if not dtype.base.fields:
        return dtype.base if dtype.base.kind in "biuf" else np.dtype(np.uint8)
    kinds = {plain(field[0]) for field in dtype.base.fields.values()}
    kind = kinds.pop() if len(kinds) == 1 else np.dtype(np.uint8)
    return kind if dtype.itemsize % kind.itemsize == 0 else np.dtype(np.uint8)


def blocks(kernel: CompiledKernel, launch: Launch) -> dict[int, HostBuffer]:
    found: dict[int, HostBuffer] = {}
    written = changeable(kernel, launch)

    def add(
        buffer: int, name: str, dtype: np.dtype[Any], shape: tuple[int, ...], variable: str | None
    ) -> None:
        data, name = launch.buffers[buffer], identifier(name)
        values = data.view(plain(dtype)) if data.size % plain(dtype).itemsize == 0 else data
        if values.size == np.prod(shape):
            values = values.reshape(shape or (1,))
        if not name or name in [block.name for block in found.values()]:
            name = f"{name or 'array'}_{buffer}"
        found.setdefault(
            buffer, HostBuffer(name, values, _form(values.reshape(-1)), buffer in written, variable)
        )

    for parameter, argument in zip(kernel.signature.parameters, launch.arguments, strict=True):
        for array in arrays_in(argument):
            if array.nbytes:
                add(array.buffer, parameter.name, array.dtype, array.shape, None)
    kinds = {allocation.variable: allocation.type for allocation in inside(kernel).allocations}
    for name, buffer in launch.variables:
        scope = name.rpartition("::")[0].rpartition("::")[2].partition("<")[0]
        # No host program can name a function's static variable.
        if not (scope and re.search(rf"\b{re.escape(scope)}\s*\(", kernel.source.text)):
            add(buffer, name, numpy_dtype(kinds[name]), (), name)
    return found


def _form(values: NDArray[Any]) -> Literal["same", "count", "listed", "sampled"]:
    bits = values.view(f"u{values.itemsize}")
    if (bits == bits[0]).all():
        return "same"
    if values.itemsize > 2 and values.tobytes() == np.arange(values.size).astype(values.dtype).tobytes():
        return "count"
    return "listed" if values.size <= MOST_LISTED else "sampled"


def numbers(values: NDArray[Any], nan: str, infinity: str) -> list[str]:
    """Each in the fewest digits that give it back."""
    if values.dtype.kind != "f":
        return [str(int(value)) for value in values]
    return [str(value).replace("nan", nan).replace("inf", infinity) for value in values]


def source_text(text: str) -> str:
    """Without the runs of empty lines that stand where host code was."""
    return re.sub(r"\n(?:[ \t]*\n){2,}", "\n\n", text).strip("\n").rstrip()
