"""What nbconvert makes of outputs. tests/browser looks at the result."""

import nbformat
import pytest
from markupsafe import Markup
from nbconvert import LatexExporter
from nbconvert.filters.strings import clean_html

from hetero_lab.views import text
from hetero_lab.views.grades.prose import blocks
from hetero_lab.views.markup import as_image, card, label, picture, tag
from hetero_lab.views.outputs import bundles
from hetero_lab.views.sanitised import with_plain_copy

MARKUP = "</div><script>x</script><img src=x> &amp;"


def plain_copy(html):
    [whole], _ = with_plain_copy(html)
    return Markup(whole[whole.index('<div class="hl-export') :])


def test_a_users_text_stays_text_in_the_plain_copy():
    copy = plain_copy(card(tag("p", MARKUP) + tag("pre", MARKUP)))
    assert "<script" not in copy
    assert copy.striptags() == 2 * MARKUP


def test_the_sanitiser_prints_no_tag_of_a_teachers_markdown():
    task = "# Sum\n\nAdd *all*  \nof `x`, as [here](https://example.org).\n\n---\n\n![a tree](t.png)\n\n"
    task += "1. first\n\n> quoted\n\n| n |\n|---|\n| 5 |\n\n```c\nint x;\n```"
    shown = Markup(clean_html(plain_copy(blocks(task)))).striptags()
    assert shown == "Sum Add all of x, as here. a tree first quoted n 5 int x;"


def test_an_export_through_latex_needs_no_inkscape():
    made = bundles(card(as_image(picture(20, "one", label("1", 5, 5)), "one")), "the words")
    outputs = [nbformat.v4.new_output("display_data", data) for data in made]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("run", outputs=outputs)])
    assert any("image/svg+xml" in data for data in made)
    assert "the words" in LatexExporter().from_notebook_node(notebook)[0]


@pytest.mark.parametrize(
    ("words", "short"),
    [
        ("queue 128010", "queue …"),
        ("n = 1,024.5 x", "n = …"),
        ("n=1e-308 or", "n=1e-308…"),
        ("a long name", "a long n…"),
    ],
)
def test_shortening_never_cuts_a_number(words, short):
    assert text.shorten(words, 9) == short
