"""From a call to a Record: check everything, copy the arrays, run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from numpy.typing import NDArray

from hetero_lab.backends.protocol import Backend, CompiledKernel, Progress
from hetero_lab.core.errors import LaunchError, interruptible
from hetero_lab.core.languages import TITLES
from hetero_lab.core.launch import Directions, Launch
from hetero_lab.core.signature import Signature
from hetero_lab.runtime import sizes
from hetero_lab.runtime.arguments import bind, relocate
from hetero_lab.runtime.memory import Memory, Resident
from hetero_lab.runtime.options import LaunchOptions, checked
from hetero_lab.runtime.progress import watching
from hetero_lab.runtime.record import Record, model_of
from hetero_lab.runtime.snapshots import STORE

HARDWARE_LANGUAGES = {"opencl": ("opencl",), "cuda": ("cuda", "sycl"), "dpcpp": ("sycl",)}


@dataclass(frozen=True)
class Prepared:
    """A checked launch that holds copies of the caller's arrays."""

    kernel: CompiledKernel
    backend: Backend
    launch: Launch
    _memory: Memory

    @property
    def residents(self) -> dict[int, Resident]:
        """Device arrays, by the index of the buffer that was left empty for each."""
        return self._memory.residents

    def write_back(self) -> None:
        self._memory.write_back()


def check_language(signature: Signature, backend: str, languages: Sequence[str]) -> None:
    if signature.language not in languages:
        others = (name for name, taken in HARDWARE_LANGUAGES.items() if signature.language in taken)
        raise LaunchError(
            f"{signature.name} is {TITLES[signature.language]}, which the backend {backend} "
            f"""does not take. Use {" or ".join(f'backend="{name}"' for name in ("sim", *others))}."""
        )


def prepare(
    kernel: CompiledKernel,
    arguments: Sequence[object],
    options: LaunchOptions,
    backend: Backend,
    variables: Mapping[str, NDArray[Any]] | None = None,
) -> Prepared:
    """`variables` holds the program-scope variables whose values Python keeps."""
    signature = kernel.signature
    check_language(signature, backend.name, backend.languages)
    memory = Memory()
    bound = bind(signature, arguments, memory)
    geometry = sizes.geometry(signature, options, backend.limits)
    options = checked(options, signature.language)
    slots = {name: memory.add(name, array).buffer for name, array in (variables or {}).items()}
    placed = memory.place(backend.limits.max_bytes)
    launch = Launch(
        geometry=geometry,
        arguments=tuple(relocate(argument, placed) for argument in bound),
        buffers=tuple(memory.buffers),
        variables=tuple((name, placed[slot].buffer) for name, slot in slots.items()),
        shared_bytes=options.shared_bytes,
        max_steps=options.max_steps,
        schedule=options.schedule,
        seed=options.seed,
        allow_races=tuple(options.allow_races),
        timeout=options.timeout,
    )
    return Prepared(kernel, backend, launch, memory)


def execute(prepared: Prepared, progress: Progress | None = None) -> Record:
    """Run on the copies. The caller's arrays change only at `prepared.write_back()`."""
    kernel, backend, launch = prepared.kernel, prepared.backend, prepared.launch
    snapshot = STORE.keep(launch)
    if model_of(backend):
        launch = replace(launch, _inside=Directions(kept=snapshot.peek()))
    with (
        interruptible(f"{kernel.signature.name} was stopped. Its arrays are unchanged."),
        watching(f"{kernel.signature.name} on {backend.name}") as meter,
    ):
        result = backend.launch(kernel, launch, progress or meter)
    return Record(kernel, launch.geometry, result, snapshot, model_of(backend))
