"""Splitting a large batch into blocks that fit in the cache."""

from collections.abc import Callable, Iterator, Sequence
from math import prod

import numpy as np

from nbsym.kernels.threads import core_count, on_threads

Slices = tuple[slice, ...]
_LONGEST_RUN = 64  # blocks; Ctrl-C is noticed between runs


def blocks(shape: tuple[int, ...], size: int) -> Iterator[Slices]:
    """Slices that cover an array of the given shape, each with at most `size` elements."""
    if prod(shape) <= size:
        yield ()
        return
    axis = next(axis for axis in range(len(shape)) if prod(shape[axis + 1 :]) <= size)
    step = size // prod(shape[axis + 1 :])
    for leading in np.ndindex(shape[:axis]):
        for start in range(0, shape[axis], step):
            yield (*(slice(at, at + 1) for at in leading), slice(start, start + step))


def for_each_block(
    work: Callable[[Slices], None], parts: Sequence[Slices], threads: int | None = None
) -> None:
    """Each thread takes a long run of neighbouring blocks, so that no two wait on the same page of new memory."""
    length = min(-(-len(parts) // (threads or core_count())), _LONGEST_RUN)
    runs = [parts[start : start + length] for start in range(0, len(parts), length)]
    list(on_threads(lambda run: list(map(work, run)), runs, threads))
