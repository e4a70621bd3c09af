"""Code asks a language's descriptor, and never tests its name."""

import ast
import re
from pathlib import Path

import pytest

import hetero_lab
from hetero_lab.core.languages import LANGUAGES

PACKAGE = Path(hetero_lab.__file__).parent
NAMES = "|".join(LANGUAGES)


def names_a_language(node):
    members = node.elts if isinstance(node, ast.Tuple | ast.List | ast.Set) else [node]
    return any(isinstance(each, ast.Constant) and each.value in LANGUAGES for each in members)


def branches(text):
    """A backend may have a language's name, so what is compared must be called a language."""
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Compare):
            sides = [node.left, *node.comparators]
        elif isinstance(node, ast.Match):
            values = (each for case in node.cases for each in ast.walk(case.pattern))
            sides = [node.subject, *(each.value for each in values if isinstance(each, ast.MatchValue))]
        else:
            continue
        if any(map(names_a_language, sides)) and any("lang" in ast.unparse(side) for side in sides):
            yield node.lineno


@pytest.mark.parametrize(
    "text",
    [
        'x = 1 if signature.language == "cuda" else 2',
        'x = lang not in ("opencl", "sycl")',
        'x = "sycl" in paper.languages',
        'match source.language:\n  case "cuda" | "sycl": pass',
    ],
)
def test_a_branch_is_seen(text):
    assert list(branches(text)) == [1]


def test_nothing_branches_on_a_languages_name():
    found = []
    for path in (*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.js"), *PACKAGE.rglob("*.jinja")):
        text = path.read_text("utf-8")
        if path.suffix != ".py":
            found += [f"{path}: {each}" for each in re.findall(rf"lang\w* *[=!]=+ *[\"'](?:{NAMES})", text)]
        elif re.search(rf"[\"']({NAMES})[\"']", text):
            found += [f"{path}:{line}" for line in branches(text)]
    assert not found, "add a field in core/languages or compiler/languages"
