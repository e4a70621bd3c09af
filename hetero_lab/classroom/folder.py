"""A class's folder, format 1, and the settings in its class.toml."""

import hashlib
import json
import re
import tomllib
from dataclasses import dataclass
from datetime import datetime, time
from pathlib import Path
from typing import Annotated, Literal
from zoneinfo import ZoneInfo, available_timezones

import jinja2
from pydantic import Field, field_validator

from hetero_lab.core.errors import HeteroLabError
from hetero_lab.grading.exercise import Exercise, built_in_folder, read_text
from hetero_lab.grading.stored import Stored, validated

SERVICE = "classroom"
"""The service's name on the hub, and so a part of its address."""

_UNIX_NAME_LENGTH = 32
_FILES = jinja2.Environment(
    loader=jinja2.PackageLoader("hetero_lab.classroom", "files"),
    undefined=jinja2.StrictUndefined,
    keep_trailing_newline=True,
    trim_blocks=True,
)
# JSON's strings, numbers and lists are also TOML's and YAML's.
_FILES.filters["literal"] = lambda value: json.dumps(value, ensure_ascii=False)


class ClassError(HeteroLabError):
    """Something that the teacher gave is wrong. Nothing has been changed."""


class Settings(Stored):
    format: Literal[1] = 1
    name: str
    title: Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f\x7f]*$")]
    timezone: str
    accounts: bool = True
    homes: Annotated[str, Field(pattern="^/")] = "/home"
    port: Annotated[int, Field(ge=1, le=65532)] = 8000
    memory_mib: Annotated[int, Field(ge=256)] = 2048
    cpus: Annotated[float, Field(gt=0)] = 1.0
    idle_minutes: Annotated[float, Field(ge=10)] = 60
    """The hub hears of activity every five minutes, so less would stop students who are working."""
    graders: Annotated[int, Field(ge=1, le=256)] = 2
    submissions_per_minute: Annotated[int, Field(ge=1)] = 6
    database: str = ""

    @field_validator("name")
    @classmethod
    def _is_a_prefix(cls, name: str) -> str:
        if not re.fullmatch(r"[a-z][a-z0-9]{0,11}", name):
            raise ValueError(
                "it starts the Unix users' names: give a small letter, then up to 11 more or digits"
            )
        return name

    @field_validator("timezone")
    @classmethod
    def _is_known(cls, zone: str) -> str:
        if zone not in available_timezones():
            raise ValueError(f"{zone!r} is not a time zone. Give one such as Europe/Paris or UTC")
        return zone


def last_instant(moment: datetime) -> float:
    """A time that a change of the clocks repeats or skips has two readings. Students get the later."""
    return max(moment.replace(fold=fold).timestamp() for fold in (0, 1))


def filled(template: str, **values: object) -> str:
    """One of files/, which are configuration and not HTML."""
    return _FILES.get_template(f"{template}.jinja").render(values)


@dataclass(frozen=True)
class Database:
    url: str
    zone: ZoneInfo
    """Its times are Unix seconds, which do not say where a day ends."""


@dataclass(frozen=True)
class Folder:
    path: Path
    settings: Settings

    @classmethod
    def open(cls, path: Path) -> "Folder":
        file = path.expanduser().resolve() / "class.toml"
        try:
            if not file.is_file():
                raise ClassError(f"{path} is not a class: it has no class.toml. `class init` makes one.")
            return cls(file.parent, validated(Settings, tomllib.loads(read_text(file)), str(file)))
        except PermissionError:
            raise ClassError(f"you may not read {path}. Run this with sudo.") from None
        except tomllib.TOMLDecodeError as error:
            raise ClassError(f"{file} is not valid TOML: {error}.") from None

    @property
    def state(self) -> Path:
        """The only part that the service may write to."""
        return self.path / "state"

    @property
    def exercises(self) -> Path:
        return self.path / "exercises"

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.settings.timezone)

    @property
    def database(self) -> Database:
        return Database(self.settings.database or f"sqlite:///{self.state / 'gradebook.sqlite'}", self.zone)

    @property
    def grader(self) -> str:
        """The service's Unix user. No person's can be the same, since theirs have a hyphen here."""
        return f"{self.settings.name}_grader"

    def unix_name(self, login: str) -> str:
        """The class's prefix keeps a login such as "root" away from the machine's own users."""
        name = f"{self.settings.name}-{login}"
        if len(name) <= _UNIX_NAME_LENGTH and re.fullmatch(r"[a-z0-9.-]+", login):
            return name
        stem = re.sub(r"[^a-z0-9.-]", "", name.partition("@")[0])[: _UNIX_NAME_LENGTH - 11]
        return f"{stem}_{hashlib.sha256(login.encode()).hexdigest()[:10]}"

    def exercise(self, name: str) -> Exercise:
        """`name` must come from the gradebook, not from a request."""
        private = self.exercises / name
        return Exercise(private if private.is_dir() else built_in_folder() / name)

    def local(self, seconds: float) -> datetime:
        return datetime.fromtimestamp(int(seconds), self.zone)

    def when(self, seconds: float) -> str:
        return self.local(seconds).strftime("%a %Y-%m-%d %H:%M %Z")

    def instant(self, text: str, ending: bool = True) -> float:
        """An ending takes in the whole of the day or minute that it names."""
        text = text.strip()
        form = re.fullmatch(r"2\d{3}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?(Z|[-+]\d\d:\d\d)?)?", text)
        try:
            moment = datetime.fromisoformat(text if form else "")
        except ValueError:
            raise ClassError(
                f"{text!r} is not a time. Write it as 2031-03-14 or '2031-03-14 17:00'."
            ) from None
        assert form
        if ending and not form[1]:
            return last_instant(datetime.combine(moment, time(23, 59, 59), self.zone))
        if ending and not form[2]:
            moment = moment.replace(second=59)
        if moment.tzinfo is None:
            moment = moment.replace(tzinfo=self.zone)
            if form[1] and moment.utcoffset() != moment.replace(fold=1).utcoffset():
                raise ClassError(f"the clocks change at {text}. Add its offset from UTC, such as +01:00.")
        return moment.timestamp()
