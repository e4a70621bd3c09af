"""A starter is a solution without its marked parts, so the two cannot drift apart."""

import re

from hetero_lab.grading.stored import ExerciseError

_MARKER = re.compile(r"(\s*)//\s*(BEGIN|END)[ _]SOLUTION\s*", re.IGNORECASE)
_KEPT = re.compile(r"(\s*)//\s*STARTER:? ?(.*)")
# A marker that is mistyped or shares its line would put the solution in the starter.
_NEARLY = re.compile(r"\b(BEGIN|END)\W*SOLUTION", re.IGNORECASE)


def marked_lines(solution: str) -> set[int]:
    """The numbers of the lines that students write, in a solution whose markers take turns."""
    markers = [number for number, line in enumerate(solution.split("\n"), 1) if _MARKER.fullmatch(line)]
    return {
        line for begin, end in zip(markers[::2], markers[1::2], strict=True) for line in range(begin, end)
    }


def starter_from(solution: str, file: str) -> str:
    lines: list[str] = []
    kept: list[str] | None = None
    opened, indent = 0, ""
    for number, line in enumerate(solution.split("\n"), 1):
        if marker := _MARKER.fullmatch(line):
            if (marker[2].upper() == "BEGIN") != (kept is None):
                raise ExerciseError(
                    f"{file}, line {number}: BEGIN SOLUTION and END SOLUTION must take turns."
                )
            if kept is None:
                kept, opened, indent = [], number, marker[1]
            else:
                lines += kept or [f"{indent}// Your code here."]
                kept = None
        elif _NEARLY.search(line):
            raise ExerciseError(
                f"{file}, line {number}: a marker is a line of its own, such as // BEGIN SOLUTION."
            )
        elif kept is None:
            lines.append(line)
        elif shown := _KEPT.fullmatch(line):
            kept.append((shown[1] + shown[2]).rstrip())
    if kept is not None:
        raise ExerciseError(f"{file}, line {opened}: this BEGIN SOLUTION has no END SOLUTION.")
    if not opened:
        raise ExerciseError(
            f"{file} has no // BEGIN SOLUTION and // END SOLUTION lines, so it would be its own starter."
        )
    return "\n".join(lines)
