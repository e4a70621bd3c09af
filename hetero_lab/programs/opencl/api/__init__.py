"""OpenCL's functions, in the chapters of its specification. Each has the name that a program calls."""
