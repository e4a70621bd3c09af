"""`hetero-lab exercise`: write, prove and hand out exercises."""

import argparse
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from pathlib import Path
from textwrap import indent

from tqdm import tqdm

from hetero_lab.commands import nbgrader_export
from hetero_lab.commands.options import EXERCISES_HELP, add_jobs, at_least_one, writing
from hetero_lab.commands.pools import local_pool
from hetero_lab.core.errors import HeteroLabError
from hetero_lab.core.files import write_file
from hetero_lab.core.languages import SUFFIXES
from hetero_lab.grading import handout, progress
from hetero_lab.grading.exercise import (
    Exercise,
    built_in_folder,
    checked_name,
    checked_seed,
    exercises_in,
    find,
    find_all,
)
from hetero_lab.grading.proving import Proof, prove, prove_by_mutants
from hetero_lab.grading.stored import ExerciseError
from hetero_lab.views.grades.exercise import progress_text
from hetero_lab.views.text import count

_TEMPLATE = Path(__file__).parent / "new_exercise"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    action = actions.add_parser("list", help="list the built-in exercises, and what you have solved")
    action.set_defaults(act=_list)

    action = actions.add_parser("new", help="make a working exercise to edit")
    action.add_argument("folder", metavar="DIR", type=Path, help="its last part is the exercise's name")
    action.add_argument("--like", metavar="EXERCISE", help="start from a copy of this one")
    action.set_defaults(act=_new)

    action = actions.add_parser(
        "check", help="prove that solutions pass, and that starters, wrong answers and mutants fail"
    )
    action.add_argument(
        "names", metavar="EXERCISES", nargs="*", help=f"{EXERCISES_HELP} (default: the built-in ones)"
    )
    action.add_argument(
        "--seed", metavar="N", type=int, default=0, help="the first seed (default: %(default)s)"
    )
    action.add_argument(
        "--seeds", metavar="N", type=at_least_one, default=3, help="how many to try (default: %(default)s)"
    )
    action.add_argument("--no-mutants", action="store_true", help="skip mutation testing, the slow part")
    action.add_argument(
        "--strict", action="store_true", help="fail on a surviving mutant or a wide tolerance too"
    )
    add_jobs(action)
    action.set_defaults(act=_check)

    action = actions.add_parser(
        "handout", help="write the task and public cases for students, with no solution"
    )
    action.add_argument("names", metavar="EXERCISES", nargs="+", help=EXERCISES_HELP)
    action.add_argument("--to", metavar="DIR", type=Path, default=Path(), help="default: the current folder")
    action.add_argument("--no-hints", action="store_true", help="leave the hints out")
    action.set_defaults(act=_handout)

    action = actions.add_parser(
        "nbgrader", help="export an assignment for nbgrader, which runs students' Python"
    )
    action.add_argument("names", metavar="EXERCISES", nargs="+", help=EXERCISES_HELP)
    action.add_argument("--to", metavar="DIR", type=Path, required=True, help="such as source/lab1")
    action.add_argument("--lang", choices=list(SUFFIXES), help="the starters' language")
    action.add_argument(
        "--seed", metavar="N", type=int, help="for the grades that count (default: a fresh one)"
    )
    action.set_defaults(act=_nbgrader)


def run(arguments: argparse.Namespace) -> int:
    return int(arguments.act(arguments) or 0)


def _list(arguments: argparse.Namespace) -> None:
    print(progress_text(exercises_in(built_in_folder()), progress.standings(), handout.hidden_built_ins()))


def _new(arguments: argparse.Namespace) -> None:
    folder = arguments.folder.expanduser()
    checked_name(folder)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise HeteroLabError(f"{folder} is already there. Name a new folder.")
    model = find(arguments.like).folder if arguments.like else _TEMPLATE
    with writing(folder):
        for source in [
            path for path in model.rglob("*") if path.is_file() and "__pycache__" not in path.parts
        ]:
            target = folder / source.relative_to(model)
            target.parent.mkdir(parents=True, exist_ok=True)
            write_file(target, source.read_bytes())
    print(f"Made {folder}. Edit its files, and prove it with: hetero-lab exercise check {folder}")


def _gathered(proofs: Iterable[Proof]) -> list[Proof]:
    try:
        return list(proofs)
    except ExerciseError as error:
        return [Proof("the exercise", False, f"is faulty: {error}")]


def _print(proofs: Iterable[Proof]) -> None:
    for proof in proofs:
        lines = indent(f"{proof.subject} {proof.text}", " " * 8).lstrip()
        good, bad = ("note", "WEAK") if proof.advisory else ("ok  ", "FAIL")
        print(f"  {good if proof.holds else bad}  {lines}", flush=True)


def _by_mutants(exercise: Exercise, seeds: Sequence[int], executor: Executor) -> list[Proof]:
    """This can take minutes, so a terminal is shown how far it has got."""
    with tqdm(desc="  Trying mutants", unit=" mutants", leave=False, disable=None) as bar:

        def tell(done: int, total: int) -> None:
            bar.total, bar.n = total, done
            bar.refresh()

        return _gathered(prove_by_mutants(exercise, seeds, executor, tell))


def _is_faulty(proofs: Iterable[Proof]) -> bool:
    return not all(proof.holds or proof.advisory for proof in proofs)


def _check(arguments: argparse.Namespace) -> int:
    exercises = find_all(*arguments.names) if arguments.names else exercises_in(built_in_folder())
    seeds = [checked_seed(arguments.seed + offset) for offset in range(arguments.seeds)]
    faulty = weak = 0
    with local_pool(arguments.jobs) as pool:
        proved = pool.executor.map(lambda exercise: _gathered(prove(exercise, seeds)), exercises)
        for exercise, found in zip(exercises, proved, strict=True):
            print(exercise.name)
            _print(found)
            if not (arguments.no_mutants or _is_faulty(found)):
                _print(by_mutants := _by_mutants(exercise, seeds, pool.executor))
                found += by_mutants
            faulty += _is_faulty(found)
            weak += not _is_faulty(found) and not all(proof.holds for proof in found)
    checked = f"{count(len(exercises), 'exercise')} checked with {count(len(seeds), 'seed')}"
    print(f"{checked}: {faulty} faulty{f', {weak} weak' * bool(weak)}.")
    return int(bool(faulty or (weak and arguments.strict)))


def _handout(arguments: argparse.Namespace) -> None:
    for exercise in find_all(*arguments.names):
        paper, path = exercise.draw(), arguments.to / f"{exercise.name}{handout.SUFFIX}"
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            write_file(path, handout.write_handout(paper.without_hints() if arguments.no_hints else paper))
        print(f"Wrote {path}. Beside a notebook, it is found by: %exercise {exercise.name}")


def _nbgrader(arguments: argparse.Namespace) -> None:
    exercises, seed = find_all(*arguments.names), checked_seed(arguments.seed)
    path = nbgrader_export.export(exercises, arguments.to, arguments.lang, seed)
    print(f"Wrote {path}. Next: nbgrader generate_assignment {path.stem}")
    print(
        "nbgrader runs each student's Python, which can tamper with the grade. `hetero-lab grade` does not."
    )
