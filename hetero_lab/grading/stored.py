"""What the stored formats share: strict fields, a version, and errors that name the place."""

import json
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError

from hetero_lab.core.errors import HeteroLabError


class ExerciseError(HeteroLabError):
    """An exercise, a handout or a stored grade is missing or malformed. It is never an answer's fault."""


class NewerFormat(ExerciseError):
    """A later hetero-lab wrote it, so this one must neither read it nor write over it."""


class Stored(BaseModel):
    """An unknown key is refused, since in what a person writes it is a typing mistake."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Recorded(Stored):
    """What hetero-lab itself writes. A later release may add fields to it, and keep the format's number."""

    model_config = ConfigDict(extra="ignore")


Model = TypeVar("Model", bound=Stored)


def _keys(model: type[Stored]) -> set[str]:
    schema = model.model_json_schema()
    return {key for part in (schema, *schema.get("$defs", {}).values()) for key in part.get("properties", ())}


def _problem(model: type[Stored], error: Mapping[str, Any]) -> str:
    # People count tables from 1.
    place = " ".join(f"#{part + 1}" if isinstance(part, int) else part for part in error["loc"])
    if error["type"] == "extra_forbidden":
        key = error["loc"][-1]
        if key in (keys := _keys(model)):
            return f"{place}: this key belongs elsewhere. In TOML, top-level keys come before any [table]"
        close = get_close_matches(key, keys, 1)
        return f"{place}: there is no such key" + (f". Did you mean {close[0]}?" if close else "")
    message = "this is required" if error["type"] == "missing" else error["msg"].removeprefix("Value error, ")
    return f"{place}: {message}" if place else message


def validated(model: type[Model], data: object, what: str) -> Model:
    """`what` names the file or thing for messages."""
    found = data.get("format") if isinstance(data, dict) else None
    newest = max(get_args(model.model_fields["format"].annotation))
    if type(found) is int and found > newest:
        raise NewerFormat(
            f"{what} has format {found}, and this hetero-lab reads up to {newest}. Upgrade hetero-lab."
        )
    if type(found) is not int or found < 1:
        raise ExerciseError(f"{what} must state its format's version, as in `format = {newest}`.")
    try:
        return model.model_validate(data)
    except ValidationError as error:
        problems = error.errors()
        # A table with a mistake in it is also reported as absent, which says nothing new.
        causes = [problem for problem in problems if problem["type"] != "too_short"] or problems
        lines = dict.fromkeys(_problem(model, problem) for problem in causes)
        raise ExerciseError(f"{what} is not valid:\n  " + "\n  ".join(list(lines)[:10])) from None


def from_json(model: type[Model], text: str | bytes, what: str) -> Model:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ExerciseError(f"{what} is not JSON: {error}.") from None
    return validated(model, data, what)
