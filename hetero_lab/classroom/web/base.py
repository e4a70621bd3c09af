"""What every request goes through: who is calling, and whether they may."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, ClassVar

import jinja2
from jupyterhub.services.auth import HubOAuth, HubOAuthenticated
from markupsafe import Markup
from tornado.web import Finish, RequestHandler

from hetero_lab.classroom.folder import ClassError, Folder
from hetero_lab.classroom.gradebook import Gradebook
from hetero_lab.classroom.intake import HttpRefusal
from hetero_lab.classroom.marker import Marker
from hetero_lab.classroom.standings import Standing, Standings, figure
from hetero_lab.classroom.tables import Person, Submission
from hetero_lab.views.markup import styles
from hetero_lab.views.text import count, sentence

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("hetero_lab.classroom"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(figure=figure, count=count, sentence=sentence)
_POLICY = (  # no page has a script, so none that slipped into one could run
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; "
    "frame-ancestors 'none'; base-uri 'none'"
)


@dataclass(frozen=True)
class ServiceContext:
    folder: Folder
    book: Gradebook
    marker: Marker
    prefix: str
    drawing: ThreadPoolExecutor
    """For pictures and coloured source. It has one thread, and so one worker process."""


class FreshAuth(HubOAuth):  # type: ignore[misc]
    """Asks the hub at every request, so that a token or login that it has revoked stops working at once."""

    def user_for_token(self, token: str, use_cache: bool = True, session_id: str = "", **options: Any) -> Any:
        return super().user_for_token(token, False, session_id, **options)


class Handler(HubOAuthenticated, RequestHandler):  # type: ignore[misc]
    """Nothing is served without a hub user who is on the roster and has one of `roles`."""

    hub_auth_class = FreshAuth
    roles: ClassVar[tuple[str, ...]]
    person: Person
    arrived: float
    """When the whole request was here. A slow hub must not make it late."""

    @property
    def context(self) -> ServiceContext:
        context: ServiceContext = self.settings["context"]
        return context

    def set_default_headers(self) -> None:
        self.set_header("Content-Security-Policy", _POLICY)
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("Cache-Control", "no-store")

    async def prepare(self) -> None:
        self.arrived = time.time()
        await self.hub_auth.get_user(self, sync=False)  # so that `current_user` does not block
        user = self.current_user
        if not user or user["kind"] != "user":
            self.ask_for_login()
        if self.request.method != "GET":
            self.check_xsrf_cookie()
        person = await asyncio.to_thread(self.context.book.person, user["name"])
        if not (person and person.active):
            raise HttpRefusal(403, f"{user['name']} is not on this class's roster. Ask your teacher.")
        if person.role not in self.roles:
            raise HttpRefusal(
                403, f"this is only for the class's {' and '.join(f'{it}s' for it in self.roles)}."
            )
        self.person = person

    def ask_for_login(self) -> None:
        raise NotImplementedError

    def refuse(self, message: str) -> None:
        raise NotImplementedError

    def standings(self, login: str | None = None) -> Standings:
        with self.context.book.reading() as session:
            return Standings(session, login)

    def submission(self, receipt: str) -> tuple[Standing, Submission]:
        """With its source and report. To a student, another's looks like one that does not exist."""
        with self.context.book.reading() as session:
            found = session.get(Submission, receipt)
            if not found or not (self.person.staff or found.login == self.person.login):
                raise HttpRefusal(404, "you have no submission with that receipt.")
            session.refresh(found, ["source", "report"])
            standings = Standings(session, found.login)
        standing = standings.at(standings.people[0], found.exercise)
        assert standing
        return standing, found

    def decode_argument(self, value: bytes, name: str | None = None) -> str:
        return str(super().decode_argument(value.replace(b"\0", b" "), name))  # PostgreSQL takes no NUL

    def log_exception(self, kind: Any, error: Any, traceback: Any) -> None:
        if not isinstance(error, HttpRefusal | ClassError):
            super().log_exception(kind, error, traceback)

    def write_error(self, status_code: int, **details: Any) -> None:
        error = details.get("exc_info", (None, None))[1]
        if isinstance(error, HttpRefusal | ClassError):
            self.set_status(error.status if isinstance(error, HttpRefusal) else 400)
            if isinstance(error, HttpRefusal) and error.retry_after:
                self.set_header("Retry-After", error.retry_after)
            self.refuse(str(error))
        else:
            self.refuse(f"{HTTPStatus(status_code).phrase.lower()} ({status_code}).")


EVERYONE, STAFF = ("student", "assistant", "teacher"), ("teacher", "assistant")


class Page(Handler):
    roles: ClassVar[tuple[str, ...]] = STAFF

    def ask_for_login(self) -> None:
        if self.request.method != "GET":
            raise HttpRefusal(403, "your login has lapsed. Go back, load the page again, and repeat this.")
        self.redirect(self.get_login_url())
        raise Finish

    def refuse(self, message: str) -> None:
        self.finish(self.html("refusal.html", message=message))

    def html(self, template: str, **values: object) -> str:
        context = self.context
        return _TEMPLATES.get_template(template).render(
            css=styles("base", "profile", "grade", "units", "receipts"),
            title=context.folder.settings.title,
            when=context.folder.when,
            root=context.prefix,
            hub=self.hub_auth.hub_host + self.hub_auth.hub_prefix,
            me=getattr(self, "person", None),
            **values,
        )

    async def show(self, template: str, values: Callable[[], dict[str, object]]) -> None:
        """A large class's page takes a while, which must not hold up submissions."""
        token = Markup(self.xsrf_form_html())
        await self.finish(await asyncio.to_thread(lambda: self.html(template, xsrf=token, **values())))
