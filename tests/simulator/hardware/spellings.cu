// Small kernels as beginners spell them. record_spellings.py makes each one's launch from its parameters: two
// blocks of 128 threads unless a comment gives `launch GRID BLOCK`, and arrays of whole numbers from 0 to 100.
#define GID (blockIdx.x * blockDim.x + threadIdx.x)
#define ROW (blockIdx.y * blockDim.y + threadIdx.y)
#define COL (blockIdx.x * blockDim.x + threadIdx.x)
#define KERNEL extern "C" __global__ void

struct Point { float x, y, z; };
struct Particle { float x, y, z, vx, vy, vz, mass, charge; };
struct Pair { float re, im; };
struct __align__(8) Complex { float re, im; };
struct __align__(16) Body { float x, y, z, mass; };
struct Pixel { unsigned char r, g, b; };
struct Record { float key, value; };

__constant__ float weights[5] = {1, 2, 4, 2, 1};
__device__ float table[8] = {1, 2, 3, 4, 5, 6, 7, 8};

__device__ float square(float x) { return x * x; }
__device__ float at(const float* a, int i, int n) { return i >= 0 && i < n ? a[i] : 0; }
__device__ void swap_values(float* x, float* y) { float t = *x; *x = *y; *y = t; }
__device__ void add_to(float* sum, float x) { *sum += x; }
__device__ float length2(Point p) { return p.x * p.x + p.y * p.y + p.z * p.z; }
__device__ void twice(float* __restrict__ to, const float* __restrict__ from, int i) {
  to[i] = from[i];
  to[i + 256] = from[i];
}

// An element that is read more than once

KERNEL read_thrice(const float* a, float* b, int n) { int i = GID; if (i < n) b[i] = a[i] * a[i] + 2 * a[i]; }
KERNEL read_in_helper(const float* a, float* b, int n) { int i = GID; if (i < n) b[i] = square(a[i]) + a[i]; }
KERNEL read_index_spelled_twice(const float* a, float* b) { b[GID] = a[GID] + a[threadIdx.x + blockDim.x * blockIdx.x]; }
KERNEL read_by_pointer(const float* a, float* b) { int i = GID; *(b + i) = *(a + i) * a[i]; }
KERNEL read_after_store(const float* a, float* b, float* c) { int i = GID; b[i] = a[i] + 1; c[i] = a[i] + 2; }
KERNEL read_after_store_restrict(const float* __restrict__ a, float* __restrict__ b, float* __restrict__ c) {
  int i = GID; b[i] = a[i] + 1; c[i] = a[i] + 2;
}
KERNEL read_after_store_input_restrict(const float* __restrict__ a, float* b, float* c) {
  int i = GID; b[i] = a[i] + 1; c[i] = a[i] + 2;
}
KERNEL read_after_store_output_restrict(const float* a, float* __restrict__ b, float* c) {
  int i = GID; b[i] = a[i] + 1; c[i] = a[i] + 2;
}
KERNEL read_after_store_of_int(const float* a, int* b, float* c) { int i = GID; b[i] = a[i] > 50; c[i] = a[i] + 2; }
KERNEL read_after_store_of_char(const float* a, unsigned char* b, float* c) { int i = GID; b[i] = a[i] > 50; c[i] = a[i] + 2; }
KERNEL read_after_shared_store(const float* a, float* b) {
  __shared__ float s[128];
  int i = GID, t = threadIdx.x;
  s[t] = a[i];
  float mine = a[i];
  __syncthreads();
  b[i] = s[127 - t] + mine;
}
KERNEL read_across_barrier(const float* a, float* b) {
  __shared__ float s[128];
  int i = GID, t = threadIdx.x;
  s[t] = a[i];
  __syncthreads();
  b[i] = s[127 - t] + a[i];
}
KERNEL read_across_barrier_restrict(const float* __restrict__ a, float* __restrict__ b) {
  __shared__ float s[128];
  int i = GID, t = threadIdx.x;
  s[t] = a[i];
  __syncthreads();
  b[i] = s[127 - t] + a[i];
}
KERNEL read_across_atomic(const int* a, int* count, int* b) { int i = GID; atomicAdd(&count[a[i] % 8], 1); b[i] = a[i]; }
KERNEL read_volatile(volatile float* a, float* b) { int i = GID; b[i] = a[i] * a[i]; }
KERNEL read_ldg_twice(const float* a, float* b, float* c) { int i = GID; b[i] = __ldg(&a[i]); c[i] = __ldg(&a[i]) * 2; }
KERNEL read_restrict_helper(const float* a, float* b) { twice(b, a, GID); }
KERNEL read_unused(const float* a, const float* b, float* c) { int i = GID; float x = a[i], y = b[i]; c[i] = x; }
KERNEL read_used_in_one_arm(const float* a, const float* b, float* c) { int i = GID; float y = b[i]; if (i < 40) c[i] = a[i] + y; }
KERNEL read_before_guard(const float* a, float* b, int n) { int i = GID; float x = a[i]; if (i >= n) return; b[i] = x; }
KERNEL read_back(const float* a, float* b, float* c) { int i = GID; b[i] = a[i] * 2; c[i] = b[i] + 1; }
KERNEL read_indirect_twice(const int* at, const float* a, float* b) { int i = GID; b[i] = a[at[i]] * a[at[i]]; }
KERNEL read_neighbours(const float* a, float* b, int n) {
  int i = GID;
  if (i > 0 && i < n - 1) b[i] = (a[i + 1] - a[i]) * (a[i] - a[i - 1]);
}
KERNEL read_distance(const float* x, const float* y, float* d, int n) {
  int i = GID;
  if (i < n) d[i] = sqrtf((x[i] - x[0]) * (x[i] - x[0]) + (y[i] - y[0]) * (y[i] - y[0]));
}
KERNEL read_around_maths(const float* a, float* b) { int i = GID; b[i] = expf(-a[i]) * a[i] + sqrtf(a[i]); }
KERNEL read_around_shuffle(const float* a, float* b) { int i = GID; float x = __shfl_xor_sync(~0u, a[i], 1); b[i] = x + a[i]; }
KERNEL read_device_table(const int* a, float* b) { int i = GID; b[i] = table[a[i] % 8] * table[a[i] % 8] + table[0]; }
KERNEL read_times_zero(const int* a, const int* b, int* c) { int i = GID; c[i] = a[i] + 0 * b[i]; }

// Several stores to one element

KERNEL store_in_steps(const float* a, float* b) { int i = GID; b[i] = a[i]; b[i] *= 2; b[i] += 1; }
KERNEL store_zero_first(const float* a, float* b) { int i = GID; b[i] = 0; b[i] += a[i]; }
KERNEL store_zero_first_restrict(const float* __restrict__ a, float* __restrict__ b) { int i = GID; b[i] = 0; b[i] += a[i]; }
KERNEL store_in_place(float* a, int n) { int i = GID; if (i < n) { a[i] = a[i] - 32; a[i] = a[i] * 5; a[i] = a[i] / 9; } }
KERNEL store_default_first(const float* a, float* b) { int i = GID; b[i] = 0; if (a[i] > 50) b[i] = 1; }
KERNEL store_then_clamp(const float* a, float* b) { int i = GID; b[i] = a[i] * 2; if (b[i] > 100) b[i] = 100; }
KERNEL store_clamp_in_place(float* a) { int i = GID; if (a[i] < 20) a[i] = 20; if (a[i] > 80) a[i] = 80; }
KERNEL store_same_back(float* a, float* b) { int i = GID; a[i] = a[i]; b[i] = 1; }
KERNEL store_swap(float* a, float* b) { int i = GID; float t = a[i]; a[i] = b[i]; b[i] = t; }
KERNEL store_swap_helper(float* a) { int i = GID; if (a[2 * i] > a[2 * i + 1]) swap_values(&a[2 * i], &a[2 * i + 1]); }
KERNEL store_two_updates(float* x, float* v, const float* f) { int i = GID; v[i] += f[i] * 2; x[i] += v[i] * 2; }
KERNEL store_neighbours(const float* a, float* b) { int i = GID; b[2 * i] = a[i]; b[2 * i + 1] = a[i]; }

// The arms of a branch

KERNEL arms_relu(const float* a, float* b, int n) { int i = GID; if (i < n) { if (a[i] > 50) b[i] = a[i]; else b[i] = 0; } }
KERNEL arms_constants(const float* a, int* b) { int i = GID; if (a[i] > 50) b[i] = 1; else b[i] = 0; }
KERNEL arms_clip(const float* a, float* b, int n) {
  int i = GID;
  if (i >= n) return;
  if (a[i] > 80) b[i] = 80;
  else if (a[i] < 20) b[i] = 20;
  else b[i] = a[i];
}
KERNEL arms_clip_strided(const float* a, float* b, int k, int n) {  // launch 1 64
  for (int i = GID; i < n; i += gridDim.x * blockDim.x) {
    if (a[i] > 10 * k) b[i] = 10 * k;
    else if (a[i] < k) b[i] = k;
    else b[i] = a[i];
  }
}
KERNEL arms_ternary(const float* a, float* b) { int i = GID; b[i] = a[i] > 50 ? a[i] : -a[i]; }
KERNEL arms_maximum(const float* a, const float* b, float* c) { int i = GID; if (a[i] > b[i]) c[i] = a[i]; else c[i] = b[i]; }
KERNEL arms_even_odd(const float* a, const float* b, float* c) { int i = GID; if (i % 2 == 0) c[i] = a[i] + b[i]; else c[i] = a[i] - b[i]; }
KERNEL arms_other_arrays(const float* a, const float* b, float* c) { int i = GID; if (i % 2) c[i] = a[i]; else c[i] = b[i]; }
KERNEL arms_other_arrays_ternary(const float* a, const float* b, float* c) { int i = GID; c[i] = i % 2 ? a[i] : b[i]; }
KERNEL arms_other_outputs(const float* a, float* b, float* c) { int i = GID; if (a[i] > 50) b[i] = a[i]; else c[i] = a[i]; }
KERNEL arms_other_indices(const float* a, float* b) { int i = GID; if (i % 2) b[i / 2] = a[i]; else b[128 + i / 2] = a[i]; }
KERNEL arms_in_place(int* a) { int i = GID; if (a[i] % 2 == 0) a[i] = a[i] / 2; else a[i] = 3 * a[i] + 1; }
KERNEL arms_update(const float* a, float* b) { int i = GID; if (a[i] > 50) b[i] += 1; else b[i] -= 1; }
KERNEL arms_maths(const float* a, float* b) { int i = GID; if (a[i] > 50) b[i] = sqrtf(a[i]); else b[i] = expf(-a[i]); }
KERNEL arms_division(const float* a, const float* b, float* c) { int i = GID; if (b[i] > 30) c[i] = a[i] / b[i]; else c[i] = 0; }
KERNEL arms_edges(const float* a, float* b, int n) {
  int i = GID;
  if (i >= n) return;
  if (i == 0 || i == n - 1) b[i] = a[i];
  else b[i] = (a[i - 1] + a[i] + a[i + 1]) / 3;
}
KERNEL arms_three_edges(const float* a, float* b, int n) {
  int i = GID;
  if (i == 0) b[i] = a[i] + a[i + 1];
  else if (i == n - 1) b[i] = a[i - 1] + a[i];
  else if (i < n) b[i] = a[i - 1] + a[i] + a[i + 1];
}
KERNEL arms_switch(const int* a, int* b) {
  int i = GID;
  switch (a[i] % 4) {
    case 0: b[i] = a[i] + 1; break;
    case 1: b[i] = a[i] * 2; break;
    case 2: b[i] = a[i] - 7; break;
    default: b[i] = 0;
  }
}
KERNEL arms_grades(const int* a, unsigned char* b) {
  int i = GID;
  if (a[i] >= 90) b[i] = 'A';
  else if (a[i] >= 80) b[i] = 'B';
  else if (a[i] >= 60) b[i] = 'C';
  else b[i] = 'F';
}
KERNEL arms_two_ifs(const float* a, float* b) { int i = GID; if (a[i] > 50) b[i] = 1; if (a[i] <= 50) b[i] = 0; }
KERNEL arms_early_return(const float* a, float* b) { int i = GID; if (a[i] < 50) { b[i] = 0; return; } b[i] = a[i] * 2; }
KERNEL arms_two_stores(const float* a, const float* b, float* low, float* high) {
  int i = GID;
  float x = a[i], y = b[i];
  if (x < y) { low[i] = x; high[i] = y; } else { low[i] = y; high[i] = x; }
}
KERNEL arms_padding(const float* a, float* b, int n) { int i = GID; if (i < n) b[i] = a[i]; else b[i] = 0; }
KERNEL arms_and(const float* a, const float* b, int* c) { int i = GID; if (a[i] > 90 && b[i] > 20) c[i] = 1; else c[i] = 0; }
KERNEL arms_or(const float* a, float* b) { int i = GID; if (a[i] < 10 || a[i] > 90) b[i] = a[i]; }
KERNEL arms_nested(const float* a, const float* b, int* c) {
  int i = GID;
  if (a[i] > 50) { if (b[i + 1] > 50) c[i] = 1; else c[i] = 2; }
  else { if (b[i + 1] > 50) c[i] = 3; else c[i] = 4; }
}
KERNEL arms_loop_in_one(const float* a, float* b, int k) {
  int i = GID;
  if (i % 2) { float s = 0; for (int j = 0; j < k; j++) s += a[i + j]; b[i] = s; }
  else b[i] = -1;
}
KERNEL arms_guarded_helper(const float* a, float* b, int n) { int i = GID; if (i < n) b[i] = at(a, i - 1, n) + at(a, i, n) + at(a, i + 1, n); }
KERNEL arms_read_again_after(const float* a, float* b) { int i = GID; float x = 0; if (i % 3 == 0) x = a[i]; b[i] = x + a[i]; }
KERNEL arms_uniform(const float* a, const float* b, float* c, int k) { int i = GID; if (k > 3) c[i] = a[i] * b[i]; else c[i] = a[i]; }

// Loops

KERNEL loop_sum_in_memory(const float* a, float* b, int k) { int i = GID; for (int j = 0; j < k; j++) b[i] += a[j * 256 + i]; }
KERNEL loop_sum_in_memory_restrict(const float* __restrict__ a, float* __restrict__ b, int k) {
  int i = GID; for (int j = 0; j < k; j++) b[i] += a[j * 256 + i];
}
KERNEL loop_sum_zeroed(const float* a, float* b, int k) { int i = GID; b[i] = 0; for (int j = 0; j < k; j++) b[i] += a[i * k + j]; }
KERNEL loop_sum_fixed(const float* a, float* b) { int i = GID; b[i] = 0; for (int j = 0; j < 8; j++) b[i] += a[i * 8 + j]; }
KERNEL loop_sum_helper(const float* a, float* b, int k) { int i = GID; float s = 0; for (int j = 0; j < k; j++) add_to(&s, a[i + j]); b[i] = s; }
KERNEL loop_invariant(const float* a, float* b, int k) { int i = GID; float p = 1; for (int j = 0; j < k; j++) p *= a[i]; b[i] = p; }
KERNEL loop_invariant_with_store(const float* a, float* b, int k) { int i = GID; for (int j = 0; j < k; j++) b[j * 256 + i] = a[i] * j; }
KERNEL loop_invariant_with_store_restrict(const float* __restrict__ a, float* __restrict__ b, int k) {
  int i = GID; for (int j = 0; j < k; j++) b[j * 256 + i] = a[i] * j;
}
KERNEL loop_in_place(float* a, int k) { int i = GID; for (int j = 0; j < k; j++) a[i] = a[i] * 0.5f + 1; }
KERNEL loop_horner(const float* c, const float* x, float* y, int k) { int i = GID; float s = 0; for (int j = k - 1; j >= 0; j--) s = s * x[i] + c[j]; y[i] = s; }
KERNEL loop_horner_in_memory(const float* c, const float* x, float* y, int k) {
  int i = GID; y[i] = 0; for (int j = 0; j < k; j++) y[i] = y[i] * x[i] + c[j];
}
KERNEL loop_bound_in_memory(const int* count, const float* a, float* b) { int i = GID; float s = 0; for (int j = 0; j < count[i] % 10; j++) s += a[j]; b[i] = s; }
KERNEL loop_sparse_row(const int* start, const float* v, const int* column, const float* x, float* y) {
  int i = GID;
  float s = 0;
  for (int j = start[i] / 8; j < start[i + 1] / 8; j++) s += v[j] * x[column[j]];
  y[i] = s;
}
KERNEL loop_maximum(const float* a, float* b, int k) {
  int i = GID;
  float best = a[i];
  for (int j = 1; j < k; j++) if (a[j * 256 + i] > best) best = a[j * 256 + i];
  b[i] = best;
}
KERNEL loop_maximum_in_memory(const float* a, float* b, int k) { int i = GID; for (int j = 0; j < k; j++) if (a[j * 256 + i] > b[i]) b[i] = a[j * 256 + i]; }
KERNEL loop_argmax(const float* a, int* b, int k) { int i = GID, best = 0; for (int j = 1; j < k; j++) if (a[i * k + j] > a[i * k + best]) best = j; b[i] = best; }
KERNEL loop_rank(const float* a, int* b, int w) { int i = GID, r = 0; for (int j = 0; j < w; j++) if (a[j] < a[i] || (a[j] == a[i] && j < i)) r++; b[i] = r; }
KERNEL loop_search(const int* a, const int* key, int* b, int w) {
  int i = GID;
  b[i] = -1;
  for (int j = 0; j < w; j++) if (a[j] == key[i]) { b[i] = j; break; }
}
KERNEL loop_binary_search(const int* a, const int* key, int* b, int n) {
  int i = GID, low = 0, high = n;
  while (low < high) { int middle = (low + high) / 2; if (a[middle] < key[i]) low = middle + 1; else high = middle; }
  b[i] = low;
}
KERNEL loop_while_in_memory(int* a, int* steps) { int i = GID; steps[i] = 0; while (a[i] > 1) { a[i] /= 2; steps[i]++; } }
KERNEL loop_grid_stride(const float* a, float* b, int big) { for (int i = GID; i < big; i += gridDim.x * blockDim.x) b[i] = a[i] * a[i]; }
KERNEL loop_grid_stride_scale(const float* scale, float* a, int big) { for (int i = GID; i < big; i += gridDim.x * blockDim.x) a[i] *= scale[0]; }
KERNEL loop_block_stride(const float* a, float* b, int big) { float s = 0; for (int i = threadIdx.x; i < big; i += 128) s += a[i]; b[GID] = s; }
KERNEL loop_chunk(const float* a, float* b, int k, int big) { int i = GID; for (int j = i * k; j < (i + 1) * k && j < big; j++) b[j] = a[j] + 1; }
KERNEL loop_chunk_of_four(const float* a, float* b) { int i = GID; for (int j = 0; j < 4; j++) b[4 * i + j] = a[4 * i + j] * 2; }
KERNEL loop_prefix(const float* a, float* b, int w) { int i = GID; if (i < w) { float s = 0; for (int j = 0; j <= i; j++) s += a[j]; b[i] = s; } }
KERNEL loop_running_sum(const float* a, float* b, int k) { int i = GID; b[i * k] = a[i * k]; for (int j = 1; j < k; j++) b[i * k + j] = b[i * k + j - 1] + a[i * k + j]; }
KERNEL loop_differences(const float* a, float* b, int k) { int i = GID; float s = 0; for (int j = 0; j < k; j++) s += fabsf(a[i * 8 + j + 1] - a[i * 8 + j]); b[i] = s; }
KERNEL loop_mean_variance(const float* a, float* b) {
  int i = GID;
  float mean = 0, variance = 0;
  for (int j = 0; j < 6; j++) mean += a[j * 256 + i] / 6;
  for (int j = 0; j < 6; j++) variance += (a[j * 256 + i] - mean) * (a[j * 256 + i] - mean);
  b[i] = variance;
}
KERNEL loop_two_passes(const float* a, float* b, int k) {
  int i = GID;
  float sum = 1;
  for (int j = 0; j < k; j++) sum += a[j * 256 + i];
  for (int j = 0; j < k; j++) b[j * 256 + i] = a[j * 256 + i] / sum;
}
KERNEL loop_not_unrolled(const float* a, float* b) {
  int i = GID;
  float s = 0;
#pragma unroll 1
  for (int j = 0; j < 4; j++) s += a[i + j] * a[i + j + 1];
  b[i] = s;
}
KERNEL loop_unrolled(const float* a, float* b) {
  int i = GID;
  float s = 0;
#pragma unroll
  for (int j = 0; j < 40; j++) s += a[i + j] * a[i + j + 1];
  b[i] = s;
}
KERNEL loop_unrolled_by_two(const float* a, float* b, int k) {
  int i = GID;
  float s = 0;
#pragma unroll 2
  for (int j = 0; j < i % k; j++) s += a[i + j];
  b[i] = s;
}
KERNEL loop_filter(const float* a, const float* mask, float* b, int n) {
  int i = GID;
  if (i >= n) return;
  float s = 0;
  for (int j = -2; j <= 2; j++) if (i + j >= 0 && i + j < n) s += a[i + j] * mask[j + 2];
  b[i] = s;
}
KERNEL loop_filter_constant(const float* a, float* b, int n) {
  int i = GID;
  float s = 0;
  for (int j = 0; j < 5; j++) s += a[min(max(i + j - 2, 0), n - 1)] * weights[j];
  b[i] = s;
}
KERNEL loop_fill(float* a, int k) { int i = GID; for (int j = 0; j < k; j++) a[i * k + j] = 0; }
KERNEL loop_last_wins(const float* a, float* b, int k) { int i = GID; float x = 0; for (int j = 0; j < k; j++) x = a[j * 256 + i]; b[i] = x; }
KERNEL loop_private_copy(const float* a, float* b) {
  int i = GID;
  float v[4];
  for (int j = 0; j < 4; j++) v[j] = a[j * 256 + i];
  b[i] = v[0] + v[3];
}
KERNEL loop_private_counts(const int* a, int* b, int k) {
  int i = GID, count[8] = {0};
  for (int j = 0; j < k; j++) count[a[j * 256 + i] % 8]++;
  for (int j = 0; j < 8; j++) b[j * 256 + i] = count[j];
}
KERNEL loop_median(const float* a, float* b) {
  int i = GID;
  float v[5];
  for (int j = 0; j < 5; j++) v[j] = a[i + j];
  for (int p = 0; p < 5; p++) for (int q = 0; q < 4 - p; q++) if (v[q] > v[q + 1]) swap_values(&v[q], &v[q + 1]);
  b[i] = v[2];
}

// Structs and vectors

KERNEL struct_one_field(const Particle* p, float* b) { int i = GID; Particle q = p[i]; b[i] = q.mass; }
KERNEL struct_fields(const Point* p, float* b) { int i = GID; b[i] = p[i].x * p[i].x + p[i].y * p[i].y + p[i].z * p[i].z; }
KERNEL struct_by_value(const Point* p, float* b) { int i = GID; b[i] = length2(p[i]); }
KERNEL struct_move(Particle* p) { int i = GID; p[i].x += p[i].vx; p[i].y += p[i].vy; p[i].z += p[i].vz; }
KERNEL struct_copy_and_change(Particle* p) { int i = GID; Particle q = p[i]; q.x += q.vx; p[i] = q; }
KERNEL struct_copy(const Point* a, Point* b) { int i = GID; b[i] = a[i]; }
KERNEL struct_pair_product(const Pair* a, const Pair* b, Pair* c) {
  int i = GID;
  c[i].re = a[i].re * b[i].re - a[i].im * b[i].im;
  c[i].im = a[i].re * b[i].im + a[i].im * b[i].re;
}
KERNEL struct_aligned_fields(const Complex* a, float* b) { int i = GID; b[i] = a[i].re * a[i].re + a[i].im * a[i].im; }
KERNEL struct_aligned_stores(const float* a, Complex* b) { int i = GID; float x = a[i]; b[i].re = x; b[i].im = -x; }
KERNEL struct_body_three(const Body* a, float* b) { int i = GID; b[i] = a[i].x + a[i].y + a[i].z; }
KERNEL struct_body_ends(const Body* a, float* b) { int i = GID; Body q = a[i]; b[i] = q.x * q.mass; }
KERNEL struct_record(const Record* a, float* b) { int i = GID; Record r = a[i]; if (r.key > 0) b[i] = r.value; }
KERNEL struct_grey(const Pixel* a, unsigned char* b) { int i = GID; b[i] = (a[i].r + a[i].g + a[i].b) / 3; }
KERNEL struct_invert(Pixel* a) { int i = GID; Pixel p = a[i]; p.r = 255 - p.r; p.g = 255 - p.g; p.b = 255 - p.b; a[i] = p; }
KERNEL vector_components(const float4* a, float* b) { int i = GID; b[i] = a[i].x + a[i].y + a[i].z + a[i].w; }
KERNEL vector_one(const float4* a, float* b) { int i = GID; float4 v = a[i]; b[i] = v.y; }
KERNEL vector_two(const float4* a, float* b) { int i = GID; float4 v = a[i]; b[i] = v.x + v.y; }
KERNEL vector_three(const float4* a, float* b) { int i = GID; float4 v = a[i]; b[i] = v.x + v.y + v.z; }
KERNEL vector_middle(const float4* a, float* b) { int i = GID; b[i] = a[i].y + a[i].z; }
KERNEL vector_add_by_component(const float4* a, const float4* b, float4* c) {
  int i = GID; c[i].x = a[i].x + b[i].x; c[i].y = a[i].y + b[i].y; c[i].z = a[i].z + b[i].z; c[i].w = a[i].w + b[i].w;
}
KERNEL vector_add_by_component_restrict(const float4* __restrict__ a, const float4* __restrict__ b, float4* __restrict__ c) {
  int i = GID; c[i].x = a[i].x + b[i].x; c[i].y = a[i].y + b[i].y; c[i].z = a[i].z + b[i].z; c[i].w = a[i].w + b[i].w;
}
KERNEL vector_scale_in_place(float4* a) { int i = GID; a[i].x *= 2; a[i].y *= 2; a[i].z *= 2; a[i].w *= 2; }
KERNEL vector_scale_three(float4* a) { int i = GID; a[i].x *= 2; a[i].y *= 2; a[i].z *= 2; }
KERNEL vector_change_one(float4* a) { int i = GID; float4 v = a[i]; v.w = v.x + v.y; a[i] = v; }
KERNEL vector_float3(const float3* a, float3* b) { int i = GID; float3 v = a[i]; b[i] = make_float3(v.z, v.x, v.y); }
KERNEL vector_pixels(const uchar4* a, unsigned char* b) { int i = GID; b[i] = (a[i].x + a[i].y + a[i].z) / 3; }
KERNEL vector_pixel_stores(const unsigned char* a, uchar4* b) { int i = GID; unsigned char g = a[i]; b[i].x = g; b[i].y = g; b[i].z = g; b[i].w = 255; }
KERNEL vector_channels(const unsigned char* a, unsigned char* b) { int i = GID; b[i] = (a[4 * i] + a[4 * i + 1] + a[4 * i + 2]) / 3; }
KERNEL vector_double2(const double2* a, double* b) { int i = GID; b[i] = a[i].x * a[i].y; }
KERNEL vector_bodies(const float4* p, float* f, int w) {
  int i = GID;
  float s = 0;
  for (int j = 0; j < w; j++) {
    float dx = p[j].x - p[i].x, dy = p[j].y - p[i].y, dz = p[j].z - p[i].z;
    s += p[j].w * rsqrtf(dx * dx + dy * dy + dz * dz + 1);
  }
  f[i] = s;
}

// Two dimensions

KERNEL grid_product(const float* a, const float* b, float* c, int w) {  // launch 2,2 16,16
  int y = ROW, x = COL;
  if (y < w && x < w) { float s = 0; for (int k = 0; k < w; k++) s += a[y * w + k] * b[k * w + x]; c[y * w + x] = s; }
}
KERNEL grid_product_in_memory(const float* a, const float* b, float* c, int w) {  // launch 2,2 16,16
  int y = ROW, x = COL;
  c[y * w + x] = 0;
  for (int k = 0; k < w; k++) c[y * w + x] += a[y * w + k] * b[k * w + x];
}
KERNEL grid_heat(const float* a, float* b, int w) {  // launch 2,2 16,16
  int y = ROW, x = COL;
  if (x > 0 && y > 0 && x < w - 1 && y < w - 1)
    b[y * w + x] = a[y * w + x] + 0.25f * (a[y * w + x - 1] + a[y * w + x + 1] + a[(y - 1) * w + x] + a[(y + 1) * w + x] - 4 * a[y * w + x]);
}
KERNEL grid_blur(const unsigned char* a, unsigned char* b, int w) {  // launch 2,2 16,16
  int y = ROW, x = COL, sum = 0, count = 0;
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++)
      if (y + dy >= 0 && y + dy < w && x + dx >= 0 && x + dx < w) { sum += a[(y + dy) * w + x + dx]; count++; }
  b[y * w + x] = sum / count;
}
KERNEL grid_sobel(const float* a, float* b, int w) {  // launch 2,2 16,16
  int y = ROW, x = COL;
  if (x < 1 || y < 1 || x >= w - 1 || y >= w - 1) return;
  const int gx[3][3] = {{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}}, gy[3][3] = {{-1, -2, -1}, {0, 0, 0}, {1, 2, 1}};
  float sx = 0, sy = 0;
  for (int j = 0; j < 3; j++)
    for (int i = 0; i < 3; i++) { sx += gx[j][i] * a[(y + j - 1) * w + x + i - 1]; sy += gy[j][i] * a[(y + j - 1) * w + x + i - 1]; }
  b[y * w + x] = fabsf(sx) + fabsf(sy);
}
KERNEL grid_life(const int* a, int* b, int w) {  // launch 2,2 16,16
  int y = ROW, x = COL, alive = 0;
  for (int dy = -1; dy <= 1; dy++) for (int dx = -1; dx <= 1; dx++) alive += a[(y + dy + w) % w * w + (x + dx + w) % w] % 2;
  alive -= a[y * w + x] % 2;
  if (a[y * w + x] % 2 && (alive == 2 || alive == 3)) b[y * w + x] = 1;
  else if (alive == 3) b[y * w + x] = 1;
  else b[y * w + x] = 0;
}
KERNEL grid_border(const float* a, float* b, int w) {  // launch 2,2 16,16
  int y = ROW, x = COL;
  if (x == 0 || y == 0 || x == w - 1 || y == w - 1) b[y * w + x] = 0;
  else b[y * w + x] = a[y * w + x + 1] - a[y * w + x - 1];
}

// Shared memory

KERNEL shared_product(const float* a, const float* b, float* c, int w) {  // launch 2,2 16,16
  __shared__ float as[16][16], bs[16][16];
  int y = ROW, x = COL, tx = threadIdx.x, ty = threadIdx.y;
  float s = 0;
  for (int t = 0; t < w / 16; t++) {
    as[ty][tx] = a[y * w + t * 16 + tx];
    bs[ty][tx] = b[(t * 16 + ty) * w + x];
    __syncthreads();
    for (int k = 0; k < 16; k++) s += as[ty][k] * bs[k][tx];
    __syncthreads();
  }
  c[y * w + x] = s;
}
KERNEL shared_product_guarded(const float* a, const float* b, float* c, int odd) {  // launch 2,2 16,16
  __shared__ float as[16][16], bs[16][16];
  int y = ROW, x = COL, tx = threadIdx.x, ty = threadIdx.y;
  float s = 0;
  for (int t = 0; t < odd; t += 16) {
    if (y < odd && t + tx < odd) as[ty][tx] = a[y * odd + t + tx]; else as[ty][tx] = 0;
    if (x < odd && t + ty < odd) bs[ty][tx] = b[(t + ty) * odd + x]; else bs[ty][tx] = 0;
    __syncthreads();
    for (int k = 0; k < 16; k++) s += as[ty][k] * bs[k][tx];
    __syncthreads();
  }
  if (y < odd && x < odd) c[y * odd + x] = s;
}
KERNEL shared_product_padded(const float* a, const float* b, float* c) {  // launch 1 16,16
  __shared__ float as[16][17], bs[16][17];
  int tx = threadIdx.x, ty = threadIdx.y;
  as[ty][tx] = a[ty * 16 + tx];
  bs[ty][tx] = b[ty * 16 + tx];
  __syncthreads();
  float s = 0;
  for (int k = 0; k < 16; k++) s += as[ty][k] * bs[tx][k];
  c[ty * 16 + tx] = s;
}
KERNEL shared_product_padded_by_two(const float* a, float* c) {  // launch 1 16,16
  __shared__ float as[16][18];
  int tx = threadIdx.x, ty = threadIdx.y;
  as[ty][tx] = a[ty * 16 + tx];
  __syncthreads();
  float s = 0;
  for (int k = 0; k < 16; k++) s += as[ty][k] * as[tx][k];
  c[ty * 16 + tx] = s;
}
KERNEL shared_product_flat(const float* a, const float* b, float* c) {  // launch 1 32,32
  __shared__ float as[32 * 32], bs[32 * 32];
  int tx = threadIdx.x, ty = threadIdx.y;
  as[ty * 32 + tx] = a[ty * 32 + tx];
  bs[ty * 32 + tx] = b[ty * 32 + tx];
  __syncthreads();
  float s = 0;
  for (int k = 0; k < 32; k++) s += as[ty * 32 + k] * bs[k * 32 + tx];
  c[ty * 32 + tx] = s;
}
KERNEL shared_product_dynamic(const float* a, float* c) {  // launch 1 16,16
  extern __shared__ float tile[];
  int tx = threadIdx.x, ty = threadIdx.y, side = blockDim.x;
  tile[ty * side + tx] = a[ty * side + tx];
  __syncthreads();
  float s = 0;
  for (int k = 0; k < side; k++) s += tile[ty * side + k] * tile[k * side + tx];
  c[ty * side + tx] = s;
}
KERNEL shared_register_tile(const float* a, const float* b, float* c) {  // launch 1 8,8
  __shared__ float as[8][32], bs[8][32];
  int tx = threadIdx.x, ty = threadIdx.y;
  for (int j = 0; j < 4; j++) { as[ty][tx + 8 * j] = a[ty * 32 + tx + 8 * j]; bs[ty][tx * 4 + j] = b[ty * 32 + tx * 4 + j]; }
  __syncthreads();
  float s[4][4] = {};
  for (int k = 0; k < 8; k++) for (int i = 0; i < 4; i++) for (int j = 0; j < 4; j++) s[i][j] += as[k][ty * 4 + i] * bs[k][tx * 4 + j];
  for (int i = 0; i < 4; i++) for (int j = 0; j < 4; j++) c[(ty * 4 + i) * 32 + tx * 4 + j] = s[i][j];
}
KERNEL shared_transpose(const float* a, float* b, int w) {  // launch 1 32,8
  __shared__ float tile[32][33];
  for (int j = 0; j < 32; j += 8) tile[threadIdx.y + j][threadIdx.x] = a[(threadIdx.y + j) * w + threadIdx.x];
  __syncthreads();
  for (int j = 0; j < 32; j += 8) b[(threadIdx.y + j) * w + threadIdx.x] = tile[threadIdx.x][threadIdx.y + j];
}
KERNEL shared_tree(const float* a, float* b) {
  __shared__ float s[128];
  int t = threadIdx.x;
  s[t] = a[GID];
  __syncthreads();
  for (int d = blockDim.x / 2; d > 0; d /= 2) { if (t < d) s[t] += s[t + d]; __syncthreads(); }
  if (t == 0) b[blockIdx.x] = s[0];
}
KERNEL shared_tree_fixed(const float* a, float* b) {
  __shared__ float s[128];
  int t = threadIdx.x;
  s[t] = a[GID];
  __syncthreads();
  for (int d = 64; d > 0; d >>= 1) { if (t < d) s[t] = s[t] + s[t + d]; __syncthreads(); }
  if (t == 0) b[blockIdx.x] = s[0];
}
KERNEL shared_tree_modulo(const int* a, int* b) {
  extern __shared__ int sums[];
  unsigned t = threadIdx.x;
  sums[t] = a[GID];
  __syncthreads();
  for (unsigned d = 1; d < blockDim.x; d *= 2) { if (t % (2 * d) == 0) sums[t] += sums[t + d]; __syncthreads(); }
  if (t == 0) b[blockIdx.x] = sums[0];
}
KERNEL shared_tree_strided(const int* a, int* b) {
  __shared__ int s[128];
  int t = threadIdx.x;
  s[t] = a[GID];
  __syncthreads();
  for (int d = 1; d < blockDim.x; d *= 2) { int j = 2 * d * t; if (j < blockDim.x) s[j] += s[j + d]; __syncthreads(); }
  if (t == 0) b[blockIdx.x] = s[0];
}
KERNEL shared_tree_maximum(const float* a, float* b, int n) {
  __shared__ float s[128];
  int t = threadIdx.x, i = GID;
  if (i < n) s[t] = a[i]; else s[t] = -1;
  __syncthreads();
  for (int d = blockDim.x / 2; d > 0; d /= 2) { if (t < d && s[t + d] > s[t]) s[t] = s[t + d]; __syncthreads(); }
  if (t == 0) b[blockIdx.x] = s[0];
}
KERNEL shared_first_sums(const float* a, float* b) {
  __shared__ float s[128];
  s[threadIdx.x] = a[GID];
  __syncthreads();
  if (threadIdx.x == 0) { float sum = 0; for (int j = 0; j < 128; j++) sum += s[j]; b[blockIdx.x] = sum; }
}
KERNEL shared_first_sums_any_size(const float* a, float* b) {
  __shared__ float s[128];
  s[threadIdx.x] = a[GID];
  __syncthreads();
  if (threadIdx.x == 0) { float sum = 0; for (int j = 0; j < blockDim.x; j++) sum += s[j]; b[blockIdx.x] = sum; }
}
KERNEL shared_sum_in_shared(const float* a, float* b, int k) {
  __shared__ float s[128];
  int t = threadIdx.x;
  s[t] = 0;
  for (int j = 0; j < k; j++) s[t] += a[j * 256 + GID];
  __syncthreads();
  b[GID] = s[127 - t];
}
KERNEL shared_only_mine(const float* a, float* b) { __shared__ float s[128]; int t = threadIdx.x; s[t] = a[GID]; b[GID] = s[t] * s[t]; }
KERNEL shared_mine_after_barrier(const float* a, float* b) { __shared__ float s[128]; int t = threadIdx.x; s[t] = a[GID]; __syncthreads(); b[GID] = s[t] * s[t]; }
KERNEL shared_scan(const int* a, int* b) {
  __shared__ int s[128];
  int t = threadIdx.x;
  s[t] = a[GID];
  for (int d = 1; d < 128; d *= 2) { __syncthreads(); int x = t >= d ? s[t - d] : 0; __syncthreads(); s[t] += x; }
  b[GID] = s[t];
}
KERNEL shared_scan_two_buffers(const int* a, int* b) {
  __shared__ int s[2][128];
  int t = threadIdx.x, from = 0;
  s[0][t] = a[GID];
  __syncthreads();
  for (int d = 1; d < blockDim.x; d *= 2) {
    if (t >= d) s[1 - from][t] = s[from][t] + s[from][t - d]; else s[1 - from][t] = s[from][t];
    from = 1 - from;
    __syncthreads();
  }
  b[GID] = s[from][t];
}
KERNEL shared_halo(const float* a, float* b) {
  __shared__ float s[130];
  int t = threadIdx.x, i = GID + 1;
  s[t + 1] = a[i];
  if (t == 0) s[0] = a[i - 1];
  if (t == 127) s[129] = a[i + 1];
  __syncthreads();
  b[i] = s[t] + s[t + 1] + s[t + 2];
}
KERNEL shared_radius(const int* a, int* b) {
  __shared__ int s[128 + 6];
  int t = threadIdx.x + 3, i = GID + 3, sum = 0;
  s[t] = a[i];
  if (threadIdx.x < 3) { s[t - 3] = a[i - 3]; s[t + 128] = a[i + 128]; }
  __syncthreads();
  for (int j = -3; j <= 3; j++) sum += s[t + j];
  b[i] = sum;
}
KERNEL shared_pairs(const float* a, float* b) {
  __shared__ float s[256];
  int t = threadIdx.x;
  s[2 * t] = a[GID];
  s[2 * t + 1] = a[GID + 256];
  __syncthreads();
  b[GID] = s[254 - 2 * t] * s[255 - 2 * t];
}
KERNEL shared_three_of_four(const float* a, float* b) {
  __shared__ float s[128];
  int t = threadIdx.x;
  s[t] = a[GID];
  __syncthreads();
  b[GID] = s[t / 4 * 4] + s[t / 4 * 4 + 1] + s[t / 4 * 4 + 2];
}
KERNEL shared_coefficients(const float* c, const float* x, float* y) {
  __shared__ float s[7];
  if (threadIdx.x < 7) s[threadIdx.x] = c[threadIdx.x];
  __syncthreads();
  float sum = 0;
  for (int j = 0; j < 7; j++) sum = sum * x[GID] + s[j];
  y[GID] = sum;
}
KERNEL shared_scalars(const float* a, float* b) {
  __shared__ float low, high;
  if (threadIdx.x == 0) { low = a[0]; high = a[1]; }
  __syncthreads();
  b[GID] = (a[GID] - low) * (high - low);
}
KERNEL shared_after_a_scalar(const float* a, float* b) {
  __shared__ float scale;
  __shared__ float s[16];
  if (threadIdx.x == 0) scale = a[20];
  if (threadIdx.x < 16) s[threadIdx.x] = a[threadIdx.x];
  __syncthreads();
  float sum = 0;
  for (int j = 0; j < 16; j++) sum += s[j];
  b[GID] = sum * scale;
}
KERNEL shared_histogram(const int* a, int* b, int big) {
  __shared__ int bins[101];
  for (int j = threadIdx.x; j < 101; j += blockDim.x) bins[j] = 0;
  __syncthreads();
  for (int i = GID; i < big; i += gridDim.x * blockDim.x) atomicAdd(&bins[a[i]], 1);
  __syncthreads();
  if (threadIdx.x < 101 && bins[threadIdx.x] > 0) atomicAdd(&b[threadIdx.x], bins[threadIdx.x]);
}
KERNEL shared_bodies(const float4* p, float* f) {
  __shared__ float4 s[128];
  s[threadIdx.x] = p[threadIdx.x];
  __syncthreads();
  float sum = 0;
  for (int j = 0; j < 128; j++) sum += s[j].w * (s[j].x - p[GID].x) + s[j].y * s[j].z;
  f[GID] = sum;
}
KERNEL shared_points(const Point* p, float* f) {
  __shared__ Point s[128];
  s[threadIdx.x] = p[threadIdx.x];
  __syncthreads();
  float sum = 0;
  for (int j = 0; j < 16; j++) sum += length2(s[j]) * threadIdx.x;
  f[GID] = sum;
}
KERNEL shared_doubles(const double* a, double* b) {
  __shared__ double s[128];
  s[threadIdx.x] = a[GID];
  __syncthreads();
  double sum = 0;
  for (int j = 0; j < 8; j++) sum += s[threadIdx.x / 8 * 8 + j];
  b[GID] = sum;
}
KERNEL shared_bytes_in_a_row(const unsigned char* a, int* b) {
  __shared__ unsigned char s[128];
  s[threadIdx.x] = a[GID];
  __syncthreads();
  int sum = 0;
  for (int j = 0; j < 8; j++) sum += s[threadIdx.x / 8 * 8 + j];
  b[GID] = sum;
}
KERNEL shared_odd_even_sort(int* a) {  // launch 1 32
  __shared__ int s[64];
  int t = threadIdx.x;
  s[t] = a[t];
  s[t + 32] = a[t + 32];
  __syncthreads();
  for (int round = 0; round < 64; round++) {
    int j = 2 * t + round % 2;
    if (j + 1 < 64 && s[j] > s[j + 1]) { int x = s[j]; s[j] = s[j + 1]; s[j + 1] = x; }
    __syncthreads();
  }
  a[t] = s[t];
  a[t + 32] = s[t + 32];
}
KERNEL shared_warp_sums(const float* a, float* b) {
  __shared__ float s[4];
  float x = a[GID];
  for (int d = 16; d > 0; d /= 2) x += __shfl_down_sync(~0u, x, d);
  if (threadIdx.x % 32 == 0) s[threadIdx.x / 32] = x;
  __syncthreads();
  if (threadIdx.x == 0) b[blockIdx.x] = s[0] + s[1] + s[2] + s[3];
}
KERNEL shared_last_warp(const int* a, int* b) {
  __shared__ int s[128];
  int t = threadIdx.x;
  s[t] = a[GID];
  __syncthreads();
  if (t < 64) s[t] += s[t + 64];
  __syncthreads();
  if (t < 32) for (int d = 32; d > 0; d /= 2) { int x = s[t] + s[t + d]; __syncwarp(); s[t] = x; __syncwarp(); }
  if (t == 0) b[blockIdx.x] = s[0];
}
KERNEL shared_convolution(const float* a, const float* mask, float* b) {  // launch 1 16,16
  __shared__ float tile[18][18], m[3][3];
  int tx = threadIdx.x, ty = threadIdx.y;
  for (int j = ty * 16 + tx; j < 18 * 18; j += 256) tile[j / 18][j % 18] = a[j];
  if (tx < 3 && ty < 3) m[ty][tx] = mask[ty * 3 + tx];
  __syncthreads();
  float s = 0;
  for (int j = 0; j < 3; j++) for (int i = 0; i < 3; i++) s += tile[ty + j][tx + i] * m[j][i];
  b[ty * 16 + tx] = s;
}
KERNEL shared_dot(const float* a, const float* b, float* c, int big) {
  __shared__ float s[128];
  int i = GID, t = threadIdx.x;
  float sum = 0;
  while (i < big) { sum += a[i] * b[i]; i += blockDim.x * gridDim.x; }
  s[t] = sum;
  __syncthreads();
  int d = blockDim.x / 2;
  while (d != 0) { if (t < d) s[t] += s[t + d]; __syncthreads(); d /= 2; }
  if (t == 0) atomicAdd(c, s[0]);
}
KERNEL shared_compact(const int* a, int* count, int* b) {
  __shared__ int kept;
  if (threadIdx.x == 0) kept = 0;
  __syncthreads();
  if (a[GID] > 50) atomicAdd(&kept, 1);
  __syncthreads();
  if (threadIdx.x == 0) count[blockIdx.x] = kept;
  b[GID] = kept;
}
