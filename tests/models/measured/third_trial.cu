// The third trial of the model. It showed faults that were then mended, so these are practice now.
#define GID (blockIdx.x * blockDim.x + threadIdx.x)
#define X (blockIdx.x * blockDim.x + threadIdx.x)
#define Y (blockIdx.y * blockDim.y + threadIdx.y)

__constant__ float filter[9];

// 256 threads compute a square of 16 * T, and each of them T x T of it, from tiles that are 8 or 16 deep.
template <int T, int DEEP>
__device__ void squares(const float* a, const float* b, float* c, int n) {
  __shared__ float as[DEEP][16 * T + 4], bs[DEEP][16 * T];
  int t = threadIdx.x, tx = t % 16, ty = t / 16, row0 = blockIdx.y * 16 * T, col0 = blockIdx.x * 16 * T;
  float r[T * T] = {};
  for (int base = 0; base < n; base += DEEP) {
#pragma unroll
    for (int part = 0; part < T * DEEP / 16; part++) {
      int e = part * 256 + t;
      as[e % DEEP][e / DEEP] = a[(row0 + e / DEEP) * n + base + e % DEEP];
      bs[e / (16 * T)][e % (16 * T)] = b[(base + e / (16 * T)) * n + col0 + e % (16 * T)];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < DEEP; k++)
#pragma unroll
      for (int i = 0; i < T; i++)
#pragma unroll
        for (int j = 0; j < T; j++) r[i * T + j] += as[k][ty * T + i] * bs[k][j * 16 + tx];
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < T * T; i++) c[(row0 + ty * T + i / T) * n + col0 + i % T * 16 + tx] = r[i];
}

#define PRODUCT(name) __global__ void name(const float* a, const float* b, float* c, int n)

extern "C" {

PRODUCT(mm_by_rows) {
  int row = X, col = Y;
  float v = 0;
  for (int k = 0; k < n; k++) v += a[row * n + k] * b[k * n + col];
  c[row * n + col] = v;
}

PRODUCT(mm_1) { squares<1, 16>(a, b, c, n); }
PRODUCT(mm_2) { squares<2, 16>(a, b, c, n); }
PRODUCT(mm_4) { squares<4, 8>(a, b, c, n); }
PRODUCT(mm_8) { squares<8, 8>(a, b, c, n); }
PRODUCT(mm_16) { squares<16, 8>(a, b, c, n); }

__global__ void invert(unsigned char* p, int n) {
  if (GID < n) p[GID] = 255 - p[GID];
}

__global__ void invert_words(unsigned* p, int n) {
  if (GID < n) p[GID] = ~p[GID];
}

__global__ void momentum(float* w, float* v, const float* g, int n) {
  for (int i = GID; i < n; i += gridDim.x * blockDim.x) {
    v[i] = 0.9f * v[i] - 0.01f * g[i];
    w[i] += v[i];
  }
}

__global__ void swish_gate(const float2* in, float* out) {
  float2 v = in[GID];
  out[GID] = v.x / (1 + __expf(-v.x)) * v.y;
}

__global__ void unit_vectors(float3* v) {
  float3 p = v[GID];
  float length = sqrtf(p.x * p.x + p.y * p.y + p.z * p.z) + 1e-9f;
  v[GID] = make_float3(p.x / length, p.y / length, p.z / length);
}

__global__ void interleave(const int* a, const int* b, int* out) { out[2 * GID] = a[GID], out[2 * GID + 1] = b[GID]; }

__global__ void quadratics(const double* b, const double* c, double* root) {
  double d = 9 * b[GID] * b[GID] - 4 * c[GID];
  root[GID] = d < 0 ? 0 : (sqrt(d) - 3 * b[GID]) / 2;
}

__global__ void symmetrise(const float* in, float* out, int n) { out[Y * n + X] = (in[Y * n + X] + in[X * n + Y]) / 2; }

__global__ void sharpen(const float* in, float* out, int n) {
  int x = X, y = Y;
  float sum = 0;
  for (int j = 0; j < 3; j++)
    for (int i = 0; i < 3; i++) sum += filter[3 * j + i] * in[min(max(y + j - 1, 0), n - 1) * n + min(max(x + i - 1, 0), n - 1)];
  out[y * n + x] = sum;
}

__global__ void patterns(const unsigned char* in, unsigned char* out, int n) {
  int x = X, y = Y, code = 0;
  if (x == 0 || y == 0 || x == n - 1 || y == n - 1) return;
  for (int k = 0; k < 9; k++)
    if (k != 4) code = 2 * code + (in[(y + k / 3 - 1) * n + x + k % 3 - 1] > in[y * n + x]);
  out[y * n + x] = code;
}

__global__ void swirl(const float* in, float* out, int n) {
  float x = X - n / 2.0f, y = Y - n / 2.0f, angle = sqrtf(x * x + y * y) / 400;
  int u = n / 2 + x * cosf(angle) + y * sinf(angle), v = n / 2 + y * cosf(angle) - x * sinf(angle);
  out[Y * n + X] = in[min(max(v, 0), n - 1) * n + min(max(u, 0), n - 1)];
}

__global__ void electric_step(float* ex, float* ey, const float* hz, int n) {
  int x = X, y = Y, i = y * n + x;
  if (y > 0) ey[i] -= 0.5f * (hz[i] - hz[i - n]);
  if (x > 0) ex[i] -= 0.5f * (hz[i] - hz[i - 1]);
}

__global__ void diffuse_often(const float* in, float* out, int steps) {
  __shared__ float s[2][512];
  int t = threadIdx.x;
  s[0][t] = in[GID];
  for (int k = 0; k < steps; k++) {
    __syncthreads();
    s[(k + 1) % 2][t] = (s[k % 2][max(t - 1, 0)] + s[k % 2][t] + s[k % 2][min(t + 1, 511)]) * 0.333f;
  }
  out[GID] = s[steps % 2][t];
}

__global__ void correlate(const float* a, const float* b, float* out, int n) {
  int lag = GID;
  float sum = 0;
  for (int i = 0; i < n; i++) sum += a[i] * b[i + lag];
  out[lag] = sum;
}

__global__ void disparity(const unsigned char* left, const unsigned char* right, unsigned char* out, int w) {
  int at = Y * (w + 64) + X, best = 1 << 30, found = 0;
  for (int d = 0; d < 32; d++) {
    int cost = 0;
    for (int i = 0; i < 7; i++) cost += abs(left[at + i] - right[at + d + i]);
    if (cost < best) best = cost, found = d;
  }
  out[Y * w + X] = found;
}

__global__ void error_atomic(const float* a, const float* b, float* total) {
  float d = a[GID] - b[GID];
  atomicAdd(total, d * d);
}

__global__ void error_tree(const float* a, const float* b, float* totals) {
  __shared__ float s[256];
  float d = a[GID] - b[GID];
  s[threadIdx.x] = d * d;
  __syncthreads();
  for (unsigned width = blockDim.x >> 1; width; width >>= 1) {
    if (threadIdx.x < width) s[threadIdx.x] += s[threadIdx.x + width];
    __syncthreads();
  }
  if (threadIdx.x == 0) totals[blockIdx.x] = s[0];
}

__global__ void error_strided(const float* a, const float* b, float* total, int n) {
  float sum = 0;
  for (int i = GID; i < n; i += gridDim.x * blockDim.x) sum += (a[i] - b[i]) * (a[i] - b[i]);
  for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(~0u, sum, d);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

__global__ void best_class(const float* scores, int* out, int classes) {
  int i = GID, best = 0;
  for (int c = 1; c < classes; c++)
    if (scores[i * classes + c] > scores[i * classes + best]) best = c;
  out[i] = best;
}

__global__ void rms_rows(const float* in, const float* gain, float* out, int n) {
  int row = GID / 32, lane = threadIdx.x % 32;
  float sum = 0;
  for (int i = lane; i < n; i += 32) sum += in[row * n + i] * in[row * n + i];
  for (int d = 16; d; d /= 2) sum += __shfl_xor_sync(~0u, sum, d);
  float scale = rsqrtf(sum / n);
  for (int i = lane; i < n; i += 32) out[row * n + i] = in[row * n + i] * scale * gain[i];
}

__global__ void add_offsets(int* data, const int* offsets) { data[GID] += offsets[blockIdx.x]; }

__global__ void scan_step(const float* in, float* out, int gap) {
  int i = GID;
  out[i] = i >= gap ? in[i] + in[i - gap] : in[i];
}

__global__ void confusion(const int* truth, const int* guess, int* table) { atomicAdd(&table[truth[GID] * 100 + guess[GID]], 1); }

__global__ void fill_buckets(const int* keys, int* sizes, int* buckets) {
  int key = keys[GID], place = atomicAdd(&sizes[key], 1);
  if (place < 64) buckets[key * 64 + place] = GID;
}

__global__ void run_starts(const unsigned char* in, int* flags) {
  int i = GID;
  flags[i] = i == 0 || in[i] != in[i - 1];
}

__global__ void anagram_scores(const unsigned char* words, int* out, int length) {
  int letters[26];
  for (int i = 0; i < 26; i++) letters[i] = 0;
  for (int i = 0; i < length; i++) letters[words[GID * length + i]]++;
  int score = 0;
  for (int i = 0; i < 26; i++) score += letters[i] * letters[i];
  out[GID] = score;
}

__global__ void pascal_row(unsigned* out, int n) {
  unsigned row[40];
  row[0] = GID;
  for (int i = 1; i < n; i++) {
    row[i] = 0;
    for (int j = i; j > 0; j--) row[j] += row[j - 1];
  }
  out[GID] = row[n / 2];
}

__global__ void interpolate(const float* table, const float* in, float* out, int size) {
  float at = in[GID] * (size - 2);
  int i = at;
  out[GID] = table[i] + (at - i) * (table[i + 1] - table[i]);
}

__global__ void neighbour_means(const int* starts, const int* edges, const float* features, float* out) {
  int v = GID / 32, f = threadIdx.x % 32;
  float sum = 0;
  for (int e = starts[v]; e < starts[v + 1]; e++) sum += features[edges[e] * 32 + f];
  out[GID] = sum / max(starts[v + 1] - starts[v], 1);
}

__global__ void in_polygon(const float2* p, const float2* corners, int* out, int n) {
  float2 me = p[GID];
  int inside = 0;
  for (int i = 0, j = n - 1; i < n; j = i++) {
    float2 u = corners[i], v = corners[j];
    if ((u.y > me.y) != (v.y > me.y) && me.x < (v.x - u.x) * (me.y - u.y) / (v.y - u.y) + u.x) inside ^= 1;
  }
  out[GID] = inside;
}

__global__ void density(const float* samples, float* out, int n) {
  __shared__ float s[256];
  float x = GID / 65536.0f, sum = 0;
  for (int start = 0; start < n; start += 256) {
    __syncthreads();
    s[threadIdx.x] = samples[start + threadIdx.x];
    __syncthreads();
    for (int i = 0; i < 256; i++) sum += expf(-50 * (x - s[i]) * (x - s[i]));
  }
  out[GID] = sum / n;
}

__global__ void logistic_map(double* out, int steps) {
  double r = 3 + GID / 1048576.0, x = 0.5;
  for (int i = 0; i < steps; i++) x = r * x * (1 - x);
  out[GID] = x;
}

__global__ void mix_bits(const unsigned* in, unsigned* out, int rounds) {
  unsigned a = in[GID], b = 0x9e3779b9, c = GID, d = 7;
  for (int i = 0; i < rounds; i++) {
    a += b, d ^= a, d = d << 16 | d >> 16;
    c += d, b ^= c, b = b << 12 | b >> 20;
  }
  out[GID] = a ^ b ^ c ^ d;
}

__global__ void divisor_sums(int* out) {
  int n = GID + 1, sum = 0;
  for (int d = 1; d * d < n; d++)
    if (n % d == 0) sum += d + n / d;
  out[GID] = sum;
}

__global__ void discount(const float* rewards, float* out, int games, int turns) {
  int g = GID;
  float value = 0;
  for (int t = turns - 1; t >= 0; t--) out[t * games + g] = value = rewards[t * games + g] + 0.99f * value;
}

__global__ void batched_16(const float* a, const float* b, float* c) {
  __shared__ float sa[16][16], sb[16][16];
  int x = threadIdx.x, y = threadIdx.y, at = blockIdx.x * 256 + y * 16 + x;
  sa[y][x] = a[at], sb[y][x] = b[at];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 16; k++) sum += sa[y][k] * sb[k][x];
  c[at] = sum;
}
}
