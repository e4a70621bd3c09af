import json
import re

import nbformat
import numpy as np
import pytest

import hetero_lab as hl
from hetero_lab.notebook.start import lessons_folder
from tests.support.cells import complaints, execute

LESSON = lessons_folder() / "17-npu.ipynb"
REPORT = """
import collections, json
from hetero_lab.core.inside import inside
def facts(run):
    spent = collections.Counter()
    for bar in inside(run).result.timeline.groups[0]:
        for key in ("waiting" if bar.waiting else bar.row, f"{bar.row} {bar.location.line} {bar.waiting}"):
            spent[key] += (bar.end - bar.start) / run.seconds
    return {"seconds": run.seconds, "findings": [(f.kind, f.line) for f in run.findings], **spent}
runs = dict(direct=direct, single=single, hasty=hasty, double=double)
runs |= {f"product {name}": run for name, run in ladder.items()}
runs |= {f"tiny {name}": run for name, run in small.items()}
runs |= {"dsp 2": on_dsp} | {f"dsp {w}": play(pedal_double, backend=Dsp(w)) for w in (4, 8, 16)}
"""
PRINT = 'print(json.dumps({name: facts(run) for name, run in runs.items()} | {"gains": gains}))'


@pytest.fixture(scope="module")
def cells(tmp_path_factory):
    return execute([*nbformat.read(LESSON, 4).cells, REPORT, PRINT], tmp_path_factory.mktemp("lesson"))


@pytest.fixture(scope="module")
def runs(cells):
    return json.loads(cells[-1].outputs[0].text)


def gain(runs, before, after):
    return runs[before]["seconds"] / runs[after]["seconds"]


def test_it_runs_cleanly_with_right_answers(cells):
    assert complaints(cells) == []
    printed = "".join(output.get("text", "") for cell in cells[:-2] for output in cell.get("outputs", []))
    assert re.findall(r"Right answer: (\w+)", printed) == ["True"] * 14
    assert set(re.findall(r"^(\S+)  opencl: ", printed, re.M)) == {"passed"}


def test_the_pedal(runs):
    direct, single, double = runs["direct"], runs["single"], runs["double"]
    assert direct["scalar 4 False"] + direct["scalar 6 False"] > 0.985
    assert gain(runs, "direct", "single") > 50
    assert single["scalar 7 True"] + single["scalar 11 True"] > 0.5
    pipes = [single[pipe] for pipe in ("copy in", "vector", "copy out")]
    assert max(pipes) < 1.3 * min(pipes)
    assert runs["hasty"]["findings"] == [["copy-not-awaited", 8]]
    assert 1.8 < gain(runs, "single", "double") < 2.2
    assert double["waiting"] < 0.15
    assert sum(double[pipe] for pipe in ("copy in", "vector", "copy out")) > 1.5


def test_double_buffering_gains_little_where_one_pipe_dominates(runs):
    assert 1 < runs["gains"]["20"] < 1.25


def test_the_ladder_of_products(runs):
    assert gain(runs, "product scalar", "product vector") > 100
    assert 4.5 < gain(runs, "product vector", "product cube") < 5.5
    assert 1.25 < gain(runs, "product cube", "product double") < 1.42


def test_the_cube_loses_on_a_tiny_matrix(runs):
    cube, vector = runs["tiny cube"], runs["tiny vector"]
    assert cube["seconds"] > vector["seconds"]
    assert cube["vector"] * cube["seconds"] > vector["vector"] * vector["seconds"]


def test_the_dsp_and_exercise_c(runs):
    assert runs["dsp 2"]["DMA"] > runs["dsp 2"]["lanes"]
    assert runs["dsp 8"]["DMA"] < runs["dsp 8"]["lanes"]
    assert 1.8 < gain(runs, "dsp 2", "dsp 4") < 2
    assert gain(runs, "dsp 4", "dsp 8") < 1.2
    assert gain(runs, "dsp 8", "dsp 16") < 1.03


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (
            "tile, TILE, 0);\n        wait_group_events(1, &stored",
            "tile, TILE - 2, 0);\n        wait_group_events(1, &stored",
            ("misaligned-copy", 10),
        ),
        ("float tile[TILE]", "float tile[4 * 16384]", ("buffer-overfull", 3)),
    ],
    ids="AB",
)
def test_exercises_a_and_b(old, new, expected):
    [source] = [cell.source for cell in nbformat.read(LESSON, 4).cells if "void pedal_single" in cell.source]
    assert old in source
    source = source.replace(old, new).replace("%%kernel", "#define soften(v, rounds) v")
    kernel = hl.compile(source, defines={"TILE": 1024})["pedal_single"]
    run = kernel(
        *np.ones((2, 2048), np.float32), 2048, 1, grid=1, block=1024, backend="npu", raise_on_error=False
    )
    assert [(finding.kind, finding.line) for finding in run.findings] == [expected]
