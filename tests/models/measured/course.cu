// Kernels of the kinds that courses set. They were used to find the model's faults.
#define GID (blockIdx.x * blockDim.x + threadIdx.x)
#define X (blockIdx.x * blockDim.x + threadIdx.x)
#define Y (blockIdx.y * blockDim.y + threadIdx.y)

__constant__ float taps[32];
__constant__ float4 atoms[512];

struct Particle {
  float x, y, z, vx, vy, vz, mass;
};

__device__ float block_sum(float v, float* s) {
  for (int d = 16; d > 0; d >>= 1) v += __shfl_xor_sync(~0u, v, d);
  __syncthreads();
  if (threadIdx.x % 32 == 0) s[threadIdx.x / 32] = v;
  __syncthreads();
  v = 0;
  for (int i = 0; i < blockDim.x / 32; i++) v += s[i];
  return v;
}

__device__ unsigned next_random(unsigned& s) {
  s ^= s << 13, s ^= s >> 17, s ^= s << 5;
  return s;
}

extern "C" {

__global__ void fill(float* out, float v, int n) {
  size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = v;
}

__global__ void triad(const double* a, const double* b, double* c, int n) {
  int i = GID;
  if (i < n) c[i] = a[i] + 3 * b[i];
}

__global__ void relu_4(float* data, int n) {
  int i = blockIdx.x * blockDim.x * 4 + threadIdx.x;
  for (int k = 0; k < 4; k++, i += blockDim.x)
    if (i < n) data[i] = fmaxf(data[i], 0);
}

__global__ void gelu(const float* in, float* out, int n) {
  int i = GID;
  if (i >= n) return;
  float x = in[i];
  out[i] = 0.5 * x * (1 + tanh(0.79788456 * (x + 0.044715 * x * x * x)));
}

__global__ void sigmoid(const float* in, float* out) { out[GID] = 1 / (1 + expf(-in[GID])); }

__global__ void gamma_correct(const uchar4* in, uchar4* out, float g) {
  uchar4 p = in[GID];
  p.x = 255 * powf(p.x / 255.0f, g), p.y = 255 * powf(p.y / 255.0f, g), p.z = 255 * powf(p.z / 255.0f, g);
  out[GID] = p;
}

__global__ void adam(float* w, const float* g, float* m, float* v, float rate) {
  int i = GID;
  m[i] = 0.9f * m[i] + 0.1f * g[i];
  v[i] = 0.999f * v[i] + 0.001f * g[i] * g[i];
  w[i] -= rate * m[i] / (sqrtf(v[i]) + 1e-8f);
}

__global__ void add_by_columns(const float* a, const float* b, float* c, int n) {
  int row = X, col = Y;
  if (row < n && col < n) c[row * n + col] = a[row * n + col] + b[row * n + col];
}

__global__ void add_a_row_each(const float* a, const float* b, float* c, int n) {
  int row = GID;
  for (int col = 0; col < n; col++) c[row * n + col] = a[row * n + col] + b[row * n + col];
}

__global__ void particles(Particle* p, float dt) {
  Particle me = p[GID];
  me.vy -= 9.8f * dt;
  me.x += me.vx * dt, me.y += me.vy * dt, me.z += me.vz * dt;
  if (me.y < 0) me.y = -me.y, me.vy = -me.vy;
  p[GID] = me;
}

__global__ void planes(const unsigned char* rgb, float* out, int n) {
  int i = GID;
  for (int c = 0; c < 3; c++) out[c * n + i] = (rgb[3 * i + c] / 255.0f - 0.45f) / 0.22f;
}

__global__ void box_blur(const unsigned char* in, unsigned char* out, int w, int h) {
  int x = X, y = Y, sum = 0, count = 0;
  if (x >= w || y >= h) return;
  for (int j = -2; j <= 2; j++)
    for (int i = -2; i <= 2; i++)
      if (x + i >= 0 && x + i < w && y + j >= 0 && y + j < h) sum += in[(y + j) * w + x + i], count++;
  out[y * w + x] = sum / count;
}

__global__ void blur_rows(const float* in, float* out, int n) {
  __shared__ float s[256 + 16];
  int x = X, y = blockIdx.y, t = threadIdx.x;
  s[t + 8] = in[y * n + x];
  if (t < 8) {
    s[t] = x >= 8 ? in[y * n + x - 8] : 0;
    s[t + 264] = x + 256 < n ? in[y * n + x + 256] : 0;
  }
  __syncthreads();
  float sum = 0;
  for (int k = 0; k <= 16; k++) sum += s[t + k] * taps[k];
  out[y * n + x] = sum;
}

__global__ void blur_columns(const float* in, float* out, int n, int r) {
  int x = X, y = Y;
  float sum = 0;
  for (int k = -r; k <= r; k++) sum += in[min(max(y + k, 0), n - 1) * n + x] * taps[k + r];
  out[y * n + x] = sum;
}

__global__ void bilateral(const float* in, float* out, int n, int r) {
  int x = X, y = Y;
  float centre = in[y * n + x], sum = 0, total = 0;
  for (int j = max(y - r, 0); j <= min(y + r, n - 1); j++)
    for (int i = max(x - r, 0); i <= min(x + r, n - 1); i++) {
      float v = in[j * n + i], d = v - centre;
      float weight = expf(-d * d * 8 - ((i - x) * (i - x) + (j - y) * (j - y)) / 18.0f);
      sum += weight * v, total += weight;
    }
  out[y * n + x] = sum / total;
}

__global__ void enlarge(const float* in, float* out, int from, int to) {
  float u = (X + 0.5f) * (from - 1) / to, v = (Y + 0.5f) * (from - 1) / to;
  int i = floorf(u), j = floorf(v);
  u -= i, v -= j;
  const float* p = in + j * from + i;
  out[Y * to + X] = (1 - v) * ((1 - u) * p[0] + u * p[1]) + v * ((1 - u) * p[from] + u * p[from + 1]);
}

__global__ void pool(const float* in, float* out, int n) {
  int i = GID, x = i % (n / 2), y = i / (n / 2);
  float most = -1e30f;
  for (int j = 0; j < 2; j++)
    for (int k = 0; k < 2; k++) most = fmaxf(most, in[(2 * y + j) * n + 2 * x + k]);
  out[i] = most;
}

__global__ void layer(const float* in, const float* w, float* out, int channels, int n, int k) {
  int x = X, y = Y, m = blockIdx.z;
  if (x > n - k || y > n - k) return;
  float sum = 0;
  for (int c = 0; c < channels; c++)
    for (int p = 0; p < k; p++)
      for (int q = 0; q < k; q++) sum += in[(c * n + y + p) * n + x + q] * w[((m * channels + c) * k + p) * k + q];
  out[(m * n + y) * n + x] = sum;
}

__global__ void wave_tiled(const float* now, float* before, int n) {
  __shared__ float s[18][34];
  int x = X, y = Y, i = threadIdx.x + 1, j = threadIdx.y + 1;
  s[j][i] = now[y * n + x];
  if (i == 1) s[j][0] = x > 0 ? now[y * n + x - 1] : 0;
  if (i == 32) s[j][33] = x < n - 1 ? now[y * n + x + 1] : 0;
  if (j == 1) s[0][i] = y > 0 ? now[(y - 1) * n + x] : 0;
  if (j == 16) s[17][i] = y < n - 1 ? now[(y + 1) * n + x] : 0;
  __syncthreads();
  before[y * n + x] = 1.6f * s[j][i] - before[y * n + x] + 0.1f * (s[j][i - 1] + s[j][i + 1] + s[j - 1][i] + s[j + 1][i]);
}

__global__ void red_black(double* u, int n, int colour) {
  int x = X, y = Y;
  if (x > 0 && y > 0 && x < n - 1 && y < n - 1 && (x + y) % 2 == colour)
    u[y * n + x] = (u[y * n + x - 1] + u[y * n + x + 1] + u[(y - 1) * n + x] + u[(y + 1) * n + x]) / 4;
}

__global__ void march(const float* in, float* out, int n) {
  __shared__ float s[16][32];
  int x = blockIdx.x * 30 + threadIdx.x, y = blockIdx.y * 14 + threadIdx.y, z = blockIdx.z * 30 + 1;
  int i = threadIdx.x, j = threadIdx.y;
  float below = in[((z - 1) * n + y) * n + x], here = in[(z * n + y) * n + x];
  for (int end = z + 30; z < end; z++) {
    float above = in[((z + 1) * n + y) * n + x];
    s[j][i] = here;
    __syncthreads();
    if (i > 0 && i < 31 && j > 0 && j < 15)
      out[(z * n + y) * n + x] = below + above + s[j][i - 1] + s[j][i + 1] + s[j - 1][i] + s[j + 1][i] - 6 * here;
    __syncthreads();
    below = here, here = above;
  }
}

__global__ void lattice(const float* __restrict__ in, float* __restrict__ out, int n) {
  int x = X, y = Y;
  float f[9], mass = 0, u = 0, v = 0;
  for (int k = 0; k < 9; k++) {
    int dx = k % 3 - 1, dy = k / 3 - 1;
    f[k] = in[(k * n + ((y - dy) & (n - 1))) * n + ((x - dx) & (n - 1))];
    mass += f[k], u += dx * f[k], v += dy * f[k];
  }
  u /= mass, v /= mass;
  for (int k = 0; k < 9; k++) {
    float along = (k % 3 - 1) * u + (k / 3 - 1) * v, weight = k == 4 ? 4 / 9.f : k % 2 ? 1 / 9.f : 1 / 36.f;
    out[(k * n + y) * n + x] = 0.4f * f[k] + 0.6f * weight * mass * (1 + 3 * along + 4.5f * along * along - 1.5f * (u * u + v * v));
  }
}

__global__ void normalise(const float* in, float* out, int n) {
  __shared__ float s[32];
  in += blockIdx.x * n, out += blockIdx.x * n;
  float sum = 0, squares = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x) sum += in[i];
  float mean = block_sum(sum, s) / n;
  for (int i = threadIdx.x; i < n; i += blockDim.x) squares += (in[i] - mean) * (in[i] - mean);
  float scale = rsqrtf(block_sum(squares, s) / n + 1e-5f);
  for (int i = threadIdx.x; i < n; i += blockDim.x) out[i] = (in[i] - mean) * scale;
}

__global__ void largest(const float* in, float* values, int* places) {
  __shared__ float v[512];
  __shared__ int at[512];
  int t = threadIdx.x;
  v[t] = in[GID], at[t] = GID;
  for (int d = blockDim.x / 2; d; d >>= 1) {
    __syncthreads();
    if (t < d && v[t + d] > v[t]) v[t] = v[t + d], at[t] = at[t + d];
  }
  if (!t) values[blockIdx.x] = v[0], places[blockIdx.x] = at[0];
}

__global__ void reduce_in_global(float* data) {
  float* mine = data + blockIdx.x * 2 * blockDim.x;
  for (int d = blockDim.x; d > 0; d /= 2) {
    if (threadIdx.x < d) mine[threadIdx.x] += mine[threadIdx.x + d];
    __syncthreads();
  }
}

__global__ void reduce_vectors(const float4* in, float* total, int n) {
  __shared__ float s[32];
  float sum = 0;
  for (unsigned i = GID; i < n; i += gridDim.x * blockDim.x) sum += in[i].x + in[i].y + in[i].z + in[i].w;
  sum = block_sum(sum, s);
  if (threadIdx.x == 0) atomicAdd(total, sum);
}

__global__ void one_thread(const float* in, float* out, int n) {
  out[0] = in[0];
  for (int i = 1; i < n; i++) out[i] = out[i - 1] + in[i];
}

__global__ void scan_two_buffers(const float* in, float* out) {
  __shared__ float s[2][1024];
  int t = threadIdx.x, side = 0;
  s[0][t] = in[GID];
  for (int d = 1; d < blockDim.x; d <<= 1, side ^= 1) {
    __syncthreads();
    s[side ^ 1][t] = t >= d ? s[side][t] + s[side][t - d] : s[side][t];
  }
  out[GID] = s[side][t];
}

__global__ void scan_coarse(const int* in, int* out) {
  __shared__ int s[2048], totals[256];
  int t = threadIdx.x;
  for (int i = t; i < 2048; i += 256) s[i] = in[blockIdx.x * 2048 + i];
  __syncthreads();
  for (int i = 1; i < 8; i++) s[t * 8 + i] += s[t * 8 + i - 1];
  totals[t] = s[t * 8 + 7];
  for (int d = 1; d < 256; d *= 2) {
    __syncthreads();
    int add = t >= d ? totals[t - d] : 0;
    __syncthreads();
    totals[t] += add;
  }
  __syncthreads();
  for (int i = t; i < 2048; i += 256) out[blockIdx.x * 2048 + i] = s[i] + (i >= 8 ? totals[i / 8 - 1] : 0);
}

__global__ void compact_warps(const float* in, float* out, int* count) {
  float v = in[GID];
  unsigned kept = __ballot_sync(~0u, v > 0.5f), lane = threadIdx.x % 32;
  int first = 0;
  if (lane == 0) first = atomicAdd(count, __popc(kept));
  first = __shfl_sync(~0u, first, 0);
  if (v > 0.5f) out[(first + __popc(kept & ((1u << lane) - 1))) & 0x3fffff] = v;
}

__global__ void most_atomic(const int* in, int* most) { atomicMax(most, in[GID]); }

__global__ void centroids(const float2* points, const int* label, float* sums, int* sizes) {
  int i = GID, c = label[i];
  atomicAdd(&sums[2 * c], points[i].x);
  atomicAdd(&sums[2 * c + 1], points[i].y);
  atomicAdd(&sizes[c], 1);
}

__global__ void bins_shared(const int* in, int* bins, int n, int count) {
  __shared__ int mine[4096];
  for (int i = threadIdx.x; i < count; i += blockDim.x) mine[i] = 0;
  __syncthreads();
  for (int i = GID; i < n; i += gridDim.x * blockDim.x) atomicAdd(&mine[in[i]], 1);
  __syncthreads();
  for (int i = threadIdx.x; i < count; i += blockDim.x)
    if (mine[i]) atomicAdd(&bins[i], mine[i]);
}

__global__ void insert(const int* keys, int* table, int mask) {
  int key = keys[GID] + 1;
  for (unsigned at = key * 2654435761u >> 7;; at++) {
    int was = atomicCAS(&table[at & mask], 0, key);
    if (was == 0 || was == key) break;
  }
}

__global__ void rank_sort(const float* in, int* rank, int n) {
  int i = GID, before = 0;
  for (int j = 0; j < n; j++)
    if (in[j] < in[i] || (in[j] == in[i] && j < i)) before++;
  rank[i] = before;
}

__global__ void odd_even(const int* in, int* out) {
  __shared__ int s[256];
  int t = threadIdx.x;
  s[t] = in[blockIdx.x * 256 + t], s[t + 128] = in[blockIdx.x * 256 + t + 128];
  for (int phase = 0; phase < 256; phase++) {
    __syncthreads();
    int i = 2 * t + phase % 2;
    if (i + 1 < 256 && s[i] > s[i + 1]) {
      int held = s[i];
      s[i] = s[i + 1], s[i + 1] = held;
    }
  }
  __syncthreads();
  out[blockIdx.x * 256 + t] = s[t], out[blockIdx.x * 256 + t + 128] = s[t + 128];
}

__global__ void merge_pieces(const int* a, const int* b, int* out, int each) {
  int i = GID * each, j = i, end = i + each;
  for (int k = 2 * i; k < 2 * end; k++) out[k] = j == end || (i < end && a[i] <= b[j]) ? a[i++] : b[j++];
}

__global__ void sparse_padded(const int* columns, const float* values, const float* x, float* y, int rows, int width) {
  int row = GID;
  float sum = 0;
  for (int k = 0; k < width; k++) sum += values[k * rows + row] * x[columns[k * rows + row]];
  y[row] = sum;
}

__global__ void frontier(const int* starts, const int* edges, const int* level, int* reached, int now) {
  int v = GID;
  if (level[v] != now) return;
  for (int e = starts[v]; e < starts[v + 1]; e++)
    if (level[edges[e]] > now) reached[edges[e]] = 1;
}

__global__ void shortest(int* d, int n, int k) {
  int i = Y, j = X, through = d[i * n + k] + d[k * n + j];
  if (through < d[i * n + j]) d[i * n + j] = through;
}

__global__ void embed(const int* tokens, const float* table, float* out, int width) {
  for (int i = threadIdx.x; i < width; i += blockDim.x) out[blockIdx.x * width + i] = table[tokens[blockIdx.x] * width + i];
}

__global__ void find_text(const unsigned char* text, const unsigned char* word, int* found, int length) {
  int i = GID, k = 0;
  while (k < length && text[i + k] == word[k]) k++;
  if (k == length) atomicAdd(found, 1);
}

__global__ void substitute(const unsigned char* in, const unsigned char* table, unsigned char* out) { out[GID] = table[in[GID]]; }

__global__ void constant_scattered(const int* at, float* out) { out[GID] = atoms[at[GID]].x; }

__global__ void potential(float* out, int n, int count) {
  float x = X * 0.1f, y = Y * 0.1f, sum = 0;
  for (int i = 0; i < count; i++) {
    float dx = x - atoms[i].x, dy = y - atoms[i].y;
    sum += (atoms[i].w + 1) / sqrtf(dx * dx + dy * dy + atoms[i].z + 1);
  }
  out[Y * n + X] = sum;
}

__global__ void fourier(const float* in, float2* out, int n) {
  int k = GID;
  float re = 0, im = 0;
  for (int t = 0; t < n; t++) {
    float angle = 6.2831853f * (k * t % n) / n;
    re += in[t] * cosf(angle), im -= in[t] * sinf(angle);
  }
  out[k] = make_float2(re, im);
}

__global__ void butterflies(const float2* in, float2* out) {
  __shared__ float2 s[512];
  int t = threadIdx.x;
  s[__brev(t) >> 23] = in[blockIdx.x * 512 + t], s[__brev(t + 256) >> 23] = in[blockIdx.x * 512 + t + 256];
  for (int span = 1; span < 512; span *= 2) {
    __syncthreads();
    int k = t & (span - 1), i = 2 * t - k;
    float c = __cosf(-3.14159265f * k / span), d = __sinf(-3.14159265f * k / span);
    float2 u = s[i], v = s[i + span], w = make_float2(c * v.x - d * v.y, c * v.y + d * v.x);
    s[i] = make_float2(u.x + w.x, u.y + w.y), s[i + span] = make_float2(u.x - w.x, u.y - w.y);
  }
  __syncthreads();
  out[blockIdx.x * 512 + t] = s[t], out[blockIdx.x * 512 + t + 256] = s[t + 256];
}

__global__ void price_paths(float* out, int steps) {
  unsigned s = GID * 2654435761u + 1;
  float price = 100;
  for (int i = 0; i < steps; i++) {
    float u = (next_random(s) >> 8) * 5.96e-8f + 1e-9f, v = (next_random(s) >> 8) * 5.96e-8f;
    price *= expf(0.0001f + 0.01f * sqrtf(-2 * logf(u)) * cosf(6.2831853f * v));
  }
  out[GID] = price;
}

__global__ void power_mod(unsigned long long* out, int modulus) {
  unsigned long long base = GID + 2, result = 1;
  for (unsigned e = modulus - 2; e; e >>= 1) {
    if (e & 1) result = result * base % modulus;
    base = base * base % modulus;
  }
  out[GID] = result;
}

__global__ void common_divisor(const int* a, const int* b, int* out) {
  int x = a[GID] + 1, y = b[GID] / 3;
  while (y) {
    int rest = x % y;
    x = y, y = rest;
  }
  out[GID] = x;
}

__global__ void pendulum(double* angles, int steps) {
  double angle = angles[GID], speed = 0;
  for (int i = 0; i < steps; i++) speed -= 0.01 * sin(angle), angle += 0.01 * speed;
  angles[GID] = angle;
}

__global__ void julia(unsigned char* out, int n) {
  double x = 3.0 * X / n - 1.5, y = 3.0 * Y / n - 1.5;
  int i;
  for (i = 0; i < 200; i++) {
    double t = x * x - y * y - 0.8;
    y = 2 * x * y + 0.156, x = t;
    if (x * x + y * y > 1000) break;
  }
  out[Y * n + X] = i;
}

__global__ void spheres(const float4* balls, float* out, int n, int count) {
  float x = (float)X / n, y = (float)Y / n, nearest = -1e9f, shade = 0;
  for (int i = 0; i < count; i++) {
    float dx = x - balls[i].x, dy = y - balls[i].y, r = balls[i].w * 0.1f;
    if (dx * dx + dy * dy < r * r) {
      float dz = sqrtf(r * r - dx * dx - dy * dy);
      if (dz + balls[i].z > nearest) nearest = dz + balls[i].z, shade = dz / r;
    }
  }
  out[Y * n + X] = shade;
}

__global__ void four_ways(const int* kind, float* data) {
  float x = data[GID];
  for (int i = 0; i < 16; i++) switch (kind[GID]) {
      case 0: x = sinf(x); break;
      case 1: x = logf(x + 2); break;
      case 2: x = sqrtf(x + 1); break;
      default: x = atanf(x);
    }
  data[GID] = x;
}

__global__ void horner(const float* c, float* data, int degree) {
  float x = data[GID], sum = 0;
  for (int i = degree; i >= 0; i--) sum = sum * x + c[i];
  data[GID] = sum;
}

__global__ void distances(const float* p, float* out, int n, int width) {
  float sum = 0;
  for (int k = 0; k < width; k++) {
    float d = p[Y * width + k] - p[X * width + k];
    sum += d * d;
  }
  out[Y * n + X] = sqrtf(sum);
}

__global__ void hamming(const uint4* a, const uint4* b, int* out, int n) {
  uint4 mine = a[GID];
  int least = 128;
  for (int j = 0; j < n; j++)
    least = min(least, __popc(mine.x ^ b[j].x) + __popc(mine.y ^ b[j].y) + __popc(mine.z ^ b[j].z) + __popc(mine.w ^ b[j].w));
  out[GID] = least;
}

__global__ void small_products(const float* a, const float* b, float* c) {
  a += GID * 16, b += GID * 16, c += GID * 16;
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) {
      float sum = 0;
      for (int k = 0; k < 4; k++) sum += a[i * 4 + k] * b[k * 4 + j];
      c[i * 4 + j] = sum;
    }
}

__global__ void product_guarded(const float* a, const float* b, float* c, int n) {
  __shared__ float ta[16][17], tb[16][17];
  int x = threadIdx.x, y = threadIdx.y, col = X, row = Y;
  float sum = 0;
  for (int t = 0; t < (n + 15) / 16; t++) {
    ta[y][x] = row < n && t * 16 + x < n ? a[row * n + t * 16 + x] : 0;
    tb[y][x] = col < n && t * 16 + y < n ? b[(t * 16 + y) * n + col] : 0;
    __syncthreads();
    for (int k = 0; k < 16; k++) sum += ta[y][k] * tb[k][x];
    __syncthreads();
  }
  if (row < n && col < n) c[row * n + col] = sum;
}

__global__ void tridiagonal(const float* lower, float* upper, float* x, int n, int systems) {
  int s = GID;
  for (int i = 1; i < n; i++) {
    int at = i * systems + s;
    float scale = 1 / (4 - lower[at] * upper[at - systems]);
    upper[at] *= scale;
    x[at] = (x[at] - lower[at] * x[at - systems]) * scale;
  }
  for (int i = n - 2; i >= 0; i--) x[i * systems + s] -= upper[i * systems + s] * x[(i + 1) * systems + s];
}

__global__ void banks(float* out, int stride, int rounds) {
  __shared__ float s[4096];
  for (int i = threadIdx.x; i < 4096; i += blockDim.x) s[i] = i;
  __syncthreads();
  float sum = 0;
  for (int r = 0; r < rounds; r++) sum += s[(threadIdx.x * stride + r) % 4096];
  out[GID] = sum;
}

__global__ void triangle(const float* a, const float* x, float* y, int n) {
  int row = GID;
  float sum = 0;
  for (int k = 0; k <= row; k++) sum += a[k * n + row] * x[k];
  y[row] = sum;
}

__global__ void transpose_16(const float* in, float* out, int n) { out[X * n + Y] = in[Y * n + X]; }
}
