// fails: mismatch. A late exchange can put a lower value over a higher one whose owner has left.
__device__ void raise_to(volatile float* cell, float value) {
    while (*cell < value) atomicExch((float*)cell, value);
}
