// It compares, and stores only what is larger.
float group_maximum(float value, __local float* scratch) {
    int me = get_local_id(0);
    scratch[me] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = 64; step > 0; step /= 2) {
        if (me < step && scratch[me + step] > scratch[me]) scratch[me] = scratch[me + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    float most = scratch[0];
    barrier(CLK_LOCAL_MEM_FENCE);  // before the next call writes to scratch
    return most;
}
