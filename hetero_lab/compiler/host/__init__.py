"""Takes the host's code out of a C++ source, going by clang's syntax tree.

Host code uses libraries that we lack, and clang makes no code from a source with any error in it. But it does
parse on, and its tree says where each declaration lies and on which side it runs. `tree.py` reads that,
`pieces.py` cuts the text to match, `roles.py` says whose each piece is, and `parting.py` blanks the host's.
"""
