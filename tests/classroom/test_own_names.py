"""A class's own exercise wins over a built-in one of its name, even one that comes with a later release."""

import asyncio
import shutil
import threading
from types import SimpleNamespace

import pytest
from tornado.httpserver import HTTPServer
from tornado.testing import bind_unused_port
from tornado.web import Application

import hetero_lab as hl
from hetero_lab.classroom import intake
from hetero_lab.classroom.web import api
from hetero_lab.cli import main
from hetero_lab.core.errors import HeteroLabError
from hetero_lab.core.inside import inside
from hetero_lab.grading import exercise, grader, hub_client, progress
from hetero_lab.grading.answer import Answer
from hetero_lab.grading.handout import find_paper
from tests.classroom.test_marker import marking, wait_for
from tests.classroom.test_store import standings
from tests.grading.making import EXERCISES

OWN_TITLE = "Scale a vector"
BUILT_IN_TITLE = exercise.find("transpose").spec.title


@pytest.fixture
def service(course, monkeypatch, tmp_path):
    """The service's real handler of handouts, with Ada signed in. Calling the fixture stops it."""

    class Handout(api.HandoutApi):
        async def prepare(self):
            self.person = course.book.person("ada")

    class History(api.HistoryApi):
        prepare = Handout.prepare

    async def serve():
        context = SimpleNamespace(folder=course.folder, book=course.book)
        routes = [("/api/v1/exercises/([^/]+)", Handout), ("/api/v1/history", History)]
        server = HTTPServer(Application(routes, context=context))
        server.add_sockets([socket])
        await asyncio.to_thread(stopping.wait)
        server.stop()

    def stop():
        stopping.set()
        thread.join()

    (socket, port), stopping = bind_unused_port(), threading.Event()
    (thread := threading.Thread(target=lambda: asyncio.run(serve()))).start()
    monkeypatch.setenv(hub_client.ADDRESS_VARIABLE, f"http://127.0.0.1:{port}/")
    monkeypatch.setenv("JUPYTERHUB_API_TOKEN", "ada")
    monkeypatch.setenv("HETERO_LAB_DATA", str(tmp_path / "ada"))
    yield stop
    stop()


@pytest.fixture
def answer(course, service, monkeypatch, tmp_path):
    """Ada solves the class's own `transpose`. Then comes the release that has a built-in one."""
    own, older = tmp_path / "teacher" / "transpose", tmp_path / "older"
    shutil.copytree(EXERCISES / "vector-add", older / "exercises/vector-add")
    with monkeypatch.context() as before:
        before.setattr(exercise, "_PACKAGE", older)
        assert main(["exercise", "new", str(own)]) == 0
        course.run("release", "lab", own, "vector-add")
        text = (own / "solution.cl").read_text()
        progress.note_attempt(inside(hl.grade("transpose", text)))
    assert exercise.find("transpose").built_in
    return text


def at_transpose(course):
    return standings(course).at(course.book.person("ada"), "transpose")


def test_a_student_gets_the_class_s_own_and_is_marked_on_it(course, answer):
    assert [find_paper(name).rules.title for name in ("transpose", " Transpose")] == [OWN_TITLE] * 2
    assert hl.grade("transpose", answer).passed
    with pytest.raises(HeteroLabError, match="takes no seed"):
        hl.grade("transpose", answer, seed=1)
    intake.accept(course.book, course.folder, course.book.person("ada"), "transpose", Answer(answer))
    with marking(course, grader.grade):
        wait_for(lambda: at_transpose(course).points is not None)
    assert at_transpose(course).points == at_transpose(course).task.points


def test_a_built_in_one_keeps_its_hidden_cases_whether_or_not_the_class_sets_it(answer):
    for name in ("vector-add", "sum"):
        assert any(case.hidden for case in find_paper(name).cases)


def test_releasing_by_name_again_keeps_the_class_s_own(course, answer):
    said = course.run("release", "lab", "transpose", "vector-add")
    assert "only for practice: vector-add." in said
    assert at_transpose(course).task.title == OWN_TITLE


def test_a_class_may_take_a_name_that_is_built_in_already(course, service, tmp_path):
    assert main(["exercise", "new", str(tmp_path / "vector_add")]) == 0
    assert "only for practice" not in course.run("release", "lab", tmp_path / "vector_add")
    assert find_paper("vector-add").rules.title == find_paper("vector_add").rules.title == OWN_TITLE


def test_out_of_reach_practice_goes_on_and_the_class_s_own_is_never_swapped(answer, service):
    find_paper("transpose")
    service()
    assert find_paper("sum").seed is not None
    assert find_paper("transpose").rules.title == OWN_TITLE
    hub_client._handouts.clear()  # as after a restart
    with pytest.raises(hub_client.HubUnreachable):
        find_paper("transpose")


@pytest.mark.parametrize("noted", [True, False])
def test_progress_counts_the_two_apart(answer, noted, monkeypatch, capsys):
    if not noted:  # as an earlier release wrote it
        older = progress.standing("transpose").model_dump_json(exclude={"built_in"})
        progress._file("transpose").write_text(older)

    own = "transpose", f"{OWN_TITLE}: solved"

    def rows():
        capsys.readouterr()
        assert main(["exercise", "list"]) == 0
        listed = (row.split(maxsplit=1) for row in capsys.readouterr().out.splitlines())
        return [(name, words) for name, words in listed if name.endswith("transpose")]

    assert rows() == [("built-in:transpose", f"{BUILT_IN_TITLE}: not started"), own]
    monkeypatch.delenv(hub_client.ADDRESS_VARIABLE)
    for _ in range(2):
        progress.note_attempt(inside(hl.grade("transpose", answer)))
    assert rows() == [("transpose", f"{BUILT_IN_TITLE}: 2 attempts"), own]
