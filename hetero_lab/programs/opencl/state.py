"""All that the platform knows about one program."""

from dataclasses import dataclass

from hetero_lab.programs.opencl.commands import Commands
from hetero_lab.programs.opencl.handles import Handles
from hetero_lab.programs.opencl.host_memory import HostMemory
from hetero_lab.programs.opencl.objects import ClDevice, ClEvent, ClMemory, ClObject, ClPlatform
from hetero_lab.programs.opencl.refusals import Refusals
from hetero_lab.programs.opencl.usage import Usage
from hetero_lab.programs.running import RunningProgram


@dataclass(frozen=True)
class Blocked:
    """A call that has done its work, and returns once a user event has let these commands run."""

    awaited: list[ClEvent]
    made: int
    fails_with_them: bool


class ClState:
    def __init__(self, program: RunningProgram) -> None:
        self.program = program
        self.refusals, self.usage = Refusals(program), Usage(program)
        self.commands = Commands(program, lambda error: self.refusals.refused("a queued command", error))
        self.handles = Handles(program, self._destroyed)
        self.host_memory = HostMemory(program, self.commands)
        self.platform = ClPlatform(name="the platform")
        self.blocked: dict[int, Blocked] = {}
        """By thread."""
        self._devices: list[ClDevice] = []
        self._dying: list[tuple[ClObject, list[ClEvent]]] = []
        program.on_end.append(self._end)
        program.on_crash.append(self.refusals.gave_up)

    @property
    def device(self) -> ClDevice:
        """The one that the platform offers now. A notebook may choose another, and keep its contexts."""
        backend = self.program.backend
        if found := next((it for it in self._devices if it.backend == backend), None):
            return found
        made = ClDevice(backend, self.program.lane("new buffers"), name="the device")
        self._devices.append(self.handles.add(made))
        return made

    def _destroyed(self, it: ClObject) -> None:
        if isinstance(it, ClMemory) and not it.parent:
            self.program.free(it.place.allocation, waits=False)
            if not self.commands.holds_back:  # a kernel's arguments would keep its bytes
                it.place.allocation.free(waits=False)
        if it.destructors or (isinstance(it, ClMemory) and it.pages):
            self._dying.append((it, self.commands.unfinished))

    def call_back(self) -> None:
        """At the end of each call."""
        while self.commands.due:
            event, status, (function, data) = self.commands.due.popleft()
            self.program.host.invoke(function, event.handle, status, data)
            self.handles.let_go(event)
        while dying := next((each for each in self._dying if all(it.over for it in each[1])), None):
            self._dying.remove(dying)
            self._bury(dying[0])

    def _bury(self, it: ClObject) -> None:
        if isinstance(it, ClMemory) and it.pages:
            self.host_memory.lift(it.pages, it.nbytes)
            self.program.host.unmap(it.pages, it.nbytes)
        for function, data in reversed(it.destructors):
            self.program.host.invoke(function, it.handle, data)

    def _end(self) -> None:
        self.host_memory.never_awaited()
        if self.program.status:
            self.refusals.gave_up()
        if not any(it.severity == "error" for it in self.program.findings):
            self.usage.at_end(self.handles.live.values(), failed=bool(self.program.status))
