"""The queue on a machine that fails, and then is mended."""

from contextlib import contextmanager

from hetero_lab.classroom import intake, marker
from hetero_lab.classroom.standings import Standings
from hetero_lab.classroom.web import told
from hetero_lab.grading import grader
from hetero_lab.grading.answer import Answer
from tests.grading.making import vector_add
from tests.support import faults
from tests.support.classroom import wait_for


def standing(course, login="ada"):
    with course.book.reading() as session:
        return Standings(session).at(course.book.person(login), "vector-add")


def submit(course, source, login="ada"):
    intake.accept(course.book, course.folder, course.book.person(login), "vector-add", Answer(source))


@contextmanager
def marking(course, grade):
    running = marker.Marker(course.folder, course.book, grade)
    running.start()
    try:
        yield
    finally:
        running.stop()


def test_in_an_exam_a_fault_is_no_zero_spends_no_attempt_and_heals(course, machine):
    course.run("release", "final", "vector-add", "--exam", "--attempts", 1)
    machine.at_clang(faults.KILL_GRADER)
    submit(course, vector_add())
    with marking(course, grader.grade):
        wait_for(lambda: standing(course).submissions[0].error)
        failed = standing(course)
        assert (failed.points, failed.unsettled) == (None, True)
        assert "Killed" in failed.submissions[0].error
        assert told.receipt(course.folder, failed, failed.submissions[0], None).attempts_left == 1
        machine.mend()
        wait_for(lambda: standing(course).points == 100)
    assert (standing(course).submissions[0].error, standing(course).unsettled) == ("", False)


def test_retries_slow_down_take_turns_and_speed_up_after_a_success(course, monkeypatch):
    course.run("release", "lab", "vector-add")
    for login in ("ada", "bob"):
        submit(course, "anything", login)
        intake.finish(course.book, intake.claim(course.book), "The disk is full.")
    clock, retries, tried = [0], marker._Retries(course.book), []
    monkeypatch.setattr(marker, "time", type("Clock", (), {"monotonic": lambda: clock[0]}))
    for clock[0] in range(200):
        if retries.queue_one():
            intake.finish(course.book, submission := intake.claim(course.book), "The disk is still full.")
            retries.note(submission, graded=False)
            tried.append((clock[0], submission.login))
    assert tried == list(zip((0, 2, 6, 14, 30, 62, 122, 182), ("ada", "bob") * 4, strict=True))
    retries.note(submission, graded=True)
    assert retries.queue_one()


def test_what_brought_the_service_down_is_not_retried(course):
    course.run("release", "lab", "vector-add")
    submit(course, "anything")
    for _ in range(intake.MAX_TRIES):
        intake.claim(course.book)
        intake.recover(course.book)
    assert standing(course).submissions[0].state == "error"
    assert not marker._Retries(course.book).queue_one()
