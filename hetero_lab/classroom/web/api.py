"""What `hub_client` calls. The caller is always the token's owner: no request names a student."""

import asyncio
import time
from functools import lru_cache
from pathlib import Path
from typing import Annotated

from pydantic import Field, ValidationError

from hetero_lab.classroom import intake
from hetero_lab.classroom.intake import HttpRefusal
from hetero_lab.classroom.web import told
from hetero_lab.classroom.web.base import EVERYONE, Handler
from hetero_lab.core.source import Language
from hetero_lab.grading.answer import Answer
from hetero_lab.grading.exercise import Exercise
from hetero_lab.grading.handout import write_handout
from hetero_lab.grading.stored import Stored

_HANDOUT_SEED = 0
"""Each submission is graded with a fresh seed, so this one gives nothing away."""


class _SubmitBody(Stored):
    exercise: Annotated[str, Field(max_length=255)]
    source: str
    language: Language | None = None
    first_line: Annotated[int, Field(ge=1, le=1000)] = 1
    attempt: Annotated[int, Field(ge=1, le=1_000_000)] | None = None


@lru_cache(maxsize=16)
def _handout(folder: Path, version: object, hints: bool) -> bytes:
    paper = Exercise(folder).draw(_HANDOUT_SEED)
    return write_handout(paper if hints else paper.without_hints())


class Api(Handler):
    roles = EVERYONE

    def ask_for_login(self) -> None:
        raise HttpRefusal(
            403, "the hub does not accept your token. Make a new one, and run `class join` again."
        )

    def refuse(self, message: str) -> None:
        self.finish({"message": message})

    def reply(self, record: Stored) -> None:
        self.finish(record.model_dump(mode="json"))


class HandoutApi(Api):
    async def get(self, name: str) -> None:
        data = await asyncio.to_thread(self._read, name, self.get_query_argument("only", "") == "own")
        self.set_header("Content-Type", "application/octet-stream")
        await self.finish(data)

    def _read(self, name: str, only_own: bool) -> bytes:
        standing = intake.open_to(self.standings(self.person.login), self.person, name, time.time())
        exercise = self.context.folder.exercise(standing.task.exercise)
        if exercise.built_in and only_own:
            raise HttpRefusal(404, f"{exercise.name} is built in, so you have all of it already.")
        version = (exercise.revision, exercise.task, *exercise.starters.values())
        return _handout(exercise.folder, version, standing.assignment.hints)


class SubmitApi(Api):
    async def post(self) -> None:
        context = self.context
        try:
            sent = _SubmitBody.model_validate_json(self.request.body)
        except ValidationError as error:
            problem = error.errors()[0]
            place = "".join(map(str, problem["loc"][:1]))[:40] or "its JSON"
            raise HttpRefusal(400, f"the request is not valid, at {place}: {problem['msg']}.") from None
        answer = Answer(sent.source, sent.language, sent.first_line)
        standing, new = await asyncio.to_thread(
            intake.accept,
            context.book,
            context.folder,
            self.person,
            sent.exercise,
            answer,
            self.arrived,
            sent.attempt,
        )
        context.marker.wake()
        submission, report = intake.submission_of(standing, answer), None
        assert submission
        if not new:
            standing, submission = await asyncio.to_thread(self.submission, submission.receipt)
            report = submission.report
        self.set_status(201 if new else 200)
        receipt = told.receipt(context.folder, standing, submission, report)
        self.reply(receipt.model_copy(update={"repeated": not new}))


class ReceiptApi(Api):
    async def get(self, receipt: str) -> None:
        standing, submission = await asyncio.to_thread(self.submission, receipt)
        self.reply(told.receipt(self.context.folder, standing, submission, submission.report))


class HistoryApi(Api):
    async def get(self) -> None:
        standings = await asyncio.to_thread(self.standings, self.person.login)
        self.reply(told.history(self.context.folder, standings, self.person))
