// Kernels that were written, timed and first modelled after the last change to the model.
#define KERNEL extern "C" __global__ void
#define INDEX int i = blockIdx.x * blockDim.x + threadIdx.x
#define PLACE int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y
typedef unsigned char byte;

// Each of 16 x 16 threads has W x W sums. Both tiles are kept with k as their first index.
template <int W, int STEP>
__device__ void outer_products(const float* a, const float* b, float* c, int n) {
  __shared__ float sa[STEP][16 * W + 1], sb[STEP][16 * W];
  const int tx = threadIdx.x, ty = threadIdx.y, id = tx + 16 * ty, row = blockIdx.y * 16 * W, col = blockIdx.x * 16 * W;
  float acc[W][W];
#pragma unroll
  for (int m = 0; m < W * W; m++) acc[m / W][m % W] = 0;
  for (int from = 0; from < n; from += STEP) {
#pragma unroll
    for (int l = 0; l < W * STEP / 16; l++) {
      int r = id / STEP + l * (256 / STEP), e = id + l * 256;
      sa[id % STEP][r] = a[(row + r) * n + from + id % STEP];
      sb[e / (16 * W)][e % (16 * W)] = b[(from + e / (16 * W)) * n + col + e % (16 * W)];
    }
    __syncthreads();
    for (int k = 0; k < STEP; k++) {
      float ra[W], rb[W];
#pragma unroll
      for (int m = 0; m < W; m++) ra[m] = sa[k][ty + 16 * m], rb[m] = sb[k][tx + 16 * m];
#pragma unroll
      for (int m = 0; m < W; m++)
#pragma unroll
        for (int p = 0; p < W; p++) acc[m][p] = fmaf(ra[m], rb[p], acc[m][p]);
    }
    __syncthreads();
  }
#pragma unroll
  for (int m = 0; m < W; m++)
#pragma unroll
    for (int p = 0; p < W; p++) c[(row + ty + 16 * m) * n + col + tx + 16 * p] = acc[m][p];
}

#define PRODUCT(name) KERNEL name(const float* a, const float* b, float* c, int n)
PRODUCT(multiply_in_place) {
  PLACE;
  for (int k = 0; k < n; k++) c[y * n + x] += a[y * n + k] * b[k * n + x];
}
PRODUCT(multiply_1) { outer_products<1, 16>(a, b, c, n); }
PRODUCT(multiply_2) { outer_products<2, 16>(a, b, c, n); }
PRODUCT(multiply_4) { outer_products<4, 16>(a, b, c, n); }
PRODUCT(multiply_8) { outer_products<8, 8>(a, b, c, n); }
PRODUCT(multiply_16) { outer_products<16, 8>(a, b, c, n); }

// The sum of the absolute differences of two images.
KERNEL differ_atomic(const float* a, const float* b, float* total, int n) {
  INDEX;
  if (i < n) atomicAdd(total, fabsf(a[i] - b[i]));
}
KERNEL differ_shared(const float* a, const float* b, float* total, int n) {
  __shared__ float sum;
  INDEX;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  if (i < n) atomicAdd(&sum, fabsf(a[i] - b[i]));
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(total, sum);
}
KERNEL differ_tree(const float* a, const float* b, float* total, int n) {
  __shared__ float s[512];
  INDEX;
  s[threadIdx.x] = i < n ? fabsf(a[i] - b[i]) : 0;
  for (int gap = 1; gap < blockDim.x; gap <<= 1) {
    __syncthreads();
    int at = 2 * gap * threadIdx.x;
    if (at < blockDim.x) s[at] += s[at + gap];
  }
  if (threadIdx.x == 0) atomicAdd(total, s[0]);
}
KERNEL differ_vectors(const float4* a, const float4* b, float* total, int n) {
  __shared__ float s[8];
  INDEX;
  float sum = 0;
  for (; i < n / 4; i += gridDim.x * blockDim.x) {
    float4 u = a[i], v = b[i];
    sum += fabsf(u.x - v.x) + fabsf(u.y - v.y) + fabsf(u.z - v.z) + fabsf(u.w - v.w);
  }
  for (int d = 16; d; d /= 2) sum += __shfl_xor_sync(~0u, sum, d);
  if (threadIdx.x % 32 == 0) s[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(total, s[0] + s[1] + s[2] + s[3] + s[4] + s[5] + s[6] + s[7]);
}

// A filter of 7 x 7, on an image with a margin of 3.
__constant__ float weights[49];
KERNEL filter_by_columns(const float* in, const float* w, float* out, int n) {
  PLACE;
  float sum = 0;
  for (int p = 0; p < 7; p++)
    for (int q = 0; q < 7; q++) sum += w[7 * p + q] * in[(x + p) * (n + 6) + y + q];
  out[x * n + y] = sum;
}
KERNEL filter_by_rows(const float* in, const float* w, float* out, int n) {
  PLACE;
  float sum = 0;
  for (int p = 0; p < 7; p++)
    for (int q = 0; q < 7; q++) sum += w[7 * p + q] * in[(y + p) * (n + 6) + x + q];
  out[y * n + x] = sum;
}
KERNEL filter_staged(const float* in, const float* w, float* out, int n) {
  __shared__ float s[14][38];
  PLACE;
  for (int r = threadIdx.y; r < 14; r += 8)
    for (int c = threadIdx.x; c < 38; c += 32) s[r][c] = in[(blockIdx.y * 8 + r) * (n + 6) + blockIdx.x * 32 + c];
  __syncthreads();
  float sum = 0;
  for (int p = 0; p < 7; p++)
    for (int q = 0; q < 7; q++) sum += weights[7 * p + q] * s[threadIdx.y + p][threadIdx.x + q];
  out[y * n + x] = sum;
}

// A damped step of particles with six numbers each.
KERNEL drift_structs(float* p, float dt, int n) {
  INDEX;
  for (int k = 0; k < 3; k++) p[6 * i + 3 + k] *= 0.99f, p[6 * i + k] += dt * p[6 * i + 3 + k];
}
KERNEL drift_chunks(float* p, float dt, int n) {
  INDEX;
  for (int j = 32 * i; j < 32 * i + 32; j++)
    for (int k = 0; k < 3; k++) p[(3 + k) * n + j] *= 0.99f, p[k * n + j] += dt * p[(3 + k) * n + j];
}
KERNEL drift_arrays(float* p, float dt, int n) {
  INDEX;
  for (int k = 0; k < 3; k++) p[(3 + k) * n + i] *= 0.99f, p[k * n + i] += dt * p[(3 + k) * n + i];
}

KERNEL axpby(double* y, const double* x, int n) {
  INDEX;
  if (i < n) y[i] = 2.5 * x[i] + 0.5 * y[i];
}
KERNEL standardise(float* m, const float* mean, const float* variance, int d) {
  INDEX;
  m[i] = (m[i] - mean[i % d]) / sqrtf(variance[i % d] + 1e-5f);
}
KERNEL dropout(const float* in, float* out, byte* kept, int seed) {
  INDEX;
  unsigned h = (i ^ seed) * 0x85ebca6bu;
  h = (h ^ h >> 13) * 0xc2b2ae35u;
  kept[i] = (h ^ h >> 16) % 100 >= 20;
  out[i] = kept[i] ? in[i] * 1.25f : 0;
}
KERNEL one_hot(const int* labels, float* out, int classes) {
  INDEX;
  for (int c = 0; c < classes; c++) out[i * classes + c] = c == labels[i];
}
KERNEL rotate_letters(byte* text, int n, int by) {
  INDEX;
  if (i >= n) return;
  if (text[i] >= 'a' && text[i] <= 'z') text[i] = 'a' + (text[i] - 'a' + by) % 26;
  else if (text[i] >= 'A' && text[i] <= 'Z') text[i] = 'A' + (text[i] - 'A' + by) % 26;
}
KERNEL green_screen(const uchar4* front, const uchar4* back, uchar4* out) {
  INDEX;
  uchar4 p = front[i];
  out[i] = p.y > 100 && p.y > p.x + p.z ? back[i] : p;
}
KERNEL crop(const float* in, float* out, int n, int w, int left, int top) {
  PLACE;
  if (x < w) out[y * w + x] = in[(y + top) * n + x + left];
}
KERNEL demosaic(const byte* raw, byte* green, int n) {
  PLACE;
  if (x == 0 || y == 0 || x == n - 1 || y == n - 1) return;
  int at = y * n + x;
  green[at] = (x + y) % 2 ? raw[at] : (raw[at - 1] + raw[at + 1] + raw[at - n] + raw[at + n]) / 4;
}
KERNEL ripples(float* out, const float2* sources, int n, int count) {
  PLACE;
  float height = 0;
  for (int s = 0; s < count; s++) {
    float dx = x - sources[s].x * n, dy = y - sources[s].y * n, r = sqrtf(dx * dx + dy * dy);
    height += cosf(r / 10) / (r / 10 + 1);
  }
  out[y * n + x] = height;
}
KERNEL burning_ship(int* out, int n, int most) {
  PLACE;
  float a = 3.5f * x / n - 2.2f, b = 3.0f * y / n - 2, u = 0, v = 0;
  int k = 0;
  for (; k < most && u * u + v * v <= 4; k++) {
    float next = u * u - v * v + a;
    v = 2 * fabsf(u * v) + b, u = next;
  }
  out[y * n + x] = k;
}
KERNEL shallow_water(const float* h, const float* u, const float* v, float* out, int n) {
  PLACE;
  int at = y * n + x, e = y * n + min(x + 1, n - 1), w = y * n + max(x - 1, 0), s = min(y + 1, n - 1) * n + x, t = max(y - 1, 0) * n + x;
  out[at] = 0.25f * (h[e] + h[w] + h[s] + h[t]) - 0.05f * (h[e] * u[e] - h[w] * u[w] + h[s] * v[s] - h[t] * v[t]);
}
KERNEL relax_rod(const float* in, float* out, int* unsettled, int n) {
  INDEX;
  if (i == 0 || i >= n - 1) return;
  out[i] = (in[i - 1] + in[i + 1]) / 2;
  if (fabsf(out[i] - in[i]) > 0.6f) *unsettled = 1;
}
KERNEL jacobi_rows(const float* a, const float* b, const float* x, float* next, int n) {
  INDEX;
  float sum = 0;
  for (int j = 0; j < n; j++)
    if (j != i) sum += a[i * n + j] * x[j];
  next[i] = (b[i] - sum) / (a[i * n + i] + n);
}
KERNEL unpool(const float* above, const int* winners, float* below, int n) {
  PLACE;
  int k = winners[y * n + x];
  below[(2 * y + k / 2) * 2 * n + 2 * x + k % 2] = above[y * n + x];
}
KERNEL rate_films(const int* users, const int* films, const float* p, const float* q, float* out, int rank) {
  INDEX;
  float sum = 0;
  for (int k = 0; k < rank; k++) sum += p[users[i] * rank + k] * q[films[i] * rank + k];
  out[i] = sum;
}
KERNEL shop_totals(const int* shops, const float* prices, float* totals, int* sales, int n) {
  INDEX;
  if (i < n) atomicAdd(&totals[shops[i]], prices[i]), atomicAdd(&sales[shops[i]], 1);
}
KERNEL list_matches(const byte* text, const byte* word, int* places, int* count, int length) {
  INDEX;
  for (int k = 0; k < length; k++)
    if (text[i + k] != word[k]) return;
  places[atomicAdd(count, 1)] = i;
}
KERNEL expand_runs(const int* starts, const int* values, int* out) {
  INDEX;
  for (int k = starts[i]; k < starts[i + 1]; k++) out[k] = values[i];
}
KERNEL push_ranks(const int* starts, const int* edges, const float* rank, float* next) {
  INDEX;
  int degree = starts[i + 1] - starts[i];
  for (int e = starts[i]; e < starts[i + 1]; e++) atomicAdd(&next[edges[e]], 0.85f * rank[i] / degree);
}
KERNEL running_most(const int* in, int* out) {
  __shared__ int s[2][256];
  INDEX;
  int t = threadIdx.x, from = 0;
  s[0][t] = in[i];
  for (int d = 1; d < 256; d *= 2, from ^= 1) {
    __syncthreads();
    s[from ^ 1][t] = t >= d ? max(s[from][t], s[from][t - d]) : s[from][t];
  }
  out[i] = s[from][t];
}
KERNEL selection_sorts(float* data, int n) {
  INDEX;
  float own[24];
  for (int k = 0; k < n; k++) own[k] = data[k * gridDim.x * blockDim.x + i];
  for (int k = 0; k < n; k++) {
    int least = k;
    for (int j = k + 1; j < n; j++)
      if (own[j] < own[least]) least = j;
    data[k * gridDim.x * blockDim.x + i] = own[least];
    own[least] = own[k];
  }
}
KERNEL close_pairs(const float2* p, int* out, int n) {
  __shared__ float2 s[128];
  INDEX;
  float2 me = p[i];
  int count = 0;
  for (int start = 0; start < n; start += 128) {
    s[threadIdx.x] = p[start + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < 128; j++) count += (s[j].x - me.x) * (s[j].x - me.x) + (s[j].y - me.y) * (s[j].y - me.y) < 0.001f;
    __syncthreads();
  }
  out[i] = count - 1;
}
KERNEL dice(int* totals, int throws) {
  INDEX;
  unsigned long long state = i * 0x9e3779b97f4a7c15ull + 1;
  int sum = 0;
  for (int k = 0; k < throws; k++) {
    state = state * 2862933555777941757ull + 3037000493ull;
    sum += (unsigned)(state >> 33) % 6 + 1;
  }
  atomicAdd(&totals[sum], 1);
}
KERNEL armstrong(int* found) {
  INDEX;
  int digits = 0, sum = 0;
  for (int v = i; v; v /= 10) digits++;
  for (int v = i; v; v /= 10) {
    int power = 1;
    for (int k = 0; k < digits; k++) power *= v % 10;
    sum += power;
  }
  if (sum == i) atomicMax(found, i);
}
KERNEL fibonacci_rests(int* out, int n) {
  INDEX;
  int a = 0, b = 1, modulus = i + 2;
  for (int k = 0; k < n; k++) {
    int c = (a + b) % modulus;
    a = b, b = c;
  }
  out[i] = a;
}
KERNEL taylor(const double* in, double* out, int terms) {
  INDEX;
  double term = 1, sum = 1;
  for (int k = 1; k < terms; k++) sum += term *= in[i] / k;
  out[i] = sum;
}
KERNEL projectiles(float* range) {
  INDEX;
  float angle = 0.1f + 1.3f * i / (gridDim.x * blockDim.x), x = 0, y = 0, u = 50 * cosf(angle), v = 50 * sinf(angle);
  while (y >= 0) {
    float drag = 0.005f * sqrtf(u * u + v * v);
    u -= 0.01f * drag * u, v -= 0.01f * (9.81f + drag * v), x += 0.01f * u, y += 0.01f * v;
  }
  range[i] = x;
}
KERNEL recurrent(const float* w, const float* in, float* out, int steps) {
  __shared__ float h[64];
  int t = threadIdx.x;
  h[t] = 0;
  for (int s = 0; s < steps; s++) {
    __syncthreads();
    float sum = in[(blockIdx.x * steps + s) * 64 + t];
    for (int k = 0; k < 64; k++) sum += w[k * 64 + t] * h[k];
    __syncthreads();
    h[t] = tanhf(sum);
  }
  out[blockIdx.x * 64 + t] = h[t];
}
KERNEL largest_alone(const int* in, int* out, int n) {
  int most = in[0];
  for (int k = 1; k < n; k++)
    if (in[k] > most) most = in[k];
  *out = most;
}
KERNEL identity(float* m, int n) {
  PLACE;
  if (x < n && y < n) m[y * n + x] = x == y;
}
