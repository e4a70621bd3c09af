"""Answers whose results depend on the order of warps, and races that an exercise allows."""

import pytest

import hetero_lab as hl
from hetero_lab.core.inside import inside
from hetero_lab.core.result import errors_in
from hetero_lab.grading import grader
from hetero_lab.grading.answer import Answer
from hetero_lab.grading.exercise import Exercise
from hetero_lab.grading.handout import read_handout, write_handout
from hetero_lab.grading.proving import prove
from hetero_lab.grading.stored import ExerciseError
from tests.grading.making import edit, exercise, failure


@pytest.fixture
def highest(tmp_path):
    """One work-item of each group has a value, so in the usual order nobody ever comes between."""
    return exercise(
        tmp_path / "highest",
        """
        cases = [{ sizes = { n = 6 }, measured = true }]
        [[launch]]
        kernel = "highest(const int* x, int* most, int* lock)"
        grid = "n"
        block = 1
        [outputs]
        most = { type = "int" }
        lock = { type = "int" }
        [[tier]]
        title = "Few atomics"
        points = 1
        budgets = ["atomic_requests <= 4 * n"]
        """,
        """
        def inputs(rng, n):
            zero = np.zeros(1, np.int32)
            return {"x": rng.permutation(n).astype(np.int32) + 1, "most": zero, "lock": zero}
        def reference(x):
            return {"most": x.max(), "lock": 0}
        """,
    )


def answer(body):
    return f"""__global__ void highest(const int* x, int* most, int* lock) {{
        int v = x[blockIdx.x]; volatile int* seen = most; {body} }}"""


WRONG = {
    "exchange until it is there": "while (*seen < v) atomicExch(most, v);",
    "look, then exchange": "if (atomicAdd(most, 0) < v) atomicExch(most, v);",
    "one try": "int old = *seen; if (old < v) atomicCAS(most, old, v);",
    "put back once": "int old = atomicExch(most, v); if (old > v) atomicExch(most, old);",
    "add the difference": "int old = *seen; if (old < v) atomicAdd(most, v - old);",
    "never look again": "int old = *seen; while (old < v && atomicCAS(most, old, v) != old) {}",
}
LOCKED = "__threadfence(); if (*seen < v) *seen = v; __threadfence(); atomicExch(lock, 0);"
RIGHT = {
    "the builtin": "atomicMax(most, v);",
    "compare and swap": "for (int old = *seen; old < v; old = *seen) atomicCAS(most, old, v);",
    "carry the larger": "for (int old; (old = atomicExch(most, v)) > v;) v = old;",
    "a lock": f"while (atomicCAS(lock, 0, 1)) {{}} {LOCKED}",
    "a lock that backs off": f"for (int k = 1; atomicExch(lock, 1); k++) __nanosleep(k); {LOCKED}",
}


@pytest.mark.parametrize("body", WRONG.values(), ids=WRONG)
def test_no_seed_passes_an_answer_that_needs_luck(highest, body):
    assert not any(hl.grade(highest, answer(body), seed=seed).correct for seed in range(6))


@pytest.mark.parametrize("body", RIGHT.values(), ids=RIGHT)
def test_a_right_answer_keeps_full_marks_even_with_few_steps_to_spare(highest, body):
    steps = inside(inside(hl.grade(highest, answer(body), seed=1).run).launches[0].result).profile.steps
    assert hl.grade(highest, answer(body), seed=1).passed
    edit(highest / "exercise.toml", "cases =", f"max_steps = {steps + 1}\ncases =")
    assert hl.grade(highest, answer(body), seed=1).passed


def test_the_failure_is_explained_repeatable_and_replayed(highest):
    source = answer(WRONG["exchange until it is there"])
    grade = hl.grade(highest, source, seed=3)
    check = failure(grade)
    assert check.reason == "mismatch"
    assert "passes in the usual order" in check.message
    assert f'schedule="contended", seed={check.picture.schedule}.' in check.message
    assert hl.grade(highest, source, seed=3).to_json() == grade.to_json()
    launch = inside(grade.run).launches[0].snapshot.peek()
    assert (launch.schedule, launch.seed) == ("contended", check.picture.schedule)
    values = Exercise(highest).draw(3).cases[0].values
    options = {"grid": 6, "block": 1, "schedule": "contended", "seed": check.picture.schedule}
    hl.compile(source)["highest"](values["x"], values["most"], values["lock"], **options)
    assert check.message.startswith(f"most[0] is {values['most'][0]}, but should be 6.")


def test_a_race_that_the_ordinary_run_hides_is_replayed_in_an_order_that_shows_it(highest):
    no_loop = "atomicCAS(lock, 0, 1); __threadfence(); *most = max(*most, v); __threadfence();"
    source = answer(f"if (atomicAdd(lock, 0) < 2) {{ {no_loop} atomicExch(lock, 0); }}")
    grade = hl.grade(highest, source, seed=3)
    assert failure(grade).reason == "data-race"
    launch = inside(grade.run).launches[0]
    assert launch.snapshot.peek().schedule == "contended"
    assert [(it.kind, inside(it).schedule) for it in errors_in(launch.result)[:1]] == [("data-race", None)]


def test_a_wrong_answer_that_a_schedule_catches_early_is_only_a_weakness(highest):
    (highest / "wrong").mkdir()
    (highest / "wrong/lucky.cu").write_text(f"// fails: tier-1\n{answer(WRONG['one try'])}")
    (proof,) = (it for it in prove(Exercise(highest), [0]) if it.subject == "wrong/lucky.cu")
    assert (proof.holds, proof.advisory) == (False, True)


def test_a_handout_tries_the_schedules_too(highest):
    paper = read_handout(write_handout(Exercise(highest).draw(3)))
    assert not grader.grade(paper, Answer(answer(WRONG["one try"]))).correct
    assert grader.grade(paper, Answer(answer(RIGHT["compare and swap"]))).passed


@pytest.fixture
def spreading(tmp_path):
    return exercise(
        tmp_path / "spread",
        """
        allow_races = ["level", "tile"]
        cases = [{}]
        [[launch]]
        kernel = "spread(int* level, int* count, local int* tile)"
        grid = 2
        block = 64
        [scratch]
        tile = "local int[1]"
        [outputs]
        level = { type = "int" }
        count = { type = "int", atol = 999 }
        """,
        """
        def inputs(): return {"level": np.zeros(1, np.int32), "count": np.zeros(1, np.int32)}
        def reference(): return {"level": 1, "count": 0}
        """,
    )


@pytest.mark.parametrize(
    "head",
    [
        "__global__ void spread(int* count, int* level) { extern __shared__ int own[]; int i = threadIdx.x;",
        "kernel void spread(global int* count, global int* level, local int* own) { int i = get_local_id(0);",
    ],
    ids=["cuda", "opencl"],
)
def test_a_race_is_allowed_on_the_exercises_array_whatever_the_answer_calls_it(spreading, head):
    paper = read_handout(write_handout(Exercise(spreading).draw(0)))
    meant = f"{head} *own = i; if (*count == 0) *count = 1; }}"
    assert grader.grade(paper, Answer(meant)).passed
    assert grader.grade(paper, Answer(meant.replace("*own = i", "*level = i"))).failure.reason == "data-race"
    edit(spreading / "exercise.toml", '"level", "tile"', '"level"')
    assert failure(hl.grade(spreading, meant)).reason == "data-race"
    edit(spreading / "exercise.toml", '["level"]', '["levels"]')
    with pytest.raises(ExerciseError, match="allow_races: no launch is given an array levels"):
        Exercise(spreading)


def test_a_forbidden_warning_fails_a_case_of_a_handout_too(spreading):
    same_value = "__global__ void spread(int* level, int* count) { *level = 1; *count = 0; }"
    assert hl.grade(spreading, same_value).passed
    edit(spreading / "exercise.toml", "cases =", 'forbid_warnings = ["double-precision"]\ncases =')
    assert hl.grade(spreading, same_value).passed
    edit(spreading / "exercise.toml", "double-precision", "data-race")
    paper = read_handout(write_handout(Exercise(spreading).draw(0)))
    check = grader.grade(paper, Answer(same_value)).failure
    assert (check.reason, check.findings[0].severity) == ("data-race", "error")
    assert "only a warning" in check.message
    assert grader.grade(paper, Answer(same_value.replace("*count = 0;", ""))).passed  # level is allowed
    edit(spreading / "exercise.toml", "data-race", "data_race")
    with pytest.raises(ExerciseError, match=r"forbid_warnings.*data-race"):
        Exercise(spreading)


def test_a_forbidden_warning_fails_a_case_when_only_another_schedule_gives_it(highest):
    source = answer("""int ticket = atomicInc((unsigned*)lock, gridDim.x - 1), rows[2][2] = {};
        atomicMax(most, v + rows[0][ticket == blockIdx.x ? 0 : 2]);""")
    assert hl.grade(highest, source, seed=1).passed
    edit(highest / "exercise.toml", "cases =", 'forbid_warnings = ["out-of-bounds"]\ncases =')
    check = failure(hl.grade(highest, source, seed=1))
    assert check.reason == "out-of-bounds"
    assert check.picture.schedule is not None
