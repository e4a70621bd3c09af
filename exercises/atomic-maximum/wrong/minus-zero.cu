// fails: hidden. -0.0f is not less than 0, but its bits are the least int.
__device__ void raise_to(volatile float* cell, float value) {
    if (*cell >= value) return;
    if (value >= 0) atomicMax((int*)cell, __float_as_int(value));
    else atomicMin((unsigned*)cell, __float_as_uint(value));
}
