"""The time model against a real H200, against Harris's G80, and against Arm's advice for Mali."""

from functools import cache
from pathlib import Path
from statistics import median

import numpy as np
import pytest

import hetero_lab as hl
from hetero_lab.analysis import sampling
from tests.models import launches

HERE = Path(__file__).parent


@cache
def program_of(name):
    return hl.compile(launches.source(name))


def modelled_launch(name, entry, share=4):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sampling, "BUDGET", sampling.BUDGET // share)  # only to save the suite's time
        run = launches.estimate(program_of(name), entry)
    return entry, run.seconds, run.joules, run.occupancy.registers, run.bottleneck


@cache
def modelled(name):
    """Each launch of a set, with its seconds, joules, registers and bottleneck."""
    return [modelled_launch(name, entry) for entry in launches.launches(name)]


@pytest.mark.parametrize(
    ("kernel", "instead"),
    [
        ("count_32", "count_by_comparing"),
        ("stir_48_in_32", "stir_48"),
        ("unroll_1", "unroll_8"),
        ("scale_aliased", "scale_restricted"),
    ],
)
def test_private_arrays_spills_pragmas_and_restrict_cost_what_they_do_on_the_card(kernel, instead):
    entries = [
        next(it for it in launches.launches("registers") if it["kernel"] == name)
        for name in (kernel, instead)
    ]
    slow, quick = (modelled_launch("registers", entry)[1] * 1e6 for entry in entries)
    assert [slow, quick] == pytest.approx([entry["microseconds"] for entry in entries], rel=1 / 3)
    assert slow > 2 * quick


@pytest.mark.parametrize(
    ("name", "kernel", "which"),
    [
        ("kinds", "add_int", 5),  # 10,000 bins, which a hash deals out unevenly
        ("kinds", "add_long_shared", 1),
        ("kinds", "total_long", 0),
        ("kinds", "add_to_rows", 1),  # a hot spot that moves
        ("kinds", "take_and_clear", 0),
        ("kinds", "runs_3", 0),
        ("kinds", "runs_8", 0),
        ("kinds", "ring_rounds", 2),  # a division that stays the same
        ("kinds", "idle_loads", 0),
        ("fourth_trial", "spread_labels", 0),  # stores to a flag
        ("fourth_trial", "mosaic", 0),  # few warps want one float in local memory
        *(
            ("operations", kernel, which)
            for kernel in ("f_fast_sin", "f_normal", "d_log", "u_rotate", "u_signed_rest")
            for which in (0, 1)  # a full card, and one warp
        ),
    ],
)
def test_each_kind_of_work_costs_what_it_does_on_the_card(name, kernel, which):
    entry = [it for it in launches.launches(name) if it["kernel"] == kernel][which]
    assert modelled_launch(name, entry, share=20)[1] * 1e6 == pytest.approx(entry["microseconds"], rel=0.3)


def steps_of(found):
    return list(launches.ladder_steps([it[0] for it in found], [it[1] for it in found]))


def test_each_ladder_is_in_the_cards_order():
    steps = steps_of(modelled("ladders"))
    assert (len(steps), [step for step in steps if not step[2]]) == (30, [])


def test_the_products_of_4096_are_in_the_cards_order():
    names = "naive coalesced tiles_32 sums_8x1 sums_2x2 sums_4x4 sums_8x8 sums_16x16 vectors warp_tiles_16x8"
    entries = (
        it for it in launches.launches("products") if it["kernel"] in names.split() and it["args"][-1] == 4096
    )
    steps = steps_of([modelled_launch("products", entry) for entry in entries])
    assert (len(steps), [step for step in steps if not step[2]]) == (41, [])


def test_the_unseen_launches_meet_the_targets():
    """A model that is tuned on this set needs a new one. The samples are of the usual size."""
    found = [modelled_launch("unseen", entry, share=1) for entry in launches.launches("unseen")]
    ratios = {entry["kernel"]: seconds * 1e6 / entry["microseconds"] for entry, seconds, *_ in found}
    assert len(ratios) == 46
    assert median(abs(ratio - 1) for ratio in ratios.values()) <= 0.08
    assert {name: it for name, it in ratios.items() if not 1 / 1.5 < it < 1.5} == {}
    steps = steps_of(found)
    assert (len(steps), [step for step in steps if not step[2]]) == (25, [])
    assert sum(abs(registers / entry["registers"] - 1) <= 0.2 for entry, _, _, registers, _ in found) >= 39
    metered = ((entry, joules) for entry, _, joules, *_ in found if "watts" in entry)
    energies = [joules * 1e6 / (entry["watts"] * entry["microseconds"]) for entry, joules in metered]
    assert len(energies) == 8
    assert 1 / 1.5 < min(energies) <= max(energies) < 1.5


def test_the_bottleneck_is_the_one_that_each_lesson_is_about():
    named = {entry["kernel"]: bottleneck for entry, *_, bottleneck in modelled("ladders")}
    assert named["copy_strided"] == named["transpose_padded"] == named["reduce_grid_stride"] == "memory"
    assert named["transpose_naive"] == "l2"
    assert named["transpose_tiled"] == "bank-conflicts"
    assert named["reduce_divergent"] == "issue"
    assert named["histogram_global"] == "atomics"


def test_harriss_reductions_on_the_g80():
    program, n = hl.compile(HERE / "harris.cu", backend="sim:g80"), 1 << 22
    grids = {
        **dict.fromkeys(["modulo", "strided", "sequential"], n // 128),
        **dict.fromkeys(["add_on_load", "warp_unrolled", "fully_unrolled"], n // 256),
        "many_each": 64,
    }
    values, times = np.ones(n, np.int32), []
    for name, grid in grids.items():
        sums = np.zeros(grid, np.int32)
        times.append(program[name].estimate(values, sums, n, grid=grid, block=128, shared_bytes=512).seconds)
    assert times == sorted(set(times), reverse=True)
    assert 30 / 1.5 <= times[0] / times[-1] <= 30 * 1.5


@pytest.fixture(scope="module")
def phone():
    return hl.compile(HERE / "phone.cl", backend="sim:mali-g78")


def test_staging_pays_on_the_h200_but_not_on_mali(phone):
    def speed_up(backend):
        arguments, sizes = (*np.ones((3, 512 * 512), np.float32), 512), ((512, 512), (16, 16))
        plain, staged = (
            phone[name]
            .estimate(*arguments, global_size=sizes[0], local_size=sizes[1], backend=backend)
            .seconds
            for name in ("multiply", "multiply_staged")
        )
        return plain / staged

    assert speed_up("sim:mali-g78") < 1
    assert speed_up("sim:h200") > 1.2


def test_staging_a_stencil_on_mali_only_costs_energy(phone):
    arrays, sizes = np.ones((2, 2**18 + 256), np.float32), {"global_size": 2**18, "local_size": 128}
    plain, staged = (phone[name].estimate(*arrays, **sizes) for name in ("blur", "blur_staged"))
    assert staged.seconds >= 0.99 * plain.seconds
    assert staged.joules > 1.05 * plain.joules


@pytest.mark.parametrize(("steps", "bottleneck"), [(1, "memory"), (512, "arithmetic")])
def test_half_precision_pays_on_mali(phone, steps, bottleneck):
    single, half = (
        phone[name].estimate(np.zeros(2**20, dtype), steps, global_size=2**18, local_size=128)
        for name, dtype in (("polynomial", np.float32), ("polynomial_half", np.float16))
    )
    assert single.bottleneck == bottleneck
    assert 1.6 < single.seconds / half.seconds < 2.1
    assert single.joules > 1.5 * half.joules


def test_zero_copy_pays_on_mali(phone):
    def job(mapped):
        queue = hl.Queue("sim:mali-g78")
        data = queue.zeros(2**18, np.float32, mapped=True) if mapped else np.zeros(2**18, np.float32)
        event = queue.launch(phone["polynomial"], data, 1, global_size=2**16, local_size=128)
        return event.end - event.start

    assert job(mapped=False) > 1.5 * job(mapped=True)
