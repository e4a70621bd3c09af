// Four pixels travel as one unsigned int.
__global__ void motion(const unsigned char* frame, unsigned char* previous, unsigned char* moved,
                       int threshold, int n) {
    int first = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
    if (first + 4 > n) {
        for (int i = first; i < n; i++) {
            moved[i] = abs(frame[i] - previous[i]) > threshold ? 255 : 0;
            previous[i] = frame[i];
        }
        return;
    }
    unsigned now = *(const unsigned*)(frame + first), before = *(unsigned*)(previous + first), flags = 0;
    for (int shift = 0; shift < 32; shift += 8)
        if (abs((int)(now >> shift & 255) - (int)(before >> shift & 255)) > threshold) flags |= 255u << shift;
    *(unsigned*)(moved + first) = flags;
    *(unsigned*)(previous + first) = now;
}
