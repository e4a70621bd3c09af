"""Whether the source shows that nothing looks at the status of a call. In doubt, something does."""

import re
from collections.abc import Iterator
from functools import lru_cache

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser

from hetero_lab.compiler.source.tokens import directives
from hetero_lab.core.source import Listing, Location

_STATEMENTS = ("expression_statement", "declaration")


@lru_cache(4)
def _parsed(listing: Listing, file: str) -> Node:
    lines = listing.lines(file)
    text = "\n" * (min(lines) - 1) + "\n".join(lines.values())
    return Parser(Language(tree_sitter_cpp.language())).parse(text.encode(errors="replace")).root_node


def _texts(listing: Listing) -> list[str]:
    return [listing.source.text, str(listing.source.defines), *(text for _, text in listing.included)]


def _under(node: Node) -> Iterator[Node]:
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(node.children)


def _above(node: Node, *kinds: str) -> Node | None:
    while node.parent and node.parent.type not in kinds:
        node = node.parent
    return node.parent


def _block(node: Node) -> Node | None:
    statement = _above(node, *_STATEMENTS)
    return statement.parent if statement else None


def _setting(mention: Node) -> str:
    """The operator, if a statement does nothing with the variable but give it a status."""
    parent, call = mention.parent, _above(mention, "call_expression")
    if parent is None or parent.parent is None:
        return ""
    if parent.type == "assignment_expression" and parent.children[0] == mention:
        return parent.children[1].type * (parent.parent.type == "expression_statement")
    return "=" * bool(parent.children[0].type == "&" and call and re.match(rb"cl[A-Z]", call.text or b""))


def _never_read(listing: Listing, variable: Node, call: Node) -> bool:
    """Only of a function's own variable, which no macro names."""
    function, name = _above(call, "function_definition"), (variable.text or b"").decode()
    if variable.type != "identifier" or function is None:
        return False
    declared, *mentions = (
        it for it in _under(function) if it.type == "identifier" and it.text == variable.text
    )
    macros = (rest for text in _texts(listing) for _, kind, rest in directives(text) if kind == "define")
    if not declared.parent or declared.parent.type not in ("declaration", "init_declarator"):
        return False
    if any(re.search(rf"\b{name}\b", macro) for macro in macros):
        return False
    for mention in (it for it in mentions if it.start_byte >= call.end_byte):
        if not _setting(mention):
            return False
        if _setting(mention) == "=" and _block(mention) == _block(call):
            return True
    in_loop = _above(call, "for_statement", "while_statement", "do_statement")
    return not in_loop or all(map(_setting, mentions))


def is_ignored(listing: Listing, location: Location, function: str, makes: bool) -> bool:
    """`makes` is for a function that stores its status through its last argument."""
    every = (it for it in _under(_parsed(listing, location.file)) if it.type == "call_expression")
    calls = [it for it in every if it.start_point.row < location.line <= it.end_point.row + 1]
    call = next((it for it in calls if it.children[0].text == function.encode()), None)
    if call is None:  # the C++ bindings made it
        method = f".{function.removeprefix('cl').removesuffix('Program')}".lower().encode()
        call = next((it for it in calls if (it.children[0].text or b"").lower().endswith(method)), None)
        if makes or call is None or any("ENABLE_EXCEPTIONS" in text for text in _texts(listing)):
            return False
    elif makes:
        # With NULL there, the program may still test what was made.
        last = call.children[-1].named_children[-1]
        return last.type == "pointer_expression" and _never_read(listing, last.children[-1], call)
    parent = call.parent
    if parent and parent.type in ("assignment_expression", "init_declarator"):
        is_statement = parent.parent and parent.parent.type in _STATEMENTS
        return bool(is_statement) and _never_read(listing, parent.children[0], call)
    return bool(parent and parent.type == "expression_statement")
