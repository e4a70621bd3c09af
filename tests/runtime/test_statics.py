"""A program's variables last from launch to launch, and each is its own."""

from pathlib import Path

import numpy as np
import pytest

import hetero_lab as hl
from tests.support import hardware


@pytest.fixture(params=["sim", "cuda"])
def program(request):
    backend = hardware.cuda() if request.param == "cuda" else "sim"
    return hl.compile(Path(__file__).with_name("namesakes.cu"), backend=backend)


def output(kernel, count, *arguments):
    kernel[1, 1](out := np.zeros(count, np.int32), *arguments)
    return out.tolist()


def test_a_function_s_tables_are_not_the_variable_of_that_name(program):
    assert output(program["tables"], 3, 1) == [20, 200, 2]
    assert output(program["tables"], 3, 1) == [20, 200, 3]


def test_functions_of_one_name_have_their_own_statics(program):
    assert output(program["counters"], 4) == [11, 21, 31, 41]
    assert output(program["counters"], 4) == [12, 22, 32, 42]
    assert (program.variables["A::next::n"], program.variables["B::next::n"]) == (12, 22)


def test_statics_that_only_a_template_s_instances_use_last_too(program):
    outputs = [output(program[f"instance<{first}>"], 2) for first in (10, 10, 20, 10)]
    assert outputs == [[11, 1], [12, 2], [21, 3], [13, 4]]


def test_kernels_that_use_only_some_of_the_variables_agree_on_them(program):
    program.variables["next::n"], program.variables["next::n$2"] = 0, 50
    assert output(program["one_overload"], 2) == [51, 1]
    assert output(program["one_overload_by<5>"], 2) == [52, 6]
    assert program.variables["next::n"] == 0


def test_overloads_that_are_themselves_static_have_their_own(program):
    assert output(program["hidden_counters"], 2) == [61, 71]
    assert output(program["hidden_counter"], 1) == [72]
    assert output(program["hidden_counters"], 2) == [62, 73]
