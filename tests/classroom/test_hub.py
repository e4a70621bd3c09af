"""One real JupyterHub, with PAM, its proxy, and Unix users."""

import csv
import io
import os
import pwd
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import nbformat
import pytest
import requests
from playwright.sync_api import expect
from sqlalchemy import select

from hetero_lab.classroom.accounts import as_user
from hetero_lab.classroom.folder import Folder
from hetero_lab.classroom.gradebook import Gradebook
from hetero_lab.classroom.hub import has_systemd
from hetero_lab.classroom.tables import Submission
from hetero_lab.cli import main
from hetero_lab.grading.exercise import built_in_folder, find
from hetero_lab.grading.handout import read_handout
from tests.support import needs
from tests.support.classroom import log_in, real_hub, wait_for
from tests.support.jupyter import PATIENCE_MS, Notebook, browser

MARKUP = "=1+1 <img id=injected src=x>"
ROSTER = f"login,name,role\nada,Ada Lovelace,\nbob@example.edu,{MARKUP},\nroot,Ro Ot,\ndi,Di,\ntom,Tom,TA\n"
BOB = "bob@example.edu"
RIGHT = find("vector-add").solutions["opencl"]
WRONG = (built_in_folder() / "vector-add/wrong/no-guard.cl").read_text()


@pytest.fixture(scope="module")
def hub():
    if os.geteuid() != 0:
        needs.missing("root", "a class makes Unix users")
    needs.program("configurable-http-proxy")
    with real_hub() as hub:
        hub.init(ROSTER)
        hub.set("graders", 1)
        for name in ("secret", "later"):
            assert main(["exercise", "new", str(hub.spare / name), "--like", "vector-add"]) == 0
        for words in (
            ("later", hub.spare / "later", "npu-stream", "--opens", "2099-01-01"),
            ("lab", hub.spare / "secret", "sum"),
        ):
            assert main(["class", "release", str(hub.folder), *map(str, words)]) == 0
        hub.start()
        yield hub


def unix(hub, login):
    return pwd.getpwnam(Folder.open(hub.folder).unix_name(login))


def run_as(hub, login, *command, **options):
    return subprocess.run(
        command, capture_output=True, text=True, **as_user(unix(hub, login).pw_name), **options
    )


@contextmanager
def logged_in(chromium, hub, login, path):
    with chromium.new_context(viewport={"width": 1280, "height": 1000}) as context:
        context.set_default_timeout(PATIENCE_MS)
        yield log_in(context.new_page(), hub, login, path)


def solve(chromium, hub, login, source):
    cells = ["%load_ext hetero_lab", "%exercise secret --no-starter", f"%%kernel --exercise secret\n{source}"]
    content = nbformat.v4.new_notebook(
        cells=list(map(nbformat.v4.new_code_cell, [*cells, "%submit secret", "%submissions"]))
    )
    content.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    run_as(
        hub, login, "tee", f"{unix(hub, login).pw_dir}/mine.ipynb", input=nbformat.writes(content), check=True
    )
    with logged_in(chromium, hub, login, "/hub/user-redirect/lab/tree/mine.ipynb") as page:
        notebook = Notebook(page)
        notebook.wait_until_ready()
        notebook.run_all()
        expect(notebook.cell(1)).to_contain_text("vector_add")
        if source == RIGHT:
            expect(notebook.cell(2)).to_contain_text("Only the public cases were tried")
        expect(notebook.cell(4)).to_contain_text(notebook.cell(3).locator(".hl-receipt-id").inner_text())
        outcome = notebook.cell(3).locator(".hl-outcome").inner_text()
        if not has_systemd():
            server = next(it for it in hub.family() if it.uids().real == unix(hub, login).pw_uid)
            limits = " ".join(Path(f"/proc/{server.pid}/limits").read_text().split())
            assert f"Max data size {2 << 30} {2 << 30}" in limits
        page.goto(f"{hub.service}dashboard")
        expect(page.locator("main")).to_contain_text("only for the class's teachers")
        page.goto(hub.service)
        expect(page.locator(".hl-attempt")).to_contain_text(outcome)
    hub.api("DELETE", f"users/{login}/server")
    return outcome


@pytest.mark.timeout(900)  # it starts a hub and two JupyterLabs, perhaps on a busy machine
def test_from_logging_in_to_exported_grades(hub):
    assert ("by systemd" if has_systemd() else "by rlimits") in hub.log.read_text()
    with browser() as chromium:
        assert solve(chromium, hub, "ada", RIGHT) == "100 of 100 points"
        assert solve(chromium, hub, BOB, f"{WRONG}// </pre>{MARKUP}\n") == "0 of 100 points"
        with logged_in(chromium, hub, "teacher", "/services/classroom/") as page:
            expect(page.locator("tr", has_text="Ada Lovelace")).to_contain_text("✓ 100")
            expect(page.locator(".findings")).to_contain_text("out-of-bounds")
            page.locator("tr", has_text=MARKUP).locator(".cell.zero").click()
            expect(page.locator(".hl-listing")).to_contain_text(f"</pre>{MARKUP}")
            assert page.locator(".picture img").count() == 3
            page.get_by_label("Points", exact=True).fill("12.5")
            page.get_by_label("Comment").fill(MARKUP)
            page.get_by_role("button", name="Override").click()
            expect(page.locator(".hl-remark")).to_contain_text(MARKUP)
            assert page.locator("#injected").count() == 0
            page.get_by_role("button", name="Regrade").click()
            page.get_by_role("link", name="‹ lab").click()  # noqa: RUF001
            with page.expect_download() as plain:
                page.get_by_role("link", name="Export CSV").click()
            rows = list(csv.DictReader(io.StringIO(plain.value.path().read_text("utf-8-sig"))))
            grades = {row["name"]: row["lab"] for row in rows}
            assert (grades["Ada Lovelace"], grades[f"'{MARKUP}"]) == ("100", "12.5")
            upload = {"name": "lms.csv", "mimeType": "text/csv", "buffer": b"Username;lab\nada;\n"}
            page.get_by_label("Your gradebook").set_input_files(upload)
            page.get_by_role("button", name="Fill in").click()
            with page.expect_download() as filled:
                page.get_by_role("link", name="Download it").click()
            assert filled.value.path().read_text() == "Username;lab\nada;100\n"
            form = {"login": "ada", "exercise": "sum", "points": "1", "comment": "with no XSRF token"}
            assert page.request.post(f"{hub.service}override", form=form).status == 403


def test_a_student_reads_only_their_own_files(hub):
    own, other = (Path(unix(hub, login).pw_dir) for login in ("root", "ada"))
    assert unix(hub, "root").pw_uid != 0
    assert ".ipynb" in run_as(hub, "root", "ls", own / "lessons").stdout
    private = (
        "exercises/secret/solution.cl",
        "state/gradebook.sqlite",
        "passwords.csv",
        "hub/jupyterhub.sqlite",
    )
    for path in (other / "lessons", *(hub.folder / name for name in private)):
        assert path.exists()
        assert "Permission denied" in run_as(hub, "root", "cat", path).stderr
    assert hub.service_process().username() == f"{hub.name}_grader"


def test_a_student_reaches_only_their_own_things_in_the_service(hub):
    receipt = hub.submit("di", "sum", "// di's own").json()["id"]
    for path in (f"api/v1/submissions/{receipt}", f"submissions/{receipt}"):
        assert [hub.ask(login, path).status_code for login in ("root", "di", "tom")] == [404, 200, 200]
    for path in ("dashboard", "students/di", "grades.csv"):
        assert [hub.ask(login, path).status_code for login in ("di", "tom")] == [403, 200]
    form = {"login": "di", "exercise": "sum", "assignment": "lab", "points": "100", "comment": "x", "due": ""}
    for path in ("override", "regrade", "extend", "publish", "grades.csv"):
        assert hub.ask("di", path, "POST", data=form).status_code == 403
    assert [hub.ask(login, "publish", "POST", data=form).status_code for login in ("tom", "teacher")] == [
        403,
        303,
    ]
    assert hub.submit("root", "sum", "// as di", login="di").status_code == 400
    assert hub.submit("root", "sum", "// as myself").json()["login"] == "root"
    assert "roster" in hub.submit("stranger", "sum", "// x").json()["message"]
    assert requests.post(f"{hub.service}api/v1/submissions", json={}).status_code == 403
    assert hub.submit("di", "sum", "x" * 200_000).status_code == 413


def test_a_private_exercise_gives_only_its_public_part(hub):
    paper = read_handout(hub.ask("di", "api/v1/exercises/secret").content)
    assert (paper.seed, len(paper.cases)) == (None, 2)
    assert "get_global_id" not in paper.starters["opencl"]
    for name in ("later", "..%2Fexercises%2Flater"):
        assert hub.ask("di", f"api/v1/exercises/{name}").status_code == 404
    assert hub.ask("tom", "api/v1/exercises/later").status_code == 200
    assert "later" not in hub.ask("di", "api/v1/history").text


def test_staff_see_the_picture_of_an_answer_for_the_npu(hub):
    source = find("npu-stream").solutions["opencl"]
    receipt = hub.submit("tom", "npu-stream", source, language="opencl", first_line=2).json()["id"]
    wait_for(lambda: hub.ask("tom", f"api/v1/submissions/{receipt}").json()["state"] == "graded")
    assert "Where each line ran" in hub.ask("tom", f"submissions/{receipt}").text


def test_submitting_from_a_laptop(hub, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("HETERO_LAB_DATA", str(tmp_path))
    for token, status in (("0" * 32, 1), (hub.token("di"), 0)):
        monkeypatch.setattr(sys, "stdin", io.StringIO(f"{token}\n"))
        assert main(["class", "join", f"{hub.url}/hub/token"]) == status
    assert (tmp_path / "class.json").stat().st_mode & 0o077 == 0
    (tmp_path / "answer.cl").write_text(f"{RIGHT}// Größe", encoding="cp1252")
    for heading in ("Submitted: secret, attempt 1", "Already submitted: secret, attempt 1"):
        assert main(["class", "submit", "secret", str(tmp_path / "answer.cl")]) == 0
        printed = capsys.readouterr().out
        assert heading in printed
        assert "Recorded: 100 of 100 points" in printed
    (tmp_path / "other.cl").write_text(f"%%kernel --exercise sum\n{RIGHT}")
    assert main(["class", "submit", "secret", str(tmp_path / "other.cl")]) == 1
    assert "says that it answers sum" in capsys.readouterr().err
    assert hub.submit("di", "secret", "// a later one").status_code == 201
    for more, said in (
        ((), "attempt 2 is still your latest"),
        (("--attempt", "3"), "Submitted: secret, attempt 3"),
    ):
        assert main(["class", "submit", "secret", str(tmp_path / "answer.cl"), *more]) == 0
        assert said in capsys.readouterr().out
    assert main(["class", "history"]) == 0
    assert "secret: 100 of 100 points" in capsys.readouterr().out


def test_a_roster_takes_effect_while_the_hub_runs(hub, tmp_path):
    def load(text):
        (tmp_path / "roster.csv").write_text(text)
        assert main(["class", "roster", str(hub.folder), str(tmp_path / "roster.csv")]) == 0

    def logs_in(login, password=None):
        return bool(hub.session(login, password))

    run_as(hub, "di", "tee", work := Path(unix(hub, "di").pw_dir, "work.txt"), input="mine", check=True)
    load(ROSTER.replace("di,Di", "eve,Eve"))
    hub.new_token("di")
    assert (logs_in("eve"), logs_in("di"), hub.ask("di", "api/v1/history").status_code) == (True, False, 403)
    load(ROSTER)
    assert (logs_in("di"), work.read_text()) == (True, "mine")
    new = hub.command("password", "di").split()[-1]
    assert (logs_in("di"), logs_in("di", new)) == (False, True)
    assert new not in (hub.folder / "passwords.csv").read_text()


def test_killing_the_service_loses_nothing_and_repeats_nothing(hub):
    book = Gradebook(Folder.open(hub.folder).database)
    slow = RIGHT.replace("int i =", "for (volatile int k = 0; n > 0; k++); int i =")
    sources = [slow, RIGHT, WRONG, f"{RIGHT}//"]

    def stored():
        with book.reading() as session:
            own = select(Submission).where(Submission.login == "root", Submission.exercise == "secret")
            return session.scalars(own.order_by(Submission.attempt)).all()

    service = hub.service_process()
    receipts = [hub.submit("root", "secret", source).json()["id"] for source in sources]
    workers = []

    def kill_mid_grading():
        with book.writing() as session:  # the service cannot store a grade while this is held
            if session.scalar(select(Submission).where(Submission.state == "grading")):
                workers.extend(service.children(recursive=True))
                service.kill()
                return True

    wait_for(kill_mid_grading, 10)
    wait_for(lambda: not any(it.is_running() for it in workers))
    hub.stop()  # the hub would restart it too, but looks only every 30 s
    hub.start()
    again = hub.submit("root", "secret", sources[-1]).json()
    assert (again["id"], again["repeated"]) == (receipts[-1], True)
    wait_for(lambda: all(it.state == "graded" for it in stored()))
    assert [(it.receipt, it.score) for it in stored()] == list(zip(receipts, [0, 1, 0, 1], strict=True))


def test_a_backup_of_a_running_class_brings_back_homes_on_a_new_machine(hub, capsys):
    run_as(hub, "ada", "tee", f"{unix(hub, 'ada').pw_dir}/notes.txt", input="mine", check=True)
    Path(unix(hub, "di").pw_dir).chmod(0)
    assert main(["class", "backup", str(hub.folder), str(hub.spare / "backup.zip")]) == 1
    assert "The home of di is not saved" in capsys.readouterr().err
    elsewhere = ("--name", f"{hub.name}b", "--homes", hub.spare / "new-homes")
    assert "first passwords" in hub.command(
        "restore", "backup.zip", *elsewhere, folder=hub.spare / "restored"
    )
    user = pwd.getpwnam(f"{hub.name}b-ada")
    notes = Path(user.pw_dir, "notes.txt")
    assert (notes.read_text(), notes.stat().st_uid, notes.parent.stat().st_mode & 0o777) == (
        "mine",
        user.pw_uid,
        0o700,
    )


def test_the_homes_in_a_version_1_backup_come_back(hub):
    backup, homes = Path(__file__).with_name("format-1") / "backup.zip", hub.spare / "old-homes"
    hub.command("restore", backup, "--name", f"{hub.name}c", "--homes", homes, folder=hub.spare / "old")
    assert (homes / f"{hub.name}c-ada/notes.txt").read_text() == "mine\n"
