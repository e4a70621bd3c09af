"""Errors that are meant for the user. A notebook shows their message without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class HeteroLabError(Exception):
    """The base of every error that is meant for the user."""

    def _render_traceback_(self) -> list[str]:
        return f"{type(self).__name__}: {self}".split("\n")


class LaunchError(HeteroLabError):
    """The arguments, sizes or backend of a launch are wrong, or the device gave up."""


class MachineError(HeteroLabError):
    """The machine or hetero-lab itself failed. That says nothing about the kernel, which may be right."""


class SnapshotGone(HeteroLabError):
    """The inputs of an old launch are no longer kept, so it cannot be replayed."""


@contextmanager
def interruptible(outcome: str) -> Iterator[None]:
    """IPython shows an interrupt of the block as this one line, in place of a traceback through our files."""
    try:
        yield
    except KeyboardInterrupt as interrupt:
        vars(interrupt)["_render_traceback_"] = [f"KeyboardInterrupt: {outcome}"].copy
        raise
