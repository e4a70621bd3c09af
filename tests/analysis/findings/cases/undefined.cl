#define I ((int)get_global_id(0))

__kernel void product(__global const int* in, __global int* out) {
#if FIXED
  out[I] = in[I] * (long)100000000 / 100000000;
#else
  out[I] = in[I] * 100000000 / 100000000;  // product: warning overflow
#endif
}

// Only the last line of the first version is undefined.
__kernel void defined_in_opencl(__global const int* in, __global int* out, __global int* total) {
  int large = INT_MAX - in[I];
  out[I] = in[I] << I ^ add_sat(large, large) ^ abs(-large - 1) ^ mad_hi(large, large, large);
  atomic_add(total, large);
  if (!FIXED) out[I] = large + 1;  // defined_in_opencl: warning overflow
}

int* own(int t, int* given) {
  int copy = *given = t;
  return FIXED ? given : &copy;
}

__kernel void returned_scalar(__global int* out) {
  int mine;
  out[I] = *own(I, &mine);  // returned_scalar: error dangling-pointer
}

__kernel void block_scoped_array(__global const int* in, __global int* out) {
  __private int* p;
  {
    int pair[2] = {1, 2};
    p = pair;
    if (FIXED) out[I] = p[in[I] % 2];
  }
  if (!FIXED) out[I] = p[in[I] % 2];  // block_scoped_array: error dangling-pointer
}

__kernel void broadcast_pointer(__global const int* in, __global int* out) {
  int mine = in[I];
  ulong address = (ulong)&mine;
  if (!FIXED) address = work_group_broadcast(address, 0);
  out[I] = *(__private int*)address;  // broadcast_pointer: error foreign-pointer
}

void smooth(__local int* restrict to, __local const int* restrict from) {
  to[0] = from[0];
  to[0] += from[1];  // restrict_in_a_helper: error aliased-restrict
}

__kernel void restrict_in_a_helper(__global int* out) {
  __local int tile[64][3];
  __local int* own = tile[get_local_id(0)];
  own[0] = own[1] = 1;
  smooth(own + 1 + FIXED, own);
  out[I] = own[1];
}

__kernel void different_calls(__global int* out) {
  if (I % 2 || FIXED)
    out[I] = sub_group_reduce_add(I);  // different_calls: error inactive-lane
  else
    out[I] = sub_group_reduce_max(I);
}
