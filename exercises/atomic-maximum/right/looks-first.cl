// It looks once before the loop, and again in each round.
void raise_to(__global volatile float* cell, float value) {
    if (*cell >= value) return;
    while (true) {
        float old = *cell;
        if (old >= value) break;
        if (atomic_cmpxchg((__global volatile int*)cell, as_int(old), as_int(value)) == as_int(old)) break;
    }
}
