"""Memory for the outputs of a large batch.

The system clears new memory before it hands it over, which takes about as long as the kernel does. So the block that
was given up last is used again. Meanwhile it is marked as free, and the system takes it back if it runs short.
"""

import mmap
import weakref
from collections import deque
from contextlib import suppress
from math import prod

import numpy as np
from numpy.typing import NDArray

LARGE = 16 << 20  # bytes; below this, the C library uses freed memory again by itself
_LINE = 8  # floats in a cache line
_HUGE_PAGE = 2 << 20

_spare: deque[mmap.mmap] = deque(maxlen=1)


def is_large(shape: tuple[int, ...]) -> bool:
    return 8 * prod(shape) >= LARGE


def large_outputs(shape: tuple[int, ...]) -> NDArray[np.float64]:
    """An unset array of shape (outputs, *batch), in which each output is contiguous and starts on a cache line."""
    outputs, tables = shape[0], prod(shape[1:])
    # An odd number of lines each, so that the outputs do not compete for the same places in the cache.
    padded = _rounded_up(tables, _LINE) | _LINE
    return _floats(outputs * padded).reshape(outputs, padded)[:, :tables].reshape(shape)


def _floats(count: int) -> NDArray[np.float64]:
    try:
        block = _block(_rounded_up(8 * count, _HUGE_PAGE))
    except (OSError, OverflowError):
        return np.empty(count)  # NumPy words the lack of memory
    numbers = np.frombuffer(block, count=count)
    # Every view of `numbers` keeps it alive, but at exit a finalizer would run regardless.
    weakref.finalize(numbers, _give_up, block).atexit = False
    return numbers


def _rounded_up(number: int, unit: int) -> int:
    return -(-number // unit) * unit


def _block(size: int) -> mmap.mmap:
    with suppress(IndexError):
        if len(block := _spare.pop()) == size:
            return block
    block = mmap.mmap(-1, size, access=mmap.ACCESS_COPY)  # private, so that a forked process has its own
    _advised(block, "MADV_HUGEPAGE")
    return block


def _give_up(block: mmap.mmap) -> None:
    if _advised(block, "MADV_FREE"):
        _spare.append(block)


def _advised(block: mmap.mmap, advice: str) -> bool:
    """Whether this system takes the advice."""
    try:
        block.madvise(getattr(mmap, advice))
    except (AttributeError, OSError):
        return False
    return True
