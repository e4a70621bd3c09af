// One kind of work after another: atomics, patterns in memory, few warps, barriers, branches and integers.
#include <cuda_fp16.h>

#define GID (blockIdx.x * blockDim.x + threadIdx.x)
#define ALL (gridDim.x * blockDim.x)
#define X (blockIdx.x * blockDim.x + threadIdx.x)
#define Y (blockIdx.y * blockDim.y + threadIdx.y)
#define T threadIdx.x
#define KERNEL extern "C" __global__ void
typedef unsigned long long u64;
typedef unsigned char byte;

#define TALLY(name, Bin, update)                                       \
  KERNEL name(const int* keys, Bin* bins) {                            \
    Bin* bin = bins + keys[GID];                                       \
    update;                                                            \
  }                                                                    \
  KERNEL name##_shared(const int* keys, Bin* out, int n) {             \
    __shared__ Bin bins[1024];                                         \
    for (int i = T; i < 1024; i += blockDim.x) bins[i] = 0;            \
    __syncthreads();                                                   \
    for (int i = GID; i < n; i += ALL) {                               \
      Bin* bin = bins + keys[i];                                       \
      update;                                                          \
    }                                                                  \
    __syncthreads();                                                   \
    out[GID] = bins[T];                                                \
  }
TALLY(add_int, int, atomicAdd(bin, T))
TALLY(add_float, float, atomicAdd(bin, 0.5f))
TALLY(add_double, double, atomicAdd(bin, 0.5))
TALLY(add_long, u64, atomicAdd(bin, (u64)T))
TALLY(keep_most, int, atomicMax(bin, T * 77 % 1000))
TALLY(claim, int, atomicCAS(bin, 0, T + 1))
KERNEL take_ticket(const int* keys, int* bins, int* out) { out[GID] = atomicAdd(bins + keys[GID], 1); }
KERNEL append(const float* in, float* out, int* size, float least) { if (in[GID] > least) out[atomicAdd(size, 1)] = in[GID]; }
KERNEL set_bits(const int* keys, unsigned* map) { atomicOr(map + keys[GID] / 32, 1u << keys[GID] % 32); }
KERNEL add_in_order(const float* in, float* out, int n) { atomicAdd(out + GID % n, in[GID]); }
KERNEL add_to_rows(const float* in, float* out, int n) { atomicAdd(out + GID / n, in[GID]); }
KERNEL total_double(const double* in, double* out) { atomicAdd(out, in[GID]); }
KERNEL total_long(const int* in, u64* out) { atomicAdd(out, (u64)in[GID]); }
KERNEL bounds(const int* in, int* out) { atomicMin(out, in[GID]), atomicMax(out + 1, in[GID]); }
KERNEL wrap_count(unsigned* out) { atomicInc(out, 1000); }
KERNEL exchange_heads(const int* keys, int* heads, int* next) { next[GID] = atomicExch(heads + keys[GID], GID); }
KERNEL most_by_swapping(const float* in, int* most) {
  int mine = __float_as_int(in[GID]), seen = *most;
  while (seen < mine) {
    int before = atomicCAS(most, seen, mine);
    if (before == seen) break;
    seen = before;
  }
}
KERNEL group_total(const float* in, float* out) {
  __shared__ float total;
  if (T == 0) total = 0;
  __syncthreads();
  atomicAdd(&total, in[GID]);
  __syncthreads();
  if (T == 0) atomicAdd(out, total);
}
KERNEL group_append(const float* in, float* out, int* size) {
  __shared__ int count, base;
  if (T == 0) count = 0;
  __syncthreads();
  int at = in[GID] > 0.5f ? atomicAdd(&count, 1) : -1;
  __syncthreads();
  if (T == 0) base = atomicAdd(size, count);
  __syncthreads();
  if (at >= 0) out[base + at] = in[GID];
}
KERNEL merge_bins(const byte* in, int* out) {
  __shared__ int bins[256];
  bins[T] = 0;
  __syncthreads();
  atomicAdd(bins + in[GID], 1);
  __syncthreads();
  atomicAdd(out + T, bins[T]);
}
KERNEL vote_lines(const float* points, int* votes) {
  float x = points[2 * GID] * 200, y = points[2 * GID + 1] * 200;
  for (int a = 0; a < 90; a++) atomicAdd(votes + a * 300 + (int)(x * __cosf(a * 0.0174f) + y * __sinf(a * 0.0174f)), 1);
}
KERNEL publish(const float* in, float* parts, unsigned* done) {
  parts[GID] = in[GID] * 2;
  __threadfence();
  __syncthreads();
  if (T == 0) atomicAdd(done, 1);
}

KERNEL pick(const float* table, const int* at, float* out) { out[GID] = table[at[GID]]; }
KERNEL pick_vectors(const float4* table, const int* at, float4* out) { out[GID] = table[at[GID]]; }
KERNEL place(float* table, const int* at) { table[at[GID]] = GID; }
KERNEL mark(byte* table, const int* at) { table[at[GID]] = 1; }
KERNEL bump(float* table, int stride) { table[GID * stride] += 1; }
KERNEL poke(float* table, int stride) { table[GID * stride] = 1; }
KERNEL peek(const float* table, float* out, int stride) { out[GID] = table[GID * stride]; }
KERNEL copy_bytes(const byte* in, byte* out) { out[GID] = in[GID]; }
KERNEL copy_doubles(const double* in, double* out) { out[GID] = in[GID]; }
KERNEL scale_halves(const __half* in, __half* out) { out[GID] = in[GID] * __float2half(2) + out[GID]; }
KERNEL write_shifted(const float* in, float* out) { out[GID + 3] = in[GID]; }
KERNEL write_some(const float* in, float* out, float least) { if (in[GID] > least) out[GID] = 1; }
KERNEL swap_ends(float* a, int n) { float t = a[GID]; a[GID] = a[n - 1 - GID]; a[n - 1 - GID] = t; }
KERNEL swap_arrays(float* a, float* b) { float t = a[GID]; a[GID] = b[GID]; b[GID] = t; }
KERNEL copy_runs(const float* in, float* out, int n) { for (int i = 0; i < n; i++) out[GID * n + i] = in[GID * n + i] + 1; }
KERNEL fill_runs(float* out, int n) { for (int i = 0; i < n; i++) out[GID * n + i] = i; }
KERNEL sum_runs(const float* in, float* out, int n) {
  float sum = 0;
  for (int i = 0; i < n; i++) sum += in[GID * n + i];
  out[GID] = sum;
}
KERNEL sum_byte_runs(const byte* in, int* out, int n) {
  int sum = 0;
  for (int i = 0; i < n; i++) sum += in[GID * n + i] == 7;
  out[GID] = sum;
}
KERNEL sum_down(const float* in, float* out, int n) {
  float sum = 0;
  for (int i = 0; i < n; i++) sum += in[i * ALL + GID];
  out[GID] = sum;
}
KERNEL copy_looping(const float* in, float* out, int n) { for (int i = GID; i < n; i += ALL) out[i] = in[i]; }
struct Body { float x, y, z, vx, vy, vz, mass; int id; };
KERNEL move_bodies(float* bodies) {
  Body& b = ((Body*)bodies)[GID];
  b.x += b.vx, b.y += b.vy, b.z += b.vz;
}
KERNEL make_bodies(float* bodies) { ((Body*)bodies)[GID] = Body{1, 2, 3, 0, 0, 0, 5, (int)GID}; }
KERNEL swap_colours(byte* p) { byte t = p[3 * GID]; p[3 * GID] = p[3 * GID + 2]; p[3 * GID + 2] = t; }
KERNEL grey_to_colour(const byte* in, byte* out) { for (int c = 0; c < 3; c++) out[3 * GID + c] = in[GID] >> c; }
KERNEL flip_square(float* a, int n) {
  if (X < Y) { float t = a[Y * n + X]; a[Y * n + X] = a[X * n + Y]; a[X * n + Y] = t; }
}
KERNEL turn_bytes(const byte* in, byte* out, int n) { out[X * n + n - 1 - Y] = in[Y * n + X]; }
KERNEL add_squares(const float* a, const float* b, float* c, int n) { c[Y * n + X] = a[Y * n + X] + b[Y * n + X]; }
KERNEL reverse_index(const float2* in, float2* out, int bits) { out[__brev(GID) >> (32 - bits)] = in[GID]; }
KERNEL eight_streams(const float* in, float* out) { for (int i = 0; i < 8; i++) out[i * ALL + GID] = in[GID] * i; }
KERNEL sieve(byte* composite, int n) {
  int p = blockIdx.x + 2;
  for (int i = p * p + T * p; i < n; i += p * blockDim.x) composite[i] = 1;
}
KERNEL closer(int* d, int n, int k) { d[Y * n + X] = min(d[Y * n + X], d[Y * n + k] + d[k * n + X]); }
KERNEL sum_in_place(const float* in, float* out, int n) { for (int i = 0; i < n; i++) out[GID] += in[i * ALL + GID]; }

KERNEL hop(const int* next, int* out, int n) {
  int at = GID;
  for (int i = 0; i < n; i++) at = next[at];
  out[GID] = at;
}
KERNEL serial_scan(float* a, int n) { for (int i = 1; i < n; i++) a[GID * n + i] += a[GID * n + i - 1]; }
KERNEL orbit(float* out, int n) {
  float x = 1 + GID * 1e-6f, y = 0, u = 0, v = 1;
  for (int i = 0; i < n; i++) {
    float r = sqrtf(x * x + y * y), f = -0.01f / (r * r * r);
    u += f * x, v += f * y, x += 0.01f * u, y += 0.01f * v;
  }
  out[GID] = x + y;
}
KERNEL leibniz(double* out, int n) {
  double sum = 0;
  for (int i = GID; i < n; i += ALL) sum += (i % 2 ? -1.0 : 1.0) / (2 * i + 1);
  out[GID] = sum;
}
KERNEL spin_sums(float* out, int n) {
  float x = GID;
  for (int i = 0; i < n; i++) x = x * 0.999f + 0.5f;
  out[GID] = x;
}
KERNEL rank_of(const float* in, int* out, int n) {
  int rank = 0;
  for (int j = 0; j < n; j++) rank += in[j] < in[GID];
  out[GID] = rank;
}
KERNEL broad_tile(const float* in, float* out) {
  __shared__ float s[12000];
  s[T * 41] = in[GID];
  __syncthreads();
  out[GID] = s[(blockDim.x - 1 - T) * 41];
}
KERNEL first_lane_sums(const float* in, float* out) {
  __shared__ float s[1024];
  s[T] = in[GID];
  __syncthreads();
  if (T == 0) {
    float sum = 0;
    for (int i = 0; i < blockDim.x; i++) sum += s[i];
    out[blockIdx.x] = sum;
  }
}
KERNEL ring_rounds(float* a, int n) {
  __shared__ float s[1024];
  float v = a[GID];
  for (int i = 0; i < n; i++) {
    s[T] = v;
    __syncthreads();
    v = 0.5f * (v + s[(T + 1) % blockDim.x]);
    __syncthreads();
  }
  a[GID] = v;
}
KERNEL sweep_in_global(float* a, int n) {
  for (int i = 0; i < n; i++) {
    float v = a[GID ^ 1] + a[GID];
    __syncthreads();
    a[GID] = v / 2;
    __syncthreads();
  }
}
KERNEL warp_sort(int* a) {
  int v = a[GID], lane = T % 32;
  for (int k = 2; k <= 32; k *= 2)
    for (int j = k / 2; j; j /= 2) {
      int other = __shfl_xor_sync(~0u, v, j);
      v = ((lane & k) == 0) == ((lane & j) == 0) ? min(v, other) : max(v, other);
    }
  a[GID] = v;
}
KERNEL double_tree(const double* in, double* out) {
  __shared__ double s[512];
  s[T] = in[GID];
  for (int d = blockDim.x / 2; d; d /= 2) {
    __syncthreads();
    if (T < d) s[T] = fmax(s[T], s[T + d]);
  }
  if (T == 0) out[blockIdx.x] = s[0];
}
KERNEL invert_small(float* m) {
  __shared__ float s[32][33];
  int x = T, y = threadIdx.y;
  s[y][x] = m[blockIdx.x * 1024 + y * 32 + x] + 40 * (x == y);
  for (int k = 0; k < 32; k++) {
    __syncthreads();
    float v = y == k ? s[y][x] : s[y][x] - s[y][k] / s[k][k] * s[k][x];
    __syncthreads();
    s[y][x] = v;
  }
  m[blockIdx.x * 1024 + y * 32 + x] = s[y][x];
}
KERNEL shared_lookup(const int* in, int* out, int n) {
  __shared__ int s[256];
  s[T] = in[GID];
  __syncthreads();
  int v = T;
  for (int i = 0; i < n; i++) v = s[(v + i) & 255];
  out[GID] = v;
}
KERNEL double_product(const double* a, const double* b, double* c, int n) {
  __shared__ double p[16][16], q[16][16];
  double sum = 0;
  for (int k = 0; k < n; k += 16) {
    p[threadIdx.y][T] = a[Y * n + k + T], q[threadIdx.y][T] = b[(k + threadIdx.y) * n + X];
    __syncthreads();
    for (int i = 0; i < 16; i++) sum += p[threadIdx.y][i] * q[i][T];
    __syncthreads();
  }
  c[Y * n + X] = sum;
}
KERNEL half_powers(__half2* a, int n) {
  __half2 x = a[GID], sum = x;
  for (int i = 0; i < n; i++) sum = __hfma2(sum, x, x);
  a[GID] = sum;
}

KERNEL by_cases(const int* kind, float* out, int n) {
  float v = GID;
  for (int i = 0; i < n; i++) switch ((kind[GID] + i) % 6) {
      case 0: v = v * 0.5f + 1; break;
      case 1: v = sqrtf(fabsf(v) + 1); break;
      case 2: v -= 3; break;
      case 3: v = __expf(-v * v); break;
      case 4: v = v / 7 + 1; break;
      default: v = 2 - v;
    }
  out[GID] = v;
}
KERNEL odd_or_even(float* a, int n) {
  float v = a[GID];
  if (T % 2) for (int i = 0; i < n; i++) v = v * 0.9f + 0.1f;
  else for (int i = 0; i < n; i++) v = v * v * 0.5f - 0.2f;
  a[GID] = v;
}
KERNEL uneven(const int* turns, float* out) {
  float v = GID;
  for (int i = 0; i < turns[GID]; i++) v = v * 0.5f + i;
  out[GID] = v;
}
KERNEL digit_sums(const unsigned* in, int* out, int base) {
  int sum = 0;
  for (unsigned v = in[GID]; v; v /= base) sum += v % base;
  out[GID] = sum;
}
KERNEL bits_one_by_one(const unsigned* in, int* out) {
  int count = 0;
  for (unsigned v = in[GID]; v; v >>= 1) count += v & 1;
  out[GID] = count;
}
KERNEL crc(const unsigned* in, unsigned* out, int n) {
  unsigned c = ~0u;
  for (int i = 0; i < n; i++) {
    c ^= in[i * ALL + GID];
    for (int b = 0; b < 32; b++) c = c & 1 ? c >> 1 ^ 0xEDB88320 : c >> 1;
  }
  out[GID] = c;
}
KERNEL long_collatz(int* out) {
  int steps = 0;
  for (u64 v = GID + 1; v != 1; steps++) v = v % 2 ? 3 * v + 1 : v / 2;
  out[GID] = steps;
}
KERNEL long_generator(float* out, int n) {
  u64 s = GID;
  float sum = 0;
  for (int i = 0; i < n; i++) s = s * 6364136223846793005ull + 1442695040888963407ull, sum += (s >> 40) / 16777216.0f;
  out[GID] = sum;
}
KERNEL lehmer(int* out, int n, int modulus) {
  long long s = GID + 1;
  for (int i = 0; i < n; i++) s = s * 48271 % modulus;
  out[GID] = s;
}
KERNEL unravel(const float* in, float* out, int w, int h) {
  size_t i = (size_t)blockIdx.x * blockDim.x + T, x = i % w, y = i / w % h, z = i / w / h;
  out[(z * h + h - 1 - y) * w + x] = in[i];
}
KERNEL coprimes(int* out, int n) {
  int count = 0;
  for (int k = 1; k < n; k++) {
    int a = GID + 1, b = k;
    while (b) { int t = a % b; a = b, b = t; }
    count += a == 1;
  }
  out[GID] = count;
}
KERNEL scramble(unsigned* v, int n) {
  unsigned a = v[GID], b = GID, sum = 0;
  for (int i = 0; i < n; i++) {
    sum += 0x9e3779b9;
    a += ((b << 4) + 11) ^ (b + sum) ^ ((b >> 5) + 22), b += ((a << 4) + 33) ^ (a + sum) ^ ((a >> 5) + 44);
  }
  v[GID] = a ^ b;
}
KERNEL escape_double(int* out, int most) {
  double a = X / 400.0 - 2, b = Y / 400.0 - 1.28, x = 0, y = 0;
  int i = 0;
  while (i < most && x * x + y * y < 4) { double t = x * x - y * y + a; y = 2 * x * y + b, x = t, i++; }
  out[Y * 1024 + X] = i;
}
KERNEL bisect(const float* in, float* out) {
  float low = 0, high = 2, v = in[GID];
  while (high - low > 1e-6f) {
    float middle = (low + high) / 2;
    if (middle * middle * middle + middle > v) high = middle; else low = middle;
  }
  out[GID] = low;
}
KERNEL gaussians(float* out, int n) {
  unsigned s = GID * 2654435761u + 1;
  float sum = 0;
  for (int i = 0; i < n; i++) {
    float u = ((s = s * 1664525 + 1013904223) / 256 + 1) / 16777216.0f, v = (s = s * 1664525 + 1013904223) / 4294967296.0f;
    sum += sqrt(-2.0 * log(u)) * cos(6.283185307 * v);
  }
  out[GID] = sum;
}
KERNEL same_prefix(const byte* text, int* out, int n) {
  int best = 0;
  for (int back = 1; back <= n; back++) {
    int length = 0;
    while (length < 16 && text[GID + n + length] == text[GID + n - back + length]) length++;
    best = max(best, length);
  }
  out[GID] = best;
}

KERNEL swap_waiting(float* a, float* b, float z) { float t = a[GID], u = b[GID]; a[GID] = u + t * z; b[GID] = t + u * z; }
KERNEL take_and_clear(float* a, float* b) { float t = a[GID]; a[GID] = 0; b[GID] = t; }
KERNEL swap_looping(float* a, float* b, int n) { for (int i = GID; i < n; i += ALL) { float t = a[i]; a[i] = b[i]; b[i] = t; } }
#define RUN(k) KERNEL runs_##k(float* a) { int i = GID; for (int j = 0; j < k; j++) a[k * i + j] = j + i; }
RUN(3) RUN(6) RUN(8)
#define ROLLED(i, n) _Pragma("unroll 1") for (int i = 0; i < n; i++)
#define WORK(k) _Pragma("unroll") for (int j = 0; j < k; j++)
KERNEL arms_8(float* out, int n, int mask) {
  float v = GID, w = 1;
  ROLLED(i, n) if ((T + i) & mask) { WORK(8) v = v * v + w; } else { WORK(8) w = w * v - 0.5f; }
  out[GID] = v + w;
}
KERNEL short_loops(float* out, int n, int mask) {
  float v = GID;
  ROLLED(i, n) _Pragma("unroll 1") for (int j = 0; j <= ((T + i) & mask) + 3 - mask; j++) v = v * v + 1;
  out[GID] = v;
}
KERNEL switched(float* out, int n, int mask) {
  float v = GID;
  ROLLED(i, n) switch (((T & mask) + i) & 3) {
    case 0: WORK(6) v = v * v + 1; break;
    case 1: WORK(6) v = v * 0.5f - 1; break;
    case 2: WORK(6) v = v * v - 3; break;
    default: WORK(6) v = v * 0.7f + 5;
  }
  out[GID] = v;
}
KERNEL idle_loads(float* out, int n, int active) {
  __shared__ float s[512];
  s[T] = T, s[T + 256] = T;
  _Pragma("unroll 4") for (int i = 0; i < n; i++) {
    __syncthreads();
    if (T < active) s[T] += s[T + 256];
  }
  out[GID] = s[T];
}
