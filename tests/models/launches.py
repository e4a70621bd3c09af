"""Reads the launches in measured/. Each names a kernel in the .cu file beside it.

An argument is a number or an array. An array's `fill` is "zeros", "pattern", "uniform" (from 0 to 1),
"random" (integers under `below`), or "starts" (running totals of lengths under `below`, cubed first if
`skewed`).
"""

import json
from itertools import combinations
from pathlib import Path

import numpy as np

MEASURED = Path(__file__).parent / "measured"


def source(name):
    return (MEASURED / f"{name}.cu").read_text(encoding="utf-8")


def launches(name):
    return json.loads((MEASURED / f"{name}.json").read_text(encoding="utf-8"))


def argument(spec):
    if not isinstance(spec, dict):
        return spec
    size, dtype, random = spec["size"], spec["dtype"], np.random.default_rng(spec["size"])
    match spec["fill"]:
        case "zeros":
            return np.zeros(size, dtype)
        case "pattern":
            return np.resize((np.arange(4093, dtype=np.int64) * 2654435761 % 4093 % 101).astype(dtype), size)
        case "uniform":
            return random.random(size, np.float32).astype(dtype, copy=False)
        case "random":
            return random.integers(0, spec["below"], size, dtype)
        case "starts":
            lengths = random.random(size - 1) ** (3 if spec.get("skewed") else 1) * spec["below"]
            return np.concatenate([[0], np.cumsum(lengths.astype(int))]).astype(dtype)
    raise ValueError(spec)


def estimate(program, entry, arguments=None):
    """Some of these kernels race on purpose."""
    arguments = arguments or [argument(spec) for spec in entry["args"]]
    sizes = {"grid": tuple(entry["grid"]), "block": tuple(entry["block"])}
    return program[entry["kernel"]].estimate(*arguments, **sizes, raise_on_error=False)


def ladder_steps(entries, seconds):
    """Each two steps of a ladder that differ by over 20% on the card, and whether `seconds` agrees."""
    for (a, first), (b, second) in combinations(zip(entries, seconds, strict=True), 2):
        ratio = a["microseconds"] / b["microseconds"]
        if "ladder" in a and a["ladder"] == b.get("ladder") and max(ratio, 1 / ratio) > 1.2:
            yield a["kernel"], b["kernel"], (first > second) == (ratio > 1)
