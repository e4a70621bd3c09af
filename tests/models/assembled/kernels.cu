// Kernels of a first course, written after the last change to the model of registers.
#define KERNEL extern "C" __global__ void
#define GX (blockIdx.x * blockDim.x + threadIdx.x)
#define GY (blockIdx.y * blockDim.y + threadIdx.y)
#define ALL 0xffffffffu

__constant__ float taps[11];
__constant__ float turn[9];

struct Account { int id; float balance, rate; };
struct Ball { float x, y, vx, vy; };

// One element for each thread.

KERNEL clamp_values(float* a, float low, float high, int n) {
  int i = GX;
  if (i < n) a[i] = fminf(fmaxf(a[i], low), high);
}

KERNEL blend(const unsigned char* a, const unsigned char* b, unsigned char* out, float share, int n) {
  int i = GX;
  if (i < n) out[i] = share * a[i] + (1 - share) * b[i];
}

KERNEL complex_product(const float2* a, const float2* b, float2* c, int n) {
  int i = GX;
  if (i >= n) return;
  float2 u = a[i], v = b[i];
  c[i] = make_float2(u.x * v.x - u.y * v.y, u.x * v.y + u.y * v.x);
}

KERNEL add_interest(Account* accounts, int years, int n) {
  int i = GX;
  if (i < n) accounts[i].balance *= powf(1 + accounts[i].rate, years);
}

KERNEL softplus(const float* in, float* out, int n) {
  for (int i = GX; i < n; i += gridDim.x * blockDim.x) out[i] = logf(1 + expf(in[i]));
}

KERNEL triad(double* a, const double* b, const double* c, double scale, int n) {
  int stride = gridDim.x * blockDim.x;
  for (int i = GX; i < n; i += stride) a[i] = b[i] + scale * c[i];
}

KERNEL slopes(const float* y, float* out, float h, int n) {
  int i = GX;
  if (i > 0 && i < n - 1) out[i] = (y[i + 1] - y[i - 1]) / (2 * h);
}

KERNEL rotate_points(float3* points, int n) {
  int i = GX;
  if (i >= n) return;
  float3 p = points[i];
  points[i] = make_float3(turn[0] * p.x + turn[1] * p.y + turn[2] * p.z,
                          turn[3] * p.x + turn[4] * p.y + turn[5] * p.z,
                          turn[6] * p.x + turn[7] * p.y + turn[8] * p.z);
}

KERNEL bounce(Ball* balls, float dt, float side, int n) {
  int i = GX;
  if (i >= n) return;
  Ball b = balls[i];
  b.x += b.vx * dt, b.y += b.vy * dt;
  if (b.x < 0 || b.x > side) b.vx = -b.vx;
  if (b.y < 0 || b.y > side) b.vy = -b.vy;
  balls[i] = b;
}

KERNEL rms_step(float* w, float* mean, const float* g, float rate, int n) {
  int i = GX;
  if (i >= n) return;
  mean[i] = 0.9f * mean[i] + 0.1f * g[i] * g[i];
  w[i] -= rate * g[i] / (sqrtf(mean[i]) + 1e-8f);
}

KERNEL quantise(const float* in, signed char* out, float scale, int n) {
  int i = GX;
  if (i < n) out[i] = max(-127, min(127, (int)rintf(in[i] * scale)));
}

KERNEL shift_round(const int* in, int* out, int by, int n) {
  int i = GX;
  if (i < n) out[(i + by) % n] = in[i];
}

KERNEL tone(float* wave, float pitch, float rate, int n) {
  int i = GX;
  if (i < n) wave[i] = sinf(6.2831853f * pitch * i / rate);
}

KERNEL distances(const double* x, const double* y, double* out, double x0, double y0, int n) {
  int i = GX;
  if (i < n) out[i] = sqrt((x[i] - x0) * (x[i] - x0) + (y[i] - y0) * (y[i] - y0));
}

KERNEL split_fields(const Ball* balls, float* x, float* y, float* vx, float* vy, int n) {
  int i = GX;
  if (i < n) x[i] = balls[i].x, y[i] = balls[i].y, vx[i] = balls[i].vx, vy[i] = balls[i].vy;
}

KERNEL grades(const int* marks, char* letters, int n) {
  int i = GX;
  if (i >= n) return;
  int m = marks[i];
  letters[i] = m >= 90 ? 'A' : m >= 80 ? 'B' : m >= 70 ? 'C' : m >= 60 ? 'D' : 'F';
}

// Images and grids.

KERNEL mirror(const uchar4* in, uchar4* out, int width, int height) {
  int x = GX, y = GY;
  if (x < width && y < height) out[y * width + x] = in[y * width + width - 1 - x];
}

KERNEL crop(const float* in, float* out, int pitch, int left, int top, int width, int height) {
  int x = GX, y = GY;
  if (x < width && y < height) out[y * width + x] = in[(y + top) * pitch + x + left];
}

KERNEL to_yuv(const unsigned char* rgb, unsigned char* yuv, int width, int height) {
  int x = GX, y = GY;
  if (x >= width || y >= height) return;
  int at = 3 * (y * width + x), r = rgb[at], g = rgb[at + 1], b = rgb[at + 2];
  yuv[at] = ((66 * r + 129 * g + 25 * b + 128) >> 8) + 16;
  yuv[at + 1] = ((-38 * r - 74 * g + 112 * b + 128) >> 8) + 128;
  yuv[at + 2] = ((112 * r - 94 * g - 18 * b + 128) >> 8) + 128;
}

KERNEL sharpen(const float* in, float* out, int width, int height) {
  int x = GX, y = GY, at = y * width + x;
  if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
  out[at] = 5 * in[at] - in[at - 1] - in[at + 1] - in[at - width] - in[at + width];
}

KERNEL dilate(const unsigned char* in, unsigned char* out, int width, int height) {
  int x = GX, y = GY, most = 0;
  if (x >= width || y >= height) return;
  for (int v = max(y - 2, 0); v <= min(y + 2, height - 1); v++)
    for (int u = max(x - 2, 0); u <= min(x + 2, width - 1); u++) most = max(most, in[v * width + u]);
  out[y * width + x] = most;
}

KERNEL vignette(float* image, int width, int height) {
  int x = GX, y = GY;
  if (x >= width || y >= height) return;
  float dx = x - 0.5f * width, dy = y - 0.5f * height;
  image[y * width + x] *= expf(-(dx * dx + dy * dy) / (width * height));
}

KERNEL filter_columns(const float* in, float* out, int width, int height) {
  int x = GX, y = GY;
  float sum = 0;
  for (int k = -5; k <= 5; k++) sum += taps[k + 5] * in[min(max(y + k, 0), height - 1) * width + x];
  out[y * width + x] = sum;
}

KERNEL red_black(double* u, const double* f, int n, int colour) {
  int x = GX + 1, y = GY + 1, at = y * n + x;
  if (x < n - 1 && y < n - 1 && (x + y) % 2 == colour)
    u[at] = 0.25 * (u[at - 1] + u[at + 1] + u[at - n] + u[at + n] - f[at]);
}

KERNEL react(const float* a, const float* b, float* next_a, float* next_b, int n, float feed, float kill) {
  int at = (GY + 1) * n + GX + 1;
  float la = a[at - 1] + a[at + 1] + a[at - n] + a[at + n] - 4 * a[at];
  float lb = b[at - 1] + b[at + 1] + b[at - n] + b[at + n] - 4 * b[at];
  float meeting = a[at] * b[at] * b[at];
  next_a[at] = a[at] + 0.2f * la - meeting + feed * (1 - a[at]);
  next_b[at] = b[at] + 0.1f * lb + meeting - (feed + kill) * b[at];
}

KERNEL nearest_seed(const int2* seeds, int count, int* owner, int width) {
  int x = GX, y = GY, best = 1 << 30, which = 0;
  for (int s = 0; s < count; s++) {
    int dx = seeds[s].x - x, dy = seeds[s].y - y;
    if (dx * dx + dy * dy < best) best = dx * dx + dy * dy, which = s;
  }
  owner[y * width + x] = which;
}

KERNEL burning_ship(unsigned char* image, int width, float scale) {
  int x = GX, y = GY, round = 0;
  float re = 0, im = 0;
  for (; round < 255 && re * re + im * im <= 4; round++) {
    float next = re * re - im * im + x * scale - 2;
    im = 2 * fabsf(re * im) + y * scale - 2, re = next;
  }
  image[y * width + x] = round;
}

KERNEL shade_sphere(float* image, int width, float3 centre, float radius) {
  int x = GX, y = GY;
  float dx = x - centre.x, dy = y - centre.y, left = radius * radius - dx * dx - dy * dy;
  image[y * width + x] = left > 0 ? fmaxf(0, (dx + dy + sqrtf(left)) * 0.577f / radius) : 0;
}

KERNEL match_patch(const float* image, const float* patch, float* error, int width) {
  int x = GX, y = GY;
  float sum = 0;
  for (int v = 0; v < 8; v++)
    for (int u = 0; u < 8; u++) sum += fabsf(image[(y + v) * width + x + u] - patch[v * 8 + u]);
  error[y * width + x] = sum;
}

// Shared memory.

KERNEL reverse_blocks(int* a) {
  extern __shared__ int cells[];
  cells[threadIdx.x] = a[GX];
  __syncthreads();
  a[GX] = cells[blockDim.x - 1 - threadIdx.x];
}

KERNEL moving_mean(const float* in, float* out, int n) {
  __shared__ float window[256 + 8];
  int i = GX, t = threadIdx.x;
  window[t] = i < n ? in[i] : 0;
  if (t < 8) window[256 + t] = i + 256 < n ? in[i + 256] : 0;
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 9; k++) sum += window[t + k];
  if (i < n) out[i] = sum / 9;
}

KERNEL least_and_most(const int* in, int* least, int* most, int n) {
  __shared__ int low[256], high[256];
  int t = threadIdx.x;
  low[t] = high[t] = in[min((int)GX, n - 1)];
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (t < half) low[t] = min(low[t], low[t + half]), high[t] = max(high[t], high[t + half]);
  }
  if (t == 0) atomicMin(least, low[0]), atomicMax(most, high[0]);
}

KERNEL squared_error(const double* a, const double* b, double* partial, int n) {
  __shared__ double sums[128];
  int t = threadIdx.x, i = GX;
  sums[t] = i < n ? (a[i] - b[i]) * (a[i] - b[i]) : 0;
  __syncthreads();
  for (int step = 1; step < blockDim.x; step *= 2) {
    if (t % (2 * step) == 0) sums[t] += sums[t + step];
    __syncthreads();
  }
  if (t == 0) partial[blockIdx.x] = sums[0];
}

KERNEL running_maximum(const float* in, float* out) {
  __shared__ float now[256], next[256];
  int t = threadIdx.x;
  now[t] = in[GX];
  __syncthreads();
  for (int back = 1; back < 256; back <<= 1) {
    next[t] = t >= back ? fmaxf(now[t], now[t - back]) : now[t];
    __syncthreads();
    now[t] = next[t];
    __syncthreads();
  }
  out[GX] = now[t];
}

KERNEL count_ages(const int* ages, int* counts, int n) {
  __shared__ int bins[12];
  if (threadIdx.x < 12) bins[threadIdx.x] = 0;
  __syncthreads();
  for (int i = GX; i < n; i += gridDim.x * blockDim.x) atomicAdd(&bins[min(ages[i] / 10, 11)], 1);
  __syncthreads();
  if (threadIdx.x < 12) atomicAdd(&counts[threadIdx.x], bins[threadIdx.x]);
}

KERNEL quarter_turn(const float* in, float* out, int n) {
  __shared__ float tile[16][17];
  int x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = in[GY * n + GX];
  __syncthreads();
  out[(blockIdx.x * 16 + y) * n + n - 16 - blockIdx.y * 16 + x] = tile[15 - x][y];
}

KERNEL blur_tile(const float* in, float* out, int width, int height) {
  __shared__ float tile[16][16];
  int tx = threadIdx.x, ty = threadIdx.y, x = blockIdx.x * 14 + tx - 1, y = blockIdx.y * 14 + ty - 1;
  bool inside = x >= 0 && y >= 0 && x < width && y < height;
  tile[ty][tx] = inside ? in[y * width + x] : 0;
  __syncthreads();
  if (!inside || tx < 1 || ty < 1 || tx > 14 || ty > 14) return;
  float sum = 0;
  for (int v = -1; v <= 1; v++)
    for (int u = -1; u <= 1; u++) sum += tile[ty + v][tx + u];
  out[y * width + x] = sum * (1.0f / 9);
}

KERNEL close_pairs(const float2* points, int* counts, float reach, int n) {
  __shared__ float2 others[128];
  float2 mine = points[GX];
  int count = 0;
  for (int start = 0; start < n; start += 128) {
    others[threadIdx.x] = points[start + threadIdx.x];
    __syncthreads();
    for (int k = 0; k < 128; k++) {
      float dx = others[k].x - mine.x, dy = others[k].y - mine.y;
      count += dx * dx + dy * dy < reach * reach;
    }
    __syncthreads();
  }
  counts[GX] = count;
}

KERNEL automaton(int* cells, int rule, int rounds) {
  __shared__ int row[256];
  int t = threadIdx.x, mine = cells[GX];
  for (int round = 0; round < rounds; round++) {
    row[t] = mine;
    __syncthreads();
    mine = rule >> (4 * row[(t + 255) % 256] + 2 * mine + row[(t + 1) % 256]) & 1;
    __syncthreads();
  }
  cells[GX] = mine;
}

KERNEL haar(float* a) {
  __shared__ float s[512];
  int t = threadIdx.x;
  a += blockIdx.x * 512;
  s[t] = a[t], s[t + 256] = a[t + 256];
  for (int half = 256; half >= 1; half /= 2) {
    __syncthreads();
    float left = t < half ? s[2 * t] : 0, right = t < half ? s[2 * t + 1] : 0;
    __syncthreads();
    if (t < half) s[t] = (left + right) / 2, a[half + t] = (left - right) / 2;
  }
  if (t == 0) a[0] = s[0];
}

// Warps and atomics.

KERNEL warp_maximum(const float* in, float* out) {
  float v = in[GX];
  for (int across = 16; across > 0; across /= 2) v = fmaxf(v, __shfl_xor_sync(ALL, v, across));
  if (threadIdx.x % 32 == 0) out[GX / 32] = v;
}

KERNEL cosines(const float* rows, const float* query, float* out, int length) {
  int row = GX / 32, lane = threadIdx.x % 32;
  float dot = 0, size = 0;
  for (int k = lane; k < length; k += 32) {
    float v = rows[row * length + k];
    dot += v * query[k], size += v * v;
  }
  for (int down = 16; down > 0; down /= 2)
    dot += __shfl_down_sync(ALL, dot, down), size += __shfl_down_sync(ALL, size, down);
  if (lane == 0) out[row] = dot * rsqrtf(size);
}

KERNEL pack_signs(const float* in, unsigned* bits) {
  unsigned votes = __ballot_sync(ALL, in[GX] < 0);
  if (threadIdx.x % 32 == 0) bits[GX / 32] = votes;
}

KERNEL first_above(const float* in, float limit, int* first, int n) {
  int i = GX;
  if (i < n && in[i] > limit) atomicMin(first, i);
}

KERNEL degrees(const int2* edges, int* degree, int n) {
  int i = GX;
  if (i < n) atomicAdd(&degree[edges[i].x], 1), atomicAdd(&degree[edges[i].y], 1);
}

KERNEL deposit(const float* x, const float* charge, float* grid, int n) {
  int i = GX;
  if (i >= n) return;
  int cell = floorf(x[i]);
  float share = x[i] - cell;
  atomicAdd(&grid[cell], charge[i] * (1 - share));
  atomicAdd(&grid[cell + 1], charge[i] * share);
}

KERNEL insert_keys(const int* keys, int* table, int size, int n) {
  int i = GX;
  if (i >= n) return;
  int key = keys[i];
  for (int slot = key * 2654435761u % size;; slot = (slot + 1) % size) {
    int found = atomicCAS(&table[slot], -1, key);
    if (found == -1 || found == key) return;
  }
}

KERNEL partition(const int* in, int* out, int* ends, int pivot, int n) {
  int i = GX;
  if (i >= n) return;
  if (in[i] < pivot) out[atomicAdd(&ends[0], 1)] = in[i];
  else out[n - 1 - atomicAdd(&ends[1], 1)] = in[i];
}

// Loops.

KERNEL digit_sums(const unsigned* in, int* out) {
  int sum = 0;
  for (unsigned v = in[GX]; v; v /= 10) sum += v % 10;
  out[GX] = sum;
}

KERNEL fibonacci(unsigned long long* out) {
  unsigned long long a = 0, b = 1;
  for (int k = 0; k < threadIdx.x; k++) {
    unsigned long long next = a + b;
    a = b, b = next;
  }
  out[GX] = a;
}

KERNEL random_walks(int* ends, int steps) {
  unsigned state = GX + 1;
  int place = 0;
  for (int k = 0; k < steps; k++) {
    state ^= state << 13, state ^= state >> 17, state ^= state << 5;
    place += state & 1 ? 1 : -1;
  }
  ends[GX] = place;
}

KERNEL bisect(const float* targets, float* roots) {
  float low = 0, high = 100, target = targets[GX];
  while (high - low > 1e-4f) {
    float middle = (low + high) / 2;
    if (middle * middle * middle + middle < target) low = middle;
    else high = middle;
  }
  roots[GX] = low;
}

KERNEL springs(float* x, float* v, const float* stiffness, float dt, int steps) {
  int i = GX;
  float place = x[i], speed = v[i], k = stiffness[i];
  for (int s = 0; s < steps; s++) speed -= (k * place + 0.1f * speed) * dt, place += speed * dt;
  x[i] = place, v[i] = speed;
}

KERNEL series(const double* x, double* out, int terms) {
  double term = 1, sum = 1;
  for (int k = 1; k < terms; k++) term *= x[GX] / k, sum += term;
  out[GX] = sum;
}

KERNEL find_roots(const int* parent, int* root, int n) {
  int i = GX;
  if (i >= n) return;
  int at = i;
  while (parent[at] != at) at = parent[at];
  root[i] = at;
}

KERNEL palindromes(const char* text, const int* starts, bool* out, int n) {
  int word = GX;
  if (word >= n) return;
  int left = starts[word], right = starts[word + 1] - 1;
  while (left < right && text[left] == text[right]) left++, right--;
  out[word] = left >= right;
}

KERNEL correlate(const float* x, float* out, int n) {
  int lag = GX;
  float sum = 0;
  for (int i = 0; i + lag < n; i++) sum += x[i] * x[i + lag];
  out[lag] = sum;
}

KERNEL standardise_columns(float* a, int rows, int columns) {
  int c = GX;
  if (c >= columns) return;
  float sum = 0, squares = 0;
  for (int r = 0; r < rows; r++) sum += a[r * columns + c], squares += a[r * columns + c] * a[r * columns + c];
  float mean = sum / rows, scale = rsqrtf(squares / rows - mean * mean);
  for (int r = 0; r < rows; r++) a[r * columns + c] = (a[r * columns + c] - mean) * scale;
}

KERNEL neighbours_mean(const int* starts, const int* links, const float* in, float* out, int n) {
  int node = GX;
  if (node >= n) return;
  float sum = 0;
  for (int k = starts[node]; k < starts[node + 1]; k++) sum += in[links[k]];
  out[node] = sum / max(starts[node + 1] - starts[node], 1);
}

KERNEL knapsack_row(const int* before, int* after, int weight, int worth, int capacity) {
  int room = GX;
  if (room <= capacity) after[room] = room < weight ? before[room] : max(before[room], before[room - weight] + worth);
}

KERNEL sort_rows(int* a, int length) {
  int* row = a + GX * length;
  for (int i = 1; i < length; i++) {
    int v = row[i], j = i;
    for (; j > 0 && row[j - 1] > v; j--) row[j] = row[j - 1];
    row[j] = v;
  }
}

// Matrices, pragmas, restrict and bounds.

KERNEL dense_layer(const float* x, const float* w, const float* bias, float* y, int batch, int in, int out) {
  int o = GX, b = GY;
  if (o >= out || b >= batch) return;
  float sum = bias[o];
  for (int k = 0; k < in; k++) sum += x[b * in + k] * w[k * out + o];
  y[b * out + o] = fmaxf(sum, 0);
}

KERNEL kronecker(const float* a, const float* b, float* c, int n, int m) {
  int x = GX, y = GY;
  if (x < n * m && y < n * m) c[y * n * m + x] = a[y / m * n + x / m] * b[y % m * m + x % m];
}

KERNEL determinants(const float* all, float* out) {
  const float* m = all + 9 * GX;
  out[GX] = m[0] * (m[4] * m[8] - m[5] * m[7]) - m[1] * (m[3] * m[8] - m[5] * m[6]) +
            m[2] * (m[3] * m[7] - m[4] * m[6]);
}

template <int COPIES>
__device__ void weigh(const float* a, const float* w, float* out, int n) {
  float sum = 0;
#pragma unroll COPIES
  for (int k = 0; k < n; k++) sum += a[k * n + GX] * w[k];
  out[GX] = sum;
}

KERNEL weigh_rolled(const float* a, const float* w, float* out, int n) { weigh<1>(a, w, out, n); }
KERNEL weigh_by_eights(const float* a, const float* w, float* out, int n) { weigh<8>(a, w, out, n); }

__device__ void subtract_eight(const float* a, const float* b, float* c) {
  int first = blockIdx.x * 2048 + threadIdx.x;
  for (int k = 0; k < 8; k++) c[first + 256 * k] = a[first + 256 * k] - b[first + 256 * k];
}

KERNEL subtract_aliased(const float* a, const float* b, float* c) { subtract_eight(a, b, c); }
KERNEL subtract_restricted(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c) {
  subtract_eight(a, b, c);
}

// Shortest paths: a product in which sums take the place of products. Each thread has SIDE x SIDE results.
template <int SIDE>
__device__ void min_plus(const float* a, const float* b, float* c, int n) {
  __shared__ float left[8][16 * SIDE], right[8][16 * SIDE];
  int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * 16 * SIDE, start = blockIdx.x * 16 * SIDE;
  float best[SIDE][SIDE];
  for (int i = 0; i < SIDE * SIDE; i++) best[i / SIDE][i % SIDE] = 1e30f;
  for (int base = 0; base < n; base += 8) {
    for (int i = 0; i < SIDE; i++)
      if (y < 8) left[y][16 * i + x] = a[(base + y) * n + top + 16 * i + x];
      else right[y - 8][16 * i + x] = b[(base + y - 8) * n + start + 16 * i + x];
    __syncthreads();
    for (int k = 0; k < 8; k++)
      for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++) best[i][j] = fminf(best[i][j], left[k][16 * i + y] + right[k][16 * j + x]);
    __syncthreads();
  }
  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++) c[(top + 16 * i + y) * n + start + 16 * j + x] = best[i][j];
}

KERNEL paths_2(const float* a, const float* b, float* c, int n) { min_plus<2>(a, b, c, n); }
KERNEL paths_4(const float* a, const float* b, float* c, int n) { min_plus<4>(a, b, c, n); }
KERNEL paths_6(const float* a, const float* b, float* c, int n) { min_plus<6>(a, b, c, n); }
KERNEL __launch_bounds__(256, 5) paths_6_bounded(const float* a, const float* b, float* c, int n) {
  min_plus<6>(a, b, c, n);
}

KERNEL moments(const float* in, float* out, int rows) {
  float sums[24] = {};
  for (int r = 0; r < rows; r++) {
    float v = in[r * 1024 + GX], power = 1;
#pragma unroll
    for (int k = 0; k < 24; k++) sums[k] += power *= v;
  }
  for (int k = 0; k < 24; k++) out[k * 1024 + GX] = sums[k];
}
