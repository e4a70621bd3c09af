"""A search for a class's name, or a traceback that gives one, leads to one place."""

import ast
from collections import defaultdict
from functools import cache
from pathlib import Path

import hetero_lab

PACKAGE = Path(hetero_lab.__file__).parent
QUALIFIED = {("hetero_lab.ir", "Kernel"), ("hetero_lab.ir", "Check"), ("hetero_lab.core.types", "Array")}
"""Public classes have these names too, so these are always written with their module's."""


@cache
def statements():
    found = []
    for path in sorted(PACKAGE.rglob("*.py")):
        module = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
        nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        found += [(module, node) for node in nodes if isinstance(node, ast.ClassDef | ast.ImportFrom)]
    return found


def test_each_class_has_a_name_of_its_own():
    homes = defaultdict(list)
    for module, node in statements():
        if isinstance(node, ast.ClassDef) and (module, node.name) not in QUALIFIED:
            homes[node.name.lstrip("_")].append(module)
    assert homes["Run"] == ["hetero_lab.api.run"]
    assert {name: modules for name, modules in homes.items() if len(modules) > 1} == {}


def test_the_exceptions_are_never_imported_bare():
    imports = [(module, node) for module, node in statements() if isinstance(node, ast.ImportFrom)]
    bare = [
        (module, it.name)
        for module, node in imports
        for it in node.names
        if (node.module, it.name) in QUALIFIED
    ]
    assert bare == []
