// fails: tier-1. One block does the whole frame.
__device__ unsigned char changed(int now, int before, int threshold) {
    return abs(now - before) > threshold ? 255 : 0;
}

__global__ void motion(const unsigned char* frame, unsigned char* previous, unsigned char* moved,
                       int threshold, int n) {
    for (int item = threadIdx.x; 4 * item < n && blockIdx.x == 0; item += 128)
        if (4 * item + 3 < n) {
            uchar4 a = ((const uchar4*)frame)[item], b = ((uchar4*)previous)[item];
            ((uchar4*)moved)[item] = make_uchar4(changed(a.x, b.x, threshold), changed(a.y, b.y, threshold),
                                                 changed(a.z, b.z, threshold), changed(a.w, b.w, threshold));
            ((uchar4*)previous)[item] = a;
        } else {
            for (int i = 4 * item; i < n; i++) {
                moved[i] = changed(frame[i], previous[i], threshold);
                previous[i] = frame[i];
            }
        }
}
