"""What a notebook does when grading ends without a grade. Importing this loads nothing heavy."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from hetero_lab.core.errors import HeteroLabError, MachineError, interruptible


@contextmanager
def without_a_mark(*also: type[HeteroLabError]) -> Iterator[None]:
    """Goes around grading. `also` names further errors that are not the student's."""
    try:
        with interruptible("grading was stopped. Run the cell again."):
            yield
    except (Exception, KeyboardInterrupt) as error:
        students = isinstance(error, HeteroLabError) and not isinstance(error, (MachineError, *also))
        if not students and os.environ.get("NBGRADER_EXECUTION") == "autograde":
            _abandon_notebook(error)
        raise


def _abandon_notebook(error: BaseException) -> None:
    """nbgrader stores 0 for a cell that raises or that it interrupts, and nothing if the kernel ends."""
    cause = "a cell outlasted Execute.timeout" if isinstance(error, KeyboardInterrupt) else repr(error)
    line = f"hetero-lab could not grade this notebook: {cause}\n"
    terminal = 2
    with suppress(OSError, ValueError):  # where ipykernel captures descriptor 2, this is the original
        terminal = sys.stderr.fileno()
    with suppress(OSError):
        os.write(terminal, line.encode(errors="replace"))
    os._exit(1)
