"""SYCL."""

from hetero_lab.core.languages.records import Atomics, Descriptor, Words

SYCL = Descriptor(
    name="sycl",
    title="SYCL",
    suffix=".cpp",
    words=Words(
        item="work-item",
        group="work-group",
        warp="sub-group",
        range="range",
        local="local",
        private="private",
        local_barrier="sycl::group_barrier(it.get_group())",
        global_barrier="sycl::group_barrier(it.get_group())",
        full_barrier="sycl::group_barrier(it.get_group())",
        warp_barrier="sycl::group_barrier(it.get_sub_group())",
        any_warp_barrier="a barrier",
        device_fence="sycl::atomic_fence(sycl::memory_order::acq_rel, sycl::memory_scope::device)",
        device_scope="sycl::memory_scope::device",
        wait_for_copy="wait() on its event",
        restrict="__restrict__",
        long="long long",
        local_keyword="",
        make_local="Make it a local_accessor",
        unaligned_access="access the elements one by one",
        float_constant="(float){}",
    ),
    atomics=Atomics("sycl::atomic_ref's fetch_{operation}", "compare_exchange_strong", ("add", "min", "max")),
    ids={
        "local_id": "{it}.get_local_id({axis})",
        "group_id": "{it}.get_group({axis})",
        "global_id": "{it}.get_global_id({axis})",
    },
    last_fastest=True,
    takes_index=True,
    local_parameter="a sycl::local_accessor",
)
