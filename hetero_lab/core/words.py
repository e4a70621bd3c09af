"""Each language's own terms, for text that a student reads."""

from dataclasses import dataclass, replace

from hetero_lab.core.source import Language
from hetero_lab.core.types import Space


@dataclass(frozen=True)
class Words:
    item: str
    group: str
    warp: str
    range: str
    local: str
    """The memory that a group shares."""
    private: str
    local_barrier: str
    global_barrier: str
    """A group's barrier that orders global memory."""
    full_barrier: str
    """One that orders both memories."""
    warp_barrier: str
    device_fence: str

    def memory(self, space: Space) -> str:
        return f"{ {'local': self.local, 'private': self.private}.get(space, space) } memory"

    def with_item_named(self, name: str) -> "Words":
        """For a SYCL kernel that does not call its nd_item `it`."""
        barriers = ("local_barrier", "global_barrier", "full_barrier", "warp_barrier")
        return replace(self, **{each: getattr(self, each).replace("(it.", f"({name}.") for each in barriers})


_WORDS: dict[Language, Words] = {
    "opencl": Words(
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
        device_fence=(
            "atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, memory_scope_device)"
        ),
    ),
    "cuda": Words(
        item="thread",
        group="block",
        warp="warp",
        range="grid",
        local="shared",
        private="per-thread",
        local_barrier="__syncthreads()",
        global_barrier="__syncthreads()",
        full_barrier="__syncthreads()",
        warp_barrier="__syncwarp()",
        device_fence="__threadfence()",
    ),
    "sycl": Words(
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
        device_fence="sycl::atomic_fence(sycl::memory_order::acq_rel, sycl::memory_scope::device)",
    ),
}


def words(language: Language) -> Words:
    return _WORDS[language]
