"""What a cell shows besides its value: progress, warnings, and the pictures of a KernelError."""

import html
import threading
from typing import TYPE_CHECKING, Any

from IPython.display import display

from hetero_lab.api import output
from hetero_lab.runtime import progress
from hetero_lab.views.launches.job import Job

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell


class _CellMeter:
    """Plain HTML that is updated in place, so it needs no widget support and leaves nothing behind."""

    def __init__(self) -> None:
        self._handle: Any = None

    def update(self, share: float | None, text: str) -> None:
        value = "" if share is None else f' value="{share:.3f}"'
        bar = f'<progress{value} style="vertical-align: middle"></progress> {html.escape(text)}'
        self._show({"text/html": bar, "text/plain": text})

    def close(self) -> None:
        self._show({"text/html": "", "text/plain": ""})

    def _show(self, bundle: dict[str, str]) -> None:
        if self._handle:
            self._handle.update(bundle, raw=True)
        elif threading.current_thread() is threading.main_thread():  # other threads have no cell
            self._handle = display(bundle, raw=True, display_id=True)  # type: ignore[no-untyped-call]


class _CellSink(output.Sink):
    """Holds warnings back until the cell ends, since a Run that is displayed shows its own."""

    def __init__(self, shell: "InteractiveShell") -> None:
        super().__init__()
        self.shell = shell
        self._running = True
        self._warned: dict[object, Job] = {}
        self._failed: dict[Job, None] = {}

    def warned(self, job: Job) -> None:
        if not self._running:
            return super().warned(job)
        key = (
            job.program or job.launches[0].kernel,
            *(finding.heading for finding in job.result.findings or ()),
        )
        self._warned[key] = job
        return None

    def shown(self, job: Job) -> None:
        self._warned = {key: other for key, other in self._warned.items() if other is not job}

    def draws(self, job: Job) -> bool:
        if self._running and hasattr(self.shell, "kernel"):
            self._failed[job] = None  # IPython may ask twice about one error
            return True
        return False

    def cell_started(self, _: object) -> None:
        self._running = True

    def cell_ended(self, _: object) -> None:
        warned, failed = self._warned, self._failed
        self._running, self._warned, self._failed = False, {}, {}
        self._told.clear()
        for job in warned.values():
            super().warned(job)
        for job in failed:
            from hetero_lab.widgets import show

            show(job)


def attach(shell: "InteractiveShell | None") -> None:
    if shell is None or getattr(output.sink, "shell", None) is shell:
        return
    output.sink = sink = _CellSink(shell)
    shell.events.register("pre_run_cell", sink.cell_started)
    shell.events.register("post_run_cell", sink.cell_ended)
    if hasattr(shell, "kernel"):
        progress.new_meter = _CellMeter
