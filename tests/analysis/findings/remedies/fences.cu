// Right kernels for four blocks of one thread, parted by blank lines. The test takes their fences out.

// message
__global__ void k(int* flag, int* out) {
  if (blockIdx.x == 1) {
    out[0] = 42;
    __threadfence();
    atomicExch(flag, 1);
  } else if (blockIdx.x == 0) {
    while (atomicAdd(flag, 0) == 0) continue;
    __threadfence();
    out[1] = out[0];
  }
}

// lock
__global__ void k(int* flag, int* out) {
  while (atomicCAS(flag, 0, 1) != 0) continue;
  __threadfence();
  out[0] += 5;
  __threadfence();
  atomicExch(flag, 0);
}

// last_block
__global__ void k(int* flag, int* out) {
  out[1 + blockIdx.x] = 7;
  __threadfence();
  if (atomicAdd(flag, 1) == gridDim.x - 1) {
    __threadfence();
    out[0] = out[1] + out[2] + out[3] + out[4];
  }
}
