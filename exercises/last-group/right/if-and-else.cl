// The ticket is kept in a variable, and each arm sets the flag.
bool last_to_arrive(__global int* tickets, __local int* shared) {
    if (get_local_id(0) == 0) {
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        int ticket = atomic_inc(tickets);
        if (ticket + 1 == get_num_groups(0)) {
            mem_fence(CLK_GLOBAL_MEM_FENCE);
            tickets[0] = 0;
            shared[0] = 1;
        } else {
            shared[0] = 0;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (shared[0] == 1) return true;
    return false;
}
