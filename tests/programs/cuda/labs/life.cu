#include <stdio.h>

#include <utility>
const int W = 16, H = 8;

__global__ void generation(const bool (*now)[W], bool (*next)[W]) {
  int x = threadIdx.x, y = threadIdx.y, around = -now[y][x];
  for (int dy = H - 1; dy <= H + 1; dy++)
    for (int dx = W - 1; dx <= W + 1; dx++) around += now[(y + dy) % H][(x + dx) % W];
  next[y][x] = around == 3 || (around == 2 && now[y][x]);
}

int main() {
  bool board[H][W] = {{0, 1, 0}, {0, 0, 1}, {1, 1, 1}}, (*now)[W], (*next)[W];
  cudaMalloc(&now, W * H), cudaMalloc(&next, W * H);
  cudaMemcpy(now, board, W * H, cudaMemcpyHostToDevice);
  // Every frame is wanted on the host.
  for (int step = 0; step < 12; step++) {
    generation<<<1, dim3(W, H)>>>(now, next);
    std::swap(now, next);
    cudaMemcpy(board, now, W * H, cudaMemcpyDeviceToHost);
    for (int cell = 0; cell < W * H; cell++)
      if (board[cell / W][cell % W]) printf("%d ", cell);
    puts("");
  }
  cudaFree(now), cudaFree(next);
}
