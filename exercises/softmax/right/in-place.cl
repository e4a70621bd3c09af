// The row is copied first and then changed where it lies, and one array serves both trees.
__kernel void softmax(__global const float* scores, __global float* out, int columns) {
    __local float row[2048], tree[256];
    int me = get_local_id(0);
    scores += get_group_id(0) * columns;
    out += get_group_id(0) * columns;
    tree[me] = -INFINITY;
    for (int i = me; i < columns; i += 256) {
        row[i] = scores[i];
        if (scores[i] > tree[me]) tree[me] = scores[i];
    }
    for (int s = 128; s >= 1; s >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < s && tree[me + s] > tree[me]) tree[me] = tree[me + s];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    float m = tree[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    tree[me] = 0;
    for (int i = me; i < columns; i += 256) {
        row[i] = exp(row[i] - m);
        tree[me] += row[i];
    }
    for (int s = 128; s >= 1; s >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < s) tree[me] += tree[me + s];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = me; i < columns; i += 256) out[i] = row[i] / tree[0];
}
