"""Reads LLVM's assembly text, and marks it up for inlining."""
