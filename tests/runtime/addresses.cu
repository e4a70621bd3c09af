typedef unsigned long long Word;
struct Pair { char tag; int value; };
struct Span { int *begin, *end; };

__global__ void keep(float* a, int by, float** at) { *at = a + by; }
__global__ void keep_shared(float** at) { __shared__ float tile[8]; tile[0] = 1; *at = tile; }
__global__ void keep_private(float** at) { float mine[2] = {1, 2}; *at = mine; }
__global__ void follow(float* other, float** at, int index, float* out) { *out = (*at)[index] + *other; }
__global__ void poke(float** table, int index) { table[blockIdx.x][index] = 1 + blockIdx.x; }
__global__ void both_ways(float* a, float** table) { *(blockIdx.x ? a : *table) = 1 + blockIdx.x; }

__global__ void pick(float* a, float* b, int by, int which, int index, float* out) {
  float* both[] = {a + by, b};
  *out = both[which][index];
}
__global__ void pick_shared(int which, int index, int* out) {
  __shared__ int first[4], second[4];
  for (int i = 0; i < 4; i++) first[i] = i, second[i] = 10 + i;
  int* ends[] = {first + 4, second};
  *out = ends[which][index];
}
__global__ void round_trip(float* __restrict__ a, float* b, int which) {
  float* both[] = {a, b};
  a[0] = 1;
  both[which][0] += 1;
  *(float*)((Word)a | (Word)which) += 1;
}

__global__ void twice(const float* x, float* y) { y[threadIdx.x] = 2 * x[threadIdx.x]; }
__global__ void set(float* x, float value) { x[threadIdx.x] = value; }
__global__ void swap(float* a, float* b) { float t = a[threadIdx.x]; a[threadIdx.x] = b[threadIdx.x], b[threadIdx.x] = t; }
__global__ void count(int* total) { atomicAdd(total, 1); }
__global__ void stage(const float* x, float* y, int n) {
  __shared__ float tile[8];
  tile[threadIdx.x] = x[threadIdx.x];
  if (threadIdx.x < n) y[threadIdx.x] = tile[threadIdx.x];
}
__global__ void fill_pair(Pair* p) { p->tag = 1, p->value = 2; }
__global__ void copy_pair(const Pair* from, Pair* to) { *to = *from; }
__global__ void address_of(float* a, Word* out) { *out = (Word)a; }

__device__ float own[2];
__global__ void keep_own(float** at) { *at = own; }

__global__ void steer(int* written, int* read, const float* x, float* out) {
  written[threadIdx.x] = 32 * threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = x[read[threadIdx.x]];
}
__global__ void keep_beside(float* a, float* b, float** at) { __shared__ float tile[8]; tile[0] = *a + *b; *at = tile; }
