// The second trial of the model. It showed a fault that was then mended, so these are practice now.
#define GID (blockIdx.x * blockDim.x + threadIdx.x)
#define X (blockIdx.x * blockDim.x + threadIdx.x)
#define Y (blockIdx.y * blockDim.y + threadIdx.y)

__constant__ float coefficients[16];

struct Body {
  float x, y, z, charge;
};

// A block of 16 x 16 threads computes 16 * R rows and 16 * C columns. Each thread's rows are neighbours.
template <int R, int C>
__device__ void banded_sums(const float* a, const float* b, float* c, int n) {
  __shared__ float sa[16 * R][16], sb[16][16 * C];
  int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * 16 * R, side = blockIdx.x * 16 * C;
  float total[R][C];
#pragma unroll
  for (int i = 0; i < R * C; i++) total[i / C][i % C] = 0;
  for (int k0 = 0; k0 < n; k0 += 16) {
    for (int i = 0; i < R; i++) sa[16 * i + y][x] = a[(top + 16 * i + y) * n + k0 + x];
    for (int j = 0; j < C; j++) sb[y][16 * j + x] = b[(k0 + y) * n + side + 16 * j + x];
    __syncthreads();
#pragma unroll 4
    for (int k = 0; k < 16; k++) {
      float across[C];
#pragma unroll
      for (int j = 0; j < C; j++) across[j] = sb[k][16 * j + x];
#pragma unroll
      for (int i = 0; i < R; i++) {
        float down = sa[y * R + i][k];
#pragma unroll
        for (int j = 0; j < C; j++) total[i][j] = fmaf(down, across[j], total[i][j]);
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < R * C; i++) c[(top + y * R + i / C) * n + side + i % C * 16 + x] = total[i / C][i % C];
}

#define PRODUCT(name) __global__ void name(const float* a, const float* b, float* c, int n)

extern "C" {

PRODUCT(gemm_flat) {
  int i = GID, row = i / n, col = i % n;
  float total = 0;
  for (int k = 0; k < n; k++) total += a[row * n + k] * b[k * n + col];
  c[i] = total;
}

PRODUCT(gemm_1x1) { banded_sums<1, 1>(a, b, c, n); }
PRODUCT(gemm_2x1) { banded_sums<2, 1>(a, b, c, n); }
PRODUCT(gemm_4x2) { banded_sums<4, 2>(a, b, c, n); }
PRODUCT(gemm_4x4) { banded_sums<4, 4>(a, b, c, n); }
PRODUCT(gemm_8x8) { banded_sums<8, 8>(a, b, c, n); }
PRODUCT(gemm_16x16) { banded_sums<16, 16>(a, b, c, n); }

__global__ void clamp_values(float* data, float low, float high, int n) {
  int i = GID;
  if (i < n) {
    if (data[i] < low) data[i] = low;
    else if (data[i] > high) data[i] = high;
  }
}

__global__ void complex_product(const float2* a, const float2* b, float2* c, int n) {
  for (int i = GID; i < n; i += gridDim.x * blockDim.x)
    c[i] = make_float2(a[i].x * b[i].x - a[i].y * b[i].y, a[i].x * b[i].y + a[i].y * b[i].x);
}

__global__ void outer_product(const float* u, const float* v, float* out, int n) { out[Y * n + X] = u[Y] * v[X]; }

__global__ void quantise(const float* in, signed char* out, float scale) {
  out[GID] = max(-127, min(127, (int)rintf(in[GID] * scale)));
}

__global__ void sepia(unsigned char* rgb, int w, int h) {
  int x = X, y = Y;
  if (x >= w || y >= h) return;
  unsigned char* p = rgb + 3 * (y * w + x);
  float r = p[0], g = p[1], b = p[2];
  p[0] = fminf(0.393f * r + 0.769f * g + 0.189f * b, 255);
  p[1] = fminf(0.349f * r + 0.686f * g + 0.168f * b, 255);
  p[2] = fminf(0.272f * r + 0.534f * g + 0.131f * b, 255);
}

__global__ void cross_entropy(const float* p, const int* label, float* loss) {
  int i = GID;
  loss[i] = label[i] ? -logf(p[i] + 1e-7f) : -logf(1 - p[i] + 1e-7f);
}

__global__ void masses_of_structs(const Body* bodies, float* out) { out[GID] = 2 * bodies[GID].charge; }

__global__ void turn_direct(const double* in, double* out, int n) { out[X * n + n - 1 - Y] = in[Y * n + X]; }

__global__ void turn_tiled(const double* in, double* out, int n) {
  __shared__ double tile[16][17];
  tile[threadIdx.y][threadIdx.x] = in[Y * n + X];
  __syncthreads();
  out[(blockIdx.x * 16 + threadIdx.y) * n + n - 1 - (blockIdx.y * 16 + threadIdx.x)] = tile[threadIdx.x][threadIdx.y];
}

__global__ void derivative(const float* in, float* out, int n) {
  int i = GID;
  if (i < 4 || i >= n - 4) return;
  float sum = 0;
  for (int k = 1; k <= 4; k++) sum += coefficients[k] * (in[i + k] - in[i - k]);
  out[i] = sum;
}

__global__ void moving_mean(const float* in, float* out, int width) {
  float sum = 0;
  int i = GID;
  for (int k = 0; k < width; k++) sum += in[i + k];
  out[i] = sum / width;
}

__global__ void median_9(const unsigned char* in, unsigned char* out, int n) {
  int x = X, y = Y;
  if (x < 1 || y < 1 || x > n - 2 || y > n - 2) return;
  int v[9];
  for (int i = 0; i < 9; i++) v[i] = in[(y + i / 3 - 1) * n + x + i % 3 - 1];
  for (int i = 0; i < 5; i++)
    for (int j = i + 1; j < 9; j++)
      if (v[j] < v[i]) {
        int held = v[i];
        v[i] = v[j], v[j] = held;
      }
  out[y * n + x] = v[4];
}

__global__ void stencil_27(const float* in, float* out, int n) {
  int x = X, y = Y, z = blockIdx.z;
  if (!x || !y || !z || x == n - 1 || y == n - 1 || z == n - 1) return;
  float sum = 0;
  for (int k = -1; k < 2; k++)
    for (int j = -1; j < 2; j++)
      for (int i = -1; i < 2; i++) sum += in[((z + k) * n + y + j) * n + x + i];
  out[(z * n + y) * n + x] = sum / 27;
}

__global__ void shrink(const float* in, float* out, int n) {
  float sum = 0;
  for (int j = 0; j < 4; j++)
    for (int i = 0; i < 4; i++) sum += in[(Y * 4 + j) * n + X * 4 + i];
  out[Y * (n / 4) + X] = sum / 16;
}

__global__ void unfold(const float* in, float* out, int n, int k) {
  int i = GID, side = n - k + 1;
  if (i >= side * side) return;
  for (int p = 0; p < k; p++)
    for (int q = 0; q < k; q++) out[(p * k + q) * side * side + i] = in[(i / side + p) * n + i % side + q];
}

__global__ void least_by_pairs(const int* in, int* out) {
  __shared__ int s[1024];
  int t = threadIdx.x;
  s[t] = in[GID];
  for (int gap = 1; gap < blockDim.x; gap *= 2) {
    __syncthreads();
    if (t % (2 * gap) == 0) s[t] = min(s[t], s[t + gap]);
  }
  if (t == 0) out[blockIdx.x] = s[0];
}

__global__ void least_by_halves(const int* in, int* out) {
  __shared__ int s[512];
  int t = threadIdx.x;
  s[t] = min(in[blockIdx.x * 1024 + t], in[blockIdx.x * 1024 + 512 + t]);
  for (int gap = 256; gap >= 1; gap /= 2) {
    __syncthreads();
    if (t < gap) s[t] = min(s[t], s[t + gap]);
  }
  if (t == 0) out[blockIdx.x] = s[0];
}

__global__ void least_by_warps(const int4* in, int* out) {
  int4 a = in[blockIdx.x * 256 + threadIdx.x % 32 + threadIdx.x / 32 * 32];
  int v = min(min(a.x, a.y), min(a.z, a.w));
  for (int d = 16; d; d >>= 1) v = min(v, __shfl_xor_sync(~0u, v, d));
  if (threadIdx.x % 32 == 0) atomicMin(&out[blockIdx.x], v);
}

__global__ void row_products(const double* a, const double* x, double* y, int n) {
  __shared__ double s[128];
  double sum = 0;
  for (int k = threadIdx.x; k < n; k += 128) sum += a[blockIdx.x * n + k] * x[k];
  s[threadIdx.x] = sum;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int i = 1; i < 128; i++) sum += s[i];
    y[blockIdx.x] = sum;
  }
}

__global__ void count_votes(const float* in, int* counts) {
  int above = __popc(__ballot_sync(~0u, in[GID] > 0.25f));
  if (threadIdx.x % 32 == 0) atomicAdd(&counts[blockIdx.x], above);
}

__global__ void deposit(const float* x, const float* y, float* grid, int n) {
  float u = x[GID] * (n - 2), v = y[GID] * (n - 2);
  int i = u, j = v;
  u -= i, v -= j;
  atomicAdd(&grid[j * n + i], (1 - u) * (1 - v)), atomicAdd(&grid[j * n + i + 1], u * (1 - v));
  atomicAdd(&grid[(j + 1) * n + i], (1 - u) * v), atomicAdd(&grid[(j + 1) * n + i + 1], u * v);
}

__global__ void pair_distances(const float2* p, int* bins, int n) {
  __shared__ int mine[128];
  mine[threadIdx.x] = 0;
  __syncthreads();
  float2 me = p[GID];
  for (int j = 0; j < n; j++) {
    float dx = me.x - p[j].x, dy = me.y - p[j].y;
    atomicAdd(&mine[(int)(sqrtf(dx * dx + dy * dy) * 90)], 1);
  }
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], mine[threadIdx.x]);
}

__global__ void split_by_bit(const unsigned* in, unsigned* out, int bit) {
  __shared__ int ones[256];
  int t = threadIdx.x;
  unsigned key = in[GID], one = key >> bit & 1;
  ones[t] = one;
  __syncthreads();
  for (int d = 1; d < 256; d *= 2) {
    int more = 0;
    if (t >= d) more = ones[t - d];
    __syncthreads();
    ones[t] += more;
    __syncthreads();
  }
  out[blockIdx.x * 256 + (one ? 255 - ones[255] + ones[t] : t - ones[t])] = key;
}

__global__ void bubble_rows(const float* in, float* out, int n) {
  float v[16];
  for (int i = 0; i < n; i++) v[i] = in[GID * n + i];
  for (int pass = 1; pass < n; pass++)
    for (int i = 0; i < n - pass; i++)
      if (v[i] > v[i + 1]) {
        float held = v[i];
        v[i] = v[i + 1], v[i + 1] = held;
      }
  for (int i = 0; i < n; i++) out[GID * n + i] = v[i];
}

__global__ void bezier(const float* control, float* out, int points) {
  float b[12], t = GID / 1048576.0f;
  for (int i = 0; i < points; i++) b[i] = control[i];
  for (int level = points - 1; level > 0; level--)
    for (int i = 0; i < level; i++) b[i] += t * (b[i + 1] - b[i]);
  out[GID] = b[0];
}

__global__ void jump_pointers(const int* next, const int* rank, int* next2, int* rank2) {
  int i = GID, j = next[i];
  rank2[i] = rank[i] + rank[j];
  next2[i] = next[j];
}

__global__ void relax_edges(const int* from, const int* to, const int* weight, const int* before, int* after) {
  int e = GID, through = before[from[e]] + weight[e];
  if (through < before[to[e]]) atomicMin(&after[to[e]], through);
}

__global__ void diagonals(const float* bands, const float* x, float* y, int n, int count) {
  int row = GID;
  float sum = 0;
  for (int d = 0; d < count; d++) {
    int col = row + (d - count / 2) * 37;
    if (col >= 0 && col < n) sum += bands[d * n + row] * x[col];
  }
  y[row] = sum;
}

__global__ void knapsack_row(const int* before, int* after, int weight, int value) {
  int room = GID;
  after[room] = room < weight ? before[room] : max(before[room], before[room - weight] + value);
}

__global__ void voronoi(const float2* seeds, int* owner, int n, int count) {
  __shared__ float2 s[256];
  s[threadIdx.y * 16 + threadIdx.x] = seeds[threadIdx.y * 16 + threadIdx.x];
  __syncthreads();
  float x = (float)X / n, y = (float)Y / n, best = 9;
  int which = 0;
  for (int i = 0; i < count; i++) {
    float d = (s[i].x - x) * (s[i].x - x) + (s[i].y - y) * (s[i].y - y);
    if (d < best) best = d, which = i;
  }
  owner[Y * n + X] = which;
}

__global__ void field(const Body* bodies, float3* out, int n) {
  __shared__ Body tile[128];
  Body me = bodies[GID];
  float3 e = {0, 0, 0};
  for (int start = 0; start < n; start += 128) {
    tile[threadIdx.x] = bodies[start + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < 128; j++) {
      float dx = me.x - tile[j].x, dy = me.y - tile[j].y, dz = me.z - tile[j].z;
      float r2 = dx * dx + dy * dy + dz * dz + 1e-4f, s = tile[j].charge / (r2 * sqrtf(r2));
      e.x += s * dx, e.y += s * dy, e.z += s * dz;
    }
    __syncthreads();
  }
  out[GID] = e;
}

__global__ void simpson(float* out, int steps) {
  float h = 1.0f / steps, start = GID * 1e-5f, sum = 0;
  for (int i = 0; i < steps; i++) {
    float x = start + i * h;
    sum += (i % 2 ? 4 : 2) * expf(-x * x) * __cosf(x);
  }
  out[GID] = sum * h / 3;
}

__global__ void random_walk(int* out, int steps) {
  unsigned long long state = GID * 0x9e3779b97f4a7c15ull;
  int x = 0, y = 0;
  for (int i = 0; i < steps; i++) {
    state = state * 6364136223846793005ull + 1442695040888963407ull;
    int way = state >> 62;
    if (way == 0) x++;
    else if (way == 1) x--;
    else if (way == 2) y++;
    else y--;
  }
  out[GID] = x * x + y * y;
}

__global__ void cube_roots(const double* in, double* out) {
  double a = in[GID] + 1, x = a;
  while (fabs(x * x * x - a) > 1e-12) x -= (x * x * x - a) / (3 * x * x);
  out[GID] = x;
}

__global__ void smooth_series(const float* in, float* out, int series, int length) {
  int s = GID;
  float level = in[s];
  for (int t = 0; t < length; t++) {
    level = 0.9f * level + 0.1f * in[t * series + s];
    out[t * series + s] = level;
  }
}

__global__ void walsh(float* data) {
  __shared__ float s[1024];
  int t = threadIdx.x;
  s[t] = data[blockIdx.x * 1024 + t], s[t + 512] = data[blockIdx.x * 1024 + t + 512];
  for (int span = 512; span > 0; span >>= 1) {
    __syncthreads();
    int low = t & (span - 1), i = 2 * (t - low) + low;
    float u = s[i], v = s[i + span];
    s[i] = u + v, s[i + span] = u - v;
  }
  __syncthreads();
  data[blockIdx.x * 1024 + t] = s[t], data[blockIdx.x * 1024 + t + 512] = s[t + 512];
}

__global__ void cosine_blocks(const float* in, const float* basis, float* out, int n) {
  __shared__ float block[8][8], half[8][8];
  int x = threadIdx.x, y = threadIdx.y;
  block[y][x] = in[Y * n + X];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 8; k++) sum += basis[y * 8 + k] * block[k][x];
  half[y][x] = sum;
  __syncthreads();
  sum = 0;
  for (int k = 0; k < 8; k++) sum += half[y][k] * basis[x * 8 + k];
  out[Y * n + X] = sum;
}
}
