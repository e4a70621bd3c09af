"""The gradebook's tables. A change here needs a revision in migrations/versions. Times are Unix seconds."""

from sqlalchemy import JSON, BigInteger, Double, ForeignKey, MetaData, Text, UniqueConstraint
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship


class Table(DeclarativeBase):
    # A later revision can only alter a constraint that has a name.
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_name)s",
            "ix": "ix_%(table_name)s_%(column_0_name)s",
        }
    )
    type_annotation_map = {str: Text, float: Double}  # noqa: RUF012 (SQLAlchemy's own attribute)


class Person(Table):
    __tablename__ = "people"

    login: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    student_id: Mapped[str] = mapped_column(default="")
    email: Mapped[str] = mapped_column(default="")
    section: Mapped[str] = mapped_column(default="")
    role: Mapped[str] = mapped_column(default="student")
    """"student", "assistant" or "teacher"."""
    active: Mapped[bool] = mapped_column(default=True)
    """False for one who has left. Their work stays."""

    @property
    def staff(self) -> bool:
        return self.role != "student"


class Assignment(Table):
    __tablename__ = "assignments"

    name: Mapped[str] = mapped_column(primary_key=True)
    title: Mapped[str]
    opens: Mapped[float]
    due: Mapped[float | None]
    late_days: Mapped[int] = mapped_column(default=0)
    late_penalty: Mapped[float] = mapped_column(default=0.0)
    """Percent, for each day begun."""
    attempts: Mapped[int | None]
    counts: Mapped[str] = mapped_column(default="best")
    """Which attempt: "best" or "last"."""
    hints: Mapped[bool] = mapped_column(default=True)
    withheld: Mapped[bool] = mapped_column(default=False)
    tasks: Mapped[list["Task"]] = relationship(
        lazy="selectin", order_by="Task.position", cascade="all, delete-orphan"
    )

    @property
    def points(self) -> int:
        return sum(task.points for task in self.tasks)


class Task(Table):
    """An exercise in an assignment. It is in only one, so its name alone says what a student submits to."""

    __tablename__ = "tasks"

    exercise: Mapped[str] = mapped_column(primary_key=True)
    assignment: Mapped[str] = mapped_column(ForeignKey("assignments.name"))
    position: Mapped[int]
    title: Mapped[str]
    points: Mapped[int]


class Extension(Table):
    __tablename__ = "extensions"

    login: Mapped[str] = mapped_column(ForeignKey("people.login"), primary_key=True)
    assignment: Mapped[str] = mapped_column(ForeignKey("assignments.name"), primary_key=True)
    due: Mapped[float]


class Submission(Table):
    """Also the queue: its state goes from "queued" through "grading" to "graded" or "error"."""

    __tablename__ = "submissions"
    __table_args__ = (UniqueConstraint("login", "exercise", "attempt"),)

    receipt: Mapped[str] = mapped_column(primary_key=True)
    login: Mapped[str] = mapped_column(ForeignKey("people.login"))
    exercise: Mapped[str] = mapped_column(ForeignKey("tasks.exercise"))
    attempt: Mapped[int]
    submitted: Mapped[float]
    source: Mapped[str] = mapped_column(deferred=True)
    sha256: Mapped[str]
    language: Mapped[str | None]
    first_line: Mapped[int]
    seed: Mapped[int] = mapped_column(BigInteger)
    state: Mapped[str] = mapped_column(index=True)
    claim: Mapped[str | None]
    """Only the grader that holds this may store a result."""
    tries: Mapped[int] = mapped_column(default=0)
    score: Mapped[float | None]
    report: Mapped[str | None] = mapped_column(deferred=True)
    """The stored grade, as JSON."""
    findings: Mapped[dict[str, str]] = mapped_column(JSON, default=dict)
    """A line for each kind, so that a class's can be counted without reading its reports."""
    error: Mapped[str] = mapped_column(default="")
    """For staff only: it may tell of a hidden case."""

    @property
    def failed(self) -> bool:
        """The grader could not finish it. That holds while it is being tried again."""
        return self.state == "error" or (bool(self.error) and self.state != "graded")


class Override(Table):
    """Rows are only added. The latest holds, and one without points gives the grader's back."""

    __tablename__ = "overrides"

    login: Mapped[str] = mapped_column(ForeignKey("people.login"), primary_key=True)
    exercise: Mapped[str] = mapped_column(ForeignKey("tasks.exercise"), primary_key=True)
    made: Mapped[float] = mapped_column(primary_key=True)
    author: Mapped[str]
    points: Mapped[float | None]
    comment: Mapped[str]
