"""What the views say that the compiler did, and that no picture contradicts a counter."""

import re
from html import unescape

import numpy as np
import pytest

import hetero_lab as hl
from hetero_lab.core.inside import inside
from hetero_lab.views.launches.compilation import line_remarks
from hetero_lab.views.launches.tabs import TABS
from tests.views import launches
from tests.views.unpack import ask, playback


def launch(body, *arrays):
    source = f"__global__ void k(const float* a, float* b, int n) {{ int i = threadIdx.x;\n{body} }}"
    return hl.compile(source)["k"][1, 32](*(arrays or np.ones((2, 512), np.float32)), 8)


def said(run):
    found = line_remarks(inside(run).launches[0].inspect())
    return [f"{it.location.line} {it.subject} {it.remark.verdict}: {it.remark.reason}" for it in found]


def words(html):
    return " ".join(unescape(re.sub(r"<[^>]*>", "", str(html))).split())


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("b[i] = a[i];", None),
        ("b[i] = a[i] * a[i] * a[i];", "2 2 loads from `a` removed: An earlier load on this line has"),
        (
            "b[i] = a[i];\nb[i + 32] = b[i];",
            "3 load from `b` removed: The value is still in a register, from",
        ),
        ("b[i] = 1;\nb[i] = 2;", "2 store to `b` removed: A later store on line 3 replaces"),
        ("float v = a[i];\nb[i] = 2;", "2 load from `a` removed: Nothing uses"),
        (
            "float s = 0; for (int k = 0; k < n; k++) s = s * a[i] + 1; b[i] = s;",
            "2 load from `a` moved: It is",
        ),
        ("auto v = (const float2*)a; b[i] = v[i].x * v[i].y;", "2 2 loads from `a` merged: Neighbouring"),
        ("for (int k = 0; k < n; k++) b[i] += a[k];", "2 store to `b` stays: `a` may point into `b`"),
        (
            "b[i] = a[i] + 1;\nb[i + 32] = a[i];",
            "3 load from `a` stays: `b` may point into `a`, so the access",
        ),
        ("auto v = (volatile float*)a; b[i] = v[i] * v[i];", "2 load from `a` stays: It is `volatile`"),
        (
            "float v[2]; for (int k = 0; k < 2; k++) v[k] = k; b[i] = v[1];",
            "2 loads and stores removed: `v` is kept in registers.",
        ),
        (
            "int c[8] = {};\nc[i % n]++;\nb[i] = c[1];",
            "3 loads and stores stays: Registers cannot be indexed",
        ),
        (
            "for (int k = 0; k < n; k++) b[i] += b[32 + k];",
            "2 store to `b` stays: Another access to this array",
        ),
        (
            "b[i] = 0; __syncthreads();\nfor (int k = 0; k < n; k++) b[i] *= k + 2;",
            "3 load from `b` moved: It is made once, before the loop, and the value stays in a register. "
            "That load stays. After the barrier on line 2",
        ),
        (
            "b[i] = 0; __syncthreads();\nfor (int k = 0; k < n; k++) b[i] += a[k];\nb[i + 32] = b[i];",
            "3 load from `b` removed: One load before the loop serves this one and the one on line 4.",
        ),
    ],
)
def test_each_fate_is_told_at_its_line(body, expected):
    told = said(launch(body))
    assert any(line.startswith(expected) for line in told) if expected else told == [], told


def test_restrict_is_not_offered_for_arrays_that_do_overlap():
    both = np.ones(512, np.float32)
    [told] = said(launch("b[i] = a[i] + 1;\nb[i + 32] = a[i];", both, both))
    assert told.endswith("In this launch they do overlap.")


LOOP = "for (int k = 0; k < n; k++)"


@pytest.mark.parametrize(
    ("before", "body", "why"),
    [
        ("", f"{LOOP} b[i] += a[k];", "`a` may point into `b`"),
        ("", f"float* __restrict__ p = b; {LOOP} p[i] += a[k];", "`a` may point into `b`"),
        ("__device__ float total[32];", f"{LOOP} total[i] += a[k];", "`a` may point into `total`"),
        ("__device__ float gain;", f"{LOOP} b[i] += k * gain;", "`b` may point into `gain`"),
    ],
)
def test_restrict_works_where_it_is_offered(before, body, why):
    def told(word):
        head = f"{before} __global__ void k(const float* {word} a, float* {word} b, int n)"
        kernel = hl.compile(f"{head} {{ int i = threadIdx.x; {body} }}")["k"]
        return [it for it in said(kernel[1, 32](*np.ones((2, 512), np.float32), 8)) if "stays:" in it]

    stays = told("")
    assert stays
    assert all(why in it and "the kernel's pointer parameters `__restrict__`" in it for it in stays), stays
    assert told("__restrict__") == []


def test_restrict_is_not_offered_for_accessors():
    kernel = hl.compile(f"""#include <sycl/sycl.hpp>
        void k(sycl::id<1> i, sycl::accessor<float, 1> a, sycl::accessor<float, 1> b, int n) {{
            {LOOP} b[i] += a[k];
        }}""")["k"]
    told = said(kernel(*np.ones((2, 32), np.float32), 8, global_size=32))[-1]
    assert told.endswith("If they never overlap, keep the value in a variable and store it once.")


def test_an_array_is_not_said_to_be_in_registers_that_do_not_hold_it():
    each = "\n#pragma unroll\nfor (int q = 0; q < 48; q++)"
    kernel = hl.compile(f"""__global__ void __launch_bounds__(1024, 2) k(const float* a, float* b, int n) {{
        float s[48] = {{}};
        {LOOP} {{ {each} s[q] = s[q] * a[k] + q; }}
        {each} b[32 * q + threadIdx.x] = s[q];
    }}""")["k"]
    told = said(kernel[1, 32](*np.ones((2, 2048), np.float32), 8))[0]
    assert re.search(r"`s` is given registers, but there are too few: about \d+ B for each thread", told)


def test_a_library_functions_own_variables_have_no_marks():
    kernel = hl.compile("""__kernel void k(__global float* a) {
        __local float s[32];
        event_t e = async_work_group_copy(s, a, 32, 0);
        wait_group_events(1, &e);
        a[32 + get_local_id(0)] = s[3];
    }""")["k"]
    told = said(kernel(np.ones(64, np.float32), global_size=32))
    assert [re.findall("`(.*?)`", it) for it in told] == [["e"]]


def test_a_faulty_launch_has_no_marks_and_says_how_it_is_counted():
    run = launches.faulty("overrun")
    assert said(run) == []
    assert "Whole launch, as written" in ask(run, "panel", 0, "profile")["html"]


@pytest.mark.parametrize("backend", ["sim:h200", "sim:g80", "sim:mi300x"])
def test_the_pictures_of_each_form_add_up_to_the_figures_beside_them(backend):
    run = launches.mixed(backend=backend)
    choices, counts = ask(run, "launch", 0)["accesses"], ask(run, "compiled", 0, 0)["counts"]
    assert {it["remark"]["verdict"] for it in choices if it["remark"]} >= {"removed", "merged", "stays"}
    for access in (it for it in choices if it["changed"]):
        each = counts[str(access["site"])]
        assert access["compiled"].startswith(f"{sum(each)} request" if access["made"] else "no request")
        drawn = ask(run, "compiled-requests", 0, 0, access["site"], 0, 0)["requests"]
        assert len(drawn) == min(each[0], 8)


def test_a_merged_load_is_drawn_as_wide_as_it_is_made():
    shown = playback(launches.mixed())
    still = words(TABS["memory"].still(shown, 7))
    assert still.startswith("The same 16 bytes for all 32 lanes")
    assert "merged Neighbouring elements move together, 16 bytes to a load." in still
    assert "compiled: 8 requests, 16 passes. As written: 32 requests, 32 passes." in still


def test_the_profile_and_the_summary_give_both_totals():
    run = launches.mixed()
    compiled, written = (
        it.global_load_sectors + it.global_store_sectors for it in (run.counters, run.source_counters)
    )
    footer = words(ask(run, "panel", 0, "profile")["html"].partition("<tfoot>")[2])
    assert compiled < written
    assert re.match(rf"Whole launch, compiled \d+ {compiled} .* as written \d+ {written} ", footer), footer
    assert re.search(r"\d+ requests compiled from \d+ as written", repr(run))
    assert "line 8, store to out: stays. in may point into out" in repr(run.profile())


def test_a_comparison_says_when_the_compiler_had_made_a_saving_already():
    table = repr(hl.compare(launch("b[i] = a[i] * a[i];"), launch("float v = a[i]; b[i] = v * v;")))
    assert re.search(r"Global load sectors, as written +8 +4\n", table)
    assert "No counter of the compiled code moved" in table
