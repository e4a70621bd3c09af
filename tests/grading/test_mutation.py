"""The mutants that `exercise check` makes, and what it says of those that keep full marks."""

import io
import zipfile

import pytest

from hetero_lab import compiler
from hetero_lab.cli import main
from hetero_lab.core.errors import MachineError
from hetero_lab.core.source import Source
from hetero_lab.core.worker import Worker, WorkerOutOfMemory
from hetero_lab.grading.exercise import Exercise
from hetero_lab.grading.handout import write_handout
from hetero_lab.grading.mutation import mutants_of, try_mutants
from hetero_lab.grading.mutation.mutants import unread_lines
from hetero_lab.grading.stored import ExerciseError
from tests.grading.making import edit, exercise


def marked(head, body):
    return f"{head} {{\n// BEGIN SOLUTION\n{body}\n// END SOLUTION\n}}\n"


def changes(body, language="cuda"):
    return [mutant.change for mutant in mutants_of(marked("void f(int n = 1 + 2)", body), language)]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return a < b;", ["a < b => a <= b", "a < b => a < b - 1"]),
        ("return a >= 4;", ["a >= 4 => a > 4", "a >= 4 => a >= 3"]),
        ("return a && !b;", ["a && !b => a", "a && !b => !b", "!b => b"]),
        ("return a ? b : c;", ["a => always", "a => never"]),
        ("return fminf(a, b);", [f"fminf(a, b) => {it}" for it in ("fmaxf(a, b)", "a", "b")]),
        ("return a * 2.5f;", ["a * 2.5f => a + 2.5f", "a * 2.5f => a * 2.525f"]),
        ("float low = -INFINITY;", ["-INFINITY => INFINITY", "low = -INFINITY => low = -0"]),
        (
            "for (;; i++) if (a) break;",
            ["loop on true runs once", "i++ => i += 2", "a => always", "break removed"],
        ),
        ("__shared__ float tile[16];", ["tile[16] => tile[15]"]),
        ("#define HALF(x) (x / 2) // é", ["x / 2 => x * 2", "x / 2 => x / 1", "x / 2 => x / 3"]),
        ("__syncwarp(); __syncwarp();", ["barrier removed", "barrier removed #2"]),
        ("return __syncthreads_or(a);", ["barrier removed"]),
        ("__threadfence();", ["fence removed", "fence narrowed to the group"]),
    ],
)
def test_each_kind_of_change(body, expected):
    assert changes(body) == expected


def test_only_the_students_code_is_changed_and_only_where_it_is_code():
    body = """// a < b, ça
        // STARTER return a + 1;
        __global const float* p = &q->r; /* x * 2 */
        const char* s = "1 + 2";
        sycl::vec<float, 4> v = sycl::plus<float>()(a, b);
        #pragma unroll 4
        int i = get_global_id(0);"""
    assert changes(body, "sycl") == []
    (mutant,) = mutants_of(marked("void f()", "// größer\nreturn a - b * c.d;"), "cuda")[1:]
    assert (str(mutant), mutant.text.split("\n")[3]) == (
        "solution.cu:4: b * c.d => b + c.d",
        "return a - (b + c.d);",
    )


@pytest.mark.parametrize(
    ("declared", "cell", "narrowed"),
    [
        ("__shared__ int a, b;", "&a", False),
        ("__shared__ int a[N * 2], b[4][4];", "&b[i][j]", False),
        ("extern __shared__ int a[];", "a + i", False),
        ("__shared__ int a[4];", "&bins[a[i]]", True),
        ("__shared__ int* a;", "a", True),
        ("__shared__ Job a;", "a.total", True),
    ],
)
def test_an_atomic_is_narrowed_only_where_another_group_could_reach(declared, cell, narrowed):
    assert ("atomic add narrowed to the group" in changes(f"{declared}\natomicAdd({cell}, x);")) == narrowed


def test_syntax_that_hides_code_is_owned_up_to():
    assert unread_lines(marked("void f()", "int a = 1;\nint b = @ a;")) == [4]


REF = "sycl::atomic_ref<int, sycl::memory_order::acq_rel, sycl::memory_scope::device>"
SPLIT = "split into a load and a store"


@pytest.mark.parametrize(
    ("language", "head", "body", "expected"),
    [
        (
            "opencl",
            "__kernel void f(__global int* p, __global atomic_int* q)",
            """int e = atomic_max(p, p[1]); barrier(CLK_LOCAL_MEM_FENCE);
            p[2] = atomic_compare_exchange_strong(q, &e, atomic_load(q + 1));""",
            ["atomic max made plain", "barrier narrowed to the warp", "atomic compare-and-swap made plain"],
        ),
        (
            "cuda",
            "__global__ void f(float* p, unsigned* q)",
            "atomicAdd(p, p[1]); q[1] = atomicCAS(q, 1, 2);",
            [
                f"atomic add {SPLIT}",
                "atomic add narrowed to the group",
                "atomic compare-and-swap never compares",
            ],
        ),
        (
            "sycl",
            "#include <sycl/sycl.hpp>\nvoid f(sycl::nd_item<1> me, int* p)",
            f"{REF} r(*p); p[1] = r.fetch_add(1); me.barrier();",
            ["atomic_ref made plain", f"atomic add {SPLIT}", "barrier narrowed to the warp"],
        ),
    ],
    ids=["opencl", "cuda", "sycl"],
)
def test_weakened_barriers_and_atomics_compile(language, head, body, expected):
    mutants = {mutant.change: mutant for mutant in mutants_of(marked(head, body), language)}
    for change in expected:
        assert list(compiler.compile_source(Source(mutants[change].text, language)).kernels) == ["f"]


LOUD = "if (x[i] > limit) out[i] = x[i];"
TIE = "x[i] > limit => x[i] >= limit"


@pytest.fixture
def loud(tmp_path):
    """Its inputs have no tie."""
    folder = exercise(
        tmp_path / "loud",
        """
        cases = [{ sizes = { n = 64 } }]
        [[launch]]
        kernel = "loud(const float* x, float* out, float limit)"
        grid = 1
        block = 64
        [outputs]
        out = { type = "float" }
        """,
        """
        def inputs(rng, n):
            return {"x": np.arange(n, dtype=np.float32), "out": np.zeros(n, np.float32), "limit": 20.5}
        def reference(x, limit):
            return {"out": x * (x > limit)}
        """,
        marked("__kernel void loud(__global float* x, __global float* out, float limit)", LOUD),
    )
    edit(folder / "solution.cl", "{\n", "{ int i = get_local_id(0);\n")
    return folder


def record(folder, *changes, more=""):
    entry = f'[[mutant]]\nchanges = {list(changes)}\nreason = "No reading is ever half way."\n{more}'
    (folder / "equivalent.toml").write_text(f"format = 1\n{entry}")


def check(folder, capsys, *options):
    status = main(["exercise", "check", str(folder), "--seeds", "1", "--jobs", "1", *options])
    return status, capsys.readouterr().out


def test_check_lists_a_survivor_until_a_case_kills_it(loud, capsys):
    status, printed = check(loud, capsys)
    assert status == 0
    assert "WEAK  mutants: 3 lose marks, 0 recorded as equivalent, 1 keep full marks:" in printed
    assert f"solution.cl:3: {TIE}\n" in printed
    assert "add a case with a tie" in printed
    assert check(loud, capsys, "--strict")[0] == 1
    assert "mutants" not in check(loud, capsys, "--no-mutants")[1].replace(str(loud), "")
    edit(loud / "problem.py", "20.5", "20.0")
    assert check(loud, capsys, "--strict")[0] == 0


def test_one_lucky_seed_makes_a_survivor(loud):
    edit(loud / "problem.py", "20.5", "rng.choice([20, 20.5])")
    limits = {Exercise(loud).draw(seed).cases[0].values["limit"]: seed for seed in range(9)}
    assert not try_mutants(Exercise(loud), [limits[20]]).survivors
    assert [it.change for it in try_mutants(Exercise(loud), [limits[20], limits[20.5]]).survivors] == [TIE]


def test_a_record_covers_each_language_outlives_edits_and_stays_private(loud):
    head = "__global__ void loud(float* x, float* out, float limit)"
    (loud / "solution.cu").write_text(marked(head, "\nint i = threadIdx.x;\n" + LOUD.replace(" > ", ">")))
    revision = Exercise(loud).revision
    record(loud, TIE)
    result = try_mutants(Exercise(loud), [0])
    assert (result.survivors, result.stale, result.equivalent, result.killed) == ((), (), 2, 6)
    record(loud, TIE, more='languages = ["cuda"]')
    assert [it.file for it in try_mutants(Exercise(loud), [0]).survivors] == ["solution.cl"]
    archive = zipfile.ZipFile(io.BytesIO(write_handout(Exercise(loud).draw(0))))
    assert b"half way" not in b"".join(map(archive.read, archive.namelist()))
    assert Exercise(loud).revision == revision


def test_an_untrue_record_fails_the_check(loud, capsys):
    record(loud, TIE, "x[i] > limit => always", "barrier removed")
    status, printed = check(loud, capsys)
    assert status == 1
    assert 'lists "x[i] > limit => always", but at solution.cl:3 it fails a case' in printed
    assert 'lists "barrier removed", but no solution has that mutant' in printed
    edit(loud / "equivalent.toml", "No reading is ever half way.", " ")
    with pytest.raises(ExerciseError, match="mutant #1 reason"):
        try_mutants(Exercise(loud), [0])


def test_endless_mutants_are_stopped_and_broken_ones_do_not_count(loud):
    edit(loud / "exercise.toml", "cases =", "max_steps = 1_000_000_000\ncases =")
    edit(loud / "solution.cl", LOUD, "while (x[i] > limit) { out[i] = *(i + x); limit = INFINITY; }")
    result = try_mutants(Exercise(loud), [0])
    assert result.uncompiled == 1  # i - x
    assert [it.change for it in result.survivors] == ["loop on x[i] > limit runs once", TIE]


def test_a_worker_that_fails_kills_no_mutant(loud, monkeypatch):
    def die(*arguments, **options):
        raise WorkerOutOfMemory("the worker process needed more than 1536 MiB of memory")

    monkeypatch.setattr(Worker, "compute", die)
    with pytest.raises(MachineError, match="1536 MiB"):
        try_mutants(Exercise(loud), [0])


def test_progress_is_told_from_none_to_all(loud):
    told = []
    try_mutants(Exercise(loud), [0], progress=lambda *counts: told.append(counts))
    total = sum(len(mutants_of(text, language)) for language, text in Exercise(loud).solutions.items())
    assert (told[0], told[-1]) == ((0, total), (total, total))
