"""The database, and the extensions and overrides that staff put in it."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.util import CommandError
from sqlalchemy import Connection, create_engine, event, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.orm import Session

from hetero_lab.classroom.folder import ClassError, Database
from hetero_lab.classroom.tables import Assignment, Extension, Override, Person, Task

_WRITE_LOCK = 0x68657465726F
_MAX_COMMENT = 2000
_RESTORE = "Put it back, or restore the class from a backup."
_STALE = "has changed since this page was loaded, and is left as it is. Load the page again."


class Gradebook:
    """Writers take turns, on either database, so a rule checked in `writing` holds when it commits."""

    def __init__(self, database: Database, new: bool = False) -> None:
        """Unless it is `new`, one that is missing is an error: an empty one would pass for the class's."""
        self._zone = database.zone
        try:
            address = make_url(database.url.replace("postgres://", "postgresql://", 1))
        except (ArgumentError, ValueError):
            raise ClassError(
                "the database must be a URL, such as postgresql://user:password@host/name."
            ) from None
        if address.get_backend_name() == "postgresql":
            self.engine = create_engine(address.set(drivername="postgresql+psycopg"), pool_pre_ping=True)
        elif address.get_backend_name() == "sqlite":
            if not new and not Path(address.database or "").exists():
                raise ClassError(f"the gradebook {address.database} is missing. {_RESTORE}")
            self.engine = create_engine(address, connect_args={"timeout": 30})
            event.listen(self.engine, "connect", _prepare_sqlite)
        else:
            raise ClassError(f"the database must be PostgreSQL or SQLite, not {address.get_backend_name()}.")
        try:
            with self.writing() as session:
                if not new and not MigrationContext.configure(session.connection()).get_current_revision():
                    raise ClassError(f"there is no gradebook at {address}. {_RESTORE}")
                _migrate(session.connection())
        except DBAPIError as error:
            raise ClassError(f"cannot open the gradebook at {address}: {error.orig}") from None

    @contextmanager
    def _transaction(self, sqlite: str, postgresql: str) -> Iterator[Session]:
        with (
            Session(self.engine, expire_on_commit=False, info={"zone": self._zone}) as session,
            session.begin(),
        ):
            session.connection().exec_driver_sql(sqlite if self.engine.name == "sqlite" else postgresql)
            yield session

    @contextmanager
    def reading(self) -> Iterator[Session]:
        """Sees the gradebook as it was at one moment."""
        with self._transaction("BEGIN", "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ") as session:
            yield session

    @contextmanager
    def writing(self) -> Iterator[Session]:
        with self._transaction("BEGIN IMMEDIATE", f"SELECT pg_advisory_xact_lock({_WRITE_LOCK})") as session:
            yield session

    def person(self, login: str) -> Person | None:
        with self.reading() as session:
            return session.get(Person, login)

    def people(self) -> Sequence[Person]:
        with self.reading() as session:
            return session.scalars(select(Person).order_by(Person.login)).all()

    def extend(self, login: str, assignment: str, due: float | None, seen: float | None = None) -> None:
        """None takes the extension away. `seen` is the student's due date as the caller's page showed it."""
        with self.writing() as session:
            login = person_in(session, login).login
            if (usual := assignment_in(session, assignment).due) is None:
                raise ClassError(f"{assignment} has no due date to extend.")
            if due is not None and due <= usual:
                raise ClassError(f"an extension must end after the class's due date for {assignment}.")
            extension = session.get(Extension, (login, assignment))
            if max(usual, extension.due if extension else 0) not in (seen, due or usual) and seen is not None:
                raise ClassError(f"the due date of {login} {_STALE}")
            if due is not None:
                session.merge(Extension(login=login, assignment=assignment, due=due))
            elif extension:
                session.delete(extension)

    def override(
        self,
        login: str,
        exercise: str,
        points: float | None,
        comment: str,
        author: str,
        seen: int | None = None,
        out_of: int | None = None,
    ) -> None:
        """Without points, it changes only the comment of the override that is there.

        `seen` is how many overrides the caller's page showed, and `out_of` the maximum.
        """
        if not comment.strip() or len(comment) > _MAX_COMMENT or "\0" in comment:
            raise ClassError(
                f"an override needs a comment that says why, of up to {_MAX_COMMENT:,} characters."
            )
        with self.writing() as session:
            task, login = _task_in(session, exercise), person_in(session, login).login
            if points is not None and out_of not in (None, task.points):
                raise ClassError(
                    f"{exercise} is now out of {task.points}, and that page had it out of {out_of}. "
                    "Nothing has changed: load the page again."
                )
            if points is not None and not 0 <= points <= task.points:
                raise ClassError(f"the points for {exercise} must be from 0 to {task.points}.")
            earlier = _overrides(session, login, exercise)
            if points is None and (not earlier or (points := earlier[-1].points) is None):
                raise ClassError(f"give the points too: a comment on {exercise} is shown with an override.")
            said = {"points": points, "comment": comment.strip(), "author": author}
            _append(session, earlier, Override(login=login, exercise=exercise, **said), seen)

    def remove_override(self, login: str, exercise: str, author: str, seen: int | None = None) -> None:
        with self.writing() as session:
            task, login = _task_in(session, exercise), person_in(session, login).login
            if earlier := _overrides(session, login, task.exercise):
                removal = Override(login=login, exercise=exercise, points=None, comment="", author=author)
                _append(session, earlier, removal, seen)


def _overrides(session: Session, login: str, exercise: str) -> Sequence[Override]:
    own = select(Override).where(Override.login == login, Override.exercise == exercise)
    return session.scalars(own.order_by(Override.made)).all()


def _append(session: Session, earlier: Sequence[Override], new: Override, seen: int | None = None) -> None:
    """A double click adds nothing, and an old form that is sent again undoes nothing."""
    if earlier and (earlier[-1].points, earlier[-1].comment) == (new.points, new.comment):
        return
    if seen not in (None, len(earlier)):
        raise ClassError(f"the override of {new.login} at {new.exercise} {_STALE}")
    # The latest holds, even if the machine's clock has been put back.
    new.made = max(time.time(), earlier[-1].made + 0.001 if earlier else 0)
    session.add(new)


def rescale_overrides(session: Session, task: Task, points: int) -> None:
    """Before a task's maximum changes. An override keeps its share of it, as the grader's scores do."""
    logins = select(Override.login).where(Override.exercise == task.exercise).distinct()
    for login in session.scalars(logins).all():
        earlier = _overrides(session, login, task.exercise)
        if (last := earlier[-1]).points is not None:
            scaled = min(last.points, task.points) * points / task.points
            said = {"points": scaled, "comment": last.comment, "author": f"scaled to a maximum of {points}"}
            _append(session, earlier, Override(login=login, exercise=task.exercise, **said))


def _prepare_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None  # we say when a transaction begins
    for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")


def _migrate(connection: Connection) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    try:
        command.upgrade(config, "head")
    except CommandError:
        raise ClassError("the gradebook was written by a newer hetero-lab. Upgrade this one.") from None


def person_in(session: Session, login: str) -> Person:
    if not (person := session.get(Person, login.strip().lower())):
        raise ClassError(f"nobody in the class has the login {login!r}.")
    return person


def _task_in(session: Session, exercise: str) -> Task:
    if not (task := session.get(Task, exercise)):
        raise ClassError(f"{exercise!r} is in no assignment.")
    return task


def assignment_in(session: Session, name: str) -> Assignment:
    if not (assignment := session.get(Assignment, name)):
        known = ", ".join(session.scalars(select(Assignment.name).order_by(Assignment.name))) or "none"
        raise ClassError(f"there is no assignment {name!r}. The class has: {known}.")
    return assignment
