"""LLVM's types, laid out as on both of our targets."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

from hetero_lab import ir
from hetero_lab.compiler.refusal import Refusal

Leaf = tuple[int, ir.Type]
"""A scalar within a value, and its offset in bytes."""

_MOST_LEAVES = 1 << 16


@dataclass(frozen=True, eq=False)
class Shape:
    text: str
    kind: Literal["void", "scalar", "bytes", "vector", "array", "struct"]
    """An integer of a width that the IR lacks is held as its bytes."""
    size: int = 0
    """With padding, as between the elements of an array."""
    align: int = 1
    scalar: ir.Type | None = None
    parts: tuple[Shape, ...] = ()
    """A struct's fields, or the one element type of anything else."""
    count: int = 0
    offsets: tuple[int, ...] = ()

    def member(self, index: int) -> tuple[int, Shape]:
        """The byte offset and type of a field or element."""
        if self.kind == "struct":
            return self.offsets[index], self.parts[index]
        return index * self.parts[0].size, self.parts[0]

    @cached_property
    def leaves(self) -> tuple[Leaf, ...]:
        if self.scalar:
            return ((0, self.scalar),)
        if self.count > _MOST_LEAVES:
            raise Refusal(f"a value of {self.size:,} bytes is too large to copy; pass a pointer to it")
        members = map(self.member, range(self.count))
        return tuple((start + offset, kind) for start, part in members for offset, kind in part.leaves)

    @cached_property
    def types(self) -> tuple[ir.Type, ...]:
        return tuple(kind for _, kind in self.leaves)


def round_up(size: int, align: int) -> int:
    return -(-size // align) * align


def power_of_two_above(size: int) -> int:
    return 1 << (size - 1).bit_length()


def scalar(text: str, kind: ir.Type) -> Shape:
    return Shape(text, "scalar", kind.size, kind.size, kind)


VOID = Shape("void", "void")
SIMPLE = {
    "void": VOID,
    "label": VOID,
    "metadata": VOID,
    "opaque": VOID,
    **{
        text: scalar(text, kind)
        for text, kind in {
            **{kind.value: kind for kind in ir.Type if kind.value[0] == "i"},
            "half": ir.Type.F16,
            "float": ir.Type.F32,
            "double": ir.Type.F64,
            "ptr": ir.Type.PTR,
        }.items()
    },
}


@lru_cache(maxsize=64)
def odd_integer(bits: int) -> Shape:
    if bits % 8:
        raise Refusal(f"integers of {bits} bits are not supported")
    align = min(power_of_two_above(bits // 8), 16)
    return Shape(f"i{bits}", "bytes", round_up(bits // 8, align), align, None, (SIMPLE["i8"],), bits // 8)


@lru_cache(maxsize=256)
def vector(count: int, element: Shape) -> Shape:
    size = power_of_two_above(count * element.size)
    return Shape(f"<{count} x {element.text}>", "vector", size, size, None, (element,), count)


@lru_cache(maxsize=256)
def array(count: int, element: Shape) -> Shape:
    text = f"[{count} x {element.text}]"
    return Shape(text, "array", count * element.size, element.align, None, (element,), count)


def struct(fields: tuple[Shape, ...], packed: bool) -> Shape:
    offsets, end = [], 0
    for field in fields:
        offsets.append(end if packed else round_up(end, field.align))
        end = offsets[-1] + field.size
    align = 1 if packed else max((field.align for field in fields), default=1)
    text = f"{{ {', '.join(field.text for field in fields)} }}"
    text = f"<{text}>" if packed else text
    return Shape(text, "struct", round_up(end, align), align, None, fields, len(fields), tuple(offsets))
