"""What `class serve` runs: JupyterHub, which also carries out the requests that `sign_out` leaves."""

import asyncio
from pathlib import Path
from typing import Any

from jupyterhub import orm
from jupyterhub.app import JupyterHub
from jupyterhub.utils import new_token

from hetero_lab.classroom import sign_out
from hetero_lab.classroom.folder import Folder

_POLL_SECONDS = 0.25


class ClassHub(JupyterHub):  # type: ignore[misc]
    def _revoke(self, logins: list[str]) -> list[Any]:
        """The tokens include those behind the cookies of the dashboard and of the user's own server."""
        users = [user for login in logins if (user := orm.User.find(self.db, login))]
        for user in users:
            user.cookie_id = new_token()
            for secret in (*user.api_tokens, *user.oauth_codes):
                self.db.delete(secret)
        self.db.commit()
        return users

    async def _stop_servers(self, user: Any) -> None:
        """A server remembers a token for minutes, and never checks an open connection again."""
        while any(spawner.pending for spawner in user.spawners.values()):
            await asyncio.sleep(_POLL_SECONDS)
        for name, spawner in list(user.spawners.items()):
            if spawner.active:
                # As the hub's own API does, so that nothing routes to it again.
                spawner._stop_pending = True  # noqa: SLF001
                try:
                    await self.proxy.delete_user(user, name)
                finally:
                    await user.stop(name)

    async def _carry_out(self, request: Path, logins: list[str]) -> None:
        try:
            await asyncio.gather(*(self._stop_servers(self.users[it]) for it in self._revoke(logins)))
            request.unlink()
            self.log.info("Signed out %s.", ", ".join(logins))
        except Exception:
            self.log.exception("Signing out %s failed, and will be tried again.", ", ".join(logins))
            self.db.rollback()
            await asyncio.sleep(5)

    async def _watch(self, folder: Folder) -> None:
        """Each request has its own task, so that a server which is slow to start holds up no other."""
        running: dict[Path, asyncio.Task[None]] = {}
        while True:
            running = {request: task for request, task in running.items() if not task.done()}
            try:
                for request, logins in sign_out.requests(folder).items():
                    if request not in running:
                        running[request] = asyncio.create_task(self._carry_out(request, logins))
            except OSError:
                self.log.exception("The requests to sign people out cannot be read.")
            await asyncio.sleep(_POLL_SECONDS)

    async def start_service(self, service_name: str, service: Any, ssl_context: Any = None) -> bool:
        """JupyterHub would exit if a service is slow to answer, and before version 6 no setting helps."""
        if await super().start_service(service_name, service, ssl_context):
            return True
        if not service.managed or not service.spawner or await service.spawner.poll() is not None:
            return False
        self.log.warning("The service %s is still starting. The hub goes on meanwhile.", service_name)
        return True

    async def start(self) -> None:
        folder = Folder.open(Path(self.config_file).parent)
        sign_out.attend(folder)
        for request, logins in sign_out.requests(folder).items():
            if not any(self.users[user].active for user in self._revoke(logins)):
                request.unlink()
        await super().start()
        self._watcher = asyncio.create_task(self._watch(folder))


if __name__ == "__main__":
    ClassHub.launch_instance()
