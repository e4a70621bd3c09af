// fails: mismatch. No fixed number of tries is enough.
__device__ void raise_to(volatile float* cell, float value) {
    for (int tries = 0; tries < 64; tries++) {
        float old = *cell;
        if (old >= value) return;
        atomicCAS((int*)cell, __float_as_int(old), __float_as_int(value));
    }
}
