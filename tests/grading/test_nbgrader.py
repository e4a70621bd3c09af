"""An exported assignment goes through nbgrader's own commands."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
from nbgrader.api import Gradebook

from hetero_lab.cli import main
from tests.grading.making import cell, new_exercise, read


def nbgrader(course, *words, status=0):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = [sys.executable, "-m", "nbgrader", *words]
    done = subprocess.run(
        command, cwd=course, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == status, done.stderr
    return done.stderr


def test_partial_credit_and_a_failing_machine_through_the_real_pipeline(tmp_path):
    course, private = tmp_path / "course", new_exercise(tmp_path / "private" / "scale")
    new_exercise(private.parent / "again")
    export = [
        "exercise",
        "nbgrader",
        "transpose,group-maximum,sum",
        str(private.parent),
        "--to",
        str(course / "source/lab"),
    ]
    assert main(export) == 0
    assert main(export) == 1
    (course / "nbgrader_config.py").write_text("c.CourseDirectory.course_id = 'gpu'\nc.Execute.timeout = 120")
    nbgrader(course, "generate_assignment", "lab")
    release = course / "release/lab"
    assert sorted(path.name for path in release.iterdir()) == ["again.handout", "lab.ipynb", "scale.handout"]
    for secret in (str(private), "tile[", "NotImplementedError"):
        assert secret not in (release / "lab.ipynb").read_text()

    right = (private / "solution.cu").read_text()
    answers = {
        "transpose": read("transpose/wrong/unpadded.cl"),
        "group-maximum": read("group-maximum/solution.cu"),
        "sum": "__kernel void partial_sums(",
        "scale": right,
        "again": right.replace("i < n", "i < n && i < 1000"),  # it passes the handout's cases only
    }
    folder = shutil.copytree(release, course / "submitted/ann/lab")
    book = nbformat.read(folder / "lab.ipynb", 4)
    for name, source in answers.items():
        (starter,) = (it for it in book.cells if it.source.startswith(cell("", name)))
        starter.source = cell(source, name)
    nbformat.write(book, folder / "lab.ipynb")
    # For Bob, the machine can start no process.
    book.cells.insert(1, nbformat.v4.new_code_cell("import sys; sys.executable = '/no/such/python'"))
    nbformat.write(book, shutil.copytree(release, course / "submitted/bob/lab") / "lab.ipynb")
    assert "hetero-lab could not grade this notebook" in nbgrader(course, "autograde", "lab", status=1)
    assert not (course / "autograded/bob/lab").exists()  # so the next run grades it
    nbgrader(course, "generate_feedback", "lab")

    with Gradebook(f"sqlite:///{course / 'gradebook.db'}", "gpu") as grades:
        assert [grades.find_grade(name, "lab", "lab", "ann").score for name in answers] == [
            75,
            100,
            0,
            100,
            0,
        ]
        assert {grades.find_grade(name, "lab", "lab", "bob").auto_score for name in answers} == {None}
    page = (course / "feedback/ann/lab/lab.html").read_text()
    assert "local_wavefronts is 12,672" in page
    assert "a hidden one does not" in page
