// fails: tier-2. One thread goes through the page, four words to an access.
__global__ void word_starts(const int* lengths, int* starts, int words) {
    __shared__ int4 fours[64];
    int me = threadIdx.x, first = blockIdx.x * words;
    ((int*)fours)[me] = me < words ? lengths[first + me] : 0;
    __syncthreads();
    for (int k = 0, at = 0; k < 64 && me == 0; k++) {
        int4 four = fours[k];
        fours[k] = make_int4(at, at + four.x, at + four.x + four.y, at + four.x + four.y + four.z);
        at += four.x + four.y + four.z + four.w;
    }
    __syncthreads();
    if (me < words) starts[first + me] = ((int*)fours)[me];
}
