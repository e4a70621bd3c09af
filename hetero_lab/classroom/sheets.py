"""A table of people, as a teacher, Canvas or Moodle saves it."""

import csv
import io
import re
import tomllib
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib.resources import files

from hetero_lab.classroom.folder import ClassError
from hetero_lab.core.text import Decoded, NotText, decode

MAX_BYTES = 8 << 20
_NAMES_SHOWN = 60
_NO_VALUE = ("", "na", "none", "null", "nan", "tbd", "unknown", "nogroups")
"""What stands in a cell for want of an ID, an email or a section, as `plain` spells it."""
_WRAPPED = re.compile(r"""="(.*)"|'(.*)|mailto:(.*)|[^<>]*<([^<>@]+@[^<>]+)>""")
"""How spreadsheets keep an ID's zeros, and how mail programs copy an address."""


def plain(text: str) -> str:
    """Without case, accents, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))


def tidy(cell: str) -> str:
    """On one line, without invisible characters. A joiner stays where Persian or Hindi spells with it."""
    cell = re.sub(r"(?<![^\x00-\x7f])[\u200c\u200d]|[\u200c\u200d](?![^\x00-\x7f])", "", cell)
    visible = (it for it in cell if it.isspace() or it.isprintable() or it in "\u200c\u200d")
    return unicodedata.normalize("NFC", " ".join("".join(visible).split()))


def known(table: str) -> dict[str, list[str]]:
    """A table of headings.toml, as `plain` spells them."""
    lists = tomllib.loads((files("hetero_lab.classroom") / "headings.toml").read_text("utf-8"))[table]
    return {name: list(map(plain, words.split(","))) for name, words in lists.items()}


_KEYS = known("columns")
_HEADINGS = {word for words in _KEYS.values() for word in words}


def _value(field: str, cell: str) -> str:
    """What a cell means by a login, an ID, an email or a section."""
    if field in ("login", "student_id", "email"):
        cell = unicodedata.normalize("NFKC", cell)  # East Asian keyboards type wide letters and digits
        if match := _WRAPPED.fullmatch(cell):
            cell = "".join(filter(None, match.groups()))
    return "" if field in ("student_id", "email", "section") and plain(cell) in _NO_VALUE else cell


@dataclass(frozen=True)
class FileSettings:
    """What the teacher says of a file. The rest is found out."""

    encoding: str | None = None
    headings: Mapping[str, str] = field(default_factory=dict)
    """By field. An empty one says that the file has no such column."""


@dataclass(frozen=True)
class Spreadsheet:
    what: str
    rows: list[list[str]]
    """All of them, as they were."""
    lines: list[str]
    """Each row's text, with its quotation marks and its line end."""
    delimiter: str
    header: int
    columns: dict[str, int]
    encoding: str
    regional: bool
    reading: FileSettings

    @property
    def headings(self) -> list[str]:
        return self.rows[self.header]

    @property
    def keys(self) -> list[str]:
        return list(map(plain, self.headings))

    @property
    def canvas(self) -> bool:
        return "id" in self.keys and bool({"sisloginid", "sisuserid"} & set(self.keys))

    @property
    def unused(self) -> list[int]:
        """The columns that give no field, without those that are empty from top to bottom."""
        rows = self.rows[self.header :]
        filled = {column for row in rows for column, cell in enumerate(row) if cell.strip()}
        return sorted(filled & (set(range(len(self.headings))) - set(self.columns.values())))

    def heading(self, column: int) -> str:
        return repr(tidy(self.headings[column])) if tidy(self.headings[column]) else f"column {column + 1}"

    def encoding_note(self) -> str:
        """What a teacher needs to judge the encoding by, if there is any doubt."""
        if not self.regional:
            return ""
        people = (fields["name"] for _, fields in self.people())
        cells = (tidy(cell) for row in self.rows for cell in row)
        odd = [it for it in people if not it.isascii()] or [it for it in cells if not it.isascii()]
        odd = list(dict.fromkeys(odd))
        shown = "; ".join(odd[:_NAMES_SHOWN]) + ("; …" if odd[_NAMES_SHOWN:] else "")
        guess = "" if self.reading.encoding else ", which is a guess"
        return (
            f"{self.what} was read as {self.encoding}{guess}. That gives: {shown}. "
            "If that is misspelt, save it as UTF-8 or name its encoding, as in --encoding cp1252."
        )

    def cell(self, index: int, column: int | None) -> str:
        row = self.rows[index]
        return tidy(row[column]) if column is not None and 0 <= column < len(row) else ""

    def place(self, index: int) -> str:
        return f"{self.what}, row {index + 1}"

    def _is_header(self, index: int) -> bool:
        """Lists that were pasted together repeat it. A role such as Student is a heading too."""
        if _columns(self.rows[index], self.reading) == self.columns:
            return True
        cells = {plain(self.cell(index, column)) for name, column in self.columns.items() if name != "role"}
        if len(cells - {""}) > 1 and cells <= {"", *_HEADINGS, *map(plain, self.reading.headings.values())}:
            raise ClassError(
                f"{self.place(index)}: this is a second header, with other columns than the first. "
                "Make one table of the two, or give each a file of its own."
            )
        return False

    def people(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Each person's row and fields."""
        canvas_id = self.keys.index("id") if self.canvas else None
        for index in range(self.header + 1, len(self.rows)):
            fields = {name: self.cell(index, self.columns.get(name)) for name in _KEYS}
            if not any(fields.values()) or self._is_header(index):
                continue
            fields = {name: _value(name, cell) for name, cell in fields.items()}
            # Alone, "Nom" or "Nombre" is a whole name. Beside one half of a name, it is the other half.
            first, last, name = fields.pop("first"), fields.pop("last"), fields["name"]
            if "first" in self.columns or "last" in self.columns:
                halves = (
                    first if "first" in self.columns else name,
                    last if "last" in self.columns else name,
                )
                whole = first in name and last in name and name not in (first, last)
                fields["name"] = name if name and whole else " ".join(filter(None, halves))
            if canvas_id is not None:
                points_possible = not self.cell(index, canvas_id) and not fields["login"]
                made_up = re.fullmatch(r"[0-9a-f]{40}", fields["login"].lower())
                tester = plain(fields["name"]) in ("studenttest", "teststudent") and not fields["student_id"]
                if points_possible or made_up or tester:
                    continue
            if any(map(tidy, self.rows[index][len(self.headings) :])):
                raise ClassError(
                    f"{self.place(index)}: it has more cells than the header. "
                    f"Put quotation marks around a cell that holds {self.delimiter!r}."
                )
            yield index, fields


def _columns(row: list[str], reading: FileSettings) -> dict[str, int]:
    keys = [plain(cell) for cell in row]
    named = {
        name: keys.index(key) for name, it in reading.headings.items() if it and (key := plain(it)) in keys
    }
    # An email or an ID may serve as the login too.
    taken = {keys[column] for name, column in named.items() if name != "login"}
    settled = {*reading.headings, *(("first", "last") if "name" in named else ())}
    return named | {
        name: keys.index(found[0])
        for name, words in _KEYS.items()
        if name not in settled and (found := [key for key in words if key in keys and key not in taken])
    }


def _rows(text: str, delimiter: str) -> tuple[list[list[str]], list[str]]:
    lines = io.StringIO(text, newline="").readlines()
    reader, rows, texts, start = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), [], [], 0
    for row in reader:
        rows.append(row)
        texts.append("".join(lines[start : reader.line_num]))
        start = reader.line_num
    return rows, texts


def _decoded(data: bytes, what: str, encoding: str | None) -> Decoded:
    if len(data) > MAX_BYTES:
        raise ClassError(f"{what} is larger than {MAX_BYTES >> 20} MiB, which is the limit.")
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise ClassError(f"{what} is a spreadsheet's own file. Save it as CSV.")
    try:
        return decode(data, encoding)
    except NotText as error:
        raise ClassError(f"{what} {error}. Save it as CSV in UTF-8, or name its encoding.") from None


def _with_header(decoded: Decoded, what: str, reading: FileSettings) -> Spreadsheet:
    found = []
    for delimiter in ",;\t|":
        with suppress(csv.Error):
            rows, lines = _rows(decoded.text, delimiter)
            whole = Spreadsheet(
                what, rows, lines, delimiter, 0, {}, decoded.encoding, decoded.regional, reading
            )
            found += [
                replace(whole, header=n, columns=_columns(it, reading)) for n, it in enumerate(rows[:20])
            ]
    sheet = max(found, key=lambda it: len(it.columns), default=None)
    read_as = f" It was read as {decoded.encoding}, which --encoding can change." * decoded.regional
    if (
        sheet
        and not sheet.columns
        and any(_columns(re.split("[,;]", it.headings[0]), reading) for it in found if it.headings)
    ):
        raise ClassError(
            f"{what} has each row in one cell. "
            "In the spreadsheet, split it with Data > Text to Columns, and save it again."
        )
    for name, heading in reading.headings.items():
        if heading and not (sheet and name in sheet.columns):
            raise ClassError(f"{what} has no column called {heading!r}.{read_as}")
    if sheet is None or not sheet.columns.keys() - {"section", "role"}:
        raise ClassError(
            f"{what} has no header row that names a column of logins, emails, IDs or names. Add one, such as "
            f"login,name,email, or say what yours are called, as in --column login=Account.{read_as}"
        )
    return sheet


def read_sheet(data: bytes, what: str, reading: FileSettings | None = None) -> Spreadsheet:
    reading = reading or FileSettings()
    sheet = _with_header(_decoded(data, what, reading.encoding), what, reading)
    keys = sheet.keys
    for column in sheet.columns.values():
        if keys.count(keys[column]) > 1:
            raise ClassError(
                f"{sheet.place(sheet.header)}: two columns are called {sheet.headings[column]!r}."
            )
        for index, row in enumerate(sheet.rows[sheet.header :], sheet.header):
            if any("\n" in cell.strip() and sheet.delimiter in cell for cell in row[column : column + 1]):
                raise ClassError(f"{sheet.place(index)}: a quotation mark is not closed.")
    return sheet
