"""The program that a worker process runs. It is started by path, and imports nothing of the package."""

import importlib
import os
import pickle
import queue
import select
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from typing import IO

_LENGTH_BYTES = 8
_CAN_POLL = sys.platform == "linux"
"""Elsewhere a thread reads the pipe, and waking it doubles the time of a call."""


def send(pipe: IO[bytes], message: bytes) -> None:
    unsent = memoryview(len(message).to_bytes(_LENGTH_BYTES, "little") + message)
    while unsent:
        unsent = unsent[pipe.write(unsent) :]


class Inbox:
    """The messages that come through a pipe. None means that the other end has closed it.

    `on_close` is called from a thread as soon as that happens, whatever the reader is doing.
    """

    def __init__(self, pipe: IO[bytes], on_close: Callable[[], object] | None = None) -> None:
        self._pipe, self._on_close = pipe, on_close
        self._received = bytearray()
        self._chunks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        if on_close or not _CAN_POLL:
            threading.Thread(target=self._listen, name="hetero-lab worker", daemon=True).start()

    def get(self, timeout: float | None = None) -> bytes | None:
        """Raises queue.Empty if nothing has arrived for `timeout` seconds."""
        received = self._received
        while len(received) < (end := _LENGTH_BYTES + int.from_bytes(received[:_LENGTH_BYTES], "little")):
            if not (chunk := self._next_chunk(timeout)):
                return None
            received += chunk
        message = bytes(received[_LENGTH_BYTES:end])
        del received[:end]
        return message

    def close(self) -> None:
        if _CAN_POLL:  # otherwise the thread does it
            self._pipe.close()

    def _next_chunk(self, timeout: float | None) -> bytes:
        if not _CAN_POLL:
            return self._chunks.get(timeout=timeout)
        if timeout is not None and not self._pipe.closed and not self._poll(select.POLLIN, timeout * 1000):
            raise queue.Empty
        return self._read()

    def _poll(self, events: int, milliseconds: float | None) -> bool:
        poller = select.poll()
        poller.register(self._pipe, events)
        return bool(poller.poll(milliseconds))

    def _read(self) -> bytes:
        try:
            return self._pipe.read(1 << 16)
        except (OSError, ValueError):
            return b""

    def _listen(self) -> None:
        if _CAN_POLL:
            self._poll(select.POLLHUP, None)
        else:
            with self._pipe:
                while chunk := self._read():
                    self._chunks.put(chunk)
            self._chunks.put(b"")
        if self._on_close:
            self._on_close()


def _end() -> None:
    # The pipe closes when the parent ends, however it ends, and the main thread may be in an endless kernel.
    try:
        if sys.platform == "win32":
            import psutil

            for child in psutil.Process().children(recursive=True):
                child.kill()
        else:
            os.killpg(os.getpid(), signal.SIGKILL)
    finally:
        os._exit(0)


def _answer(request: bytes) -> bytes:
    try:
        function, arguments = pickle.loads(request)
        return pickle.dumps((True, function(*arguments)))
    except Exception as error:
        details = traceback.format_exc()
        try:
            pickle.loads(pickle.dumps(error))
        except Exception:
            error = RuntimeError(f"{type(error).__name__}: {error}")
        return pickle.dumps((False, (error, details)))


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        import resource

        # A student's crashing kernel should not leave core files in their folder.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Native code prints to descriptor 1, so the two pipes move out of its way.
    requests, replies = os.fdopen(os.dup(0), "rb", 0), os.fdopen(os.dup(1), "wb", 0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    inbox = Inbox(requests, on_close=_end)

    sys.path[:], preload = pickle.loads(inbox.get() or b"")
    for name in preload:
        importlib.import_module(name)
    send(replies, b"ready")
    while request := inbox.get():
        reply = _answer(request)
        sys.stdout.flush()
        send(replies, reply)
    _end()


if __name__ == "__main__":
    main()
