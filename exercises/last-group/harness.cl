bool last_to_arrive(__global int* tickets, __local int* shared);

__kernel void shares(__global const int* votes, __global int* partial, __global int* tickets,
                     __global float* out) {
    __local int shared;
    int me = get_local_id(0), district = get_group_id(0), districts = get_num_groups(0);
    if (me == 0) {
        int sum = 0;
        for (int i = 0; i < 64; i++) sum += votes[district * 64 + i];
        partial[district] = sum;
    }
    if (last_to_arrive(tickets, &shared) && me < districts) {
        int total = 0;
        for (int i = 0; i < districts; i++) total += partial[i];
        out[me] += (float)partial[me] / total;  // from 0, so a second last group would double it
    }
}
