"""What the dashboard's forms do."""

import asyncio
import re

from hetero_lab.classroom import assignments, intake
from hetero_lab.classroom.folder import ClassError
from hetero_lab.classroom.intake import HttpRefusal
from hetero_lab.classroom.tables import Submission
from hetero_lab.classroom.web.base import Page


class Action(Page):
    """A form's target. Afterwards it leads back to the form's page."""

    def act(self) -> None:
        raise NotImplementedError

    def seen(self, name: str = "seen") -> int | None:
        """What the form's page showed, so that a form which is out of date cannot undo a later change."""
        text = self.get_argument(name, "")
        return int(text) if re.fullmatch(r"[0-9]{1,12}", text) else None

    async def post(self) -> None:
        await asyncio.to_thread(self.act)
        back = self.get_argument("back", "")
        self.redirect(self.context.prefix + back * bool(re.fullmatch(r"[a-z][!-~]*", back)), status=303)


class Regrade(Action):
    def act(self) -> None:
        if receipt := self.get_argument("receipt", ""):
            which = Submission.receipt == receipt
        else:
            which = Submission.exercise == self.get_argument("exercise")
        if not intake.regrade(self.context.book, which):
            raise HttpRefusal(404, "nothing has been submitted there, so there is nothing to regrade.")
        self.context.marker.wake()


class SetPoints(Action):
    def act(self) -> None:
        book, login, exercise = self.context.book, self.get_argument("login"), self.get_argument("exercise")
        if self.get_argument("remove", ""):
            book.remove_override(login, exercise, self.person.login, self.seen())
            return
        text = self.get_argument("points", "")
        if not re.fullmatch(r"(\d{1,6}([.,]\d{1,2})?)?", text):
            raise ClassError(f"{text!r} is not a number of points, such as 80 or 72.5.")
        points = float(text.replace(",", ".")) if text else None
        comment, shown = self.get_argument("comment"), (self.seen(), self.seen("out_of"))
        book.override(login, exercise, points, comment, self.person.login, *shown)


class Extend(Action):
    def act(self) -> None:
        if self.get_argument("remove", ""):
            due = None
        elif text := self.get_argument("due", ""):
            due = self.context.folder.instant(text)
        else:
            raise ClassError("choose the new due date. Nothing has changed.")
        self.context.book.extend(
            self.get_argument("login"), self.get_argument("assignment"), due, self.seen()
        )


class Publish(Action):
    roles = ("teacher",)

    def act(self) -> None:
        confirmed = bool(self.get_argument("even_if_open", ""))
        assignments.publish(self.context.book, self.get_argument("assignment"), confirmed)

    async def post(self) -> None:
        try:
            await super().post()
        except assignments.StillOpen as refusal:
            values: dict[str, object] = {name: self.get_argument(name, "") for name in ("assignment", "back")}
            values["warning"] = refusal.warning
            self.set_status(409)
            await self.show("publish.html", lambda: values)
