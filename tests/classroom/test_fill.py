"""`export --fill` changes only what was asked."""

import codecs
import csv
import errno
import io
import os

import pytest

from hetero_lab.classroom.export import fill
from hetero_lab.classroom.folder import ClassError
from hetero_lab.classroom.standings import Standings
from hetero_lab.cli import main

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Notes,{} (8),Current Score
    Points Possible,,,,,(read only),10.00,(read only)
"Lovelace, Ada",11,101,ada,A,- extra time,{},80.00
"Müller, Bob",12,102,bob,A,"=1+1; see ""me""
  tomorrow",{},70.00
"""


def canvas(ada="", bob="", heading="Lab 11"):
    return CANVAS.format(heading, ada, bob)


@pytest.fixture
def filled(course):
    """The assignment has closed. Ada has 75 of 100, and Bob handed nothing in."""
    dates = ("--opens", "2020-01-01", "--due", "2020-02-01")
    course.run("release", "lab1", "vector-add", "--title", "Lab 11", *dates)
    course.book.override("ada", "vector-add", 75, "By hand", "teacher")

    def filling(data, **options):
        with course.book.reading() as session:
            standings = Standings(session)
        text = isinstance(data, str)
        done = fill(standings, standings.assignments, data.encode() if text else data, "f", **options)
        return done.data.decode() if text else done.data, "\n".join(done.notes)

    return filling


def test_a_grade_that_is_there_stays_unless_asked(filled):
    text, notes = filled(canvas())
    assert text == canvas("7.5", "0")
    assert "Lab 11 goes into the column 'Lab 11 (8)', out of 10." in notes
    assert "2 grades written, with 0 for missing work in 1." in notes

    text, notes = filled(canvas("9.00", "4.00"))
    assert text == canvas("9.00", "4.00")
    assert "--replace would replace them: ada (9.00 in the file, 7.5 here)" in notes

    text, notes = filled(canvas("9.00", "4.00"), replace=True)
    assert text == canvas("7.5", "4.00")
    assert "Replaced: ada (9.00 in the file, 7.5 here)" in notes
    assert "never replaces a grade: bob (4.00 in the file, 0 here)" in notes

    for same in ("EX", "ex", "N/A", "B+", "7.50"):
        assert filled(canvas(same, same), replace=True)[0] == canvas(same, same)


def test_only_a_column_of_the_same_name_is_taken(filled):
    for same in ("LAB\xa011", "lab-11", "Lab11", "lab1"):
        assert filled(canvas(heading=same))[0] == canvas("7.5", "0", same)
    for other in (
        "Lab 1.1",
        "Lab 1-1",
        "Lab 1 1",
        "Lab 11+",
        "Lab 11 (late)",
        "Lab 111",
        "Lab 1",
        "Pre: Lab 11",
    ):
        text, notes = filled(canvas(heading=other))
        rows = list(csv.reader(io.StringIO(text)))
        assert [row[6:8] for row in rows] == [
            [f"{other} (8)", "Lab 11"],
            ["10.00", "100"],
            ["", "75"],
            ["", "0"],
        ]
        assert f"If you meant '{other} (8)'" in notes
    for other in ("Quiz: Lab 11 (Real)", "Lab 11 (resit)", "Aufgabe: Lab 11 (Prozentsatz)"):
        assert filled(f"login,{other}\nada,\n")[0] == f"login,{other},Lab 11\nada,,75\n"
    for same in ("Lab 11 (Real)", "Aufgabe: Lab 11 (Punkte)"):
        assert filled(f"login,{same}\nada,-\n")[0] == f"login,{same}\nada,75\n"
    assert filled(canvas(heading="Essay"), into="essay")[0] == canvas("7.5", "0", "Essay")
    with pytest.raises(ClassError, match=r"no column of grades called 'Notes'\. It has: 'Lab 11 \(8\)'"):
        filled(canvas(), into="Notes")


def test_a_new_column_follows_canvas_s_notes_where_there_are_no_totals(filled):
    head = "Student,ID,SIS Login ID,Section,Locked,Notes"
    text, _ = filled(f"{head}\nPoints Possible,,,,(read only),\nAda,1,ada,A,x\n")
    assert text == f"{head},Lab 11\nPoints Possible,,,,(read only),,100\nAda,1,ada,A,x,,75\n"


def test_every_other_byte_stays(filled):
    local = 'sep=;\r\n"login"; name;Lab 11;Quiz\r\n\r\nada; "Łucja; Żółć";"{}";1,50;\r\nzed;Paweł Wiśniewski'
    for encoding, mark in (
        ("cp1250", b""),
        ("utf-8", codecs.BOM_UTF8),
        ("utf-16-le", codecs.BOM_UTF16_LE),
        ("utf-16-be", codecs.BOM_UTF16_BE),
    ):
        data, _ = filled(mark + local.format("").encode(encoding))
        assert data == mark + local.format("75").encode(encoding)
    commas = canvas().replace("10.00", '"1.000,00"').replace("80.00", '"80,00"').replace("70.00", '"70,00"')
    assert filled(commas)[0] == commas.replace("time,,", "time,750,").replace('row",,', 'row",0,')
    assert 'time,"7,5",' in filled(commas.replace("1.000", "10"))[0]


def test_staff_and_those_who_left_get_no_zero(course, filled, tmp_path):
    (tmp_path / "new.csv").write_text("login\nada\n")
    course.run("roster", tmp_path / "new.csv")
    assert filled("login,Lab 11\nada,\nbob,\nteacher,\n")[0] == "login,Lab 11\nada,75\nbob,\nteacher,\n"


def test_two_assignments_never_share_a_column(course, filled):
    course.run("release", "lab-11", "sum")
    with pytest.raises(ClassError, match="would go into one column"):
        filled(canvas())


def test_a_file_is_filled_in_place_whole_or_not_at_all(course, filled, tmp_path, monkeypatch, capsys):
    (path := tmp_path / "lms.csv").write_bytes(before := "Konto,Note\nada,3\nJosé,\n".encode("cp850"))
    words = [
        "--fill",
        path,
        "-o",
        path,
        "--replace",
        "--into=Note",
        "--encoding=cp850",
        "--column=login=Konto",
    ]

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert "No space left" in course.fails("export", *words)
    assert path.read_bytes() == before
    assert main(["class", "export", str(course.folder.path), *map(str, words)]) == 0
    assert path.read_bytes() == before.replace(b"ada,3", b"ada,75")
    assert "josé is not in the class" in capsys.readouterr().err


@pytest.mark.parametrize(
    "headings", ["Bewertung,Bestwertung", "Note,Note maximale", "Calificación,Calificación máxima"]
)
def test_a_worksheet_in_another_language_is_scaled(filled, headings):
    sheet = f'ID,login,{headings},Note\nTeilnehmer/in31,ada,{{}},"10,00",\n'
    assert filled(sheet.format(""))[0] == sheet.format('"7,5"')


def test_points_go_into_no_column_that_means_something_else(filled):
    with pytest.raises(ClassError, match="graded on a scale"):
        filled("Identifier,login,Grade,Scale\nParticipant 31,ada,,Pass\n")
    assert filled("login,Grade,Scale,Lab 11\nada,,,\n")[0].endswith("ada,,,75\n")
    shown = "Assignment: Lab 11 (Percentage)"
    assert "If you meant" not in filled(f"login,{shown}\nada,-\n")[1]
    with pytest.raises(ClassError, match="no column of grades"):
        filled(f"login,{shown}\nada,-\n", into=shown)


def test_nobody_gets_another_s_grade(course, filled, tmp_path):
    (path := tmp_path / "new.csv").write_text("login,id,email\nada,101,us@x.edu\nbob,102,us@x.edu\n")
    course.run("roster", path)
    with pytest.raises(ClassError, match="could be"):
        filled("email,Lab 11\nus@x.edu,\n")
    sheet = "login,id,email,Lab 11\nada,{},us@x.edu,{}\nbob,{},us@x.edu,0\n"
    for ada, bob in (("101", "102"), ("A7", "A8"), ("1.01E+11", "102")):
        assert filled(sheet.format(ada, "", bob))[0] == sheet.format(ada, "75", bob)
    text, notes = filled(sheet.format("999", "", "102"))
    assert text == sheet.format("999", "", "102")
    assert "row 2 is left as it was: its ID is 999, but that of ada is 101." in notes
    with pytest.raises(ClassError, match="row 3: this and row 2 are different people"):
        filled("name,id,Lab 11\nAda,101,\nZed,101,\n")


def test_a_workbook_is_not_overwritten_with_csv(course, tmp_path):
    (path := tmp_path / "marks.xlsx").write_bytes(b"PK")
    assert "ends in .csv" in course.fails("export", "-o", path)
    assert path.read_bytes() == b"PK"
