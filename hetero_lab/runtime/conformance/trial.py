"""Launches the suite's kernels on a backend, and holds each Result to the protocol."""

import functools
import math
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hetero_lab import compiler
from hetero_lab.backends.protocol import Backend, CompiledKernel
from hetero_lab.core.languages import SUFFIXES
from hetero_lab.core.result import Result, errors_in
from hetero_lab.core.source import Language, Source
from hetero_lab.runtime.launching import prepare
from hetero_lab.runtime.options import LaunchOptions

Defines = tuple[tuple[str, str], ...]


def require(condition: object, complaint: str) -> None:
    """Unlike `assert`, it also works under `python -O`."""
    if not condition:
        raise AssertionError(complaint)


def require_equal(what: str, found: NDArray[Any], expected: ArrayLike) -> None:
    wanted = np.broadcast_to(expected, found.shape)
    if (wrong := np.flatnonzero(found != wanted)).size:
        at = wrong[0]
        raise AssertionError(
            f"{what} is wrong in {wrong.size} of {found.size} places: "
            f"element {at} is {found.flat[at]}, not {wanted.flat[at]}"
        )


@functools.cache
def _module(language: Language, file: str, defines: Defines) -> compiler.Module:
    """Each optional feature has its own file, since a driver that lacks one refuses the whole source."""
    folder = files(__package__) / "kernels"
    text = (folder / f"{file}{SUFFIXES[language]}").read_text("utf-8")
    headers = (("answer.h", (folder / "answer.h").read_text("utf-8")),)
    return compiler.compile_source(Source(text, language, defines, headers=headers))


@functools.cache
def _kernel(language: Language, file: str, defines: Defines, name: str) -> CompiledKernel:
    module = _module(language, file, defines)
    return CompiledKernel(module.kernels.get(name) or compiler.instantiate(module, name))


class BackendTrial:
    def __init__(self, backend: Backend, language: Language) -> None:
        self.backend, self.language = backend, language

    def launch(
        self,
        name: str,
        *arguments: object,
        file: str = "basic",
        defines: Defines = (),
        variables: Mapping[str, NDArray[Any]] | None = None,
        **sizes: Any,
    ) -> Result:
        """One work-item, unless sizes are given."""
        kernel = _kernel(self.language, file, defines, name)
        prepared = prepare(
            kernel, arguments, LaunchOptions(**{"grid": 1, "block": 1, **sizes}), self.backend, variables
        )
        result = self.backend.launch(kernel, prepared.launch, _progress)
        self._check(result)
        prepared.write_back()
        return result

    def _check(self, result: Result) -> None:
        require(isinstance(result, Result), f"launch must return a Result, not {result!r}")
        require(
            result.backend == self.backend.name,
            f"Result.backend is {result.backend!r}, not the backend's name",
        )
        require(isinstance(result.device, str) and result.device, "Result.device must name the device")
        require(isinstance(result.stdout, str), f"Result.stdout must be text, not {result.stdout!r}")
        for field in ("seconds", "transfer_seconds"):
            value = getattr(result, field)
            require(
                value is None or 0 <= value < math.inf,
                f"Result.{field} must be a time or None, not {value!r}",
            )
        require(
            not result.measured or result.seconds is not None, "Result.measured is set, but there is no time"
        )
        errors = errors_in(result)
        require(not errors, f"a correct kernel got the finding: {errors[0] if errors else ''}")
        counted = result.counters is None or result.counters.instructions
        require(counted, "a backend that does not count must give counters=None, not zeros")


def _progress(share: float | None, words: str) -> None:
    require(share is None or 0 <= share <= 1, f"progress takes a share from 0 to 1 or None, not {share!r}")
    require(isinstance(words, str), f"progress takes a few words, not {words!r}")
