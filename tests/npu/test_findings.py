import numpy as np
import pytest

import hetero_lab as hl

IN, WAIT = "event_t e = async_work_group_copy(t, x, 64, 0);", "wait_group_events(1, &e);"
FILL = "t[i] = 1, t[64 + i] = 1; barrier(CLK_LOCAL_MEM_FENCE);"
OUT = "event_t e = async_work_group_copy(y, t, 64, 0);"


def found(*lines, groups=1, alias=False):
    """The first of `lines` is line 2."""
    head = "kernel void k(global float* x, global float* y) { local float t[128]; int i = get_local_id(0);"
    x, y = np.ones((2, 512), np.float32)
    kernel = hl.compile("\n".join([head, *lines, "}"]))["k"]
    return kernel(x, x if alias else y, grid=groups, block=64, backend="npu", raise_on_error=False).findings


@pytest.mark.parametrize(
    ("lines", "line"),
    [
        ([IN, "y[i] = t[i];", WAIT], 3),
        ([IN, "barrier(CLK_LOCAL_MEM_FENCE);", "y[i] = t[i];", WAIT], 4),
        ([IN, "if (i == 63) t[i] = 2;", WAIT], 3),
        ([IN, "x[i] = 2;", WAIT], 3),
        ([FILL, OUT, "t[i] = 2;", WAIT], 4),
        ([FILL, OUT, "x[i] = y[i];", WAIT], 4),
        ([IN, "async_work_group_copy(y, t, 64, e);", WAIT], 3),
        (
            [
                IN,
                "event_t f = async_work_group_copy(t + 64, x, 64, 0);",
                WAIT,
                "y[i] = t[64 + i];",
                "wait_group_events(1, &f);",
            ],
            5,
        ),
        (["event_t e = async_work_group_strided_copy(t, x, 64, 4, 0);", "if (i == 0) x[12] = 2;", WAIT], 3),
    ],
)
def test_data_used_before_its_copy_was_awaited(lines, line):
    [finding] = found(*lines)
    assert (finding.kind, finding.line) == ("copy-not-awaited", line)
    assert "async_work_group" in finding.evidence[1].code


@pytest.mark.parametrize(
    "lines",
    [
        [IN, WAIT, "y[i] = t[i];"],
        [IN, "t[64 + i] = x[i];", WAIT],
        [FILL, OUT, "x[i] = t[i];", WAIT],
        [IN, "async_work_group_copy(t + 64, x, 64, e);", WAIT, "y[i] = t[i] + t[64 + i];"],
        [
            IN,
            "event_t f[2] = {e, async_work_group_copy(t + 64, x, 64, 0)};",
            "wait_group_events(2, f);",
            "y[i] = t[2 * i];",
        ],
        ["event_t e = async_work_group_strided_copy(t, x, 64, 4, 0);", "x[4 * i + 1] = 2;", WAIT],
        ["event_t e = async_work_group_copy(t + 8, x + 3, 8, 0);", WAIT],
        ["event_t e = async_work_group_copy(t + 1, x, 0, 0);", WAIT],
    ],
)
def test_what_is_allowed_beside_a_copy(lines):
    assert found(*lines) == ()


def test_two_names_for_one_array():
    assert found(IN, "y[i] = 2;", WAIT) == ()
    assert [finding.kind for finding in found(IN, "y[i] = 2;", WAIT, alias=True)] == ["copy-not-awaited"]


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ("t + 3, x, 8", "element 3 of t, 12 bytes into a block"),
        ("t, x, 9", "moves 36 bytes of t"),
        ("y, t + 4, 8", "element 4 of t"),
    ],
)
def test_a_misaligned_copy(arguments, text):
    [finding] = found(FILL, f"event_t e = async_work_group_copy({arguments}, 0);", WAIT)
    assert (finding.kind, finding.line) == ("misaligned-copy", 3)
    assert text in finding.message
    assert "multiples of 8 elements" in finding.advice


def test_a_fault_in_one_group_of_many():
    [finding] = found(
        "event_t e = async_work_group_copy(t + (get_group_id(0) == 77), x, 8, 0);", WAIT, groups=90
    )
    assert (finding.kind, finding.count) == ("misaligned-copy", 1)


def test_an_overfull_buffer_names_the_array_that_does_not_fit():
    def declaring(count):
        return found("local float a[40000];", f"local float b[{count}];", "t[i] = a[i] = b[i] = 1;")

    assert declaring(49152 - 40128) == ()
    [finding] = declaring(49152 - 40128 + 1)
    assert (finding.kind, finding.line) == ("buffer-overfull", 3)
    assert "196,640 bytes" in finding.advice


def test_an_error_leaves_the_arrays_alone():
    kernel = hl.compile("kernel void k(global int* x, local int* t) { x[0] = t[0] = 1; }")["k"]
    x = np.zeros(1, np.int32)
    with pytest.raises(hl.KernelError, match="overfull unified buffer, line 1"):
        kernel(x, hl.Local(np.int32, 50000), grid=1, block=1, backend="npu")
    assert x[0] == 0


@pytest.mark.parametrize(
    ("lines", "kind"),
    [
        (["event_t e = async_work_group_copy(t, x, 136, 0);", WAIT], "out-of-bounds"),
        (["event_t e = async_work_group_copy(t, (global float*)0, 8, 0);", WAIT], "out-of-bounds"),
        (["y[i] = x[1000 + i];"], "out-of-bounds"),
        ([IN], "unfinished-copy"),
        (["if (i < 9) {", IN, WAIT, "}"], "barrier-divergence"),
        (["t[0] = i;"], "data-race"),
    ],
)
def test_the_simulator_s_own_checks_stay_on(lines, kind):
    assert kind in {finding.kind for finding in found(*lines)}


def test_sycl_is_told_in_its_own_words():
    source = """using namespace sycl;
    void k(nd_item<1> it, accessor<float> x, local_accessor<float> t) {
        constexpr auto yes = access::decorated::yes;
        auto e = it.async_work_group_copy(t.get_multi_ptr<yes>(), x.get_multi_ptr<yes>(), 64);
        t[it.get_local_id(0)] += 1;
        it.wait_for(e);
    }"""
    with pytest.raises(hl.KernelError, match=r"(?s)awaited, line 5.*line 4.*to wait_for before line 5"):
        hl.compile(source, "sycl")["k"](np.ones(64, "f"), hl.Local("f", 64), grid=1, block=64, backend="npu")


def test_a_copy_that_a_helper_overtakes_is_reported_once():
    source = f"""float get(local float* t, int i) {{ return t[i]; }}
    kernel void k(global float* x, global float* y) {{ local float t[64]; int i = get_local_id(0);
        {IN}
        y[i] = get(t, 63 - i);
        {WAIT} }}"""
    run = hl.compile(source)["k"][1, 64](*np.ones((2, 64), np.float32), backend="npu", raise_on_error=False)
    assert [finding.kind for finding in run.findings] == ["copy-not-awaited"]
