"""A real class on loopback, with Unix users of its own that are removed afterwards. It needs root."""

import csv
import os
import pwd
import secrets
import shutil
import socket
import subprocess
import sys
import sysconfig
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
import requests

ROOT = Path(__file__).parents[2]
ADMIN = """
c.JupyterHub.services.append({{"name": "tokens", "api_token": {token!r}}})
c.JupyterHub.load_roles.append(
    {{"name": "tokens", "scopes": ["admin:users", "admin:servers", "tokens"], "services": ["tokens"]}}
)
c.Spawner.args = ["--LabApp.expose_app_in_browser=True", "--LabApp.extension_manager=readonly"]
c.Spawner.args += ["--LabApp.news_url=None"]
c.Spawner.args += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
"""


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.2)
    return value


def free_ports(count):
    """Below the range that the kernel hands out."""
    while True:
        first = 20_000 + secrets.randbelow(10_000)
        with suppress(OSError), ExitStack() as stack:
            for port in range(first, first + count):
                stack.enter_context(socket.socket()).bind(("127.0.0.1", port))
            return first


def _public(path, spare):
    """The folder, or a copy of it if other users cannot reach it."""
    if all(it.stat().st_mode & 1 for it in (path, *path.parents)):
        return path
    copy = Path(tempfile.mkdtemp(dir=spare)) / path.name
    copy.parent.chmod(0o755)
    shutil.copytree(path, copy, ignore=shutil.ignore_patterns(".*env", ".git", ".*_cache", "node_modules"))
    copy.chmod(0o755)
    return copy


def public_python(spare):
    """This environment's packages under a Python that students can run, which one in a home is not."""
    version = "python{}.{}".format(*sys.version_info)
    base = Path("/usr/bin", version)
    if not base.exists():
        base = _public(Path(sys.base_prefix), spare) / "bin" / version
    venv, prefix = spare / "venv", _public(Path(sys.prefix), spare)
    subprocess.run([base, "-m", "venv", "--without-pip", venv], check=True)
    packages = prefix / Path(sysconfig.get_path("purelib")).relative_to(sys.prefix)
    (venv / "lib" / version / "site-packages/tested.pth").write_text(f"{_public(ROOT, spare)}\n{packages}\n")
    for shared in ("share", "etc"):
        (venv / shared).symlink_to(prefix / shared)
    return venv / "bin/python"


class Hub:
    def __init__(self, spare):
        self.spare, self.folder, self.python = spare, spare / "class", public_python(spare)
        self.name, self.port = f"hlt{secrets.token_hex(3)}", free_ports(4)
        self.url = f"http://127.0.0.1:{self.port}"
        self.service = f"{self.url}/services/classroom/"
        self.log, self.process = spare / "hub.log", None
        self._admin, self._tokens = secrets.token_hex(16), {}

    def command(self, action, *words, folder=None):
        line = [self.python, "-m", "hetero_lab", "class", action, folder or self.folder, *map(str, words)]
        done = subprocess.run(line, capture_output=True, text=True, cwd=self.spare)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def init(self, roster, *words, config=None):
        (self.spare / "roster.csv").write_text(roster)
        places = ("--name", self.name, "--port", self.port, "--homes", self.spare / "homes")
        printed = self.command("init", "--roster", "roster.csv", *places, *words)
        if config:
            shutil.copyfile(config, self.folder / "jupyterhub_config.py")
        with (self.folder / "jupyterhub_config.py").open("a") as file:
            file.write(ADMIN.format(token=self._admin))
        return printed

    def set(self, key, value):
        lines = (settings := self.folder / "class.toml").read_text().splitlines()
        settings.write_text(
            "\n".join(f"{key} = {value}" if it.startswith(f"{key} =") else it for it in lines)
        )

    def start(self):
        with self.log.open("a") as log:
            line = [self.python, "-m", "hetero_lab", "class", "serve", self.folder]
            self.process = subprocess.Popen(
                line, stdout=log, stderr=log, cwd=self.spare, start_new_session=True
            )
        wait_for(self.answers, 240)

    def answers(self):
        assert self.process.poll() is None, self.log.read_text()
        with suppress(requests.ConnectionError):
            reply = requests.get(f"{self.service}api/v1/history", allow_redirects=False, timeout=30)
            return reply.status_code == 403 and "token" in reply.text

    def family(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def service_process(self):
        return next(it for it in psutil.Process(self.process.pid).children() if "service" in it.cmdline())

    def stop(self):
        if self.process and self.process.poll() is None:
            family = self.family()
            self.process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(20)
            self.process.kill()
            self.process.wait()
            for process in family:
                with suppress(psutil.Error):
                    process.kill()

    def api(self, method, path, **options):
        return requests.request(method, f"{self.url}/hub/api/{path}", headers=_header(self._admin), **options)

    def new_token(self, login):
        self.api("POST", f"users/{login}")
        self._tokens[login] = self.api("POST", f"users/{login}/tokens").json()["token"]
        return self._tokens[login]

    def token(self, login):
        return self._tokens.get(login) or self.new_token(login)

    def session(self, login, password=None):
        """One that is logged in, or None."""
        session = requests.Session()
        session.headers["Connection"] = "close"
        session.get(f"{self.url}/hub/login")
        form = {"username": login, "password": password or self.password(login)}
        form["_xsrf"] = session.cookies["_xsrf"]
        reply = session.post(f"{self.url}/hub/login", form, allow_redirects=False)
        return session if reply.status_code == 302 else None

    def ask(self, login, path, method="GET", **options):
        headers = _header(self.token(login))
        return requests.request(
            method, self.service + path, headers=headers, allow_redirects=False, **options
        )

    def submit(self, login, exercise, source, /, **more):
        return self.ask(
            login, "api/v1/submissions", "POST", json={"exercise": exercise, "source": source, **more}
        )

    def password(self, login):
        with (self.folder / "passwords.csv").open(encoding="utf-8-sig") as file:
            return {row["login"]: row["password"] for row in csv.DictReader(file)}[login]

    def remove_users(self):
        for user in pwd.getpwall():
            if user.pw_name.startswith(self.name) and user.pw_gecos.startswith("hetero-lab class "):
                subprocess.run(
                    ["/usr/sbin/userdel", "--force", user.pw_name], check=True, capture_output=True
                )


def _header(token):
    return {"Authorization": f"token {token}"}


def log_in(page, hub, login, path):
    page.goto(hub.url + path)
    page.get_by_label("Username").fill(login)
    page.get_by_label("Password").fill(hub.password(login))
    page.get_by_role("button", name="Sign in").click()
    return page


@contextmanager
def real_hub():
    with tempfile.TemporaryDirectory(prefix="hetero-lab-hub-", ignore_cleanup_errors=True) as name:
        os.chmod(name, 0o755)
        hub = Hub(Path(name))
        try:
            yield hub
        finally:
            hub.stop()
            hub.remove_users()


@contextmanager
def postgresql(durable=True):
    """A server of its own, on loopback. Gives a function that makes an empty database and returns its URL."""
    import psycopg

    tools = max(Path("/usr/lib/postgresql").glob("*/bin"))
    owner = {"user": "nobody", "cwd": "/"} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory(prefix="hetero-lab-postgres-") as data:
        if owner:
            shutil.chown(data, "nobody")
        port, control = free_ports(1), [tools / "pg_ctl", "--silent", "--pgdata", data]
        setup = ["--auth=trust", "--username=test", "--encoding=UTF8", "--no-locale", "--no-sync"]
        subprocess.run([tools / "initdb", *setup, data], check=True, capture_output=True, **owner)
        options = ["--log", f"{data}/log", "-o", f"-h 127.0.0.1 -p {port} -k {data} -c fsync={durable}"]
        subprocess.run([*control, *options, "start"], check=True, **owner)

        def database():
            server, name = f"postgresql://test@127.0.0.1:{port}", f"class{secrets.token_hex(4)}"
            with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
                connection.execute(f"CREATE DATABASE {name}")
            return f"{server}/{name}"

        try:
            yield database
        finally:
            subprocess.run([*control, "--mode=immediate", "stop"], check=True, **owner)
