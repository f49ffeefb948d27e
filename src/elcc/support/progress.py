"""Progress on standard error: a bar in a terminal, and a few plain lines in a log."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

Report = Callable[[float, float | None], None]  # how much is done, and of how much
LOG_SECONDS = 5.0


@contextlib.contextmanager
def bar(label: str) -> Iterator[Report]:
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import MofNCompleteColumn, Progress

        columns = *Progress.get_default_columns(), MofNCompleteColumn()
        with Progress(*columns, console=Console(stderr=True), refresh_per_second=4) as display:
            task = display.add_task(escape(label), total=None)
            yield lambda done, total: display.update(task, completed=done, total=total)
        return
    last = -LOG_SECONDS

    def line(done: float, total: float | None) -> None:
        nonlocal last
        if done == total or time.monotonic() - last >= LOG_SECONDS:
            last = time.monotonic()
            amount = f"{done / total:.0%}" if total else f"{done:,}"
            print(f"{label}: {amount}", file=sys.stderr, flush=True)

    yield line
