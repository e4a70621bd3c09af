"""Ending somebody's logins, tokens and processes.

Only the hub may change its own database, and it may not be running. So a command leaves a request in its
folder, and `hub_app` carries it out: at once, or else when it next starts, before it serves anyone.
"""

import fcntl
import logging
import os
import pwd
import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from hetero_lab.classroom.folder import Folder
from hetero_lab.core.files import write_file

_PATIENCE_SECONDS = 90
_KILLING_SECONDS = 10
_log = logging.getLogger(__name__)


def _tray(folder: Folder) -> Path:
    (folder.path / "hub").mkdir(0o700, exist_ok=True)
    (tray := folder.path / "hub/sign-out").mkdir(0o700, exist_ok=True)
    return tray


def attend(folder: Folder) -> None:
    """The hub holds this lock for as long as it lives, so that commands know to wait for it."""
    fcntl.flock(os.open(_tray(folder), os.O_RDONLY), fcntl.LOCK_EX)


def _attended(folder: Folder) -> bool:
    descriptor = os.open(_tray(folder), os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    finally:
        os.close(descriptor)
    return False


def requests(folder: Folder) -> dict[Path, list[str]]:
    """The logins in each file. Deleting it says that they are signed out."""
    return {path: path.read_text(encoding="utf-8").split() for path in _tray(folder).glob("*.logins")}


def _ask(folder: Folder, logins: Sequence[str]) -> Path:
    write_file(request := _tray(folder) / f"{secrets.token_hex(8)}.logins", "\n".join(logins), 0o600)
    return request


def _end_processes(users: set[int]) -> None:
    """A server may have outlived its hub, and a job that was started from a terminal outlives its server."""
    deadline = time.monotonic() + _KILLING_SECONDS
    while left := [
        process
        for process in psutil.process_iter(["uids", "status"])
        if process.info["uids"] and process.info["uids"].real in users
        if process.info["status"] != psutil.STATUS_ZOMBIE
    ]:
        if time.monotonic() > deadline:
            _log.warning("These processes would not end: %s.", ", ".join(str(it.pid) for it in left))
            return
        for process in left:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        time.sleep(0.05)


def sign_out(folder: Folder, logins: Sequence[str]) -> None:
    """`accounts.check_names` must have passed them, so that their Unix users are this class's."""
    if not logins:
        return
    request, deadline = _ask(folder, logins), time.monotonic() + _PATIENCE_SECONDS
    while request.exists() and _attended(folder):
        if time.monotonic() > deadline:
            _log.warning("The hub has not yet signed out %s. It will when it can.", ", ".join(logins))
            break
        time.sleep(0.1)
    names = set(map(folder.unix_name, logins))
    _end_processes({user.pw_uid for user in pwd.getpwall() if user.pw_name in names})
