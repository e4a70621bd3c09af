__kernel void gather(__global const float* in, __global float* out, int stride, int shift) {
  int i = get_global_id(0);
  out[i] = in[i * stride + shift];
}

__kernel void matmul(__global const float* a, __global const float* b, __global float* c, int depth) {
  int col = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int k = 0; k < depth; k++)
    sum += a[row * depth + k] * b[k * get_global_size(0) + col];
  c[row * get_global_size(0) + col] = sum;
}

__kernel void ball(__global float* volume) {
  int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  float3 p = (float3)(x, y, z);
  if (length(p) > 4)
    return;
  volume[(z * get_global_size(1) + y) * get_global_size(0) + x] = length(p);
}

__kernel void collatz(__global int* steps) {
  int i = get_global_id(0), count = 0;
  for (long n = i + 1; n > 1; count++)
    n = n % 2 ? 3 * n + 1 : n / 2;
  steps[i] = count;
}

__kernel void histogram(__global const int* data, __global int* bins) {
  atomic_inc(&bins[data[get_global_id(0)] % 4]);
}

__kernel void crowd(__global int* cell, __global int* out, int reads) {
  int lid = get_local_id(0), sum = 0;
  for (int k = 0; k < reads; k++)
    sum += ((volatile __global int*)cell)[0];
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (lid == 77)
    for (int k = 1; k <= 3; k++)
      ((volatile __global int*)cell)[0] = 128000 + 10 * k;
  barrier(CLK_GLOBAL_MEM_FENCE);
  for (int k = 0; k < reads; k++)
    sum += ((volatile __global int*)cell)[0];
  out[lid] = sum;
}

__kernel void long_numbers(__global const float* a_long_name_for_an_input, __global float* out) {
  int i = get_global_id(0);
  int whole = 128010 + i;
  long least = -9223372036854775807L + i;
  float real = 128010.0f + i;
  float tiny = -1.1754944e-38f * (i + 1);
  out[i] = a_long_name_for_an_input[3999000 + 31 * i] + real;
}
