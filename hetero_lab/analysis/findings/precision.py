"""Arithmetic that a float kernel does in double precision, with nothing to show that this is meant."""

import re
from collections import defaultdict
from collections.abc import Iterator

from hetero_lab import ir
from hetero_lab.analysis.findings.scene import Scene
from hetero_lab.compiler.source.texts import texts_of
from hetero_lab.compiler.source.tokens import WORD, directives, only_code
from hetero_lab.core import types
from hetero_lab.core.findings import Finding
from hetero_lab.core.source import Location

_ARITHMETIC = frozenset(" ".join(ir.FLOAT_OPS.values()).split()) - {"fneg", "fabs"}
_LITERAL = re.compile(r"(?<![\w.])(?:(?:\d+\.\d*|\.\d+)(?:[eE][-+]?\d+)?|\d+[eE][-+]?\d+)(?![\w.])")
_CONSTANT = re.compile(r"M_(E|LOG2E|LOG10E|LN2|LN10|PI|PI_[24]|[12]_PI|2_SQRTPI|SQRT2|SQRT1_2)")
_DOUBLE = re.compile(r"\bdouble\d*\b|convert_double|2double|__d(add|sub|mul|div|sqrt|rcp)_r")


def _holds_double(kind: types.Type) -> bool:
    match kind:
        case types.Scalar():
            return kind.dtype == "float64"
        case types.Pointer():
            return _holds_double(kind.target)
        case types.Array():
            return _holds_double(kind.element)
    return any(_holds_double(member.type) for member in types.members(kind))


def _means_double(kernel: ir.Kernel) -> bool:
    declared = (kernel.signature.parameters, kernel.allocations, kernel.variables)
    return any(_holds_double(each.type) for group in declared for each in group)


def _is_double(op: ir.Instruction) -> bool:
    return isinstance(op, ir.Op) and op.result.type is ir.Type.F64 and op.name in _ARITHMETIC


def _definitions(scene: Scene) -> dict[str, str]:
    """The text of each macro, and of each named type or constant that is a double."""
    listing, found = scene.kernel.listing, dict(scene.kernel.listing.source.defines)
    for text in texts_of(listing).values():
        macros = (
            re.match(r"(\w+)(.*)", rest, re.DOTALL) for _, name, rest in directives(text) if name == "define"
        )
        found.update((macro[1], only_code(macro[2])) for macro in macros if macro)
        named = r"\b(?:typedef|const|constexpr)\s+double\s+(\w+)|\busing\s+(\w+)\s*=\s*double\b"
        found.update(("".join(names), "double") for names in re.findall(named, only_code(text)))
    return found


def _mends(scene: Scene, code: str, definitions: dict[str, str]) -> dict[str, str] | None:
    """What to write for each double in some code. None if it asks for double by name."""
    mends, pending, seen = dict[str, str](), [("", code)], set[str]()
    for macro, text in pending:
        if _DOUBLE.search(text):
            return None
        where = f" in {macro}" * bool(macro)
        mends.update((f"{number}{where}", f"{number}f") for number in _LITERAL.findall(text))
        for word in WORD.findall(text):
            if word in definitions and word not in seen:
                seen.add(word)
                pending.append((word, definitions[word]))
            elif word not in definitions and _CONSTANT.fullmatch(word):
                mends[f"{word}{where}"] = scene.say.float_constant.format(word)
    return mends


def _written_as(scene: Scene, op: ir.Op) -> str:
    """The operator, function or macro that an operation comes from."""
    assert op.at
    found = re.match(r"(?:\w+::)*(\w+|.)", scene.kernel.listing.text_at(op.at)[op.at.column - 1 :])
    return found[1] if found else ""


def _from_integer(scene: Scene, op: ir.Op) -> bool:
    """Whether a function works in double because it is given an integer, as in `pow(x, 2)`."""
    written, made = _written_as(scene, op), map(scene.control.flow.definition, op.operands)
    converts = any(getattr(m, "name", "").endswith("itofp") for m in made)
    # A small power is multiplied out.
    return (written == op.name and converts) or (written, op.name) == ("pow", "fmul")


def _is_the_authors(scene: Scene, op: ir.Op, definitions: dict[str, str]) -> bool:
    """Some of the built-in functions for floats use doubles inside."""
    written = _written_as(scene, op)
    if written in ("+", "-", "*", "/") or written in definitions:
        return True
    has_literal = any(isinstance(operand, ir.Constant) for operand in op.operands)
    return (has_literal and op.name in (written, f"f{written}")) or _from_integer(scene, op)


def _advice(mends: dict[str, str], calls: list[str]) -> str:
    sentences = []
    if mends:
        are = "are doubles" if len(mends) > 1 else "is a double"
        sentences.append(f"{' and '.join(mends)} {are}: write {' and '.join(mends.values())}.")
    sentences += [f"Given an integer, {name} works in double: cast that argument to float." for name in calls]
    return f"{' '.join(sentences)} Most GPUs are much slower at double than at float."


def _has_floats(kernel: ir.Kernel) -> bool:
    ops = (i for block in kernel.blocks for i in block.body if isinstance(i, ir.Op))
    return any(op.name == "fconvert" and ir.Type.F64 in (op.result.type, op.operands[0].type) for op in ops)


def double_arithmetic(scene: Scene) -> Iterator[Finding]:
    kernel, runs = scene.kernel, scene.outcome.block_runs
    ran = (block.body for index, block in enumerate(kernel.blocks) if runs.get(index, (0, 0))[0])
    ops = [op for body in ran for op in body if isinstance(op, ir.Op) and op.at and _is_double(op)]
    if not ops or _means_double(kernel) or not _has_floats(kernel):
        return
    lines: defaultdict[Location, list[ir.Op]] = defaultdict(list)
    constant = set[ir.Operand]()
    for op in (op for op in scene.control.flow.instructions() if isinstance(op, ir.Op)):
        if all(isinstance(operand, ir.Constant) or operand in constant for operand in op.operands):
            constant.add(op.result)  # which a real compiler works out
    definitions = _definitions(scene)
    for op in ops:
        if op.at and op.result not in constant and _is_the_authors(scene, op, definitions):
            lines[Location(op.at.file, op.at.line, calls=op.at.calls)].append(op)
    for line, own in sorted(lines.items()):
        mends = _mends(scene, scene.statements.code_around([op.at for op in own if op.at]), definitions)
        calls = list(dict.fromkeys(_written_as(scene, op) for op in own if _from_integer(scene, op)))
        if mends is not None and (mends or calls):
            row = scene.quote("this is computed in double precision", line)
            title = "double arithmetic in a float kernel"
            yield Finding("double-precision", "warning", title, line, (row,), _advice(mends, calls))
