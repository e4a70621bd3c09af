"""CUDA's runtime API. `door/` passes each call on, and a function of the call's own name handles it."""
