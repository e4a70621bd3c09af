"""Changes some cells of a teacher's CSV file, and leaves the rest of it as it was, down to the quotes."""

import codecs
import re

from hetero_lab.classroom.folder import ClassError
from hetero_lab.classroom.sheets import Spreadsheet

# The longer first, since UTF-32's starts with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "",
}


class Editor:
    """Columns count as in the sheet, whatever has been added since."""

    def __init__(self, sheet: Spreadsheet) -> None:
        self._sheet = sheet
        self._changed: dict[int, dict[int, str]] = {}
        self._added: list[int] = []
        """For each new column, the old one that it goes before."""
        self._cell = re.compile(rf'(?: *"(?:[^"]|"")*+"?)?[^{re.escape(sheet.delimiter)}\r\n]*')

    def add_column(self, before: int) -> int:
        """Gives its number, which is negative."""
        self._added.append(before)
        return -len(self._added)

    def put(self, index: int, column: int, text: str) -> None:
        self._changed.setdefault(index, {})[column] = text

    def _written(self, text: str, old: str = "") -> str:
        quoted = old.lstrip().startswith('"') or set(text) & {self._sheet.delimiter, '"', "\r", "\n"}
        return '"' + text.replace('"', '""') + '"' if quoted else text

    def _row(self, index: int, line: str) -> str:
        sheet, changed = self._sheet, self._changed.get(index, {})
        if not changed and not (self._added and index >= sheet.header and line.strip()):
            return line
        cells, end = [], -1
        for _ in sheet.rows[index]:
            cell = self._cell.match(line, end + 1)
            assert cell  # it may be empty
            cells.append(cell[0])
            end = cell.end()
        cells += [""] * (max([*self._added, *(column + 1 for column in changed)]) - len(cells))
        for column, text in changed.items():
            if column >= 0:
                cells[column] = self._written(text, cells[column])
        for before, number in sorted(((it, n) for n, it in enumerate(self._added, 1)), reverse=True):
            cells.insert(before, self._written(changed.get(-number, "")))
        return sheet.delimiter.join(cells) + line[end:]

    def saved_like(self, original: bytes) -> bytes:
        sheet = self._sheet
        text = "".join(self._row(index, line) for index, line in enumerate(sheet.lines))
        mark = next(filter(original.startswith, _MARKS), b"")
        encoding = _MARKS.get(mark) or (sheet.encoding if sheet.regional else "")
        wide = sheet.encoding.startswith(("utf-16", "utf-32"))
        try:
            return mark + text.encode(encoding or (sheet.encoding if wide else "utf-8"))
        except UnicodeEncodeError as error:
            raise ClassError(
                f"{sheet.what} is in {sheet.encoding}, which cannot hold {text[error.start]!r}. "
                "Save it as UTF-8."
            ) from None
