"""Writes a file whole or not at all, so that a full disk or an interrupt never cuts an old one short."""

import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    """What is written takes the file's place when the block ends without an error.

    A file that exists keeps its permissions and, where we may, its owner. A new one gets `mode`, less the
    umask. A link is followed, and a pipe or a device such as /dev/stdout is simply written to.
    """
    old = path.stat() if path.exists() else None
    if old and not stat.S_ISREG(old.st_mode):
        with path.open("wb") as stream:
            yield stream
        return
    target = path.resolve()
    unfinished = target.with_name(f".{secrets.token_hex(8)}.part")
    first_mode = 0o600 if old else mode
    try:
        with open(unfinished, "xb", opener=lambda name, flags: os.open(name, flags, first_mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if old:
            if hasattr(os, "chown"):
                with suppress(PermissionError):
                    os.chown(unfinished, old.st_uid, old.st_gid)
            unfinished.chmod(stat.S_IMODE(old.st_mode))
        unfinished.replace(target)
    except OSError as error:
        # The user knows nothing of the unfinished file, so the error names the one that was asked for.
        if error.errno and error.filename in (None, str(unfinished)):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise
    finally:
        with suppress(OSError):
            unfinished.unlink()


def write_file(path: Path, data: bytes | str, mode: int = 0o666) -> None:
    """Text is written as UTF-8, with its line ends as they are."""
    with replacing(path, mode) as file:
        file.write(data.encode() if isinstance(data, str) else data)
