"""One call of a built-in, and the table that says how to expand it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from hetero_lab.compiler.builtins.mangling import parameter_codes
from hetero_lab.ir import Operand, Type
from hetero_lab.ir.builder import Builder, Operands


class Unsupported(Exception):
    """The built-in is known, but this use of it cannot be run. The message is for the kernel's author."""


@dataclass(frozen=True)
class Call:
    builder: Builder
    symbol: str
    name: str
    arguments: Sequence[Operands]
    result: tuple[Type, ...]
    """One type for each component, and none for void."""

    @cached_property
    def parameters(self) -> list[tuple[str, int]]:
        """For each parameter (or what it points to), its scalar's mangled name and its component count."""
        return parameter_codes(self.symbol)

    def signed(self, parameter: int = 0) -> bool:
        return self.parameters[parameter][0] in ("c", "a", "s", "i", "l")

    @property
    def scalars(self) -> Operands:
        """The arguments of a function that takes no vectors."""
        return tuple(argument[0] for argument in self.arguments)

    def components(self, count: int | None = None) -> list[Operands]:
        """The first `count` arguments, component by component. A scalar beside a vector is repeated."""
        arguments = self.arguments[:count]
        width = max(map(len, arguments))
        return [tuple(argument[i % len(argument)] for argument in arguments) for i in range(width)]


Expansion = Callable[[Call], Operand | Sequence[Operand] | None]
EXPANSIONS: dict[str, Expansion] = {}


E = TypeVar("E", bound=Expansion)


def builtin(names: str | Iterable[str]) -> Callable[[E], E]:
    """Registers the expansion of the functions with these names, which may be one string with spaces."""

    def register(expansion: E) -> E:
        EXPANSIONS.update(dict.fromkeys(names.split() if isinstance(names, str) else names, expansion))
        return expansion

    return register


Component = Callable[..., Operand]


def componentwise(names: str | Iterable[str]) -> Callable[[Component], Component]:
    """Registers `function(call, *scalars)`, which gives one component of the result."""

    def register(function: Component) -> Component:
        builtin(names)(lambda call: [function(call, *scalars) for scalars in call.components()])
        return function

    return register
