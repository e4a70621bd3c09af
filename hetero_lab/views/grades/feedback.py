"""A class's grades as a table, and each student's as a page."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from hetero_lab.grading.answer import Answer
from hetero_lab.grading.handins import Student, Unused
from hetero_lab.grading.paper import Paper
from hetero_lab.grading.report import Report
from hetero_lab.grading.submissions import Row
from hetero_lab.views.grades.checklist import checklist_html, gist
from hetero_lab.views.grades.exhibits import listing, pictures
from hetero_lab.views.grades.spreadsheet import spreadsheet_text
from hetero_lab.views.markup import render, styles

_COLUMNS = (
    "student",
    "id",
    "late",
    "exercise",
    "status",
    "score",
    "points",
    "max_points",
    "reason",
    "note",
    "file",
)


def _fields(row: Row) -> dict[str, object]:
    report = row.report
    failure = report and report.failure
    why = f"{failure.title}: {gist(failure)}".removesuffix(": ") if failure else ""
    # What went wrong in the grader is no student's zero.
    nothing = (None, None) if row.status == "error" else (0.0, 0)
    values = (
        *(row.student.name, row.student.id, row.late, row.paper.name, row.status),
        *((round(report.score, 4), report.points) if report else nothing),
        row.paper.rules.total_points,
        failure.reason if failure else "",
        " ".join(filter(None, (why, row.note))),
        row.place,
    )
    return dict(zip(_COLUMNS, values, strict=True))


def grades_csv(rows: Iterable[Row], seed: int) -> str:
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    writer.writerow([*_COLUMNS, "seed"])
    for row in rows:
        fields = _fields(row) | {"late": "yes" if row.late else ""}
        writer.writerow(
            [*(spreadsheet_text(it) if isinstance(it, str) else it for it in fields.values()), seed]
        )
    return table.getvalue()


def grades_json(rows: Iterable[Row], seed: int, unused: Iterable[Unused] = ()) -> str:
    listed = [_fields(row) | {"grade": row.report and row.report.model_dump(mode="json")} for row in rows]
    files = [{"file": it.path, "reason": it.reason} for it in unused]
    return json.dumps({"format": 1, "seed": seed, "rows": listed, "not_graded": files}, indent=1) + "\n"


@dataclass(frozen=True)
class Exhibits:
    """What a page shows besides the checklist."""

    picture: Markup | None = None
    source: Markup | None = None


def exhibits(paper: Paper, answer: Answer, report: Report) -> Exhibits:
    failure, drawn = report.failure, []
    if failure and failure.picture and failure.reason == "budget":
        drawn = pictures(paper.public(), answer, failure.picture, [failure.picture.view or "profile"])
    return Exhibits(drawn[0][1] if drawn else None, listing(answer))


def feedback_html(graded: Sequence[tuple[Row, Exhibits]]) -> Markup:
    """One student's page."""
    rows = [row for row, _ in graded]
    sections = [(row, row.report and checklist_html(row.report), shown) for row, shown in graded]
    return render(
        "feedback.html",
        css=styles("base", "profile", "grade", "units"),
        student=rows[0].student,
        points=sum(row.report.points for row in rows if row.report),
        unfinished=any(row.status == "error" for row in rows),
        max_points=sum(row.paper.rules.total_points for row in rows),
        sections=sections,
    )


def page_names(students: Iterable[Student]) -> Iterator[str]:
    """Names that are safe and distinct on every file system."""
    taken: set[str] = set()
    for student in students:
        words = re.sub(r"[^\w-]+", "-", f"{student.name[:48]}_{student.id[:20]}").strip("-_") or "student"
        stem = words + "_" * bool(re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", words, re.IGNORECASE))
        name = next(
            it
            for n in range(len(taken) + 1)
            if (it := f"{stem}-{n + 1}" if n else stem).casefold() not in taken
        )
        taken.add(name.casefold())
        yield f"{name}.html"
