"""Grading that is interrupted or fails gives one line, and leaves nothing behind."""

import os
import signal

import pytest

from hetero_lab.grading import exercise, grader, progress
from hetero_lab.simulator import machine as simulator
from tests.grading.making import cell as answer
from tests.grading.making import vector_add
from tests.support import faults

RIGHT, WRONG = vector_add(), vector_add("out[0] = 1;")
STOPPED = "KeyboardInterrupt: grading was stopped. Run the cell again."


@pytest.fixture(autouse=True)
def _own_progress(monkeypatch, tmp_path):
    monkeypatch.setenv("HETERO_LAB_DATA", str(tmp_path))


def interrupt(*_, **__):
    signal.raise_signal(signal.SIGINT)


def said(outcome):
    """All but a kernel's announcement."""
    return [line for line in (outcome.out + outcome.err).splitlines() if " kernel vector_add(" not in line]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("%exercise vector-add", "KeyboardInterrupt: it was stopped. Run the cell again."),
        (answer(RIGHT), STOPPED),
        (f"import hetero_lab as hl; hl.grade('vector-add', {RIGHT!r})", STOPPED),
    ],
    ids=["task", "answer", "call"],
)
def test_an_interrupt_while_the_inputs_are_drawn(cell, monkeypatch, text, line):
    monkeypatch.setattr(exercise.Exercise, "draw", interrupt)
    assert said(cell(text)) == [line]


def test_an_interrupt_while_the_grader_works(cell, machine):
    machine.at_clang(f"kill -INT {os.getpid()}; sleep 60", times=1)
    assert said(cell(f"import hetero_lab as hl; hl.grade('vector-add', {RIGHT!r})")) == [STOPPED]
    assert grader.worker().pid is None
    assert cell(f"hl.grade('vector-add', {RIGHT!r}).passed").value is True


def test_an_interrupt_while_a_failed_case_is_replayed(cell, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(simulator, "lower", interrupt)
        in_cell = cell(answer(WRONG))
        cell(f"import hetero_lab as hl; grade = hl.grade('vector-add', {WRONG!r})")
        asked, shown = cell("grade.run"), cell("grade")
    no_picture = "KeyboardInterrupt: the grade stands, but its picture was stopped."
    for outcome, line in ((in_cell, STOPPED), (asked, no_picture), (shown, no_picture)):
        assert said(outcome)[-1] == line
        assert "Traceback" not in outcome.out + outcome.err
    assert cell("grade.run").value is not None


def test_a_fault_of_the_machine_is_no_attempt(cell, machine):
    machine.at_clang(faults.KILL_COMPILER)
    (line,) = said(cell(answer(RIGHT)))
    assert line.startswith("MachineError: the compiler could not run")
    assert progress.standings() == {}
    machine.mend()
    cell(answer(RIGHT))
    assert (progress.standing("vector-add").attempts, progress.standing("vector-add").best) == (1, 1)
