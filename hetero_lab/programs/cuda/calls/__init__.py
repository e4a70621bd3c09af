"""One function for each call of calls.inc, under CUDA's own name."""
