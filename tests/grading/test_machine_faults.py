"""A real fault at each step of grading. None may become a grade, and what the answer does still must."""

import csv
import errno
import resource
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import hetero_lab as hl
from hetero_lab.compiler import clang, limits, toolchain
from hetero_lab.compiler.source.includes import gather
from hetero_lab.core import worker
from hetero_lab.core.source import Source
from hetero_lab.grading import grader, progress
from hetero_lab.grading.answer import Answer
from hetero_lab.grading.exercise import find
from tests.grading.making import cell, notebook, vector_add
from tests.support import faults

RIGHT = vector_add()


def grade(source=RIGHT):
    return hl.grade("vector-add", source, seed=5)


def run_clang(folder, source=RIGHT):
    return clang.run(gather(Source(source, "opencl")), "", folder)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (faults.KILL_CLANG, "Killed"),
        (faults.STOP_CLANG, "no progress"),
        ("kill -SEGV $$", "even with no source"),
        ("exit 1", "did not finish"),
        ("exit 0", "even with no source"),
        ('"$clang" "$@" | head -c 3000; exit', "cut short"),
        ('"$clang" "$@" | head -n -1; exit', "cut short"),
        ('exec "$clang" "$@" >/dev/full', "even with no source"),
        ("ulimit -v 100000", "clang"),
        ('exec "$clang" "$@" -include /hetero-lab/lost.h', "even with no source"),
    ],
)
def test_a_failing_clang_is_no_compile_error(machine, monkeypatch, tmp_path, fault, words):
    monkeypatch.setattr(toolchain, "STALL_SECONDS", 1.0 if "progress" in words else 60.0)
    machine.at_clang(fault)
    with pytest.raises(hl.MachineError, match=words):
        run_clang(tmp_path)


def test_a_source_that_was_lost_on_its_way_to_clang_is_no_compile_error(machine, tmp_path):
    machine.at_clang(f'rm -f "{tmp_path}/0"')
    with pytest.raises(hl.MachineError):
        run_clang(tmp_path)


def test_a_crash_is_the_sources_only_if_it_repeats(machine, tmp_path):
    machine.at_clang("kill -SEGV $$", times=1)
    assert "vector_add" in run_clang(tmp_path).assembly
    with pytest.raises(hl.CompileError, match="nested too deeply"):
        run_clang(tmp_path, vector_add(f"out[0] = {'!' * 50_000}n;"))


def test_memory_that_is_refused_is_the_sources_fault_only_on_a_machine_that_has_it(monkeypatch, tmp_path):
    huge = "__constant int big[1ul << 44] = {[(1ul << 44) - 1] = 1};"
    with pytest.raises(hl.CompileError, match="huge array"):
        run_clang(tmp_path, huge)
    monkeypatch.setattr(limits, "MEMORY_BYTES", 1 << 60)
    with pytest.raises(hl.MachineError, match="memory"):
        run_clang(tmp_path, huge)


def test_waiting_for_the_processor_counts_towards_no_limit(machine, monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "CLANG_SECONDS", 0.5)
    machine.at_clang("sleep 1")
    assert "vector_add" in run_clang(tmp_path).assembly
    assert worker.Worker().compute(time.sleep, 1, seconds=0.5) is None


def test_a_number_in_a_string_is_not_taken_for_lost_output(tmp_path):
    numbers = " ".join(f"!{number}" for number in range(500))
    assert "!499" in run_clang(tmp_path, vector_add(f'printf("{numbers}");')).assembly


@pytest.mark.parametrize("fault", [faults.KILL_CLANG, faults.KILL_COMPILER, faults.KILL_GRADER])
def test_a_passing_fault_is_retried_unseen(machine, fault):
    machine.at_clang(fault, times=1)
    assert grade().passed
    assert machine.struck == 1


def test_a_stopped_worker_is_replaced_even_if_its_pipe_is_full(machine, monkeypatch):
    assert grade().passed
    psutil.Process(stopped := grader.worker().pid).suspend()
    monkeypatch.setattr(worker, "STALL_SECONDS", 2.0)
    assert grade().passed
    assert not psutil.pid_exists(stopped)


def test_a_stopped_compiler_is_replaced(machine, monkeypatch):
    monkeypatch.setattr(worker, "STALL_SECONDS", 2.0)
    machine.at_clang(faults.STOP_COMPILER, times=1)
    assert "vector_add" in hl.compile(RIGHT)
    assert machine.struck == 1


def test_memory_that_an_earlier_call_left_is_not_charged_to_the_next():
    limited = worker.Worker(memory_limit=150 << 20)
    hold = "import sys, time; sys.held = [*getattr(sys, 'held', ()), b'x' * (100 << 20)]; time.sleep(0.3)"
    limited.compute(exec, hold, seconds=60)
    first = limited.pid
    limited.compute(exec, hold, seconds=60)
    assert limited.pid not in (first, None)


def _in_workers(line):
    return f"import os, resource, sys\nif 'worker_main' in ' '.join(sys.orig_argv):\n    {line}\n"


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))", "File too large"),
        ("resource.setrlimit(resource.RLIMIT_AS, (60 << 20, 60 << 20))", "worker process"),
        ("sys.executable = '/no/such/python'", "could not start"),
        ("os.environ['HETERO_LAB_ENGINE'] = 'lost'", "engine is missing"),
        ("from hetero_lab.compiler import pipeline; pipeline.translate = None", "fault in hetero-lab"),
        ("from hetero_lab.backends import sim; sim.simulate = lambda *_: os.abort()", "Aborted"),
        ("from hetero_lab.backends import sim; sim.simulate = lambda *_: bytes(1 << 60)", "no free memory"),
        ("from hetero_lab.grading import marking; marking.report_of = None", "TypeError in hetero-lab"),
    ],
    ids=["disk", "memory", "processes", "engine", "translating", "launching", "arrays", "reporting"],
)
def test_a_lasting_fault_gives_no_grade_and_leaves_no_trace(machine, monkeypatch, fault, words):
    monkeypatch.setattr(worker, "TRIES", 1)
    machine.at_start(_in_workers(fault))
    with pytest.raises(hl.MachineError, match=words):
        grade()
    machine.mend()
    assert grade().passed


def test_a_failing_cache_costs_only_a_compilation(machine, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("HETERO_LAB_CACHE", str(tmp_path / "file"))
    assert grade().passed


def test_progress_that_cannot_be_read_just_now_is_not_written_over(monkeypatch, tmp_path):
    monkeypatch.setenv("HETERO_LAB_DATA", str(tmp_path))
    report = grader.grade(find("vector-add").draw(5), Answer(RIGHT))
    progress.note_attempt(report)

    def failing(_):
        raise OSError(errno.EIO, "Input/output error")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "read_bytes", failing)
        progress.note_attempt(report.model_copy(update={"score": 0}))
    assert progress.standing("vector-add").best == 1


def test_a_full_disk_gives_the_bulk_command_errors_and_no_scores(tmp_path):
    (tmp_path / "ann.cl").write_text(RIGHT)
    (tmp_path / "bob.ipynb").write_text(notebook(cell(RIGHT)))
    done = subprocess.run(
        [sys.executable, "-m", "hetero_lab", "grade", "vector-add", tmp_path, "-j1"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
    )
    rows = [(row["student"], row["status"], row["score"]) for row in csv.DictReader(done.stdout.splitlines())]
    assert rows == [("ann", "error", ""), ("bob", "error", "")]
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
