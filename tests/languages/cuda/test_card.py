"""Built-ins against what an NVIDIA H100 gave for the same expressions (CUDA 13.0; see record.py)."""

import numpy as np
import pytest

import hetero_lab as hl
from tests.languages.cuda.expressions import FAMILIES, HERE, RECORDING, THREADS


def decoded(bits, code):
    """See `put` in harness.cuh."""
    size = code % 100
    return bits.astype(f"u{size}").view(f"{'uif'[code // 100]}{size}")


@np.errstate(all="ignore")
def agree(got, expected, family):
    if got.dtype.kind != "f":
        return got == expected
    same = (got == expected) & (np.signbit(got) == np.signbit(expected)) | np.isnan(got) & np.isnan(expected)
    if not family.ulps:
        return same
    ulp = np.spacing(np.maximum(abs(expected), family.floor))
    return same | (abs(got - expected) <= family.ulps * ulp)


@pytest.mark.parametrize("name", FAMILIES)
def test_each_expression_has_the_cards_type_and_values(name):
    family = FAMILIES[name]
    with np.load(RECORDING) as card:
        inputs = [card[key] for key in ("n", "d", "f", "mild")]
        columns = (card[f"{name}: {part}"] for part in ("expressions", "bits", "types"))
        recorded = {text: decoded(bits, code) for text, bits, code in zip(*columns, strict=True)}
    scratch, bits, types = family.outputs()
    kernel = hl.compile(family.source, lang="cuda", include_dirs=HERE)["evaluate"]
    run = kernel(*inputs, scratch, bits, types, grid=1, block=THREADS)

    wrong = []
    for text, row, code in zip(family.expressions, bits, types[:, 0], strict=True):
        got, expected = decoded(row, code), recorded[text]
        if got.dtype != expected.dtype:
            wrong.append(f"{text} is {got.dtype}, not {expected.dtype}")
        elif len(bad := np.flatnonzero(~agree(got, expected, family))):
            wrong.append(f"{text} in threads {bad[:4]} is {got[bad[:4]]}, not {expected[bad[:4]]}")
    assert wrong == []
    # These two take abs(INT_MIN) and shift too far, to see that the values are still the card's.
    undefined = {"integers": ["overflow"], "casts": ["invalid-shift"]}
    assert [finding.kind for finding in run.findings] == undefined.get(name, [])
