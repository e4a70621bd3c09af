// Right kernels for one block of 64, parted by blank lines. The test takes their barriers out.
// `in` holds 256 shuffled numbers, and `t` is the thread's index.

// reverse
KERNEL {
  __shared__ int s[64];
  s[t] = in[t];
  __syncthreads();
  int other = 63 - t;
  out[t] = s[other];
}

// broadcast
KERNEL {
  __shared__ int s[1];
  if (t == 0) {
    s[0] = in[7];
  }
  __syncthreads();
  if (t < 40) {
    out[t] = s[0];
  } else {
    out[t] = -s[0];
  }
}

// no_braces
KERNEL {
  __shared__ int s[64];
  if (t % 2)
    s[t] = in[t];
  else
    s[t] = -in[t];
  __syncthreads();
  if (t > 0)
    out[t] = 1 +
             s[t - 1];
}

// tree
KERNEL {
  __shared__ int s[64];
  s[t] = in[t];
  __syncthreads();
#pragma unroll
  for (int d = 32; d > 0; d /= 2) {
    if (t < d) {
      s[t] += s[t + d];
    }
    __syncthreads();
  }
  if (t == 0) out[0] = s[0];
}

// tiles
KERNEL {
  __shared__ int s[64];
  int sum = 0, tile = 0;
  while (tile < 4) {
    s[t] = in[64 * tile + t];
    __syncthreads();
    for (int j = 0; j < t; j++)
      sum += s[j] * tile;
    __syncthreads();
    tile++;
  }
  out[t] = sum;
}

// scan
KERNEL {
  __shared__ int s[64];
  s[t] = in[t];
  __syncthreads();
  int d = 1;
  do {
    int left = 0;
    if (t >= d) left = s[t - d];
    __syncthreads();
    s[t] += left;
    __syncthreads();
    d *= 2;
  } while (d < 64);
  out[t] = s[t];
}

// histogram
KERNEL {
  __shared__ int s[10];
  for (int b = t; b < 10; b += 64) s[b] = 0;
  __syncthreads();
  for (int i = t; i < 200; i += 64) {
    atomicAdd(&s[in[i] % 10], 1);
  }
  __syncthreads();
  if (t < 10) out[t] = s[t];
}

// helpers
__device__ void put(SHARED int* cells, int i, int value) {
  if (i < 64) cells[i] = value;
}
__device__ int get(SHARED int* cells, int i) { return cells[i % 64]; }
KERNEL {
  __shared__ int s[64];
  put(s, t, in[t]);
  __syncthreads();
  int next = get(s, t + 1);
  __syncthreads();
  put(s, t, next + 1);
  __syncthreads();
  out[t] = get(s, t + 40);
}

// bitonic
KERNEL {
  __shared__ int s[64];
  s[t] = in[t];
  __syncthreads();
  for (int size = 2; size <= 64; size *= 2) {
    for (int j = size / 2; j > 0; j /= 2) {
      int p = t ^ j;
      if (p > t && (s[t] > s[p]) == ((t & size) == 0)) {
        int kept = s[t];
        s[t] = s[p];
        s[p] = kept;
      }
      __syncthreads();
    }
  }
  out[t] = s[t];
}

// skipped_rounds
KERNEL {
  __shared__ int s[64];
  for (int round = 0; round < 4; round++) {
    __syncthreads();
    s[t] = in[64 * round + t];
    __syncthreads();
    if (t % 3 == 0) continue;
    out[t] += s[63 - t];
  }
}

// late_return
KERNEL {
  out[t] = in[t];
  __syncthreads();
  if (t >= 50) return;
  out[64 + t] = out[63 - t];
}
