// The loop of CUDA's programming guide, with a way out.
__device__ void raise_to(volatile float* cell, float value) {
    int* address = (int*)cell;
    int old = __float_as_int(*cell), assumed;
    do {
        assumed = old;
        if (__int_as_float(assumed) >= value) return;
        old = atomicCAS(address, assumed, __float_as_int(value));
    } while (assumed != old);
}
