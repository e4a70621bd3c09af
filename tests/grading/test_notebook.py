"""The magics, in a real kernel and a real JupyterLab."""

import re

from playwright.sync_api import expect

from hetero_lab.grading import progress
from tests.grading.making import EXERCISES, cell, read, vector_add
from tests.support.cells import execute
from tests.support.jupyter import browser, jupyter_server, open_notebook


def text_of(ran):
    return "\n".join(it.get("text") or it.get("evalue") or it.data["text/plain"] for it in ran.outputs)


def test_answer_cells(tmp_path, monkeypatch):
    monkeypatch.setenv("HETERO_LAB_DATA", str(tmp_path))
    launch = "import numpy as np; x = np.ones(4, 'f'); vector_add[1, 4](x, x, y := x * 0, 4); y.sum().item()"
    manual = (EXERCISES.parent / "docs/exercises.md").read_text()
    example = re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1]
    sources = {
        "load": "%load_ext hetero_lab",
        "right": cell(vector_add()),
        "launch": launch,
        "broken": cell(vector_add("oops;")),
        "stale": launch,
        "helper": "%%kernel\n#define SUM a[i] + b[i]",
        "leaning": cell(vector_add("int i = get_global_id(0); if (i < n) out[i] = SUM;")),
        "defines": "%%kernel --exercise sum -D N=1\nint x;",
        "function": cell(read("group-maximum/wrong/everyone-looks.cu"), "group-maximum"),
        "unknown": "%exercise tranpose",
        "task": "%exercise group-maximum",
        "progress": "%exercise",
        "example": f"{example}grade",
    }
    cells = dict(zip(sources, execute(sources.values(), tmp_path, allow_errors=True), strict=True))
    said = {name: text_of(ran) for name, ran in cells.items()}
    raised = [name for name, ran in cells.items() if any(it.output_type == "error" for it in ran.outputs)]
    assert raised == ["stale", "defines", "unknown"]
    assert "100 of 100 points" in said["right"]
    assert "100 of 100 points" in said["example"]
    assert said["launch"] == "8.0"
    assert "line 4: error: use of undeclared identifier 'oops'" in said["broken"]
    assert "out of date" in said["stale"]
    assert "'SUM'" in said["leaning"]
    assert "Use #define" in said["defines"]
    assert "70 of 100 points" in said["function"]
    assert "Did you mean transpose" in said["unknown"]
    assert "__device__ float group_maximum" in said["task"]  # the language of the last answer
    assert "Add two vectors: solved" in said["progress"]
    assert "70%, 1 attempt" in said["progress"]
    assert (progress.standing("vector-add").attempts, progress.standing("vector-add").best) == (3, 1)


def test_damaged_progress_stops_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("HETERO_LAB_DATA", str(tmp_path))
    assert [progress.note_starter("sum", "a cell") for _ in range(2)] == [True, False]
    (tmp_path / "progress/sum.json").write_text("{")
    assert progress.standings()["sum"].attempts == 0
    monkeypatch.setenv("HETERO_LAB_DATA", str(tmp_path / "progress/sum.json"))
    assert progress.note_starter("sum", "a cell")


def test_a_student_in_jupyterlab(tmp_path):
    cells = [
        "%load_ext hetero_lab",
        cell(read("transpose/wrong/unpadded.cl"), "transpose"),
        "%exercise vector-add --lang cuda",
    ]
    with (
        jupyter_server(tmp_path, env={"HETERO_LAB_DATA": str(tmp_path)}) as server,
        browser() as chromium,
        open_notebook(chromium, server, "lab.ipynb", cells) as notebook,
    ):
        notebook.run_all()
        graded = notebook.cell(1)
        expect(graded).to_contain_text("75 of 100 points")
        expect(graded.get_by_text("32 addresses meet in bank 0").last).to_be_visible()
        first, second = (graded.get_by_text(it).first for it in ("Local memory has 32 banks", "Hint 2 of 2"))
        expect(first).to_be_hidden()
        expect(second).to_be_hidden()
        graded.get_by_text("Hint 1 of 2").first.click()
        expect(first).to_be_visible()
        expect(second).to_be_visible()
        expect(graded.get_by_text("one element longer").first).to_be_hidden()

        editors = notebook.page.locator(".jp-Notebook .jp-InputArea-editor")
        expect(editors.nth(3)).to_contain_text("__global__ void vector_add")
        notebook.run(2)
        notebook.run(3)
        expect(notebook.cell(3)).to_contain_text("Nothing stores to out")
        expect(editors).to_have_count(4)
