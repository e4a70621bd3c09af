"""From a class list to people, and what loading it changes."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from hetero_lab.classroom.folder import ClassError
from hetero_lab.classroom.sheets import Spreadsheet, known, plain, tidy
from hetero_lab.classroom.tables import Person

MAX_PEOPLE = 5000
ROUNDED = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d+")
"""What a spreadsheet makes of a long number."""

_ROLES = {word: role for role, words in known("roles").items() for word in words}
_RANKS = ["teacher", "assistant", "student", "", "none"]
"""Of someone's several roles, the earlier here holds."""
_NO_DECIMALS = re.compile(r"[.,]0$")
_TOTAL = re.compile(r"(?:totals?|average|gesamt|summe|razem|итого|всего|合计|总计)(?:\W*|\W+\d.*)")


@dataclass(frozen=True)
class RosterEntry:
    place: str
    login: str
    name: str
    student_id: str = ""
    email: str = ""
    section: str = ""
    role: str = ""
    """Empty leaves it as it is, and makes a newcomer a student."""


@dataclass(frozen=True)
class Changes:
    joined: list[str] = field(default_factory=list)
    returned: list[str] = field(default_factory=list)
    left: list[str] = field(default_factory=list)
    roles: list[str] = field(default_factory=list)
    """In words, each role that is not what it was, or that makes a newcomer one of the staff."""
    details: list[str] = field(default_factory=list)
    """In words, each name or email that replaces another."""


def checked_login(text: str, place: str) -> str:
    """In small letters, as JupyterHub has it."""
    if not re.fullmatch(r"\w[\w.@+'-]{0,99}", login := tidy(text).lower()):
        raise ClassError(
            f"{place}: {text!r} cannot be a login. Use letters, digits and . _ - @ with no spaces."
        )
    return login


def id_key(student_id: str) -> str:
    """A spreadsheet drops leading zeros, and may add decimals."""
    return _NO_DECIMALS.sub("", unicodedata.normalize("NFKC", student_id).casefold()).lstrip("0")


def login_of(sheet: Spreadsheet, fields: dict[str, str]) -> tuple[str, str]:
    """The field that this file's logins come from, and this row's."""
    source = next((it for it in ("login", "email", "student_id") if it in sheet.columns), "name")
    if source == "name":
        return source, ".".join(filter(None, map(plain, fields["name"].split())))
    return source, fields[source].lower()


def _role(cell: str) -> str | None:
    """None if it is unknown. Moodle lists all of someone's roles in one cell."""
    words = [plain(cell)] if plain(cell) in _ROLES else filter(None, map(plain, re.split(r"[,;|&]", cell)))
    roles = [_ROLES.get(word) for word in words]
    return None if None in roles else min(filter(None, roles), key=_RANKS.index, default="")


def _refuse_unread_roles(sheet: Spreadsheet) -> None:
    """Only the teacher can say that a column gives people the staff's rights."""
    if "role" in sheet.columns or "role" in sheet.reading.headings:
        return
    rows = [index for index, _ in sheet.people()]
    for column in sheet.unused:
        roles = {index: _role(cell) for index in rows if (cell := sheet.cell(index, column))}
        staff = [index for index, role in roles.items() if role in ("teacher", "assistant")]
        if staff and ("student" in roles.values() or None not in roles.values()):
            heading = sheet.heading(column)
            raise ClassError(
                f"{sheet.place(staff[0])}: {heading} says {sheet.cell(staff[0], column)!r}. "
                f"If it holds roles, add --column role={heading}. "
                "If everyone is a student, add --column role= with nothing after it."
            )


def notes_on(sheet: Spreadsheet) -> list[str]:
    """What the teacher should know of how a roster was read."""
    notes = [sheet.encoding_note()]
    if unused := ", ".join(map(sheet.heading, sheet.unused)):
        notes.append(f"Columns of {sheet.what} that were not used: {unused}.")
    if lost := [it["name"] for _, it in sheet.people() if re.search("[?\ufffd]", it["name"])]:
        notes.append(
            f"Some names in {sheet.what} lost letters when it was saved: {'; '.join(lost)}. "
            "Save the original again as CSV UTF-8."
        )
    for index, fields in sheet.people():
        if _role(fields["role"]) == "none":
            who = fields["name"] or login_of(sheet, fields)[1]
            notes.append(f"{sheet.place(index)} is left out: {who} has the role {fields['role']!r}.")
    return list(filter(None, notes))


def read_roster(sheet: Spreadsheet) -> list[RosterEntry]:
    _refuse_unread_roles(sheet)
    entries: dict[str, RosterEntry] = {}
    ids: dict[str, RosterEntry] = {}
    for index, fields in sheet.people():
        place, (source, login) = sheet.place(index), login_of(sheet, fields)
        if (role := _role(fields["role"])) is None:
            raise ClassError(f"{place}: the role {fields['role']!r} is not student, assistant or teacher.")
        if role == "none":
            continue
        if not login:
            column = tidy(sheet.headings[sheet.columns.get(source, 0)])
            raise ClassError(
                f"{place}: the cell under {column!r} is empty, and logins come from that column. "
                "Fill it in, or take the row out."
            )
        for what, number in (("ID", fields["student_id"]), ("login", fields["login"])):
            if ROUNDED.fullmatch(number):
                raise ClassError(
                    f"{place}: a spreadsheet has rounded the {what} to {number}. Export it again."
                )
        if _TOTAL.fullmatch(login):
            raise ClassError(f"{place}: {login!r} looks like a total, not a person. Take the row out.")
        login = checked_login(login, place)
        entry = RosterEntry(place, **fields | {"login": login, "name": fields["name"] or login, "role": role})
        first = entries.setdefault(login, entry)
        # One student in two sections has two rows, but two rows with only a name may be two people.
        same = (first.name, first.student_id, first.email) == (entry.name, entry.student_id, entry.email)
        if first is not entry and (not same or source == "name"):
            raise ClassError(
                f"{place}: {entry.name} has the login {login!r}, and so has {first.name} ({first.place}). "
                "Give each their own, in a column called login."
            )
        entries[login] = replace(first, role=min(first.role, role, key=_RANKS.index))
        if (key := id_key(entry.student_id)) and (other := ids.setdefault(key, entry)).login != login:
            raise ClassError(f"{place}: {entry.name} has the same ID as {other.name} ({other.place}).")
        if len(entries) > MAX_PEOPLE:
            raise ClassError(f"{sheet.what} has more than {MAX_PEOPLE:,} people, which is the limit.")
    if not entries:
        raise ClassError(f"{sheet.what} has a header, but nobody under it.")
    return list(entries.values())


def _name_key(name: str) -> tuple[str, ...]:
    """The same for Ann Lee and Lee, Ann."""
    return tuple(sorted(map(plain, name.replace(",", " ").split())))


def _namesake(entry: RosterEntry, leaving: Sequence[Person]) -> Person | None:
    """Of those who leave and have the entry's name, one whom no ID or email tells apart."""
    return next(
        (it for it in leaving if not (it.student_id and entry.student_id) and not (it.email and entry.email)),
        None,
    )


def _update(person: Person, entry: RosterEntry) -> list[str]:
    """An empty cell changes nothing, nor does an ID that has lost its zeros. Gives what was replaced."""
    name = "" if entry.name == entry.login else entry.name
    replaced = [
        f"{entry.login} is now {new}, not {old}"
        for old, new in ((person.name, name), (person.email, entry.email))
        if old and new and old not in (new, entry.login)
    ]
    known_id = person.student_id or ""
    kept = _NO_DECIMALS.sub("", entry.student_id) in ("", known_id.lstrip("0"))
    person.student_id = known_id if kept else entry.student_id
    person.name = name or person.name
    person.email, person.section = entry.email or person.email or "", entry.section or person.section or ""
    return replaced


def enrol(session: Session, entries: Sequence[RosterEntry], whole: bool) -> Changes:
    """If the list is the `whole` class, students who are not on it leave. Nobody is ever deleted."""
    people = {person.login: person for person in session.scalars(select(Person))}
    by_id = {id_key(person.student_id): person for person in people.values() if id_key(person.student_id)}
    listed = {entry.login for entry in entries}
    unlisted = {it.email.lower(): it for it in people.values() if it.email and it.login not in listed}
    leaving = [
        it for it in people.values() if whole and it.active and not it.staff and it.login not in listed
    ]
    by_name = defaultdict(list)
    for leaver in leaving:
        by_name[_name_key(leaver.name)].append(leaver)
    changes = Changes()
    for entry in entries:
        person, key = people.get(entry.login), id_key(entry.student_id)
        for detail, holder in (
            (f"the ID {entry.student_id}", by_id.get(key)),
            (entry.email, None if person else unlisted.get(entry.email.lower())),
        ):
            if holder and holder is not person:
                raise ClassError(
                    f"{entry.place}: {detail} already has the login {holder.login!r}, and {entry.login!r} "
                    "would part them from their work. Use the old one, in a column called login."
                )
        if not person and (namesake := _namesake(entry, by_name[_name_key(entry.name)])):
            raise ClassError(
                f"{entry.place}: {entry.name} already has the login {namesake.login!r}, and {entry.login!r} "
                "would part them from their work. Use the old one, in a column called login. "
                "If this is someone else, load the list with --add first."
            )
        if person and key and id_key(person.student_id) not in ("", key):
            raise ClassError(
                f"{entry.place}: {entry.login!r} belongs to {person.name}, with the ID {person.student_id}, "
                f"not {entry.student_id}. For the same person, empty that cell. Or use another login."
            )
        if person and person.staff and whole and not entry.role and person.name == person.login != entry.name:
            raise ClassError(
                f"{entry.place}: {entry.login!r} is the login of a {person.role}. "
                "Take the row out, or say which they are in a column called role."
            )
        if person is None:
            session.add(person := Person(login=entry.login, name=entry.name))
            people[entry.login] = person
            changes.joined.append(entry.login)
        elif not person.active:
            changes.returned.append(entry.login)
        if entry.role not in ("", person.role or "student"):
            changes.roles.append(
                f"{entry.login} is now {entry.role}" + f", not {person.role}" * bool(person.role)
            )
        person.active, person.role = True, entry.role or person.role or "student"
        changes.details.extend(_update(person, entry))
    for person in leaving:
        person.active = False
        changes.left.append(person.login)
    return changes
