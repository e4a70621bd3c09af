"""Where answers are graded: here, or on a Dask cluster. Either way each thread drives a limited worker."""

import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, InvalidStateError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import dataclass
from importlib import import_module
from typing import Any, TypeVar

from hetero_lab.core.errors import HeteroLabError, MachineError

T = TypeVar("T")

_CONNECT_SECONDS = 10
_LOOK_SECONDS = 2.0
DESERTED_SECONDS = 120.0


@dataclass(frozen=True)
class Pool:
    executor: Executor
    share: Callable[[Any], Any]
    """Gives what to pass in place of a value that many tasks take, so that it is sent once."""


@contextmanager
def local_pool(jobs: int) -> Iterator[Pool]:
    executor = ThreadPoolExecutor(jobs)
    try:
        yield Pool(executor, lambda value: value)
    except BaseException:
        executor.shutdown(wait=False, cancel_futures=True)  # so that Ctrl-C need not wait for the whole class
        raise
    executor.shutdown()


class _Cluster(Executor):
    """Dask moves a task off a worker that dies, but waits for ever if none is left, and never reconnects."""

    def __init__(self, distributed: Any, address: str) -> None:
        self._distributed, self._address = distributed, address
        self._client: Any = None
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._pending: dict[Future[Any], Future[Any]] = {}
        """Dask's futures, by those that we gave out."""

    def client(self) -> Any:
        with self._lock:
            if self._client is None or self._client.status == "closed":
                try:
                    self._client = self._distributed.Client(
                        self._address, timeout=_CONNECT_SECONDS, set_as_default=False
                    )
                except (OSError, ValueError, TypeError) as error:
                    raise MachineError(f"there is no Dask scheduler at {self._address}: {error}") from None
            return self._client

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        ours: Future[T] = Future()
        self._pending[ours] = self.client().get_executor(pure=False).submit(fn, *args, **kwargs)
        self._pending[ours].add_done_callback(lambda _: self._settle(ours))
        return ours

    def _settle(self, ours: Future[Any]) -> None:
        theirs = self._pending.pop(ours)
        with suppress(InvalidStateError):  # its owner has cancelled it
            if theirs.cancelled():
                ours.set_exception(
                    MachineError(f"the cluster at {self._address} has lost its workers or its scheduler.")
                )
            elif error := theirs.exception():
                ours.set_exception(error)
            else:
                ours.set_result(theirs.result())

    def has_workers(self) -> bool:
        try:
            return bool(self._client.nthreads())
        except Exception:  # a lost connection has many types
            return False

    def watch(self, started: bool) -> None:
        """The first worker may take as long as it likes to come, as from a batch queue."""
        deserted = 0.0
        while not self._closed.wait(_LOOK_SECONDS):
            started |= (manned := self.has_workers())
            deserted = deserted + _LOOK_SECONDS if started and self._pending and not manned else 0.0
            if deserted >= DESERTED_SECONDS:
                deserted = 0.0
                for theirs in list(self._pending.values()):
                    theirs.cancel()

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._closed.set()
        if self._client:
            self._client.close()


@contextmanager
def cluster_pool(address: str) -> Iterator[Pool]:
    try:
        distributed = import_module("distributed")
    except ImportError:
        raise HeteroLabError(
            '--cluster needs Dask. In hetero-lab\'s folder, run: pip install ".[cluster]"'
        ) from None
    with _Cluster(distributed, address) as cluster:
        cluster.client()
        if not (started := cluster.has_workers()):
            print(f"The cluster at {address} has no workers yet. Waiting for one.", file=sys.stderr)
        threading.Thread(target=cluster.watch, args=(started,), daemon=True).start()
        # A task's result, unlike scattered data, is made again if its worker is lost.
        yield Pool(cluster, lambda value: cluster.client().submit(copy, value, pure=False))
