"""How many groups of a kernel fit on a compute unit at once, and what stops more from fitting."""

from hetero_lab.core.performance import Occupancy, Resource
from hetero_lab.devices.model import DeviceModel


def _round_up(count: int, granule: int) -> int:
    return -(-count // granule) * granule


def occupancy(model: DeviceModel, group_size: int, local_bytes: int, registers: int) -> Occupancy:
    warps, max_warps = -(-group_size // model.warp_width), max(model.items_per_unit // model.warp_width, 1)
    registers = min(max(registers, 1), model.max_registers)
    per_warp = _round_up(registers, model.register_granule) * model.warp_width
    warps_per_file = model.registers_per_unit // model.register_files // per_warp
    allowed: dict[Resource, int] = {
        "items": max_warps // warps,
        "groups": model.groups_per_unit,
        "registers": warps_per_file * model.register_files // warps,
    }
    if taken := _round_up(local_bytes + model.reserved_local_bytes, model.local_granule):
        allowed["local"] = model.local_bytes_per_unit // taken
    return Occupancy(registers, local_bytes, tuple(allowed.items()), warps, max_warps)


def most_registers(model: DeviceModel, group_size: int, groups: int) -> int:
    """For each work-item, so that this many groups fit on a compute unit. A wish for too many is ignored."""
    warps = -(-group_size // model.warp_width)
    if groups > model.groups_per_unit or groups * warps * model.warp_width > model.items_per_unit:
        groups = 1
    in_file = -(-warps * groups // model.register_files)
    each = model.registers_per_unit // model.register_files // model.warp_width // in_file
    return max(min(each - each % model.register_granule, model.max_registers), 1)
