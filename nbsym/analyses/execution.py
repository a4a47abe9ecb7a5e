"""Running long work on local cores or a Dask cluster."""

import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from nbsym.analyses.progress import progress
from nbsym.data.checks import whole_number
from nbsym.errors import InputError
from nbsym.kernels.threads import at_most

_Outcome = TypeVar("_Outcome")

CONNECT_SECONDS = 10
EFFORT_OF_A_FIT = 200_000  # what one marker or study costs besides its resamples, in resampled subjects
PROCESSES_PAY_FROM = 2e8  # resampled subjects: about three seconds, twice what starting a process costs


@dataclass(frozen=True)
class Execution:
    workers: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.workers is not None:
            whole_number("workers", self.workers, 1, 4096)
            if self.scheduler is not None:
                raise InputError(
                    "With a scheduler, the cluster decides the number of workers. Leave out workers."
                )

    @contextmanager
    def limited(self) -> Iterator[None]:
        """Keeps kernels and BLAS, which would take every core, to the workers asked for."""
        if self.workers is None:
            yield
            return
        from threadpoolctl import threadpool_limits

        with threadpool_limits(self.workers), at_most(self.workers):
            yield

    def map(
        self,
        description: str,
        function: Callable[..., _Outcome],
        tasks: Sequence[tuple[Any, ...]],
        effort: float,
    ) -> list[_Outcome]:
        """`function(*task)` for each task, in order. `effort` is roughly how many subjects are resampled in all."""
        import joblib

        heavy = effort > PROCESSES_PAY_FROM
        with ExitStack() as stack:
            if self.scheduler is not None:
                stack.enter_context(self._client())
                stack.enter_context(joblib.parallel_config(backend="dask"))
            elif not getattr(joblib.parallel.get_active_backend()[0], "supports_return_generator", True):
                # The caller's back end hands results over only at the end, so it can show no progress.
                stack.enter_context(joblib.parallel_config(backend="loky" if heavy else "threading"))
            advance = stack.enter_context(progress(description, len(tasks)))
            prefer = "processes" if heavy else "threads"
            parallel = joblib.Parallel(self.workers or -1, prefer=prefer, return_as="generator", batch_size=1)
            with _deaf_to_ctrl_c():
                running = parallel(joblib.delayed(_call)(function, task) for task in tasks)
            outcomes = []
            for outcome in running:
                outcomes.append(outcome)
                advance(1)
        return outcomes

    def _client(self) -> Any:
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                'A scheduler needs Dask. Install nbsym with its extra: pip install ".[dask]"'
            ) from None
        try:
            return Client(self.scheduler, timeout=CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise InputError(
                f"No Dask scheduler answers at {self.scheduler!r} ({error}). Give the address that it printed."
            ) from None


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """Workers that start meanwhile inherit this, so that this process stops them and they print no tracebacks."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.SIG_IGN))
        yield


def _call(function: Callable[..., _Outcome], task: tuple[Any, ...]) -> _Outcome:
    """Inside a tuple, arrays travel with the task. Bare, they would be stored on a worker and die with it."""
    return function(*task)
