"""Programs that use no device: their input and output, their crashes, and how they end."""

import _thread
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import hetero_lab as hl
from hetero_lab.api import program_run
from hetero_lab.core.errors import HeteroLabError
from hetero_lab.programs import process
from hetero_lab.programs.building import Sources, build
from hetero_lab.programs.running import RunningProgram
from hetero_lab.runtime import registry

HOST = Path(__file__).with_name("host.cpp")


def line_of(comment):
    return next(
        n for n, line in enumerate(HOST.read_text().splitlines(), 1) if line.endswith(f"// {comment}")
    )


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return build(Sources(paths=(HOST,)), tmp_path_factory.mktemp("host") / "host")


def outcome_of(built, case, **keywords):
    program = RunningProgram(registry.resolve("sim"), built)
    return process.run_process(program, [str(built.executable), case], **keywords)


def command(*words, **keywords):
    words = [sys.executable, "-m", "hetero_lab", *map(str, words)]
    return subprocess.run(words, capture_output=True, timeout=120, check=False, **keywords)


def test_arguments_input_and_output(capsys):
    run = hl.run(HOST, args=["echo", "two words", 5, Path("a")], stdin="héllo\n")
    assert (run.stdout, run.stderr, run.returncode) == ("begun\n[two words][5][a]héllo\n", "to stderr\n", 3)
    assert capsys.readouterr() == (run.stdout, run.stderr)
    assert run.findings == ()
    assert run.seconds == 0
    assert repr(run) == "host.cpp on sim:h200, no launches, exit status 3"
    for needs_launches in (lambda: run + run, lambda: hl.compare(run, run), run.memory):
        with pytest.raises(HeteroLabError, match=r"none|no kernel"):
            needs_launches()


def test_files_are_those_of_the_working_folder(built, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.txt").write_text("word")
    outcome_of(built, "file")
    assert Path("out.txt").read_text() == "word!"


def test_large_input_and_output_do_not_block_each_other(built):
    data = b"0123456789abcde\n" * 100_000
    assert outcome_of(built, "echo", stdin=data).stdout == "begun\n" + data.decode()
    assert outcome_of(built, "reads nothing", stdin=data).returncode == 0


@pytest.mark.parametrize(
    ("case", "title", "comments", "words"),
    [
        ("null", "null pointer in host code", ["reads null", "passes null"], "reads the address 0x0"),
        ("wild", "bad pointer in host code", ["writes wildly"], "writes the address 0x7000000"),
        ("divide", "division by zero in host code", ["divides"], "divided by 0"),
        ("assert", "failed assertion in host code", ["asserts"], "count == 99 is false"),
        ("throw", "uncaught exception", ["throws"], "std::runtime_error is thrown: out of luck"),
        ("abort", "abort in host code", ["aborts"], "aborts"),
        ("twice", "damaged heap in host code", ["frees twice"], "double free"),
        ("recurse", "stack overflow in host code", None, "descend"),
        ("jump", "null pointer in host code", None, "0x0"),
        ("killed", "the program was killed", [], "SIGKILL"),
    ],
)
def test_a_crash_is_a_finding_with_its_line(built, case, title, comments, words):
    outcome = outcome_of(built, case)
    [finding] = outcome.findings
    assert (finding.kind, finding.title, outcome.stdout) == ("host-crash", title, "begun\n")
    assert words in finding.message
    assert outcome.returncode < 0
    if comments is not None:
        assert [row.location.line for row in finding.evidence if row.location] == list(map(line_of, comments))


def test_an_error_is_raised_with_the_run():
    with pytest.raises(hl.KernelError, match="null pointer in host code") as raised:
        hl.run(HOST, ["null"])
    assert raised.value.run.stdout == "begun\n"
    assert hl.run(HOST, ["null"], raise_on_error=False).findings[0].line == line_of("reads null")


def test_output_appears_while_it_runs_and_an_interrupt_leaves_no_process(built):
    heard = []

    def echo(_, data):
        heard.extend(int(word) for word in data.split() if word.isdigit())
        if heard:
            _thread.interrupt_main()

    with pytest.raises(KeyboardInterrupt):
        outcome_of(built, "spin", echo=echo)
    assert len(heard) == 2
    assert not psutil.pid_exists(heard[0])
    # Whoever adopts the grandchild may be slow to reap it.
    left = [each for each in psutil.process_iter() if each.pid == heard[1]]
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in psutil.wait_procs(left, 1)[1])


def test_endless_output_is_bounded(monkeypatch, capsys):
    monkeypatch.setattr(process, "MOST_OUTPUT", 1 << 20)
    run = hl.run(HOST, ["flood"], raise_on_error=False)
    assert [finding.kind for finding in run.findings] == ["endless-output"]
    assert len(run.stdout) == 1 << 20
    shown = capsys.readouterr()
    assert len(shown.out) == program_run.SHOWN_CHARACTERS
    assert "run.stdout" in shown.err


def test_a_run_leaves_no_descriptor_open(built):
    before = psutil.Process().num_fds()
    for case in ("echo", "null"):
        outcome_of(built, case)
    assert psutil.Process().num_fds() == before


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"source": "missing.cu"}, "there is no file missing.cu"),
        ({"source": 5}, "text, as a path or as a list of paths"),
        ({"source": []}, "text, as a path or as a list of paths"),
        ({"source": "script.py"}, "hetero-lab run script.py"),
        ({"args": "-n 5"}, "one item for each argument"),
        ({"args": [None]}, "text, a number or a path"),
        ({"stdin": Path("in.txt")}, "the input itself"),
        ({"lang": "rust"}, "Choose cuda"),
        ({"grid": 4}, "no keyword grid="),
        ({"max_steps": 0}, "max_steps must be"),
    ],
)
def test_bad_input_is_named(keywords, message):
    with pytest.raises((hl.CompileError, hl.LaunchError), match=message):
        hl.run(**{"source": HOST, **keywords})


def test_the_command_passes_bytes_arguments_and_status_through(tmp_path):
    page = tmp_path / "run.html"
    done = command("run", HOST, "--save", page, "--", "echo", "--save", "--", input=b"\xff\x00<b>")
    assert (done.stdout, done.stderr) == (b"begun\n[--save][--]\xff\x00<b>", b"to stderr\n")
    assert done.returncode == 3
    assert "&lt;b&gt;" in page.read_text(encoding="utf-8")


def test_an_executable_prints_its_finding_after_its_output(built):
    done = subprocess.run(
        [built.executable, "assert"],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=120,
        check=False,
    )
    output, _, finding = done.stdout.decode().partition("error: ")
    assert "begun" in output
    assert done.returncode != 0
    assert finding.startswith(f"failed assertion in host code, line {line_of('asserts')} of")


def test_an_executable_that_uses_no_device_needs_no_python(built):
    environment = {**os.environ, "HETERO_LAB_PYTHON": "/nowhere", "PATH": ""}
    assert subprocess.run([built.executable], env=environment, check=False).returncode == 0
    done = subprocess.run([built.executable, "null"], env=environment, capture_output=True, check=False)
    assert done.returncode == 1
    assert b"set HETERO_LAB_PYTHON" in done.stderr
