"""Whole programs: their host code becomes machine code, and their device code kernels."""
