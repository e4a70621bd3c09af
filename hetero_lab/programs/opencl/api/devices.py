"""The platform, its one device and the sub-devices of that."""

from hetero_lab.backends.native.backend import NativeBackend
from hetero_lab.backends.native.driver import Capacities
from hetero_lab.backends.protocol import Backend
from hetero_lab.core.errors import LaunchError
from hetero_lab.programs.opencl.answers import Answers, numbered, text, u32, u64, version, versioned
from hetero_lab.programs.opencl.constants import Cl, Status
from hetero_lab.programs.opencl.functions import ClCall, Uint, counted, function
from hetero_lab.programs.opencl.loading import PLATFORM
from hetero_lab.programs.opencl.objects import ClDevice, ClError, ClPlatform, require
from hetero_lab.runtime.record import model_of
from hetero_lab.simulator import MAX_BYTES

LARGEST_IMAGE = 16384
LARGEST_VOLUME = 2048
"""Also the most layers."""
LARGEST_LINE = 1 << 27

_VERSION = f"OpenCL 3.0 {PLATFORM}"
_ATOMICS = ("global_int32_base", "global_int32_extended", "local_int32_base", "local_int32_extended")
_EXTENSIONS = (
    "cl_khr_byte_addressable_store",
    *(f"cl_khr_{kind}_atomics" for kind in (*_ATOMICS, "int64_base", "int64_extended")),
    *("cl_khr_fp16", "cl_khr_fp64", "cl_khr_3d_image_writes", "cl_khr_subgroups"),
    *(f"cl_khr_subgroup_{kind}" for kind in ("extended_types", "shuffle", "shuffle_relative")),
)
_FEATURES = (
    "3d_image_writes atomic_order_acq_rel atomic_order_seq_cst atomic_scope_device atomic_scope_all_devices "
    "fp64 generic_address_space images int64 program_scope_global_variables read_write_images subgroups "
    "work_group_collective_functions"
)
_IEEE = 0b111111
"""Subnormals, infinities, the three kinds of rounding, and fused products."""
_ALL_TYPES = 0b11111

counted(ClDevice, "Device")


def capacities(backend: Backend) -> Capacities:
    if isinstance(backend, NativeBackend) and backend.facts.capacities:
        return backend.facts.capacities
    most = backend.limits.max_bytes or MAX_BYTES
    if model := model_of(backend):
        return Capacities(most, most, model.max_local_bytes, model.max_constant_bytes, model.clock)
    return Capacities(most, most, 32 << 10, 64 << 10, 0)  # the least that the specification allows


def alignment(backend: Backend) -> int:
    """Of a sub-buffer, in bytes."""
    return max(backend.facts.alignment, 128) if isinstance(backend, NativeBackend) else 256


def shares_memory(backend: Backend) -> bool:
    model = model_of(backend)
    return bool(model and model.link.unified)


def compute_units(device: ClDevice) -> int:
    return (device.part or device.lane.stream).compute_units


def _splits(backend: Backend) -> bool:
    return bool(backend.facts.partition_step if isinstance(backend, NativeBackend) else model_of(backend))


def find_devices(call: ClCall, kinds: int) -> ClDevice:
    """It is a GPU whatever runs its kernels, since that is what programs ask for."""
    valid = kinds == Cl.DEVICE_TYPE_ALL or 0 < kinds <= _ALL_TYPES
    require(valid, f"{kinds:#x} is no type of device", Status.INVALID_DEVICE_TYPE)
    if not kinds & (Cl.DEVICE_TYPE_GPU | Cl.DEVICE_TYPE_DEFAULT):
        advice = "Ask for CL_DEVICE_TYPE_GPU or CL_DEVICE_TYPE_DEFAULT."
        raise ClError(Status.DEVICE_NOT_FOUND, "the platform's only device is a GPU", advice, probe=True)
    return call.state.device


def _list_one(call: ClCall, found: ClPlatform | ClDevice, room: int, address: int, count: int) -> None:
    require(address or count, "it has nowhere to put its answer")
    call.hand_over(lambda: [found], 1, room, address, count)


@function
def clGetPlatformIDs(call: ClCall, room: Uint, address: int, count: int) -> None:
    _list_one(call, call.state.platform, room, address, count)


@function
def clGetDeviceIDs(
    call: ClCall, platform: ClPlatform | None, kinds: int, room: Uint, address: int, count: int
) -> None:
    if not kinds & (Cl.DEVICE_TYPE_GPU | Cl.DEVICE_TYPE_DEFAULT):
        call.put(count, u32(0))
    _list_one(call, find_devices(call, kinds), room, address, count)


@function
def clGetPlatformInfo(call: ClCall, platform: ClPlatform | None) -> Answers:
    return numbered(
        0x0900,
        profile=text("FULL_PROFILE"),
        version=text(_VERSION),
        name=text(PLATFORM),
        vendor=text(PLATFORM),
        extensions=text("cl_khr_icd"),
        host_timer_resolution=u64(1),
        numeric_version=version(3, 0),
        extensions_with_version=versioned(("cl_khr_icd",), 1, 0),
    ) | numbered(0x0920, icd_suffix_khr=text("HL"))


@function
def clGetDeviceInfo(call: ClCall, device: ClDevice) -> Answers:
    if not device.answers:
        device.answers = _describe(call, device)
    return device.answers | numbered(0x1047, reference_count=u32(device.references))


def _describe(call: ClCall, device: ClDevice) -> Answers:
    backend = device.backend
    limits, model, has, title = (
        backend.limits,
        model_of(backend),
        capacities(backend),
        device.lane.device.title,
    )
    offered = ("cl_khr_icd", *(it for it in _EXTENSIONS if has.extensions is None or it in has.extensions))
    half, double, groups = (f"cl_khr_{name}" in offered for name in ("fp16", "fp64", "subgroups"))
    units, splits = compute_units(device), _splits(backend) and not device.parent
    partitions = (Cl.DEVICE_PARTITION_EQUALLY, Cl.DEVICE_PARTITION_BY_COUNTS) if splits else (0,)
    # Of a real device's compiler, only what every one has is promised.
    whole = has.extensions is None
    features = _FEATURES.split() if whole else ["images", "int64", *["fp64"] * double]
    releases = ((1, 0), (1, 1), (1, 2), (3, 0))
    one, no, yes = u32(1), u32(0), u32(1)
    return (
        numbered(
            0x1000,
            type=u64(Cl.DEVICE_TYPE_GPU),
            vendor_id=u32(0),
            max_compute_units=u32(units),
            max_work_item_dimensions=u32(3),
            max_work_group_size=u64(limits.max_group_size),
            max_work_item_sizes=u64(*limits.max_local_size),
            preferred_vector_width_char=one,
            preferred_vector_width_short=one,
            preferred_vector_width_int=one,
            preferred_vector_width_long=one,
            preferred_vector_width_float=one,
            preferred_vector_width_double=u32(double),
            max_clock_frequency=u32(round(has.clock / 1e6)),
            address_bits=u32(64),
            max_read_image_args=u32(128),
            max_write_image_args=u32(64),
            max_mem_alloc_size=u64(has.buffer_bytes),
            image2d_max_width=u64(LARGEST_IMAGE),
            image2d_max_height=u64(LARGEST_IMAGE),
            image3d_max_width=u64(LARGEST_VOLUME),
            image3d_max_height=u64(LARGEST_VOLUME),
            image3d_max_depth=u64(LARGEST_VOLUME),
            image_support=yes,
            max_parameter_size=u64(4096 if whole else 1024),
            max_samplers=u32(16),
            mem_base_addr_align=u32(8 * alignment(backend)),
            min_data_type_align_size=u32(128),
            single_fp_config=u64(_IEEE),
            global_mem_cache_type=u32(2 if model and model.l2_bytes else 0),
            global_mem_cacheline_size=u32(model.line_bytes if model else 0),
            global_mem_cache_size=u64(model.l2_bytes if model else 0),
            global_mem_size=u64(has.memory_bytes),
            max_constant_buffer_size=u64(has.constant_bytes),
            max_constant_args=u32(8),
            local_mem_type=u32(2 if model and not model.banks else 1),
            local_mem_size=u64(has.local_bytes),
            error_correction_support=no,
            profiling_timer_resolution=u64(1),
            endian_little=yes,
            available=yes,
            compiler_available=yes,
            execution_capabilities=u64(1),
            queue_on_host_properties=u64(3),
            name=text(f"{title} (simulated)" if model else title),
            vendor=text(PLATFORM),
            driver_version=text("3.0"),
            profile=text("FULL_PROFILE"),
            version=text(_VERSION),
            extensions=text(" ".join(offered)),
            platform=u64(call.state.platform.handle),
            double_fp_config=u64(_IEEE * double),
            half_fp_config=u64(_IEEE * half),
            preferred_vector_width_half=u32(half),
            host_unified_memory=u32(shares_memory(backend)),
            native_vector_width_char=one,
            native_vector_width_short=one,
            native_vector_width_int=one,
            native_vector_width_long=one,
            native_vector_width_float=one,
            native_vector_width_double=u32(double),
            native_vector_width_half=u32(half),
            opencl_c_version=text("OpenCL C 1.2 "),
            linker_available=yes,
            built_in_kernels=text(""),
            image_max_buffer_size=u64(LARGEST_LINE),
            image_max_array_size=u64(LARGEST_VOLUME),
            parent_device=u64(device.parent.handle if device.parent else 0),
            partition_max_sub_devices=u32(units * splits),
            partition_properties=u64(*partitions),
            partition_affinity_domain=u64(0),
            partition_type=u64(*device.partition),
        )
        | numbered(
            0x1048,
            preferred_interop_user_sync=yes,
            printf_buffer_size=u64(1 << 20),
            image_pitch_alignment=u32(0),
            image_base_address_alignment=u32(0),
            max_read_write_image_args=u32(64 * whole),
            max_global_variable_size=u64((16 << 20) * whole),
            queue_on_device_properties=u64(0),
            queue_on_device_preferred_size=u32(0),
            queue_on_device_max_size=u32(0),
            max_on_device_queues=u32(0),
            max_on_device_events=u32(0),
            svm_capabilities=u64(0),
            global_variable_preferred_total_size=u64(0),
            max_pipe_args=u32(0),
            pipe_max_active_reservations=u32(0),
            pipe_max_packet_size=u32(0),
            preferred_platform_atomic_alignment=u32(0),
            preferred_global_atomic_alignment=u32(0),
            preferred_local_atomic_alignment=u32(0),
            il_version=text(""),
            max_num_sub_groups=u32(-(-limits.max_group_size // limits.warp_width) * groups),
            sub_group_independent_forward_progress=u32(groups),
            numeric_version=version(3, 0),
        )
        | numbered(
            0x1060,
            extensions_with_version=versioned(offered, 1, 0),
            ils_with_version=b"",
            built_in_kernels_with_version=b"",
            atomic_memory_capabilities=u64(0b1110111 if whole else 0b10001),
            atomic_fence_capabilities=u64(0b1111111 if whole else 0b10011),
            non_uniform_work_group_support=no,
            opencl_c_all_versions=b"".join(versioned(("OpenCL C",), *release) for release in releases),
            preferred_work_group_size_multiple=u64(limits.warp_width),
            work_group_collective_functions_support=u32(whole),
            generic_address_space_support=u32(whole),
        )
        | numbered(
            0x106F,
            opencl_c_features=versioned(tuple(f"__opencl_c_{name}" for name in features), 3, 0),
            device_enqueue_capabilities=u64(0),
            pipe_support=no,
            latest_conformance_version_passed=text("v0000-01-01-00"),
        )
    )


def _partition(call: ClCall, address: int, units: int) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The properties, and the compute units of each sub-device."""
    (scheme,), counts = call.words(address, 1, "properties"), list[int]()
    if scheme == Cl.DEVICE_PARTITION_EQUALLY:
        (each,) = call.words(address + 8, 1, "properties")
        require(0 < each <= units, f"a sub-device cannot have {each} of the device's {units} compute units")
        return (scheme, each, 0), (each,) * (units // each)
    if scheme != Cl.DEVICE_PARTITION_BY_COUNTS:
        raise ClError(Status.INVALID_VALUE, "the device splits only equally or by counts", probe=True)
    while sum(counts) <= units and (count := call.words(address + 8 + 8 * len(counts), 1, "properties")[0]):
        counts.append(count)
    why = f"the counts must add up to between 1 and {units} compute units"
    require(0 < sum(counts) <= units, why, Status.INVALID_DEVICE_PARTITION_COUNT)
    return (scheme, *counts, 0, 0), tuple(counts)


@function
def clCreateSubDevices(
    call: ClCall, device: ClDevice, properties: int, room: Uint, address: int, count: int
) -> None:
    if device.parent or not _splits(device.backend):
        raise ClError(Status.INVALID_VALUE, f"{device.name} cannot be split", probe=True)
    partition, counts = _partition(call, properties, compute_units(device))

    def made() -> list[ClDevice]:
        try:
            parts = device.lane.device.split(counts)
        except LaunchError as error:
            raise ClError(Status.DEVICE_PARTITION_FAILED, str(error).rstrip("."), probe=True) from None
        return [
            call.handles.add(
                ClDevice(device.backend, device.lane, device, part, partition, name="a sub-device")
            )
            for part in parts
        ]

    call.hand_over(made, len(counts), room, address, count)


def nanoseconds(seconds: float) -> bytes:
    return u64(max(round(seconds * 1e9), 0))


@function
def clGetHostTimer(call: ClCall, device: ClDevice, address: int) -> None:
    require(address, "the timestamp's address is NULL")
    call.put(address, nanoseconds(call.program.now))


@function
def clGetDeviceAndHostTimer(call: ClCall, device: ClDevice, first: int, second: int) -> None:
    clGetHostTimer(call, device, first)
    clGetHostTimer(call, device, second)
