"""The manual's examples run, and its links lead somewhere."""

import ast
import re
import textwrap
from pathlib import Path

import pytest

from tests.support import hardware
from tests.support.cells import complaints, execute

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

NOT_RUN = {
    "settings for a hub": r"^c\.[A-Z]\w+\.",
    "a launch on a GPU or under DPC++": r"""(backend=|Queue\()["'](cuda|dpcpp)""",
}
"""The only examples that are left out, by what they contain. They must still be valid Python."""


def examples(page):
    """Each block of Python, and each block of a kernel language that is a %%kernel or %%program cell."""
    blocks = re.findall(r"^ *```(\w*)\n(.*?)^ *```", page.read_text(encoding="utf-8"), re.S | re.M)
    cells = (
        code for kind, code in blocks if "py" in kind or (kind and code.startswith(("%%kernel", "%%program")))
    )
    return list(map(textwrap.dedent, cells))


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path):
    """A page is one notebook, with a cell for each example."""
    cells = []
    for code in examples(page):
        if any(re.search(pattern, code, re.M) for pattern in NOT_RUN.values()):
            ast.parse(code)
        elif 'backend="opencl"' in code:
            cells.append(code.replace('backend="opencl"', f"backend={hardware.pocl()!r}"))
        else:
            cells.append(code)
    if cells:
        assert complaints(execute(["%load_ext hetero_lab", *cells], tmp_path)) == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
