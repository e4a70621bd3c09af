// The pixel is read in the test and again in the sum, and each arm has a store.
// launch: global_size = (round_up(width, 32), round_up(height, 4)), local_size = (32, 4)
__kernel void brighten(__global const uchar* image, __global uchar* out, int width, int height, int amount) {
    int x = get_global_id(0);
    int y = get_global_id(1);
    if (x >= width) return;
    if (y >= height) return;
    if (image[y * width + x] + amount > 255) {
        out[y * width + x] = 255;
    } else {
        out[y * width + x] = image[y * width + x] + amount;
    }
}
