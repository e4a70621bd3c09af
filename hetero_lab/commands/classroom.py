"""`hetero-lab class`: every command's arguments. `teaching` and `studying` carry them out."""

import argparse
from importlib import import_module
from pathlib import Path

from hetero_lab.commands.options import EXERCISES_HELP, add_encoding
from hetero_lab.core.errors import HeteroLabError

_FOR_STUDENTS = ("join", "submit", "history")
_HUB_PACKAGES = ("alembic", "jupyterhub", "psycopg", "pwd", "sqlalchemy")
_FIELDS = ("login", "name", "first", "last", "email", "id", "section", "role")


def _column(text: str) -> tuple[str, str]:
    name, equals, heading = (part.strip() for part in text.partition("="))
    if not equals or name.lower() not in _FIELDS:
        raise argparse.ArgumentTypeError(f"write FIELD=HEADING, where FIELD is one of {', '.join(_FIELDS)}")
    return "student_id" if name.lower() == "id" else name.lower(), heading


def _whole(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 5):
        raise argparse.ArgumentTypeError("give a whole number from 0 to 9999")
    return int(text)


def _percent(text: str) -> float:
    number = text.removesuffix("%").strip()
    if not (number.replace(".", "", 1).isdecimal() and float(number) <= 100):
        raise argparse.ArgumentTypeError("give a percentage from 0 to 100, such as 10 or 7.5")
    return float(number)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="commands", dest="action", metavar="COMMAND", required=True)

    def action(name: str, summary: str) -> argparse.ArgumentParser:
        command = actions.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if name not in _FOR_STUDENTS:
            command.add_argument("folder", metavar="DIR", type=Path, help="the class's folder")
        return command

    init = action("init", "make a class from a roster, with an account for everyone")
    init.add_argument(
        "--roster", metavar="FILE", type=Path, required=True, help="a CSV file, or an LMS's export"
    )
    init.add_argument(
        "--teacher", metavar="LOGIN", help="your login (default: the roster's teacher, or teacher)"
    )
    init.add_argument("--title", help="shown on its pages (default: the folder's name)")
    init.add_argument("--timezone", metavar="ZONE", help="such as Europe/Paris (default: this machine's)")
    action("serve", "run the class's JupyterHub")

    roster = action("roster", "load the class list again, as students join and leave")
    roster.add_argument("roster", metavar="FILE", type=Path)
    roster.add_argument(
        "--add", action="store_true", help="let nobody leave: the file is only a part of the class"
    )
    roster.add_argument("--dry-run", action="store_true", help="only say what would change")
    staff = action("staff", "add a teacher or an assistant, or remove one")
    staff.add_argument("login", metavar="LOGIN")
    staff.add_argument("role", choices=("teacher", "assistant", "none"))
    action("password", "give someone a new password, and sign them out").add_argument(
        "login", metavar="LOGIN"
    )

    release = action("release", "release an assignment, or change the rules that you give of one")
    release.add_argument("assignment", metavar="NAME")
    release.add_argument("exercises", metavar="EXERCISES", nargs="*", help=EXERCISES_HELP)
    release.add_argument("--title", help="as in Canvas or Moodle (default: its name)")
    release.add_argument("--opens", metavar="TIME", help="such as '2031-03-07 09:00' (default: now)")
    release.add_argument("--due", metavar="TIME", help="a day alone means its end; 'never' is the default")
    release.add_argument("--late-days", metavar="N", type=_whole, help="take late work so long (default: 0)")
    release.add_argument("--late-penalty", metavar="PERCENT", type=_percent, help="for each day begun")
    release.add_argument(
        "--attempts", metavar="N", type=_whole, help="for each exercise (default: 0, no cap)"
    )
    release.add_argument("--counts", choices=("best", "last"), help="which attempt (default: best)")
    release.add_argument("--hints", action=argparse.BooleanOptionalAction, help="in the task and the grade")
    showing = release.add_mutually_exclusive_group()
    showing.add_argument(
        "--withhold", dest="withheld", action="store_const", const=True, help="hide the grades"
    )
    showing.add_argument("--publish", dest="withheld", action="store_const", const=False, help="show them")
    release.add_argument(
        "--exam", action="store_true", help="--attempts 3 --no-hints --withhold, unless given"
    )
    release.add_argument(
        "--even-if-open", action="store_true", help="with --publish: although students can still submit"
    )
    withdraw = action("withdraw", "take back an assignment that no student has submitted to")
    withdraw.add_argument("assignment", metavar="NAME")
    extend = action("extend", "give one student a later due date")
    extend.add_argument("assignment", metavar="NAME")
    extend.add_argument("login", metavar="LOGIN")
    extend.add_argument("due", metavar="TIME", help="or 'none', to take the extension away")

    export = action("export", "write the grades as CSV, or fill them into a Canvas or Moodle file")
    export.add_argument("assignments", metavar="NAME", nargs="*", help="default: all")
    export.add_argument("--fill", metavar="FILE", type=Path, help="the gradebook that you exported there")
    export.add_argument(
        "--into", metavar="HEADING", help="its column there (default: the assignment's title)"
    )
    export.add_argument("--replace", action="store_true", help="also replace grades there that differ")
    for command in (init, roster, export):
        add_encoding(command, "the file that is read")
        command.add_argument(
            "--column",
            metavar="FIELD=HEADING",
            type=_column,
            action="append",
            help=f"where the file has one of {', '.join(_FIELDS)}; FIELD= uses no column for it",
        )
    export.add_argument("--output", "-o", metavar="FILE", type=Path, help="default: print it")
    action("backup", "save the class and its homes as one .zip").add_argument(
        "file", metavar="FILE", type=Path
    )
    restore = action("restore", "make a class from a backup")
    restore.add_argument("file", metavar="FILE", type=Path)
    for command in (init, restore):
        command.add_argument("--name", help="starts each Unix user's name")
        command.add_argument("--port", metavar="N", type=int, help="the hub's; it also takes the next three")
        command.add_argument("--homes", metavar="DIR", type=Path, help="where the homes go")
        command.add_argument(
            "--database", metavar="URL", help="an empty PostgreSQL database, in place of SQLite"
        )
        command.add_argument(
            "--accounts",
            action=argparse.BooleanOptionalAction,
            help="whether to make Unix users; a cluster needs none",
        )

    kubernetes = action("kubernetes", "write an image recipe and values for Zero to JupyterHub")
    kubernetes.add_argument("--image", required=True, help="such as registry.example.edu/hetero-lab:1")
    kubernetes.add_argument("--to", metavar="DIR", type=Path, required=True, help="a folder for the files")
    service = action("service", "run the submission service alone; `serve` does this for you")
    service.add_argument("--cluster", metavar="ADDRESS", help="grade on this Dask scheduler's workers")

    action("join", "students: connect your own computer to your class").add_argument(
        "address", metavar="ADDRESS", help="of any page of the hub"
    )
    submit = action("submit", "students: hand in an answer")
    submit.add_argument("exercise", metavar="EXERCISE")
    submit.add_argument("file", metavar="FILE", type=Path, help="its source, or a notebook that has it")
    submit.add_argument(
        "--attempt", metavar="N", type=_whole, help="your next one's number, to go back to an earlier answer"
    )
    action("history", "students: show your assignments, receipts and grades")


def run(arguments: argparse.Namespace) -> int:
    module = "studying" if arguments.action in _FOR_STUDENTS else "teaching"
    try:
        getattr(import_module(f"hetero_lab.commands.{module}"), arguments.action)(arguments)
    except ModuleNotFoundError as error:
        if error.name not in _HUB_PACKAGES:
            raise
        fix = 'In hetero-lab\'s folder, run: pip install ".[hub]"'
        raise HeteroLabError(f"a class needs Linux and the extra [hub]. {fix}") from None
    except OSError as error:
        raise HeteroLabError(f"{error.filename or arguments.action}: {error.strerror or error}.") from None
    return 0
