"""A kernel that Python can launch."""

import inspect
import keyword
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NoReturn, cast

from hetero_lab.api import output
from hetero_lab.api.run import KernelError, Run
from hetero_lab.backends.protocol import CompiledKernel
from hetero_lab.core.errors import LaunchError
from hetero_lab.core.signature import Signature
from hetero_lab.runtime import registry
from hetero_lab.runtime.launching import HARDWARE_LANGUAGES, Prepared, check_language, execute, prepare
from hetero_lab.runtime.memory import Resident
from hetero_lab.runtime.options import options_from, whole
from hetero_lab.runtime.record import Record

if TYPE_CHECKING:
    from hetero_lab.api.benchmark import Benchmark
    from hetero_lab.api.program import Program


class Member:
    """Something that a program defines, and that a notebook may retire."""

    def __init__(self, program: "Program", key: str) -> None:
        self._program = program
        self._key = key
        self._retired = ""

    @property
    def program(self) -> "Program":
        """What it was compiled with: the other kernels, and the `variables`."""
        return self._program

    @property
    def source(self) -> str:
        """The text that it was compiled from."""
        return self._program._text

    def _refuse_if_retired(self) -> None:
        if reason := self._retired or self._program._retired:
            raise LaunchError(f"{self._key} is out of date, because {reason}")

    # Brackets would otherwise make Python treat it as an endless sequence.
    __iter__ = None


class Kernel(Member):
    """Call it with the kernel's arguments and then the sizes, in any of three ways:

        kernel(x, y, n, global_size=1024, local_size=64)
        kernel(x, y, n, grid=16, block=64)
        kernel[16, 64](x, y, n)

    Arrays are updated in place, and the call gives a Run. More keywords:

        backend         "sim", "sim:MODEL", "opencl", "cuda", "dpcpp", or what hl.device gives
        shared_bytes    the size of CUDA's `extern __shared__` memory
        global_offset   where OpenCL's global ids start
        max_steps       how long the simulator waits for a loop to end
        schedule, seed  "shuffled" or "contended" runs the warps in another legal order
        allow_races     the name of an array whose races are meant, or a list of names
        timeout         seconds to wait for hardware
        snapshot        True copies device arrays back from hardware, so that the Run can be simulated
        raise_on_error  False gives the Run and the results even if the kernel is faulty
    """

    def __init__(self, program: "Program", key: str, compiled: CompiledKernel) -> None:
        super().__init__(program, key)
        self._compiled = compiled
        # These two are what `kernel?` and Shift-Tab show.
        self.__doc__ = str(compiled.signature)
        self.__signature__ = _python_signature(compiled.signature)

    def __call__(
        self, *arguments: Any, raise_on_error: bool = True, snapshot: bool = False, **keywords: Any
    ) -> Run:
        prepared = self._prepare(arguments, keywords, others=("raise_on_error", "snapshot"))
        if prepared.residents:
            from hetero_lab.api.queue import launch_and_wait

            return launch_and_wait(prepared, raise_on_error, snapshot)
        return finish(prepared, execute(prepared), raise_on_error)

    def benchmark(
        self,
        *arguments: Any,
        repeats: int | None = None,
        warmup: int | None = None,
        raise_on_error: bool = True,
        **keywords: Any,
    ) -> "Benchmark":
        """Warm up, repeat a launch on the same inputs, and give its median time and spread. No array changes.

        `repeats` and `warmup` count runs. By default there are as many as fit in 0.5 s and 0.1 s.
        """
        from hetero_lab.api.benchmark import benchmark

        return benchmark(self, arguments, keywords, repeats, warmup, raise_on_error)

    def estimate(self, *arguments: Any, raise_on_error: bool = True, **keywords: Any) -> Run:
        """Model a launch of any size in a second or two, from a sample of its groups. No array changes.

        The counters are scaled up from the sample, and the findings cover the sample alone.
        """
        from hetero_lab.api.estimate import estimate

        return estimate(self, arguments, keywords, raise_on_error)

    def host_code(self, *arguments: Any, **keywords: Any) -> str:
        """A complete program that does this launch: Python with pyopencl, or a .cu file. Nothing is run."""
        from hetero_lab.api.device_array import fetched
        from hetero_lab.host_code import host_program
        from hetero_lab.views.launches.host_code import HostCode

        # The program is for any device, and can be written on a machine that has none.
        prepared = fetched(self._prepare(arguments, {**keywords, "backend": "sim"}))
        return HostCode(*host_program(prepared.kernel, prepared.launch))

    def __getitem__(self, configuration: Any) -> Callable[..., Run]:
        return _Configured(self, _from_brackets(self._key, configuration))

    def __repr__(self) -> str:
        state = "out-of-date " if self._retired or self._program._retired else ""
        return f"<{state}kernel {self._compiled.signature}>"

    def _prepare(
        self,
        arguments: Sequence[object],
        keywords: Mapping[str, Any],
        backend: registry.Choice | None = None,
        others: Sequence[str] = (),
    ) -> Prepared:
        """`backend` is used where the keywords name none. `others` are the caller's own keywords."""
        self._refuse_if_retired()
        keywords = dict(keywords)
        held = (argument._backend for argument in arguments if isinstance(argument, Resident))
        choices = (keywords.pop("backend", None), backend, *held, self._program._backend, registry.default())
        choice = next(choice for choice in choices if choice is not None)
        options = options_from(keywords, self._compiled.signature, ("backend", *others))
        # These are known without the device, which may be missing too.
        if (family := registry.family(choice)) in HARDWARE_LANGUAGES:
            check_language(self._compiled.signature, family, HARDWARE_LANGUAGES[family])
        variables = self._program.variables._used_by(self._compiled)
        return prepare(self._compiled, arguments, options, registry.resolve(choice), variables)


def finish(prepared: Prepared, record: Record, raise_on_error: bool = True) -> Run:
    """Show what the kernel printed, and either raise its errors or give the caller its results."""
    run = report(record, raise_on_error)
    prepared.write_back()
    return run


def report(record: Record, raise_on_error: bool) -> Run:
    run = Run([record])
    output.sink.printed(run.stdout)
    if raise_on_error and run.findings:
        if record.result._errors:
            raise KernelError(run)
        output.sink.warned(run)
    return run


class _Configured:
    """`kernel[grid, block]`, waiting for its arguments."""

    def __init__(self, kernel: Kernel, sizes: dict[str, Any]) -> None:
        self._kernel = kernel
        self._sizes = sizes

    def __call__(self, *arguments: Any, **keywords: Any) -> Run:
        kernel, keywords = unbracketed(self, keywords)
        return cast(Kernel, kernel)(*arguments, **keywords)

    def __getattr__(self, name: str) -> NoReturn:
        if name in ("estimate", "benchmark", "host_code"):
            sizes = ", ".join(f"{key}={value}" for key, value in self._sizes.items())
            raise AttributeError(
                f"{name} takes its sizes as keywords: {self._kernel._key}.{name}(..., {sizes})."
            )
        raise AttributeError(f"a kernel with its sizes in brackets has no {name!r}. Call it to launch it.")

    def __repr__(self) -> str:
        return f"<{self._kernel._key} with {self._sizes}: call it with its arguments to launch it>"


def unbracketed(kernel: Any, keywords: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
    """`kernel[grid, block]` as the kernel, with those sizes among the keywords. Anything else as it is."""
    if not isinstance(kernel, _Configured):
        return kernel, dict(keywords)
    if twice := sorted(keywords.keys() & {*kernel._sizes, "global_size", "local_size"}):
        raise LaunchError(f"the brackets already give the sizes, so leave out {twice[0]}=.")
    return kernel._kernel, {**kernel._sizes, **keywords}


def _from_brackets(name: str, configuration: Any) -> dict[str, Any]:
    if not isinstance(configuration, tuple) or not 2 <= len(configuration) <= 4:
        raise LaunchError(f"the brackets take a grid and a block, as in {name}[16, 64](...).")
    grid, block, *rest = configuration
    if rest and rest[0] is not None and whole(rest[0]) != 0:
        raise LaunchError(
            "as in Numba, the third value in the brackets is a stream, which must be 0 here, and the fourth "
            f"is the bytes of shared memory: {name}[grid, block, 0, shared_bytes](...)."
        )
    return {"grid": grid, "block": block, **({"shared_bytes": rest[1]} if rest[1:] else {})}


class _Verbatim(str):
    def __repr__(self) -> str:
        return str(self)


def python_name(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) else name


def _python_signature(signature: Signature) -> inspect.Signature:
    parameters: dict[str, inspect.Parameter] = {}
    for position, parameter in enumerate(signature.parameters):
        name = python_name(parameter.name)
        if not name.isidentifier() or name in parameters:
            name = f"_{position}"
        annotation = _Verbatim(parameter.type.name)
        parameters[name] = inspect.Parameter(name, inspect.Parameter.POSITIONAL_ONLY, annotation=annotation)
    for name in ("grid", "block") if signature.language == "cuda" else ("global_size", "local_size"):
        parameters.setdefault(name, inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None))
    parameters.setdefault("keywords", inspect.Parameter("keywords", inspect.Parameter.VAR_KEYWORD))
    return inspect.Signature(list(parameters.values()))
