"""Each kernel in kernels/ gives NumPy's result on the simulator, and the simulator's on hardware."""

import functools
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

import hetero_lab as hl
from tests.languages.sycl.backends import require
from tests.languages.sycl.cases import CASES, numbers

KERNELS = Path(__file__).with_name("kernels")
INEXACT = ("maths<", "unqualified")
"""SYCL lets its maths functions be off by up to 16 units in the last place."""


@functools.cache
def program(file):
    return hl.compile((KERNELS / file).read_text())


def run_case(name, backend):
    """Gives the run, and the arrays as the kernel left them."""
    file, check = CASES[name]
    launched = []

    def launch(*arguments, **sizes):
        run = program(f"{file}.cpp")[name](*arguments, backend=backend, **sizes)
        launched.append((run, [each for each in arguments if isinstance(each, np.ndarray)]))

    check(launch)
    (only,) = launched
    return only


def test_every_kernel_has_a_case():
    for file in KERNELS.glob("*.cpp"):
        tested = {name.partition("<")[0] for name, (own, _) in CASES.items() if own == file.stem}
        assert tested == set(program(file.name))


@pytest.mark.parametrize("name", CASES)
def test_on_the_simulator(name):
    run, _ = run_case(name, "sim")
    assert not run.findings


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("backend", ["dpcpp", "cuda"])
def test_hardware_agrees_with_the_simulator(backend, name):
    run, arrays = run_case(name, require(backend))
    assert run.measured
    for found, simulated in zip(arrays, run_case(name, "sim")[1], strict=True):
        if name.startswith(INEXACT):
            np.testing.assert_allclose(found, simulated, rtol=16 * np.finfo(found.dtype).eps)
        else:
            np.testing.assert_array_equal(found, simulated)


@pytest.mark.parametrize("device", ["sim:mi300x", "sim:mali-g78"])
def test_sub_groups_have_the_devices_width(device):
    run, _ = run_case("over_sub_group", device)
    assert not run.findings


def test_a_reduction_is_the_same_in_all_three_languages():
    data, counters = numbers(1000), {}
    for suffix in ("cl", "cu", "cpp"):
        out = np.zeros(1, np.int32)
        local, more = ((), {"shared_bytes": 512}) if suffix == "cu" else ((hl.Local(np.int32, 128),), {})
        run = program(f"reduction.{suffix}")["reduce"](data, out, 1000, *local, grid=8, block=128, **more)
        assert out[0] == data.sum()
        counted = asdict(run.source_counters)
        counters[suffix] = {name: counted[name] for name in counted if not name.endswith("instructions")}
    assert counters["cl"] == counters["cu"] == counters["cpp"]
    found = counters["cpp"]
    assert (found["global_load_requests"], found["global_load_sectors"]) == (32, 125)
    assert found["local_load_wavefronts"] > found["local_load_requests"] > 0
