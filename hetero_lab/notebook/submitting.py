"""`%submit`. Where a submission costs something, one that may not have been meant waits for a click."""

from collections.abc import Callable
from typing import Any

from IPython.display import DisplayHandle, display

from hetero_lab.core.errors import HeteroLabError
from hetero_lab.grading import drafts
from hetero_lab.grading.hub_client import Membership
from hetero_lab.grading.notebooks import key
from hetero_lab.grading.receipts import Receipt, Sheet, Work
from hetero_lab.notebook.answers import Ran
from hetero_lab.views.grades import receipts
from hetero_lab.views.grades.exercise import code_html


class Handing:
    """One run of `%submit`, and its output."""

    def __init__(self, member: Membership, ran: Ran, on_sent: Callable[[], None]) -> None:
        self._member, self._exercise, self._answer = member, ran.exercise, ran.answer
        self._failed, self._on_sent = ran.failed, on_sent
        self._source = code_html(ran.answer.text, ran.answer.first_line)
        self._output: DisplayHandle | None = None

    def run(self, attempt: int | None, queued: bool, mistaken: str) -> None:
        """`mistaken` is why another answer may be meant, if it may."""
        sheets = self._member.history().assignments
        own = (
            (sheet, it) for sheet in sheets for it in sheet.work if key(it.exercise) == key(self._exercise)
        )
        if not (found := next(own, None)):
            self._send(attempt)  # the service says what is wrong
            return
        sheet, work = found
        number, doubt = len(work.receipts) + 1, self._doubt(sheet, work, attempt, queued, mistaken)
        same = [it for it in work.receipts if it.sha256 == drafts.digest(self._answer.text)]
        spent = bool(work.receipts) and work.receipts[-1].attempts_left == 0
        if doubt and not same and not spent:
            html, plain = receipts.held(work, sheet, doubt, self._source, self._failed)
            self._show(html, plain)
            self._offer(number)
            return
        # To name an attempt that has been made can fetch its receipt, and never makes another.
        receipt = self._send(same[-1].attempt if doubt and same else attempt)
        if not mistaken:
            self._on_sent()
        if receipt.attempt < receipt.latest_attempt and sheet.counts == "last" and not spent:
            self._offer(number)

    def _doubt(self, sheet: Sheet, work: Work, attempt: int | None, queued: bool, mistaken: str) -> str:
        """Why this should not simply be handed in."""
        if attempt is not None and attempt <= len(work.receipts):
            return f"Attempt {attempt} has been made already."
        if not sheet.attempts and not (sheet.counts == "last" and work.receipts):
            return ""  # it spends nothing and replaces nothing
        if queued:
            return "This cell was run together with others, as by Run All."
        if mistaken:
            return mistaken
        last = work.receipts[-1] if work.receipts and attempt is None else None
        if last and drafts.came_before(self._exercise, self._answer.text, last.sha256):
            return f"The answer that you last ran is an earlier draft than your attempt {last.attempt}."
        return ""

    def _show(self, html: str, plain: str) -> None:
        bundle = {"text/html": str(html), "text/plain": plain}
        if self._output:
            self._output.update(bundle, raw=True)  # type: ignore[no-untyped-call]
        else:
            self._output = display(bundle, raw=True, display_id=True)  # type: ignore[no-untyped-call]

    def _tell(self, receipt: Receipt) -> None:
        plain = f"{receipts.receipt_text(receipt)}\n{receipts.result_text(receipt)}"
        html = receipts.receipt_html(receipt, self._source)
        failed = self._failed and receipt.state == "withheld"
        if (failed or receipt.repeated) and receipt.attempts_left != 0:  # the signs of an edit that never ran
            note = f"{receipts.FAILED} " * failed + receipts.EDITED
            html, plain = html + receipts.reminder_html(note), f"{plain}\n{note}"
        self._show(html, plain)

    def _send(self, attempt: int | None) -> Receipt:
        self._tell(receipt := self._member.submit(self._exercise, self._answer, attempt))
        self._tell(receipt := self._member.graded(receipt))
        return receipt

    def _offer(self, attempt: int) -> None:
        """It is for this answer and this attempt, so a second click or an old button spends nothing."""
        from ipywidgets import Button, Layout

        def clicked(_: Any) -> None:
            button.disabled = True
            try:
                self._send(attempt)
            except HeteroLabError as error:
                note = f"The button failed: {error} `%submissions` shows what has arrived."
                self._show(receipts.reminder_html(note), note)
                button.disabled = False
            else:
                self._on_sent()
                button.layout.display = "none"

        label = f"Hand it in as attempt {attempt}"
        button = Button(description=label, button_style="primary", layout=Layout(width="max-content"))
        button.on_click(clicked)
        display(button)  # type: ignore[no-untyped-call]
