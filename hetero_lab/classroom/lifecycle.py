"""Making a class, loading its roster, and starting its hub."""

import os
import shutil
import socket
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from sqlalchemy import select

from hetero_lab.classroom import accounts, roster
from hetero_lab.classroom.folder import ClassError, Folder, Settings, filled
from hetero_lab.classroom.gradebook import Gradebook
from hetero_lab.classroom.sign_out import sign_out
from hetero_lab.classroom.tables import Person
from hetero_lab.core.files import write_file


@contextmanager
def creating(path: Path, settings: Settings) -> Iterator[tuple[Folder, Gradebook]]:
    """A folder and an empty gradebook for the body to fill. If it fails, the folder is as it was."""
    folder = Folder(path.expanduser().resolve(), settings)
    existed = folder.path.exists()
    if existed and (not folder.path.is_dir() or any(folder.path.iterdir())):
        raise ClassError(f"{path} is not empty. Name a new folder, or use `class roster` to change a class.")
    if settings.accounts:
        accounts.need_root()
        accounts.check_name_is_free(folder)
        accounts.check_reach(folder)
    folder.path.parent.mkdir(parents=True, exist_ok=True)
    try:
        folder.path.mkdir(exist_ok=True)
        if settings.accounts or not existed:  # a cluster's volume is not ours to change
            folder.path.chmod(0o700)
        for part in (folder.state, folder.exercises, folder.path / "hub"):
            part.mkdir(0o700)
        values = {
            "settings": settings,
            "path": folder.path,
            "python": sys.executable,
            "search": os.environ["PATH"],
        }
        files = {"class.toml": "class.toml", "jupyterhub_config.py": "jupyterhub_config.py"}
        for name, template in (files | {unit_file(folder).name: "unit.service"}).items():
            write_file(folder.path / name, filled(template, **values))
        (folder.path / "jupyterhub_config.py").chmod(0o600)  # single sign-on puts a secret in it
        book = Gradebook(folder.database, new=True)
        if book.people():
            raise ClassError("that database already holds a class. Give each class an empty one.")
        yield folder, book
    except BaseException:
        for part in folder.path.iterdir():
            shutil.rmtree(part) if part.is_dir() else part.unlink()
        if not existed:
            folder.path.rmdir()
        raise


def unit_file(folder: Folder) -> Path:
    return folder.path / f"hetero-lab-{folder.settings.name}.service"


def enrol(
    folder: Folder, book: Gradebook, entries: Sequence[roster.RosterEntry], whole: bool, dry_run: bool = False
) -> roster.Changes:
    if folder.settings.accounts:
        accounts.need_root()
        accounts.check_names(folder, (entry.login for entry in entries))
    with book.writing() as session:
        staff = {it: it.role for it in session.scalars(select(Person).where(Person.role != "student"))}
        changes = roster.enrol(session, entries, whole)
        demoted = [it.login for it, role in staff.items() if it.role not in (role, "teacher")]
        if dry_run:
            session.rollback()
    if folder.settings.accounts and not dry_run:
        sign_out(folder, demoted)
    return changes


def make_accounts(folder: Folder, book: Gradebook) -> int:
    """Gives how many first passwords were added."""
    if not folder.settings.accounts:
        return 0
    people = book.people()
    accounts.check_names(folder, (person.login for person in people))
    accounts.secure(folder)
    return accounts.synchronise(folder, people)


def prepare_to_serve(folder: Folder) -> None:
    if not folder.settings.accounts:
        raise ClassError("this class has no Unix users, so it needs a hub that runs elsewhere.")
    accounts.need_root()
    if not shutil.which("configurable-http-proxy"):
        raise ClassError("JupyterHub's proxy is missing. Run: npm install -g configurable-http-proxy@4")
    accounts.check_reach(folder)
    with socket.socket() as probe:
        if probe.connect_ex(("127.0.0.1", folder.settings.port + 1)) == 0:
            raise ClassError(
                f"port {folder.settings.port + 1} is in use. Is the class being served already? "
                "If not, change `port` in class.toml."
            )
    make_accounts(folder, book := Gradebook(folder.database))
    sign_out(folder, [person.login for person in book.people() if not person.active])


def serve(folder: Folder) -> NoReturn:
    """Becomes JupyterHub, which keeps its own database and secrets in hub/."""
    os.chdir(folder.path / "hub")
    config = str(folder.path / "jupyterhub_config.py")
    hub = [sys.executable, "-P", "-m", "hetero_lab.classroom.hub_app"]
    os.execv(sys.executable, [*hub, "--upgrade-db", "--config", config])
