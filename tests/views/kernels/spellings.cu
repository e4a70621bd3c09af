__global__ void mixed(const float* in, const float4* stars, float* out, int takes) {
  __shared__ float near[64];
  int i = threadIdx.x;
  near[i] = in[i] * in[i] + stars[i].x * stars[i].y;
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 16; k++) sum += near[k];
  for (int k = 0; k < takes; k++) out[i] += sum * in[64 * k + i];
}
