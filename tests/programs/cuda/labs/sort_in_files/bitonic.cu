static __global__ void exchange(unsigned *keys, int distance, int run) {
  int i = threadIdx.x, other = i ^ distance;
  if (other < i) return;
  unsigned a = keys[i], b = keys[other];
  if ((a > b) == !(i & run)) keys[i] = b, keys[other] = a;
}

extern "C" void sort_on_device(unsigned *keys, int n) {
  for (int run = 2; run <= n; run *= 2)
    for (int distance = run / 2; distance; distance /= 2) exchange<<<1, n>>>(keys, distance, run);
}
