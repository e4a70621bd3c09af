"""Backends by name."""

from difflib import get_close_matches
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from os import PathLike

from hetero_lab.backends.protocol import Backend
from hetero_lab.backends.sim import Simulator, open_backend
from hetero_lab.core.errors import HeteroLabError, LaunchError
from hetero_lab.devices import DeviceModel
from hetero_lab.devices.lookup import model_names

GROUP = "hetero_lab.backends"

Choice = str | DeviceModel | Backend

# pyproject.toml registers these too. A checkout that was never installed has no entry points.
_BUILT_IN = {name: f"hetero_lab.backends.{name}:open_backend" for name in ("sim", "opencl", "cuda", "dpcpp")}
_BUILT_IN["npu"] = "hetero_lab.npu:open_backend"

# What other libraries call a backend. By spelling alone, "gpu" and "cpu" are nearest to "npu".
_HINTS = {
    "gpu": 'A real GPU is "cuda" or "opencl", and a simulated one is "sim".',
    "cpu": 'The CPU runs kernels through "opencl" or "dpcpp", and "sim" needs no GPU either.',
    "sycl": 'SYCL runs on "sim", "dpcpp" and "cuda".',
}

_default: Choice = "sim"
_opened: dict[str, Backend] = {}


@cache
def _entry_points() -> dict[str, EntryPoint]:
    found = {point.name: point for point in entry_points(group=GROUP)}
    return {**found, **{name: EntryPoint(name, target, GROUP) for name, target in _BUILT_IN.items()}}


def names() -> list[str]:
    return [*_BUILT_IN, *sorted(_entry_points().keys() - _BUILT_IN)]


def default() -> Choice:
    return _default


def family(choice: Choice) -> str | None:
    """The name before the colon, known without opening a device. None for a plug-in's object."""
    if isinstance(choice, str):
        name = choice.partition(":")[0].strip()
        return name if name in _entry_points() else name.lower()
    return "sim" if isinstance(choice, DeviceModel | Simulator) else None


def check(choice: Choice) -> None:
    """Refuse a wrong name now. Hardware is not opened, so that a cell compiles wherever it is to run."""
    if family(choice) == "sim" or family(choice) not in _entry_points():
        resolve(choice)


def set_default(choice: Choice) -> Backend:
    """Use this backend where neither a call nor its cell names one. A bad choice changes nothing."""
    global _default
    backend = resolve(choice)
    _default = choice
    return backend


def resolve(choice: Choice | None) -> Backend:
    choice = _default if choice is None else choice
    if isinstance(choice, DeviceModel):
        return Simulator(choice)
    if isinstance(choice, str):
        if choice in _opened:
            return _opened[choice]
        backend = _open(choice)
        if isinstance(backend, Simulator):  # not kept: it is cheap, and a teacher's device file may change
            return backend
        # "opencl" and "opencl:0" are one device.
        return _opened.setdefault(choice, _opened.setdefault(backend.name, backend))
    # A protocol's isinstance is slow enough to show in a queue's launches.
    if any(choice is known for known in _opened.values()) or isinstance(choice, Backend):
        return choice
    hint = f" For a device file, use hl.device({str(choice)!r})." if isinstance(choice, PathLike) else ""
    raise LaunchError(f'backend= takes a name such as "sim", or what hl.device gives, not {choice!r}.{hint}')


def _open(choice: str) -> Backend:
    name, _, detail = map(str.strip, choice.partition(":"))
    if name == "sim":  # at every launch, so not by way of its entry point
        return open_backend(detail or None)
    if name not in _entry_points():
        _entry_points.cache_clear()  # it may have been installed since
    point = _entry_points().get(family(choice) or "")
    if point is None:
        raise LaunchError(f"there is no backend {choice!r}. {_meant(choice.strip())}")
    try:
        backend = point.load()(detail or None)
    except HeteroLabError:
        raise
    except Exception as error:
        raise LaunchError(f"the backend {name} ({point.value}) failed to start: {error!r}") from error
    if not isinstance(backend, Backend):
        raise LaunchError(f"{point.value} gave {backend!r}, which lacks name, limits, languages or launch.")
    return backend


def _meant(choice: str) -> str:
    name, listed = choice.partition(":")[0].lower(), f"The backends are: {', '.join(names())}."
    if choice.lower().endswith(".toml"):
        return f'For a device file, write "sim:{choice}".'
    if name in _HINTS:
        return f"{_HINTS[name]} {listed}"
    close = get_close_matches(name, [*names(), *model_names()], 1)
    return f'Did you mean "{"" if close[0] in names() else "sim:"}{close[0]}"?' if close else listed
