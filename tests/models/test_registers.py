"""Estimated registers against the counts of NVIDIA's assembler."""

import json
from functools import cache
from math import prod
from pathlib import Path

import pytest

import hetero_lab as hl
from hetero_lab.core.inside import inside
from hetero_lab.devices.occupancy import occupancy
from hetero_lab.simulator.costing import compiled_for
from hetero_lab.simulator.device_code import device_code
from tests.models import launches

ASSEMBLED = Path(__file__).parent / "assembled"
RECORDED = json.loads((ASSEMBLED / "registers.json").read_text(encoding="utf-8"))


def registers(kernel, group_size=256):
    compiled = compiled_for(inside(inside(kernel).compiled), hl.device())
    return device_code(compiled.kernel, hl.device(), group_size).registers


def groups(count, group_size=256):
    return occupancy(hl.device(), group_size, 0, count).groups


@cache
def estimated():
    program = hl.compile(ASSEMBLED / "kernels.cu")
    return {name: registers(program[name]) for name in RECORDED}


def misses():
    return [name for name, count in RECORDED.items() if 5 * abs(estimated()[name] - count) > count]


def test_the_unseen_kernels_are_as_near_as_the_docs_say():
    """The misses are not mended: a model that is tuned on this set needs a new one."""
    assert len(RECORDED) == 73
    assert len(misses()) <= 13
    assert max(RECORDED[name] for name in misses()) <= 24
    assert max(abs(estimated()[name] - RECORDED[name]) for name in misses()) <= 6
    assert {name for name in RECORDED if groups(estimated()[name]) != groups(RECORDED[name])} <= {"moments"}


@pytest.mark.xfail(strict=True, reason="82% are: small kernels differ by the gaps that the allocator leaves")
def test_nine_in_ten_unseen_kernels_are_within_a_fifth():
    assert len(misses()) <= len(RECORDED) / 10


@pytest.mark.parametrize(
    ("fewer", "more"),
    [
        ("weigh_rolled", "weigh_by_eights"),
        ("subtract_aliased", "subtract_restricted"),
        ("paths_6_bounded", "paths_6"),
    ],
)
def test_pragmas_restrict_and_bounds_change_the_registers_as_they_do_the_assemblers(fewer, more):
    assert estimated()[fewer] < estimated()[more]
    assert not {fewer, more} & set(misses())


def test_every_product_has_the_cards_occupancy():
    card, model = {}, {}
    for path in sorted(launches.MEASURED.glob("*.cu")):
        entries = launches.launches(path.stem)
        products = [it for it in entries if path.stem == "products" or it["kernel"].startswith("mm_")]
        program = hl.compile(path) if products else None
        for entry in products:
            name, size = entry["kernel"], prod(entry["block"])
            card[name] = groups(entry["registers"], size)
            model[name] = groups(registers(program[name], size), size)
    assert {"sums_1x1", "sums_16x16", "mm_8"} <= card.keys()
    assert model == card
