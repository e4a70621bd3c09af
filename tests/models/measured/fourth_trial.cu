// The fourth trial of the model. It showed faults that were then mended, so these are practice now.
#define KERNEL extern "C" __global__ void
#define INDEX int i = blockIdx.x * blockDim.x + threadIdx.x
#define PLACE int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y
typedef unsigned char byte;

// Each of 16 x 16 threads has S x S sums, in neighbouring rows and in columns that are 16 apart.
template <int S, int DEPTH>
__device__ void product(const float* a, const float* b, float* c, int n) {
  constexpr int SIDE = 16 * S;
  __shared__ float left[SIDE][DEPTH], right[DEPTH][SIDE];
  int tx = threadIdx.x, ty = threadIdx.y, t = ty * 16 + tx;
  a += blockIdx.y * SIDE * n, b += blockIdx.x * SIDE, c += blockIdx.y * SIDE * n + blockIdx.x * SIDE;
  float sums[S][S] = {};
  for (int tile = 0; tile < n / DEPTH; tile++, a += DEPTH, b += DEPTH * n) {
#pragma unroll
    for (int pass = 0; pass < SIDE * DEPTH / 256; pass++) {
      int at = 256 * pass + t;
      left[at / DEPTH][at % DEPTH] = a[at / DEPTH * n + at % DEPTH];
      right[at / SIDE][at % SIDE] = b[at / SIDE * n + at % SIDE];
    }
    __syncthreads();
    for (int k = 0; k < DEPTH; k++) {
      float column[S];
#pragma unroll
      for (int q = 0; q < S; q++) column[q] = right[k][16 * q + tx];
#pragma unroll
      for (int p = 0; p < S; p++) {
        float factor = left[ty * S + p][k];
#pragma unroll
        for (int q = 0; q < S; q++) sums[p][q] += factor * column[q];
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int p = 0; p < S; p++)
#pragma unroll
    for (int q = 0; q < S; q++) c[(ty * S + p) * n + 16 * q + tx] = sums[p][q];
}

#define PRODUCT(name) KERNEL name(const float* a, const float* b, float* c, int n)
PRODUCT(times_plain) {
  PLACE;
  if (x >= n || y >= n) return;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[y * n + k] * b[k * n + x];
  c[y * n + x] = sum;
}
PRODUCT(times_1) { product<1, 16>(a, b, c, n); }
PRODUCT(times_2) { product<2, 32>(a, b, c, n); }
PRODUCT(times_4) { product<4, 16>(a, b, c, n); }
PRODUCT(times_8) { product<8, 16>(a, b, c, n); }
PRODUCT(times_16) { product<16, 8>(a, b, c, n); }

// How many pairs of bases there are of each of 16 kinds.
KERNEL pairs_global(const byte* bases, unsigned* counts, int n) {
  INDEX;
  if (i + 1 < n) atomicAdd(&counts[bases[i] * 4 + bases[i + 1]], 1);
}
KERNEL pairs_shared(const byte* bases, unsigned* counts, int n) {
  __shared__ unsigned own[16];
  INDEX;
  if (threadIdx.x < 16) own[threadIdx.x] = 0;
  __syncthreads();
  if (i + 1 < n) atomicAdd(&own[bases[i] * 4 + bases[i + 1]], 1);
  __syncthreads();
  if (threadIdx.x < 16) atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
}
KERNEL pairs_coarse(const byte* bases, unsigned* counts, int n) {
  __shared__ unsigned own[16];
  INDEX;
  if (threadIdx.x < 16) own[threadIdx.x] = 0;
  __syncthreads();
  for (; i + 1 < n; i += gridDim.x * blockDim.x) atomicAdd(&own[bases[i] * 4 + bases[i + 1]], 1);
  __syncthreads();
  if (threadIdx.x < 16) atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
}

// The range of each row.
KERNEL range_by_thread(const float* m, float* out, int n) {
  INDEX;
  float low = m[i * n], high = low;
  for (int j = 1; j < n; j++) low = fminf(low, m[i * n + j]), high = fmaxf(high, m[i * n + j]);
  out[i] = high - low;
}
KERNEL range_by_block(const float* m, float* out, int n) {
  __shared__ float low[1024], high[1024];
  int t = threadIdx.x;
  low[t] = high[t] = m[blockIdx.x * n + t];
  for (int step = 1; step < n; step *= 2) {
    __syncthreads();
    if (t % (2 * step) == 0) low[t] = fminf(low[t], low[t + step]), high[t] = fmaxf(high[t], high[t + step]);
  }
  if (t == 0) out[blockIdx.x] = high[0] - low[0];
}
KERNEL range_by_halves(const float* m, float* out, int n) {
  __shared__ float low[512], high[512];
  int t = threadIdx.x;
  float a = m[blockIdx.x * n + t], b = m[blockIdx.x * n + t + 512];
  low[t] = fminf(a, b), high[t] = fmaxf(a, b);
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    __syncthreads();
    if (t < step) low[t] = fminf(low[t], low[t + step]), high[t] = fmaxf(high[t], high[t + step]);
  }
  if (t == 0) out[blockIdx.x] = high[0] - low[0];
}
KERNEL range_by_warp(const float* m, float* out, int n) {
  INDEX;
  float low = 1e30f, high = -1e30f;
  for (int j = i % 32; j < n; j += 32) low = fminf(low, m[i / 32 * n + j]), high = fmaxf(high, m[i / 32 * n + j]);
  for (int d = 16; d > 0; d >>= 1)
    low = fminf(low, __shfl_down_sync(~0u, low, d)), high = fmaxf(high, __shfl_down_sync(~0u, high, d));
  if (i % 32 == 0) out[i / 32] = high - low;
}

// A matrix of doubles, mirrored in its other diagonal.
KERNEL reflect_direct(const double* in, double* out, int n) {
  PLACE;
  out[(n - 1 - x) * n + n - 1 - y] = in[y * n + x];
}
template <int PAD>
__device__ void reflect(const double* in, double* out, int n) {
  __shared__ double tile[32][32 + PAD];
  int x0 = blockIdx.x * 32, y0 = blockIdx.y * 32;
  for (int r = threadIdx.y; r < 32; r += 8) tile[r][threadIdx.x] = in[(y0 + r) * n + x0 + threadIdx.x];
  __syncthreads();
  for (int r = threadIdx.y; r < 32; r += 8) out[(n - 1 - x0 - r) * n + n - 1 - y0 - threadIdx.x] = tile[threadIdx.x][r];
}
KERNEL reflect_tiled(const double* in, double* out, int n) { reflect<0>(in, out, n); }
KERNEL reflect_padded(const double* in, double* out, int n) { reflect<1>(in, out, n); }

KERNEL to_fahrenheit(float* t, int n) {
  INDEX;
  if (i < n) t[i] = t[i] * 9.0 / 5.0 + 32;
}
KERNEL leaky_backward(const float* in, const float* above, float* below, int n) {
  INDEX;
  if (i < n) {
    if (in[i] > 0.5f) below[i] = above[i];
    else below[i] = 0.01f * above[i];
  }
}
KERNEL cross_products(const float* a, const float* b, float* c) {
  INDEX;
  for (int k = 0; k < 3; k++)
    c[3 * i + k] = a[3 * i + (k + 1) % 3] * b[3 * i + (k + 2) % 3] - a[3 * i + (k + 2) % 3] * b[3 * i + (k + 1) % 3];
}
KERNEL flip_rows(int* image, int w, int h) {
  PLACE;
  int held = image[y * w + x];
  image[y * w + x] = image[(h - 1 - y) * w + x];
  image[(h - 1 - y) * w + x] = held;
}
KERNEL to_hue(const byte* rgb, float* hue, int n) {
  INDEX;
  if (i >= n) return;
  float r = rgb[3 * i] / 255.0f, g = rgb[3 * i + 1] / 255.0f, b = rgb[3 * i + 2] / 255.0f;
  float high = fmaxf(r, fmaxf(g, b)), spread = high - fminf(r, fminf(g, b)), h;
  if (spread == 0) h = 0;
  else if (high == r) h = fmodf((g - b) / spread + 6, 6);
  else if (high == g) h = (b - r) / spread + 2;
  else h = (r - g) / spread + 4;
  hue[i] = 60 * h;
}
KERNEL edge_directions(const byte* in, float* size, float* angle, int w, int h) {
  PLACE;
  if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1) return;
  float dx = in[y * w + x + 1] - in[y * w + x - 1], dy = in[(y + 1) * w + x] - in[(y - 1) * w + x];
  size[y * w + x] = hypotf(dx, dy), angle[y * w + x] = atan2f(dy, dx);
}
KERNEL dilate_disc(const byte* in, byte* out, int n, int r) {
  PLACE;
  int most = 0;
  for (int v = max(y - r, 0); v <= min(y + r, n - 1); v++)
    for (int u = max(x - r, 0); u <= min(x + r, n - 1); u++)
      if ((u - x) * (u - x) + (v - y) * (v - y) <= r * r) most = max(most, in[v * n + u]);
  out[y * n + x] = most;
}
KERNEL mosaic(const float* in, float* out, int n) {
  __shared__ float sum;
  PLACE;
  if (threadIdx.x == 0 && threadIdx.y == 0) sum = 0;
  __syncthreads();
  atomicAdd(&sum, in[y * n + x]);
  __syncthreads();
  out[y * n + x] = sum / (blockDim.x * blockDim.y);
}
KERNEL poisson_3d(const double* u, const double* f, double* out, int n) {
  PLACE;
  int z = blockIdx.z * blockDim.z + threadIdx.z, at = (z * n + y) * n + x;
  if (x > 0 && y > 0 && z > 0 && x < n - 1 && y < n - 1 && z < n - 1)
    out[at] = (u[at - 1] + u[at + 1] + u[at - n] + u[at + n] + u[at - n * n] + u[at + n * n] - f[at]) / 6;
}
KERNEL traffic(const byte* road, byte* next, int n) {
  INDEX;
  byte left = road[(i + n - 1) % n], here = road[i], right = road[(i + 1) % n];
  next[i] = 184 >> (left << 2 | here << 1 | right) & 1;
}
KERNEL echo(const float* in, const float* taps, float* out) {
  __shared__ float s[256 + 64], weights[64];
  INDEX;
  s[threadIdx.x] = in[i];
  if (threadIdx.x < 64) s[256 + threadIdx.x] = in[i + 256], weights[threadIdx.x] = taps[threadIdx.x];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 64; k++) sum += weights[k] * s[threadIdx.x + k];
  out[i] = sum;
}
KERNEL lennard_jones(const float4* atoms, const int* near, float* energy, int n, int each) {
  INDEX;
  float4 me = atoms[i];
  float sum = 0;
  for (int k = 0; k < each; k++) {
    float4 other = atoms[near[k * n + i]];
    float dx = me.x - other.x, dy = me.y - other.y, dz = me.z - other.z, r2 = dx * dx + dy * dy + dz * dz + 0.01f;
    if (r2 < 0.5f) {
      float r6 = 1 / (r2 * r2 * r2);
      sum += 4 * r6 * (r6 - 1);
    }
  }
  energy[i] = sum;
}
KERNEL in_degrees(const int* targets, int* degrees, int n) {
  INDEX;
  if (i < n) atomicAdd(degrees + targets[i], 1);
}
KERNEL spread_labels(const int* starts, const int* edges, int* labels, int* changed) {
  INDEX;
  int least = labels[i];
  for (int e = starts[i]; e < starts[i + 1]; e++) least = min(least, labels[edges[e]]);
  if (least < labels[i]) atomicMin(&labels[i], least), *changed = 1;
}
KERNEL bucket_of(const float* in, const int* limits, int* out, int n) {
  INDEX;
  int low = 0, high = n - 1, v = in[i] * limits[n - 1];
  while (low < high) {
    int middle = (low + high) / 2;
    if (limits[middle] <= v) low = middle + 1;
    else high = middle;
  }
  out[i] = low;
}
KERNEL word_gradients(const int* words, const float* above, float* table, int width) {
  for (int j = threadIdx.x; j < width; j += blockDim.x) atomicAdd(&table[words[blockIdx.x] * width + j], above[blockIdx.x * width + j]);
}
KERNEL weight_gradients(const float* in, const float* above, float* out, int batch, int n) {
  PLACE;
  for (int s = 0; s < batch; s++) out[y * n + x] += above[s * n + y] * in[s * n + x];
}
KERNEL positions(float* out, int width) {
  INDEX;
  int place = i / width, k = i % width;
  float angle = place / powf(10000, (k - k % 2) / (float)width);
  out[i] = k % 2 ? cosf(angle) : sinf(angle);
}
KERNEL best_three(const float* scores, float* out, int n) {
  INDEX;
  float best[3] = {};
  for (int j = 0; j < n; j++) {
    float v = scores[j * gridDim.x * blockDim.x + i];
    for (int k = 0; k < 3; k++)
      if (v > best[k]) {
        float held = best[k];
        best[k] = v, v = held;
      }
  }
  for (int k = 0; k < 3; k++) out[3 * i + k] = best[k];
}
KERNEL birthdays(int* hits, int people, int trials) {
  INDEX;
  unsigned state = i * 2654435761u + 1;
  int found = 0;
  for (int t = 0; t < trials; t++) {
    unsigned seen[12] = {};
    bool twice = false;
    for (int p = 0; p < people; p++) {
      state ^= state << 13, state ^= state >> 17, state ^= state << 5;
      int day = state % 365;
      twice |= seen[day / 32] >> day % 32 & 1;
      seen[day / 32] |= 1u << day % 32;
    }
    found += twice;
  }
  atomicAdd(hits, found);
}
KERNEL factor_counts(int* out, int first) {
  INDEX;
  unsigned n = first + i, count = 0;
  for (unsigned d = 2; d * d <= n; d++)
    while (n % d == 0) n /= d, count++;
  out[i] = count + (n > 1);
}
KERNEL palindromes(int* count) {
  INDEX;
  int reversed = 0;
  for (int v = i; v > 0; v /= 10) reversed = reversed * 10 + v % 10;
  if (reversed == i) atomicAdd(count, 1);
}
KERNEL digests(const unsigned* in, unsigned* out, int rounds) {
  INDEX;
  unsigned a = in[i], b = 0xefcdab89, c = 0x98badcfe, d = 0x10325476, e = i;
  for (int r = 0; r < rounds; r++) {
    unsigned next = (a << 5 | a >> 27) + ((b & c) | (~b & d)) + e + 0x5a827999 + r;
    e = d, d = c, c = b << 30 | b >> 2, b = a, a = next;
  }
  out[i] = a + b + c + d + e;
}
KERNEL epidemics(double* peak, int days) {
  INDEX;
  double s = 0.999, sick = 0.001, rate = 0.2 + i * 1e-5, most = 0;
  for (int t = 0; t < days * 10; t++) {
    double caught = 0.1 * rate * s * sick / (s + sick);
    s -= caught, sick += caught - 0.01 * sick;
    if (sick > most) most = sick;
  }
  peak[i] = most;
}
KERNEL kepler(const float* mean, float* out, float eccentricity) {
  INDEX;
  float m = 6.2831853f * mean[i], e = m, change = 1;
  for (int k = 0; k < 50 && fabsf(change) > 1e-5f; k++) e -= change = (e - eccentricity * sinf(e) - m) / (1 - eccentricity * cosf(e));
  out[i] = e;
}
KERNEL cast_rays(const byte* walls, float* depth, int n) {
  PLACE;
  float u = n / 2 + (x - 512) * 0.5f, v = n / 2 + (y - 512) * 0.5f, du = __cosf(x * 0.01f), dv = __sinf(x * 0.01f), far = 0;
  while (far < 200 && walls[(int)v * n + (int)u]) u += du, v += dv, far++;
  depth[y * 1024 + x] = far;
}
KERNEL back_substitute(const float* m, float* x, int n) {
  for (int k = n - 1; k >= 0; k--) {
    if (threadIdx.x == k) x[k] /= m[k * n + k] + n;
    __syncthreads();
    if (threadIdx.x < k) x[threadIdx.x] -= m[threadIdx.x * n + k] * x[k];
    __syncthreads();
  }
}
KERNEL count_inversions(const int* in, int* out) {
  __shared__ int s[256];
  INDEX;
  s[threadIdx.x] = in[i];
  __syncthreads();
  int count = 0;
  for (int j = threadIdx.x + 1; j < blockDim.x; j++)
    if (s[j] < s[threadIdx.x]) count++;
  out[i] = count;
}
KERNEL add_small(const int* a, const int* b, int* c, int n) {
  INDEX;
  if (i < n) c[i] = a[i] + b[i];
}
