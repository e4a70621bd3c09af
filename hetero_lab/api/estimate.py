"""`Kernel.estimate`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from hetero_lab.api.definitions import KernelDefinition
from hetero_lab.api.device_array import DeviceArray, fetched
from hetero_lab.api.launching import report
from hetero_lab.api.run import Run
from hetero_lab.backends.sim import Estimator, Simulator
from hetero_lab.core.errors import LaunchError
from hetero_lab.core.inside import inside
from hetero_lab.runtime import registry
from hetero_lab.runtime.launching import execute


def estimate(
    kernel: KernelDefinition, arguments: Sequence[object], keywords: Mapping[str, Any], raise_on_error: bool
) -> Run:
    if (chosen := keywords.get("backend")) is not None and registry.family(chosen) != "sim":
        registry.check(chosen)
        raise LaunchError(
            f'estimate works from a model, so it takes a backend such as "sim:h200", not {chosen!r}. '
            "To measure the time on a device, use benchmark."
        )
    held = (inside(it).allocation.backend for it in arguments if isinstance(it, DeviceArray))
    usual = next(held, None) or kernel.compilation.backend or registry.default()
    model = usual if registry.family(usual) == "sim" else "sim"
    prepared = kernel.prepare(arguments, keywords, model, others=("raise_on_error",))
    assert isinstance(prepared.backend, Simulator)
    return report(
        execute(replace(fetched(prepared), backend=Estimator(prepared.backend.model))), raise_on_error
    )
