// Each pixel of a uchar4 is named where it is needed.
__global__ void motion(const unsigned char* frame, unsigned char* previous, unsigned char* moved,
                       int threshold, int n) {
    int item = blockIdx.x * blockDim.x + threadIdx.x;
    const uchar4* now = (const uchar4*)frame;
    uchar4* before = (uchar4*)previous;
    if (item < n / 4) {
        uchar4 flags;
        flags.x = abs(now[item].x - before[item].x) > threshold ? 255 : 0;
        flags.y = abs(now[item].y - before[item].y) > threshold ? 255 : 0;
        flags.z = abs(now[item].z - before[item].z) > threshold ? 255 : 0;
        flags.w = abs(now[item].w - before[item].w) > threshold ? 255 : 0;
        before[item] = now[item];
        ((uchar4*)moved)[item] = flags;
    } else if (item == n / 4) {
        for (int i = n - n % 4; i < n; i++) {
            moved[i] = abs(frame[i] - previous[i]) > threshold ? 255 : 0;
            previous[i] = frame[i];
        }
    }
}
