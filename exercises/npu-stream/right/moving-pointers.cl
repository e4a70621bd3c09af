// The pointers move along the recording, and a function does the arithmetic.
float softened(float v) { return 1.5f * v - 0.5f * v * v * v; }

__kernel void soften(__global const float* in, __global float* out, int n, __local float* buffer) {
    int i = get_local_id(0), now = 0, other = 1024;
    bool first = true;
    event_t loaded = async_work_group_copy(buffer, in, n < 1024 ? n : 1024, 0), stored;
    while (n > 0) {
        int count = n < 1024 ? n : 1024;
        n -= count;
        in += count;
        wait_group_events(1, &loaded);
        if (n > 0) loaded = async_work_group_copy(&buffer[other], in, n < 1024 ? n : 1024, 0);
        if (i < count) buffer[2048 + now + i] = softened(buffer[now + i]);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (!first) wait_group_events(1, &stored);
        stored = async_work_group_copy(out, &buffer[2048 + now], count, 0);
        out += count;
        other = now;
        now = 1024 - now;
        first = false;
    }
    wait_group_events(1, &stored);
}
