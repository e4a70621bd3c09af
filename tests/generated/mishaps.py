"""Checks that go wrong in the ways that only another process can see."""

import os
import signal


def hang(seed, expected):
    while True:
        pass


def flood(seed, expected):
    kept = b"x" * (200 << 20)
    hang(kept, expected)


def crash(seed, expected):
    os.kill(os.getpid(), signal.SIGSEGV)
