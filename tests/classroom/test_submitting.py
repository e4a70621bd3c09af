"""Which answer `%submit` hands in during an exam, with a real gradebook and no hub between."""

import sys
from types import SimpleNamespace

import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

from hetero_lab.api import output
from hetero_lab.classroom import intake
from hetero_lab.classroom.standings import Standings
from hetero_lab.classroom.web import told
from hetero_lab.grading import hub_client
from hetero_lab.notebook.pace import Pace
from tests.grading.making import cell, vector_add

CELLS = {
    "good": cell(vector_add() + "// good"),
    "submit": "%submit vector-add",
    "scratch": cell(vector_add("oops;") + "// scratch"),
}


@pytest.fixture
def exam(course, monkeypatch, tmp_path):
    course.run("release", "exam", "vector-add", "--exam")
    ada = course.book.person("ada")

    def standings():
        with course.book.reading() as session:
            return Standings(session, "ada")

    def submit(exercise, answer, attempt):
        standing, new = intake.accept(course.book, course.folder, ada, exercise, answer, attempt=attempt)
        sent.extend([answer.text.split()[-1]] * new)
        receipt = told.receipt(course.folder, standing, intake.submission_of(standing, answer))
        return receipt.model_copy(update={"repeated": not new})

    def run(*names, text=None):
        """Several are sent together, as by Run All. Gives the last one's output."""
        for name in names:
            monkeypatch.setattr(Pace, "queued", len(names) > 1)
            with capture_output() as shown:
                result = shell.run_cell(text or CELLS[name], cell_id=name)
        assert result.success or "exercize" in text
        return "\n".join(it.data["text/plain"] for it in shown.outputs)

    member = SimpleNamespace(
        history=lambda: told.history(course.folder, standings(), ada), submit=submit, graded=lambda it: it
    )
    monkeypatch.setenv("HETERO_LAB_DATA", str(tmp_path))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setattr(hub_client, "membership", lambda: member)
    monkeypatch.setattr(output, "sink", output.Sink())
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    sent, shell = [], InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    shell.run_line_magic("load_ext", "hetero_lab")
    yield SimpleNamespace(run=run, sent=sent)
    shell.cleanup()
    InteractiveShell.clear_instance()


@pytest.mark.parametrize("line", ["%submit vector-add", "%submit vector-add --attempt 1"])
def test_a_draft_below_is_not_handed_in_after_run_all(exam, line):
    exam.run("good", "submit", "scratch")
    for name in ("submit", "submit", "a new cell"):
        said = exam.run(name, text=line)
        assert "Not submitted" in said
        assert "did not pass" in said
    assert exam.sent == []
    exam.run("good")
    assert "did not pass" not in exam.run("submit", text=line)
    assert exam.sent == ["good"]


def test_a_draft_above_holds_nothing_up(exam):
    exam.run("scratch", "good", "submit")
    exam.run("submit")
    assert exam.sent == ["good"]


def test_moving_to_another_cell_is_confirmed_once(exam):
    exam.run("scratch")
    assert "did not pass when you last ran it. If you have edited" in exam.run("submit")
    exam.run("good")
    assert "in another cell" in exam.run("submit")
    exam.run("submit", text="%submit vector-add --attempt 2")
    assert "If you have edited" in exam.run("submit")
    exam.run("good", text=CELLS["good"] + " better")
    exam.run("submit")
    assert exam.sent == ["scratch", "good", "better"]


def test_an_edit_that_stopped_early_does_not_hand_in_the_old_text(exam):
    exam.run("scratch")
    exam.run("scratch", text=CELLS["good"].replace("--exercise", "--exercize"))
    assert "this is its old text" in exam.run("submit")
    exam.run("scratch", text=CELLS["good"])
    exam.run("submit")
    assert exam.sent == ["good"]
