// Kernels that were timed while the model was being written, and used to find its faults.
#define GID (blockIdx.x * blockDim.x + threadIdx.x)
#define X (blockIdx.x * blockDim.x + threadIdx.x)
#define Y (blockIdx.y * blockDim.y + threadIdx.y)

__constant__ float weights[49];

__device__ float warp_total(float v) {
  for (int d = 16; d > 0; d /= 2) v += __shfl_xor_sync(~0u, v, d);
  return v;
}

__device__ float normal_share(float x) { return 0.5f * erfcf(-x * 0.70710678f); }

extern "C" {

__global__ void saxpy(float a, const float* x, float* y, int n) {
  int i = GID;
  if (i < n) y[i] = a * x[i] + y[i];
}

__global__ void saxpy_loop(float a, const float* x, float* y, int n) {
  for (int i = GID; i < n; i += gridDim.x * blockDim.x) y[i] = a * x[i] + y[i];
}

__global__ void saxpy_chunks(float a, const float* x, float* y, int each) {
  for (int i = 0; i < each; i++) y[GID * each + i] += a * x[GID * each + i];
}

__global__ void gather(const float* in, const int* at, float* out) { out[GID] = in[at[GID]]; }

__global__ void scatter(const float* in, const int* at, float* out) { out[at[GID]] = in[GID]; }

__global__ void store_strided(const float* in, float* out, int stride) { out[GID * stride] = in[GID]; }

__global__ void move_structs(float* bodies, float dt) {
  float* body = bodies + GID * 6;
  for (int axis = 0; axis < 3; axis++) body[axis] += dt * body[axis + 3];
}

__global__ void jacobi(const float* in, float* out, int n) {
  int x = X, y = Y;
  if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
    out[y * n + x] = 0.25f * (in[y * n + x - 1] + in[y * n + x + 1] + in[(y - 1) * n + x] + in[(y + 1) * n + x]);
}

__global__ void convolve(const float* in, const float* mask, float* out, int n, int r) {
  int x = X, y = Y;
  float sum = 0;
  for (int j = -r; j <= r; j++)
    for (int i = -r; i <= r; i++)
      if (x + i >= 0 && x + i < n && y + j >= 0 && y + j < n)
        sum += in[(y + j) * n + x + i] * mask[(j + r) * (2 * r + 1) + i + r];
  out[y * n + x] = sum;
}

__global__ void convolve_constant(const float* in, float* out, int n) {
  int x = X, y = Y;
  float sum = 0;
  for (int j = 0; j < 7; j++)
    for (int i = 0; i < 7; i++)
      sum += in[min(max(y + j - 3, 0), n - 1) * n + min(max(x + i - 3, 0), n - 1)] * weights[j * 7 + i];
  out[y * n + x] = sum;
}

__global__ void convolve_tiled(const float* in, float* out, int n) {
  __shared__ float tile[22][22];
  for (int i = threadIdx.y * 16 + threadIdx.x; i < 22 * 22; i += 256) {
    int x = blockIdx.x * 16 + i % 22 - 3, y = blockIdx.y * 16 + i / 22 - 3;
    tile[i / 22][i % 22] = x >= 0 && x < n && y >= 0 && y < n ? in[y * n + x] : 0;
  }
  __syncthreads();
  float sum = 0;
  for (int j = 0; j < 7; j++)
    for (int i = 0; i < 7; i++) sum += tile[threadIdx.y + j][threadIdx.x + i] * weights[j * 7 + i];
  out[Y * n + X] = sum;
}

__global__ void matvec_rows(const float* a, const float* x, float* y, int n) {
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[GID * n + k] * x[k];
  y[GID] = sum;
}

__global__ void matvec_columns(const float* a, const float* x, float* y, int n) {
  float sum = 0;
  int i = GID;
  for (int k = 0; k < n; k++) sum += a[k * n + i] * x[k];
  y[i] = sum;
}

__global__ void matvec_warps(const float* a, const float* x, float* y, int n) {
  int row = GID / 32;
  float sum = 0;
  for (int k = threadIdx.x % 32; k < n; k += 32) sum += a[row * n + k] * x[k];
  for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(~0u, sum, d);
  if (threadIdx.x % 32 == 0) y[row] = sum;
}

__global__ void sparse_rows(const int* starts, const int* columns, const float* values, const float* x, float* y) {
  float sum = 0;
  for (int k = starts[GID]; k < starts[GID + 1]; k++) sum += values[k] * x[columns[k]];
  y[GID] = sum;
}

__global__ void mandelbrot(int* out, int n, int most) {
  float cx = -2 + 3.0f * X / n, cy = -1.5f + 3.0f * Y / n, x = 0, y = 0;
  int i = 0;
  for (; i < most && x * x + y * y < 4; i++) {
    float t = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = t;
  }
  out[Y * n + X] = i;
}

__global__ void collatz(int* out) {
  unsigned long long v = GID + 1;
  int steps = 0;
  for (; v != 1; steps++) v = v % 2 ? 3 * v + 1 : v / 2;
  out[GID] = steps;
}

__global__ void attract(const float4* bodies, float4* pull, int n) {
  float4 me = bodies[GID], sum = {};
  for (int j = 0; j < n; j++) {
    float4 other = bodies[j];
    float x = other.x - me.x, y = other.y - me.y, z = other.z - me.z;
    float near = rsqrtf(x * x + y * y + z * z + 0.01f), force = other.w * near * near * near;
    sum.x += x * force, sum.y += y * force, sum.z += z * force;
  }
  pull[GID] = sum;
}

__global__ void waves(const float* in, float* out, int n) {
  float x = in[GID], sum = 0;
  for (int k = 1; k <= n; k++) sum += sinf(k * x) * expf(-x * k) / sqrtf(k + x);
  out[GID] = sum;
}

__global__ void integrate(double* out, int n) {
  double sum = 0, width = 1.0 / n;
  for (int i = GID; i < n; i += gridDim.x * blockDim.x) {
    double x = (i + 0.5) * width;
    sum += 4 / (1 + x * x);
  }
  out[GID] = sum * width;
}

__global__ void hash(unsigned* out, int n) {
  unsigned h = GID;
  for (int i = 0; i < n; i++) h ^= h << 13, h ^= h >> 17, h ^= h << 5, h = h * 2654435761u + i;
  out[GID] = h;
}

__global__ void scan(const int* in, int* out) {
  __shared__ int s[512];
  int t = threadIdx.x;
  s[t] = in[GID];
  __syncthreads();
  for (int d = 1; d < 512; d *= 2) {
    int before = t >= d ? s[t - d] : 0;
    __syncthreads();
    s[t] += before;
    __syncthreads();
  }
  out[GID] = s[t];
}

__global__ void bitonic(const float* in, float* out) {
  __shared__ float s[256];
  unsigned t = threadIdx.x;
  s[t] = in[GID];
  __syncthreads();
  for (unsigned k = 2; k <= blockDim.x; k *= 2)
    for (unsigned j = k / 2; j > 0; j /= 2) {
      if ((t ^ j) > t) {
        float a = s[t], b = s[t ^ j];
        if ((a > b) == !(t & k)) s[t] = b, s[t ^ j] = a;
      }
      __syncthreads();
    }
  out[GID] = s[t];
}

__global__ void sum_atomic(const float* in, float* total) { atomicAdd(total, in[GID]); }

__global__ void count_atomic(const float* in, int* total) {
  if (in[GID] > 0.5f) atomicAdd(total, 1);
}

__global__ void sum_serial(const float* in, float* out) {
  __shared__ float s[256];
  s[threadIdx.x] = in[GID];
  __syncthreads();
  if (threadIdx.x == 0) {
    float sum = 0;
    for (int i = 0; i < blockDim.x; i++) sum += s[i];
    atomicAdd(out, sum);
  }
}

__global__ void tally(const int* at, int* bins) { atomicAdd(&bins[at[GID]], 1); }

__global__ void tally_weights(const int* at, float* bins, int n) {
  __shared__ float mine[64];
  if (threadIdx.x < 64) mine[threadIdx.x] = 0;
  __syncthreads();
  for (int i = GID; i < n; i += gridDim.x * blockDim.x) atomicAdd(&mine[at[i]], 0.5f);
  __syncthreads();
  if (threadIdx.x < 64) atomicAdd(&bins[threadIdx.x], mine[threadIdx.x]);
}

__global__ void search(const int* sorted, const int* keys, int* out, int n) {
  int key = keys[GID], low = 0, high = n;
  while (low < high) {
    int middle = (low + high) / 2;
    if (sorted[middle] < key) low = middle + 1;
    else high = middle;
  }
  out[GID] = low;
}

__global__ void grey(const unsigned char* rgb, unsigned char* out) {
  int i = GID;
  out[i] = 0.3f * rgb[3 * i] + 0.59f * rgb[3 * i + 1] + 0.11f * rgb[3 * i + 2];
}

__global__ void matmul_16(const float* a, const float* b, float* c, int n) {
  __shared__ float ta[16][16], tb[16][16];
  int x = threadIdx.x, y = threadIdx.y, col = X, row = Y;
  float sum = 0;
  for (int t = 0; t < n / 16; t++) {
    ta[y][x] = a[row * n + t * 16 + x];
    tb[y][x] = b[(t * 16 + y) * n + col];
    __syncthreads();
    for (int k = 0; k < 16; k++) sum += ta[y][k] * tb[k][x];
    __syncthreads();
  }
  c[row * n + col] = sum;
}

__global__ void matmul_in_memory(const float* a, const float* b, float* c, int n) {
  int col = X, row = Y;
  for (int k = 0; k < n; k++) c[row * n + col] += a[row * n + k] * b[k * n + col];
}

__global__ void transpose_reads(const float* in, float* out, int n) { out[Y * n + X] = in[X * n + Y]; }

__global__ void sort_privately(const float* in, float* out, int n) {
  float v[32];
  for (int i = 0; i < n; i++) {
    float next = in[i * gridDim.x * blockDim.x + GID];
    int j = i;
    for (; j > 0 && v[j - 1] > next; j--) v[j] = v[j - 1];
    v[j] = next;
  }
  out[GID] = v[n / 2];
}

__global__ void add_vectors(const float4* a, const float4* b, float4* c) {
  float4 x = a[GID], y = b[GID];
  c[GID] = make_float4(x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w);
}

__global__ void copy_shifted(const double* in, double* out, int shift) { out[GID] = in[GID + shift]; }

__global__ void reverse_bits(const float* in, float* out, int bits) { out[GID] = in[__brev(GID) >> (32 - bits)]; }

__global__ void heat_3d(const float* in, float* out, int n) {
  int x = X, y = Y, z = blockIdx.z * blockDim.z + threadIdx.z, i = (z * n + y) * n + x;
  if (x == 0 || y == 0 || z == 0 || x == n - 1 || y == n - 1 || z == n - 1) return;
  out[i] = 0.4f * in[i] + 0.1f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n]);
}

__global__ void heat_columns(const float* __restrict__ in, float* __restrict__ out, int n) {
  int x = X, y = Y;
  if (x == 0 || y == 0 || x == n - 1 || y == n - 1) return;
  float below = in[y * n + x], here = in[(n + y) * n + x];
  for (int z = 1; z < n - 1; z++) {
    int i = (z * n + y) * n + x;
    float above = in[i + n * n];
    out[i] = 0.4f * here + 0.1f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + below + above);
    below = here, here = above;
  }
}

__global__ void life(const unsigned char* in, unsigned char* out, int n) {
  int x = X, y = Y, alive = 0;
  for (int j = -1; j <= 1; j++)
    for (int i = -1; i <= 1; i++)
      if (i || j) alive += in[(y + j + n) % n * n + (x + i + n) % n];
  out[y * n + x] = alive == 3 || (alive == 2 && in[y * n + x]);
}

__global__ void sobel(const unsigned char* in, unsigned char* out, int n) {
  int x = X, y = Y;
  if (x < 1 || y < 1 || x > n - 2 || y > n - 2) return;
  const unsigned char* p = in + y * n + x;
  int gx = p[1 - n] + 2 * p[1] + p[1 + n] - p[-1 - n] - 2 * p[-1] - p[n - 1];
  int gy = p[n - 1] + 2 * p[n] + p[n + 1] - p[-n - 1] - 2 * p[-n] - p[1 - n];
  out[y * n + x] = fminf(sqrtf(gx * gx + gy * gy), 255);
}

__global__ void rotate(const float* in, float* out, int n, float angle) {
  float x = X - n / 2.0f, y = Y - n / 2.0f, c = cosf(angle), s = sinf(angle);
  int u = x * c - y * s + n / 2, v = x * s + y * c + n / 2;
  out[Y * n + X] = u >= 0 && u < n && v >= 0 && v < n ? in[v * n + u] : 0;
}

__global__ void filter(const float* in, const float* taps, float* out, int n) {
  __shared__ float near[256 + 64], weights[64];
  int t = threadIdx.x;
  near[t] = in[GID];
  if (t < n) near[256 + t] = in[GID + 256], weights[t] = taps[t];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < n; k++) sum += near[t + k] * weights[k];
  out[GID] = sum;
}

__global__ void softmax_threads(const float* in, float* out, int n) {
  int row = GID;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += expf(in[row * n + k]);
  for (int k = 0; k < n; k++) out[row * n + k] = expf(in[row * n + k]) / sum;
}

__global__ void softmax_warps(const float* in, float* out, int n) {
  int row = GID / 32, lane = threadIdx.x % 32;
  float sum = 0;
  for (int k = lane; k < n; k += 32) sum += __expf(in[row * n + k]);
  sum = 1 / warp_total(sum);
  for (int k = lane; k < n; k += 32) out[row * n + k] = __expf(in[row * n + k]) * sum;
}

__global__ void dot(const float* a, const float* b, float* total, int n) {
  int stride = gridDim.x * blockDim.x;
  float sum = 0;
  for (int i = GID; i < n; i += stride) sum += a[i] * b[i];
  sum = warp_total(sum);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

__global__ void options(const float* price, const float* years, float* call) {
  float s = 50 + 50 * price[GID], t = 0.1f + years[GID], root = 0.3f * sqrtf(t);
  float d = (logf(s / 75) + 0.065f * t) / root;
  call[GID] = s * normal_share(d) - 75 * expf(-0.02f * t) * normal_share(d - root);
}

__global__ void darts(int* hits, int n) {
  unsigned state = GID * 747796405u + 1;
  int inside = 0;
  for (int i = 0; i < n; i++) {
    float x = (state = state * 1664525u + 1013904223u) / 4294967296.0f;
    float y = (state = state * 1664525u + 1013904223u) / 4294967296.0f;
    inside += x * x + y * y < 1;
  }
  hits[GID] = inside;
}

__global__ void primes(int* out, int first) {
  int n = first + 2 * GID, prime = 1;
  for (int d = 3; d * d <= n; d += 2)
    if (n % d == 0) {
      prime = 0;
      break;
    }
  out[GID] = prime;
}

__global__ void nearest(const float* points, const float* centres, int* label, int n, int k) {
  int i = GID, best = 0;
  float least = 1e30f;
  for (int c = 0; c < k; c++) {
    float distance = 0;
    for (int axis = 0; axis < 8; axis++) {
      float d = points[axis * n + i] - centres[c * 8 + axis];
      distance += d * d;
    }
    if (distance < least) least = distance, best = c;
  }
  label[i] = best;
}

__global__ void attract_tiled(const float4* bodies, float4* pull, int n) {
  __shared__ float4 tile[256];
  float4 me = bodies[GID], sum = {};
  for (int start = 0; start < n; start += 256) {
    tile[threadIdx.x] = bodies[start + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < 256; j++) {
      float x = tile[j].x - me.x, y = tile[j].y - me.y, z = tile[j].z - me.z;
      float near = rsqrtf(x * x + y * y + z * z + 0.01f), force = tile[j].w * near * near * near;
      sum.x += x * force, sum.y += y * force, sum.z += z * force;
    }
    __syncthreads();
  }
  pull[GID] = sum;
}

__global__ void scan_tree(const int* in, int* out) {
  __shared__ int s[512];
  int t = threadIdx.x, base = blockIdx.x * 512;
  s[2 * t] = in[base + 2 * t], s[2 * t + 1] = in[base + 2 * t + 1];
  for (int d = 1; d <= blockDim.x; d *= 2) {
    __syncthreads();
    int i = (t + 1) * 2 * d - 1;
    if (i < 512) s[i] += s[i - d];
  }
  for (int d = blockDim.x / 2; d > 0; d /= 2) {
    __syncthreads();
    int i = (t + 1) * 2 * d - 1;
    if (i + d < 512) s[i + d] += s[i];
  }
  __syncthreads();
  out[base + 2 * t] = s[2 * t], out[base + 2 * t + 1] = s[2 * t + 1];
}

__global__ void scan_warps(const int* in, int* out) {
  int v = in[GID];
  for (int d = 1; d < 32; d *= 2) {
    int before = __shfl_up_sync(~0u, v, d);
    if (threadIdx.x % 32 >= d) v += before;
  }
  out[GID] = v;
}

__global__ void keep_large(const float* in, float* out, int* count) {
  float v = in[GID];
  if (v > 0.9f) out[atomicAdd(count, 1) % (1 << 20)] = v;
}

__global__ void count_letters(const unsigned char* text, int* bins, int each) {
  __shared__ int mine[32];
  if (threadIdx.x < 32) mine[threadIdx.x] = 0;
  __syncthreads();
  int start = GID * each;
  for (int i = 0; i < each; i++) atomicAdd(&mine[text[start + i] % 26], 1);
  __syncthreads();
  if (threadIdx.x < 26) atomicAdd(&bins[threadIdx.x], mine[threadIdx.x]);
}

__global__ void sum_columns(const float* in, float* sums, int n) { atomicAdd(&sums[X], in[Y * n + X]); }

__global__ void sparse_warps(const int* starts, const int* columns, const float* values, const float* x, float* y) {
  int row = GID / 32;
  float sum = 0;
  for (int k = starts[row] + threadIdx.x % 32; k < starts[row + 1]; k += 32) sum += values[k] * x[columns[k]];
  sum = warp_total(sum);
  if (threadIdx.x % 32 == 0) y[row] = sum;
}

__global__ void follow(const int* next, int* out, int n) {
  int at = GID;
  for (int i = 0; i < n; i++) at = next[at];
  out[GID] = at;
}

__global__ void matmul_transposed(const double* a, const double* b, double* c, int n) {
  __shared__ double ta[16][16], tb[16][16];
  int x = threadIdx.x, y = threadIdx.y;
  double sum = 0;
  for (int t = 0; t < n; t += 16) {
    ta[y][x] = a[Y * n + t + x];
    tb[y][x] = b[(blockIdx.x * 16 + y) * n + t + x];
    __syncthreads();
    for (int k = 0; k < 16; k++) sum += ta[y][k] * tb[x][k];
    __syncthreads();
  }
  c[Y * n + X] = sum;
}

__global__ void matmul_strips(const float* a, const float* b, float* c, int n) {
  __shared__ float ta[64][8], tb[8][64];
  int t = threadIdx.x, x = t % 64, y = t / 64;
  float sum[8] = {};
  for (int start = 0; start < n; start += 8) {
    ta[t / 8][t % 8] = a[(blockIdx.y * 64 + t / 8) * n + start + t % 8];
    tb[y][x] = b[(start + y) * n + blockIdx.x * 64 + x];
    __syncthreads();
    for (int k = 0; k < 8; k++)
      for (int i = 0; i < 8; i++) sum[i] += ta[y * 8 + i][k] * tb[k][x];
    __syncthreads();
  }
  for (int i = 0; i < 8; i++) c[(blockIdx.y * 64 + y * 8 + i) * n + blockIdx.x * 64 + x] = sum[i];
}

__global__ void two_ways(float* data, int period) {
  float x = data[GID];
  if (threadIdx.x / period % 2)
    for (int i = 0; i < 200; i++) x = x * x * 0.5f + 0.1f;
  else
    for (int i = 0; i < 200; i++) x = 0.9f - x * x * 0.25f;
  data[GID] = x;
}

__global__ void crowded_out(const float* in, float* out) {
  __shared__ float large[12000];
  large[threadIdx.x * 37] = in[GID];
  __syncthreads();
  out[GID] = large[(blockDim.x - 1 - threadIdx.x) * 37];
}
}
