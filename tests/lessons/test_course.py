"""What holds for the whole course: the index, the instructor's page, and every lesson and exercise."""

import re
from copy import deepcopy

import nbformat
import pytest

from hetero_lab.grading.exercise import built_in_folder, exercises_in, find, folders_in
from hetero_lab.notebook.start import lessons_folder
from tests.support.cells import complaints, execute

NOTEBOOKS = {path.name: nbformat.read(path, 4) for path in sorted(lessons_folder().glob("*.ipynb"))}
TEXTS = {name: "\n".join(cell.source for cell in book.cells) for name, book in NOTEBOOKS.items()}
INDEX, *LESSONS = NOTEBOOKS
TEACHING = (lessons_folder().parent / "docs" / "teaching.md").read_text(encoding="utf-8")


def linked(text):
    return re.findall(r"\]\((?:\.\./notebooks/)?([^)]+\.ipynb)\)", text)


def test_the_index_runs(tmp_path):
    cells = execute(deepcopy(NOTEBOOKS[INDEX].cells), tmp_path)
    assert complaints(cells) == []
    outputs = str([cell.get("outputs") for cell in cells])
    assert "[ 0  1  4  9 16 25 36 49]" in outputs
    assert "softmax" in outputs


def test_both_pages_list_the_lessons_in_order():
    assert list(dict.fromkeys(linked(TEXTS[INDEX]))) == LESSONS
    assert linked(TEACHING) == [INDEX, *LESSONS]


def test_links_lead_somewhere_and_each_lesson_leads_to_the_next():
    assert {link for text in TEXTS.values() for link in linked(text)} <= set(NOTEBOOKS)
    assert [linked(NOTEBOOKS[name].cells[-1].source)[0] for name in LESSONS] == [*LESSONS[1:], INDEX]


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_is_stored_without_outputs_and_with_the_real_starters(name):
    notebook = NOTEBOOKS[name]
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)
    assert "widgets" not in notebook.metadata
    answers = [cell.source for cell in notebook.cells if cell.source.startswith("%%kernel --exercise")]
    assert answers
    for magic, _, source in (answer.partition("\n") for answer in answers):
        assert source in [starter.strip() for starter in find(magic.split()[-1]).starters.values()]


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_has_goals_predictions_and_a_last_cell_for_hardware(name):
    parts = r"(?s)minutes\) you can.*\*\*Predict.*\*\*Explain.*\n## Exercise.*\n## On real hardware"
    assert re.search(parts, TEXTS[name])
    *_, last = (cell.source for cell in NOTEBOOKS[name].cells if cell.cell_type == "code")
    assert re.search('"(opencl|cuda|dpcpp)"', last)


def test_each_tier_has_a_naive_answer_that_earns_only_the_points_before_it():
    """tests/grading proves that each wrong answer first fails where it says."""
    for exercise in exercises_in(built_in_folder()):
        if (rules := exercise.draw(1).rules).tier:
            answers = [path.read_text(encoding="utf-8") for path in (exercise.folder / "wrong").iterdir()]
            for number in range(1, len(rules.tier) + 1):
                assert any(answer.startswith(f"// fails: tier-{number}") for answer in answers), exercise.name
            assert rules.points > 0


def test_the_schedule_sets_each_exercise_with_the_lesson_that_offers_it():
    scheduled = []
    for row in re.findall(r"^\| \d+ \| (?:\[\d|The capstone).*", TEACHING, re.MULTILINE):
        [notebook] = linked(row) or [INDEX]
        names = re.findall(r"`([a-z-]+)`", row)
        assert set(names) <= set(re.findall(r"%exercise ([a-z-]+)", TEXTS[notebook])), notebook
        scheduled += names
    assert sorted(scheduled) == sorted(folder.name for folder in folders_in(built_in_folder()))
