"""Mistakes that any program can have: in comparisons, guards, loops, constants and arithmetic."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from hetero_lab.grading.mutation.syntax import Edit, Kind, Tree

_COMPARISONS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "=="}
_LOOSER = {"<": 1, "<=": -1, ">": -1, ">=": 1}
"""The change to a whole-number limit that does the same as the change to its comparison."""
_OPERATORS = {"+": "-", "-": "+", "*": "+", "/": "*", "%": "/", "<<": ">>", ">>": "<<", "&": "|", "|": "&"}
_OPERATORS["^"] = "|"
_EXTREME = re.compile(r"(f|u|l|ll|ul|ull|__h)?(min|max)f?")
_OTHER_EXTREME = {"min": "max", "max": "min"}
_LIMITING = re.compile(r"f?absf?|clamp|saturate|__saturatef|floorf?|ceilf?|rintf?|roundf?")
_HUGE = re.compile(r"INFINITY|MAXFLOAT|HUGE_VALF?|CUDART_INF(_F)?|(FLT|DBL|U?INT|U?LONG)_(MAX|MIN)")
_INTEGER = re.compile(r"([-+]?(?:0x[\da-f]+|0b[01]+|0|[1-9]\d*))([ul]*)", re.IGNORECASE)
_REAL = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)([fhl]?)", re.IGNORECASE)
_NUDGE = 1.01


def _context(node: Node) -> Node:
    """Enough around a lone number or name to tell it from the others."""
    around = node.parent or node
    if around.type in ("argument_list", "subscript_argument_list", "unary_expression"):
        around = around.parent or around
    return node if around.type.endswith(("statement", "unit")) else around


def _change(tree: Tree, node: Node, new: str, kind: Kind, within: Node | None = None) -> Edit:
    was, now = tree.text(within or node), tree.replaced(node, new, within or node)
    return Edit(node, f"({new})", kind, f"{was} => {now}")


def _binary(tree: Tree, node: Node) -> Iterator[Edit]:
    left, operator, right = (tree.field(node, name) for name in ("left", "operator", "right"))
    if operator in ("&&", "||"):
        yield from (_change(tree, node, side, "guard") for side in (left, right))
    elif operator in _COMPARISONS:
        yield _change(tree, node, f"{left} {_COMPARISONS[operator]} {right}", "comparison")
        limit = node.child_by_field_name("right")
        if operator in _LOOSER and limit and limit.type != "number_literal":
            bracketed = f"({right})" if tree.field(limit, "operator") in ("<<", ">>") else right
            tighter = f"{left} {operator} {bracketed} {'-' if operator[0] == '<' else '+'} 1"
            yield _change(tree, node, tighter, "comparison")
    elif operator in _OPERATORS and not left.startswith("CLK_"):
        yield _change(tree, node, f"{left} {_OPERATORS[operator]} {right}", "arithmetic")


def _assignment(tree: Tree, node: Node) -> Iterator[Edit]:
    left, operator, right = (tree.field(node, name) for name in ("left", "operator", "right"))
    if operator[:-1] in _OPERATORS:
        yield _change(tree, node, f"{left} {_OPERATORS[operator[:-1]]}= {right}", "arithmetic")
        if node.parent and node.parent.type != "for_statement":
            yield _change(tree, node, f"{left} = {right}", "arithmetic")


def _update(tree: Tree, node: Node) -> Iterator[Edit]:
    if node.parent and node.parent.type in ("for_statement", "expression_statement"):
        doubled = f"{tree.field(node, 'argument')} {tree.field(node, 'operator')[0]}= 2"
        yield _change(tree, node, doubled, "constant")


def _unary(tree: Tree, node: Node) -> Iterator[Edit]:
    if (operator := tree.field(node, "operator")) != "+":
        yield _change(tree, node, tree.field(node, "argument"), "guard" if operator == "!" else "arithmetic")


def _condition(node: Node) -> Node | None:
    test = node.child_by_field_name("condition")
    return test.child_by_field_name("value") if test and test.type == "condition_clause" else test


def _choice(tree: Tree, node: Node) -> Iterator[Edit]:
    """Without an `else`, never taking the branch is the same as removing its statements."""
    if test := _condition(node):
        for word, value in (("always", "1"), ("never", "0"))[: 1 + bool(tree.field(node, "alternative"))]:
            yield Edit(test, value, "guard", f"{tree.text(test)} => {word}")


def _loop(tree: Tree, node: Node) -> Iterator[Edit]:
    if body := node.child_by_field_name("body"):
        name = f"loop on {tree.text(_condition(node)) or 'true'} runs once"
        yield Edit(node, tree.replaced(body, f"{{ {tree.text(body)} break; }}", node), "guard", name)


def _steps(tree: Tree, number: Node, value: int) -> set[int]:
    parent = number.parent or number
    call = parent.parent if parent.type == "argument_list" else None
    if parent.type == "template_argument_list" or (call and tree.callee(call).startswith("get_")):
        return set()  # a dimension
    if parent.type == "array_declarator" or value in (2**31 - 1, 2**32 - 1):
        return {-1}  # an array with room to spare is no mistake
    steps = {1, -1} if value else {1}
    if parent.child_by_field_name("right") == number:
        steps.discard(_LOOSER.get(tree.field(parent, "operator"), 0))
    return steps


def _number(tree: Tree, node: Node) -> Iterator[Edit]:
    text, others = tree.text(node).replace("'", ""), []
    if whole := _INTEGER.fullmatch(text):
        value, written = int(whole[1], 0), hex if "x" in text.lower() else str
        others = [written(value + step) + whole[2] for step in sorted(_steps(tree, node, value))]
    elif (real := _REAL.fullmatch(text)) and not text.isdigit():
        others = [f"{float(f'{float(real[1]) * _NUDGE or 1:.6g}')}{real[2]}"]
    for other in others:
        yield _change(tree, node, other, "constant", _context(node))


def _name(tree: Tree, node: Node) -> Iterator[Edit]:
    other = {"true": "false", "false": "true"}.get(text := tree.text(node), "0" * bool(_HUGE.fullmatch(text)))
    if other:
        yield _change(tree, node, other, "constant", _context(node))


def _call(tree: Tree, node: Node) -> Iterator[Edit]:
    name, arguments = tree.callee(node), tree.arguments(node)
    if (extreme := _EXTREME.fullmatch(name)) and len(arguments) == 2:
        swapped = tree.text(node).replace(extreme[2], _OTHER_EXTREME[extreme[2]], 1)
        yield _change(tree, node, swapped, "arithmetic")
        yield from (_change(tree, node, argument, "guard") for argument in arguments)
    elif _LIMITING.fullmatch(name) and arguments:
        yield _change(tree, node, arguments[0], "guard")
    elif name.startswith("convert_") and "_sat" in name:
        yield _change(tree, node, tree.text(node).replace("_sat", "", 1), "guard")


def _statement(tree: Tree, node: Node) -> Iterator[Edit]:
    if bool(node.named_child_count) == (node.type == "expression_statement"):  # a returned value must stay
        yield Edit(node, ";", "statement", f"{tree.text(node).removesuffix(';')} removed")


_BY_TYPE = {
    "binary_expression": _binary,
    "assignment_expression": _assignment,
    "update_expression": _update,
    "unary_expression": _unary,
    "call_expression": _call,
    "number_literal": _number,
    **dict.fromkeys(("identifier", "true", "false"), _name),
    **dict.fromkeys(("if_statement", "conditional_expression"), _choice),
    **dict.fromkeys(("for_statement", "while_statement", "do_statement"), _loop),
    **{f"{kind}_statement": _statement for kind in ("expression", "break", "continue", "return")},
}


def edits(tree: Tree, node: Node) -> Iterator[Edit]:
    if node.type in _BY_TYPE:
        yield from _BY_TYPE[node.type](tree, node)
