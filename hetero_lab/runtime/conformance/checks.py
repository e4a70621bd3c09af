"""Each check is named for its rule. All values are exact in floating point, so no tolerance is needed."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hetero_lab.core.images import Image, Sampler
from hetero_lab.core.languages import LANGUAGES
from hetero_lab.core.source import Language
from hetero_lab.runtime.arguments import Local
from hetero_lab.runtime.conformance.trial import BackendTrial, require, require_equal

Rule = Callable[[BackendTrial], None]


@dataclass(frozen=True)
class Requirement:
    name: str
    run: Rule
    languages: tuple[Language, ...]
    optional: bool


CHECKS: list[Requirement] = []


def check(*only: Language, optional: bool = False) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        CHECKS.append(Requirement(rule.__name__.replace("_", " "), rule, only or tuple(LANGUAGES), optional))
        return rule

    return register


@check()
def arrays_are_updated_in_place(trial: BackendTrial) -> None:
    for round_ in (1, 2):  # the second shows a backend that keeps the first one's data
        x, y = np.arange(1008, dtype=np.float32) * round_, np.full(1008, round_, np.float32)
        trial.launch("saxpy", 1 + round_, x, y, 1000, grid=63, block=16)
        require_equal("the input x", x, np.arange(1008) * round_)
        require_equal("the result y", y, np.where(np.arange(1008) < 1000, (1 + round_) * x, 0) + round_)


@check()
def times_are_in_seconds(trial: BackendTrial) -> None:
    x, began = np.ones(1 << 14, np.float32), time.perf_counter()
    result = trial.launch("saxpy", 2, x, x.copy(), x.size, grid=x.size // 16, block=16)
    waited = time.perf_counter() - began
    require(result.seconds != 0, "a backend that has no time must give seconds=None, not 0")
    if result.measured:
        total = (result.seconds or 0) + (result.transfer_seconds or 0)
        require(
            total <= waited, f"the measured times add up to {total:g} s, but the call took only {waited:g} s"
        )


def _ids(trial: BackendTrial, offset: tuple[int, int, int] | None) -> None:
    grid, block = np.array([3, 2, 4]), np.array([4, 3, 1])
    out = np.zeros((*(grid * block)[::-1], 3, 3), np.int32)
    order = -1 if LANGUAGES[trial.language].last_fastest else 1
    trial.launch("ids", out, grid=grid[::order], block=block[::order], global_offset=offset)
    place = np.moveaxis(np.indices(out.shape[:3])[::-1], 0, -1)
    require_equal("the global id", out[..., 0, :], place + np.array(offset or 0))
    require_equal("the local id", out[..., 1, :], place % block)
    require_equal("the group id", out[..., 2, :], place // block)


@check()
def ids_in_three_dimensions(trial: BackendTrial) -> None:
    _ids(trial, None)


@check("opencl")
def global_offset(trial: BackendTrial) -> None:
    _ids(trial, (100, 20, 3))


@check()
def the_stated_limits_hold(trial: BackendTrial) -> None:
    limits = trial.backend.limits
    sizes = (limits.max_group_size, limits.warp_width, *limits.max_local_size)
    require(len(sizes) == 5 and min(sizes) >= 1, f"limits must all be at least 1, unlike {limits}")
    size, bins = min(limits.max_group_size, limits.max_local_size[0]), np.zeros(4, np.int32)
    trial.launch("tally", bins, block=size)
    require_equal(f"the tally of a group of {size}", bins, np.bincount(np.arange(size) % 4, minlength=4))


@check()
def scalars_vectors_and_structs(trial: BackendTrial) -> None:
    out = np.zeros(7, np.int64)
    trial.launch("values", -5, -(2**40), 65535, (1, 2, 3, 4), (-9, 1024.0, 2**50), out)
    require_equal("the list of arguments", out, [-5, -(2**40), 65535, 41, -9, 1024, 2**50])


@check("opencl", "cuda")
def local_memory_and_barriers(trial: BackendTrial) -> None:
    data = np.arange(64, dtype=np.int32).reshape(4, 16)
    trial.launch("reverse", data, grid=4, block=16)
    require_equal("the reversed array", data, np.arange(64).reshape(4, 16)[:, ::-1])


@check()
def local_memory_sized_at_launch(trial: BackendTrial) -> None:
    data = np.arange(48, dtype=np.int32).reshape(4, 12)
    if not LANGUAGES[trial.language].local_parameter:
        trial.launch("reverse_sized", data, grid=4, block=12, shared_bytes=48)
    else:
        trial.launch("reverse_sized", data, Local(np.int32, 12), grid=4, block=12)
    require_equal("the reversed array", data, np.arange(48).reshape(4, 12)[:, ::-1])


@check("sycl")
def accessors_have_their_arrays_shapes(trial: BackendTrial) -> None:
    data, out = np.arange(6, dtype=np.int32).reshape(2, 3), np.zeros((3, 2), np.int32)
    trial.launch("flip", data, out, Local(np.int16, 1), Local(np.int32, (2, 5)), grid=(1, 1), block=(2, 3))
    require_equal("the flipped array", out, data.T + 500)


@check()
def each_work_item_runs_once(trial: BackendTrial) -> None:
    bins = np.ones(4, np.int32)
    trial.launch("tally", bins, grid=100, block=16)
    require_equal("the tally", bins, 401)


@check()
def one_array_passed_twice(trial: BackendTrial) -> None:
    data, out = np.zeros(4, np.int32), np.zeros(1, np.int32)
    trial.launch("write_then_read", data, data, out)
    require_equal("what was written through one pointer and read through the other", out, 7)


@check()
def views_start_at_their_offsets(trial: BackendTrial) -> None:
    data, out = np.arange(2048, dtype=np.int32), np.zeros(1, np.int32)
    data = data[-data.ctypes.data % 16 // 4 :][:2000]
    before = data.copy()
    trial.launch("write_then_read", data[1024:], data, out)
    require_equal("the array under two views", data, np.where(np.arange(2000) == 1024, 7, before))
    require_equal("the value read", out, before[0])


@check()
def null_pointers_and_empty_arrays(trial: BackendTrial) -> None:
    for maybe, expected in ((None, 1), (np.zeros(1, np.int32), 2)):
        out = np.zeros(1, np.int32)
        trial.launch("is_null", maybe, np.zeros(0, np.int32), out)
        require_equal("the test for null", out, expected)


@check()
def defines_and_includes(trial: BackendTrial) -> None:
    for value in (1, 2):  # the second shows a backend that keeps its builds by name or by text alone
        out = np.zeros(1, np.int32)
        trial.launch("configured", out, file="configured", defines=(("CONFIGURED", str(value)),))
        require_equal("the sum of two macros", out, 40 + value)


@check("cuda", "sycl")
def templates(trial: BackendTrial) -> None:
    for name, dtype, factor in (("int", np.int32, 3), ("float", np.float32, 5)):
        data = np.ones(4, dtype)
        trial.launch(f"course::scale<{name}, {factor}>", data, block=4)
        require_equal("the scaled array", data, factor)


@check(optional=True)
def printf(trial: BackendTrial) -> None:
    for limit in (3, 0, 1):
        lines = trial.launch("greet", limit, block=4, file="printf").stdout.splitlines()
        expected = [f"item {item} of many" for item in range(limit)]
        require(sorted(lines) == expected, f"Result.stdout has the lines {lines}, not {expected}")


@check(optional=True)
def double_precision(trial: BackendTrial) -> None:
    out = np.zeros(1)
    trial.launch("third", 1.0, out, file="double")
    require_equal("a third", out, 1 / 3)


@check("opencl", "cuda", optional=True)
def program_scope_variables(trial: BackendTrial) -> None:
    out, total = np.zeros(1, np.int32), np.array(20, np.int32)
    for expected in (25, 30):
        trial.launch("accumulate", out, file="variables", variables={"total": total})
        require_equal("the kernel's view of a variable", out, expected)
        require_equal("the variable after the launch", total, expected)
    for _ in range(2):
        trial.launch("accumulate", out, file="variables")
        require_equal("a variable that the launch does not list", out, 105)


@check("opencl", optional=True)
def images_and_samplers(trial: BackendTrial) -> None:
    pixels = np.arange(3 * 5 * 4, dtype=np.float32).reshape(3, 5, 4)
    for sampler, edge in (
        (Sampler(addressing="clamp_to_edge"), pixels[:, -1:]),
        (Sampler(addressing="clamp"), 0),
    ):
        out = np.ones_like(pixels)
        trial.launch("shift", Image(pixels), sampler, Image(out), grid=(5, 3), block=(1, 1), file="images")
        require_equal("the shifted image", out[:, :-1], pixels[:, 1:])
        require_equal("the image's edge", out[:, -1:], edge)


@check("cuda", "sycl", optional=True)
def pointers_inside_a_struct(trial: BackendTrial) -> None:
    cells = np.array([1, 2, 3], np.int32)
    trial.launch("last", (3, cells), file="struct_pointers")
    require_equal("the row", cells, [3, 2, 3])


@check("cuda", optional=True)
def grid_synchronisation(trial: BackendTrial) -> None:
    data = np.arange(32, dtype=np.int32)
    trial.launch("swap_blocks", data, grid=2, block=16, file="grid_sync")
    require_equal("the swapped array", data, np.roll(np.arange(32), 16))
