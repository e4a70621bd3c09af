"""A solution's syntax tree, from tree-sitter's C++ grammar, which reads all three languages alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser

Kind = Literal["comparison", "guard", "constant", "arithmetic", "statement", "ordering"]

# The grammar knows neither these qualifiers, nor a pragma between a loop and its body.
_FOREIGN = re.compile(
    rb"\b(__)?(kernel|global|local|constant|private|generic|read_only|write_only|read_write)(?=\s+[A-Za-z_])"
    rb"|\b__(global|device|host|shared|constant|managed|forceinline|noinline|restrict)__\b"
    rb"|\b__(launch_bounds|align)__\s*\([^()]*\)|^[ \t]*#[ \t]*pragma\b[^\n]*",
    re.MULTILINE,
)
_MACRO_START = b"void f(){"


@dataclass(frozen=True)
class Edit:
    """Replaces one node's text."""

    node: Node
    new: str
    kind: Kind
    name: str
    needs_helpers: bool = False


def _parsed(data: bytes) -> Node:
    return Parser(Language(tree_sitter_cpp.language())).parse(data).root_node


class Tree:
    def __init__(self, source: str) -> None:
        self.source, self._data = source, source.encode()
        self._plain = _FOREIGN.sub(lambda found: b" " * len(found[0]), self._data)

    def nodes(self) -> Iterator[Node]:
        """Outer ones first, in the order of the text."""
        waiting = [_parsed(self._plain)]
        while waiting:
            node = waiting.pop()
            if node.type == "preproc_arg" and node.start_byte >= len(_MACRO_START):
                waiting += self._macro_body(node)[::-1]
            else:
                yield node
                waiting += node.named_children[::-1]

    def _macro_body(self, body: Node) -> list[Node]:
        """The grammar leaves it as text. It is parsed alone, at the same offset, inside a function."""
        start = _MACRO_START.ljust(body.start_byte)
        root = _parsed(start + self._plain[body.start_byte : body.end_byte] + b"\n;}")
        block = None if root.has_error else root.named_children[0].child_by_field_name("body")
        return [
            node
            for statement in (block.named_children if block else ())
            for node in (statement.named_children if statement.end_byte > body.end_byte else [statement])
        ]

    def text(self, node: Node | None) -> str:
        return self._data[node.start_byte : node.end_byte].decode() if node else ""

    def field(self, node: Node, name: str) -> str:
        return self.text(node.child_by_field_name(name))

    def line(self, node: Node) -> int:
        return self._data.count(b"\n", 0, node.start_byte) + 1

    def replaced(self, node: Node, new: str, within: Node | None = None) -> str:
        """The text of `within`, or else of the whole source, with `new` in place of the node."""
        start, end = (within.start_byte, within.end_byte) if within else (0, len(self._data))
        return (self._data[start : node.start_byte] + new.encode() + self._data[node.end_byte : end]).decode()

    def callee(self, call: Node) -> str:
        """Without its namespace, object or template arguments."""
        node = call.child_by_field_name("function")
        while node and (inner := node.child_by_field_name("name") or node.child_by_field_name("field")):
            node = inner
        return self.text(node)

    def arguments(self, call: Node) -> list[str]:
        given = call.child_by_field_name("arguments")
        return [self.text(node) for node in (given.named_children if given else ()) if node.type != "comment"]
