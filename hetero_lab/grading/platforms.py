"""Reads the names that Canvas, Moodle and Blackboard give to the files in their archives."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile

from hetero_lab.grading.handins import Student, split_name

# NAME[_LATE]_USER_ATTACHMENT_FILE, with no name if the grading is anonymous. Ids have no leading zero.
_CANVAS = re.compile(
    r"(?:(?!LATE_|anon_)(?P<name>[\w\x80-\U0010ffff]*?)_)?(?P<late>LATE_|(?<=_)late_)?"
    r"(?P<id>[1-9]\d*|anon_[^\W_]+)_"
    r"(?:(?P<upload>[1-9]\d*)_(?P<file>.+)|(?:text|link)\.html)"
)
# NAMEUSER_question_QUESTION_ATTACHMENT_FILE, from a quiz. The name has lost all letters but ASCII's.
_CANVAS_QUIZ = re.compile(r"(?P<name>[-a-z0-9_]*?)(?P<id>[1-9]\d*)_question_[1-9]\d*_[1-9]\d*_(?P<file>.+)")
# TITLE_LOGIN_attempt_TIME_FILE, and a receipt for each attempt.
_BLACKBOARD = re.compile(r"(?P<who>.+?_.+?)_attempt_\d{4}(?:-\d\d){5}(?:_(?P<file>.+)|\.txt)")
# NAME_PARTICIPANT_assignsubmission_PLUGIN, as a folder or a prefix. The default group has no id.
_MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)")
WORK = "lab|hw|homework|ex|exercise|assignment|pset|problem|sheet|task|week|exam|quiz"
"""What a piece of work is called, and so no student."""
_PIECE_OF_WORK = re.compile(rf"(?:{WORK})\d*", re.IGNORECASE)


@dataclass(frozen=True)
class Upload:
    student: Student
    file: str
    """The name that the student gave it, if that follows."""
    late: bool = False
    certain: bool = True
    """Nobody would write such a name by hand."""


def _canvas(names: Iterable[str]) -> dict[str, Upload]:
    """`ann_2031_10_lab.cu` and `bob_2031_10_lab.cu` only look like Canvas's names: an id is one person's."""
    matches = [match for name in names if (match := _CANVAS.fullmatch(name))]
    people, uploads = defaultdict(set), defaultdict(set)
    for match in matches:
        people[match["id"]].add(match["name"])
        # An upload is one file, which the teacher may have unzipped. The members of a group share it.
        uploads[match["name"], match["upload"]].add(split_name(match["file"] or "")[0])
    found = {}
    for match in matches:
        certain = bool(match["late"] == "LATE_" or not match["upload"] or match["id"].startswith("anon"))
        consistent = len(people[match["id"]]) == len(uploads[match["name"], match["upload"]]) == 1
        if certain or (consistent and not _PIECE_OF_WORK.fullmatch(match["name"] or "")):
            student = Student(match["name"] or match["id"], match["id"])
            found[match[0]] = Upload(student, match["file"] or "", bool(match["late"]), certain)
    return found


def _canvas_quiz(names: Iterable[str]) -> dict[str, Upload]:
    return {
        name: Upload(Student(match["name"].strip("_") or match["id"], match["id"]), match["file"])
        for name in names
        if (match := _CANVAS_QUIZ.fullmatch(name))
    }


def _blackboard(names: Iterable[str]) -> dict[str, Upload]:
    """Both the title and a login may hold underscores, so the title is what all have in common."""
    matches = [match for name in names if (match := _BLACKBOARD.fullmatch(name))]
    words = zip(*(match["who"].split("_")[:-1] for match in matches), strict=False)
    start = sum(len(same[0]) + 1 for same in takewhile(lambda it: len(set(it)) == 1, words))
    return {match[0]: Upload(Student(match["who"][start:]), match["file"] or "") for match in matches}


def uploads(names: Iterable[str]) -> dict[str, Upload]:
    """Those of a folder's names that one of the systems made."""
    names = set(names)
    moodle = {
        name: Upload(Student(match["name"], match["id"] or ""), match["file"])
        for name in names
        if (match := _MOODLE.fullmatch(name))
    }
    marked = _canvas_quiz(names) | _blackboard(names) | moodle
    return _canvas(names - marked.keys()) | marked
