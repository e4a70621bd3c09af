"""The OpenCL platform named hetero-lab."""
