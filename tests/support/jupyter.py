"""A real Jupyter server on loopback, and a headless Chromium that drives it.

    with jupyter_server(folder) as server, browser() as chromium:
        with open_notebook(chromium, server, "demo.ipynb", cells=["print(1)"]) as notebook:
            notebook.run_all()
            expect(notebook.cell(0)).to_contain_text("1")

Leaving `open_notebook` or `watched_page` fails the test after a console error or an outside request.
"""

import json
import os
import re
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import nbformat
from playwright.sync_api import Page, expect, sync_playwright

from tests.support import needs

PATIENCE_MS = 90_000
expect.set_options(timeout=30_000)

_QUIET_LAB = {
    "@jupyterlab/apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    # Otherwise cells that are out of sight are not in the page.
    "@jupyterlab/notebook-extension/tracker": {"windowingMode": "none"},
}

# Notebook 7.7 logs these as it starts, even for a notebook that holds only `print(1)`.
_NOTEBOOKS_OWN = re.compile(
    r"(reading 'schema'|'filebrowser:open-path' not registered).*\n.*/static/notebook/"
)
ANYWIDGETS_DEADLINE = "[anywidget] Failed to initialize model."
"""Logged when a busy browser takes over 2 s to load any widget. The views work all the same."""


@dataclass(frozen=True)
class Server:
    url: str
    token: str
    folder: Path


@contextmanager
def jupyter_server(folder, python=sys.executable, env=None):
    """Serves JupyterLab, and Notebook 7 if `python` has it, with none of the user's settings."""
    with tempfile.TemporaryDirectory(prefix="hetero-lab-jupyter-", ignore_cleanup_errors=True) as name:
        home, token = Path(name), secrets.token_hex(16)
        for plugin, values in _QUIET_LAB.items():
            path = home / "settings" / f"{plugin}.jupyterlab-settings"
            path.parent.mkdir(parents=True)
            path.write_text(json.dumps(values))
        folders = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTERLAB_WORKSPACES_DIR", "IPYTHONDIR"]
        variables = {
            **os.environ,
            **{key: str(home / key) for key in folders},
            "JUPYTER_RUNTIME_DIR": str(home),
            "JUPYTERLAB_SETTINGS_DIR": str(home / "settings"),
            "JUPYTER_TOKEN": token,
            "PATH": f"{Path(python).parent}{os.pathsep}{os.environ['PATH']}",
            **(env or {}),
        }
        options = [
            "--no-browser",
            "--allow-root",
            "--ip=127.0.0.1",
            "--port=0",
            "--expose-app-in-browser",
            "--JupyterNotebookApp.expose_app_in_browser=True",
            "--LabApp.extension_manager=readonly",
        ]
        log = home / "server.log"
        with log.open("w") as output:
            command = [str(python), "-m", "jupyterlab", *options]
            process = subprocess.Popen(command, cwd=folder, env=variables, stdout=output, stderr=output)
        try:
            yield Server(_wait_for_url(process, home, log), token, Path(folder))
        finally:
            process.terminate()
            try:
                process.wait(15)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()


def _wait_for_url(process, home, log):
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while process.poll() is None and time.monotonic() < deadline:
        # The server creates this file, then fills it, and only then listens.
        with suppress(StopIteration, json.JSONDecodeError, ConnectionError):
            info = json.loads(next(home.glob("jpserver-*.json")).read_text())
            socket.create_connection(("127.0.0.1", info["port"])).close()
            return info["url"].rstrip("/")
        time.sleep(0.1)
    raise AssertionError(f"Jupyter did not start:\n{log.read_text()}")


@contextmanager
def browser():
    path = needs.chromium()
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])
        try:
            yield chromium
        finally:
            chromium.close()


@contextmanager
def watched_page(chromium, width=1280, height=1000, expected=(), **options):
    """`expected` has words of errors that the test brings about."""
    context = chromium.new_context(viewport={"width": width, "height": height}, **options)
    context.set_default_timeout(PATIENCE_MS)
    page, problems = context.new_page(), []

    def refuse(route):
        problems.append(f"outside request: {route.request.url}")
        route.abort()

    def note(message):
        if message.type == "error":
            problems.append(f"console error: {message.text} ({message.location['url']})")

    context.route(re.compile(r"^https?://(?!127\.0\.0\.1[:/])"), refuse)
    page.on("console", note)
    page.on("pageerror", lambda error: problems.append(f"uncaught error: {error.stack or error}"))
    try:
        yield page
        ours = [one for one in problems if not _NOTEBOOKS_OWN.search(one)]
        ours = [one for one in ours if not any(words in one for words in (ANYWIDGETS_DEADLINE, *expected))]
        assert not ours, "\n".join(ours)
    finally:
        context.close()


@dataclass(frozen=True)
class Notebook:
    page: Page

    def command(self, name, **arguments):
        """Runs one of the application's commands, and waits for it."""
        script = "([name, args]) => jupyterapp.commands.execute(name, args).then(() => null)"
        self.page.evaluate(script, [name, arguments])

    def wait_until_ready(self):
        self.page.wait_for_function(
            """() => {
                const kernel = window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel;
                return kernel?.connectionStatus === "connected" && kernel.status === "idle";
            }"""
        )

    def run_all(self):
        self.command("notebook:run-all-cells")

    def run(self, index):
        self.page.evaluate("i => { jupyterapp.shell.currentWidget.content.activeCellIndex = i; }", index)
        self.command("notebook:run-cell")

    def cell(self, index):
        """A cell's outputs."""
        return self.page.locator(".jp-Notebook .jp-Cell").nth(index).locator(".jp-Cell-outputArea")

    def set_theme(self, name):
        """`name` is "Light" or "Dark"."""
        self.command("apputils:change-theme", theme=f"JupyterLab {name}")
        expect(self.page.locator("body")).to_have_attribute("data-jp-theme-name", f"JupyterLab {name}")
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)


@contextmanager
def open_notebook(chromium, server, name, cells=None, app="lab", **page_options):
    """Opens a notebook in the server's folder, first writing it if `cells` gives its code.

    `app` is "lab" or "notebook". The notebook's kernel is shut down afterwards.
    """
    if cells is not None:
        content = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code) for code in cells])
        content.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
        nbformat.write(content, server.folder / name)
    route = f"lab/workspaces/{secrets.token_hex(4)}/tree" if app == "lab" else "notebooks"
    with watched_page(chromium, **page_options) as page:
        page.goto(f"{server.url}/{route}/{name}?token={server.token}")
        notebook = Notebook(page)
        notebook.wait_until_ready()
        expect(page.locator("#jupyterlab-splash")).to_have_count(0)
        if app == "lab":
            page.evaluate("jupyterapp.shell.collapseLeft()")
        try:
            yield notebook
        finally:
            page.evaluate("jupyterapp.shell.currentWidget?.sessionContext?.shutdown()")
