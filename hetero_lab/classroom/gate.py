"""Lets a browser reach only the server of the user whom it is logged in as.

Every server shares the origin of the hub and the dashboard, so a page from one can do all that its reader
can. A student decides what their server sends, and whether it asks who is calling. So the proxy checks, in
files/gate.cjs. The hub's login cookie is not sent to those paths, so it goes by a pass that is given here.
"""

import hmac
import shutil
from pathlib import Path
from typing import Any

from jupyterhub import orm
from jupyterhub.handlers.base import BaseHandler
from jupyterhub.proxy import ConfigurableHTTPProxy
from tornado.web import HTTPError, authenticated

_SCRIPT = Path(__file__).with_name("files") / "gate.cjs"
_COOKIE = "hetero-lab-pass"


def _key(hub: Any, login: str) -> str:
    return hmac.new(hub.cookie_secret, f"{_COOKIE} {login}".encode(), "sha256").hexdigest()


def hand_over(handler: Any, login: str) -> None:
    """At a login. Whoever used the browser before loses their pass, and the tokens behind their cookies."""
    if getattr(handler.current_user, "name", None) == login or not (session := handler.get_session_cookie()):
        return
    for token in handler.db.query(orm.APIToken).filter_by(session_id=session):
        if token.user and token.user.name != login:
            handler.db.delete(token)
    handler.db.commit()
    handler.set_session_cookie()  # a new one, and a pass is good for only one


class _Door(BaseHandler):  # type: ignore[misc]
    """Where the proxy sends a browser that has no pass for the server which it asked for."""

    @authenticated
    def get(self) -> None:
        cookies = (it.partition("=")[0].strip() for it in self.request.headers.get("Cookie", "").split(";"))
        if list(cookies).count(self.hub.cookie_name) > 1:
            raise HTTPError(403, "This browser has two logins for the hub. Delete its cookies for this site.")
        if self.get_argument("owner") != self.current_user.name:
            raise HTTPError(
                403,
                "That is somebody else's server, and a page from it could act in your name. "
                "Staff see students' work on the class's dashboard.",
                reason="Forbidden",  # or the hub also makes the whole message its heading
            )
        key = _key(self.app, self.current_user.name)
        value = hmac.new(key.encode(), self.get_session_cookie().encode(), "sha256").hexdigest()
        # With the prefix, neither another port nor a neighbouring domain can plant one.
        secure = self.request.headers.get("X-Forwarded-Proto", "").startswith("https")
        self._set_cookie("__Host-" * secure + _COOKIE, value, encrypted=False, path=self.base_url)
        self.redirect(self.get_next_url(self.current_user))


class GatedProxy(ConfigurableHTTPProxy):  # type: ignore[misc]
    command: list[str]

    async def start(self) -> None:
        if "--require" not in self.command:  # it starts again if it dies
            program, *options = self.command
            self.command = ["node", "--require", str(_SCRIPT), shutil.which(program) or program, *options]
            self.app.tornado_application.add_handlers(".*", [(f"{self.hub.base_url}gate", _Door)])
        await super().start()

    async def add_route(self, routespec: str, target: str, data: dict[str, Any]) -> None:
        # With a domain for each user, the browser itself keeps their pages apart.
        if "user" in data and not self.host_routing:
            # The hub forwards a path outside its own prefix to the same path inside it.
            door = {"hub": self.hub.host, "door": f"{self.app.base_url}gate"}
            data = data | {"gate": door | {"key": _key(self.app, data["user"]), "cookie": _COOKIE}}
        await super().add_route(routespec, target, data)
