"""Compiled source: its kernels, templates and variables."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, cast

import numpy as np

from hetero_lab import compiler, ir
from hetero_lab.api import output
from hetero_lab.api.definitions import Compilation, Definition, KernelDefinition
from hetero_lab.api.kernel import Kernel, Member
from hetero_lab.api.sources import StrPath, c_text, checked_defines, checked_folders, language_of, read_source
from hetero_lab.api.variables import UnknownName, Variables
from hetero_lab.backends.protocol import CompiledKernel
from hetero_lab.core.diagnostics import CompileError, Diagnostic
from hetero_lab.core.errors import LaunchError
from hetero_lab.core.inside import inside
from hetero_lab.core.source import Source
from hetero_lab.runtime import registry
from hetero_lab.runtime.statics import Statics


class Template(Member):
    """A kernel template. `reduce[256]` or `reduce[np.float32, 256]` gives a kernel."""

    def __getitem__(self, arguments: Any) -> Kernel:
        self._inside.refuse_if_retired()
        key = self._inside.key
        parts = arguments if isinstance(arguments, tuple) else (arguments,)
        spelled = (str(part).lower() if isinstance(part, bool) else c_text(part) for part in parts)
        try:
            return cast(Kernel, self._program[f"{key}<{', '.join(spelled)}>"])
        except CompileError as error:
            if len(parts) < 2 or not all(isinstance(part, int | np.integer | tuple) for part in parts):
                raise
            order = f"if these are launch sizes, they come second: {key}[arguments][grid, block](...)"
            raise CompileError([*error.diagnostics, Diagnostic("note", order)]) from None

    def __call__(self, *arguments: Any, **keywords: Any) -> NoReturn:
        self._inside.refuse_if_retired()
        raise LaunchError(how_to_launch(self))

    def __getattr__(self, name: str) -> NoReturn:
        of_kernels = not name.startswith("_") and hasattr(Kernel, name)
        raise AttributeError(how_to_launch(self) if of_kernels else f"a template has no attribute {name!r}.")

    def __repr__(self) -> str:
        return f"<kernel template {self._inside.key}>"


def how_to_launch(template: Template) -> str:
    key = inside(template).key
    return (
        f"{key} is a template, so give its arguments in brackets first: "
        f'{key}[256](...) stands for {key}<256>, and {key}["float"](...) for {key}<float>.'
    )


class Program(Mapping[str, Any]):
    """Kernels by name: `program["saxpy"]`, or `program["reduce<256>"]` for a template."""

    def __init__(
        self, module: compiler.Module, backend: registry.Choice | None = None, text: str | None = None
    ) -> None:
        if not isinstance(module, compiler.Module):
            raise TypeError("a Program comes from hl.compile(source).")
        text = module.source.text if text is None else text
        statics = Statics(module)
        self._inside = Compilation(module, backend, text, statics, Variables(module, statics))
        templates = (name for name in module.templates if name not in module.kernels)
        self._members: dict[str, Kernel | Template] = {
            **{name: self._kernel(name, kernel) for name, kernel in module.kernels.items()},
            **{name: Template(self, Definition(self._inside, name)) for name in templates},
        }
        self._instances: dict[str, Kernel] = {}

    @property
    def variables(self) -> Variables:
        """Program-scope variables as NumPy arrays, to read and to set."""
        return self._inside.variables

    def __getitem__(self, name: str) -> Any:
        if isinstance(name, str) and name in self._members:
            return self._members[name]
        if isinstance(name, str) and "<" in name and self._has_template(name.partition("<")[0].strip()):
            return self._instance(name)
        close = [key for key in self._members if name in (plain_name(key), key.partition("(")[0])]
        if len(close) == 1:
            return self._members[close[0]]
        listed = ", ".join(map(repr, close or self._members))
        if close:
            raise UnknownName(f"several kernels are called {name}. Choose one of: {listed}.")
        why = [
            f"Note that {it.message}." for it in self._inside.module.diagnostics if "no kernel" in it.message
        ]
        hint = f"It has: {listed}." if listed else " ".join(why[-1:]) or "It has none."
        raise UnknownName(f"the program has no kernel {name!r}. {hint}")

    if not TYPE_CHECKING:  # or mypy would let any attribute pass

        def __getattr__(self, name: str) -> NoReturn:
            # pyopencl's programs have their kernels as attributes.
            hint = f" Write program[{name!r}]." if name in vars(self).get("_members", ()) else ""
            raise AttributeError(f"a program has no attribute {name!r}.{hint}")

    def __iter__(self) -> Iterator[str]:
        return iter(self._members)

    def __len__(self) -> int:
        return len(self._members)

    def __repr__(self) -> str:
        return f"<program with {', '.join(self._members) or 'no kernels'}>"

    def _has_template(self, name: str) -> bool:
        return plain_name(name) in map(plain_name, self._inside.module.templates)

    def _kernel(self, name: str, kernel: ir.Kernel) -> Kernel:
        return Kernel(self, KernelDefinition(self._inside, name, compiled=CompiledKernel(kernel)))

    def _instance(self, name: str) -> Kernel:
        if name not in self._instances:
            instance = self._inside.statics.adopt(compiler.instantiate(self._inside.module, name))
            self._instances[name] = self._kernel(name, instance)
        return self._instances[name]


def plain_name(key: str) -> str:
    """A kernel's name without namespaces or parameter types."""
    return key.partition("(")[0].rpartition("::")[2]


def compile(
    source: StrPath,
    lang: str | None = None,
    defines: Mapping[str, object] | None = None,
    include_dirs: Iterable[StrPath] | StrPath | None = None,
    backend: registry.Choice | None = None,
) -> Program:
    """Compile OpenCL C, CUDA C++ or SYCL, given as text or as a `pathlib.Path`.

    Without `lang`, the source's keywords decide. `#include` reads only `include_dirs`, which by default is
    the file's folder or else the current one. `backend` is where the kernels run if a launch names none.
    """
    folder, suffix = Path.cwd(), ""
    if isinstance(source, os.PathLike):
        folder, suffix, source = Path(source).parent, Path(source).suffix, read_source(Path(source))
    elif not isinstance(source, str):
        raise CompileError(f"the source must be a str or a pathlib.Path, not {type(source).__name__}.")
    elif re.fullmatch(r"[^\n;{}#]+\.(cl|cu|cuh|cpp|c|h)", source):
        raise CompileError(f"{source!r} looks like a file's name, not source. Pass pathlib.Path({source!r}).")
    if backend is not None:
        registry.check(backend)
    macros = checked_defines({} if defines is None else defines)
    folders = checked_folders(folder if include_dirs is None else include_dirs)
    module = compiler.compile_source(Source(source, language_of(source, lang, suffix), macros, folders))
    output.sink.compiled(module.diagnostics)
    return Program(module, backend)
