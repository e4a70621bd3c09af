"""A submission's receipt, and a student's history in their class."""

from markupsafe import Markup

from hetero_lab.grading.receipts import History, Receipt, Sheet, Work
from hetero_lab.views.grades.checklist import checklist_html, grade_text
from hetero_lab.views.markup import render, styled
from hetero_lab.views.text import count

FAILED = "This answer did not pass when you last ran it."
EDITED = "If you have edited your answer since you last ran it, run its cell and submit again."
_STATES = {
    "waiting": "It is waiting to be graded. `%submissions` will show its grade.",
    "withheld": "Its grade is withheld until your teacher publishes it.",
    "error": "The grader failed, which is not your answer's fault. It is safe, costs no attempt while it has "
    "no grade, and is graded again by itself.",
}


def _outcome(receipt: Receipt) -> str:
    late = f", {count(receipt.days_late, 'day')} late" * bool(receipt.days_late)
    if receipt.after_closing:
        return "after closing, so it does not count"
    if receipt.state == "graded":
        return f"{receipt.points:g} of {receipt.max_points} points{late}"
    return {"waiting": "waiting", "withheld": "grade withheld", "error": "not graded"}[receipt.state] + late


def _heading(receipt: Receipt) -> str:
    start = "Already submitted" if receipt.repeated else "Submitted"
    left = "" if receipt.attempts_left is None else f" ({receipt.attempts_left} left)"
    return f"{start}: {receipt.exercise}, attempt {receipt.attempt}{left}"


def _superseded(receipt: Receipt) -> str:
    if not receipt.repeated or receipt.attempt >= receipt.latest_attempt:
        return ""
    again = f" To go back to this answer, submit it with `--attempt {receipt.latest_attempt + 1}`."
    return f"Nothing was handed in now, and attempt {receipt.latest_attempt} is still your latest." + (
        again * (receipt.attempts_left != 0)
    )


def held(work: Work, sheet: Sheet, doubt: str, source: Markup, failed: bool) -> tuple[Markup, str]:
    """As HTML and as text: an answer has not been handed in, why, and how to."""
    made = len(work.receipts)
    left = work.receipts[-1].attempts_left if made else sheet.attempts
    costs = [f"spend an attempt (you have {left} left)"] * bool(left)
    costs += [f"replace attempt {made} as the one that counts"] * (sheet.counts == "last" and made > 0)
    heading = f"Not submitted: {work.exercise}"
    lines = (
        doubt + f" Handing it in would {' and '.join(costs)}." * bool(costs),
        *[FAILED] * failed,
        "To hand it in, press the button. Or run the cell of the answer that you mean, wait for its grade, "
        f"and run `%submit {work.exercise} --attempt {made + 1}`.",
    )
    html = styled(render("held.html", heading=heading, lines=lines, source=source), "grade", "receipts")
    return html, "\n".join((heading, *lines))


def receipt_body(receipt: Receipt) -> Markup:
    note = f"{_STATES.get(receipt.state, '')} {_superseded(receipt)}".strip()
    words = {"heading": _heading(receipt), "outcome": _outcome(receipt), "note": note}
    return render(
        "receipt.html", receipt=receipt, checklist=receipt.report and checklist_html(receipt.report), **words
    )


def receipt_html(receipt: Receipt, source: Markup) -> Markup:
    return styled(receipt_body(receipt) + render("submitted.html", source=source), "grade", "receipts")


def receipt_text(receipt: Receipt) -> str:
    first = f"{_heading(receipt)}. Receipt {receipt.id}, for {receipt.login}, {receipt.submitted_text}."
    return f"{first}\nSHA-256 {receipt.sha256}\n{_superseded(receipt)}".strip()


def result_text(receipt: Receipt) -> str:
    if receipt.report:
        return f"{grade_text(receipt.report)}\nRecorded: {_outcome(receipt)}."
    return _STATES.get(receipt.state, "")


def reminder(exercise: str, public_only: bool, in_a_class: bool) -> str:
    """After a right answer in a notebook, which a student could take for a recorded grade."""
    tried = "Only the public cases were tried here. " * public_only
    handing = f"This cell hands nothing in. For an assignment, run `%submit {exercise}`." * in_a_class
    return (tried + handing).strip()


def reminder_html(note: str) -> Markup:
    return styled(render("reminder.html", note=note))


def history_body(history: History, link: str = "") -> Markup:
    """With `link`, each receipt leads to that address followed by its id."""
    return render("history.html", history=history, outcome=_outcome, link=link)


def history_html(history: History) -> Markup:
    return styled(history_body(history), "grade", "receipts")


def history_text(history: History) -> str:
    lines = [f"{history.title}, as {history.login}"]
    for sheet in history.assignments:
        lines.append(f"\n{sheet.title}: {'; '.join(sheet.terms)}")
        for work in sheet.work:
            points = "-" if work.points is None else f"{work.points:g}"
            comment = f" Set by staff: {work.comment}" * bool(work.comment)
            lines.append(f"  {work.exercise}: {points} of {work.max_points} points.{comment}")
            lines += [
                f"    {it.attempt}. {it.submitted_text}  {it.id}  {_outcome(it)}" for it in work.receipts
            ]
    return "\n".join(lines + ["No assignment is open yet."] * (not history.assignments))
