"""The dashboard, and a student's own pages."""

import asyncio
import time
from collections.abc import Callable
from statistics import mean
from typing import TypeVar
from urllib.parse import quote

from hetero_lab.classroom import export
from hetero_lab.classroom.folder import ClassError
from hetero_lab.classroom.intake import HttpRefusal
from hetero_lab.classroom.marker import answer_of
from hetero_lab.classroom.sheets import FileSettings
from hetero_lab.classroom.standings import WAITING, Standing, Standings
from hetero_lab.classroom.tables import Assignment
from hetero_lab.classroom.web import evidence, told
from hetero_lab.classroom.web.base import EVERYONE, Page
from hetero_lab.views.grades.checklist import checklist_html
from hetero_lab.views.grades.exhibits import listing
from hetero_lab.views.grades.receipts import history_body, receipt_body

T = TypeVar("T")
_COMMON_FINDINGS = 6


def shade(standing: Standing) -> str:
    """How a cell of the grid looks."""
    if standing.unsettled:
        return "error" if any(it.failed for it in standing.submissions) else "waiting"
    if not standing.submissions and not standing.override:
        return "none"
    return "full" if standing.points == standing.task.points else "part" if standing.points else "zero"


def _chosen(standings: Standings, name: str) -> list[Assignment]:
    """All of them, for no name."""
    chosen = [it for it in standings.assignments if name in ("", it.name)]
    if name and not chosen:
        raise HttpRefusal(404, f"there is no assignment {name!r}.")
    return chosen


class Home(Page):
    roles = EVERYONE

    async def get(self) -> None:
        if self.person.staff:
            self.redirect(f"{self.context.prefix}dashboard")
            return
        await self.show("own.html", self._values)

    def _values(self) -> dict[str, object]:
        history = told.history(self.context.folder, self.standings(self.person.login), self.person)
        return {"body": history_body(history, f"{self.context.prefix}submissions/"), "source": None}


class Dashboard(Page):
    async def get(self) -> None:
        await self.show("dashboard.html", self._values)

    def _values(self) -> dict[str, object]:
        standings = self.standings()
        name, section = self.get_argument("assignment", ""), self.get_argument("section", "")
        sections = sorted({student.section for student in standings.students} - {""})
        standings.students = [student for student in standings.students if section in ("", student.section)]
        values: dict[str, object] = {"standings": standings, "sections": sections, "section": section}
        if not standings.assignments:
            return values | {"assignment": None}
        chosen = _chosen(standings, name)
        assignment = next((it for it in reversed(chosen) if it.opens <= time.time()), chosen[0])
        rows = [
            (it, standings.of(it, assignment), standings.total(it, assignment)) for it in standings.students
        ]
        started = [total or 0 for _, own, total in rows if any(shade(it) != "none" for it in own)]
        submissions = [it for _, own, _ in rows for standing in own for it in standing.submissions]
        return values | {
            "assignment": assignment,
            "terms": told.terms(self.context.folder, assignment, assignment.due),
            "rows": rows,
            "shade": shade,
            "columns": [
                (task, [shade(own[i]) for _, own, _ in rows]) for i, task in enumerate(assignment.tasks)
            ],
            "started": len(started),
            "mean": mean(started) if started else None,
            "finished": sum(total == assignment.points for _, _, total in rows),
            "submissions": len(submissions),
            "waiting": sum(it.state in WAITING and not it.failed for it in submissions),
            "errors": sum(it.failed for it in submissions),
            "common": standings.common_findings(assignment)[:_COMMON_FINDINGS],
            "former": [person for person in standings.people if not person.active],
        }


class StudentPage(Page):
    async def get(self, login: str) -> None:
        standings = await asyncio.to_thread(self.standings, login)
        if not standings.people:
            raise HttpRefusal(404, f"nobody in the class has the login {login!r}.")
        person = standings.people[0]
        sheets = [(it, standings.of(person, it)) for it in standings.assignments]
        await self.show("student.html", lambda: {"person": person, "sheets": sheets, "shade": shade})


class OneSubmission(Page):
    roles = EVERYONE

    async def _drawn(self, function: Callable[..., T], *arguments: object) -> T:
        return await asyncio.wrap_future(self.context.drawing.submit(function, *arguments))

    async def get(self, receipt: str) -> None:
        standing, submission = await asyncio.to_thread(self.submission, receipt)
        folder, source = self.context.folder, await self._drawn(listing, answer_of(submission))
        if not self.person.staff:
            body = receipt_body(told.receipt(folder, standing, submission, submission.report))
            await self.show("own.html", lambda: {"body": body, "source": source})
            return
        seen = await self._drawn(evidence.evidence, folder, submission)
        checklist = seen.report and checklist_html(seen.report.model_copy(update={"hints": ()}))
        shown = {"source": source, "checklist": checklist, "seen": seen, "shade": shade}
        await self.show("submission.html", lambda: {"standing": standing, "submission": submission, **shown})


class Export(Page):
    def _attach(self, name: str, data: bytes) -> None:
        self.set_header("Content-Type", "text/csv; charset=utf-8")
        self.set_header("Content-Disposition", f'attachment; filename="{name}"')
        self.finish(data)

    async def get(self) -> None:
        standings, name = await asyncio.to_thread(self.standings), self.get_argument("assignment", "")
        data = await asyncio.to_thread(export.plain_csv, standings, _chosen(standings, name))
        self._attach(f"{name or 'all'}-grades.csv", data)

    async def post(self) -> None:
        if not (files := self.request.files.get("file")):
            raise ClassError("choose the file that you exported from Canvas or Moodle.")
        standings = await asyncio.to_thread(self.standings)
        chosen = _chosen(standings, self.get_argument("assignment"))
        headings = {it: text for it in ("login", "student_id") if (text := self.get_argument(it, ""))}
        reading = FileSettings(self.get_argument("encoding", "") or None, headings)
        how = reading, self.get_argument("into", "") or None, bool(self.get_argument("replace", ""))
        filled = await asyncio.to_thread(
            export.fill, standings, chosen, files[0].body, files[0].filename, *how
        )
        values: dict[str, object] = {"notes": filled.notes, "address": f"data:text/csv,{quote(filled.data)}"}
        await self.show("filled.html", lambda: values | {"assignment": self.get_argument("assignment")})
