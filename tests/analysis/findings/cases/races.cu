#define I (blockIdx.x * blockDim.x + threadIdx.x)
#define T threadIdx.x

__global__ void lockstep_reduction(const int* in, int* out) {
  __shared__ volatile int s[64];
  s[T] = in[I];
  __syncthreads();
  if (T >= 32) return;
  for (int d = 32; d > 0; d /= 2) {
    int sum = s[T] + s[T + d];
    if (FIXED) __syncwarp();
    s[T] = sum;  // lockstep_reduction: error data-race
    if (FIXED) __syncwarp();
  }
  if (T == 0) out[blockIdx.x] = s[0];
}

__global__ void syncwarp_across_warps(const int* in, int* out) {
  __shared__ int s[64];
  s[T] = in[I];
  __syncwarp();
  out[I] = s[T ^ (FIXED ? 16 : 32)];  // syncwarp_across_warps: error data-race
}

__global__ void half_warp_masks(const int* in, int* out) {
  __shared__ int s[64];
  s[T] = in[I];
  __syncwarp(T & 16 ? 0xffff0000 : 0x0000ffff);
  out[I] = s[T ^ (FIXED ? 8 : 16)];  // half_warp_masks: error data-race
}

__global__ void block_scoped_atomic(int* sums) {
  atomicAdd_block(&sums[FIXED ? blockIdx.x : 0], 1);  // block_scoped_atomic: error data-race
}

__global__ void message_without_fence(int* data, int* flag, int* out) {
  if (I == 64) {
    data[0] = 42;
    if (FIXED) __threadfence();
    atomicExch(flag, 1);
  }
  if (I == 0) {
    while (atomicAdd(flag, 0) == 0) continue;
    __threadfence();
    out[0] = data[0];  // message_without_fence: error data-race
  }
}

__global__ void fence_too_narrow(int* data, int* flag, int* out) {
  if (I == 64) {
    data[0] = 42;
    FIXED ? __threadfence() : __threadfence_block();
    *(volatile int*)flag = 1;
  }
  if (I == 0) {
    while (*(volatile int*)flag == 0) continue;
    __threadfence();
    out[0] = data[0];  // fence_too_narrow: error data-race
  }
}

__global__ void write_after_fence(int* data, int* flag, int* out) {
  if (I == 64) {
    if (FIXED) data[0] = 42;
    __threadfence();
    if (!FIXED) data[0] = 42;
    atomicExch(flag, 1);
  }
  if (I == 0) {
    while (atomicAdd(flag, 0) == 0) continue;
    __threadfence();
    out[0] = data[0];  // write_after_fence: error data-race
  }
}

__global__ void reader_without_fence(int* data, int* flag, int* out) {
  if (I == 64) {
    data[0] = 42;
    __threadfence();
    atomicExch(flag, 1);
  }
  if (I == 0) {
    while (atomicAdd(flag, 0) == 0) continue;
    if (FIXED) __threadfence();
    out[0] = data[0];  // reader_without_fence: error data-race
  }
}

__global__ void two_locks(int* locks, int* count) {
  if (T != 0) return;
  int* lock = locks + (FIXED ? 0 : blockIdx.x);
  while (atomicCAS(lock, 0, 1) != 0) continue;
  __threadfence();
  *count += 1;  // two_locks: error data-race
  __threadfence();
  atomicExch(lock, 0);
}

__global__ void plain_flag(int* flag) {
  if (I == 64) FIXED ? atomicExch(flag, 1) : *flag = 1;
  if (I == 0) {
    while ((FIXED ? atomicAdd(flag, 0) : *flag) == 0) continue;  // plain_flag: error data-race
  }
}

// Old histograms tag each count with the lane, and retry until their own tag is the one that stays.
__global__ void tagged_histogram(const int* in, int* out) {
  __shared__ volatile unsigned bins[2][4];
  if (T < 8) bins[T / 4][T % 4] = 0;
  __syncthreads();
  volatile unsigned* bin = &bins[T / 32][in[I] % 4];
  if (FIXED) atomicAdd((unsigned*)bin, 1);
  for (unsigned tagged = 0; !FIXED;) {
    if (*bin = tagged = T << 24 | ((*bin & 0xffffff) + 1); *bin == tagged) break;  // tagged_histogram: error data-race
  }
}
