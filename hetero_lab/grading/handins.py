"""The files that were handed in, on disk and in archives."""

import errno
import io
import os
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Literal, NoReturn

from hetero_lab.core.errors import MachineError
from hetero_lab.core.languages import SUFFIXES
from hetero_lab.core.text import NotText, decode
from hetero_lab.grading.notebooks import key

MAX_FILE_BYTES = 50 << 20

Kind = Literal["notebook", "source", "zip", "c", "text", "archive", "document"]
"""`c` is written in C but may be a header or host code. `text` is anything else that may hold a kernel."""

_ENDINGS: dict[Kind, str] = {
    "notebook": ".ipynb",
    "source": " ".join(SUFFIXES.values()),
    "zip": ".zip",
    "c": ".c .cc .cxx .c++ .h .hpp .cuh .cuda .ocl .opencl .clc .sycl",
    "text": ".txt .text .json .bak .orig",
    "archive": ".tar .gz .tgz .bz2 .xz .zst .7z .rar",
    "document": ".pdf .doc .docx .odt .rtf .pages .ppt .pptx .xls .xlsx .ods .csv .md .tex .html .htm .xml "
    ".py .sh .png .jpg .jpeg .gif .heic .svg .mp4 .exe .out .o .ptx .log .npy .handout",
}
_KINDS = {ending: kind for kind, endings in _ENDINGS.items() for ending in endings.split()}
_HIDDEN = re.compile(r"\.[^.]|(?:__MACOSX|__pycache__|Thumbs\.db|desktop\.ini)$")
_COPY = re.compile(r"(-\d+|-?\(\d+\))$")
_MACHINE_FAULTS = (errno.EIO, errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.ESTALE)


class Unreadable(Exception):
    """Its text completes "the file ..."."""


@dataclass(frozen=True, order=True)
class Student:
    name: str
    id: str = ""
    """Canvas's user id, or Moodle's participant number."""


@dataclass(frozen=True)
class Unused:
    """A file that no row's grade comes from."""

    path: str
    reason: str
    """Completes "the file ..."."""


def split_name(name: str) -> tuple[str, list[str]]:
    """`j.doe.cu.txt` is `j.doe` with two endings. Only known endings count, since names have dots too."""
    endings: list[str] = []
    if name[1:].endswith("~"):
        name, endings = name[:-1], [".bak"]
    while (ending := PurePosixPath(name).suffix).lower() in _KINDS:
        name, endings = name.removesuffix(ending), [ending.lower(), *endings]
        if _KINDS[endings[0]] in ("notebook", "source", "c"):
            break
    return name, endings


def original(name: str) -> str:
    """Without the number that Canvas or a browser gives a second copy."""
    return _COPY.sub("", name)


@dataclass(frozen=True)
class File:
    parts: tuple[str, ...]
    """Its path, from the folder or archive that it came in."""
    opener: Callable[[], IO[bytes]]
    late: bool = False
    origin: str = ""
    """Its whole path as the teacher gave it, through any archives."""

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(*self.parts)

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @property
    def stem(self) -> str:
        return split_name(self.parts[-1])[0]

    @property
    def kind(self) -> Kind:
        """Notepad and browsers add `.txt` or `.json` to a name that had an ending."""
        kinds = [_KINDS[ending] for ending in split_name(self.parts[-1])[1]]
        return next((kind for kind in reversed(kinds) if kind != "text"), "text")

    @property
    def backup(self) -> bool:
        """An editor's copy of an earlier version."""
        return bool({".bak", ".orig"} & set(split_name(self.parts[-1])[1]))

    @property
    def hidden(self) -> bool:
        return any(map(_HIDDEN.match, self.parts))

    def named_for(self, exercises: Collection[str]) -> str:
        """The exercise whose name it has, if any."""
        stem = key(self.stem)
        return next((name for name in (stem, original(stem)) if name in exercises), "")

    def open(self) -> IO[bytes]:
        try:
            return self.opener()
        except _READING_ERRORS as error:
            self._explain(error)

    def read(self) -> bytes:
        try:
            with self.open() as file:
                data = file.read(MAX_FILE_BYTES + 1)
        except _READING_ERRORS as error:
            self._explain(error)
        if len(data) > MAX_FILE_BYTES:
            raise Unreadable(f"is larger than {MAX_FILE_BYTES >> 20} MiB, which is the limit")
        return data

    def _explain(self, error: Exception) -> NoReturn:
        if not isinstance(error, OSError):
            raise Unreadable("is damaged or encrypted in its archive") from None
        if error.errno in _MACHINE_FAULTS:
            raise MachineError(f"the machine could not read {self.path}: {error.strerror}.") from None
        raise Unreadable(f"cannot be read: {error.strerror or error}") from None


_READING_ERRORS = (OSError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)


def _parts(path: str) -> tuple[str, ...]:
    """A Mac spells an accent as a second character."""
    return tuple(it for it in re.split(r"[/\\]", unicodedata.normalize("NFC", path)) if it not in ("", "."))


def _open_plain(path: Path) -> IO[bytes]:
    # A student's link could lead to the solution, and their feedback would show it.
    if path.is_symlink() or not (path.is_file() or path.is_dir()):
        raise Unreadable("is a link or a special file, which is not followed")
    return path.open("rb")


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    # The other methods unpack without a bound.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable("is compressed in an unusual way. Use plain zip")
    return archive.open(member)


def on_disk(path: Path, name: str) -> File:
    return File(_parts(name) or (name,), partial(_open_plain, path), origin=str(path))


def in_folder(folder: Path, passed_over: Callable[[Unused], object]) -> Iterator[File]:
    """A folder that is hidden, a link or closed to us counts as one file."""
    closed: list[OSError] = []
    paths = []
    for parent, folders, names in os.walk(folder, onerror=closed.append):
        if not folders and not names:
            passed_over(Unused(parent, "is an empty folder"))
        whole = [it for it in folders if _HIDDEN.match(it) or Path(parent, it).is_symlink()]
        folders[:] = set(folders) - set(whole)
        paths += [Path(parent, name) for name in (*names, *whole)]
    for path in sorted([*paths, *(Path(error.filename) for error in closed)]):
        yield on_disk(path, str(path.relative_to(folder)) if path != folder else folder.name)


def _member_names(members: list[zipfile.ZipInfo], encoding: str | None) -> list[str]:
    """Without zip's UTF-8 flag a name should be in cp437, but Macs and Asian Windows write their own."""
    names = [it.filename for it in members]
    unflagged = [n for n, it in enumerate(members) if not it.flag_bits & 0x800 and not it.filename.isascii()]
    with suppress(NotText, ValueError):
        data = "\n".join(members[n].orig_filename for n in unflagged).encode("cp437")
        found = decode(data)
        text = decode(data, encoding).text if encoding and found.regional else found.text
        if encoding or len(text) < len(data):  # a guess at another encoding of single bytes is no better
            renamed = dict(zip(unflagged, text.split("\n"), strict=True))
            return [renamed.get(n, name) for n, name in enumerate(names)]
    return names


def members(
    file: File, stack: ExitStack, encoding: str | None, passed_over: Callable[[Unused], object]
) -> list[File]:
    """The files in a zip archive. Nothing is unpacked to disk, so a member's name is only a name."""
    stream = stack.enter_context(file.open())
    if isinstance(stream, zipfile.ZipExtFile):  # each step back in it would unpack it anew
        stream = io.BytesIO(file.read())
    try:
        archive = stack.enter_context(zipfile.ZipFile(stream))
    except (zipfile.BadZipFile, OSError, ValueError, RuntimeError):
        raise Unreadable("is not a whole zip archive") from None
    files, folders, hidden = [], set(), {}
    for member, name in zip(archive.infolist(), _member_names(archive.infolist(), encoding), strict=True):
        parts = _parts(name)
        shown = next((parts[: n + 1] for n, part in enumerate(parts) if _HIDDEN.match(part)), parts)
        found = File(shown, partial(_open_member, archive, member), origin="/".join((file.origin, *shown)))
        if found.hidden:
            hidden[shown] = found
        elif name.endswith(("/", "\\")):
            folders.add(parts)
        elif parts:
            files.append(found)
    files += hidden.values()
    parents = {parts[:-1] for parts in (*folders, *(it.parts for it in files))}
    holding = {parts[:depth] for parts in parents for depth in range(min(len(parts), 20) + 1)}
    for parts in sorted(folders - holding):
        passed_over(Unused("/".join((file.origin, *parts)), "is an empty folder"))
    return sorted((replace(it, late=file.late) for it in files), key=lambda it: it.parts)
