"""Grades as plain CSV, or filled into the teacher's own Canvas or Moodle file."""

import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from hetero_lab.classroom import grade_columns
from hetero_lab.classroom.editing import Editor
from hetero_lab.classroom.folder import ClassError
from hetero_lab.classroom.roster import ROUNDED, id_key, login_of
from hetero_lab.classroom.sheets import FileSettings, Spreadsheet, plain, read_sheet, tidy
from hetero_lab.classroom.standings import Standings, figure
from hetero_lab.classroom.tables import Assignment, Person
from hetero_lab.views.grades.spreadsheet import spreadsheet_text
from hetero_lab.views.text import count

_NUMBER = re.compile(r"(-?(?:\d{1,3}(?:[.,' ]\d{3})+(?=[.,])|\d*))(?:([.,])(\d{1,2}|\d{4,}))?")
"""Three digits after a lone mark could be thousands or thousandths, and are neither here."""
_NO_GRADE = ("", "-")


@dataclass(frozen=True)
class Filled:
    data: bytes
    notes: list[str]
    """What the teacher should know before importing it."""


def plain_csv(standings: Standings, assignments: Sequence[Assignment]) -> bytes:
    header = ["login", "name", "id", "email", "section"]
    for assignment in assignments:
        header += [*(f"{assignment.name}/{task.exercise}" for task in assignment.tasks), assignment.name]
    rows = [[*header, "ungraded"]]
    for student in standings.students:
        row = [student.login, student.name, student.student_id, student.email, student.section]
        ungraded = 0
        for assignment in assignments:
            own = standings.of(student, assignment)
            points = (*(standing.points for standing in own), standings.total(student, assignment))
            row += ["" if it is None else figure(it) for it in points]
            ungraded += sum(standing.unsettled for standing in own)
        rows.append([*map(spreadsheet_text, row), str(ungraded)])
    csv.writer(table := io.StringIO()).writerows(rows)
    return table.getvalue().encode("utf-8-sig")


def _without_strangers(
    sheet: Spreadsheet, rows: dict[int, dict[str, str]], matched: dict[int, Person], notes: list[str]
) -> dict[int, Person]:
    """Where the file's IDs are of the class's kind, a row with another ID is someone else's."""
    agrees = {
        index: theirs == ours
        for index, person in matched.items()
        if (theirs := id_key(rows[index]["student_id"]))
        and (ours := id_key(person.student_id))
        and not ROUNDED.fullmatch(theirs)
    }
    strangers = [index for index, same in agrees.items() if not same] if any(agrees.values()) else []
    for index in strangers:
        notes.append(
            f"{sheet.place(index)} is left as it was: its ID is {rows[index]['student_id']}, "
            f"but that of {matched[index].login} is {matched[index].student_id}."
        )
    return {index: person for index, person in matched.items() if index not in strangers}


def _matches(sheet: Spreadsheet, people: Sequence[Person], notes: list[str]) -> dict[int, Person]:
    logins = {person.login: person for person in people}
    ids = {id_key(person.student_id): person for person in people if id_key(person.student_id)}
    emails = defaultdict(list)
    for person in people:
        emails[person.email.lower()].append(person)
    # Canvas's own number for someone could be anyone's student number.
    canvas_s_own = sheet.canvas and sheet.columns.get("student_id") == sheet.keys.index("id")
    matched, rows = {}, dict(sheet.people())
    for index, fields in rows.items():
        candidates = (
            logins.get(login_of(sheet, fields)[1]),
            None if canvas_s_own and fields["login"] else ids.get(id_key(fields["student_id"])),
        )
        found = list(dict.fromkeys(filter(None, candidates)))
        # An address that several share says nothing against a login or an ID that is one of theirs.
        if fields["email"] and not set(found) & set(sharing := emails[fields["email"].lower()]):
            found += sharing
        if len(found) > 1:
            raise ClassError(f"{sheet.place(index)}: this could be {found[0].login} or {found[1].login}.")
        if found:
            matched[index] = found[0]
        else:
            who = fields["name"] or login_of(sheet, fields)[1]
            notes.append(f"{sheet.place(index)}: {who} is not in the class, and is left as it was.")
    if not matched:
        raise ClassError(f"no row of {sheet.what} has the login, ID or email of anyone in the class.")
    if not canvas_s_own:
        matched = _without_strangers(sheet, rows, matched, notes)
    first: dict[Person, int] = {}
    for index, person in matched.items():
        earlier = first.setdefault(person, index)
        if any(
            len({plain(rows[n][it]) for n in (earlier, index)} - {""}) > 1
            for it in ("name", "login", "email")
        ):
            raise ClassError(
                f"{sheet.place(index)}: this and row {earlier + 1} are different people, "
                f"but both match {person.login}. Mend the ID or email that they share."
            )
    return {index: person for index, person in matched.items() if not person.staff}


def _number(text: str) -> float | None:
    if not (match := _NUMBER.fullmatch(text)) or not text.strip("-"):
        return None
    return float(f"{re.sub(r'[^-0-9]', '', match[1])}.{match[3] or 0}")


def _maximum(sheet: Spreadsheet, index: int, column: int) -> float:
    if (most := _number(text := sheet.cell(index, column))) is None or most < 0:
        raise ClassError(f"{sheet.place(index)}: write the most points as a plain number, not {text!r}.")
    return most


def _decimal_mark(cells: Iterable[str]) -> str:
    """The one that most of their numbers have, if any."""
    marks = Counter(match[2] for cell in cells if (match := _NUMBER.fullmatch(cell.strip())) and match[2])
    return max(marks, key=marks.__getitem__, default="")


class _Filling:
    """The teacher's file, while it is being changed."""

    def __init__(self, sheet: Spreadsheet, standings: Standings, replace: bool) -> None:
        self.editor, self.notes = Editor(sheet), list(filter(None, [sheet.encoding_note()]))
        self._sheet, self._standings, self._replace = sheet, standings, replace
        self._matched = _matches(sheet, standings.people, self.notes)
        self._possible = grade_columns.points_possible(sheet)
        self.worksheet = grade_columns.worksheet_columns(sheet)
        self._taken: dict[int | str, Assignment] = {}
        """By column, or by heading if the column is new."""
        self._mark = _decimal_mark(cell for row in sheet.rows[sheet.header + 1 :] for cell in row)
        present = {person.login for person in self._matched.values()}
        if absent := [student.login for student in standings.students if student.login not in present]:
            self.notes.append(f"{sheet.what} has no row for {', '.join(absent)}.")

    def _claim(self, column: int | str, assignment: Assignment) -> None:
        if (other := self._taken.setdefault(column, assignment)) is not assignment:
            raise ClassError(
                f"{other.name} and {assignment.name} would go into one column of {self._sheet.what}. "
                "Export them one by one with --into, or give them different titles."
            )

    def _add_column(self, assignment: Assignment) -> int:
        sheet, title = self._sheet, assignment.title
        self._claim(title, assignment)
        if title in map(tidy, sheet.headings) or (sheet.canvas and grade_columns.CANVAS_TOTAL.search(title)):
            raise ClassError(
                f"in {sheet.what}, a column called {title!r} is not one of grades. Name another with --into, "
                f"or give {assignment.name} another title."
            )
        column = self.editor.add_column(grade_columns.place_for_new(sheet))
        self.editor.put(sheet.header, column, spreadsheet_text(title))
        if self._possible:
            self.editor.put(self._possible, column, figure(assignment.points))
        note = f"{sheet.what} had no column for {title}, so one is added, out of {assignment.points}."
        if similar := " or ".join(map(repr, grade_columns.similar(sheet, assignment))):
            note += f" If you meant {similar}, name it with --into."
        self.notes.append(note)
        return column

    def _place(self, assignment: Assignment, into: str | None) -> tuple[int, float]:
        """Its column, and what that is out of. Moodle's worksheet says that in each row."""
        sheet, possible = self._sheet, self._possible
        if into:
            column = grade_columns.column_called(sheet, into)
        elif self.worksheet:
            column = self.worksheet[0]
        elif (found := grade_columns.column_of(sheet, assignment)) is not None:
            column = found
        else:
            return self._add_column(assignment), assignment.points
        self._claim(column, assignment)
        chosen = f"{assignment.title} goes into the column {sheet.heading(column)}"
        if self.worksheet:
            self.notes.append(f"{chosen}, out of its {sheet.heading(self.worksheet[1])}.")
            return column, assignment.points
        if possible and sheet.cell(possible, column) and (most := _maximum(sheet, possible, column)):
            self.notes.append(f"{chosen}, out of {figure(most)}.")
            return column, most
        self.notes.append(
            f"{chosen}. The file does not say what that is out of. Here it is {assignment.points}."
        )
        return column, assignment.points

    def fill(self, assignment: Assignment, into: str | None) -> None:
        sheet, (column, most) = self._sheet, self._place(assignment, into)
        mark = _decimal_mark(sheet.cell(index, column) for index in range(sheet.header + 1, len(sheet.rows)))
        mark, written, zeros = mark or self._mark or ("," if sheet.delimiter == ";" else "."), 0, 0
        told: dict[str, list[str]] = defaultdict(list)
        for index, person in self._matched.items():
            own, total = self._standings.of(person, assignment), self._standings.total(person, assignment)
            missing = not total and any(not it.in_time and not it.override for it in own)
            if any(standing.unsettled for standing in own):
                told["Left as they were, since their work is still ungraded"].append(person.login)
                continue
            if total is None or (missing and not person.active):
                continue
            out_of = _maximum(sheet, index, self.worksheet[1]) if self.worksheet else most
            points = figure(total * out_of / assignment.points)
            old, new = sheet.cell(index, column), points.replace(".", mark)
            if old not in _NO_GRADE:
                if (number := _number(old)) is not None and figure(number) == points:
                    continue
                why, replaced = self._verdict(number, missing)
                told[why].append(f"{person.login} ({old} in the file, {new} here)")
                if not replaced:
                    continue
            self.editor.put(index, column, new)
            written, zeros = written + 1, zeros + missing
        of_them = f", with 0 for missing work in {zeros}" * bool(zeros)
        self.notes.append(f"{assignment.title}: {count(written, 'grade')} written{of_them}.")
        self.notes += [f"{assignment.title}. {why}: {'; '.join(whom)}." for why, whom in told.items()]

    def _verdict(self, old: float | None, missing: bool) -> tuple[str, bool]:
        """What becomes of a cell that holds something else, and whether it is replaced."""
        if old is None:
            return "Kept, since a mark such as EX is never replaced", False
        if missing:
            return "Kept, since a 0 for missing work never replaces a grade", False
        if self._replace:
            return "Replaced", True
        return "Kept, though they differ. --replace would replace them", False

    def disarm_names(self) -> None:
        """Students write their own names and online texts, and neither system imports those."""
        sheet = self._sheet
        columns = [sheet.columns[it] for it in ("name", "first", "last") if it in sheet.columns]
        columns += [column for column, key in enumerate(sheet.keys) if key == "onlinetext"]
        for index, _ in sheet.people():
            for column in columns:
                if (cell := sheet.cell(index, column)) != "-" and spreadsheet_text(cell)[:1] != cell[:1]:
                    self.editor.put(index, column, f"'{sheet.rows[index][column]}")
                    self.notes.append(
                        f"{sheet.place(index)}: the text under {sheet.heading(column)} gets an apostrophe, "
                        "or a spreadsheet would run it as a formula."
                    )


def fill(
    standings: Standings,
    assignments: Sequence[Assignment],
    data: bytes,
    what: str,
    reading: FileSettings | None = None,
    into: str | None = None,
    replace: bool = False,
) -> Filled:
    """`into` names the column. Without `replace`, only cells that hold no grade are written."""
    filling = _Filling(read_sheet(data, what, reading), standings, replace)
    if len(assignments) != 1 and (into or filling.worksheet):
        one = f"{into!r} is the column" if into else f"{what} is the grading worksheet"
        raise ClassError(f"{one} of one assignment. Say which.")
    for assignment in assignments:
        filling.fill(assignment, into)
    filling.disarm_names()
    return Filled(filling.editor.saved_like(data), filling.notes)
