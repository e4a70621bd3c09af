"""What a tier can measure, and what a student is shown of a missed one."""

import pytest

import hetero_lab as hl
from hetero_lab.cli import main
from hetero_lab.core.inside import inside
from hetero_lab.grading import grader, launches, marking, measures
from hetero_lab.grading.answer import Answer, build
from hetero_lab.grading.exercise import Exercise
from hetero_lab.grading.handout import write_handout
from hetero_lab.grading.launches import run_case
from tests.grading.making import EXERCISES, edit, exercise, failure

HEAD = "__global__ void copy(const float* x, float* out, int n)"
INDEX = "int i = blockIdx.x * 64 + threadIdx.x;"
EVEN = f"{INDEX} out[i] = x[i];"
ONE_WARP = "if (blockIdx.x == 2 && threadIdx.x < 32) for (int i = threadIdx.x; i < n; i += 32) out[i] = x[i];"


def copying(tmp_path, *budgets, repeat=1):
    return exercise(
        tmp_path / "copy",
        f"""
        cases = [{{ sizes = {{ n = 256 }}, measured = true }}]
        [[launch]]
        kernel = "copy(const float* x, float* out, int n)"
        grid = 4
        block = 64
        repeat = {repeat}
        [outputs]
        out = {{ type = "float" }}
        [[tier]]
        title = "Quick"
        points = 1
        budgets = {list(budgets or ["flops >= 0"])}
        """,
        """
        def inputs(rng, n): return {"x": rng.uniform(1, 2, n).astype(np.float32)}
        def reference(x): return {"out": x}
        """,
    )


def measured(tmp_path, body, repeat=1, counters="compiled"):
    folder = copying(tmp_path, repeat=repeat)
    edit(folder / "exercise.toml", "format = 2", f'format = 2\ncounters = "{counters}"')
    paper = Exercise(folder).draw(1)
    return measures.of(run_case(paper, paper.cases[0], build(paper, Answer(f"{HEAD} {{ {body} }}"))))


def missed(tmp_path, body, *budgets):
    grade = hl.grade(copying(tmp_path, *budgets), f"{HEAD} {{\n{body}\n}}", seed=1)
    return failure(grade), grade.run


@pytest.mark.parametrize(
    ("body", "requests"),
    [
        (EVEN, 2),
        (ONE_WARP, 16),
        ("if (!blockIdx.x) for (int i = threadIdx.x; i < n; i += 64) out[i] = x[i];", 8),
        (f"{INDEX} if (i % 32 == 0) for (int j = i; j < i + 32; j++) out[j] = x[j];", 64),
    ],
    ids=["even", "one warp", "one group", "one lane in each warp"],
)
def test_the_longest_warps_requests_show_who_did_the_work(tmp_path, body, requests):
    assert measured(tmp_path, body)["longest_warp_global_requests"] == requests


def test_idle_loops_dilute_a_share_but_no_absolute_figure(tmp_path):
    even, alone = measured(tmp_path, EVEN), measured(tmp_path, ONE_WARP)
    padded = measured(tmp_path, f"{ONE_WARP} else for (volatile int k = 0; k < 15; k += 1);")
    assert even["longest_warp_share"] == 1 / 8
    assert alone["longest_warp_share"] > 0.4 > 0.25 > padded["longest_warp_share"]
    assert padded["longest_warp_instructions"] >= alone["longest_warp_instructions"]
    assert padded["longest_warp_global_requests"] == 16


def test_a_serial_sum_is_as_long_however_its_loads_are_merged(tmp_path):
    start = f"{INDEX} __shared__ float all[64]; all[i % 64] = x[i]; __syncthreads(); float sum = 0;"
    found = measured(tmp_path, f"{start} if (!i) for (int k = 0; k < 64; k++) sum += all[k]; out[i] = sum;")
    assert (found["longest_warp_flops"], found["longest_warp_local_requests"]) == (64, 1 + 16)


def test_the_longest_warps_of_launches_add_up(tmp_path):
    thrice = measured(tmp_path, EVEN, repeat=3)
    assert (thrice["longest_warp_global_requests"], thrice["longest_warp_share"]) == (6, 1 / 8)


@pytest.mark.parametrize(
    ("adding", "expected"),
    [
        ("atomicAdd(cells, 1);", (8, 248, 256, 3)),
        ("for (int k = 0; k < 32; k++) if (i % 32 == k) atomicAdd(cells, 1);", (256, 0, 256, 34)),
        ("if (threadIdx.x < 5) atomicAdd(cells + i % 2, 1);", (4, 12, 20, 3)),
    ],
    ids=["at once", "a lane at a time", "two cells"],
)
def test_atomics_are_counted_however_they_are_spread(tmp_path, adding, expected):
    start = f"{EVEN} __shared__ int cells[64], more[64]; cells[i % 64] = more[i % 64] = 0; __syncthreads();"
    found = measured(tmp_path, start + adding, counters="source")
    names = ("atomic_requests", "atomic_collisions", "atomic_operations", "longest_warp_local_requests")
    assert tuple(found[name] for name in names) == expected


def test_shuffles_and_votes_are_counted(tmp_path):
    body = f"{EVEN} for (int k = 0; k < 5; k++) n += __shfl_down_sync(~0u, n, 1); __any_sync(~0u, n);"
    assert measured(tmp_path, body)["collectives"] == 6 * 8


@pytest.mark.parametrize(("load", "store"), [("i", "j"), ("j", "i")])
def test_a_missed_total_names_and_opens_the_access_at_fault(tmp_path, load, store):
    body = f"""{INDEX} int j = blockIdx.x * 64 + i % 8 * 8 + i % 64 / 8; __shared__ float tile[64];
        tile[{load} % 64] = x[{load}]; __syncthreads(); out[{store}] = tile[{store} % 64];"""
    check, run = missed(tmp_path, body, "global_sectors <= 64")
    bad, good = ("stores to out", "loads from x")[:: 1 if store == "j" else -1]
    assert check.message.split("\n") == [
        "global_sectors is 96, and the budget is at most 64: that is 1.5 times as much.",
        f"Of the global_sectors, {bad} take 64 where 32 would do, {good} take 32. "
        f"Look at the {bad} on line 3.",
    ]
    site = inside(inside(run).launches[0].result).profile.sites[check.picture.site]
    assert (check.picture.view, site.kind + "s") == ("memory", bad.split()[0])
    assert site.counters.global_efficiency == 0.5


def test_waste_is_blamed_before_a_larger_but_perfect_access(tmp_path):
    body = f"""{INDEX} int j = i / 64 * 64 + i % 8 * 8 + i % 64 / 8;
        float sum = 0; for (int k = 0; k < 3; k++) sum += x[(i + 32 * k) % n];
        out[j] = x[i] * 0 + sum * 0 + __ldg(x + j);"""
    check, _ = missed(tmp_path, body, "global_load_sectors <= 170")
    assert check.picture.line == 4


def test_the_picture_opens_a_group_that_makes_the_access(tmp_path):
    check, _ = missed(tmp_path, ONE_WARP, "global_requests <= 15")
    assert (check.picture.view, check.picture.group) == ("memory", 2)
    check, _ = missed(tmp_path, ONE_WARP, "longest_warp_global_requests <= 4")
    assert (check.picture.view, check.picture.group) == ("work_items", 2)
    assert check.message.endswith(
        "One warp of block 2 has 16 of the launch's 16 global_requests, and the launch has 8 warps. "
        "Look at the loads from x on line 2, where that warp makes 8."
    )


def test_a_longest_warp_is_blamed_for_what_the_others_do_not_do(tmp_path):
    body = "float sum = 0; for (int k = 0; k < 20; k++) sum += x[k];\n"
    body += ONE_WARP.replace("= x[i]", "= x[i] + 0 * sum")
    check, _ = missed(tmp_path, body, "longest_warp_global_requests <= 30")
    assert check.message.endswith("on line 3, where that warp makes 8.")
    assert (check.picture.group, check.picture.line) == (2, 3)


def test_a_longest_warp_over_several_launches_says_that_it_is_a_sum(tmp_path):
    folder = copying(tmp_path, "longest_warp_global_requests <= 4", repeat=3)
    message = failure(hl.grade(folder, f"{HEAD} {{ {ONE_WARP} }}", seed=1)).message
    assert "longest_warp_global_requests is 48" in message
    assert "It adds up the longest warps of 3 launches. In launch 1, one warp of block 2 has 16 " in message


@pytest.mark.parametrize(
    ("limit", "said"),
    [("113.656", "113.7: that is 14.3 over"), ("127.99", "128: that is 0.01 over")],
)
def test_the_excess_has_the_decimals_of_the_budget(tmp_path, limit, said):
    check, _ = missed(tmp_path, EVEN, f"2 * global_sectors <= {limit}")
    assert f"is 128, and the budget is at most {said}." in check.message


def test_a_compound_budget_names_its_largest_term(tmp_path):
    body = f"{EVEN}\nfor (int k = 0; k < 5; k++)\n__syncthreads();"
    check, _ = missed(tmp_path, body, "global_sectors + 10 * barriers <= 100")
    assert check.message.endswith(
        "In it, global_sectors is 64, barriers is 40. The one to work on is barriers.\n"
        "Of the barriers, line 4 has the most: 40."
    )
    assert check.picture.view == "timeline"


def test_a_ratio_that_is_too_low_blames_its_divisor(tmp_path):
    check, _ = missed(tmp_path, ONE_WARP, "global_load_bytes / global_requests >= 100")
    assert "The one to work on is global_requests." in check.message


@pytest.mark.parametrize("budget", ["global_load_sectors <= 10", "longest_warp_global_requests <= 2"])
def test_the_teachers_kernel_is_never_blamed(tmp_path, budget):
    folder = copying(tmp_path, budget)
    (folder / "harness.cu").write_text(
        f"__device__ float first(const float* x);\n{HEAD} {{ {INDEX} out[i] = x[i] + 0 * first(x); }}"
    )
    answer = Answer("__device__ float first(const float* x) {\n\n\nreturn x[0]; }")
    assert grader.grade(Exercise(folder).draw(1), answer).failure.picture.line == 4


TWICE = f"{HEAD} {{ {INDEX} out[i] = 2 * x[i] - x[i]; }}"


@pytest.mark.parametrize(
    ("start", "passes"),
    [("format = 2", True), ("format = 1", False), ('format = 2\ncounters = "source"', False)],
)
def test_an_exercise_and_its_handout_count_the_form_that_its_budgets_were_made_for(tmp_path, start, passes):
    folder = copying(tmp_path, "global_load_requests <= n / 32")
    edit(folder / "exercise.toml", "format = 2", start)
    (handout := tmp_path / "given.handout").write_bytes(write_handout(Exercise(folder).draw(1)))
    for grade in (hl.grade(folder, TWICE), hl.grade(handout, TWICE)):
        assert grade.passed == passes
        assert ("counts the source as written" in repr(grade)) != passes


def test_check_tells_a_teacher_what_format_2_would_change(tmp_path, capsys):
    folder = copying(tmp_path, "global_load_requests <= n / 32")
    edit(folder / "exercise.toml", "format = 2", "format = 1")
    (folder / "solution.cl").unlink()
    (folder / "solution.cu").write_text(f"{HEAD} {{\n// BEGIN SOLUTION\n{EVEN}\n// END SOLUTION\n}}")
    (folder / "wrong").mkdir()
    (folder / "wrong/twice.cu").write_text(f"// fails: tier-1\n{TWICE}")
    assert main(["exercise", "check", str(folder), "--seeds", "1", "--jobs", "1", "--no-mutants"]) == 0
    note = capsys.readouterr().out.partition("  note  format = 1")[2]
    assert "wrong/twice.cu should fail with tier-1, but with seed 0 it gets full marks" in note


def test_a_store_that_aliasing_keeps_is_blamed_with_a_cure_that_works(tmp_path):
    body = f"{INDEX} out[i] = 0;\nfor (int k = 0; k < n / 64; k++) out[i] += x[(i + k * n) % n] / 4;"
    check, _ = missed(tmp_path, body, "global_store_requests <= 2 * n / 32")
    assert (
        "Look at the stores to out on line 3. The compiler had to leave them. x may point into out"
        in check.message
    )
    assert "__restrict__" in check.message
    assert hl.grade(tmp_path / "copy", f"{HEAD.replace('*', '* __restrict__')} {{ {body} }}").passed


@pytest.mark.parametrize(
    ("budget", "wanted"), [("flops >= 0", "counters"), ("modelled_ns <= 100000", "all")], ids=str
)
def test_costs_are_worked_out_only_where_a_budget_reads_them(tmp_path, monkeypatch, budget, wanted):
    folder, results, execute = copying(tmp_path, budget), [], launches.execute
    edit(folder / "exercise.toml", "cases = [", "cases = [{ sizes = { n = 256 } }, ")
    monkeypatch.setattr(launches, "execute", lambda *it: results.append(execute(*it)) or results[-1])
    assert marking.mark(Exercise(folder).draw(1), Answer(TWICE)).passed
    found = [(bool(it.result.counters), bool(it.result.seconds)) for it in results]
    assert found == [(False, False), (True, wanted == "all")]


@pytest.mark.parametrize(
    ("name", "answer", "said"),
    [
        ("race-places", "stores-each-count.cu", "It is under an if"),
        ("two-jobs", "test-inside.cu", "works out both arms"),
        ("kinetic-energy", "member-by-counter.cu", "They move each Body in parts"),
    ],
)
def test_an_answer_that_the_compiler_makes_slow_is_told_why(name, answer, said):
    assert said in failure(hl.grade(name, EXERCISES / name / "wrong" / answer, seed=1)).message


def test_a_template_instance_keeps_its_statics_between_a_case_s_launches(tmp_path):
    folder = copying(tmp_path, repeat=2)
    edit(folder / "exercise.toml", 'kernel = "copy(', 'kernel = "copy<256>(')
    body = f"static float kept[N]; {INDEX} out[i] = kept[i]; kept[i] = x[i];"
    paper = Exercise(folder).draw(1)
    trial = run_case(paper, paper.cases[0], build(paper, Answer(f"template <int N> {HEAD} {{ {body} }}")))
    assert (trial.values["out"] == trial.values["x"]).all()
