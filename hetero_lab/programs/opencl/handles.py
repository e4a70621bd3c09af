"""Gives objects their handles, and counts their references."""

from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from hetero_lab.programs.mistakes import lifetimes
from hetero_lab.programs.opencl.answers import u64
from hetero_lab.programs.opencl.constants import Status
from hetero_lab.programs.opencl.names import variable_at
from hetero_lab.programs.opencl.objects import ClDevice, ClError, ClEvent, ClMemory, ClObject
from hetero_lab.programs.running import RunningProgram
from hetero_lab.runtime.history import CallSite

Kind = TypeVar("Kind", bound=ClObject)

_AT_ONCE = 8192
_REMEMBERED = 10_000


@dataclass(frozen=True)
class _Gone:
    name: str
    made: CallSite
    released: CallSite


def _gone(it: ClObject) -> _Gone:
    return _Gone(it.name, it.made, it.released)


def noun_of(it: ClObject) -> str:
    return "image" if isinstance(it, ClMemory) and it.image else it.noun


def _a(noun: str) -> str:
    return f"an {noun}" if noun[0] in "aeiou" else f"a {noun}"


class Handles:
    """A handle is a word of the host's memory that points to the loader's table. None is given twice."""

    def __init__(self, program: RunningProgram, destroyed: Callable[[ClObject], None]) -> None:
        self.dispatch = 0
        self.live: dict[int, ClObject] = {}
        self._program, self._destroyed = program, destroyed
        self._unused: list[int] = []
        self._gone: OrderedDict[int, _Gone] = OrderedDict()

    def add(self, made: Kind) -> Kind:
        if not self._unused:
            if not (first := self._program.host.map(8 * _AT_ONCE)):
                raise ClError(Status.OUT_OF_HOST_MEMORY, "the program has no memory left")
            self._program.host.write(first, u64(self.dispatch) * _AT_ONCE)
            self._unused = list(range(first + 8 * (_AT_ONCE - 1), first - 8, -8))
        made.handle, made.made = self._unused.pop(), self._program.site
        if not made.name:
            variable = "" if isinstance(made, ClEvent) else variable_at(self._program)
            made.name = variable or f"the {noun_of(made)}"
        self.live[made.handle] = made
        for held in filter(None, made.holds):
            held.holders += 1
        return made

    def find(self, handle: int, kind: type[Kind], status: Status | None = None) -> Kind:
        found, status = self.live.get(handle), status or kind.invalid
        if isinstance(found, kind):
            return found
        if found:
            raise ClError(status, f"it takes {_a(kind.noun)}, but {found.name} is {_a(noun_of(found))}")
        if gone := self._gone.get(handle):
            late = lifetimes.use_after_free(
                gone.name, "the call uses", self._program.site, gone.made, gone.released
            )
            raise ClError(status, f"{gone.name} has been released", finding=late)
        if not handle:
            raise ClError(status, f"the {kind.noun} is NULL", follows=True)
        hint = " A kernel cannot take the host's own memory: make a buffer with clCreateBuffer."
        why = f"{handle:#x} is no {kind.noun}"
        raise ClError(status, why, "Is that variable set before this line?" + hint * (kind is ClMemory))

    def retain(self, handle: int, kind: type[ClObject]) -> None:
        found = self.find(handle, kind)
        found.references += not _is_root(found)

    def release(self, handle: int, kind: type[ClObject]) -> None:
        gone = self._gone.get(handle)
        found = None if gone else self.find(handle, kind)
        if found is None or not found.references:
            gone = gone or _gone(self.live[handle])
            twice = lifetimes.double_free(gone.name, self._program.site, gone.made, gone.released)
            raise ClError(kind.invalid, f"{gone.name} has been released", finding=twice)
        found.references -= not _is_root(found)
        if not found.references:
            found.released = self._program.site
            self._end_if_unused(found)

    def _end_if_unused(self, it: ClObject) -> None:
        if it.references or it.holders:
            return
        del self.live[it.handle]
        self._gone[it.handle] = _gone(it)
        if len(self._gone) > _REMEMBERED:
            self._gone.popitem(last=False)
        self._destroyed(it)
        for held in filter(None, it.holds):
            self.let_go(held)

    def let_go(self, held: ClObject) -> None:
        held.holders -= 1
        self._end_if_unused(held)


def _is_root(it: ClObject) -> bool:
    return isinstance(it, ClDevice) and it.parent is None
