"""The class's Unix users."""

import csv
import io
import json
import os
import pwd
import secrets
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from hetero_lab.classroom.folder import ClassError, Folder
from hetero_lab.classroom.sign_out import sign_out
from hetero_lab.classroom.tables import Person
from hetero_lab.core.files import write_file
from hetero_lab.notebook.start import copy_lessons
from hetero_lab.views.grades.spreadsheet import spreadsheet_text

LESSONS = "lessons"
"""Their folder in a home."""

_NO_SHELL = "/usr/sbin/nologin"  # a password opens the hub, and not SSH
_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"


def need_root() -> None:
    if os.geteuid() != 0:
        raise ClassError("this manages Unix users, so it needs root. Run it with sudo.")


def _run(tool: str, *words: str, text: str = "") -> None:
    if not (program := shutil.which(tool, path=f"/usr/sbin:/sbin:{os.defpath}")):
        raise ClassError(f"{tool} is not installed. It is in the package passwd or shadow-utils.")
    done = subprocess.run([program, *words], input=text, capture_output=True, text=True)
    if done.returncode:
        raise ClassError(f"{tool} failed: {done.stderr.strip()}")


def _user(name: str) -> pwd.struct_passwd | None:
    try:
        return pwd.getpwnam(name)
    except KeyError:
        return None


def as_user(name: str) -> dict[str, Any]:
    """Keywords for subprocess."""
    user = pwd.getpwnam(name)
    return {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": [], "cwd": "/"}


def _mark(folder: Folder) -> str:
    """In a user's comment field. A user without it is somebody else's, and is never touched."""
    return f"hetero-lab class {folder.settings.name}"


def check_names(folder: Folder, logins: Iterable[str]) -> None:
    for name in (folder.grader, *map(folder.unix_name, logins)):
        if (user := _user(name)) and user.pw_gecos != _mark(folder):
            raise ClassError(f"this machine already has a user {name}, who is not this class's.")


def check_name_is_free(folder: Folder) -> None:
    if (user := _user(folder.grader)) and Path(user.pw_dir) != folder.state and Path(user.pw_dir).exists():
        other = Path(user.pw_dir).parent
        raise ClassError(f"the class in {other} has the same name as this one. Give another --name.")


def check_reach(folder: Folder) -> None:
    """Students must be able to run this Python, and the grader to reach the class's folder."""
    for path in (folder.path, Path(folder.settings.homes, "home")):
        if closed := next((it for it in path.parents if it.exists() and not it.stat().st_mode & 1), None):
            raise ClassError(
                f"other users cannot enter {closed}. Choose a place such as /srv/{folder.path.name}."
            )
    command = [sys.executable, "-P", "-c", "import hetero_lab.cli, jupyterhub"]
    try:
        failed = subprocess.run(command, capture_output=True, env={}, **as_user("nobody")).returncode
    except PermissionError:
        failed = True
    if failed:
        raise ClassError(
            f"students cannot run {sys.executable}: it, {sys.base_prefix} or hetero-lab lies "
            "in a private folder. Install in a public one, with the system's Python:\n"
            '  /usr/bin/python3 -m venv /opt/hetero-lab && /opt/hetero-lab/bin/pip install ".[hub]"'
        )


def secure(folder: Folder) -> None:
    """Only root and the grader may enter the folder, and the grader may write only its state."""
    check_names(folder, ())
    if not _user(folder.grader):
        options = ("--system", "--user-group", "--no-create-home", "--shell", _NO_SHELL)
        _run("useradd", *options, "--comment", _mark(folder), "--home-dir", str(folder.state), folder.grader)
    elif Path(pwd.getpwnam(folder.grader).pw_dir) != folder.state:
        _run("usermod", "--home", str(folder.state), folder.grader)
    user = pwd.getpwnam(folder.grader)
    for path in (folder.path, folder.path / "class.toml", folder.exercises, *folder.exercises.rglob("*")):
        if not path.is_symlink():
            os.chown(path, 0, user.pw_gid)
            path.chmod(0o750 if path.is_dir() else 0o640)
    for path in (folder.state, *folder.state.glob("gradebook.sqlite*")):
        os.chown(path, user.pw_uid, user.pw_gid, follow_symlinks=False)
    folder.state.chmod(0o700)


def _password() -> str:
    return "-".join("".join(secrets.choice(_LETTERS) for _ in range(4)) for _ in range(3))


def _set_passwords(folder: Folder, passwords: Mapping[Person, str]) -> None:
    _run("chpasswd", text="".join(f"{folder.unix_name(who.login)}:{it}\n" for who, it in passwords.items()))


def new_password(folder: Folder, person: Person) -> str:
    _set_passwords(folder, {person: (password := _password())})
    sign_out(folder, [person.login])
    return password


def _first_passwords(folder: Folder, people: Sequence[Person]) -> None:
    """They are added to passwords.csv before they are set, so that none is ever unknown."""
    passwords = {person: _password() for person in people}
    path, rows = folder.path / "passwords.csv", io.StringIO()
    csv.writer(rows).writerows(
        map(spreadsheet_text, (person.login, person.name, person.email, password))
        for person, password in passwords.items()
    )
    earlier = (path.exists() and path.read_bytes()) or "login,name,email,password".encode("utf-8-sig")
    write_file(path, earlier.rstrip(b"\r\n") + b"\r\n" + rows.getvalue().encode(), 0o600)
    _set_passwords(folder, passwords)


def _furnish(home: Path) -> None:
    copy_lessons(home / LESSONS)
    # A student can act on neither Jupyter's news nor its updates.
    settings = home / ".jupyter/lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True)
    quiet = {"fetchNews": "false", "checkForUpdates": False}
    write_file(settings / "notification.jupyterlab-settings", json.dumps(quiet))


def synchronise(folder: Folder, people: Sequence[Person]) -> int:
    """Makes the users agree with the gradebook, from any state. Gives how many got a first password."""
    Path(folder.settings.homes).mkdir(mode=0o755, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as skeleton:
        _furnish(Path(skeleton))
        options = ("--create-home", "--user-group", "--skel", skeleton, "--shell", _NO_SHELL)
        private = ("--key", "HOME_MODE=0700", "--key", "UMASK=077", "--comment", _mark(folder))
        for name in (folder.unix_name(person.login) for person in people):
            if not _user(name):
                home = Path(folder.settings.homes, name)
                kept = home.is_dir()
                _run("useradd", *options, *private, "--home-dir", str(home), name)
                if kept:  # from a disk that was moved here, where the user had another number
                    _run("chown", "--recursive", "--no-dereference", f"{name}:", str(home))
                home.chmod(0o700)
    shadow = {line.split(":")[0]: line.split(":") for line in Path("/etc/shadow").read_text().splitlines()}
    # Before their users expire, so that if this is interrupted the next run does it again.
    sign_out(
        folder, [it.login for it in people if not it.active and not shadow[folder.unix_name(it.login)][-2]]
    )
    fresh = []
    for person in people:
        name, secret, *_, expires, _ = shadow[folder.unix_name(person.login)]
        if person.active == bool(expires):
            _run("usermod", "--expiredate", "" if person.active else "1970-01-02", name)
        if person.active and secret in ("!", "!!"):
            fresh.append(person)
    if fresh:
        _first_passwords(folder, fresh)
    return len(fresh)
