"""A student's `hetero-lab class` commands: a function for each, by its name."""

import getpass
import sys
from argparse import Namespace
from pathlib import Path

from hetero_lab.core.errors import HeteroLabError
from hetero_lab.grading import hub_client, submissions
from hetero_lab.grading.answer import Answer
from hetero_lab.grading.handins import File, Unreadable
from hetero_lab.grading.notebooks import key
from hetero_lab.views.grades import receipts


def _answer_in(path: Path, exercise: str) -> Answer:
    file = File((path.name,), lambda: path.open("rb"))
    try:
        found = submissions.found_in(file)
    except Unreadable as error:
        raise HeteroLabError(f"{path} {error}.") from None
    fitting = [it for it in found if it.exercise == key(exercise) or not (it.exercise or it.cell)]
    if not fitting and found and not found[0].cell:
        raise HeteroLabError(f"the first line of {path} says that it answers {found[0].exercise}.")
    if len({it.text.strip() for it in fitting}) != 1:
        has = f"Cells {' and '.join(str(it.cell) for it in fitting)} do" if fitting else "None does"
        raise HeteroLabError(f"one cell of {path} must start with `%%kernel --exercise {exercise}`. {has}.")
    return submissions.answer_of(fitting[0])


def join(arguments: Namespace) -> None:
    prompt = "Your token, from the hub's Token page: "
    token = getpass.getpass(prompt) if sys.stdin.isatty() else sys.stdin.readline()
    print(receipts.history_text(hub_client.join(arguments.address, token)))


def submit(arguments: Namespace) -> None:
    answer, member = _answer_in(arguments.file, arguments.exercise), hub_client.membership()
    receipt = member.submit(arguments.exercise, answer, arguments.attempt)
    print(receipts.receipt_text(receipt), flush=True)
    print(receipts.result_text(member.graded(receipt)))


def history(arguments: Namespace) -> None:
    print(receipts.history_text(hub_client.membership().history()))
