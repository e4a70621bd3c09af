// Matrix products, from one sum for each thread to 16 x 16 of them.

template <int T>
__device__ void tiled(const float* a, const float* b, float* c, int n) {
  __shared__ float ta[T][T], tb[T][T];
  int x = threadIdx.x, y = threadIdx.y, col = blockIdx.x * T + x, row = blockIdx.y * T + y;
  float sum = 0;
  for (int t = 0; t < n; t += T) {
    ta[y][x] = a[row * n + t + x];
    tb[y][x] = b[(t + y) * n + col];
    __syncthreads();
    for (int k = 0; k < T; k++) sum += ta[y][k] * tb[k][x];
    __syncthreads();
  }
  c[row * n + col] = sum;
}

// Each of 16 x 16 threads has M x N neighbouring sums.
template <int M, int N, int DEPTH>
__device__ void patches(const float* a, const float* b, float* c, int n) {
  __shared__ float ta[16 * M][DEPTH], tb[DEPTH][16 * N];
  int t = threadIdx.x, x = t % 16, y = t / 16;
  a += blockIdx.y * 16 * M * n, b += blockIdx.x * 16 * N;
  float sum[M][N] = {};
  for (int start = 0; start < n; start += DEPTH) {
    for (int i = 0; i < 16 * M * DEPTH; i += 256)
      ta[(i + t) / DEPTH][t % DEPTH] = a[(i + t) / DEPTH * n + start + t % DEPTH];
    for (int i = 0; i < 16 * N * DEPTH; i += 256)
      tb[(i + t) / (16 * N)][(i + t) % (16 * N)] = b[(start + (i + t) / (16 * N)) * n + (i + t) % (16 * N)];
    __syncthreads();
    for (int k = 0; k < DEPTH; k++) {
      float u[M], v[N];
#pragma unroll
      for (int i = 0; i < M; i++) u[i] = ta[y * M + i][k];
#pragma unroll
      for (int j = 0; j < N; j++) v[j] = tb[k][x * N + j];
#pragma unroll
      for (int i = 0; i < M; i++)
#pragma unroll
        for (int j = 0; j < N; j++) sum[i][j] += u[i] * v[j];
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < M; i++)
#pragma unroll
    for (int j = 0; j < N; j++) c[((blockIdx.y * 16 + y) * M + i) * n + (blockIdx.x * 16 + x) * N + j] = sum[i][j];
}

// Loads 128 x DEPTH of a, turned, and DEPTH x 128 of b, four floats at a time.
template <int THREADS, int DEPTH>
__device__ void stage(const float* a, const float* b, float (*ta)[128], float (*tb)[128], int n) {
  for (int i = 0; i < 32 * DEPTH; i += THREADS) {
    int at = i + threadIdx.x, row = at / (DEPTH / 4), k = at % (DEPTH / 4) * 4;
    float4 part = *(const float4*)&a[row * n + k];
    ta[k][row] = part.x, ta[k + 1][row] = part.y, ta[k + 2][row] = part.z, ta[k + 3][row] = part.w;
    *(float4*)&tb[at / 32][at % 32 * 4] = *(const float4*)&b[at / 32 * n + at % 32 * 4];
  }
}

// A warp owns a tile of 16 * DOWN x 32 * ACROSS, in which each lane has DOWN x ACROSS patches of 4 x 4.
template <int DOWN, int ACROSS, int DEPTH>
__device__ void warp_tiles(const float* a, const float* b, float* c, int n) {
  __shared__ __align__(16) float ta[DEPTH][128], tb[DEPTH][128];
  int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  int top = warp / (4 / ACROSS) * 16 * DOWN + lane / 8 * 4, left = warp % (4 / ACROSS) * 32 * ACROSS + lane % 8 * 4;
  float sum[DOWN * 4][ACROSS * 4] = {};
  for (int start = 0; start < n; start += DEPTH) {
    stage<1024 / DOWN / ACROSS, DEPTH>(a + blockIdx.y * 128 * n + start, b + start * n + blockIdx.x * 128, ta, tb, n);
    __syncthreads();
    for (int k = 0; k < DEPTH; k++) {
      float u[DOWN * 4], v[ACROSS * 4];
      for (int i = 0; i < DOWN * 4; i++) u[i] = ta[k][top + i / 4 * 16 + i % 4];
      for (int j = 0; j < ACROSS * 4; j++) v[j] = tb[k][left + j / 4 * 32 + j % 4];
      for (int i = 0; i < DOWN * 4; i++)
        for (int j = 0; j < ACROSS * 4; j++) sum[i][j] += u[i] * v[j];
    }
    __syncthreads();
  }
  c += (blockIdx.y * 128 + top) * n + blockIdx.x * 128 + left;
  for (int i = 0; i < DOWN * 4; i++)
    for (int j = 0; j < ACROSS * 4; j += 4)
      *(float4*)&c[(i / 4 * 16 + i % 4) * n + j * 8] = make_float4(sum[i][j], sum[i][j + 1], sum[i][j + 2], sum[i][j + 3]);
}

#define PRODUCT(name) extern "C" __global__ void name(const float* a, const float* b, float* c, int n)

PRODUCT(naive) {
  int row = blockIdx.x * 32 + threadIdx.x, col = blockIdx.y * 32 + threadIdx.y;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + col];
  c[row * n + col] = sum;
}

PRODUCT(coalesced) {
  int col = blockIdx.x * 32 + threadIdx.x, row = blockIdx.y * 32 + threadIdx.y;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + col];
  c[row * n + col] = sum;
}

PRODUCT(unshared_4x4) {
  int col = blockIdx.x * 64 + threadIdx.x, row = blockIdx.y * 64 + threadIdx.y * 4;
  float sum[4][4] = {};
  for (int k = 0; k < n; k++)
    for (int i = 0; i < 4; i++)
      for (int j = 0; j < 4; j++) sum[i][j] += a[(row + i) * n + k] * b[k * n + col + 16 * j];
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) c[(row + i) * n + col + 16 * j] = sum[i][j];
}

PRODUCT(tiles_16) { tiled<16>(a, b, c, n); }
PRODUCT(tiles_32) { tiled<32>(a, b, c, n); }
PRODUCT(sums_1x1) { patches<1, 1, 16>(a, b, c, n); }
PRODUCT(sums_4x1) { patches<4, 1, 16>(a, b, c, n); }
PRODUCT(sums_8x1) { patches<8, 1, 16>(a, b, c, n); }
PRODUCT(sums_2x2) { patches<2, 2, 16>(a, b, c, n); }
PRODUCT(sums_4x4) { patches<4, 4, 16>(a, b, c, n); }
PRODUCT(sums_8x4) { patches<8, 4, 8>(a, b, c, n); }
PRODUCT(sums_8x8) { patches<8, 8, 8>(a, b, c, n); }
PRODUCT(__launch_bounds__(256, 2) sums_8x8_two_groups) { patches<8, 8, 8>(a, b, c, n); }
PRODUCT(__launch_bounds__(256, 4) sums_8x8_four_groups) { patches<8, 8, 8>(a, b, c, n); }
PRODUCT(sums_16x8) { patches<16, 8, 8>(a, b, c, n); }
PRODUCT(sums_16x16) { patches<16, 16, 8>(a, b, c, n); }

PRODUCT(vectors) {
  __shared__ __align__(16) float ta[8][128], tb[8][128];
  int top = threadIdx.x / 16 * 8, left = threadIdx.x % 16 * 8;
  float sum[8][8] = {};
  for (int start = 0; start < n; start += 8) {
    stage<256, 8>(a + blockIdx.y * 128 * n + start, b + start * n + blockIdx.x * 128, ta, tb, n);
    __syncthreads();
    for (int k = 0; k < 8; k++)
      for (int i = 0; i < 8; i++)
        for (int j = 0; j < 8; j++) sum[i][j] += ta[k][top + i] * tb[k][left + j];
    __syncthreads();
  }
  c += (blockIdx.y * 128 + top) * n + blockIdx.x * 128 + left;
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < 8; j += 4)
      *(float4*)&c[i * n + j] = make_float4(sum[i][j], sum[i][j + 1], sum[i][j + 2], sum[i][j + 3]);
}

PRODUCT(warp_tiles_8x8) { warp_tiles<2, 2, 16>(a, b, c, n); }
PRODUCT(__launch_bounds__(128) warp_tiles_16x8) { warp_tiles<4, 2, 16>(a, b, c, n); }
