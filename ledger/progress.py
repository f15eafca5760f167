"""A progress bar for work that lasts."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

Progress: TypeAlias = Callable[[str, int, int], None]
"""Is told the stage, the steps done and the steps in all."""

_PATIENCE = 0.5


@contextmanager
def bar() -> Iterator[Progress | None]:
    """Draws on a terminal or in a notebook, once the work has lasted a moment. None anywhere else."""
    if not (sys.stderr.isatty() or "ipykernel" in sys.modules):
        yield None
        return
    from rich import progress
    from rich.console import Console

    drawn = progress.Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    task, began = drawn.add_task(""), time.monotonic()

    def advance(stage: str, done: int, total: int) -> None:
        drawn.update(task, description=stage, completed=done, total=total)
        if time.monotonic() - began > _PATIENCE:
            drawn.start()

    try:
        yield advance
    finally:
        if drawn.live.is_started:
            drawn.stop()
