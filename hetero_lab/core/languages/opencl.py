"""OpenCL C."""

from hetero_lab.core.languages.records import Atomics, Descriptor, Words

OPENCL = Descriptor(
    name="opencl",
    title="OpenCL C",
    suffix=".cl",
    words=Words(
        item="work-item",
        group="work-group",
        warp="warp",
        range="range",
        local="local",
        private="private",
        local_barrier="barrier(CLK_LOCAL_MEM_FENCE)",
        global_barrier="barrier(CLK_GLOBAL_MEM_FENCE)",
        full_barrier="barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)",
        warp_barrier="sub_group_barrier(CLK_LOCAL_MEM_FENCE)",
        any_warp_barrier="a barrier",
        device_fence=(
            "atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, memory_scope_device)"
        ),
        device_scope="memory_scope_device",
        wait_for_copy="wait_group_events",
        restrict="restrict",
        long="long",
        local_keyword="__local",
        make_local="Declare it __local",
        unaligned_access="use vloadn and vstoren",
        float_constant="{}_F",
    ),
    atomics=Atomics("atomic_{operation}", "atomic_cmpxchg", wide=False),
    ids={each: f"get_{each}({{axis}})" for each in ("local_id", "group_id", "global_id")},
    has_templates=False,
    has_global_offset=True,
    local_parameter="a __local pointer",
    shifts_wrap=True,
    printf_counts_values=False,
)
