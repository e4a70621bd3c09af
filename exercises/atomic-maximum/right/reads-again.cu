// It reads the cell afresh in each round, and ignores what the swap returns.
__device__ void raise_to(volatile float* cell, float value) {
    for (float old = *cell; old < value; old = *cell) atomicCAS((int*)cell, __float_as_int(old), __float_as_int(value));
}
