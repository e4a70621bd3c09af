"""What several subcommands share."""

import argparse
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hetero_lab.core.errors import HeteroLabError

EXERCISES_HELP = "built-in names, exercises' folders, or a folder of exercises"


def at_least_one(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"give a whole number from 1 up, not {text!r}")
    return int(text)


def add_jobs(parser: argparse.ArgumentParser) -> None:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    parser.add_argument(
        "--jobs",
        "-j",
        metavar="N",
        type=at_least_one,
        default=min(cores, 16),
        help="processes (default: %(default)s)",
    )


def encoding_name(text: str) -> str:
    try:
        "a".encode(text)
    except (LookupError, ValueError):
        raise argparse.ArgumentTypeError(
            f"there is no encoding {text!r}. Some are utf-8, cp1250, cp1251, cp1252, gbk, big5 and cp932"
        ) from None
    return text


def add_encoding(parser: argparse.ArgumentParser, of: str) -> None:
    parser.add_argument(
        "--encoding", metavar="NAME", type=encoding_name, help=f"of {of}, such as cp1250 (default: a guess)"
    )


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise HeteroLabError(f"cannot write {path}: {error.strerror}.") from None
