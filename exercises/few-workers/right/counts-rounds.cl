// It counts rounds, and chooses by ?:.
__kernel void clip(__global const float* sound, __global float* out, float limit, int n) {
    int workers = get_global_size(0), rounds = (n + workers - 1) / workers;
    for (int round = 0; round < rounds; round++) {
        int i = round * workers + get_global_id(0);
        if (i < n) out[i] = sound[i] < -limit ? -limit : sound[i] > limit ? limit : sound[i];
    }
}
