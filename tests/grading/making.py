"""Small exercises and submissions for the tests."""

import json
from textwrap import dedent

from hetero_lab.cli import main
from hetero_lab.grading.exercise import built_in_folder

EXERCISES = built_in_folder()
HEAD = (
    "__kernel void vector_add(__global const float* a, __global const float* b, __global float* out, int n)"
)
ADD = "int i = get_global_id(0); if (i < n) out[i] = a[i] + b[i];"


def vector_add(body=ADD, before=""):
    return f"{before}\n{HEAD} {{\n{body}\n}}\n"


def read(path):
    return (EXERCISES / path).read_text()


def exercise(folder, settings, problem, solution="// BEGIN SOLUTION\n// END SOLUTION", suffix=".cl"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "exercise.toml").write_text(f'format = 2\ntitle = "A test"\n{dedent(settings)}')
    (folder / "problem.py").write_text(f"import numpy as np\nimport hetero_lab as hl\n{dedent(problem)}")
    (folder / "task.md").write_text("Do it.")
    (folder / f"solution{suffix}").write_text(solution)
    return folder


def new_exercise(folder):
    assert main(["exercise", "new", str(folder)]) == 0
    return folder


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def notebook(*sources):
    cells = [{"cell_type": "code", "source": source.splitlines(True), "metadata": {}} for source in sources]
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells})


def cell(source, name="vector-add"):
    return f"%%kernel --exercise {name}\n{source}"


def failure(grade):
    return next((check for check in grade.checks if check.status == "failed"), None)
