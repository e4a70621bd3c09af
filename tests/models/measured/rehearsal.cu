// Kernels as they are handed in, timed to see what the model still lacked before its last trial.
#define KERNEL extern "C" __global__ void
#define INDEX int i = blockIdx.x * blockDim.x + threadIdx.x
#define PLACE int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y
typedef unsigned char byte;

template <int BM, int BN, int BK, int TM, int TN>
__device__ void blocked(const float* A, const float* B, float* C, int n) {
  constexpr int THREADS = BM * BN / (TM * TN);
  __shared__ float As[BM][BK], Bs[BK][BN];
  int t = threadIdx.x, col = t % (BN / TN), row = t / (BN / TN);
  A += blockIdx.y * BM * n, B += blockIdx.x * BN, C += blockIdx.y * BM * n + blockIdx.x * BN;
  float sums[TM][TN] = {}, a[TM], b[TN];
  for (int k0 = 0; k0 < n; k0 += BK) {
    for (int e = 0; e < BM * BK; e += THREADS) As[(e + t) / BK][(e + t) % BK] = A[(e + t) / BK * n + k0 + (e + t) % BK];
    for (int e = 0; e < BN * BK; e += THREADS) Bs[(e + t) / BN][(e + t) % BN] = B[(k0 + (e + t) / BN) * n + (e + t) % BN];
    __syncthreads();
    for (int k = 0; k < BK; k++) {
      for (int i = 0; i < TM; i++) a[i] = As[row * TM + i][k];
      for (int j = 0; j < TN; j++) b[j] = Bs[k][col * TN + j];
#pragma unroll
      for (int i = 0; i < TM; i++)
#pragma unroll
        for (int j = 0; j < TN; j++) sums[i][j] += a[i] * b[j];
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < TM; i++)
#pragma unroll
    for (int j = 0; j < TN; j++) C[(row * TM + i) * n + col * TN + j] = sums[i][j];
}

template <int R, int DEEP>
__device__ void interleaved(const float* A, const float* B, float* C, int n) {
  __shared__ float As[16 * R][DEEP + 1], Bs[DEEP][16 * R];
  int tx = threadIdx.x, ty = threadIdx.y, top = blockIdx.y * 16 * R, left = blockIdx.x * 16 * R;
  float sums[R][R] = {};
  for (int k0 = 0; k0 < n; k0 += DEEP) {
#pragma unroll
    for (int r = 0; r < R; r++) {
      As[ty + 16 * r][tx] = A[(top + ty + 16 * r) * n + k0 + tx];
      Bs[ty][tx + 16 * r] = B[(k0 + ty) * n + left + tx + 16 * r];
    }
    __syncthreads();
    for (int k = 0; k < DEEP; k++)
#pragma unroll
      for (int i = 0; i < R; i++)
#pragma unroll
        for (int j = 0; j < R; j++) sums[i][j] += As[ty + 16 * i][k] * Bs[k][tx + 16 * j];
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < R; i++)
#pragma unroll
    for (int j = 0; j < R; j++) C[(top + ty + 16 * i) * n + left + tx + 16 * j] = sums[i][j];
}

#define PRODUCT(name, ...) KERNEL name(const float* A, const float* B, float* C, int n) { __VA_ARGS__(A, B, C, n); }
PRODUCT(blocked_2, blocked<32, 32, 16, 2, 2>)
PRODUCT(blocked_4, blocked<64, 64, 8, 4, 4>)
PRODUCT(blocked_8, blocked<128, 128, 8, 8, 8>)
PRODUCT(blocked_8_small, blocked<64, 64, 8, 8, 8>)
PRODUCT(blocked_16_8, blocked<256, 128, 8, 16, 8>)
PRODUCT(blocked_16, blocked<256, 256, 8, 16, 16>)
PRODUCT(blocked_16_small, blocked<128, 128, 8, 16, 16>)
PRODUCT(interleaved_1, interleaved<1, 16>)
PRODUCT(interleaved_2, interleaved<2, 16>)
PRODUCT(interleaved_4, interleaved<4, 16>)
PRODUCT(interleaved_8, interleaved<8, 16>)
PRODUCT(interleaved_16, interleaved<16, 16>)

KERNEL matvec_atomic(const float* m, const float* v, float* out, int n) {
  PLACE;
  if (x < n && y < n) atomicAdd(&out[y], m[y * n + x] * v[x]);
}
KERNEL matvec_block(const float* m, const float* v, float* out, int n) {
  __shared__ float part[128];
  float sum = 0;
  for (int j = threadIdx.x; j < n; j += blockDim.x) sum += m[blockIdx.x * n + j] * v[j];
  part[threadIdx.x] = sum;
  __syncthreads();
  for (int s = 1; s < blockDim.x; s *= 2) {
    if (threadIdx.x % (2 * s) == 0) part[threadIdx.x] += part[threadIdx.x + s];
    __syncthreads();
  }
  if (threadIdx.x == 0) out[blockIdx.x] = part[0];
}
KERNEL matvec_staged(const float* m, const float* v, float* out, int n) {
  __shared__ float piece[64];
  INDEX;
  float sum = 0;
  for (int start = 0; start < n; start += 64) {
    piece[threadIdx.x] = v[start + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < 64; j++) sum += m[i * n + start + j] * piece[j];
    __syncthreads();
  }
  out[i] = sum;
}
KERNEL blur_colour(const byte* in, byte* out, int w, int h, int r) {
  PLACE;
  if (x >= w || y >= h) return;
  for (int c = 0; c < 3; c++) {
    int sum = 0, count = 0;
    for (int dy = -r; dy <= r; dy++)
      for (int dx = -r; dx <= r; dx++)
        if (x + dx >= 0 && x + dx < w && y + dy >= 0 && y + dy < h) sum += in[((y + dy) * w + x + dx) * 3 + c], count++;
    out[(y * w + x) * 3 + c] = sum / count;
  }
}
KERNEL life_wrapping(const int* in, int* out, int n) {
  PLACE;
  int around = 0;
  for (int dy = -1; dy < 2; dy++)
    for (int dx = -1; dx < 2; dx++)
      if (dx || dy) around += in[(y + dy + n) % n * n + (x + dx + n) % n];
  out[y * n + x] = around == 3 || (around == 2 && in[y * n + x]);
}
KERNEL halo_stencil(const float* in, float* out, int n) {
  __shared__ float s[18][18];
  PLACE;
  int tx = threadIdx.x + 1, ty = threadIdx.y + 1;
  s[ty][tx] = in[y * n + x];
  if (tx == 1) s[ty][0] = x > 0 ? in[y * n + x - 1] : 0;
  if (tx == 16) s[ty][17] = x < n - 1 ? in[y * n + x + 1] : 0;
  if (ty == 1) s[0][tx] = y > 0 ? in[(y - 1) * n + x] : 0;
  if (ty == 16) s[17][tx] = y < n - 1 ? in[(y + 1) * n + x] : 0;
  __syncthreads();
  out[y * n + x] = 0.25 * (s[ty][tx - 1] + s[ty][tx + 1] + s[ty - 1][tx] + s[ty + 1][tx]);
}
KERNEL convolve_layer(const float* in, const float* w, float* out, int channels, int n, int k) {
  PLACE;
  int m = blockIdx.z, side = n - k + 1;
  if (x >= side || y >= side) return;
  float sum = 0;
  for (int c = 0; c < channels; c++)
    for (int p = 0; p < k; p++)
      for (int q = 0; q < k; q++) sum += in[(c * n + y + p) * n + x + q] * w[((m * channels + c) * k + p) * k + q];
  out[(m * side + y) * side + x] = sum;
}
KERNEL convolve_line(const float* in, const float* mask, float* out, int n, int width) {
  INDEX;
  float sum = 0;
  for (int j = 0; j < width; j++) {
    int at = i - width / 2 + j;
    if (at >= 0 && at < n) sum += in[at] * mask[j];
  }
  out[i] = sum;
}
KERNEL assign_clusters(const float* points, const float* centres, int* out, int k, int d) {
  INDEX;
  float best = 1e30f;
  for (int c = 0; c < k; c++) {
    float far = 0;
    for (int j = 0; j < d; j++) far += (points[i * d + j] - centres[c * d + j]) * (points[i * d + j] - centres[c * d + j]);
    if (far < best) best = far, out[i] = c;
  }
}
KERNEL gravity(const float* px, const float* py, const float* mass, float* fx, float* fy, int n) {
  INDEX;
  float ax = 0, ay = 0;
  for (int j = 0; j < n; j++) {
    if (j == i) continue;
    float dx = px[j] - px[i], dy = py[j] - py[i], r = sqrt(dx * dx + dy * dy + 0.001f);
    ax += mass[j] * dx / (r * r * r), ay += mass[j] * dy / (r * r * r);
  }
  fx[i] = ax, fy[i] = ay;
}
KERNEL gradient(const float* x, const float* error, float* out, int rows, int d) {
  INDEX;
  if (i < rows)
    for (int j = 0; j < d; j++) atomicAdd(&out[j], x[i * d + j] * error[i]);
}
KERNEL equalise(byte* image, const int* totals, int n) {
  INDEX;
  if (i < n) image[i] = roundf(255.0f * (totals[image[i]] - totals[0]) / (n - totals[0]));
}
KERNEL histogram_pieces(const byte* text, int* bins, int each) {
  INDEX;
  for (int j = i * each; j < (i + 1) * each; j++) {
    int letter = text[j] - 'a';
    if (letter >= 0 && letter < 26) atomicAdd(&bins[letter / 4], 1);
  }
}
KERNEL scan_in_place(float* data, float* totals) {
  __shared__ float s[1024];
  INDEX;
  s[threadIdx.x] = data[i];
  for (int d = 1; d < blockDim.x; d *= 2) {
    __syncthreads();
    float more = threadIdx.x >= d ? s[threadIdx.x - d] : 0;
    __syncthreads();
    s[threadIdx.x] += more;
  }
  data[i] = s[threadIdx.x];
  if (threadIdx.x == blockDim.x - 1) totals[blockIdx.x] = s[threadIdx.x];
}
KERNEL merge_runs(const int* in, int* out, int width) {
  INDEX;
  int a = 2 * i * width, b = a + width, middle = b, end = b + width;
  for (int k = a; k < end; k++)
    if (a < middle && (b >= end || in[a] <= in[b])) out[k] = in[a++];
    else out[k] = in[b++];
}
KERNEL insertion_rows(int* data, int n) {
  INDEX;
  int* row = data + i * n;
  for (int j = 1; j < n; j++) {
    int key = row[j], k = j - 1;
    for (; k >= 0 && row[k] > key; k--) row[k + 1] = row[k];
    row[k + 1] = key;
  }
}
KERNEL triangles(const int* starts, const int* edges, int* out, int n) {
  INDEX;
  int found = 0;
  for (int e = starts[i]; e < starts[i + 1]; e++)
    for (int f = starts[edges[e]]; f < starts[edges[e] + 1]; f++) found += edges[f] < i;
  out[i] = found;
}
KERNEL covariance(const float* data, float* out, int rows, int d) {
  PLACE;
  if (x > y) return;
  float sum = 0;
  for (int r = 0; r < rows; r++) sum += data[r * d + x] * data[r * d + y];
  out[y * d + x] = out[x * d + y] = sum / (rows - 1);
}
KERNEL bilinear(const uchar4* in, uchar4* out, int n, float scale) {
  PLACE;
  float u = x * scale, v = y * scale, a = u - floorf(u), b = v - floorf(v);
  const uchar4 *p = in + (int)v * n + (int)u, c = p[0], d = p[1], e = p[n], f = p[n + 1];
#define MIX(k) (1 - b) * ((1 - a) * c.k + a * d.k) + b * ((1 - a) * e.k + a * f.k)
  out[y * gridDim.x * blockDim.x + x] = make_uchar4(MIX(x), MIX(y), MIX(z), 255);
}
KERNEL call_prices(const float* spot, const float* years, float* out) {
  INDEX;
  float s = 20 + spot[i] * 20, t = years[i] + 0.1f, d = (logf(s / 30) + 0.065f * t) / (0.3f * sqrtf(t));
  out[i] = s * normcdff(d) - 30 * expf(-0.02f * t) * normcdff(d - 0.3f * sqrtf(t));
}
KERNEL trapezium(double* total, int n) {
  __shared__ double s[256];
  INDEX;
  double sum = 0, h = 1.0 / n;
  for (int j = i; j < n; j += gridDim.x * blockDim.x) sum += exp(-pow(j * h, 2)) * sin(j * h) * h;
  s[threadIdx.x] = sum;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int j = 1; j < 256; j++) sum += s[j];
    atomicAdd(total, sum);
  }
}
KERNEL ising(int* spins, int n, int colour) {
  PLACE;
  if ((x + y) % 2 != colour) return;
  unsigned r = (y * n + x) * 747796405u + 2891336453u;
  r = ((r >> ((r >> 28) + 4)) ^ r) * 277803737u;
  int around = spins[y * n + (x + 1) % n] + spins[y * n + (x + n - 1) % n] + spins[(y + 1) % n * n + x] + spins[(y + n - 1) % n * n + x];
  if (r / 4294967296.0f < expf(-0.8f * (2 * spins[y * n + x] - 1) * (around - 2))) spins[y * n + x] ^= 1;
}
KERNEL guess_words(int* found, unsigned target) {
  INDEX;
  char word[6];
  for (int j = 0, rest = i; j < 6; j++, rest /= 26) word[j] = 'a' + rest % 26;
  unsigned h = 2166136261u;
  for (int round = 0; round < 16; round++)
    for (int j = 0; j < 6; j++) h = (h ^ word[j]) * 16777619u;
  if (h == target) *found = i;
}
KERNEL subset_sums(const int* weights, int* count, int n, int target) {
  INDEX;
  int sum = 0;
  for (int j = 0; j < n; j++)
    if (i >> j & 1) sum += weights[j];
  if (sum == target) atomicAdd(count, 1);
}
KERNEL wavefront(int* table, const byte* a, const byte* b, int n, int diagonal) {
  INDEX;
  int r = i + 1, c = diagonal - r;
  if (r < n && c > 0 && c < n)
    table[r * n + c] = a[r] == b[c] ? table[(r - 1) * n + c - 1] + 1 : max(table[(r - 1) * n + c], table[r * n + c - 1]);
}
KERNEL min_plus(const float* d, float* out, int n) {
  PLACE;
  float v = 1e30f;
  for (int k = 0; k < n; k++) v = min(v, d[n * x + k] + d[n * k + y]);
  out[n * x + y] = v;
}
KERNEL row_softmax(float* m, int n) {
  INDEX;
  float most = -1e30f, sum = 0;
  for (int j = 0; j < n; j++) most = fmaxf(most, m[i * n + j]);
  for (int j = 0; j < n; j++) sum += m[i * n + j] = expf(m[i * n + j] - most);
  for (int j = 0; j < n; j++) m[i * n + j] /= sum;
}
KERNEL least_with_place(const float* in, float* values, int* places) {
  __shared__ float v[512];
  __shared__ int at[512];
  INDEX;
  int t = threadIdx.x;
  v[t] = in[i], at[t] = i;
  __syncthreads();
  for (int s = 256; s > 0; s >>= 1) {
    if (t < s && v[t + s] < v[t]) v[t] = v[t + s], at[t] = at[t + s];
    __syncthreads();
  }
  if (t == 0) values[blockIdx.x] = v[0], places[blockIdx.x] = at[0];
}
KERNEL open_addressing(const int* keys, int* table, int size) {
  INDEX;
  for (int at = keys[i] % size, tries = 0; tries < 100; tries++, at = (at + 1) % size) {
    int before = atomicCAS(&table[at], 0, keys[i] + 1);
    if (before == 0 || before == keys[i] + 1) return;
  }
}
KERNEL sum_depth(const float* volume, float* out, int n) {
  PLACE;
  out[x * n + y] = 0;
  for (int z = 0; z < n; z++) out[x * n + y] += volume[(x * n + y) * n + z];
}
KERNEL rolling_local(const float* in, float* out, int n, int width) {
  INDEX;
  float window[32];
  for (int j = 0; j < width; j++) window[j] = in[min(i + j, n - 1)];
  for (int j = 1; j < width; j++)
    for (int k = j; k > 0 && window[k - 1] > window[k]; k--) {
      float held = window[k];
      window[k] = window[k - 1], window[k - 1] = held;
    }
  out[i] = window[width / 2];
}
KERNEL queens(int* out, int n) {
  INDEX;
  int column[8], good = 1;
  for (int j = 0, rest = i; j < 8; j++, rest /= n) column[j] = rest % n;
  for (int a = 0; a < 8 && good; a++)
    for (int b = a + 1; b < 8; b++)
      if (column[a] == column[b] || abs(column[a] - column[b]) == b - a) good = 0;
  if (good) atomicAdd(out, 1);
}
