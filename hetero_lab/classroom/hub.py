"""JupyterHub's settings for a class. The class's own jupyterhub_config.py calls `configure` first."""

import asyncio
import os
import pwd
import resource
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from jupyterhub.auth import PAMAuthenticator
from jupyterhub.spawner import LocalProcessSpawner
from tornado.web import HTTPError

from hetero_lab.classroom.accounts import LESSONS
from hetero_lab.classroom.folder import SERVICE, Folder, Settings
from hetero_lab.classroom.gate import GatedProxy, hand_over
from hetero_lab.classroom.gradebook import Gradebook
from hetero_lab.grading.hub_client import ADDRESS_VARIABLE
from hetero_lab.notebook.start import lessons

__all__ = ["configure"]

ACCESS = f"access:services!service={SERVICE}"
ROLES = {
    "user": ["self", ACCESS],
    "server": ["users:activity!user", "access:servers!server", ACCESS],
}
_TASKS = 512
_CPU_HOURS = 1
_NICENESS = 10


def has_systemd() -> bool:
    """The test that sd_booted(3) makes."""
    return os.path.isdir("/run/systemd/system")


def limits_in_force(settings: Settings) -> str:
    if has_systemd():
        return (
            f"Limits: by systemd. Each student has {settings.memory_mib:,} MiB, {settings.cpus:g} CPU "
            f"and {_TASKS} threads in all."
        )
    return (
        f"Limits: by rlimits, since systemd is not running. Each of a student's processes has "
        f"{settings.memory_mib:,} MiB and {_CPU_HOURS} h of CPU time at low priority, and each student "
        f"{_TASKS} threads. A student's total memory and share of the CPU are not bounded."
    )


def _authenticator(folder: Folder) -> type:
    class ClassPAM(PAMAuthenticator):  # type: ignore[misc]
        """PAM, with the class's prefix before the login."""

        async def authenticate(self, handler: Any, data: dict[str, str]) -> str | None:
            login = data["username"].strip().lower()
            accepted = await super().authenticate(handler, data | {"username": folder.unix_name(login)})
            return login if accepted else None

        def system_user_exists(self, user: Any) -> bool:
            return True  # the roster makes the users, and `admit` lets in nobody else

    return ClassPAM


def _rlimit_spawner(folder: Folder) -> type:
    limits = {
        resource.RLIMIT_DATA: folder.settings.memory_mib << 20,
        resource.RLIMIT_CPU: _CPU_HOURS * 3600,
        resource.RLIMIT_NPROC: _TASKS,
        resource.RLIMIT_CORE: 0,
    }

    class RlimitSpawner(LocalProcessSpawner):  # type: ignore[misc]
        def user_env(self, env: dict[str, str]) -> dict[str, str]:
            user = pwd.getpwnam(folder.unix_name(self.user.name))
            return env | {"USER": user.pw_name, "HOME": user.pw_dir, "SHELL": "/bin/bash"}

        def make_preexec_fn(self, name: str) -> Callable[[], None]:
            become_user = super().make_preexec_fn(folder.unix_name(name))

            def prepare() -> None:
                for limit, value in limits.items():
                    resource.setrlimit(limit, (value, value))
                os.nice(_NICENESS)
                os.umask(0o077)
                become_user()

            return prepare

    return RlimitSpawner


def _first_page(home: Path) -> str:
    """The first lesson, until JupyterLab has a workspace to reopen."""
    first = Path(LESSONS, next(lesson for lesson in lessons() if lesson.suffix == ".ipynb"))
    new = os.path.isfile(home / first) and not os.path.exists(home / ".jupyter/lab/workspaces")
    return f"/lab/tree/{first}" if new else "/lab"


def configure(c: Any, path: str | os.PathLike[str]) -> None:
    """Sets up JupyterHub's configuration object `c` for the class in the folder `path`."""
    folder = Folder.open(Path(path))
    settings, book = folder.settings, Gradebook(folder.database)
    python, local = [sys.executable, "-P", "-m"], "http://127.0.0.1"
    search = f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin"

    async def check(login: str) -> None:
        person = await asyncio.to_thread(book.person, login)
        if not (person and person.active):
            raise HTTPError(403, "%s", f"{login} is not on this class's roster. Ask your teacher.")

    async def admit(authenticator: Any, handler: Any, authentication: dict[str, Any]) -> dict[str, Any]:
        await check(authentication["name"])
        if handler:
            hand_over(handler, authentication["name"])
        return authentication

    async def prepare(spawner: Any) -> None:
        await check(spawner.user.name)
        spawner.username_template = folder.unix_name(spawner.user.name)
        if spawner.default_url == "":  # the teacher has chosen none
            spawner.default_url = _first_page(Path(settings.homes, spawner.username_template))
        spawner.unit_name = f"jupyter-{spawner.username_template}"
        address = f"{local}:{settings.port + 3}{spawner.hub.base_url.removesuffix('hub/')}services/{SERVICE}/"
        spawner.environment = {**spawner.environment, ADDRESS_VARIABLE: address}

    c.JupyterHub.bind_url = f"{local}:{settings.port}"
    c.JupyterHub.hub_bind_url = f"{local}:{settings.port + 1}"
    c.JupyterHub.proxy_class = GatedProxy
    c.ConfigurableHTTPProxy.api_url = f"{local}:{settings.port + 2}"

    # The roster is asked at each login, whatever the authenticator, so loading one needs no restart.
    c.JupyterHub.authenticator_class = _authenticator(folder)
    c.Authenticator.allow_all = True
    c.Authenticator.post_auth_hook = admit

    c.Spawner.pre_spawn_hook = prepare
    c.Spawner.cmd = [*python, "jupyterhub.singleuser"]
    c.Spawner.http_timeout = c.Spawner.start_timeout = 180  # a whole class may start at once
    c.Spawner.environment = {"PATH": search, "OPENBLAS_NUM_THREADS": "1"}
    if has_systemd():
        c.JupyterHub.spawner_class = "systemd"
        c.SystemdSpawner.mem_limit = settings.memory_mib << 20
        c.SystemdSpawner.cpu_limit = float(settings.cpus)
        c.SystemdSpawner.isolate_tmp = True
        c.SystemdSpawner.default_shell = "/bin/bash"
        c.SystemdSpawner.unit_extra_properties = {
            "TasksMax": str(_TASKS),
            "UMask": "0077",
            "OOMPolicy": "continue",
        }
    else:
        c.JupyterHub.spawner_class = _rlimit_spawner(folder)

    idle = round(settings.idle_minutes * 60)
    unprivileged = {"user": folder.grader, "cwd": str(folder.state)}
    c.JupyterHub.services = [
        {
            "name": SERVICE,
            "url": f"{local}:{settings.port + 3}",
            "command": [*python, "hetero_lab", "class", "service", str(folder.path)],
            "environment": {"OPENBLAS_NUM_THREADS": "1"},
            "oauth_no_confirm": True,
            **unprivileged,
        },
        {
            "name": "idle-culler",
            "command": [
                *python,
                "jupyterhub_idle_culler",
                f"--timeout={idle}",
                f"--cull-every={idle // 10}",
            ],
            **unprivileged,
        },
    ]
    culling = ["list:users", "read:users:activity", "read:servers", "delete:servers"]
    c.JupyterHub.load_roles = [
        *({"name": name, "scopes": scopes} for name, scopes in ROLES.items()),
        {"name": "idle-culler", "scopes": culling, "services": ["idle-culler"]},
    ]
