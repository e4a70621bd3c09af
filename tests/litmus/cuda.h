// Every program takes flags, data and outputs, all zero at first.
#include <cooperative_groups.h>
#include <cuda/atomic>

#define PROGRAM(name) __global__ void name(int* f, int* d, int* o)
#define B blockIdx.x
#define T threadIdx.x
#define I (B * blockDim.x + T)
#define WARP (I / 32)
#define FENCE __threadfence()
#define BLOCK_FENCE __threadfence_block()
#define VOLATILE(cell) (*(volatile int*)&(cell))
#define SET(flag) atomicExch(&f[flag], 1)
#define IS_SET(flag) atomicOr(&f[flag], 0)
#define AWAIT(flag) while (!IS_SET(flag)) continue
#define LEADERS_ONLY if (T % 32) return
#define DEVICE_REF(cell) cuda::atomic_ref<int, cuda::thread_scope_device>(cell)
#define BLOCK_REF(cell) cuda::atomic_ref<int, cuda::thread_scope_block>(cell)

constexpr auto relaxed = cuda::memory_order_relaxed;
constexpr auto acquire = cuda::memory_order_acquire;
constexpr auto release = cuda::memory_order_release;
