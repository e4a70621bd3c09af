"""A whole class as one .zip, format 1. It can be made while the hub runs, and restored to either database.

It holds backup.json, jupyterhub_config.py, exercises/, homes/LOGIN.tar and gradebook.sqlite. The gradebook
is always SQLite, so Alembic can bring an old backup up to date.
"""

import os
import pwd
import shutil
import subprocess
import tempfile
import zipfile
import zlib
from pathlib import Path
from typing import IO, Any, Literal

from sqlalchemy import insert, select

from hetero_lab.classroom import accounts, lifecycle
from hetero_lab.classroom.folder import ClassError, Database, Folder, Settings
from hetero_lab.classroom.gradebook import Gradebook
from hetero_lab.classroom.tables import Table
from hetero_lab.core.files import replacing
from hetero_lab.grading.stored import Recorded, from_json, validated

_MANIFEST, _GRADEBOOK, _CONFIG = "backup.json", "gradebook.sqlite", "jupyterhub_config.py"
_NOT_SAVED = ("./.cache", "./.local/share/jupyter/runtime")


class _BackupManifest(Recorded):
    format: Literal[1] = 1
    settings: dict[str, Any]
    """Those of class.toml, with that file's own format, and without the database's address and password."""


def _copy(source: Gradebook, target: Gradebook) -> None:
    with source.reading() as old, target.writing() as new:
        for table in Table.metadata.sorted_tables:
            for rows in old.execute(select(table).execution_options(yield_per=500)).mappings().partitions():
                new.execute(insert(table), [dict(row) for row in rows])


def _tar(folder: Folder, login: str, *words: str, **streams: IO[bytes]) -> tuple[bool, str]:
    """Whether it got to the end, and its first complaint.

    It runs as the student, so a link in their home leads nowhere that they could not go themselves.
    """
    name = folder.unix_name(login)
    command = ["tar", "--directory", pwd.getpwnam(name).pw_dir, "--file=-", *words]
    options: dict[str, Any] = {"stderr": subprocess.PIPE, **streams, **accounts.as_user(name)}
    done = subprocess.run(command, **options)
    complaint = done.stderr.decode(errors="replace").partition("\n")[0].removeprefix("tar: ")
    return done.returncode in (0, 1), complaint  # 1 is for a file that changed while it was read


def _save_home(folder: Folder, login: str, archive: zipfile.ZipFile, spare: Path) -> str:
    """Says what is wrong, if anything. One student's home must not cost the class its backup."""
    options = ("--ignore-failed-read", "--warning=no-file-ignored", *(f"--exclude={it}" for it in _NOT_SAVED))
    with spare.open("wb") as packed:
        try:
            finished, complaint = _tar(folder, login, "--create", *options, ".", stdout=packed)
        except KeyError:
            finished, complaint = False, "they have no Unix user"
    if finished:
        archive.write(spare, f"homes/{login}.tar")
    return complaint and f"The home of {login} is {'not wholly' if finished else 'not'} saved: {complaint}."


def back_up(folder: Folder, book: Gradebook, target: Path) -> list[str]:
    """Gives a line for each home that could not be saved in full."""
    if target.is_file():
        target.chmod(0o600)  # the new file takes its permissions
    with tempfile.TemporaryDirectory(dir=target.parent) as spare:
        copy = Gradebook(Database(f"sqlite:///{Path(spare, _GRADEBOOK)}", folder.zone), new=True)
        _copy(book, copy)
        logins = [person.login for person in copy.people() if folder.settings.accounts]
        copy.engine.dispose()  # which folds its log into the file
        manifest = _BackupManifest(settings=folder.settings.model_dump(exclude={"database"}))
        with (
            replacing(target, 0o600) as file,
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive,
        ):
            archive.writestr(_MANIFEST, manifest.model_dump_json(indent=1))
            archive.write(Path(spare, _GRADEBOOK), _GRADEBOOK)
            for path in (folder.path / _CONFIG, *sorted(folder.exercises.rglob("*"))):
                archive.write(path, path.relative_to(folder.path))
            troubles = [_save_home(folder, login, archive, Path(spare, "home")) for login in logins]
    return list(filter(None, troubles))


def _opened(source: Path) -> tuple[zipfile.ZipFile, _BackupManifest]:
    damaged = ClassError(f"{source} is damaged, or is not a class's backup.")
    try:
        archive = zipfile.ZipFile(source)
        # The version comes first, since a later format may have other members.
        manifest = from_json(_BackupManifest, archive.read(_MANIFEST), str(source))
        if archive.testzip() or not {_GRADEBOOK, _CONFIG} <= set(archive.namelist()):
            raise damaged
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError):
        raise damaged from None
    return archive, manifest


def _restore_home(folder: Folder, login: str, archive: zipfile.ZipFile) -> None:
    user = pwd.getpwnam(folder.unix_name(login))
    Path(user.pw_dir).mkdir(0o700, exist_ok=True)
    os.chown(user.pw_dir, user.pw_uid, user.pw_gid)
    with archive.open(f"homes/{login}.tar") as packed, tempfile.TemporaryFile() as home:
        shutil.copyfileobj(packed, home)
        home.seek(0)
        finished, complaint = _tar(folder, login, "--extract", stdin=home)
    if not finished:
        raise ClassError(f"the home of {login} could not be restored: {complaint}.")


def restore(source: Path, path: Path, **changes: object) -> tuple[Folder, int]:
    """Also gives how many first passwords were made. A home that is already there is left as it is."""
    archive, manifest = _opened(source)
    with archive, tempfile.TemporaryDirectory() as spare:
        settings, members = validated(Settings, manifest.settings | changes, str(source)), archive.namelist()
        with lifecycle.creating(path, settings) as (folder, book):
            archive.extractall(folder.path, [_CONFIG, *(it for it in members if it.startswith("exercises/"))])
            old = Gradebook(Database(f"sqlite:///{archive.extract(_GRADEBOOK, spare)}", folder.zone))
            _copy(old, book)
            old.engine.dispose()
        saved = (it.login for it in book.people() if settings.accounts and f"homes/{it.login}.tar" in members)
        lost = [login for login in saved if not Path(settings.homes, folder.unix_name(login)).exists()]
        passwords = lifecycle.make_accounts(folder, book)
        for login in lost:
            _restore_home(folder, login, archive)
    return folder, passwords
