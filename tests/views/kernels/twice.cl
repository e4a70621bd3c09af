__kernel void twice(__global float* data) {
  __local float tile[256];
  data += 256 * get_group_id(0);
  event_t copy = async_work_group_copy(tile, data, 256, 0);
  wait_group_events(1, &copy);
  tile[get_local_id(0)] *= 2;
  barrier(CLK_LOCAL_MEM_FENCE);
  copy = async_work_group_copy(data, tile, 256, 0);
  wait_group_events(1, &copy);
}
