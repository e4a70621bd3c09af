"""How the package reaches what lies behind a public object, without showing it to users.

A public class keeps all that other layers need of it in one typed record, `_inside`. That is the only
underscored name which is read from outside its class, and only here.
"""

from typing import Protocol, TypeVar

T_co = TypeVar("T_co", covariant=True)


class Public(Protocol[T_co]):
    @property
    def _inside(self) -> T_co: ...


def inside(public: Public[T_co]) -> T_co:
    return public._inside  # noqa: SLF001
