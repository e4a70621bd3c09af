"""Builds and runs whole programs. Their host code is native, and reaches the runtime through a door."""
