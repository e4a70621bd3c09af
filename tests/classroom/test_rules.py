"""No repeated request, empty value or change of the rules loses a grade or gives one that was not earned."""

import csv
import io
import re
import shutil
import time
from datetime import datetime
from pathlib import Path

import pytest
from sqlalchemy import update

from hetero_lab.classroom import accounts, assignments, intake
from hetero_lab.classroom.folder import ClassError, Folder
from hetero_lab.classroom.gradebook import Gradebook
from hetero_lab.classroom.intake import HttpRefusal
from hetero_lab.classroom.tables import Task
from hetero_lab.classroom.web import told
from hetero_lab.grading.answer import Answer
from hetero_lab.grading.exercise import find
from tests.classroom.test_store import DAY, DUE, report, standing, standings, submit
from tests.grading.making import edit


@pytest.fixture
def course(make_class):
    course = make_class()
    course.run("release", "lab", "vector-add", "--opens", "2020-01-01", "--due", "2031-01-01")
    return course


def at(text):
    return datetime.fromisoformat(text).timestamp()


def exported(course):
    return {row["login"]: row["lab"] for row in csv.DictReader(io.StringIO(course.run("export")))}


def send(course, source, attempt=None):
    person = course.book.person("ada")
    return intake.accept(course.book, course.folder, person, "vector-add", Answer(source), attempt=attempt)[1]


def test_an_earlier_answer_is_handed_in_again_only_as_a_named_attempt(course):
    course.run("release", "lab", "--attempts", 4, "--counts", "last")
    submit(course, "early", points=10)
    submit(course, "late", points=90)
    assert [send(course, it) for it in ("early", "late", "early")] == [False] * 3
    assert (standing(course).points, standing(course).attempts_left) == (90, 2)
    assert [send(course, "early", 3) for _ in range(2)] == [True, False]
    assert (send(course, "late", 3), send(course, "early", 4)) == (False, False)
    with pytest.raises(HttpRefusal, match="next attempt at vector-add is 4, not 3"):
        send(course, "new", 3)
    assert standing(course).attempts_left == 1


def test_what_the_grader_could_not_grade_spends_no_attempt(course):
    course.run("release", "lab", "--exam", "--attempts", 1)
    submit(course, "a")
    intake.finish(course.book, intake.claim(course.book), "The disk is full.")
    own = standing(course)
    receipt = told.receipt(course.folder, own, own.submissions[0])
    assert (receipt.state, receipt.attempts_left, own.points) == ("error", 1, None)
    assert not send(course, "a")
    retry = intake.claim(course.book)
    assert (retry.receipt, standing(course).attempts_left) == (receipt.id, 1)
    submit(course, "b", points=20)
    intake.finish(course.book, retry, report(70))
    assert (standing(course).points, standing(course).attempts_left) == (70, 0)


def test_only_removing_takes_an_override_away_and_no_old_form_changes_it(course):
    def override(points, comment, seen=None):
        course.book.override("ada", "vector-add", points, comment, "teacher", seen)

    submit(course, "a", points=40)
    with pytest.raises(ClassError, match="give the points too"):
        override(None, "Good")
    for _ in range(2):
        override(0, "Copied", seen=0)
    override(None, "Copied from Bob")
    own = standing(course)
    assert (own.points, own.override.comment, len(own.overrides)) == (0, "Copied from Bob", 2)
    with pytest.raises(ClassError, match="has changed since"):
        override(0, "Copied", seen=0)
    with pytest.raises(ClassError, match="has changed since"):
        course.book.remove_override("ada", "vector-add", "teacher", seen=1)
    for _ in range(2):
        course.book.remove_override("ada", "vector-add", "teacher", seen=2)
    assert (standing(course).points, len(standing(course).overrides)) == (40, 3)


def test_no_old_form_changes_an_extension(course):
    for _ in range(2):
        course.book.extend("ada", "lab", DUE + DAY, seen=DUE)
    course.book.extend("ada", "lab", DUE + 5 * DAY, seen=DUE + DAY)
    for due, seen in ((DUE + DAY, DUE), (None, DUE + DAY)):
        with pytest.raises(ClassError, match="has changed since"):
            course.book.extend("ada", "lab", due, seen)
    assert standing(course).due == DUE + 5 * DAY


def worth(tmp_path, points):
    own = tmp_path / "own"
    shutil.copytree(Path(__file__).with_name("format-1") / "class/exercises/scale", own, dirs_exist_ok=True)
    rules = (own / "exercise.toml").read_text().partition("[[tier]]")[0]
    (own / "exercise.toml").write_text(re.sub(r"(?m)^points = \d+", f"points = {points}", rules))
    return own


def test_an_override_keeps_its_share_of_a_changed_maximum(make_class, tmp_path):
    course = make_class()
    course.run("release", "lab", worth(tmp_path, 30))
    course.book.override("ada", "own", 29, "Nearly", "teacher")
    course.book.override("bob", "own", 3, "Hardly", "teacher")
    course.book.remove_override("bob", "own", "teacher")
    for points, expected in ((20, "19.33"), (20, "19.33"), (300, "290"), (30, "29")):
        course.run("release", "lab", worth(tmp_path, points))
        assert exported(course) == {"ada": expected, "bob": ""}


def test_a_stored_override_above_the_maximum_counts_as_the_maximum(course):
    course.book.override("ada", "vector-add", 29, "Nearly", "teacher")
    with course.book.writing() as session:
        session.execute(update(Task).values(points=20))
    assert exported(course)["ada"] == "20"


@pytest.mark.parametrize("counts", ["best", "last"])
def test_work_from_after_closing_counts_only_while_an_extension_covers_it(course, counts):
    course.run("release", "lab", "--due", "2021-01-01", "--counts", counts)
    for login in ("ada", "bob"):
        course.run("extend", "lab", login, "2021-02-01")
    submit(course, "in time", at=at("2020-12-01T12:00Z"), points=30)
    for login in ("ada", "bob"):
        submit(course, "extended", login, at=at("2021-01-20T12:00Z"), points=100)
    submit(course, "not graded yet", at=at("2021-01-21T12:00Z"))
    course.run("extend", "lab", "ada", "none")
    course.run("extend", "lab", "bob", "2021-01-19")
    own = standing(course)
    assert (exported(course), own.unsettled) == ({"ada": "30", "bob": "0"}, False)
    receipt = told.receipt(course.folder, own, own.submissions[1])
    assert (receipt.after_closing, receipt.points) == (True, 0)
    course.run("release", "lab", "--due", "2021-01-20")
    assert exported(course) == {"ada": "100", "bob": "100"}


@pytest.mark.parametrize(
    ("zone", "due", "days", "last"),
    [
        ("Europe/Paris", "2031-03-29", 1, "2031-03-30T23:59:59+02:00"),
        ("Europe/Paris", "2031-10-25", 1, "2031-10-26T23:59:59+01:00"),
        ("Europe/Paris", "2031-10-24 17:00", 3, "2031-10-27T17:00:59+01:00"),
        ("Europe/Paris", "2031-10-25 02:30", 1, "2031-10-26T02:30:59+01:00"),  # it comes twice
        ("Europe/Paris", "2031-03-29 02:30", 1, "2031-03-30T03:30:59+02:00"),  # it is skipped
        ("America/New_York", "2031-03-01", 200, "2031-09-17T23:59:59-04:00"),
        ("America/Santiago", "2024-04-06", 0, "2024-04-06T23:59:59-04:00"),  # the last hour comes twice
        ("America/Nuuk", "2025-03-28", 1, "2025-03-30T00:59:59-01:00"),  # the last hour is skipped
    ],
)
def test_late_days_are_days_of_the_class_s_calendar(course, zone, due, days, last):
    edit(course.folder.path / "class.toml", "Europe/Paris", zone)
    course.run("release", "lab", "--due", due, "--late-days", days)
    course.book = Gradebook(Folder.open(course.folder.path).database)
    own = standing(course)
    course.book.engine.dispose()
    assert [own.days_late(at(last) + it) for it in (0.5, 1)] == [days, days + 1]
    assert [own.closed(at(last) + it) for it in (0.5, 1)] == [False, True]


def test_publishing_waits_for_everyone_who_can_still_submit(course):
    def working():
        every = standings(course)
        return [it.login for it in every.still_working(every.assignments[0], time.time())]

    course.run("release", "lab", "--exam", "--attempts", 1)
    assert "2 students can still submit to lab: ada, bob." in course.fails("release", "lab", "--publish")
    submit(course, "a")
    assert working() == ["bob"]
    course.run("release", "lab", "--due", "2021-01-01", "--late-days", 9999)
    assert working() == ["bob"]
    course.run("release", "lab", "--late-days", 0)
    assert working() == []
    assert "bob" in course.fails("release", "lab", "--publish", "--due", "never")
    course.run("extend", "lab", "bob", "2099-01-01")
    with pytest.raises(assignments.StillOpen, match="bob"):
        assignments.publish(course.book, "lab")
    assert standing(course).assignment.withheld
    course.run("extend", "lab", "bob", "none")
    course.run("release", "lab", "--publish")
    assert not standing(course).assignment.withheld


def test_a_release_that_fails_half_way_keeps_the_old_exercise(make_class, tmp_path, monkeypatch):
    course = make_class()
    course.run("release", "lab", worth(tmp_path, 30))
    settings = course.folder.settings.model_copy(update={"accounts": True})
    monkeypatch.setattr(accounts, "secure", lambda folder: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        assignments.release(
            Folder(course.folder.path, settings), course.book, "lab", [find(worth(tmp_path, 20))]
        )
    assert (
        course.folder.exercise("own").spec.rules.total_points == standings(course).assignments[0].points == 30
    )


def test_commands_clear_nothing_that_was_not_named_and_say_what_they_change(course):
    course.run("release", "lab", "--exam", "--attempts", 5)
    course.run("extend", "lab", "ada", "2031-02-01")
    submit(course, "a", at=DUE + DAY, points=70)
    for words in (
        ("release", "lab", "--due", ""),
        ("release", "lab", "--opens", ""),
        ("extend", "lab", "ada", ""),
    ):
        assert "is not a time" in course.fails(*words)
    assert "changes" not in course.run("release", "lab", "vector-add", "--exam")
    assert (standing(course).assignment.attempts, standing(course).points) == (5, 70)
    course.run("release", "lab", "--late-days", 1, "--late-penalty", 50)
    assert "ada, vector-add: 70 of 100 becomes 35 of 100" in course.run("extend", "lab", "ada", "none")
    assert "--even-if-open" in course.fails("release", "lab", "--publish")
    assert "withheld" not in course.run("release", "lab", "--publish", "--even-if-open")
