"""The channel to a door that is loaded into this very process, as pyopencl loads a platform."""

import ctypes
import gc
import mmap
import os
import sys
import threading
import time
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from hetero_lab.core.addresses import Bytes
from hetero_lab.core.errors import HeteroLabError
from hetero_lab.programs.channel.calls import NotYet
from hetero_lab.programs.channel.host import BadHostPointer, Host, Permission
from hetero_lab.programs.channel.pipes import CALLS, Dispatch

_NULL_PAGES = 1 << 16
_HELPERS = ("PyGILState_Ensure", "PyErr_Fetch", "PyErr_Restore", "PyGILState_Release")
"""As in channel.c's `struct own_python`."""


class OwnHost(Host):
    """As with any driver, only a null pointer is caught here, and no page is guarded."""

    def __init__(self, dispatch: Dispatch, failed: Callable[[BaseException], None]) -> None:
        """`failed` gets what cannot be raised through C."""
        self._dispatch, self._failed = dispatch, failed
        self._ffi = CALLS.ffi
        self._turn = threading.Lock()
        self._collects, self._is_finalizing = True, sys.is_finalizing
        self._maps: dict[int, mmap.mmap] = {}
        self._entry = self._ffi.callback("void(const char*, void*, size_t)", self._enter)
        helpers = (ctypes.cast(getattr(ctypes.pythonapi, name), ctypes.c_void_p) for name in _HELPERS)
        table = (ctypes.c_void_p * 5)(int(self._ffi.cast("uintptr_t", self._entry)), *helpers)
        ctypes.pythonapi.Py_IncRef(ctypes.py_object((self._entry, table)))  # C may call until the very end
        os.environ["HETERO_LAB_ENTRY"] = f"{os.getpid()},{ctypes.addressof(table)},python"

    def _take_turn(self) -> None:
        """The collector could run a destructor that calls the door, in the middle of a handler."""
        self._turn.acquire()
        self._collects, self.thread = gc.isenabled(), threading.get_ident()
        gc.disable()

    def _end_turn(self) -> None:
        if self._collects:
            gc.enable()
        self._turn.release()

    def _enter(self, name: Any, address: Any, nbytes: int) -> None:
        if self._is_finalizing():
            return  # the handlers' modules may be gone, and what is left to release goes with the process
        given = self._ffi.buffer(address, nbytes)
        while True:
            fields = bytearray(given)
            try:
                self._take_turn()
                try:
                    self._dispatch(self._ffi.string(name).decode(), fields, b"")
                finally:
                    self._end_turn()
            except NotYet:
                time.sleep(0.0005)
                continue
            except BaseException as error:
                self._failed(error)
            given[:] = bytes(fields)
            return

    def _view(self, address: int, nbytes: int, writing: bool) -> Bytes:
        if self.probe(address, nbytes) != nbytes:
            raise BadHostPointer(address, nbytes, 0, writing)
        return np.frombuffer(self._ffi.buffer(self._ffi.cast("char *", address), nbytes), np.uint8)

    def probe(self, address: int, nbytes: int, access: Permission = Permission.READ) -> int:
        return nbytes if address >= _NULL_PAGES else 0

    def read(self, address: int, nbytes: int) -> Bytes:
        return self._view(address, nbytes, False).copy()

    def write(self, address: int, data: Bytes | bytes) -> None:
        flat = np.frombuffer(data if isinstance(data, bytes) else np.ascontiguousarray(data), np.uint8)
        self._view(address, flat.size, True)[:] = flat

    def print(self, text: str) -> None:
        sys.stdout.write(text)

    def invoke(self, function: int, *arguments: int) -> int:
        callback = self._ffi.cast(f"uint64_t(*)({', '.join(['uint64_t'] * len(arguments))})", function)
        self._end_turn()
        try:
            return int(callback(*(word % (1 << 64) for word in arguments)))
        finally:
            self._take_turn()

    def end(self, why: str) -> NoReturn:
        raise HeteroLabError(why)

    def map(self, nbytes: int, address: int = 0, access: Permission = Permission.WRITE) -> int:
        if address:
            return 0
        try:
            pages = mmap.mmap(-1, max(nbytes, 1))
        except (OSError, OverflowError):
            return 0
        address = np.frombuffer(pages, np.uint8).ctypes.data
        self._maps[address] = pages
        return address

    def protect(self, address: int, nbytes: int, access: Permission) -> bool:
        return False

    def unmap(self, address: int, nbytes: int) -> None:
        self._maps.pop(address, None)
