// One index, and a return for the spare work-items.
__kernel void correct(__global const float* image, __global const float* gain, __global float* out, int size) {
    size_t x = get_global_id(0), y = get_global_id(1);
    if (x >= size || y >= size) return;
    size_t at = x + y * size;
    out[at] = gain[x] * image[at];
}
