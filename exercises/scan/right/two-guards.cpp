// Two guards, of which one at most lets a work-item in.
void scan_step(sycl::nd_item<1> it, const int* before, int* after, int n, int distance) {
    int i = it.get_global_linear_id();
    if (i < n && i < distance) after[i] = before[i];
    if (i < n && i >= distance) after[i] = before[i] + before[i - distance];
}
