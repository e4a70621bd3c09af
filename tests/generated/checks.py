"""What must hold for each generated kernel."""

from contextlib import contextmanager
from random import Random
from unittest import mock

import numpy as np

import hetero_lab as hl
from hetero_lab.compiler.optimiser import running
from hetero_lab.compiler.optimiser.reading import read
from hetero_lab.compiler.optimiser.writing import write
from hetero_lab.compiler.refusal import Refusal
from hetero_lab.core.inside import inside
from hetero_lab.simulator import simulate
from hetero_lab.simulator.costing import compiled_for
from tests.generated import views
from tests.generated.cuda import in_cuda
from tests.generated.kernels import generate

QUIET = '#pragma clang diagnostic ignored "-Weverything"\n'
MODELS = ("h200",) * 6 + ("t4", "g80", "mi300x", "mali-g78")


def source_of(generated):
    """Odd seeds are in CUDA."""
    return QUIET + (in_cuda(generated.source) if generated.seed % 2 else generated.source)


def _assert_same(form, generated, arguments, expected):
    for name, ours, theirs in zip(generated.parameters, arguments, expected, strict=True):
        if not np.array_equal(ours, theirs):
            at = tuple(np.argwhere(ours != theirs)[0].tolist())
            raise AssertionError(f"{form} gives {name}{list(at)} = {ours[at]}, and PoCL {theirs[at]}")


@contextmanager
def _unrolling_allowed():
    """Where LLVM's code cannot be read, the optimiser quietly tries again with its loops rolled."""
    refusals = []

    def watched(*arguments):
        try:
            return read(*arguments)
        except Refusal as refusal:
            refusals.append(str(refusal))
            raise

    with mock.patch.object(running, "read", watched), mock.patch.object(running, "write", wraps=write) as spy:
        yield
    assert all(call.args[1].unrolls for call in spy.call_args_list), f"its loops stayed rolled: {refusals}"


def _assert_counted_right(run, full):
    """A launch's counting run skips what no address or branch needs, and in a long one most of the groups."""
    for name, number in vars(full).items():
        if name not in run.estimated_counters:
            assert getattr(run.counters, name) == number, (
                f"{name} is {getattr(run.counters, name)}, not {number}"
            )


def _options(generated):
    model = MODELS[generated.seed // 2 % len(MODELS)]
    return {**generated.sizes, "backend": f"sim:{model}", "raise_on_error": False}


def check_both_forms(generated, expected):
    kernel, options = hl.compile(source_of(generated))[generated.name], _options(generated)
    with _unrolling_allowed():
        run = kernel(*(arguments := generated.arguments()), **options)
    assert not run.findings, "\n".join(map(str, run.findings))
    _assert_same("the source as written", generated, arguments, expected)

    (record,) = inside(run).launches
    source, launch = inside(record.kernel), record.snapshot.peek()
    compiled = compiled_for(source, record.model)
    assert not compiled.as_written, f"it was not optimised: {compiled.as_written}"
    outcome, arguments = simulate(compiled.kernel, launch, record.model), generated.arguments()
    for region in outcome.profile.regions:
        if region.buffer in outcome.changes and region.name in generated.values:
            written = outcome.changes[region.buffer].data[region.start : region.start + region.nbytes]
            arguments[generated.parameters.index(region.name)].reshape(-1).view(np.uint8)[:] = written
    _assert_same("the compiled form", generated, arguments, expected)
    assert not outcome.faults, f"the compiled form has faults: {outcome.faults}"
    assert not (reason := inside(record.result).compiled_profile.as_written), (
        f"it was counted as written: {reason}"
    )
    _assert_counted_right(run, outcome.counters)
    return kernel, run


def check(seed, expected):
    """`expected` are the arguments as PoCL left them. Raises at the first thing that is wrong."""
    generated = generate(seed)
    kernel, run = check_both_forms(generated, expected)
    estimate = kernel.estimate(*generated.arguments(), **_options(generated))
    assert not estimate.findings
    assert 0 < run.seconds < 1
    assert 0 < estimate.seconds < 1
    views.show_estimate(estimate)
    views.ask_everything(run, Random(seed))
