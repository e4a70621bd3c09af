"""Launches, and what can be asked or set about a kernel."""

from math import prod

import numpy as np

from hetero_lab import ir
from hetero_lab.core.launch import Triple
from hetero_lab.devices.occupancy import occupancy
from hetero_lab.programs.cuda import toolkit
from hetero_lab.programs.cuda.cards import Card
from hetero_lab.programs.cuda.context import Cuda, api
from hetero_lab.programs.cuda.errors import Refused
from hetero_lab.programs.cuda.launching import (
    KernelLaunch,
    most_dynamic_bytes,
    most_threads,
    read_arguments,
    wrong_sizes,
)
from hetero_lab.programs.cuda.symbols import CudaKernel
from hetero_lab.programs.cuda.toolkit import CONSTANTS
from hetero_lab.programs.mistakes import finding
from hetero_lab.simulator.costing import compiled_for
from hetero_lab.simulator.device_code import DeviceCode, device_code

_USUAL_BLOCK = 256
"""nvcc gives out registers before it knows the block."""


def _kernel(cuda: Cuda, function: int) -> CudaKernel:
    if function not in cuda.kernels:
        raise Refused("InvalidResourceHandle", "That function is no __global__ kernel.", "a function")
    return cuda.kernels[function]


def checked_launch(
    cuda: Cuda, function: int, grid: Triple, block: Triple, arguments: int, shared: int
) -> KernelLaunch:
    kernel = _kernel(cuda, function)
    if why := wrong_sizes(kernel, cuda.device.card, grid, block, shared):
        raise Refused("InvalidValue", why, kernel.name)
    return KernelLaunch(cuda, kernel, grid, block, shared, read_arguments(cuda, kernel, arguments))


def _submit(cuda: Cuda, stream: int, launch: KernelLaunch) -> None:
    if (owner := cuda.stream(stream).device) is not cuda.device:
        why = f"The stream is of device {owner.number}. Call cudaSetDevice({owner.number}) first."
        raise Refused("InvalidResourceHandle", why, launch.kernel.name)
    try:
        cuda.submit(stream, launch)
    except Refused as refusal:
        raise Refused(refusal.code, refusal.why, launch.kernel.name) from None


@api
def cudaLaunchKernel(
    cuda: Cuda,
    function: int,
    gx: int,
    gy: int,
    gz: int,
    x: int,
    y: int,
    z: int,
    arguments: int,
    shared: int,
    stream: int,
) -> None:
    try:
        launch = checked_launch(cuda, function, (gx, gy, gz), (x, y, z), arguments, shared)
    except Refused:
        if capture := cuda.stream(stream).capture:
            capture.spoilt = True
        raise
    if launch.kernel.synchronises_grid:
        name, row = launch.kernel.name, ("this launch is not cooperative", cuda.program.site)
        advice = f"{name} synchronises its grid, which on a card works only with cudaLaunchCooperativeKernel."
        cuda.program.report(finding("invalid-call", "error", f"plain launch of {name}", row, advice=advice))
    _submit(cuda, stream, launch)


@api
def cudaLaunchCooperativeKernel(
    cuda: Cuda,
    function: int,
    gx: int,
    gy: int,
    gz: int,
    x: int,
    y: int,
    z: int,
    arguments: int,
    shared: int,
    stream: int,
) -> None:
    launch, card = (
        checked_launch(cuda, function, (gx, gy, gz), (x, y, z), arguments, shared),
        cuda.device.card,
    )
    # Registers are only estimated, so they never stop a launch.
    most = _resident(launch.kernel, card, x * y * z, shared, 1) * card.model.compute_units
    if prod(launch.grid) > most:
        why = f"All {prod(launch.grid):,} blocks must be resident at once, and at most {most:,} fit."
        raise Refused("CooperativeLaunchTooLarge", why, launch.kernel.name)
    _submit(cuda, stream, launch)


def _code(kernel: CudaKernel, card: Card) -> DeviceCode:
    compiled: ir.Kernel = compiled_for(kernel.code, card.model).kernel
    return device_code(compiled, card.model, _USUAL_BLOCK)


def _resident(kernel: CudaKernel, card: Card, threads: int, shared: int, registers: int) -> int:
    if threads > card.attributes["MaxThreadsPerBlock"] or shared > most_dynamic_bytes(kernel, card):
        return 0
    return occupancy(card.model, threads, kernel.declared("local") + shared, registers).groups


@api
def cudaOccupancyMaxActiveBlocksPerMultiprocessor(
    cuda: Cuda, blocks: int, function: int, threads: int, shared: int
) -> None:
    kernel, card = _kernel(cuda, function), cuda.device.card
    if threads < 1:
        raise Refused("InvalidValue", f"A block cannot have {threads} threads.")
    cuda.put(blocks, _resident(kernel, card, threads, shared, _code(kernel, card).registers))


@api
def cudaFuncGetAttributes(cuda: Cuda, attributes: int, function: int) -> None:
    kernel, card = _kernel(cuda, function), cuda.device.card
    code, values = _code(kernel, card), np.zeros((), toolkit.layout("cudaFuncAttributes"))
    variables = kernel.unit.module.variables.values()
    values["sharedSizeBytes"] = kernel.declared("local")
    values["constSizeBytes"] = sum(it.size or 0 for it in variables if it.space == "constant")
    values["localSizeBytes"], values["numRegs"] = code.spilled_bytes, code.registers
    values["maxThreadsPerBlock"] = most_threads(kernel, card)
    version = 10 * card.attributes["ComputeCapabilityMajor"] + card.attributes["ComputeCapabilityMinor"]
    values["ptxVersion"] = values["binaryVersion"] = version
    values["maxDynamicSharedSizeBytes"] = most_dynamic_bytes(kernel, card)
    values["preferredShmemCarveout"] = kernel.settings.get("carveout", -1)
    cuda.write(attributes, values.tobytes())


@api
def cudaFuncSetAttribute(cuda: Cuda, function: int, attribute: int, value: int) -> None:
    kernel = _kernel(cuda, function)
    if attribute == CONSTANTS["FuncAttributeMaxDynamicSharedMemorySize"]:
        setting, least = "dynamic", 0
        most = cuda.device.card.attributes["MaxSharedMemoryPerBlockOptin"] - kernel.declared("local")
    else:
        setting, least, most = "carveout", -1, 100
    if not least <= value <= most:
        raise Refused("InvalidValue", f"It is given {value:,}, and takes {least} to {most:,}.")
    kernel.settings[setting] = value


@api
def cudaFuncSetCacheConfig(cuda: Cuda, function: int, config: int) -> None:
    """The model gives the L1 cache whatever shared memory leaves."""
    _kernel(cuda, function)


@api
def cudaFuncSetSharedMemConfig(cuda: Cuda, function: int, config: int) -> None:
    _kernel(cuda, function)
