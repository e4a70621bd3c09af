"""Turns the words of a call into the parameters of the Python function with its name.

A parameter's annotation says what its word is: a handle of some class, an `int` of 64 bits, a `Uint` or an
`Int` of 32, or the three words of a `WaitList`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from types import NoneType
from typing import Annotated, Any, TypeVar, get_args, get_type_hints

import numpy as np

from hetero_lab.programs.mistakes.sizes import Size
from hetero_lab.programs.opencl.answers import Answers, u32, u64
from hetero_lab.programs.opencl.constants import CommandType, Status
from hetero_lab.programs.opencl.handles import Kind
from hetero_lab.programs.opencl.names import argument_text
from hetero_lab.programs.opencl.objects import ClChild, ClError, ClEvent, ClObject, ClQueue, require
from hetero_lab.programs.opencl.state import ClState

Uint = Annotated[int, "cl_uint"]
Int = Annotated[int, "cl_int"]
Handler = TypeVar("Handler", bound=Callable[..., object])

_MOST_LISTED = 1 << 20


@dataclass(frozen=True)
class WaitList:
    """The last three parameters of most clEnqueue functions."""

    events: list[ClEvent]
    address: int
    """Where the new event goes, or 0."""


@dataclass
class ClCall:
    state: ClState
    name: str
    awaited: list[ClEvent] = field(default_factory=list)
    """The call returns when these are over."""
    fails_with_them: bool = True

    def __post_init__(self) -> None:
        self.program, self.handles = self.state.program, self.state.handles

    def text(self, position: int) -> str:
        return argument_text(self.program, self.name, position)

    def size(self, position: int, nbytes: int) -> Size:
        return self.state.usage.size(self.text(position), nbytes)

    def read(self, address: int, nbytes: int, what: str) -> bytes:
        require(address, f"{what} is NULL")
        return self.state.host_memory.read(address, nbytes).tobytes()

    def words(self, address: int, count: int, what: str) -> list[int]:
        require(count <= _MOST_LISTED, f"{what} cannot have {count:,} entries")
        return [int(word) for word in np.frombuffer(self.read(address, 8 * count, what), np.uint64)]

    def string(self, address: int) -> str:
        return self.program.host.string(address).decode(errors="replace") if address else ""

    def put(self, address: int, data: bytes) -> None:
        """A result that the caller may not want."""
        if address and data:
            self.program.host.write(address, data)

    def tell(self, value: bytes, room: int, address: int, size: int) -> None:
        """The answer to a query."""
        if address and room < len(value):
            why = f"the answer takes {len(value):,} bytes, and there is room for {room:,}"
            raise ClError(
                Status.INVALID_VALUE, why, "Ask for its size first, with NULL for the value.", probe=True
            )
        self.put(address, value)
        self.put(size, u64(len(value)))

    def listed(self, kind: type[Kind], count: int, address: int, status: Status | None = None) -> list[Kind]:
        if bool(count) != bool(address):
            given = "a list of them" if address else "NULL for their list"
            raise ClError(
                status or Status.INVALID_VALUE, f"its count of {kind.noun}s is {count}, but it got {given}"
            )
        handles = self.words(address, count, "the list") if count else ()
        return [self.handles.find(handle, kind, status) for handle in handles]

    def hand_over(
        self, made: Callable[[], Sequence[ClObject]], count: int, room: int, to: int, at: int
    ) -> None:
        """As the functions do that fill an array of `room` handles `to`, and store their `count` `at`."""
        if to:
            require(room >= count, f"there are {count} of them, and room for {room}")
            self.put(to, u64(*(it.handle for it in made())))
        self.put(at, u32(count))

    def properties(self, address: int, known: Sequence[int], status: Status) -> dict[int, int]:
        """A list of names and values that ends with 0."""
        found: dict[int, int] = {}
        while address and (name := self.words(address, 1, "properties")[0]):
            require(name in known, f"the platform has no property {name:#x}", status)
            require(name not in found, f"the property {name:#x} is given twice", status)
            found[name], address = self.words(address + 8, 1, "properties")[0], address + 16
        return found

    def event(self, queue: ClQueue, command: CommandType, waits: WaitList, *used: ClChild) -> ClEvent:
        for it in (*used, *waits.events):
            why = f"{it.name} and {queue.name} belong to different contexts"
            require(it.context is queue.context, why, Status.INVALID_CONTEXT)
        return ClEvent(queue.context, queue, command, waits=waits.events, made=self.program.site)

    def enqueue(self, event: ClEvent, waits: WaitList, blocking: int = False, barrier: bool = False) -> None:
        self.state.commands.enqueue(event, barrier)
        if waits.address:
            self.put(waits.address, u64(self.handles.add(event).handle))
        self.awaited += [event] * bool(blocking)


def as_given(properties: dict[int, int], address: int) -> tuple[int, ...]:
    return (*(word for pair in properties.items() for word in pair), 0) if address else ()


_Decoder = Callable[[ClCall, Sequence[int]], object]


def _waits(call: ClCall, words: Sequence[int]) -> WaitList:
    events = call.listed(ClEvent, words[0] % 2**32, words[1], Status.INVALID_EVENT_WAIT_LIST)
    return WaitList(events, words[2])


def _decoder(annotation: Any) -> tuple[int, _Decoder]:
    """With the number of words that it takes."""
    if annotation is WaitList:
        return 3, _waits
    if annotation is int:
        return 1, lambda call, words: words[0]
    if annotation in (Uint, Int):
        least = -(2**31) * (annotation == Int)
        return 1, lambda call, words: (words[0] - least) % 2**32 + least
    if NoneType in get_args(annotation):
        kind = get_args(annotation)[0]
        return 1, lambda call, words: call.handles.find(words[0], kind) if words[0] else None
    return 1, lambda call, words: call.handles.find(words[0], annotation)


class ApiFunction:
    def __init__(self, handler: Callable[..., Any]) -> None:
        hints = get_type_hints(handler, include_extras=True)
        self._handler, self._gives = handler, hints.pop("return")
        self._decoders = [_decoder(annotation) for annotation in list(hints.values())[1:]]
        self.makes = self._gives not in (NoneType, bytes, Answers)
        """Whether its status goes to its last parameter."""
        self.asks = self._gives in (bytes, Answers)
        more = self.makes + 3 * self.asks + (self._gives == Answers)
        self.word_count = sum(count for count, _ in self._decoders) + more

    def __call__(self, call: ClCall, words: Sequence[int]) -> int:
        """What it made: a handle or an address."""
        values = []
        for count, decode in self._decoders:
            values.append(decode(call, words))
            words = words[count:]
        result = self._handler(call, *values)
        if isinstance(result, dict):
            result, words = answer(result, words[0] % 2**32), words[1:]
        if isinstance(result, bytes):
            call.tell(result, *words[:3])
            return 0
        return result.handle if isinstance(result, ClObject) else int(result or 0)


def answer(answers: Answers, name: int) -> bytes:
    if name not in answers:
        raise ClError(Status.INVALID_VALUE, f"it has no answer to {name:#x}", probe=True)
    return answers[name]


FUNCTIONS: dict[str, ApiFunction] = {}


def function(handler: Handler, name: str = "") -> Handler:
    """One that returns `bytes` or `Answers` is a query, whose last parameters are handled here."""
    FUNCTIONS[name or handler.__name__] = ApiFunction(handler)
    return handler


def counted(kind: type[ClObject], suffix: str) -> None:
    """Adds clRetain... and clRelease..."""

    def retain(call: ClCall, handle: int) -> None:
        call.handles.retain(handle, kind)

    def release(call: ClCall, handle: int) -> None:
        call.handles.release(handle, kind)

    function(retain, f"clRetain{suffix}")
    function(release, f"clRelease{suffix}")
