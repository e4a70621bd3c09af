// A function compares two structs, and the reading is named twice.
typedef struct {
    float degrees;
    int hour;
} Reading;

bool beats(Reading a, Reading b) { return a.degrees != b.degrees ? a.degrees > b.degrees : a.hour < b.hour; }

__kernel void warmest_hour(__global const float* readings, __global int* out, int hours) {
    __local float warmest[128];
    __local int when[128];
    __global const float* row = readings + get_group_id(0) * hours;
    int me = get_local_id(0);
    Reading best = {-FLT_MAX, INT_MAX};
    for (int h = me; h < hours; h += get_local_size(0))
        if (row[h] > best.degrees) best = (Reading){row[h], h};
    warmest[me] = best.degrees;
    when[me] = best.hour;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = get_local_size(0) >> 1; s; s >>= 1) {
        if (me < s && beats((Reading){warmest[me + s], when[me + s]}, (Reading){warmest[me], when[me]})) {
            warmest[me] = warmest[me + s];
            when[me] = when[me + s];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (me == 0) out[get_group_id(0)] = when[0];
}
