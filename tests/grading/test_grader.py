import json
import re
from dataclasses import replace

import numpy as np
import pytest

import hetero_lab as hl
from hetero_lab.core.errors import HeteroLabError
from hetero_lab.core.inside import inside
from hetero_lab.grading import grader
from hetero_lab.grading.answer import Answer
from hetero_lab.grading.exercise import find
from hetero_lab.grading.report import Report
from hetero_lab.views.grades.checklist import grade_html
from tests.grading.making import ADD, failure, read, vector_add

GUARDED = "int i = get_global_id(0); if (i >= n) return;"


def grade(source, name="vector-add", **options):
    return hl.grade(name, source, **{"seed": 5, **options})


def test_a_right_answer_gets_full_marks():
    result = grade(vector_add())
    assert (result.score, result.passed, result.correct, result.hints) == (1, True, True, ())
    assert {check.status for check in result.checks} == {"passed"}
    assert result.run.counters.global_store_requests == 256 // 32


def test_tiers_give_partial_credit_in_order():
    naive, unpadded = (
        grade(read(f"transpose/wrong/{name}.cl"), "transpose") for name in ("naive", "unpadded")
    )
    # The naive one has no bank conflicts either, but that earns nothing before the first tier is met.
    assert (naive.score, naive.correct, naive.passed) == (0.4, True, False)
    assert [check.status for check in naive.checks[-2:]] == ["failed", "skipped"]
    # A warp reads 4 sectors, and writes 32 where 4 would do.
    assert (
        failure(naive).message.splitlines()[0]
        == "global_sectors is 13,824, and the budget is at most 3,379.2: that is 4.1 times as much."
    )
    assert unpadded.score == 0.75
    assert "32 banks" in unpadded.hints[0]
    assert (failure(unpadded).picture.view, failure(unpadded).picture.line) == ("memory", 8)


def test_a_missed_count_says_by_how_much():
    assert failure(grade(read("vector-add/wrong/one-worker.cl"))).message.splitlines()[0] == (
        "global_requests is 3,000, and the budget is at most 192: that is 15.6 times as much."
    )


def test_the_first_mismatch_names_its_element_values_and_writer():
    result = grade(vector_add(f"{GUARDED}\nout[i] = i == 70 || i == 90 ? 0 : a[i] + b[i];"))
    case = find("vector-add").draw(5).cases[0]
    right = case.values["a"][70] + case.values["b"][70]
    assert failure(result).message == (
        f"out[70] is 0.0, but should be {right!s}. 2 of 256 elements are wrong. "
        "The last store to it is by work-item 6 of work-group 1, on line 4."
    )
    assert (result.score, failure(result).picture.group) == (0, 1)


@pytest.mark.parametrize(
    ("body", "reason", "words"),
    [
        ("int i = get_global_id(0); out[i] = a[i] + b[i];", "out-of-bounds", "a[1000]"),
        (
            "int i = get_global_id(0); if (i < 256) out[i] = a[i] + b[i];",
            "mismatch",
            "No work-item stores to it",
        ),
        ("", "mismatch", "Nothing stores to out"),
        (f"{GUARDED} out[i] += a[i] + b[i];", "mismatch", "still the NaN"),
        (f"{GUARDED} out[i] = (a[i] - a[i]) / 0;", "mismatch", "A NaN comes from a step such as 0 / 0"),
        (f"{GUARDED} out[i] = (a[i] + b[i]) * 1.00001f;", "mismatch", "give or take"),
        # These leave the right output.
        (
            f"__local int seen; seen = get_local_id(0); barrier(0); {ADD} if (seen < 0) out[i] = 0;",
            "data-race",
            "seen",
        ),
        (f"{ADD} if (i == n) out[i] = 0;", "out-of-bounds", "out[1000]"),
        (f"{ADD} if (i == 0) ((__global float*)b)[0] = 1;", "input-changed", "writes to b"),
        (f"{ADD} if (i == 0) ((__global float*)a)[0] = a[0];", "input-changed", "writes to a"),
    ],
)
def test_wrong_answers_get_nothing(body, reason, words):
    result = grade(vector_add(body))
    assert (result.score, result.correct, failure(result).reason) == (0, False, reason)
    assert words in repr(result)
    assert result.run is not None


def test_outputs_copied_from_the_public_cases_do_not_pass():
    paper = find("scan").draw(5)
    totals = ", ".join(map(str, paper.cases[0].expected["totals"].values))
    cheat = read("scan/solution.cl").replace(
        "if (i < n)", "if (n == 8) { if (i < n) after[i] = known[i]; } else if (i < n)"
    )
    cheat = f"__constant int known[] = {{{totals}}};\n{cheat}"
    assert grade(cheat, "scan").checks[1].status == "passed"
    assert failure(grade(cheat, "scan", seed=None)).id == "case-1"


def test_an_answer_that_is_efficient_only_in_public_misses_the_tier():
    serial = "if (get_global_id(0) == 0) for (int i = 0; i < n; i++) out[i] = a[i] + b[i];"
    result = grade(vector_add(f"if (n == 1000) {{ {ADD} }} else {serial}"))
    assert (result.score, failure(result).picture) == (0.8, None)
    assert not re.search(r"\d", failure(result).message)


@pytest.mark.parametrize(
    "leak",
    [
        'printf("leak %d %f\\n", n, a[0]); out[0] = 0;',
        'printf("leak %d\\n", n);',
        "out[n + 777] = a[0];",
        "while (n) n = n | 1;",
    ],
)
def test_a_hidden_case_gives_only_pass_or_fail(leak):
    result = grade(vector_add(f"{ADD} if (i == 0 && n > 10000) {{ {leak} }}"))
    last = [check for check in result.checks if check.id.startswith("hidden")][-1]
    assert last.model_dump(exclude_defaults=True).keys() <= {"id", "title", "status", "reason"}
    assert (last.status, last.reason) == (("passed", "") if leak.endswith("n);") else ("failed", "hidden"))
    size = find("vector-add").draw(5).cases[-1].sizes["n"]
    shown = result.to_json() + grade_html(inside(result)) + repr(result) + result.run.stdout
    assert not re.search(rf"leak|\b({size}|{size:,})\b", shown)


def test_public_printf_is_shown_and_markup_stays_text():
    result = grade(vector_add(f'{ADD} if (i == 0) printf("<img src=x> %d", n);'))
    assert result.checks[1].stdout == "<img src=x> 256"
    assert "&lt;img src=x&gt; 256" in grade_html(inside(result))


def test_a_seed_decides_the_grade():
    wrong = vector_add(f"{GUARDED} out[i] = a[i] - b[i];")
    fresh = grade(wrong, seed=None)
    grader.worker().close()
    assert grade(wrong, seed=fresh.seed).to_json() == fresh.to_json()
    assert failure(grade(wrong, seed=None)).message != failure(fresh).message


def test_a_seeds_inputs_never_change():
    """Stored grades name their seed, so these are part of the format."""
    paper = find("vector-add").draw(0)
    assert [case.sizes["n"] for case in paper.cases] == [256, 1000, 1, 34, 2625, 19851]
    assert paper.cases[0].values["a"][0] == np.float32(-40.149963)


def test_a_stored_grade_reads_back_and_refuses_what_it_does_not_know():
    result = grade(read("sum/wrong/no-barrier.cl"), "sum")
    assert Report.from_json(result.to_json()) == inside(result)
    stored = json.loads(result.to_json())
    assert " ".join(stored) == (
        "format exercise title revision seed language source_sha256 "
        "points max_points score correct passed checks hints"
    )
    for text, words in [
        (json.dumps(stored | {"format": 2}), "Upgrade"),
        (json.dumps(stored | {"score": 7}), "score"),
        ("[]", "format = 1"),
        ("{", "not JSON"),
    ]:
        with pytest.raises(HeteroLabError, match=words):
            Report.from_json(text)


@pytest.mark.parametrize(
    ("source", "reason", "words"),
    [
        ("", "signature", "no kernel"),
        ("__kernel void add(int n) {}", "signature", "The answer has: add."),
        ("__kernel void vector_add(int n) {}", "signature", "but the answer has vector_add(int n)"),
        (vector_add("").replace("float* out", "int* out"), "signature", "parameter 3, out"),
        (vector_add("out[0] = x;"), "compile", "undeclared identifier 'x'"),
        (vector_add("\ud800"), "compile", "cannot be part of a program"),
        (vector_add(f"{ADD} while (n) n = n | 1;"), "step-limit", "A case may take 20,000,000 steps"),
        (
            vector_add("float x[1 << 28]; x[n] = 1; out[0] = x[n / 2];"),
            "launch",
            "x takes 1,073,741,824 bytes",
        ),
        (vector_add("__local float x[1 << 20]; x[n] = 1;"), "launch", "4,194,304 bytes"),
        (vector_add("x[n] = 1;", "__global float x[1 << 27];"), "limit", "64 MiB"),
        (vector_add(before="// padding\n" * 10_000), "limit", "100,000 characters"),
        (
            vector_add("E(E(E(n = n * n + 1;)))", "#define E(x) " + "x " * 25),
            "limit",
            "30,000 instructions",
        ),
        (
            "template <int N> struct A { enum { v = A<N + 1>::v + A<N + 2>::v }; }; int x = A<0>::v;",
            "compile",
            "recursive template",
        ),
    ],
    ids=lambda value: ascii(value)[-24:],
)
def test_an_answer_that_cannot_run_is_told_why(source, reason, words):
    result = grade(source)
    assert (result.score, failure(result).reason) == (0, reason)
    assert words in repr(result)
    assert "max_steps=" not in repr(result)
    assert len(result.to_json()) < 40_000
    assert "hl-failed" in grade_html(inside(result))


def test_a_macro_bomb_costs_only_its_own_answer():
    bomb = "#define A0 x x x x x x x x\n" + "".join(f"#define A{n + 1} {f'A{n} ' * 8}\n" for n in range(12))
    result = grade(vector_add("ID(A12)", f"{bomb}#define ID(x) x"))
    assert result.score == 0
    assert "which is the limit" in repr(result)
    assert grade(vector_add()).passed


def test_a_flood_of_printf_is_cut():
    result = grade(vector_add(f'{ADD} for (int k = 0; k < 1000; k++) printf("%900d", k);'))
    assert result.checks[1].stdout.endswith("[The rest is not shown.]")
    assert len(result.to_json()) < 20_000


@pytest.mark.parametrize("directive", ["#include", "#embed"])
def test_an_answer_can_read_no_file(directive, tmp_path, monkeypatch):
    secret = tmp_path / "secret.h"
    secret.write_text("#error swordfish\n")
    monkeypatch.chdir(tmp_path)
    grader.worker().close()  # so that the next one starts in this folder
    for name in (secret, "secret.h", f"../../../../../../..{secret}"):
        lines = f'__constant char leak[] = {{\n{directive} "{name}"\n, 0}};'
        result = grade(vector_add(f'{ADD} printf("%s", leak);', lines))
        assert not result.passed
        assert "swordfish" not in result.to_json()
    assert not grade(f'#include "{find("vector-add").folder / "solution.cl"}"').correct
    grader.worker().close()


@pytest.mark.parametrize(
    ("limit", "value", "words"),
    [("BASE_SECONDS", 0.1, "took more than"), ("MEMORY_BYTES", 1 << 20, "memory")],
)
def test_the_worker_bounds_time_and_memory(monkeypatch, limit, value, words):
    paper = find("vector-add").draw(1)
    slow = replace(paper, rules=paper.rules.model_copy(update={"max_steps": 10**9}))
    with monkeypatch.context() as patch:
        patch.setattr(grader, "_SECONDS_PER_STEP", 0 if limit == "BASE_SECONDS" else 1e-7)
        patch.setattr(grader, limit, value)
        patch.setattr(grader, "_local", type(grader._local)())
        report = grader.grade(slow, Answer(vector_add(f"{ADD} while (n) n = n | 1;")))
    assert (report.score, report.failure.reason) == (0, "limit")
    assert words in report.failure.message


def test_a_function_cannot_rewrite_or_replace_its_harness():
    right = read("group-maximum/solution.cl")
    assert grade(f"{right}\n#define out x\n#define rescale_rows other", "group-maximum").passed
    assert grade(f"#define most 1\n{right.replace('most', 'top')}", "group-maximum").passed
    own = (
        f"{right}\n__kernel void rescale_rows(__global const float* x, __global float* out, int columns) {{}}"
    )
    assert "redefinition" in repr(grade(own, "group-maximum"))
    assert "group_maximum" in failure(grade("", "group-maximum")).findings[0].message


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("", "You choose the sizes of brighten"),
        ("// launch: grid = 1, block = 1\n// launch: grid = 2, block = 1", "two launch lines"),
        ("// launch other: grid = 1, block = 1", "must name brighten"),
        ("// launch: grid = n, block = 1", "n is unknown. The names are: width, height"),
        ("// launch: grid = image, block = 1", "image is unknown"),
        ("// launch: grid = width \N{EN DASH} 1, block = 1", "EN DASH"),
        ("// launch: grid = 1 block = 1", "commas"),
        ("// launch: grid = 1, block = 1, max_steps = 1000000000000", "global_size and local_size"),
        ("// launch: grid = open('made', 'w'), block = 1", "is not allowed"),
        ("// launch: grid = ceil(width / 32), block = 32", "ceil_div"),
        ("// launch: global_size = (width, height), local_size = (32, 8)", "does not divide"),
        ("// launch: grid = 1, block = 4096", "1,024"),
        ("// launch: grid = 1 << 21, block = 1024", "step limit"),
    ],
)
def test_launch_lines_are_checked(line, words):
    kernel = re.sub(r"//.*", "", read("brighten/solution.cl"))
    result = grade(f"{line}\n{kernel}", "brighten")
    assert result.score == 0
    assert words in repr(result)


def test_a_launch_line_survives_windows_and_a_web_page():
    source = read("brighten/right/flat.cu").replace("\n", "\r\n").replace(" ", "\N{NO-BREAK SPACE}")
    assert grade(f"\ufeff{source}", "brighten").passed


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("vector-ad", ""), "Did you mean vector-add"),
        ((vector_add(), "vector-add"), "name comes first"),
        (("vector-add", "answer.cl"), "pathlib.Path"),
        (("vector-add", b""), "must be a str"),
        (("vector-add", "", "fortran"), "no language"),
        (("vector-add", "", None, -1), "seed"),
    ],
)
def test_a_wrong_call_raises(arguments, words):
    with pytest.raises(HeteroLabError, match=words):
        hl.grade(*arguments)


def test_a_template_in_place_of_a_kernel_is_called_one():
    answer = "template <class T> __global__ void vector_add(const T* a, const T* b, T* out, int n) {}"
    assert failure(grade(answer)).message.endswith("The answer has: the template vector_add.")
