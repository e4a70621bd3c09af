"""Encodings, columns and roles of a class list."""

import pytest

from hetero_lab.classroom.folder import ClassError
from hetero_lab.classroom.roster import notes_on, read_roster
from hetero_lab.classroom.sheets import FileSettings, read_sheet


@pytest.mark.parametrize(
    ("header", "names", "encoding"),
    [
        ("login;name", ["Łukasz Wiśniewski", "Małgorzata Żółć"], "cp1250"),
        ("login;name", ["Jiří Dvořák", "Kateřina Černá"], "cp1250"),
        ("Логин;ФИО", ["Иванов Иван", "Петрова Анна"], "cp1251"),
        ("用户名;姓名", ["王伟", "李娜", "张敏"], "gbk"),
        ("login;name", ["陳志明", "許淑芬", "林雅婷"], "cp950"),
        ("login;name", ["山田 太郎", "髙橋 さくら", "佐藤 花子"], "cp932"),
        ("login;name", ["김민준", "이서연", "박지훈"], "cp949"),
        ("login;name", ["Søren Jørgensen", "José Muñoz", "João Gonçalves"], "cp1252"),
    ],
    ids=range(8),
)
def test_a_list_from_excel_is_read_and_the_guess_is_shown(header, names, encoding):
    text = "\r\n".join([header, *(f"s{n};{name}" for n, name in enumerate(names))])
    sheet = read_sheet(text.encode(encoding), "f")
    assert [it.name for it in read_roster(sheet)] == names
    (note,) = notes_on(sheet)
    assert f"which is a guess. That gives: {'; '.join(names)}." in note
    assert notes_on(read_sheet(text.encode(), "f")) == []


def roles(text, **headings):
    return {
        it.login: it.role for it in read_roster(read_sheet(text.encode(), "f", FileSettings(None, headings)))
    }


@pytest.mark.parametrize("heading", ["Roles", "Role(s)", "Enrollment Type", "Rollen", "Rôles"])
def test_the_highest_of_someone_s_roles_holds(heading):
    rows = (
        'a,Student\nb,"Student, Teacher"\nc,TaEnrollment\nd,Student\nd,Non-editing teacher\ne,Observer\nf,\n'
    )
    expected = {"a": "student", "b": "teacher", "c": "assistant", "d": "assistant", "f": ""}
    assert roles(f"login,{heading}\n{rows}") == expected


def test_roles_under_an_unknown_heading_are_not_passed_over():
    text = "login,Kind\na,Student\nb,Teacher\n"
    with pytest.raises(ClassError, match="row 3: 'Kind' says 'Teacher'"):
        roles(text)
    assert roles(text, role="kind") == {"a": "student", "b": "teacher"}
    assert roles(text, role="") == {"a": "", "b": ""}


def test_a_teacher_names_the_encoding_and_the_columns(course, tmp_path):
    text = "Konto,Vardas,Name,Room,Roles\ncy,Žemaitė,x,4,Teacher\nada,,,,TA\ndi,Di,,,Observer\n"
    (path := tmp_path / "new.csv").write_bytes(text.encode("cp1257"))
    said = course.run("roster", path, "--encoding=cp1257", "--column", "login=konto", "--column=name=Vardas")
    assert {it.login: it.name for it in course.book.people()}["cy"] == "Žemaitė"
    assert "were not used: 'Name', 'Room'." in said
    assert "row 4 is left out: Di has the role 'Observer'." in said
    assert "Roles: cy is now teacher; ada is now assistant, not student." in said
    assert "has no column called 'Account'" in course.fails("roster", path, "--column=login=Account")
    assert "is not utf-8 text, at line 2" in course.fails("roster", path, "--encoding=utf-8")


def test_a_cell_is_read_as_it_was_meant():
    rows = [
        "login,id,email,groups",
        'ann,="00123",mailto:a@x.edu,No groups',
        "\uff42\uff4f\uff42,'00124,Bob Wu <b@x.edu>,A",
        "cy,N/A,-,",
        "na,N/A,#N/A,",
    ]
    entries = read_roster(read_sheet("\n".join(rows).encode(), "f"))
    assert [(it.login, it.student_id, it.email, it.section) for it in entries] == [
        ("ann", "00123", "a@x.edu", ""),
        ("bob", "00124", "b@x.edu", "A"),
        ("cy", "", "", ""),
        ("na", "", "", ""),
    ]
    assert roles("login,role\nuser,Student\nlogin,role\nb,TA") == {"user": "student", "b": "assistant"}
    assert roles("ФИО;Эл. почта\n" + "Иванов Иван;ii@x.ru") == {"ii@x.ru": ""}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("login,name\nann,Ann\n\ufeffName,Username\nBob,bob", "row 3: this is a second header"),
        ("name,section\nAnn Lee,A\nTotal,1", "row 3: 'total' looks like a total"),
        ("login\nann\nTotal: 1 student", "row 3: .* looks like a total"),
        ("login,name\n2.02101E+11,Ann", "rounded the login to 2.02101E"),
        ("id,name\n2E+11,Ann", "rounded the ID to 2E"),
        ('"login,email"\n"ann,a@x.edu"', "has each row in one cell"),
    ],
    ids=range(6),
)
def test_what_a_spreadsheet_spoiled_makes_no_student(text, message):
    with pytest.raises(ClassError, match=message):
        roles(text)


def test_letters_that_were_lost_in_saving_are_pointed_out():
    (note,) = notes_on(read_sheet(b"login,name\na,?ukasz Wa??sa\nb,Bob", "f"))
    assert "lost letters when it was saved: ?ukasz Wa??sa." in note


def test_loading_again_keeps_an_id_s_zeros_and_tells_what_it_replaces(course, tmp_path):
    path = tmp_path / "new.csv"
    for number in ("77", "0077", "77", "77.0"):
        path.write_text(f"login,name,id\ncy,Cy Dee,{number}")
        assert "Changed" not in course.run("roster", path)
    assert {it.login: it.student_id for it in course.book.people()}["cy"] == "0077"
    path.write_text("login,name\ncy,Cyd Other")
    assert "Changed: cy is now Cyd Other, not Cy Dee." in course.run("roster", path, "--dry-run")


def test_a_new_column_of_emails_parts_nobody_from_their_work(course, tmp_path):
    (path := tmp_path / "new.csv").write_text("name\nCy Dee")
    course.run("roster", path)
    path.write_text('name,email\n"Dee, Cy",c@x.edu')
    assert "already has the login 'cy.dee'" in course.fails("roster", path)
    course.run("roster", path, "--add")
    assert "Left: cy.dee." in course.run("roster", path)
    path.write_text("name,email\nCy Dee,other@x.edu")
    assert "Left: c@x.edu." in course.run("roster", path)
