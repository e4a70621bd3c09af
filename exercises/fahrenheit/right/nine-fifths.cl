// The rule as a school teaches it.
__kernel void fahrenheit(__global const float* celsius, __global float* out) {
    out[get_global_id(0)] = celsius[get_global_id(0)] * 9 / 5 + 32;
}
