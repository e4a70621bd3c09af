// Each kernel loads one part of the card and nothing else. `n` is a repeat count, so a slope gives the cost.
#include <cuda_fp16.h>

#define GID (blockIdx.x * blockDim.x + threadIdx.x)
#define KERNEL extern "C" __global__ void

constexpr int BATCH = 16;  // operations in one turn of a loop, which hide the loop's own cost
#define REPEAT(n) \
  _Pragma("unroll 1") for (int turn = 0; turn < n; turn++) _Pragma("unroll") for (int j = 0; j < BATCH; j++)

// A chain of dependent operations. One warp shows their delay, and a full card their rate.
#define CHAIN(name, T, next)                        \
  KERNEL name(T* data, int n) {                     \
    T x = data[threadIdx.x], y = data[1024 + GID % 2], z = data[1026]; \
    REPEAT(n) x = next;                             \
    data[2048 + GID] = x;                           \
  }

CHAIN(single, float, fmaf(x, -x, y))  // three different registers would clash in the register file's banks
CHAIN(half_pair, __half2, __hfma2(x, __hneg2(x), y))
CHAIN(double_, double, fma(x, -x, y))
CHAIN(integer, unsigned, __funnelshift_l(x, x, y))
CHAIN(multiply, unsigned, x * x + y)
CHAIN(special, float, __sinf(x))
CHAIN(convert, int, (int)__int_as_float(x))
CHAIN(shuffle, int, __shfl_sync(~0u, x, x))
CHAIN(barrier, int, (__syncthreads(), x))
CHAIN(fence, int, (__threadfence(), x))
CHAIN(divide, float, y / x)
CHAIN(root, float, sqrtf(x) + y)
CHAIN(exponential, float, expf(-x))
CHAIN(logarithm, float, logf(x) + y)
CHAIN(sine, float, sinf(x))
CHAIN(power, float, powf(x, y))
CHAIN(divide_integer, unsigned, y / x + z)
CHAIN(divide_double, double, y / x)
CHAIN(exponential_double, double, exp(-x))

#ifdef COOPERATIVE
#include <cooperative_groups.h>
CHAIN(grid_barrier, int, (cooperative_groups::this_grid().sync(), x))
#endif

KERNEL branch(float* data, int n) {
  float x = data[threadIdx.x];
#pragma unroll 1
  for (int turn = 0; turn < n * BATCH; turn++) x = fmaf(x, x, x);
  data[2048 + GID] = x;
}

KERNEL empty() {}

KERNEL hold(int cycles) {
  for (unsigned start = clock(); (unsigned)clock() - start < cycles;) {
  }
}

KERNEL doze(int n) { REPEAT(n) __nanosleep(1000); }

KERNEL chase_local(int* data, int n) {
  __shared__ int next[64];
  next[threadIdx.x] = data[threadIdx.x];
  int at = 0;
  REPEAT(n) at = *(int*)((char*)next + at);
  data[2048] = at;
}

KERNEL chase(void** start, int n) {
  void** at = start;
  REPEAT(n) at = (void**)__ldca((unsigned long long*)at);
  if (!at) *start = at;
}

KERNEL chase_atomic(int* data, int n) {
  int at = 0;
  REPEAT(n) at = atomicExch(data + at, 0);
  data[1] = at;
}

__constant__ float table[1024];

// Lanes are `stride` elements apart, in an array that the L1 cache holds.
template <class T>
__device__ void reread(const T* from, float* out, int n, int stride, int zero) {
  float sum = 0;
  from += threadIdx.x % 32 * stride;
  REPEAT(n) {
    T value = from[j * 32 + turn * zero];
    for (int i = 0; i < sizeof(T) / 4; i++) sum += ((float*)&value)[i];
  }
  out[8192 + GID] = sum;
}

template <class T>
__device__ void reread_local(float* data, int n, int stride, int zero) {
  __shared__ T tile[1024];
  for (int i = threadIdx.x; i < 1024; i += blockDim.x) tile[i] = ((T*)data)[i];
  __syncthreads();
  reread(tile, data, n, stride, zero);
}

KERNEL l1_words(float* data, int n, int stride, int zero) { reread(data, data, n, stride, zero); }
KERNEL l1_vectors(float* data, int n, int stride, int zero) { reread((float4*)data, data, n, stride, zero); }
KERNEL constant_words(float* data, int n, int stride, int zero) { reread(table, data, n, stride, zero); }
KERNEL local_words(float* data, int n, int stride, int zero) { reread_local<float>(data, n, stride, zero); }
KERNEL local_vectors(float* data, int n, int stride, int zero) { reread_local<float4>(data, n, stride, zero); }

// The grid sweeps `mask + 1` words again and again. A stride of 0 scatters the lanes at random.
__device__ unsigned word(int step, unsigned stride, unsigned mask) {
  unsigned i = step * (gridDim.x * blockDim.x + 32 * 37) + GID, hash = i * 2654435761u;
  return (stride ? i * stride : (hash ^ hash >> 15) * 2246822519u >> 3) & mask;
}

KERNEL read(float* data, int n, unsigned stride, unsigned mask) {
  float sum = 0;
  REPEAT(n) sum += __ldcg(data + word(turn * BATCH + j, stride, mask));
  if (sum == 0.12345f) data[0] = sum;
}

KERNEL write(float* data, int n, unsigned stride, unsigned mask) {
  REPEAT(n) data[word(turn * BATCH + j, stride, mask)] = __uint_as_float(GID * 2654435761u + turn);
}

KERNEL add_integers(int* data, int n, unsigned stride, unsigned mask) {
  REPEAT(n) atomicAdd(data + word(turn * BATCH + j, stride, mask), 1);
}

KERNEL add_floats(float* data, int n, unsigned stride, unsigned mask) {
  REPEAT(n) atomicAdd(data + word(turn * BATCH + j, stride, mask), 1.0f);
}

KERNEL add_from_one_lane(float* data, int n, unsigned stride, unsigned mask) {
  if (threadIdx.x % 32 == 0) REPEAT(n) atomicAdd(data + word(turn * BATCH + j, stride, mask), 1.0f);
}

template <class T>
__device__ void add_locally(T* data, int n, unsigned stride, unsigned mask, T amount) {
  __shared__ T bins[1024];
  for (int i = threadIdx.x; i < 1024; i += blockDim.x) bins[i] = 0;
  __syncthreads();
  T* bin = bins + (threadIdx.x * stride & mask);
  REPEAT(n) atomicAdd(bin, amount);
  __syncthreads();
  data[GID] = bins[threadIdx.x];
}

KERNEL local_count(int* data, int n, unsigned stride, unsigned mask) { add_locally(data, n, stride, mask, 1); }
KERNEL local_add(int* data, int n, unsigned stride, unsigned mask) { add_locally(data, n, stride, mask, n); }
KERNEL local_add_floats(float* data, int n, unsigned stride, unsigned mask) {
  add_locally(data, n, stride, mask, 1.0f);
}

// A private array of WORDS, indexed alike in all lanes, or with each lane `stride` further on.
template <int WORDS, bool STORES>
__device__ void use_private(float* data, int n, unsigned stride) {
  float own[WORDS], sum = 0;
  for (int i = 0; i < WORDS; i++) own[i] = data[i];
  unsigned at = threadIdx.x * stride;
  REPEAT(n) {
    at += 1 + (n >> 20);
    if (STORES) own[at % WORDS] = turn;
    else sum += own[at % WORDS];
  }
  data[8192 + GID] = sum + own[at % WORDS];
}

#define PRIVATE(words) \
  KERNEL private_read_##words(float* data, int n, unsigned stride) { use_private<words, false>(data, n, stride); } \
  KERNEL private_write_##words(float* data, int n, unsigned stride) { use_private<words, true>(data, n, stride); }

PRIVATE(16)
PRIVATE(32)
PRIVATE(64)
PRIVATE(256)

KERNEL copy(const float4* in, float4* out) { out[GID] = in[GID]; }
