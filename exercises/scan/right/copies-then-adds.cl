// It copies first, and then adds in place.
__kernel void scan_step(__global const int* before, __global int* after, int n, int distance) {
    int i = get_global_id(0);
    if (i >= n) return;
    after[i] = before[i];
    if (i >= distance) after[i] += before[i - distance];
}
