"""The bytes that the clGet...Info functions give."""

import struct

Answers = dict[int, bytes]
"""By the number that a program asks for."""


def numbered(first: int, **answers: bytes) -> Answers:
    """For a run of names that cl.h numbers one after another. The names are for the reader, and the tests."""
    return dict(enumerate(answers.values(), first))


def u32(*numbers: int) -> bytes:
    return struct.pack(f"<{len(numbers)}I", *(number % 2**32 for number in numbers))


def u64(*numbers: int) -> bytes:
    """Also a size_t, a set of flags or a handle."""
    return struct.pack(f"<{len(numbers)}Q", *numbers)


def text(words: str) -> bytes:
    return words.encode(errors="surrogateescape") + b"\0"


def version(major: int, minor: int) -> bytes:
    return u32(major << 22 | minor << 12)


def versioned(names: tuple[str, ...], major: int, minor: int) -> bytes:
    """An array of cl_name_version."""
    return b"".join(version(major, minor) + name.encode().ljust(64, b"\0") for name in names)
