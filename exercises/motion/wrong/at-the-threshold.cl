// fails: mismatch. A change that equals the threshold is no motion.
uchar changed(int now, int before, int threshold) { return abs(now - before) >= threshold ? 255 : 0; }

__kernel void motion(__global const uchar* frame, __global uchar* previous, __global uchar* moved,
                     int threshold, int n) {
    int item = get_global_id(0);
    if (4 * item + 3 < n) {
        uchar4 a = ((__global const uchar4*)frame)[item], b = ((__global uchar4*)previous)[item];
        ((__global uchar4*)moved)[item] = (uchar4)(changed(a.x, b.x, threshold), changed(a.y, b.y, threshold),
                                                   changed(a.z, b.z, threshold), changed(a.w, b.w, threshold));
        ((__global uchar4*)previous)[item] = a;
    } else {
        for (int i = 4 * item; i < n; i++) {
            moved[i] = changed(frame[i], previous[i], threshold);
            previous[i] = frame[i];
        }
    }
}
