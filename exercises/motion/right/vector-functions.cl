// The parameters are vectors, and built-in functions work on all four pixels.
__kernel void motion(__global const uchar4* frame, __global uchar4* previous, __global uchar4* moved,
                     int threshold, int n) {
    int item = get_global_id(0);
    if (item < n / 4) {
        moved[item] = as_uchar4(abs_diff(frame[item], previous[item]) > (uchar4)threshold);
        previous[item] = frame[item];
        return;
    }
    __global const uchar* now = (__global const uchar*)frame;
    __global uchar *before = (__global uchar*)previous, *flags = (__global uchar*)moved;
    for (int i = 4 * item; i < n; i++) {
        if (abs_diff(now[i], before[i]) > threshold) flags[i] = 255;
        else flags[i] = 0;
        before[i] = now[i];
    }
}
