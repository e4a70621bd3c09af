"""Runs a teacher's problem.py, to turn a case's sizes into inputs and expected outputs."""

import hashlib
import inspect
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hetero_lab.core.errors import MachineError
from hetero_lab.core.images import Image, Sampler
from hetero_lab.grading import arithmetic, outputs
from hetero_lab.grading.paper import Case, Expected, elements
from hetero_lab.grading.spec import CaseSpec, OutputSpec, Rules
from hetero_lab.grading.stored import ExerciseError

MAX_CASE_BYTES = 64 << 20


class Problem:
    """The functions `inputs`, `reference` and perhaps `scale`. Each gets the values that it names."""

    def __init__(self, path: Path, text: str) -> None:
        self._path = path
        self._names: dict[str, Any] = {"__file__": str(path), "__name__": "problem"}
        with self._blamed():
            exec(compile(text, path, "exec"), self._names)
        for name in ("inputs", "reference"):
            if not self.has(name):
                raise self.error(f"it must define the function {name}")

    def has(self, name: str) -> bool:
        return callable(self._names.get(name))

    def error(self, message: str) -> ExerciseError:
        return ExerciseError(f"{self._path}: {message}.")

    def call(self, name: str, known: Mapping[str, Any]) -> dict[str, Any]:
        parameters = inspect.signature(self._names[name]).parameters.values()
        for parameter in parameters:
            needed = parameter.default is parameter.empty and parameter.kind is not parameter.VAR_KEYWORD
            if needed and parameter.name not in known:
                raise self.error(f"{name} takes {parameter.name}, but there are only: {', '.join(known)}")
        takes_all = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters)
        wanted = known if takes_all else {it.name: known[it.name] for it in parameters if it.name in known}
        with self._blamed():
            result = self._names[name](**wanted)
        if not isinstance(result, dict):
            raise self.error(f'{name} must return a dict, such as {{"x": x}}, not {type(result).__name__}')
        return result

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except MemoryError:
            raise MachineError("there is no memory to draw the exercise's inputs.") from None
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [f"line {frame.lineno}: " for frame in frames if frame.filename == str(self._path)]
            raise self.error(f"{''.join(lines[-1:])}{type(error).__name__}: {error}") from error


def generator(*parts: object) -> np.random.RandomState:
    """RandomState, because NumPy promises that its numbers never change, and does not for Generator.

    The digest keeps one case's numbers from saying anything about another's.
    """
    return np.random.RandomState(np.frombuffer(hashlib.sha256(repr(parts).encode()).digest(), "<u4"))


def _drawn(size: Any, rng: np.random.RandomState) -> Any:
    if not isinstance(size, list):
        return size
    choices = range(size[0], size[1] + 1, *size[2:])
    return choices[rng.randint(len(choices), dtype=np.int64)]


def _plain(problem: Problem, name: str, value: Any) -> Any:
    if isinstance(value, np.number | np.bool_):
        return value.item()
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return np.array(value, order="C")
    if isinstance(value, tuple):
        return tuple(np.array(value).tolist())
    if isinstance(value, int | float | Image | Sampler):
        return value
    raise problem.error(
        f"the input {name} is a {type(value).__name__}. Give a NumPy array, a number, a tuple of numbers, "
        "an hl.Image or an hl.Sampler"
    )


def _mapped(values: Mapping[str, Any], change: Callable[[Any], Any]) -> dict[str, Any]:
    """Copies, so that a reference may work in place. Floats are widened, so that it hardly rounds."""

    def copy(value: Any) -> Any:
        if isinstance(value, Image):
            return replace(value, pixels=value.pixels.copy())
        if isinstance(value, np.ndarray):
            return change(value.astype(np.float64)) if value.dtype.kind == "f" else value.copy()
        return change(value) if isinstance(value, float) else value

    return {name: copy(value) for name, value in values.items()}


def _results(problem: Problem, function: str, known: Mapping[str, Any], rules: Rules) -> dict[str, Any]:
    results = problem.call(function, known)
    if results.keys() != rules.outputs.keys():
        raise problem.error(
            f"{function} gives {', '.join(map(str, results)) or 'nothing'}, but the outputs in exercise.toml "
            f"are {', '.join(rules.outputs)}"
        )
    return results


def _array(result: Any) -> NDArray[Any]:
    return np.atleast_1d(np.ma.getdata(elements(result)))


def _right_values(problem: Problem, name: str, result: Any, spec: OutputSpec) -> NDArray[Any]:
    values, dtype = _array(result), np.dtype(spec.dtype)
    if values.dtype.kind not in "biuf":
        raise problem.error(f"the reference's {name} must be numbers, not {values.dtype}")
    if dtype.kind == "f":
        return values.astype(np.float64)
    with np.errstate(invalid="ignore"):
        whole = values.astype(dtype)
    if ((whole != values) & ~np.ma.getmaskarray(elements(result))).any():
        raise problem.error(f"the reference's {name} has values that the type {spec.type} cannot hold")
    return whole


def reference_of(problem: Problem, rules: Rules, known: Mapping[str, Any]) -> dict[str, NDArray[Any]]:
    results = _results(problem, "reference", _mapped(known, lambda x: x), rules)
    return {name: _array(result) for name, result in results.items()}


def draw_case(
    problem: Problem, rules: Rules, spec: CaseSpec, rng: np.random.RandomState, shuffled: bool
) -> Case:
    sizes = {name: _drawn(size, rng) for name, size in spec.sizes.items()}
    values = {
        name: _plain(problem, name, it) for name, it in problem.call("inputs", sizes | {"rng": rng}).items()
    }
    if (
        sum(elements(it).nbytes for it in values.values() if isinstance(it, np.ndarray | Image))
        > MAX_CASE_BYTES
    ):
        raise problem.error(f"a case's inputs take more than {MAX_CASE_BYTES >> 20} MiB, which is the limit")
    results = scales = _results(problem, "reference", sizes | _mapped(values, lambda x: x), rules)
    if problem.has("scale"):
        scales = _results(problem, "scale", sizes | _mapped(values, lambda x: x), rules)
    elif any(output.terms for output in rules.outputs.values()):
        scales = _results(problem, "reference", sizes | _mapped(values, abs), rules)

    expected = {}
    for name, output in rules.outputs.items():
        result, dtype = results[name], np.dtype(output.dtype)
        wanted = _right_values(problem, name, result, output)
        terms = arithmetic.number(arithmetic.parse(output.terms or "0"), sizes | values)
        scale = (
            np.maximum(np.abs(wanted), np.abs(_array(scales[name])))
            if terms or problem.has("scale")
            else wanted
        )
        allowed = outputs.tolerance(output, dtype, scale, max(terms, 0))
        allowed[np.atleast_1d(np.ma.getmaskarray(elements(result)))] = np.inf
        expected[name] = Expected(wanted, allowed, poisoned=name not in values)
        if name not in values:
            blank = outputs.poison(dtype, wanted.shape, rng)
            values[name] = replace(result, pixels=blank) if isinstance(result, Image) else blank
        start = elements(values[name])
        if not isinstance(start, np.ndarray) or (start.dtype, start.shape) != (dtype, wanted.shape):
            raise problem.error(
                f"{name} is an input and an output, so inputs must give it as an array of {dtype} "
                f"with the reference's shape, {wanted.shape}"
            )
    shuffle = int(rng.randint(2**31 - 1)) if shuffled else None
    return Case(spec.title, spec.hidden, spec.measured, sizes, values, expected, shuffle)
