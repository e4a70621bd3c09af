// Of two partners, the lower one swaps.
__kernel void reverse(__global float* x, int n) {
    int i = get_global_id(0), partner = n - i - 1;
    if (i >= partner) return;
    float low = x[i], high = x[partner];
    x[partner] = low;
    x[i] = high;
}
