"""Running tasks on all cores. NumPy and machine code release the interpreter while they compute."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

import numpy as np

_Task = TypeVar("_Task")
_Outcome = TypeVar("_Outcome")
_most_threads: ContextVar[int | None] = ContextVar("most_threads", default=None)


@contextmanager
def at_most(threads: int) -> Iterator[None]:
    """Limits the threads that work started from this one takes by default."""
    token = _most_threads.set(threads)
    try:
        yield
    finally:
        _most_threads.reset(token)


def core_count() -> int:
    if most := _most_threads.get():
        return most
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def on_threads(
    work: Callable[[_Task], _Outcome], tasks: Sequence[_Task], threads: int | None = None
) -> Iterator[_Outcome]:
    """`map`, in order, on one thread for each core. The calling thread is one of them."""
    workers = min(threads or core_count(), len(tasks))
    if len(tasks) > 1:
        _reuse_freed_memory()
    return map(work, tasks) if workers <= 1 else _shared_out(work, tasks, workers)


def _shared_out(
    work: Callable[[_Task], _Outcome], tasks: Sequence[_Task], workers: int
) -> Iterator[_Outcome]:
    outcomes: deque[Future[_Outcome]] = deque(Future() for _ in tasks)
    waiting = deque(zip(tasks, outcomes, strict=True))

    def take_tasks(until: Callable[[], bool] = lambda: False) -> None:
        with at_most(1):  # every core is already at work
            while not until():
                try:
                    task, outcome = waiting.popleft()
                except IndexError:
                    return
                try:
                    outcome.set_result(work(task))
                except BaseException as error:  # Ctrl-C too; it is raised in its turn
                    waiting.clear()
                    outcome.set_exception(error)

    others = [_pool().submit(take_tasks) for _ in range(workers - 1)]
    try:
        while outcomes:
            take_tasks(until=outcomes[0].done)
            yield outcomes.popleft().result()
    finally:
        waiting.clear()
        for other in others:
            if not other.cancel():
                other.result()


@cache
def _pool() -> ThreadPoolExecutor:
    """Kept between calls: starting a thread takes as long as a kernel does for 100,000 tables."""
    return ThreadPoolExecutor(os.cpu_count(), thread_name_prefix="nbsym")


if hasattr(os, "register_at_fork"):  # a child inherits the pool, but not its threads
    os.register_at_fork(after_in_child=_pool.cache_clear)


@cache
def _reuse_freed_memory() -> None:
    """glibc hands each task's arrays back to the system, to be faulted in again by the next, until it has seen a
    larger one freed. This one is never touched, so it costs nothing, and it halves the time of resampling.
    """
    np.empty(8 << 20, dtype=np.uint8)
