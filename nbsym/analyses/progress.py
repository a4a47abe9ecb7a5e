"""A progress bar for long work."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

QUIET_SECONDS = 1.0


@contextmanager
def progress(description: str, total: int) -> Iterator[Callable[[int], None]]:
    """A bar on stderr that appears only on a terminal, and only once the work has proved slow."""
    started, done = time.monotonic(), 0
    bar: Any = None

    def advance(steps: int) -> None:
        nonlocal bar, done
        done += steps
        if bar is None and time.monotonic() - started > QUIET_SECONDS:
            from rich.console import Console
            from rich.progress import Progress

            console = Console(stderr=True)
            bar = stack.enter_context(
                Progress(console=console, transient=True, disable=not console.is_terminal)
            )
            bar.add_task(description, total=total)
        if bar is not None:
            bar.update(bar.task_ids[0], completed=done)

    with ExitStack() as stack:
        yield advance
