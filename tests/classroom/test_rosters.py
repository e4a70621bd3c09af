"""Encodings, columns and roles of a class list."""

import pytest

from hetero_lab.classroom.folder import ClassError
from hetero_lab.classroom.roster import notes_on, read_roster
from hetero_lab.classroom.sheets import Reading, read_sheet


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
    return {it.login: it.role for it in read_roster(read_sheet(text.encode(), "f", Reading(None, headings)))}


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
