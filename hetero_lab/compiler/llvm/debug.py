"""Places and names from the debug information."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import pairwise

from hetero_lab.compiler.llvm.assembly import Assembly
from hetero_lab.compiler.llvm.syntax import unescape
from hetero_lab.compiler.places import Places
from hetero_lab.core.source import HelperCall, Location

_FIELD = re.compile(r'(\w+): ("[^"]*"|[^,)]*)')
_LAMBDA = re.compile(r"\(lambda at .*?:(\d+):\d+\)")

Node = dict[str, str]
"""A metadata node's fields. Its class, such as "DISubprogram", is under the empty key."""


class Debug:
    def __init__(self, assembly: Assembly, places: Places) -> None:
        self.places = places
        self._definitions = assembly.definitions
        self._nodes: dict[str, Node] = {}
        self._locations: dict[str, Location | None] = {}

    def node(self, reference: str | None) -> Node:
        """Empty for a null reference."""
        if reference is None or reference not in self._definitions:
            return {}
        if reference not in self._nodes:
            head, _, fields = self._definitions[reference].partition("(")
            node = self._nodes[reference] = {"": head.rpartition("!")[2]}
            for name, value in _FIELD.findall(fields):
                node[name] = unescape(value).decode(errors="replace") if value[:1] == '"' else value
        return self._nodes[reference]

    def items(self, reference: str | None) -> list[str]:
        """The members of a tuple."""
        inside = self._definitions.get(reference or "", "").partition("{")[2][:-1]
        return inside.split(", ") if inside else []

    def declared_at(self, node: Node) -> Location | None:
        """None for what our headers declare."""
        path = self.node(node.get("file")).get("filename", "")
        return self.places.locate(path, int(node.get("line", 0)))

    def location(self, reference: str | None) -> Location | None:
        """The innermost place in the user's code, with the user's calls that it was inlined through."""
        if reference is None:
            return None
        if reference not in self._locations:
            frames, node = [], self.node(reference)
            while node:
                path = self.node(self.node(node["scope"]).get("file")).get("filename", "")
                if at := self.places.locate(path, int(node["line"]), int(node.get("column", 0))):
                    frames.append((self.function_around(node).get("name", ""), at))
                node = self.node(node.get("inlinedAt"))
            calls = [HelperCall(function, at) for (function, _), (_, at) in pairwise(frames)]
            self._locations[reference] = replace(frames[0][1], calls=tuple(calls[::-1])) if frames else None
        return self._locations[reference]

    def function_around(self, node: Node) -> Node:
        """The function that a variable or block belongs to. Empty at program scope."""
        while node and node[""] != "DISubprogram":
            node = self.node(node.get("scope"))
        return node

    def qualified_name(self, node: Node) -> str:
        names: list[str] = []
        while node:
            if node[""] in ("DINamespace", "DICompositeType") or not names:
                names.append(node.get("name", ""))
            node = self.node(node.get("scope"))
        return _LAMBDA.sub(r"lambda of line \1", "::".join(filter(None, reversed(names))))
