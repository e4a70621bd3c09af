"""A student's side of a class: fetching its exercises, submitting, and reading receipts."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal
from urllib.parse import quote, urlsplit

from hetero_lab.core.errors import HeteroLabError
from hetero_lab.grading.answer import MAX_CHARACTERS, Answer
from hetero_lab.grading.receipts import History, Receipt
from hetero_lab.grading.stored import ExerciseError, NewerFormat, Recorded, from_json
from hetero_lab.grading.user_data import save, user_folder

ADDRESS_VARIABLE = "HETERO_LAB_SERVICE"
"""A hub sets this for its students' servers, beside JUPYTERHUB_API_TOKEN."""

_TIMEOUT_SECONDS = 30
_GLANCE_SECONDS = 3
"""To connect, where a built-in exercise would do: practice must not hang on a hub that is out of reach."""
_GRADE_SECONDS = 60


class HubError(HeteroLabError):
    """The class's service refused."""


class HubUnreachable(HubError):
    """It gave no answer."""


class NotInClass(HubError):
    """It has nothing of that name for this student."""


class Membership(Recorded):
    """Also the file that `class join` writes."""

    format: Literal[1] = 1
    address: str
    token: str

    def _request(self, path: str, body: object = None, patience: float = _TIMEOUT_SECONDS) -> bytes:
        import requests

        try:
            reply = requests.request(
                "GET" if body is None else "POST",
                f"{self.address}api/v1/{path}",
                json=body,  # type: ignore[arg-type, unused-ignore]
                headers={"Authorization": f"token {self.token}"},
                timeout=(patience, _TIMEOUT_SECONDS),
                allow_redirects=False,
            )
        except requests.exceptions.SSLError as error:
            raise HubUnreachable(f"no trusted connection to {self.address} can be made: {error}") from None
        except requests.RequestException:
            reply = None
        if reply is not None and reply.status_code < 500:
            # A network's sign-in page answers any request with 200.
            if reply.status_code in (200, 201) and "text/html" not in reply.headers.get("Content-Type", ""):
                return reply.content
            with suppress(ValueError, KeyError, TypeError):
                raise (NotInClass if reply.status_code == 404 else HubError)(reply.json()["message"])
            raise HubError(
                f"what answers at {self.address} is not a class (status {reply.status_code}). "
                "Check the address, and your connection."
            )
        again = "Try again soon" if body is None else "Submit again: the same answer is never counted twice"
        raise HubUnreachable(f"the class at {self.address} does not answer. {again}.")

    def handout(self, exercise: str, only_own: bool = False) -> bytes:
        """If the service is away, the copy from before, so that a student can go on working."""
        key, path = (self.address, exercise), f"exercises/{quote(exercise, safe='')}"
        try:
            _handouts[key] = (
                self._request(f"{path}?only=own", patience=_GLANCE_SECONDS)
                if only_own
                else self._request(path)
            )
        except HubUnreachable:
            if key not in _handouts:
                raise
        return _handouts[key]

    def submit(self, exercise: str, answer: Answer, attempt: int | None = None) -> Receipt:
        """With `attempt`, it becomes that attempt or none, even if it repeats one before the latest."""
        if (length := len(answer.text)) > MAX_CHARACTERS:
            raise HubError(f"the answer has {length:,} characters, and the limit is {MAX_CHARACTERS:,}.")
        body = {"exercise": exercise, "source": answer.text, "language": answer.language}
        numbers = {"first_line": answer.first_line} | ({} if attempt is None else {"attempt": attempt})
        reply = self._request("submissions", body | numbers)
        return from_json(Receipt, reply, "the receipt")

    def receipt(self, identity: str) -> Receipt:
        return from_json(Receipt, self._request(f"submissions/{quote(identity, safe='')}"), "the receipt")

    def graded(self, receipt: Receipt) -> Receipt:
        """Waits a while for its grade. The submission is safe whatever happens here."""
        deadline, pause, repeated = time.monotonic() + _GRADE_SECONDS, 0.3, receipt.repeated
        while receipt.state == "waiting" and time.monotonic() < deadline:
            time.sleep(pause := min(pause * 1.4, 5))
            with suppress(HubUnreachable):
                receipt = self.receipt(receipt.id)
        return receipt.model_copy(update={"repeated": repeated})

    def history(self, patience: float = _TIMEOUT_SECONDS) -> History:
        return from_json(History, self._request("history", patience=patience), "the history")


_handouts: dict[tuple[str, str], bytes] = {}


def _file() -> Path:
    return user_folder() / "class.json"


def joined() -> Membership | None:
    if (address := os.environ.get(ADDRESS_VARIABLE)) and (token := os.environ.get("JUPYTERHUB_API_TOKEN")):
        return Membership(address=address, token=token)
    if not _file().exists():
        return None
    try:
        return from_json(Membership, _file().read_bytes(), str(_file()))
    except NewerFormat:
        raise
    except (OSError, ExerciseError):
        raise HubError(f"{_file()} is damaged. Run `hetero-lab class join` again.") from None


class _OwnExercise(Recorded):
    """Says that a class has its own exercise under a built-in one's name."""

    format: Literal[1] = 1


def _own_file(name: str) -> Path:
    return user_folder() / "own" / f"{name}.json"


def has_own(name: str) -> bool:
    """Whether the class has given its own exercise for this built-in one's name."""
    return in_a_class() and os.path.exists(_own_file(name))


def titles_in_class() -> dict[str, str]:
    """Of the exercises that are set, by name. Empty if the class cannot be asked just now."""
    with suppress(HubError, ExerciseError):
        if member := joined():
            sheets = member.history(_GLANCE_SECONDS).assignments
            return {work.exercise: work.title for sheet in sheets for work in sheet.work}
    return {}


def own_handout(name: str) -> bytes | None:
    """For a built-in exercise's name, the class's own exercise that hides it, if there is one.

    A class that cannot be asked stops nobody's practice, unless it is known to have its own.
    """
    known = _own_file(name)
    try:
        data = member.handout(name, only_own=True) if (member := joined()) else None
    except NotInClass:
        data = None
    except (HubError, NewerFormat):
        if os.path.exists(known):
            raise
        return None
    if bool(data) != os.path.exists(known):
        with suppress(OSError):
            if data:
                save(known, _OwnExercise())
            else:
                known.unlink()
    return data


def in_a_class() -> bool:
    """It reads nothing, so it cannot fail."""
    return ADDRESS_VARIABLE in os.environ or os.path.exists(_file())


def membership() -> Membership:
    if found := joined():
        return found
    raise HubError(
        "you are in no class here. Work on your class's hub, or run: hetero-lab class join ADDRESS"
    )


def join(address: str, token: str) -> History:
    """`address` is that of any page of the hub. Nothing is kept unless the token works."""
    try:
        parts = urlsplit(address.strip() if "://" in address else f"https://{address.strip()}")
    except ValueError:
        raise HubError(f"{address!r} is not a web address.") from None
    if parts.scheme != "https" and parts.hostname not in ("localhost", "127.0.0.1", "::1"):
        raise HubError("the hub's address must start with https://, or your token could be read on the way.")
    if not (token := token.strip()).isascii() or not token.isalnum():
        raise HubError("that is not a token. Make one on the hub, under File > Hub Control Panel > Token.")
    base = f"{parts.path}/"
    for page in ("/hub/", "/user/", "/services/"):
        base = base.partition(page)[0]
    member = Membership(
        address=f"{parts.scheme}://{parts.netloc}{base.rstrip('/')}/services/classroom/", token=token
    )
    history = member.history()
    try:
        save(_file(), member)
    except OSError as error:
        raise HubError(f"cannot write {_file()}: {error.strerror}.") from None
    return history
