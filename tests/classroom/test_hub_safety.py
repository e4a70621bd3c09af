"""What a click, a stale login or a student's page can do, on a real hub with version 1's settings."""

import os
import pwd
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import nbformat
import psutil
import pytest
import requests
from playwright.sync_api import expect

from hetero_lab.classroom.accounts import as_user
from hetero_lab.classroom.folder import Folder
from hetero_lab.classroom.gradebook import Gradebook
from hetero_lab.classroom.standings import Standings
from hetero_lab.cli import main
from hetero_lab.grading.exercise import find
from tests.support import needs
from tests.support.classroom import log_in, real_hub, wait_for
from tests.support.jupyter import PATIENCE_MS, Notebook, browser

pytestmark = pytest.mark.timeout(900)  # whichever test comes first also starts the hub

HERE = Path(__file__).parent
ROSTER = "login,name,role\nada,Ada,\nbob,Bob,\ncy,Cy,\neve,Eve,\ntom,Tom,teacher\nteacher,Tess,teacher\n"
RIGHT = find("vector-add").solutions["opencl"]
SLOW_SERVICE = """
slow = c.JupyterHub.services[0]
slow.update(timeout=1, command=["/bin/sh", "-c", '/bin/sleep 3; exec "$@"', "sh", *slow["command"]])
"""


def command(hub, action, *words):
    assert main(["class", action, str(hub.folder), *map(str, words)]) == 0


def home(hub, login):
    return Path(pwd.getpwnam(f"{hub.name}-{login}").pw_dir)


@pytest.fixture(scope="module")
def hub():
    if os.geteuid() != 0:
        needs.missing("root", "a class makes Unix users")
    needs.program("configurable-http-proxy")
    with real_hub() as hub:
        hub.init(ROSTER, config=HERE / "format-1/class/jupyterhub_config.py")
        hub.set("graders", 1)
        command(hub, "release", "exam", "vector-add", "--exam", "--counts", "last", "--due", "2099-01-01")
        for login in ("eve", "bob"):  # it also starts faster than JupyterLab
            for name in ("jupyter_server_config.py", "page.html"):
                shutil.copyfile(HERE / "student" / name, home(hub, login) / ".jupyter" / name)
        hub.start()
        yield hub


@pytest.fixture(scope="module")
def chromium():
    with browser() as chromium:
        yield chromium


@contextmanager
def page_of(chromium, hub, login, path):
    with chromium.new_context(viewport={"width": 1280, "height": 1000}) as context:
        context.set_default_timeout(PATIENCE_MS)
        yield log_in(context.new_page(), hub, login, path)


def standing(hub, login):
    book = Gradebook(Folder.open(hub.folder).database)
    with book.reading() as session:
        every = Standings(session, login)
    book.engine.dispose()
    return every.at(every.people[0], "vector-add")


def start_server(hub, login):
    hub.token(login)
    hub.api("POST", f"users/{login}/server")
    wait_for(lambda: hub.api("GET", f"users/{login}").json()["servers"].get("", {}).get("ready"))


def test_a_student_s_page_never_reaches_a_teacher_s_browser(hub, chromium):
    start_server(hub, "eve")
    visits = home(hub, "eve") / "visits"
    with page_of(chromium, hub, "eve", "/user/eve/own") as page:
        expect(page.locator("h1")).to_have_text("Eve's page")
        eves = [it for it in page.context.cookies() if it["name"] == "hetero-lab-pass"]
        assert len(eves) == 1
        registering = "navigator.serviceWorker.register('/user/eve/unwanted.js').catch(() => 'refused')"
        assert page.evaluate(registering) == "refused"
        # The next person at this browser, where Eve's login has lapsed and her pass is still there.
        page.context.clear_cookies(name="jupyterhub-hub-login")
        log_in(page, hub, "teacher", "/hub/login?next=/services/classroom/")
        expect(page.locator(".grid")).to_contain_text("Eve")
        assert page.goto(f"{hub.url}/user/eve/unwanted").status == 403

    with page_of(chromium, hub, "teacher", "/services/classroom/") as page:
        expect(page.locator(".grid")).to_contain_text("Eve")
        for path in (
            "user/eve/",
            "user/%65ve/",
            "user%2Feve/",
            "hub/user/eve/",
            "hub/gate?owner=teacher&next=/user/eve/",
        ):
            page.goto(f"{hub.url}/{path}unwanted")
            expect(page.locator("body")).to_contain_text(
                "somebody else's server" if "hub/user" not in path else "404"
            )
        page.context.add_cookies(eves)
        assert page.goto(f"{hub.url}/user/eve/unwanted").status == 403
        page.goto(f"{hub.url}/hub/home")
        page.evaluate(
            """() => Promise.all([
                fetch("/user/eve/unwanted", {headers: {Authorization: "token any"}}),
                fetch("/user/eve/unwanted", {method: "POST"}),
                new Promise((end) => new WebSocket(`ws://${location.host}/user/eve/unwanted`).onerror = end),
            ]).then(() => null)"""
        )
    assert requests.get(f"{hub.url}/user/eve/unwanted").url.startswith(f"{hub.url}/hub/login")
    assert "unwanted" not in visits.read_text()
    assert standing(hub, "eve").overrides == []
    program = requests.get(f"{hub.url}/user/eve/", headers={"Authorization": f"token {hub.token('eve')}"})
    assert "Eve's page" in program.text


def test_run_all_spends_no_attempt_and_a_click_does(hub, chromium):
    drafts = [f"%%kernel --exercise vector-add\n{RIGHT}// {it}" for it in ("early", "late")]
    cells = ["%load_ext hetero_lab", drafts[0], "%submit vector-add", drafts[1]]
    content = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    content.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(content, path := home(hub, "ada") / "exam.ipynb")
    shutil.chown(path, f"{hub.name}-ada")

    def attempts():
        return [it.attempt for it in standing(hub, "ada").submissions]

    with page_of(chromium, hub, "ada", "/hub/user-redirect/lab/tree/exam.ipynb") as page:
        notebook = Notebook(page)
        notebook.wait_until_ready()
        notebook.run_all()
        expect(notebook.cell(2)).to_contain_text("Not submitted: vector-add")
        assert attempts() == []
        notebook.run(2)
        expect(notebook.cell(2)).to_contain_text("in another cell than the one that this cell followed")
        assert attempts() == []
        notebook.cell(2).get_by_role("button", name="Hand it in as attempt 1").click()
        expect(notebook.cell(2)).to_contain_text("Submitted: vector-add, attempt 1 (2 left)")
        assert notebook.cell(2).locator(".hl-answer").text_content().rstrip().endswith("late")

        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        notebook.wait_until_ready()
        notebook.run_all()
        expect(notebook.cell(2)).to_contain_text("as by Run All")
        for index in (1, 2):
            notebook.run(index)
        expect(notebook.cell(2)).to_contain_text("an earlier draft than your attempt 1")
        assert attempts() == [1]

        notebook.cell(2).get_by_role("button", name="Hand it in as attempt 2").dblclick()
        expect(notebook.cell(2)).to_contain_text("vector-add, attempt 2 (1 left)")
        notebook.run_all()
        expect(notebook.cell(2)).to_contain_text("Already submitted: vector-add, attempt 2")
        assert attempts() == [1, 2]


def test_removing_and_publishing_take_their_own_clicks(hub, chromium):
    def post(path, **form):
        form |= {"login": "cy", "exercise": "vector-add", "assignment": "exam"}
        return hub.ask("teacher", path, "POST", data=form).status_code

    with page_of(chromium, hub, "teacher", "/services/classroom/students/cy") as page:
        page.get_by_label("New due date").fill("2099-02-01T12:00")
        page.get_by_role("button", name="Extend").click()
        page.get_by_text("Set the points").click()
        page.get_by_label("Points", exact=True).fill("80")
        for comment in ("On paper", "On paper, seen twice"):
            page.get_by_label("Comment").fill(comment)
            page.get_by_label("Comment").press("Enter")
            expect(page.locator(".hl-remark").last).to_contain_text(f"80 points: {comment}")
        assert post("extend", due="") == post("override", points="5", comment="An old form", seen=0) == 400
        assert post("override", points="", comment="On paper, seen twice", seen=1) == 303
        assert post("override", points="15", comment="Out of 20", seen=2, out_of=20) == 400
        expect(page.locator("[name=out_of]").first).to_have_value("100")
        own = standing(hub, "cy")
        assert (own.points, len(own.overrides), own.due > own.assignment.due) == (80, 2, True)

        page.goto(f"{hub.service}dashboard")
        sheet = {"name": "own.csv", "mimeType": "text/csv", "buffer": b"Wer,exam\nada,7\ncy,\n"}
        page.get_by_label("Your gradebook").set_input_files(sheet)
        page.get_by_text("Options").click()
        page.get_by_label("Its column of logins").fill("Wer")
        page.get_by_role("button", name="Fill in").click()
        with page.expect_download() as download:
            page.get_by_role("link", name="Download it").click()
        assert download.value.path().read_bytes() == b"Wer,exam\nada,7\ncy,80\n"
        page.goto(f"{hub.service}students/cy")
        for name in ("Remove override", "Remove extension"):
            page.get_by_role("button", name=name).click()
            expect(page.get_by_role("button", name=name)).to_have_count(0)
        own = standing(hub, "cy")
        assert (own.points, own.due) == (None, own.assignment.due)

        page.get_by_role("link", name="The class").click()
        page.get_by_role("button", name="Publish grades").click()
        expect(page.locator("main")).to_contain_text("4 students can still submit to exam")
        page.get_by_role("button", name="Publish now").click()
        assert (post("publish"), standing(hub, "cy").assignment.withheld) == (409, True)
        page.get_by_role("checkbox").check()
        page.get_by_role("button", name="Publish now").click()
        expect(page.locator(".grid")).to_be_visible()
        assert not standing(hub, "cy").assignment.withheld


class Login:
    """Cookies for the hub and the dashboard, and a token. All have been used, so any cache has them."""

    def __init__(self, hub, login, password=None):
        self.hub, self.session = hub, hub.session(login, password)
        self.session.get(hub.service)
        self.token = {"Authorization": f"token {hub.new_token(login)}"}
        assert self.works() == [True] * 4

    def works(self):
        hub, history = self.hub, f"{self.hub.service}api/v1/history"
        replies = (
            self.session.get(f"{hub.url}/hub/home", allow_redirects=False),
            self.session.get(history, allow_redirects=False),
            requests.get(f"{hub.url}/hub/api/user", headers=self.token),
            requests.get(history, headers=self.token),
        )
        return [it.status_code == 200 for it in replies]


@contextmanager
def background_job(hub, login):
    job = subprocess.Popen(["sleep", "600"], start_new_session=True, **as_user(f"{hub.name}-{login}"))
    try:
        yield job
    finally:
        job.kill()
        job.wait()


def processes(hub, login):
    user = pwd.getpwnam(f"{hub.name}-{login}").pw_uid
    every = (it.info for it in psutil.process_iter(["uids", "status"]))
    return sum(it["uids"].real == user and it["status"] != psutil.STATUS_ZOMBIE for it in every)


def load_roster(hub, text):
    (hub.spare / "next.csv").write_text(text)
    command(hub, "roster", hub.spare / "next.csv")


def test_a_new_password_leaving_and_demotion_each_sign_out_at_once(hub, capsys):
    bystander = Login(hub, "teacher")
    for login, end in (
        ("bob", lambda: load_roster(hub, ROSTER.replace("bob,Bob,\n", ""))),
        ("eve", lambda: command(hub, "password", "eve")),
        ("tom", lambda: command(hub, "staff", "tom", "assistant")),
        ("tom", lambda: command(hub, "staff", "tom", "none")),
    ):
        old = Login(hub, login)
        if login != "tom":
            start_server(hub, login)
        with background_job(hub, login):
            end()
            assert (old.works(), processes(hub, login)) == ([False] * 4, 0)
        assert hub.api("GET", f"users/{login}").json()["servers"] == {}
        if login == "eve":
            Login(hub, login, capsys.readouterr().out.split()[-1])
    assert bystander.works() == [True] * 4


def test_a_sign_out_while_the_hub_is_stopped_holds_when_it_starts_however_slowly(hub):
    reset, dropped, bystander = (Login(hub, login) for login in ("ada", "cy", "teacher"))
    hub.stop()
    with background_job(hub, "ada") as job:
        command(hub, "password", "ada")
        assert job.poll() is not None
    for roster in (ROSTER.replace("cy,Cy,\n", ""), ROSTER):
        load_roster(hub, roster)
    with (hub.folder / "jupyterhub_config.py").open("a") as file:
        file.write(SLOW_SERVICE)
    hub.start()
    assert "classroom is still starting" in hub.log.read_text()
    assert reset.works() == dropped.works() == [False] * 4
    bystander.session.get(hub.service)
    assert bystander.works() == [True] * 4
