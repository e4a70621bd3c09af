// Kernels like those of spellings.cu, written and recorded after the rules had been fitted to those. They showed
// how well the rules carry over. swap_red_and_blue differed then, and led to a further rule.
#define KERNEL extern "C" __global__ void

struct Ball { float x, y, vx, vy; };
struct Student { float homework, exam, total; };
struct __align__(16) Box { float left, top, right, bottom; };

__constant__ float blur[3] = {0.25f, 0.5f, 0.25f};

__device__ int global_id() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ float clamp_to(float x, float low, float high) { if (x < low) return low; if (x > high) return high; return x; }
__device__ float dot3(const float* a, const float* b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
__device__ void order(int& a, int& b) { if (a > b) { int t = a; a = b; b = t; } }

KERNEL saxpy_twice(const float* x, float* y, int n) {
  int idx = global_id();
  if (idx < n) { y[idx] = 2 * x[idx] + y[idx]; y[idx] = y[idx] * y[idx]; }
}
KERNEL cube(const float* in, float* out, int n) { int idx = global_id(); if (idx < n) out[idx] = in[idx] * in[idx] * in[idx]; }
KERNEL hypotenuse(const float* a, const float* b, float* c, int n) {
  int idx = global_id();
  if (idx >= n) return;
  c[idx] = sqrtf(a[idx] * a[idx] + b[idx] * b[idx]);
}
KERNEL sum_and_difference(const float* a, const float* b, float* sum, float* difference, int n) {
  int idx = global_id();
  if (idx < n) { sum[idx] = a[idx] + b[idx]; difference[idx] = a[idx] - b[idx]; }
}
KERNEL two_copies(const int* in, int* first, int* second, int n) { int idx = global_id(); if (idx < n) { first[idx] = in[idx]; second[idx] = in[idx]; } }
KERNEL quadratic(const float* a, const float* b, const float* c, float* root, int n) {
  int idx = global_id();
  if (idx < n) {
    float d = b[idx] * b[idx] - 4 * a[idx] * c[idx];
    if (d >= 0) root[idx] = (-b[idx] + sqrtf(d)) / (2 * a[idx] + 1);
  }
}
KERNEL sigmoid_slope(const float* __restrict__ in, float* __restrict__ value, float* __restrict__ slope) {
  int idx = global_id();
  value[idx] = 1 / (1 + expf(-in[idx]));
  slope[idx] = value[idx] * (1 - value[idx]) * in[idx];
}
KERNEL leaky(float* data, int n) {
  int idx = global_id();
  if (idx < n) { if (data[idx] < 30) data[idx] = 0.1f * data[idx]; }
}
KERNEL sign_of(const int* in, int* out, int n) {
  int idx = global_id();
  if (idx < n) {
    if (in[idx] > 50) out[idx] = 1;
    else if (in[idx] < 50) out[idx] = -1;
    else out[idx] = 0;
  }
}
KERNEL absolute_difference(const int* a, const int* b, int* out) {
  int idx = global_id();
  if (a[idx] > b[idx + 3]) out[idx] = a[idx] - b[idx + 3];
  else out[idx] = b[idx + 3] - a[idx];
}
KERNEL threshold_image(const unsigned char* in, unsigned char* out, int odd) {  // launch 2,2 16,16
  int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col < odd && row < odd) {
    if (in[row * odd + col] > 60) out[row * odd + col] = 255;
    else out[row * odd + col] = 0;
  }
}
KERNEL clamp_with_helper(const float* in, const float* limits, float* out, int big) {
  for (int idx = global_id(); idx < big; idx += blockDim.x * gridDim.x) out[idx] = clamp_to(in[idx], limits[0], limits[1]);
}
KERNEL tax(const float* income, float* due, int big) {
  int stride = blockDim.x * gridDim.x;
  for (int idx = global_id(); idx < big; idx += stride) {
    if (income[idx] < 20) due[idx] = income[idx] * 0.1f;
    else due[idx] = 2 + (income[idx] - 20) * 0.3f;
  }
}
KERNEL caesar(unsigned char* text, int k, int n) {
  int idx = global_id();
  if (idx < n && text[idx] >= 'A' && text[idx] <= 'Z') text[idx] = (text[idx] - 'A' + k) % 26 + 'A';
}
KERNEL mask_and_count(const float* in, int* mask, int* count) {
  int idx = global_id();
  if (in[idx] > 70) mask[idx] = 1; else mask[idx] = 0;
  if (mask[idx]) atomicAdd(count, 1);
}
KERNEL reverse_in_place(int* data, int n) {
  int idx = global_id();
  if (idx < n / 2) { int t = data[idx]; data[idx] = data[n - 1 - idx]; data[n - 1 - idx] = t; }
}
KERNEL peaks(const float* in, int* is_peak, int n) {
  int idx = global_id();
  if (idx > 0 && idx < n - 1) is_peak[idx] = in[idx] > in[idx - 1] && in[idx] > in[idx + 1];
}
KERNEL second_difference(const float* u, float* next, int n) {
  int idx = global_id();
  if (idx >= 1 && idx < n - 1) next[idx] = u[idx] + 0.1f * (u[idx - 1] - 2 * u[idx] + u[idx + 1]);
}
KERNEL wrapped_blur(const float* in, float* out, int n) {
  int idx = global_id();
  if (idx < n) { out[idx] = 0; for (int j = -1; j <= 1; j++) out[idx] += blur[j + 1] * in[(idx + j + n) % n]; }
}
KERNEL matrix_times_vector(const float* m, const float* v, float* out, int w, int n) {
  int row = global_id();
  if (row < n) { float sum = 0; for (int col = 0; col < w; col++) sum += m[row * w + col] * v[col]; out[row] = sum; }
}
KERNEL column_sums(const float* m, float* sums, int w, int n) {
  int col = global_id();
  if (col < n) for (int row = 0; row < w; row++) sums[col] += m[row * n + col];
}
KERNEL row_average(const float* m, float* average, int k, int n) {
  int row = global_id();
  if (row >= n) return;
  average[row] = 0;
  for (int col = 0; col < k; col++) average[row] += m[row * k + col];
  average[row] /= k;
}
KERNEL row_range(const int* m, int* low, int* high, int k) {
  int row = global_id(), least = m[row * k], most = m[row * k];
  for (int col = 1; col < k; col++) {
    if (m[row * k + col] < least) least = m[row * k + col];
    if (m[row * k + col] > most) most = m[row * k + col];
  }
  low[row] = least;
  high[row] = most;
}
KERNEL nearest_centre(const float* x, const float* centres, int* label, int k) {
  int idx = global_id();
  float best = 1e30f;
  for (int c = 0; c < k; c++) {
    float d = (x[idx] - centres[c]) * (x[idx] - centres[c]);
    if (d < best) { best = d; label[idx] = c; }
  }
}
KERNEL count_equal(const int* in, int* count, int w) {
  int idx = global_id();
  count[idx] = 0;
  for (int j = 0; j < w; j++) if (in[j] == in[idx]) count[idx]++;
}
KERNEL is_prime(const int* in, int* out) {
  int idx = global_id(), prime = in[idx] > 1;
  for (int d = 2; d * d <= in[idx]; d++) if (in[idx] % d == 0) { prime = 0; break; }
  out[idx] = prime;
}
KERNEL greatest_divisor(int* a, int* b) {
  int idx = global_id();
  while (b[idx + 1] != 0) { int rest = a[idx] % b[idx + 1]; a[idx] = b[idx + 1]; b[idx + 1] = rest; }
}
KERNEL newton(const float* in, float* root) {
  int idx = global_id();
  root[idx] = in[idx] + 1;
  for (int step = 0; step < 5; step++) root[idx] = 0.5f * (root[idx] + in[idx] / root[idx]);
}
KERNEL interest(float* balance, const float* __restrict__ rate, int odd) {
  int idx = global_id();
  for (int year = 0; year < odd; year++) balance[idx] += balance[idx] * rate[idx] / 1000;
}
KERNEL moving_average(const float* in, float* out, int k, int n) {
  int idx = global_id();
  if (idx >= n) return;
  float sum = 0;
  int count = 0;
  for (int j = idx; j < idx + k && j < n; j++) { sum += in[j]; count++; }
  out[idx] = sum / count;
}
KERNEL small_softmax(const float* in, float* out) {
  int idx = global_id();
  float total = 0;
  for (int j = 0; j < 4; j++) total += expf(in[idx * 4 + j] / 50);
  for (int j = 0; j < 4; j++) out[idx * 4 + j] = expf(in[idx * 4 + j] / 50) / total;
}
KERNEL sort_three(int* data) {
  int* mine = data + 3 * global_id();
  order(mine[0], mine[1]);
  order(mine[1], mine[2]);
  order(mine[0], mine[1]);
}
KERNEL normalise(float* v) {
  float* mine = &v[3 * global_id()];
  float length = sqrtf(dot3(mine, mine)) + 1;
  for (int j = 0; j < 3; j++) mine[j] /= length;
}
KERNEL bounce(Ball* balls, int n) {
  int idx = global_id();
  if (idx >= n) return;
  balls[idx].x += balls[idx].vx;
  balls[idx].y += balls[idx].vy;
  if (balls[idx].x > 100) balls[idx].vx = -balls[idx].vx;
  if (balls[idx].y > 100) balls[idx].vy = -balls[idx].vy;
}
KERNEL totals(Student* students, int n) {
  int idx = global_id();
  if (idx < n) { Student s = students[idx]; s.total = 0.4f * s.homework + 0.6f * s.exam; students[idx] = s; }
}
KERNEL speeds(const Ball* balls, float* speed) { Ball b = balls[global_id()]; speed[global_id()] = sqrtf(b.vx * b.vx + b.vy * b.vy); }
KERNEL areas(const Box* boxes, float* area, int n) {
  int idx = global_id();
  if (idx < n) area[idx] = (boxes[idx].right - boxes[idx].left) * (boxes[idx].bottom - boxes[idx].top);
}
KERNEL rotate_points(const float2* in, float2* out) {
  int idx = global_id();
  out[idx].x = 0.6f * in[idx].x - 0.8f * in[idx].y;
  out[idx].y = 0.8f * in[idx].x + 0.6f * in[idx].y;
}
KERNEL swap_red_and_blue(uchar4* pixels, int n) {
  int idx = global_id();
  if (idx < n) { uchar4 p = pixels[idx]; pixels[idx] = make_uchar4(p.z, p.y, p.x, p.w); }
}
KERNEL brighten_channels(unsigned char* rgb, int n) {
  int idx = global_id();
  if (idx < n) for (int c = 0; c < 3; c++) { if (rgb[idx * 3 + c] > 80) rgb[idx * 3 + c] = 255; else rgb[idx * 3 + c] += 40; }
}
KERNEL pool(const float* in, float* out, int w) {  // launch 1 16,16
  int x = threadIdx.x, y = threadIdx.y;
  float best = in[2 * y * w + 2 * x];
  for (int dy = 0; dy < 2; dy++)
    for (int dx = 0; dx < 2; dx++)
      if (in[(2 * y + dy) * w + 2 * x + dx] > best) best = in[(2 * y + dy) * w + 2 * x + dx];
  out[y * 16 + x] = best;
}
KERNEL gradient(const float* in, float* out, int w) {  // launch 2,4 16,8
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= w - 1 || y >= w - 1) return;
  float gx = in[y * w + x + 1] - in[y * w + x], gy = in[(y + 1) * w + x] - in[y * w + x];
  out[y * w + x] = sqrtf(gx * gx + gy * gy);
}
KERNEL symmetrise(float* m, int w) {  // launch 2,2 16,16
  int col = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y;
  if (col > row) { m[row * w + col] = (m[row * w + col] + m[col * w + row]) / 2; m[col * w + row] = m[row * w + col]; }
}
KERNEL product_of_eights(const float* a, const float* b, float* c, int w) {  // launch 4,4 8,8
  __shared__ float left[8][8], right[8][8];
  int row = blockIdx.y * 8 + threadIdx.y, col = blockIdx.x * 8 + threadIdx.x;
  c[row * w + col] = 0;
  for (int phase = 0; phase < w / 8; ++phase) {
    left[threadIdx.y][threadIdx.x] = a[row * w + phase * 8 + threadIdx.x];
    right[threadIdx.y][threadIdx.x] = b[(phase * 8 + threadIdx.y) * w + col];
    __syncthreads();
    for (int j = 0; j < 8; ++j) c[row * w + col] += left[threadIdx.y][j] * right[j][threadIdx.x];
    __syncthreads();
  }
}
KERNEL cached_vector(const float* m, const float* v, float* out) {
  __shared__ float cache[32];
  if (threadIdx.x < 32) cache[threadIdx.x] = v[threadIdx.x];
  __syncthreads();
  float sum = 0;
  for (int col = 0; col < 32; col++) sum += m[col * 256 + global_id()] * cache[col];
  out[global_id()] = sum;
}
KERNEL block_minimum(const int* in, int* out, int n) {
  __shared__ int best[128];
  int tid = threadIdx.x, idx = global_id();
  best[tid] = idx < n ? in[idx] : 1000;
  __syncthreads();
  for (int step = 64; step >= 1; step /= 2) {
    if (tid < step) best[tid] = best[tid] < best[tid + step] ? best[tid] : best[tid + step];
    __syncthreads();
  }
  if (tid == 0) out[blockIdx.x] = best[0];
}
KERNEL block_argmax(const float* in, int* out) {
  __shared__ float value[128];
  __shared__ int where[128];
  int tid = threadIdx.x;
  value[tid] = in[global_id()];
  where[tid] = global_id();
  __syncthreads();
  for (int step = blockDim.x / 2; step > 0; step >>= 1) {
    if (tid < step) {
      if (value[tid + step] > value[tid]) { value[tid] = value[tid + step]; where[tid] = where[tid + step]; }
    }
    __syncthreads();
  }
  if (tid == 0) out[blockIdx.x] = where[0];
}
KERNEL subtract_block_mean(float* data) {
  __shared__ float part[128];
  int tid = threadIdx.x;
  part[tid] = data[global_id()];
  __syncthreads();
  for (int step = 1; step < 128; step *= 2) {
    if (tid % (2 * step) == 0) part[tid] += part[tid + step];
    __syncthreads();
  }
  data[global_id()] -= part[0] / 128;
}
KERNEL rank_in_block(const int* in, int* out) {
  __shared__ int keys[128];
  keys[threadIdx.x] = in[global_id()];
  __syncthreads();
  int rank = 0;
  for (int j = 0; j < blockDim.x; j++) if (keys[j] < keys[threadIdx.x]) rank++;
  out[global_id()] = rank;
}
KERNEL smooth_steps(float* data) {
  __shared__ float line[130];
  int tid = threadIdx.x + 1;
  line[tid] = data[global_id()];
  if (tid == 1) { line[0] = 0; line[129] = 0; }
  for (int step = 0; step < 3; step++) {
    __syncthreads();
    float next = (line[tid - 1] + line[tid] + line[tid + 1]) / 3;
    __syncthreads();
    line[tid] = next;
  }
  data[global_id()] = line[tid];
}
KERNEL tile_laplacian(const float* in, float* out, int w) {  // launch 2,2 16,16
  __shared__ float tile[16][16];
  int tx = threadIdx.x, ty = threadIdx.y, at = (blockIdx.y * 16 + ty) * w + blockIdx.x * 16 + tx;
  tile[ty][tx] = in[at];
  __syncthreads();
  if (tx > 0 && tx < 15 && ty > 0 && ty < 15)
    out[at] = tile[ty - 1][tx] + tile[ty + 1][tx] + tile[ty][tx - 1] + tile[ty][tx + 1] - 4 * tile[ty][tx];
  else
    out[at] = tile[ty][tx];
}
KERNEL potential(const float* x, const float* y, float* out) {
  __shared__ float xs[128], ys[128];
  xs[threadIdx.x] = x[threadIdx.x];
  ys[threadIdx.x] = y[threadIdx.x + 5];
  __syncthreads();
  float sum = 0;
  for (int j = 0; j < 128; j++) {
    float dx = xs[j] - x[global_id()], dy = ys[j] - y[global_id()];
    sum += 1 / sqrtf(dx * dx + dy * dy + 1);
  }
  out[global_id()] = sum;
}
KERNEL row_sums_of_tile(const float* in, float* out) {  // launch 1 16,16
  __shared__ float tile[16][16];
  tile[threadIdx.y][threadIdx.x] = in[threadIdx.y * 16 + threadIdx.x];
  __syncthreads();
  if (threadIdx.x == 0) { float sum = 0; for (int j = 0; j < 16; j++) sum += tile[threadIdx.y][j]; out[threadIdx.y] = sum; }
}
KERNEL digit_counts(const int* in, int* counts, int n) {
  __shared__ int mine[10];
  if (threadIdx.x < 10) mine[threadIdx.x] = 0;
  __syncthreads();
  if (global_id() < n) { atomicAdd(&mine[in[global_id()] % 10], 1); atomicAdd(&mine[in[global_id()] / 10 % 10], 1); }
  __syncthreads();
  if (threadIdx.x < 10) atomicAdd(&counts[threadIdx.x], mine[threadIdx.x]);
}
