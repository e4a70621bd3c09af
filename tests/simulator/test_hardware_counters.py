"""Each launch that Nsight Compute measured on a real card gives the same counters here, or is listed."""

import hashlib
import json
import tomllib
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import hetero_lab as hl
from hetero_lab.core.inside import inside

HARDWARE = Path(__file__).parent / "hardware"
DIFFERENT = tomllib.loads((HARDWARE / "different.toml").read_text())
"""By file, the kernels whose counters are not the card's, each with the cause."""


def launches(*names):
    return [
        pytest.param(name, launch, id=f"{name}-{index}-{launch['kernel']}")
        for name in names
        for index, launch in enumerate(json.loads((HARDWARE / f"{name}.json").read_text()))
    ]


@cache
def program(name):
    return hl.compile((HARDWARE / f"{name}.cu").read_text(), lang="cuda")


def argument(spec):
    if not isinstance(spec, dict):
        return spec
    if spec["fill"] == "values":
        return np.array(spec["values"], spec["dtype"])
    pattern = np.arange(spec["size"], dtype=np.int64) * 2654435761 % 4093 % 101
    return (pattern * (spec["fill"] == "pattern")).astype(spec["dtype"])


def run_of(name, launch, arguments):
    sizes = {"grid": tuple(launch["grid"]), "block": tuple(launch["block"])}
    return program(name)[launch["kernel"]](*arguments, **sizes, shared_bytes=launch.get("shared_bytes", 0))


def recorded_counters(counters, launch):
    return {name: getattr(counters, name) for name in launch["counters"]}


@pytest.mark.parametrize(("name", "launch"), launches("counters", "more_counters"))
def test_matches_the_card(name, launch):
    arguments = [argument(spec) for spec in launch["args"]]
    run = run_of(name, launch, arguments)

    output = b"".join(array.tobytes() for array in arguments if isinstance(array, np.ndarray))
    assert hashlib.sha256(output).hexdigest() == launch["sha256"]
    assert recorded_counters(run.counters, launch) == launch["counters"]
    # These kernels are written so that a compiler has nothing to remove or merge.
    assert recorded_counters(run.source_counters, launch) == launch["counters"]
    # In more_counters.cu, threads that share an index store the same value.
    assert all(name == "more_counters" and f.title.startswith("repeated write") for f in run.findings)


@pytest.mark.parametrize(("name", "launch"), launches(*DIFFERENT))
def test_beginners_spellings_match_the_card_but_for_those_listed(name, launch):
    run = run_of(name, launch, [argument(spec) for spec in launch["args"]])
    assert not run.findings
    assert not inside(inside(run).result).compiled_profile.as_written
    if launch["kernel"] in DIFFERENT[name]:
        assert recorded_counters(run.counters, launch) != launch["counters"]
    else:
        assert recorded_counters(run.counters, launch) == launch["counters"]
