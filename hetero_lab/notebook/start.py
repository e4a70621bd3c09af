"""`hetero-lab start`: the lessons in a folder of the student's own, open in JupyterLab."""

import argparse
import os
import signal
import subprocess
import sys
from pathlib import Path

from hetero_lab.core.errors import HeteroLabError
from hetero_lab.core.files import write_file

_PACKAGE = Path(__file__).parent.parent


def lessons_folder() -> Path:
    """A wheel has the lessons inside the package, and a checkout has them beside it."""
    return _PACKAGE / "lessons" if (_PACKAGE / "lessons").is_dir() else _PACKAGE.parent / "notebooks"


def lessons() -> list[Path]:
    """Relative to `lessons_folder()`, with any files that they read."""
    root = lessons_folder()
    paths = (path.relative_to(root) for path in root.rglob("*") if path.is_file())
    return sorted(path for path in paths if not any(part.startswith((".", "__")) for part in path.parts))


def copy_lessons(folder: Path) -> tuple[list[Path], list[Path]]:
    """Gives the lessons that were copied, and those that were left because the folder has its own."""
    copied, kept = [], []
    for lesson in lessons():
        target, content = folder / lesson, (lessons_folder() / lesson).read_bytes()
        target.parent.mkdir(parents=True, exist_ok=True)
        if os.path.lexists(target):
            kept.append(lesson)
            continue
        write_file(
            target, content
        )  # whole, or the next start would take half a lesson for the student's work
        copied.append(lesson)
    return copied, kept


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        metavar="DIR",
        nargs="?",
        type=Path,
        default=Path("hetero-lab-lessons"),
        help="where your copies live (default: %(default)s); a file that is already there is never changed",
    )
    parser.add_argument("--no-browser", action="store_true", help="only print JupyterLab's address")
    parser.add_argument("--port", type=int, help="the port to serve on (default: 8888, or the next free one)")
    parser.add_argument(
        "--copy-only", action="store_true", help="copy the lessons, and do not open JupyterLab"
    )


def run(arguments: argparse.Namespace) -> int:
    folder = arguments.folder.expanduser().resolve()
    if folder.exists() and not folder.is_dir():
        raise HeteroLabError(f"{folder} is a file. Name a folder for the lessons.")
    try:
        copied, kept = copy_lessons(folder)
    except OSError as error:
        raise HeteroLabError(
            f"cannot copy the lessons to {error.filename or folder}: {error.strerror}."
        ) from None
    print(f"Lessons in {folder}: {len(copied)} copied, {len(kept)} already there and left alone.", flush=True)
    return 0 if arguments.copy_only else _serve(folder, arguments, first_visit=not kept)


def _serve(folder: Path, arguments: argparse.Namespace, first_visit: bool) -> int:
    command = [sys.executable, "-P", "-m", "jupyterlab", f"--ServerApp.root_dir={folder}"]
    if first_visit:  # later, JupyterLab itself reopens whatever the student had open
        first = next(lesson for lesson in lessons() if lesson.suffix == ".ipynb")
        command.append(f"--LabApp.default_url=/lab/tree/{first.as_posix()}")
    if arguments.no_browser:
        command.append("--no-browser")
    if arguments.port is not None:
        command.append(f"--port={arguments.port}")
    # A kernel spec may name a bare `python`, which must be this one even if its environment is not activated.
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"
    os.chdir(folder)
    if sys.platform == "win32":
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for JupyterLab, which shares the console
        return subprocess.call(command)
    if os.geteuid() == 0:
        command.append("--allow-root")  # as in a container, where JupyterLab would refuse to start
    os.execv(sys.executable, command)
