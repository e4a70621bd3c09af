// Private arrays, spills, launch bounds, unrolling and restrict.
#define GID (blockIdx.x * blockDim.x + threadIdx.x)
#define THREADS (gridDim.x * blockDim.x)

template <int BINS>
__device__ void count_privately(const int* in, int* out, int each) {
  int count[BINS] = {};
  for (int i = 0; i < each; i++) count[in[i * THREADS + GID] % BINS]++;
  int most = 0;
  for (int i = 0; i < BINS; i++) most = max(most, count[i]);
  out[GID] = most;
}

// N values stay alive, and each round uses them all.
template <int N>
__device__ void stir(const float* in, float* out, int rounds) {
  float v[N];
#pragma unroll
  for (int i = 0; i < N; i++) v[i] = in[i * 256 + threadIdx.x];
  for (int r = 0; r < rounds; r++) {
#pragma unroll
    for (int i = 0; i < N; i++) v[i] = v[i] * 0.5f + v[(i + 1) % N] * 0.25f;
  }
  float sum = 0;
#pragma unroll
  for (int i = 0; i < N; i++) sum += v[i];
  out[GID] = sum;
}

template <int COPIES>
__device__ void column_sum(const float* in, float* out, int rows) {
  float sum = 0;
#pragma unroll COPIES
  for (int r = 0; r < rows; r++) sum += in[r * THREADS + GID];
  out[GID] = sum;
}

template <int CHAINS>
__device__ void chains(float* out, int rounds) {
  float v[CHAINS];
  for (int i = 0; i < CHAINS; i++) v[i] = out[GID] + i;
  for (int r = 0; r < rounds; r++)
    for (int i = 0; i < CHAINS; i++) v[i] = v[i] * v[i] * 0.1f + 0.3f;
  float sum = 0;
  for (int i = 0; i < CHAINS; i++) sum += v[i];
  out[GID] = sum;
}

extern "C" {

__global__ void count_8(const int* in, int* out, int each) { count_privately<8>(in, out, each); }
__global__ void count_32(const int* in, int* out, int each) { count_privately<32>(in, out, each); }
__global__ void count_256(const int* in, int* out, int each) { count_privately<256>(in, out, each); }

__global__ void count_by_comparing(const int* in, int* out, int each) {
  int count[8] = {};
  for (int i = 0; i < each; i++) {
    int bin = in[i * THREADS + GID] % 8;
    for (int j = 0; j < 8; j++) count[j] += bin == j;
  }
  int most = 0;
  for (int i = 0; i < 8; i++) most = max(most, count[i]);
  out[GID] = most;
}

__global__ void best_eight(const float* in, float* out, int each) {
  float best[8] = {};
  for (int i = 0; i < each; i++) {
    float next = in[i * THREADS + GID];
    if (next <= best[7]) continue;
    int j = 7;
    while (j > 0 && best[j - 1] < next) best[j] = best[j - 1], j--;
    best[j] = next;
  }
  out[GID] = best[7];
}

__global__ void ring(const float* in, float* out, int each, int width) {
  float last[64], sum = 0;
  for (int i = 0; i < width; i++) last[i] = 0;
  for (int i = 0, at = 0; i < each; i++) {
    float next = in[i * THREADS + GID];
    sum += next - last[at];
    last[at] = next;
    at = at + 1 == width ? 0 : at + 1;
    out[i * THREADS + GID] = sum;
  }
}

__global__ void edit_distance(const unsigned char* words, const unsigned char* target, int* out, int n) {
  int row[65];
  for (int j = 0; j <= n; j++) row[j] = j;
  for (int i = 1; i <= n; i++) {
    int corner = row[0], letter = words[(i - 1) * THREADS + GID];
    row[0] = i;
    for (int j = 1; j <= n; j++) {
      int above = row[j];
      row[j] = min(min(above, row[j - 1]) + 1, corner + (letter != target[j - 1]));
      corner = above;
    }
  }
  out[GID] = row[n];
}

__global__ void walk_tree(const float* limits, const float* in, int* out, int nodes) {
  int stack[32], top = 0, found = 0;
  float mine = in[GID];
  stack[top++] = 1;
  while (top) {
    int node = stack[--top];
    if (2 * node >= nodes) found++;
    else {
      float limit = limits[node];
      if (mine < limit + 0.15f) stack[top++] = 2 * node;
      if (mine > limit - 0.15f) stack[top++] = 2 * node + 1;
    }
  }
  out[GID] = found;
}

__global__ void median_25(const float* in, float* out, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float v[25];
  for (int i = 0; i < 25; i++) v[i] = in[min(y + i / 5, n - 1) * n + min(x + i % 5, n - 1)];
  for (int i = 0; i < 13; i++) {
    int least = i;
    for (int j = i + 1; j < 25; j++)
      if (v[j] < v[least]) least = j;
    float t = v[i];
    v[i] = v[least], v[least] = t;
  }
  out[y * n + x] = v[12];
}

__global__ void solve_6(const float* in, float* out) {
  float m[6][7];
  for (int i = 0; i < 6; i++)
    for (int j = 0; j < 7; j++) m[i][j] = in[(i * 7 + j) * THREADS + GID] + (i == j) * 6;
  for (int p = 0; p < 6; p++) {
    float scale = 1 / m[p][p];
    for (int j = 0; j < 7; j++) m[p][j] *= scale;
    for (int i = 0; i < 6; i++) {
      float factor = m[i][p];
      if (i != p)
        for (int j = 0; j < 7; j++) m[i][j] -= factor * m[p][j];
    }
  }
  for (int i = 0; i < 6; i++) out[i * THREADS + GID] = m[i][6];
}

__global__ void stir_16(const float* in, float* out, int n) { stir<16>(in, out, n); }
__global__ void stir_48(const float* in, float* out, int n) { stir<48>(in, out, n); }
__global__ void stir_100(const float* in, float* out, int n) { stir<100>(in, out, n); }
__global__ void stir_200(const float* in, float* out, int n) { stir<200>(in, out, n); }
__global__ void stir_260(const float* in, float* out, int n) { stir<260>(in, out, n); }
__global__ void stir_320(const float* in, float* out, int n) { stir<320>(in, out, n); }
__global__ void __launch_bounds__(256, 8) stir_48_in_32(const float* in, float* out, int n) { stir<48>(in, out, n); }
__global__ void __launch_bounds__(256, 5) stir_48_in_48(const float* in, float* out, int n) { stir<48>(in, out, n); }
__global__ void __launch_bounds__(1024) stir_100_in_64(const float* in, float* out, int n) { stir<100>(in, out, n); }

__global__ void unroll_1(const float* in, float* out, int n) { column_sum<1>(in, out, n); }
__global__ void unroll_2(const float* in, float* out, int n) { column_sum<2>(in, out, n); }
__global__ void unroll_8(const float* in, float* out, int n) { column_sum<8>(in, out, n); }
__global__ void unroll_32(const float* in, float* out, int n) { column_sum<32>(in, out, n); }

__global__ void chains_1(float* out, int n) { chains<1>(out, n); }
__global__ void chains_4(float* out, int n) { chains<4>(out, n); }

__global__ void scale_aliased(const float* in, float* out, int n) {
  for (int r = 0; r < n; r++) out[r * THREADS + GID] = 2 * in[r * THREADS + GID];
}

__global__ void scale_restricted(const float* __restrict__ in, float* __restrict__ out, int n) {
  for (int r = 0; r < n; r++) out[r * THREADS + GID] = 2 * in[r * THREADS + GID];
}

__global__ void scale_other_restricted(const float* in, float* out, const float* __restrict__ by, int n) {
  for (int r = 0; r < n; r++) out[r * THREADS + GID] = by[0] * in[r * THREADS + GID];
}

__global__ void add_up_aliased(const float* in, float* out, int n) {
  for (int r = 0; r < n; r++) out[GID] += in[r * THREADS + GID];
}

__global__ void add_up_restricted(const float* __restrict__ in, float* __restrict__ out, int n) {
  for (int r = 0; r < n; r++) out[GID] += in[r * THREADS + GID];
}
}
