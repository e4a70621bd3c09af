// fails: tier-1. Half of each warp is idle.
// launch: global_size = (round_up(width, 16), height), local_size = (16, 1)
__kernel void brighten(__global const uchar* image, __global uchar* out, int width, int height, int amount) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < width && y < height) out[y * width + x] = min(image[y * width + x] + amount, 255);
}
