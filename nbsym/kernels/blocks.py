"""Splitting large batches into blocks that fit in the cache, and running them on threads."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from math import prod
from typing import TypeVar

import numpy as np

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")
Block = tuple[slice, ...]
_LONGEST_RUN = 64  # blocks; Ctrl-C is noticed between runs
_most_threads: ContextVar[int | None] = ContextVar("most_threads", default=None)


def blocks(shape: tuple[int, ...], size: int) -> Iterator[Block]:
    """Slices that cover an array of the given shape, each with at most `size` elements."""
    if prod(shape) <= size:
        yield ()
        return
    axis = next(axis for axis in range(len(shape)) if prod(shape[axis + 1 :]) <= size)
    step = size // prod(shape[axis + 1 :])
    for leading in np.ndindex(shape[:axis]):
        for start in range(0, shape[axis], step):
            yield (*(slice(at, at + 1) for at in leading), slice(start, start + step))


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


def _reuse_freed_memory() -> None:
    """glibc hands each task's arrays back to the system, to be faulted in again by the next, until it has seen a
    larger one freed. This one is never touched, so it costs nothing, and it halves the time of resampling.
    """
    np.empty(8 << 20, dtype=np.uint8)


def on_threads(
    work: Callable[[Task], Outcome], tasks: Sequence[Task], threads: int | None = None
) -> Iterator[Outcome]:
    """`map`, in order, on one thread for each core. NumPy releases the interpreter while it computes."""
    workers = min(threads or core_count(), len(tasks))
    if len(tasks) > 1:
        _reuse_freed_memory()
    if workers <= 1:
        yield from map(work, tasks)
        return
    # No pools in pools.
    with ThreadPoolExecutor(workers, initializer=_most_threads.set, initargs=(1,)) as pool:
        yield from pool.map(work, tasks)  # cancels the waiting tasks on an error or Ctrl-C


def for_each_block(work: Callable[[Block], None], parts: Sequence[Block], threads: int | None = None) -> None:
    """Each thread takes a long run of neighbouring blocks, so that no two wait on the same page of new memory."""
    length = min(-(-len(parts) // (threads or core_count())), _LONGEST_RUN)
    runs = [parts[start : start + length] for start in range(0, len(parts), length)]
    list(on_threads(lambda run: list(map(work, run)), runs, threads))
