"""Which column of a teacher's gradebook is an assignment's, and where a new one goes."""

import re
import unicodedata
from difflib import get_close_matches

from hetero_lab.classroom.folder import ClassError
from hetero_lab.classroom.sheets import Spreadsheet, known, plain, tidy
from hetero_lab.classroom.tables import Assignment

# Canvas has "Lab 1 (4711)". Its importer skips every heading that holds the name of one of its totals.
_CANVAS = re.compile(r"(.*?) ?\(\d+\)")
CANVAS_TOTAL = re.compile(r"(Current|Final) (Score|Points|Grade)|Override (Score|Grade)")
# Moodle has "Assignment: Lab 1 (Real)", or "Lab 1 (Real)" for an item that was added by hand.
_NOT_POINTS = "percent|porcent|pourcent|pro[cz]ent|процент|letter|lettre|letra|feedback"
_MOODLE = re.compile(
    r"(?:assignment|external tool|aufgabe|devoir|tarea|tarefa|compito|opdracht|zadanie|задание|作业|課題)"
    rf" ?: ?(.*?) ?\((?!{_NOT_POINTS}|note)[^()]*\)"
    r"|(.*?) ?\((?:real|reale|punkte|brut)\)"
)
_MOODLE_DISPLAY = re.compile(rf".*\((?:{_NOT_POINTS})\w*\)")
_WORKSHEET = known("worksheet")


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", tidy(text)).casefold()


def _words(text: str) -> list[str]:
    """`lab-1` is "Lab 1", but "Lab 1.1" is not "Lab 11", and "Lab 1+" is neither."""
    return re.findall(r"\d+(?:[.,]\d+)*|[^\W\d_]+|[^\w\s:-]", text)


def _names(sheet: Spreadsheet, heading: str) -> set[str]:
    """The heading, and what is left of it without what Canvas or Moodle adds."""
    match = (_CANVAS if sheet.canvas else _MOODLE).fullmatch(heading := _folded(heading))
    return {heading, *filter(None, match.groups() if match else ())}


def points_possible(sheet: Spreadsheet) -> int | None:
    """Canvas's row of numbers that is nobody's. Its label depends on the teacher's language."""
    if not sheet.canvas:
        return None
    first_person, identity = next((index for index, _ in sheet.people()), 0), sheet.keys.index("id")
    for index in range(sheet.header + 1, first_person):
        numbers = (re.fullmatch(r"[\d.,]+", tidy(cell)) for cell in sheet.rows[index])
        if not sheet.cell(index, identity) and (
            any(numbers) or "pointspossible" in map(plain, sheet.rows[index])
        ):
            return index
    return None


def worksheet_columns(sheet: Spreadsheet) -> tuple[int, int] | None:
    """The grade's and the maximum's, if this is Moodle's grading worksheet of one assignment."""
    # The grade is the nearest before the maximum, since a teacher may add a Note.
    found: dict[str, int] = {}
    for column, key in enumerate(sheet.keys):
        for name, words in _WORKSHEET.items():
            if key in words and not {name, "maximum"} <= found.keys():
                found[name] = column
    if {"grade", "maximum"} <= found.keys():
        return found["grade"], found["maximum"]
    participants = (re.fullmatch(r"\D+\d+", sheet.cell(index, 0)) for index, _ in sheet.people())
    if "grade" in found and found.get("scale") == found["grade"] + 1 and all(participants):
        raise ClassError(
            f"{sheet.what} is the worksheet of an assignment graded on a scale, which takes no points. "
            "In Moodle, set its grade's type to Point, and download the worksheet again."
        )
    return None


def _open_columns(sheet: Spreadsheet) -> dict[int, str]:
    """Those that may hold an assignment's grades. Canvas's notes have neither an id nor points."""
    possible = points_possible(sheet)
    return {
        column: heading
        for column, heading in enumerate(sheet.headings)
        if column not in sheet.columns.values()
        and not (sheet.canvas and CANVAS_TOTAL.search(heading))
        and not _MOODLE_DISPLAY.fullmatch(_folded(heading))
        and not (
            possible
            and not _CANVAS.fullmatch(_folded(heading))
            and not sheet.cell(possible, column)[:1].isdigit()
        )
    }


def _only(sheet: Spreadsheet, found: list[int], name: str) -> int:
    if found[1:]:
        both = " and ".join(repr(sheet.headings[column]) for column in found)
        raise ClassError(
            f"{sheet.what} has the columns {both} for {name}. Delete all but one, or name one with --into."
        )
    return found[0]


def column_of(sheet: Spreadsheet, assignment: Assignment) -> int | None:
    """By its title to the letter, then by its title's words, then by its name to the letter."""
    names = {column: _names(sheet, heading) for column, heading in _open_columns(sheet).items()}
    title = _folded(assignment.title)
    for found in (
        [column for column, own in names.items() if title in own],
        [column for column, own in names.items() if _words(title) and _words(title) in map(_words, own)],
        [column for column, own in names.items() if _folded(assignment.name) in own],
    ):
        if found:
            return _only(sheet, found, assignment.name)
    return None


def column_called(sheet: Spreadsheet, name: str) -> int:
    columns = _open_columns(sheet)
    whole = [column for column, heading in columns.items() if _folded(heading) == _folded(name)]
    if found := whole or [column for column, it in columns.items() if _folded(name) in _names(sheet, it)]:
        return _only(sheet, found, repr(name))
    others = ", ".join(repr(tidy(it)) for it in columns.values()) or "none"
    raise ClassError(f"{sheet.what} has no column of grades called {name!r}. It has: {others}.")


def similar(sheet: Spreadsheet, assignment: Assignment) -> list[str]:
    """Headings that the teacher may have meant."""
    columns = _open_columns(sheet).values()
    bare = {plain(name): tidy(heading) for heading in columns for name in _names(sheet, heading)}
    title = plain(assignment.title)
    near = [*get_close_matches(title, bare, cutoff=0.75), *(it for it in bare if title and title in it)]
    return list(dict.fromkeys(bare[it] for it in near))[:3]


def place_for_new(sheet: Spreadsheet) -> int:
    """Before Canvas's totals. It drops what stands before its last column of notes, read-only or not."""
    column = len(sheet.headings)
    while sheet.canvas and (CANVAS_TOTAL.search(last := sheet.headings[column - 1]) or not last.strip()):
        column -= 1
    return column
