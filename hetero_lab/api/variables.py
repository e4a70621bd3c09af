"""A program's `__constant__` and `__device__` variables, as NumPy arrays."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hetero_lab.api.device_array import DeviceArray
from hetero_lab.compiler import Module
from hetero_lab.core import types
from hetero_lab.core.errors import HeteroLabError, LaunchError
from hetero_lab.runtime.layouts import check_array, describe, is_bfloat16, only_scalar, same_layout
from hetero_lab.runtime.statics import Statics
from hetero_lab.runtime.values import as_address, pack, pack_scalars


class UnknownName(HeteroLabError, KeyError):
    """A program has no kernel or variable of this name."""

    def __str__(self) -> str:
        return str(self.args[0])


class Variables(Mapping[str, NDArray[Any]]):
    """Each value is the variable itself: it keeps what kernels write, and they see what Python writes."""

    # So that `variables.weights = ...` is an error, where it would set nothing.
    __slots__ = ("_arrays", "_declared", "_held", "_read_only", "_statics")

    def __init__(self, module: Module, statics: Statics) -> None:
        self._declared, self._statics = module.variables, statics
        self._read_only = module.read_only
        self._arrays: dict[str, NDArray[Any]] = {}
        self._held: dict[str, list[DeviceArray]] = {}
        """The device arrays that were assigned to each, which Python would otherwise free."""

    def __getitem__(self, name: str) -> NDArray[Any]:
        if not isinstance(name, str) or name not in self._declared:
            known = f"It has: {', '.join(self)}." if self._declared else "It has none that Python can reach."
            raise UnknownName(f"the program has no variable {name!r}. {known}")
        if name not in self._arrays:
            self._arrays[name] = _shaped(self._declared[name].type, self._statics.value(name))
            self._arrays[name].flags.writeable = name not in self._read_only
        return self._arrays[name]

    def __setitem__(self, name: str, value: Any) -> None:
        array, kind = self[name], self._declared[name].type
        if name in self._read_only:
            raise LaunchError(
                f"{name} is constant, so its value is compiled into the kernels. "
                "Pass it as an argument or, in CUDA, declare it __constant__ without const."
            )
        held: list[DeviceArray] = []
        try:
            data = _encode(kind, array, value, partial(_address, held))
        except LaunchError as error:
            raise LaunchError(f"the variable is `{kind.name} {name}`: {error}") from None
        array.reshape(-1).view(np.uint8)[:] = np.frombuffer(data, np.uint8)
        self._held[name] = held

    def __iter__(self) -> Iterator[str]:
        return iter(self._declared)

    def __len__(self) -> int:
        return len(self._declared)

    def __repr__(self) -> str:
        return repr(dict(self))


def _address(held: list[DeviceArray], path: str, pointer: types.Pointer, offset: int, value: object) -> int:
    if value is None or (isinstance(value, int | np.integer) and value == 0):
        return 0
    if isinstance(value, DeviceArray):
        check_array(pointer.target, value)
        held.append(value)
    if not (address := value.address if isinstance(value, DeviceArray) else as_address(value)):
        raise LaunchError(
            f"a pointer takes a device array, an address or None, but got {describe(value)}. A NumPy array "
            "has no address on the device: put it there with q.array(...)."
        )
    return address


def _shaped(kind: types.Type, data: NDArray[np.uint8]) -> NDArray[Any]:
    dtype = types.numpy_dtype(kind)
    shape: tuple[int, ...] = ()
    while dtype.subdtype:
        shape, dtype = shape + dtype.shape, dtype.subdtype[0]
    return data[: kind.size].view(dtype).reshape(shape)


def _encode(kind: types.Type, array: NDArray[Any], value: Any, on_pointer: Callable[..., int]) -> bytes:
    """All of the variable's bytes. An array may be given flat."""
    value = list(value) if isinstance(value, range) else value
    listed = isinstance(value, list | tuple | np.ndarray)
    if not (isinstance(kind, types.Array) and listed):
        return pack(kind, value, on_pointer)
    scalar = only_scalar(kind)
    is_values = is_bfloat16(kind) and isinstance(value, np.ndarray) and value.dtype.kind == "f"
    if isinstance(value, np.ndarray) and same_layout(value.dtype, array.dtype):
        data = value.tobytes()
    elif scalar is None or is_values or (array.dtype.names and not isinstance(value, np.ndarray)):
        return pack(kind, value, on_pointer)
    else:
        try:
            numbers = np.asarray(value)
        except ValueError:
            raise LaunchError("it got rows of different lengths.") from None
        if numbers.ndim > 1 and not array.dtype.names and numbers.shape[1:] != array.shape[1:]:
            raise LaunchError(
                f"it has shape {array.shape}, but got {numbers.shape}. Match it, or use .ravel()."
            )
        if numbers.ndim > 1 and array.dtype.names and numbers.shape[-1] * scalar.itemsize != array.itemsize:
            raise LaunchError(f"each element takes the room of {array.itemsize // scalar.itemsize} numbers.")
        data = pack_scalars(scalar, numbers)
    if len(data) != array.nbytes:
        part = " To set a part, index it: variables[name][:2] = ..." * (len(data) < array.nbytes)
        got = len(data) / array.itemsize
        raise LaunchError(f"it holds {array.size:,} elements, but got {got:,.10g}.{part}")
    return data
