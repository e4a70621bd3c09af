"""The gradebook and the queue, on both databases."""

import csv
import io
import shutil
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select, text, true

from hetero_lab.classroom import assignments, intake
from hetero_lab.classroom.folder import ClassError, Folder
from hetero_lab.classroom.gradebook import Gradebook
from hetero_lab.classroom.intake import HttpRefusal
from hetero_lab.classroom.marker import Marker
from hetero_lab.classroom.standings import Standings
from hetero_lab.classroom.tables import Submission, Table
from hetero_lab.classroom.web import told
from hetero_lab.cli import main
from hetero_lab.commands.pools import cluster_pool
from hetero_lab.grading import grader
from hetero_lab.grading.answer import Answer
from hetero_lab.grading.exercise import find
from hetero_lab.grading.report import Check, Report
from tests.grading.making import edit
from tests.support.classroom import wait_for

DUE = 1_925_074_799  # 2031-01-01 23:59:59 in Paris
DAY = 86_400


@pytest.fixture(params=["sqlite", "postgresql"])
def course(request, make_class, new_database):
    course = make_class(*(("--database", new_database()) if request.param == "postgresql" else ()))
    assert course.book.engine.name == request.param
    course.run("release", "lab", "vector-add", "--due", "2031-01-01")
    return course


def report(points, reason="mismatch"):
    check = Check(id="case-1", title="n = 1", status="passed" if points == 100 else "failed", reason=reason)
    names = {
        "exercise": "vector-add",
        "title": "Add",
        "revision": "r",
        "language": "opencl",
        "source_sha256": "",
    }
    marks = {"points": points, "max_points": 100, "score": points / 100, "correct": True, "passed": True}
    return Report(**names, **marks, seed=77, checks=(check, check), hints=("Look closer.",))


def submit(course, source, login="ada", at=None, points=None, reason="mismatch"):
    person = course.book.person(login)
    standing, _ = intake.accept(course.book, course.folder, person, "vector-add", Answer(source), at)
    if points is not None:
        assert intake.finish(course.book, intake.claim(course.book), report(points, reason))
    return standing.submissions[-1]


def standings(course):
    with course.book.reading() as session:
        return Standings(session)


def standing(course, login="ada"):
    every = standings(course)
    return every.at(next(it for it in every.people if it.login == login), "vector-add")


def rows(book):
    with book.reading() as session:
        return {
            table.name: sorted(map(repr, session.execute(select(table))))
            for table in Table.metadata.sorted_tables
        }


def test_the_revisions_give_the_tables_and_a_newer_gradebook_is_refused(course):
    with course.book.writing() as session:
        assert compare_metadata(MigrationContext.configure(session.connection()), Table.metadata) == []
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    assert "newer hetero-lab" in course.fails("export")


def test_late_work_is_reduced_then_refused_and_an_extension_mends_both(course):
    course.run("release", "lab", "--late-days", 2, "--late-penalty", "10%")
    submit(course, "a", at=DUE + 0.9, points=50)
    assert standing(course).points == 50
    submit(course, "b", at=DUE + DAY + 1, points=100)
    assert standing(course).points == 80
    with pytest.raises(HttpRefusal, match=r"closed.*2031-01-01 23:59 CET"):
        submit(course, "c", at=DUE + 2 * DAY + 1)
    course.run("extend", "lab", "Ada", "2031-01-05")
    submit(course, "c", at=DUE + 2 * DAY + 1, points=10)
    assert standing(course).points == 100
    assert standing(course, "bob").due == DUE
    course.run("release", "lab", "--counts", "last")
    assert standing(course).points == 10


def test_an_extension_never_shortens_the_time(course):
    assert "after the class's due date" in course.fails("extend", "lab", "ada", "2030-12-31")
    course.run("extend", "lab", "ada", "2031-01-02")
    course.run("release", "lab", "--due", "2031-01-04")
    assert standing(course).due == DUE + 3 * DAY


def test_an_assignment_is_withdrawn_only_while_no_student_has_work_in_it(course):
    submit(course, "a trial", "teacher")
    course.run("extend", "lab", "ada", "2031-01-02")
    course.run("withdraw", "lab")
    assert standings(course).assignments == []
    course.run("release", "lab1", "vector-add")
    submit(course, "a trial", "teacher")
    submit(course, "a")
    before = rows(course.book)
    assert "must stay in lab1" in course.fails("withdraw", "lab1")
    assert rows(course.book) == before


def test_a_lost_gradebook_is_not_replaced_by_an_empty_one(course, new_database):
    course.book.engine.dispose()
    if database := course.folder.settings.database:
        edit(course.folder.path / "class.toml", database, new_database())
    else:
        shutil.rmtree(course.folder.state)
        course.folder.state.mkdir()
    assert "restore the class from a backup" in course.fails("export")
    assert list(course.folder.state.iterdir()) == []


def test_an_exercise_may_be_called_by_its_kernel_s_name(course):
    own, _ = intake.accept(course.book, course.folder, course.book.person("ada"), "Vector_Add", Answer("a"))
    assert [it.receipt for it in standing(course).submissions] == [own.submissions[0].receipt]


def test_what_has_not_opened_is_there_only_for_staff(course):
    course.run("release", "lab", "--opens", "2030-12-01")
    with pytest.raises(HttpRefusal, match="no open assignment"):
        submit(course, "a", at=DUE - 40 * DAY)
    assert submit(course, "a", "teacher", at=DUE - 40 * DAY).attempt == 1


def test_the_cap_holds_when_requests_race(course):
    course.run("release", "lab", "--attempts", 2)

    def attempt(number):
        try:
            return submit(course, f"answer {number}").attempt
        except HttpRefusal as refusal:
            return refusal.status

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(attempt, range(8))) == [1, 2, *[403] * 6]


def test_a_repeated_request_is_one_submission(course):
    with ThreadPoolExecutor(4) as pool:
        assert len({it.receipt for it in pool.map(lambda _: submit(course, "same"), range(4))}) == 1
    assert len(standing(course).submissions) == 1


def test_bad_and_frequent_submissions_are_refused(course):
    for source, words in (
        ("x" * 100_001, "limit is 100,000"),
        (" ", "empty"),
        ("a\0", "plain"),
        ("\ud800", "plain"),
    ):
        with pytest.raises(HttpRefusal, match=words):
            submit(course, source)
    now = time.time()
    for second in range(6):
        submit(course, f"answer {second}", at=now + second)
    with pytest.raises(HttpRefusal, match=r"6 submissions a minute\. Try again in 50 s"):
        submit(course, "more", at=now + 10)
    assert submit(course, "more", "bob", at=now + 10).attempt == 1
    assert submit(course, "more", at=now + 60.5).attempt == 7


def test_a_lapsed_claim_stores_nothing(course):
    submit(course, "a")
    first = intake.claim(course.book)
    assert intake.claim(course.book) is None
    intake.recover(course.book)
    second = intake.claim(course.book)
    assert not intake.finish(course.book, first, report(10))
    assert intake.finish(course.book, second, report(60))
    assert not intake.finish(course.book, second, report(20))
    assert (standing(course).points, second.seed) == (60, first.seed)


def test_an_answer_that_keeps_stopping_the_service_is_set_aside(course):
    submit(course, "a")
    for _ in range(intake.MAX_TRIES):
        assert intake.claim(course.book)
        intake.recover(course.book)
    assert intake.claim(course.book) is None
    assert (standing(course).unsettled, standing(course).points) == (True, None)


def test_regrading_keeps_the_old_grade_meanwhile_and_overrides_for_good(course):
    submit(course, "a", points=40)
    assert intake.regrade(course.book, true()) == 1
    assert (standing(course).points, standing(course).unsettled) == (40, True)
    course.book.override("ada", "vector-add", 72.5, "Nearly there", "teacher")
    intake.finish(course.book, intake.claim(course.book), report(90))
    assert standing(course).points == 72.5
    for points, comment in ((101, "why"), (float("nan"), "why"), (5, " ")):
        with pytest.raises(ClassError):
            course.book.override("ada", "vector-add", points, comment, "teacher")
    course.book.remove_override("ada", "vector-add", "teacher")
    assert (standing(course).points, len(standing(course).overrides)) == (90, 2)


def test_an_exam_tells_nothing_until_it_is_published(course):
    course.run("release", "lab", "--exam")
    submit(course, "a", points=40)
    course.book.override("ada", "vector-add", 45, "A secret remark", "teacher")

    def seen():
        own = standing(course)
        receipt = told.receipt(course.folder, own, own.submissions[0], report(40).to_json())
        return receipt, told.history(course.folder, standings(course), own.person).assignments[0].work[0]

    receipt, work = seen()
    assert (receipt.state, receipt.points, receipt.report, receipt.attempts_left) == (
        "withheld",
        None,
        None,
        2,
    )
    assert (work.points, work.comment, work.receipts[0].points) == (None, "", None)
    assignments.publish(course.book, "lab", even_if_open=True)
    receipt, work = seen()
    assert (receipt.points, receipt.report.hints, receipt.report.seed, work.points) == (40, (), None, 45)


def test_findings_are_counted_by_student(course):
    for source in "abc":
        submit(course, source, points=0, reason="data-race")
    submit(course, "d", points=0, reason="out-of-bounds")
    submit(course, "a", "bob", points=0, reason="out-of-bounds")
    submit(course, "b", "bob", points=100)
    every = standings(course)
    found = every.common_findings(every.assignments[0])
    assert [(it.kind, it.met, it.still) for it in found] == [("out-of-bounds", 2, 1), ("data-race", 1, 0)]


def test_one_who_leaves_and_returns_keeps_their_work(course, tmp_path):
    submit(course, "a", points=40)
    (tmp_path / "less.csv").write_text("login\nbob\ncy\n")
    assert "Left: ada." in course.run("roster", tmp_path / "less.csv", "--dry-run")
    assert course.book.person("cy") is None
    course.run("roster", tmp_path / "less.csv")
    assert [it.login for it in standings(course).students] == ["bob", "cy"]
    assert "Returned: ada." in course.run("roster", tmp_path / "roster.csv", "--add")
    grades = {row["login"]: row["lab"] for row in csv.DictReader(io.StringIO(course.run("export")))}
    assert grades == {"ada": "40", "bob": "", "cy": ""}


def test_a_release_that_is_refused_changes_nothing(course):
    submit(course, "a")
    before = rows(course.book)
    for words, message in (
        (("lab", "sum"), "must stay"),
        (("other", "vector-add"), "already in lab"),
        (("lab", "--opens", "2032-01-01"), "due before it opens"),
        (("lab", "--due", "01/02/2031"), "not a time"),
        (("lab", "--due", "2031-10-26 02:30"), "clocks change"),
        (("lab", "--late-penalty", 5), "--late-days"),
        (("nothing", "--publish"), "no assignment"),
    ):
        assert message in course.fails("release", *words)
    assert rows(course.book) == before


def test_a_backup_restores_to_either_database(course, tmp_path, new_database):
    assert main(["exercise", "new", str(tmp_path / "secret")]) == 0
    course.run("release", "exam", tmp_path / "secret", "--exam")
    submit(course, "é", points=40)
    submit(course, "still in the queue")
    course.run("extend", "lab", "bob", "2031-02-01")
    course.book.override("bob", "vector-add", 5, "On paper", "teacher")
    course.run("backup", backup := tmp_path / "backup.zip")
    assert backup.stat().st_mode & 0o077 == 0
    assert b"postgresql" not in zipfile.ZipFile(backup).read("backup.json")
    for name, options in (("one", ()), ("two", ("--database", new_database()))):
        assert main(["class", "restore", str(tmp_path / name), str(backup), *options]) == 0
        folder = Folder.open(tmp_path / name)
        book = Gradebook(folder.database)
        assert rows(book) == rows(course.book)
        assert folder.exercise("secret").revision == find(tmp_path / "secret").revision
        book.engine.dispose()
    assert "not empty" in course.fails("restore", backup)
    backup.write_bytes(backup.read_bytes()[:-200])
    assert main(["class", "restore", str(tmp_path / "three"), str(backup)]) == 1
    assert not (tmp_path / "three").exists()


def test_the_queue_is_graded_on_dask_and_a_broken_exercise_is_no_zero(make_class):
    from distributed import LocalCluster

    course = make_class()
    course.run("release", "lab", "vector-add")
    local = LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        processes=False,
        host="127.0.0.1",
        protocol="tcp://",
        dashboard_address="127.0.0.1:0",
    )
    with local, cluster_pool(local.scheduler_address) as pool:
        marker = Marker(
            course.folder, course.book, lambda *work: pool.executor.submit(grader.grade, *work).result()
        )
        marker.start()
        try:
            submit(course, find("vector-add").solutions["cuda"])
            wait_for(lambda: standing(course).points == 100)
            (course.folder.exercises / "vector-add").mkdir()
            submit(course, "anything", "bob")
            marker.wake()
            wait_for(lambda: standing(course, "bob").submissions[0].state == "error")
        finally:
            marker.stop()
    with course.book.reading() as session:
        assert "exercise.toml" in session.scalar(select(Submission.error).where(Submission.login == "bob"))
    assert standing(course, "bob").points is None
