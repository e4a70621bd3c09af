"""A kernel that takes a name which meant something else, such as Python's `sum` or an imported module."""

import builtins
import copy
from dataclasses import dataclass
from functools import cache
from types import ModuleType
from typing import Any, cast

import numpy as np

from hetero_lab.api.kernel import Kernel, Member
from hetero_lab.core.errors import LaunchError
from hetero_lab.core.inside import inside
from hetero_lab.runtime.memory import Resident
from hetero_lab.runtime.options import OPTION_NAMES


@dataclass(frozen=True)
class Hidden:
    name: str
    value: Any

    @property
    def built_in(self) -> bool:
        # IPython puts an `open` of its own in place of Python's.
        return callable(self.value) and (self.value is vars(builtins).get(self.name) or self.name == "open")

    def __str__(self) -> str:
        name = self.name
        if self.built_in:
            return (
                f"the kernel {name} takes the name of Python's {name}. A call with no launch sizes, "
                "on ordinary values, still goes to Python's. To be safe, rename the kernel "
                f"and run `del {name}`"
            )
        again = f"import {name}" if isinstance(self.value, ModuleType) else f"set {name}"
        return (
            f"the kernel {name} replaces your {type(self.value).__name__} {name}. "
            f"To have both, rename the kernel and {again} again"
        )


class _Shadow(Member):
    """Mixed into a kernel or a template. What is plainly not meant for it goes to what it hides."""

    _hidden: Hidden

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        sized = bool(keywords.keys() & OPTION_NAMES)
        # With an array and something more, it may be a launch whose sizes were forgotten.
        alone = len(arguments) == 1 and not (isinstance(self, Kernel) and _takes_one(self))
        launch = sized or (not alone and any(isinstance(it, np.ndarray | Resident) for it in arguments))
        if self._hidden.built_in and not launch:
            return self._hidden.value(*arguments, **keywords)
        try:
            return super().__call__(*arguments, **keywords)  # type: ignore[misc]
        except LaunchError as error:
            if sized:
                raise
            raise LaunchError(f"{error}\nNote that {self._hidden}.") from None

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        hidden = self._hidden
        if not hasattr(hidden.value, name):
            return getattr(super(), "__getattr__", super().__getattribute__)(name)
        if hidden.built_in or isinstance(hidden.value, ModuleType):
            return getattr(hidden.value, name)
        raise AttributeError(f"a kernel has no {name}. Note that {hidden}.")

    def __instancecheck__(self, value: object) -> bool:
        return isinstance(value, self._hidden.value)


def _takes_one(kernel: Kernel) -> bool:
    return len(inside(kernel).compiled.signature.parameters) == 1


@cache
def _shadow_class(kind: type) -> type[Any]:
    return type(kind.__name__, (_Shadow, kind), {"__doc__": kind.__doc__})


def hidden_by(name: str, namespace: dict[str, Any]) -> Hidden | None:
    """What a kernel of this name would hide, or an earlier version of it did."""
    if name not in namespace:
        return Hidden(name, vars(builtins)[name]) if name in vars(builtins) else None
    if isinstance(held := namespace[name], Member):
        return cast(Hidden, vars(held)["_hidden"]) if isinstance(held, _Shadow) else None
    return Hidden(name, held)


def bind(name: str, member: Member, namespace: dict[str, Any]) -> None:
    if hidden := hidden_by(name, namespace):
        kind: type = type(member)
        member = copy.copy(member)
        member.__class__ = _shadow_class(kind)
        vars(member)["_hidden"] = hidden
    namespace[name] = member
