"""Widens the integers of odd widths that LLVM makes, as when it sums the series `s += i` in 33 bits.

Each is held in the next width that the IR has, with anything in its upper bits. Those are put right only for
an instruction that would see them.
"""

import re
from collections.abc import Iterator

_ODD = re.compile(rf"(?<![^ ])i({'|'.join(str(bits) for bits in range(2, 64) if bits % 8)})\b")
_STATEMENT = re.compile(r"  %(\S+) = (\w+) ([a-z ]*)i(\d+) (.*?)((?:, !.*)?)")
_BLIND = ("add", "sub", "mul", "and", "or", "xor", "phi", "select", "freeze")
_SIGNED = ("ashr", "sdiv", "srem", "sext", "slt", "sle", "sgt", "sge")
_OTHERS = ("shl", "lshr", "udiv", "urem", "icmp", "zext", "trunc")


def _wider(odd: re.Match[str]) -> str:
    return f"i{max(1 << int(odd[1]).bit_length(), 8)}"


def _rewritten(line: str) -> Iterator[str]:
    """What this does not know stays as it is, for the reader to refuse."""
    if not (found := _STATEMENT.fullmatch(line)) or found[2] not in _BLIND + _SIGNED + _OTHERS:
        yield line
        return
    result, name, words, bits, rest, place = found.groups()
    kind = _ODD.sub(_wider, f"i{bits}")
    given, _, target = _ODD.sub(_wider, rest).partition(" to ")
    operands = given.split(", ")
    if (spare := int(kind[1:]) - int(bits)) and name not in (*_BLIND, "trunc"):
        for index, operand in enumerate(operands):
            operands[index] = clean = f"%odd{index}.{result}"
            if name in _SIGNED or words.rstrip().endswith(_SIGNED):
                yield f"  {clean}.up = shl {kind} {operand}, {spare}{place}"
                yield f"  {clean} = ashr {kind} {clean}.up, {spare}{place}"
            else:
                yield f"  {clean} = and {kind} {operand}, {(1 << int(bits)) - 1}{place}"
    if target == kind:
        yield f"  %{result} = freeze {kind} {operands[0]}{place}"
    else:
        yield f"  %{result} = {name} {words}{kind} {', '.join(operands)}{target and ' to '}{target}{place}"


def widened(text: str) -> str:
    if not _ODD.search(text):
        return text
    lines = (_rewritten(line) if _ODD.search(line) else (line,) for line in text.split("\n"))
    return "\n".join(line for made in lines for line in made)
