"""Nobody vanishes, merges or splits, however the files are named and packed."""

import json
from pathlib import Path

import pytest

from hetero_lab.cli import main
from hetero_lab.grading.exercise import find
from hetero_lab.grading.submissions import collect
from tests.grading.making import cell, notebook, read, vector_add
from tests.grading.test_bulk import write, zipped

ADD, SUM = vector_add(), read("sum/solution.cl")
CANVAS = {"ann_101_9001_a.cl": ADD, "bob_102_9001_a.cl": ADD, "cy_LATE_103_9002_a.cl": ADD}


@pytest.fixture(scope="module")
def papers():
    return [find(name).draw(0) for name in ("vector-add", "sum")]


@pytest.fixture
def sort(tmp_path, papers):
    """Each student's statuses, as letters. It also checks that each file on disk is accounted for."""

    def sorted_out(files, given=("class",), both=False):
        files = files if isinstance(files, dict) else dict.fromkeys(files.split(), ADD)
        paths, unused, students = write(tmp_path / "class", files), [], {}
        given = [tmp_path / "class" / it for it in given] if given != ("class",) else [tmp_path / "class"]
        rows = collect(given or paths, papers[: 1 + both], passed_over=unused.append)
        for row in rows:
            name = f"{row.student.name}#{row.student.id}".removesuffix("#")
            students[name] = students.get(name, "") + row.status[0]
        listed = {Path(it.path) for it in unused}
        silent = [it for it in paths if not listed & {it, *it.parents} and it.suffix != ".zip"]
        assert len(silent) <= sum(row.status == "graded" for row in rows)
        return " ".join(f"{name}:{letters}" for name, letters in students.items())

    return sorted_out


@pytest.mark.parametrize("given", [("class",), ()], ids=["folder", "loose"])
@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ("ann.cl.txt bob.c cy.CL di ed.txt flo.cl.bak", "ann:g bob:g cy:g di:g ed:g flo:g"),
        ("j.doe j.roe j.poe.cl", "j.doe:g j.poe:g j.roe:g"),
        ({"ann.pdf": "%PDF", "bob.cl": "", "cy.txt": "Sorry", "di.rar": "x"}, "ann:m bob:u cy:m di:u"),
        ({"ann.cl": ADD, "ann.pdf": "", "ann.txt": f"I wrote {ADD} and", "ann.h": "int f();"}, "ann:g"),
        ({"ann.ipynb.txt": notebook(cell(ADD)), "bob.json": notebook(cell(ADD))}, "ann:g bob:g"),
        ({"ann.cl": ADD.encode("utf-16"), "bob.cl": f"// 表\n{ADD}".encode("cp932")}, "ann:g bob:g"),
        ({"Zoe\u0308.cl": ADD, "Zoë.pdf": ""}, "Zoë:g"),
        (CANVAS, "ann#101:g bob#102:g cy#103:g"),
        (CANVAS | {"ann_101_9003_b.cl": f"{ADD}//"}, "ann#101:d bob#102:g cy#103:g"),
        ({"ann_101_9001_a.cl": ADD, "ann_101_9002_a-1.cl": f"{ADD}//"}, "ann#101:d"),
        ({"ann_101_9001_a.cl": ADD, "ann_101_9002_b.pdf": ""}, "ann#101:g"),
        ("lab_1_1001_ann.cl lab_1_1002_bob.cl", "lab_1_1001_ann:g lab_1_1002_bob:g"),
        ("gpu_2031_17_ann.cl gpu_2031_18_bob.cl", "gpu_2031_17_ann:g gpu_2031_18_bob:g"),
        ("os_1_17_a.cl os_1_18_a.cl os_2_19_a.cl", "os_1_17_a:g os_1_18_a:g os_2_19_a:g"),
        ({"77_101_9001_a.cl": ADD, "77_101_9002_b.pdf": ""}, "77#101:g"),
        ({"ann.ipynb": notebook(cell(""), cell(ADD))}, "ann:g"),
        ("ann_2031_10_a.cl bob_2031_10_a.cl", "ann_2031_10_a:g bob_2031_10_a:g"),
        ("2031_10_15_ann.cl 2031_10_16_bob.cl", "2031_10_15_ann:g 2031_10_16_bob:g"),
        ("vector-add-1001.cl vector-add-1002.cl", "vector-add-1001:g vector-add-1002:g"),
        ({"Li_3_assignsubmission_file_a.zip": zipped({"x.cl": ADD, "y.h": ""})}, "Li#3:g"),
        ({"ann.cl": ADD, "ann.cl~": f"{ADD}//", "ann.cl.bak": f"{ADD}///", "bob.cl~": ADD}, "ann:g bob:g"),
        ({"ann.ipynb": notebook(cell(ADD)), "ann.ipynb.orig": notebook(cell(f"{ADD}//"))}, "ann:g"),
        ("ann_late_101_9001_a.cl bob_102_9002_a.cl", "ann#101:g bob#102:g"),
        (
            {
                "lee_al11_question_5_91_a.cl": ADD,
                "lee_al11_question_6_92_b.pdf": "",
                "_12_question_5_93_a.cl": ADD,
            },
            "12#12:g lee_al#11:g",
        ),
        (
            {
                f"lab_1_{login}_attempt_2031-03-14-12-00-05{rest}": text
                for login in ("al_lee", "bo_lee")
                for rest, text in ((".txt", "Name: Lee"), ("_a.cl", ADD))
            },
            "al_lee:g bo_lee:g",
        ),
    ],
    ids=range(25),
)
def test_files_side_by_side(sort, files, expected, given):
    assert sort(files, given) == expected


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ("a/b/ann.cl a/b/bob.cl", "ann:g bob:g"),
        ({"a/ann.cl": ADD, "a/bob.cl": ADD, "README.md": "", ".DS_Store": ""}, "ann:g bob:g"),
        ({"a/ann.cl": ADD, "a/bob.cl": ADD, "task.pdf": ""}, "ann:g bob:g task:m"),
        ("section-a/ann.cl section-a/bob.cl section-b/cy/x.cl", "ann:g bob:g cy:g"),
        ("sec1/ann.cl sec1/bob.cl sec2/ann.cl", "bob:g sec1/ann:g sec2/ann:g"),
        ({"ann/kernel.cl": ADD, "ann/host.cpp": 'make("vector_add");', "ann/report.pdf": ""}, "ann:g"),
        ({"ann/lab1/a.cl": ADD, "ann/lab1/b.h": "int f();"}, "ann:g"),
        ("ann/.ipynb_checkpoints/a.cl bob/a.cl", "ann:m bob:g"),
        ({"ann/vector-add.cl": "", "ann/mine.cl": ADD, "bob.cl": ADD}, "ann:g bob:g"),
        ({"ann/a.cl": f"// a int n;{ADD}", "ann/b.cl": f"// a\nint n;{ADD}", "bob.cl": ADD}, "ann:d bob:g"),
        ({"ann_101_9001_a.zip": zipped({"k.cl": ADD}), "ann_101_9001_a/k.cl": ADD}, "ann#101:g"),
        ({"x.zip": zipped(CANVAS), "di.cl": ADD}, "ann#101:g bob#102:g cy#103:g di:g"),
        ({"x.zip": zipped({"y.zip": zipped(CANVAS)})}, "ann#101:g bob#102:g cy#103:g"),
        ({"x.zip": zipped({"ann.cl": ADD, "bob.zip": zipped({"a.cl": ADD})})}, "ann:g bob:g"),
        ("x/Li_3_assignsubmission_file/a.cl y/Wu_4_assignsubmission_file/a.cl", "Li#3:g Wu#4:g"),
        ("Morning/ann.cl Morning/bob.cl Evening/cy.cl", "ann:g bob:g cy:g"),
        ({"ann/a.cl": ADD, "bob/a.cl": ADD, "index.html": ""}, "ann:g bob:g"),
        ("G1/ann.cl G1/bob.cl G2/cy/a.cl G2/di/a.cl Smith/ed.cl", "ann:g bob:g cy:g di:g ed:g"),
        ("ann/v1.cl ann/v2.cl bob/v1.cl bob/v2.cl", "ann:g bob:g"),
        ("ann/a.cl ann/b.cl bob/c.cl bob/d.cl cy/e.cl di/f.cl", "ann:g bob:g cy:g di:g"),
    ],
    ids=range(20),
)
def test_folders_and_archives_within_each_other(sort, files, expected):
    assert sort(files) == expected


@pytest.mark.parametrize(
    ("files", "given", "expected"),
    [
        ("ann/lab1.cl bob/lab1.cl", ["ann", "bob"], "ann:g bob:g"),
        ({"ann/kernel.cl": ADD, "bob/report.pdf": ""}, ["ann", "bob"], "ann:g bob:m"),
        (dict.fromkeys(["ann.zip", "bob.zip"], zipped({"src/a.cl": ADD})), [], "ann:g bob:g"),
        ("Li_3_assignsubmission_file/a.cl", ["Li_3_assignsubmission_file"], "Li#3:g"),
        ("x/ann.cl x/bob.cl y/ann.cl y/bob.cl", [], "x/ann:g x/bob:g y/ann:g y/bob:g"),
        ("x/ann.cl x/bob.cl", ["x", "x/ann.cl"], "ann:g bob:g"),
        ("x/ann.cl y/bob.cl", [], "ann:g bob:g"),
        ("ann/a.cl bob/a.cl cy/mine.cl", [], "ann:g bob:g cy:g"),
        (
            "ann/a.cl ann/plot.png bob/a.cl cy/mine.cl di/essay.pdf",
            ["ann", "bob", "cy", "di"],
            "ann:g bob:g cy:g di:m",
        ),
        ("ann/a.cl bob/a.cl cy/v1.cl cy/v2.cl late/di.cl", [], "ann:g bob:g cy/v1:g cy/v2:g di:g"),
        (
            dict.fromkeys(["ann.zip", "bob.zip"], zipped({"a.cl": ADD}))
            | {"cy.zip": zipped({"mine.cl": ADD}), "di.zip": "PK", "x.zip": zipped(CANVAS | {"ed.cl": ADD})},
            [],
            "ann:g ann#101:g bob:g bob#102:g cy:g cy#103:g di:u ed:g",
        ),
    ],
    ids=range(11),
)
def test_several_places(sort, files, given, expected):
    assert sort(files, given) == expected


@pytest.mark.parametrize(
    "files",
    [
        {"x/ann.cl": ADD, "x/bob.cl": ADD, "y/ann.cl": SUM, "y/bob.cl": SUM},
        {"ann/a.cl": ADD, "ann/b.cl": SUM, "bob/a.cl": SUM, "bob/b.cl": ADD},
        {"ann_vector_add.cl": ADD, "ann-sum.cl": SUM, "Vector-Add_bob.cl": ADD, "sum_bob.cl": SUM},
    ],
    ids=range(3),
)
def test_a_student_s_answers_to_two_exercises_stay_together(sort, files):
    assert sort(files, [], both=True) == "ann:gg bob:gg"


@pytest.mark.parametrize(("name", "encoding"), [("müller", "utf-8"), ("山田太郎と鈴木さん", "cp932")])
def test_names_in_an_archive_without_the_unicode_flag(sort, name, encoding):
    raw = name.encode(encoding)
    archive = zipped({f"{'Q' * len(raw)}_101_9001_a.cl": ADD}).replace(b"Q" * len(raw), raw)
    assert sort({"x.zip": archive}, []) == f"{name}#101:g"


def test_a_renamed_handout_is_known_by_its_kernel(sort):
    files = {"ann.ipynb": notebook(cell(ADD, "'Downloads/lab (1).handout'"), cell(SUM, "scan"))}
    assert sort(files, both=True) == "ann:gm"


def test_every_file_is_listed_and_a_second_run_finds_the_same_class(tmp_path, monkeypatch, capsys):
    write(tmp_path, {"ann/a.cl": f"// José\n{ADD}".encode("cp850"), "ann/b.pdf": "", ".x": "", "cy.c": ADD})
    (tmp_path / "bob").symlink_to(tmp_path / "ann")
    (tmp_path / "di").mkdir()
    monkeypatch.chdir(tmp_path)
    for _ in range(2):
        options = ["-o", "out.json", "--feedback", "pages", "--encoding", "cp850", "-j1"]
        assert main(["grade", "vector-add", ".", *options]) == 0
        stored = json.loads(Path("out.json").read_text())
        assert [(row["student"], row["score"]) for row in stored["rows"]] == [
            ("ann", 1),
            ("bob", 0),
            ("cy", 1),
        ]
    reasons = {Path(it["file"]).name: it["reason"] for it in stored["not_graded"]}
    assert reasons.keys() == {".x", "b.pdf", "bob", "di", "out.json", "ann.html", "bob.html", "cy.html"}
    assert "is a link" in reasons["bob"]
    assert stored["rows"][0]["note"] == "Not graded: ann/b.pdf is not a notebook or a source."
    assert "  di is an empty folder.\n" in capsys.readouterr().err
    assert "José" in Path("pages/ann.html").read_text("utf-8")
