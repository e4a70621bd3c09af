"""Small synchronisation programs, right and broken, each with its verdict and the reason for it.

The verdicts are model-labelled: reasoned from the PTX and OpenCL memory models, with the habits that
docs/findings.md accepts. Above each program stand its verdict, its groups and their size.
"""

import re
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import hetero_lab as hl

HERE = Path(__file__).parent
HEADING = re.compile(r"^// (clean|warning|race) (\d+)x(\d+): .+\n(?:void |\w*PROGRAM\()(\w+)", re.MULTILINE)
FILES = sorted(path for path in HERE.iterdir() if path.suffix in (".cu", ".cl", ".cpp"))
PROGRAMS = [
    pytest.param(path, name, int(groups), int(size), verdict, id=f"{path.name}-{name}")
    for path in FILES
    for verdict, groups, size, name in HEADING.findall(path.read_text())
]
OTHER_ORDERS = [
    *({"schedule": "contended", "seed": seed} for seed in range(8, 12)),
    {"schedule": "shuffled", "seed": 1},
]


@cache
def compiled(path):
    return hl.compile(path, lang={".cu": "cuda", ".cl": "opencl", ".cpp": "sycl"}[path.suffix])


def launch(path, name, groups, size, **options):
    return compiled(path)[name][groups, size](*np.zeros((3, 256), np.int32), raise_on_error=False, **options)


def verdict_of(run):
    severities = {finding.severity for finding in run.findings}
    assert {finding.kind for finding in run.findings} <= {"data-race"}
    return "race" if "error" in severities else "warning" if severities else "clean"


@pytest.mark.parametrize(("path", "name", "groups", "size", "verdict"), PROGRAMS)
def test_verdict(path, name, groups, size, verdict):
    assert verdict_of(launch(path, name, groups, size)) == verdict
    for options in OTHER_ORDERS if verdict == "clean" else ():
        assert verdict_of(launch(path, name, groups, size, **options)) == "clean"


def test_every_program_has_a_verdict():
    listed = {(program.values[0], program.values[1]) for program in PROGRAMS}
    assert listed == {(path, name) for path in FILES for name in compiled(path)}
    assert len(listed) >= 100


@pytest.mark.parametrize("name", ["failures_only_counted", "empty_section"])
def test_the_order_that_a_finding_names_shows_the_race(name):
    groups = 8 if name == "failures_only_counted" else 2
    message = launch(HERE / "locks.cu", name, groups, 1).findings[0].message
    seed = int(re.search(r'schedule="contended", seed=(\d+)', message)[1])
    (finding, *_) = launch(HERE / "locks.cu", name, groups, 1, schedule="contended", seed=seed).findings
    assert (finding.kind, finding.severity) == ("data-race", "error")
    assert "contended" not in finding.message


def test_the_other_orders_leave_the_results_of_the_first():
    flags, data, out = np.zeros((3, 256), np.int32)
    run = compiled(HERE / "counters.cu")["append"][4, 32](flags, data, out)
    assert (flags[0], data[:128].tolist()) == (128, list(range(128)))
    assert run.counters.global_atomic_requests == 4
