// The first trial of the finished model. It showed faults that were then mended, so these are practice now.
#define GID (blockIdx.x * blockDim.x + threadIdx.x)
#define X (blockIdx.x * blockDim.x + threadIdx.x)
#define Y (blockIdx.y * blockDim.y + threadIdx.y)

__constant__ float mask[25];

// Each of 16 x 16 threads has M x N sums, 16 rows or columns apart.
template <int M, int N>
__device__ void spread_sums(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c, int n) {
  __shared__ float left[16][16 * M + 1], right[16][16 * N];
  const int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * 16 * M + ty, col = blockIdx.x * 16 * N + tx;
  float acc[M][N] = {};
  for (int tile = 0; tile < n / 16; ++tile) {
#pragma unroll
    for (int i = 0; i < M; ++i) left[tx][ty + 16 * i] = a[(row + 16 * i) * n + tile * 16 + tx];
#pragma unroll
    for (int j = 0; j < N; ++j) right[ty][tx + 16 * j] = b[(tile * 16 + ty) * n + col + 16 * j];
    __syncthreads();
    for (int k = 0; k < 16; ++k) {
#pragma unroll
      for (int i = 0; i < M; ++i)
#pragma unroll
        for (int j = 0; j < N; ++j) acc[i][j] += left[k][ty + 16 * i] * right[k][tx + 16 * j];
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < M; ++i)
#pragma unroll
    for (int j = 0; j < N; ++j) c[(row + 16 * i) * n + col + 16 * j] = acc[i][j];
}

#define PRODUCT(name) __global__ void name(const float* a, const float* b, float* c, int n)

extern "C" {

PRODUCT(product_plain) {
  int row = Y, col = X;
  if (row < n && col < n) {
    float dot = 0.0f;
    for (int i = 0; i < n; ++i) dot += a[row * n + i] * b[i * n + col];
    c[row * n + col] = dot;
  }
}

PRODUCT(product_1x1) { spread_sums<1, 1>(a, b, c, n); }
PRODUCT(product_1x4) { spread_sums<1, 4>(a, b, c, n); }
PRODUCT(product_2x2) { spread_sums<2, 2>(a, b, c, n); }
PRODUCT(product_4x4) { spread_sums<4, 4>(a, b, c, n); }
PRODUCT(product_8x8) { spread_sums<8, 8>(a, b, c, n); }
PRODUCT(product_8x16) { spread_sums<8, 16>(a, b, c, n); }
PRODUCT(product_16x16) { spread_sums<16, 16>(a, b, c, n); }

// Fetches the next tiles into registers while it works on these.
PRODUCT(product_prefetched) {
  __shared__ float4 left[2][16][16], right[2][16][16];
  int tx = threadIdx.x, ty = threadIdx.y, t = ty * 16 + tx;
  const float4* from_a = (const float4*)(a + (blockIdx.y * 64 + t / 4) * n) + t % 4;
  const float4* from_b = (const float4*)(b + ty * n + blockIdx.x * 64) + tx;
  float4 p = *from_a, q = *from_b, acc[4] = {};
  for (int tile = 0; tile < n / 16; tile++) {
    float* turned = (float*)left[tile & 1] + t % 4 * 256 + t / 4;
    turned[0] = p.x, turned[64] = p.y, turned[128] = p.z, turned[192] = p.w;
    right[tile & 1][ty][tx] = q;
    __syncthreads();
    if (tile + 1 < n / 16) p = from_a[(tile + 1) * 4], q = from_b[(tile + 1) * 4 * n];
#pragma unroll
    for (int k = 0; k < 16; k++) {
      float4 u = left[tile & 1][k][ty], v = right[tile & 1][k][tx];
      float each[4] = {u.x, u.y, u.z, u.w};
      for (int i = 0; i < 4; i++)
        acc[i].x += each[i] * v.x, acc[i].y += each[i] * v.y, acc[i].z += each[i] * v.z, acc[i].w += each[i] * v.w;
    }
  }
  for (int i = 0; i < 4; i++) ((float4*)(c + (blockIdx.y * 64 + ty * 4 + i) * n + blockIdx.x * 64))[tx] = acc[i];
}

__global__ void blend_images(const uchar4* a, const uchar4* b, uchar4* out, float t, int n) {
  int i = GID;
  if (i >= n) return;
  uchar4 p = a[i], q = b[i];
  out[i] = make_uchar4(p.x + t * (q.x - p.x), p.y + t * (q.y - p.y), p.z + t * (q.z - p.z), 255);
}

__global__ void add_bias(float* data, const float* bias, int rows, int cols) {
  for (int i = GID; i < rows * cols; i += blockDim.x * gridDim.x) {
    float v = data[i] + bias[i % cols];
    data[i] = v > 0 ? v : 0.01f * v;
  }
}

__global__ void mirror(int* data, int n) {
  int i = GID;
  if (i < n / 2) {
    int held = data[i];
    data[i] = data[n - 1 - i];
    data[n - 1 - i] = held;
  }
}

__global__ void to_polar(const float2* in, float* radius, float* angle) {
  float2 p = in[GID];
  radius[GID] = hypotf(p.x, p.y);
  angle[GID] = atan2f(p.y, p.x);
}

__global__ void haversine(const double* lat, const double* lon, double* out) {
  int i = GID;
  double a = sin((lat[i] - 0.9) / 2), b = sin((lon[i] - 0.2) / 2);
  out[i] = 12742 * asin(sqrt(a * a + cos(lat[i]) * 0.6216 * b * b));
}

__global__ void channels_last(const float* in, float* out, int channels, int pixels) {
  int i = GID;
  out[i] = in[i % channels * pixels + i / channels];
}

__global__ void mask_direct(const float* in, float* out, int w, int h) {
  int x = X, y = Y;
  float sum = 0;
  for (int r = 0; r < 5; r++)
    for (int c = 0; c < 5; c++) {
      int v = y + r - 2, u = x + c - 2;
      if (v >= 0 && v < h && u >= 0 && u < w) sum += mask[r * 5 + c] * in[v * w + u];
    }
  out[y * w + x] = sum;
}

__global__ void mask_shared(const float* in, float* out, int w, int h) {
  __shared__ float tile[32][32];
  int x = blockIdx.x * 28 + threadIdx.x - 2, y = blockIdx.y * 28 + threadIdx.y - 2;
  bool inside = x >= 0 && x < w && y >= 0 && y < h;
  tile[threadIdx.y][threadIdx.x] = inside ? in[y * w + x] : 0.0f;
  __syncthreads();
  int u = threadIdx.x - 2, v = threadIdx.y - 2;
  if (inside && u >= 0 && u < 28 && v >= 0 && v < 28) {
    float sum = 0;
    for (int r = 0; r < 5; r++)
      for (int c = 0; c < 5; c++) sum += mask[r * 5 + c] * tile[v + r][u + c];
    out[y * w + x] = sum;
  }
}

__global__ void erode(const unsigned char* in, unsigned char* out, int n, int r) {
  int x = X, y = Y;
  if (x < r || y < r || x >= n - r || y >= n - r) return;
  unsigned char least = 255;
  for (int j = -r; j <= r; j++)
    for (int i = -r; i <= r; i++) least = min(least, in[(y + j) * n + x + i]);
  out[y * n + x] = least;
}

__global__ void react(const float* u, const float* v, float* u2, float* v2, int n) {
  int x = X, y = Y, i = y * n + x;
  int l = y * n + (x + n - 1) % n, r = y * n + (x + 1) % n, up = (y + n - 1) % n * n + x, down = (y + 1) % n * n + x;
  float meet = u[i] * v[i] * v[i];
  u2[i] = u[i] + 0.16f * (u[l] + u[r] + u[up] + u[down] - 4 * u[i]) - meet + 0.035f * (1 - u[i]);
  v2[i] = v[i] + 0.08f * (v[l] + v[r] + v[up] + v[down] - 4 * v[i]) + meet - 0.1f * v[i];
}

__global__ void match_patch(const float* image, const float* patch, float* score, int n) {
  __shared__ float s[16][16];
  s[threadIdx.y][threadIdx.x] = patch[threadIdx.y * 16 + threadIdx.x];
  __syncthreads();
  float sum = 0;
  for (int j = 0; j < 16; j++)
    for (int i = 0; i < 16; i++) sum += fabsf(image[(Y + j) * (n + 16) + X + i] - s[j][i]);
  score[Y * n + X] = sum;
}

__global__ void norm_atomics(const float* in, float* total, int n) {
  __shared__ float partial;
  if (threadIdx.x == 0) partial = 0;
  __syncthreads();
  if (GID < n) atomicAdd(&partial, in[GID] * in[GID]);
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(total, partial);
}

__global__ void norm_tree(const float* in, float* total, int n) {
  __shared__ float s[128];
  int t = threadIdx.x;
  s[t] = GID < n ? in[GID] * in[GID] : 0;
  __syncthreads();
  for (int half = 64; half > 0; half /= 2) {
    if (t < half) s[t] += s[t + half];
    __syncthreads();
  }
  if (t == 0) atomicAdd(total, s[0]);
}

__global__ void norm_coarse(const float* in, float* total, int n) {
  float sum = 0;
  for (int k = 0; k < 16; k++) {
    int i = (blockIdx.x * 16 + k) * blockDim.x + threadIdx.x;
    if (i < n) sum += in[i] * in[i];
  }
  for (int d = 16; d; d /= 2) sum += __shfl_down_sync(~0u, sum, d);
  if ((threadIdx.x & 31) == 0) atomicAdd(total, sum);
}

__global__ void column_statistics(const float* in, float* mean, float* spread, int rows, int cols) {
  int c = GID;
  float m = 0, s = 0;
  for (int r = 0; r < rows; r++) {
    float v = in[r * cols + c], d = v - m;
    m += d / (r + 1);
    s += d * (v - m);
  }
  mean[c] = m, spread[c] = s / rows;
}

__global__ void log_softmax(const float* in, float* out, int n) {
  __shared__ float s[256];
  const float* row = in + blockIdx.x * n;
  int t = threadIdx.x;
  float most = -1e30f, sum = 0;
  for (int i = t; i < n; i += 256) most = fmaxf(most, row[i]);
  s[t] = most;
  for (int d = 128; d > 0; d >>= 1) {
    __syncthreads();
    if (t < d) s[t] = fmaxf(s[t], s[t + d]);
  }
  __syncthreads();
  most = s[0];
  for (int i = t; i < n; i += 256) sum += expf(row[i] - most);
  __syncthreads();
  s[t] = sum;
  for (int d = 128; d > 0; d >>= 1) {
    __syncthreads();
    if (t < d) s[t] += s[t + d];
  }
  __syncthreads();
  for (int i = t; i < n; i += 256) out[blockIdx.x * n + i] = row[i] - most - logf(s[0]);
}

__global__ void running_rows(const float* in, float* out, int n) {
  float sum = 0;
  for (int x = 0; x < n; x++) out[GID * n + x] = sum += in[GID * n + x];
}

__global__ void running_columns(const float* in, float* out, int n) {
  float sum = 0;
  for (int y = 0; y < n; y++) out[y * n + GID] = sum += in[y * n + GID];
}

__global__ void scan_by_shuffles(const int* in, int* out) {
  __shared__ int totals[32];
  int lane = threadIdx.x & 31, warp = threadIdx.x >> 5, v = in[GID];
  for (int d = 1; d < 32; d <<= 1) {
    int other = __shfl_up_sync(~0u, v, d);
    if (lane >= d) v += other;
  }
  if (lane == 31) totals[warp] = v;
  __syncthreads();
  if (warp == 0) {
    int w = totals[lane];
    for (int d = 1; d < 32; d <<= 1) {
      int other = __shfl_up_sync(~0u, w, d);
      if (lane >= d) w += other;
    }
    totals[lane] = w;
  }
  __syncthreads();
  out[GID] = v + (warp ? totals[warp - 1] : 0);
}

__global__ void colours_global(const uchar4* in, unsigned* bins) {
  uchar4 p = in[GID];
  atomicAdd(&bins[p.x], 1), atomicAdd(&bins[256 + p.y], 1), atomicAdd(&bins[512 + p.z], 1);
}

__global__ void colours_shared(const uchar4* in, unsigned* bins, int n) {
  __shared__ unsigned s[768];
  for (int i = threadIdx.x; i < 768; i += blockDim.x) s[i] = 0;
  __syncthreads();
  for (int i = GID; i < n; i += gridDim.x * blockDim.x) {
    uchar4 p = in[i];
    atomicAdd(&s[p.x], 1), atomicAdd(&s[256 + p.y], 1), atomicAdd(&s[512 + p.z], 1);
  }
  __syncthreads();
  for (int i = threadIdx.x; i < 768; i += blockDim.x) atomicAdd(&bins[i], s[i]);
}

__global__ void commonest_digit(const unsigned* in, int* out) {
  int seen[10] = {0}, best = 0;
  for (unsigned v = in[GID]; v; v /= 10) seen[v % 10]++;
  for (int d = 1; d < 10; d++)
    if (seen[d] > seen[best]) best = d;
  out[GID] = best;
}

__global__ void dense_layer(const float* in, const float* w, float* out, int width) {
  float hidden[32];
  for (int h = 0; h < width; h++) {
    float sum = 0;
    for (int k = 0; k < 8; k++) sum += in[GID * 8 + k] * w[h * 8 + k];
    hidden[h] = tanhf(sum);
  }
  for (int o = 0; o < 4; o++) {
    float sum = 0;
    for (int h = 0; h < width; h++) sum += hidden[h] * w[256 + o * 32 + h];
    out[GID * 4 + o] = sum;
  }
}

__global__ void bitonic_step(float* data, int j, int k) {
  unsigned i = GID, other = i ^ j;
  if (other > i && (data[i] > data[other]) == ((i & k) == 0)) {
    float held = data[i];
    data[i] = data[other], data[other] = held;
  }
}

__global__ void coordinates_product(const int* row, const int* col, const float* value, const float* x, float* y) {
  int i = GID;
  atomicAdd(&y[row[i]], value[i] * x[col[i]]);
}

__global__ void page_rank(const int* starts, const int* from, const float* rank, const int* degree, float* next, int n) {
  int v = GID;
  if (v >= n) return;
  float sum = 0;
  for (int e = starts[v]; e < starts[v + 1]; e++) sum += rank[from[e]] / (degree[from[e]] + 1);
  next[v] = 0.15f / n + 0.85f * sum;
}

__global__ void decide(const float* features, const int* which, const float* limit, int* votes, int trees) {
  int sum = 0;
  for (int t = 0; t < trees; t++) {
    int node = 1;
    while (node < 256) node = 2 * node + (features[GID * 16 + which[t * 256 + node]] > limit[t * 256 + node]);
    sum += node & 1;
  }
  votes[GID] = sum;
}

__global__ void pair_forces(const float* x, const float* y, const float* z, float* energy, int n) {
  int i = GID;
  float total = 0;
  for (int j = 0; j < n; j++) {
    float dx = x[i] - x[j], dy = y[i] - y[j], dz = z[i] - z[j], r2 = dx * dx + dy * dy + dz * dz;
    if (j != i && r2 < 0.04f) {
      float r6 = 1e-6f / (r2 * r2 * r2);
      total += 4 * r6 * (r6 - 1);
    }
  }
  energy[i] = total;
}

__global__ void lorenz(float* state, int n, int steps) {
  int i = GID;
  float x = state[i], y = state[n + i], z = state[2 * n + i];
  for (int s = 0; s < steps; s++) {
    float mx = x + 0.005f * 10 * (y - x), my = y + 0.005f * (x * (28 - z) - y), mz = z + 0.005f * (x * y - 2.667f * z);
    x += 0.01f * 10 * (my - mx), y += 0.01f * (mx * (28 - mz) - my), z += 0.01f * (mx * my - 2.667f * mz);
  }
  state[i] = x, state[n + i] = y, state[2 * n + i] = z;
}

__global__ void newton_basins(int* out, int n) {
  float x = 4.0f * X / n - 2.001f, y = 4.0f * Y / n - 2.001f;
  int steps = 0;
  while (steps < 50) {
    float a = x * x - y * y, b = 2 * x * y, d = 3 * (a * a + b * b);
    float nx = 2 * x / 3 + a / d, ny = 2 * y / 3 - b / d;
    if (fabsf(nx - x) + fabsf(ny - y) < 1e-4f) break;
    x = nx, y = ny, steps++;
  }
  out[Y * n + X] = steps;
}

__global__ void encipher(uint2* data, unsigned key) {
  uint2 v = data[GID];
  unsigned sum = 0;
  for (int round = 0; round < 32; round++) {
    sum += 0x9e3779b9;
    v.x += ((v.y << 4) + key) ^ (v.y + sum) ^ ((v.y >> 5) + 7 * key);
    v.y += ((v.x << 4) + 3 * key) ^ (v.x + sum) ^ ((v.x >> 5) + 5 * key);
  }
  data[GID] = v;
}

__global__ void checksum(const unsigned char* data, const unsigned* table, unsigned* out, int length) {
  __shared__ unsigned t[256];
  t[threadIdx.x] = table[threadIdx.x];
  __syncthreads();
  unsigned crc = ~0u;
  for (int i = 0; i < length; i++) crc = t[(crc ^ data[GID * length + i]) & 255] ^ (crc >> 8);
  out[GID] = ~crc;
}

__global__ void binomial_tree(const float* spot, float* out, int steps) {
  __shared__ float value[257];
  int t = threadIdx.x;
  value[t] = fmaxf(100 * spot[blockIdx.x] * expf(0.02f * (2 * t - steps)) - 50, 0);
  for (int level = steps; level > 0; level--) {
    __syncthreads();
    float next = t < level ? 0.499f * value[t] + 0.5f * value[t + 1] : 0;
    __syncthreads();
    value[t] = next;
  }
  if (t == 0) out[blockIdx.x] = value[0];
}

__global__ void eliminate(float* m, const float* column, int n, int p) {
  int r = Y, c = X;
  if (r > p && c >= p) m[r * n + c] -= column[r] / column[p] * m[p * n + c];
}

__global__ void attention_scores(const float* q, const float* k, float* out, int n) {
  __shared__ float tq[16][64], tk[16][65];
  for (int d = threadIdx.x; d < 64; d += 16) {
    tq[threadIdx.y][d] = q[Y * 64 + d];
    tk[threadIdx.y][d] = k[(blockIdx.x * 16 + threadIdx.y) * 64 + d];
  }
  __syncthreads();
  float sum = 0;
  for (int d = 0; d < 64; d++) sum += tq[threadIdx.y][d] * tk[threadIdx.x][d];
  out[Y * n + X] = X <= Y ? sum * 0.125f : -1e30f;
}

__global__ void back_project(const float* rays, const float2* directions, float* image, int n, int angles) {
  float x = X - n / 2.0f, y = Y - n / 2.0f, sum = 0;
  for (int a = 0; a < angles; a++) {
    int at = x * directions[a].x + y * directions[a].y + n;
    sum += rays[a * (2 * n + 1) + at];
  }
  image[Y * n + X] = sum;
}
}
