// It keeps only the hour, and reads that hour's temperature again.
__kernel void warmest(__global const float* readings, __global int* out, int days) {
    int day = get_global_id(0);
    if (day < days) {
        __global const float* today = readings + 24 * day;
        int when = 0;
        for (int hour = 1; hour < 24; hour++) when = today[hour] > today[when] ? hour : when;
        out[day] = when;
    }
}
