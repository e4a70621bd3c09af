"""The first generated kernels, and proof that their checks can fail. `make test-generated` takes the next."""

import pytest

from hetero_lab.compiler import limits
from hetero_lab.compiler.optimiser import addresses, merging
from hetero_lab.simulator import assembly, native
from tests.generated import checks, mishaps
from tests.generated.examining import Examiner, on_pocl
from tests.generated.kernels import generate

SEEDS = (*range(16), 10167, 12534)
"""The last two have each shown a fault."""
PLANTED = {"merged": 145, "restricted": 0, "unsigned": 73}
"""A seed that shows each fault. After a change to the generator, look for them again."""


@pytest.fixture(scope="module")
def expected():
    return on_pocl(sorted({*SEEDS, *PLANTED.values()}))[0]


@pytest.fixture(scope="module")
def examiner():
    return Examiner(checks.check)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_generated_kernel(seed, examiner, expected):
    failure = examiner.verdict(seed, expected[seed]).failure
    assert not failure, f"{failure}\n{checks.source_of(generate(seed))}"


def assert_caught(fault, expected, message):
    with pytest.raises(AssertionError, match=message):
        checks.check_both_forms(generate(PLANTED[fault]), expected[PLANTED[fault]])


def test_an_assembler_that_merges_past_a_store_is_caught(monkeypatch, expected):
    monkeypatch.setattr(merging._Merger, "_conflict", lambda *_: False)
    assert_caught("merged", expected, "the compiled form gives")


def test_an_optimiser_that_ignores_aliasing_is_caught(monkeypatch, expected):
    monkeypatch.setattr(addresses.Addresses, "is_restrict", lambda *_: True)
    assert_caught("restricted", expected, "the compiled form gives")


def test_an_engine_whose_remainder_ignores_the_sign_is_caught(monkeypatch, expected):
    monkeypatch.setattr(assembly, "opcodes", lambda: native.opcodes() | {"srem": native.opcodes()["urem"]})
    assert_caught("unsigned", expected, "the source as written gives")


def test_a_kernel_that_was_not_optimised_is_caught(monkeypatch, expected):
    monkeypatch.setattr(limits, "OPTIMISED_INSTRUCTIONS", 5)
    assert_caught("merged", expected, "it was not optimised")


@pytest.mark.parametrize(
    ("check", "caps", "message"),
    [
        (mishaps.hang, {"seconds": 0.1}, "worked for more than 0.1 s"),
        (mishaps.flood, {"memory_bytes": 150 << 20}, "needed more than 150 MiB"),
        (mishaps.crash, {}, "Segmentation fault"),
    ],
)
def test_a_hang_a_flood_and_a_crash_each_fail_their_seed(check, caps, message):
    assert message in Examiner(check, **caps).verdict(0, None).failure
