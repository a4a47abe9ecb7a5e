"""Calling machine code on a batch, in runs that are shared among threads."""

from collections.abc import Callable, Sequence
from functools import partial
from math import ceil, prod
from typing import Any

from numpy.typing import NDArray

from nbsym.kernels.machine_code.memory import packed_layout
from nbsym.kernels.machine_code.walk import BatchWalk
from nbsym.kernels.outputs import is_large
from nbsym.kernels.threads import core_count, on_threads

_FEWEST_FOR_A_THREAD = 2_000_000  # operations
_MOST_IN_ONE_RUN = 500_000_000  # operations; Ctrl-C is noticed between runs
_SHORTEST_STREAMED_ROW = 256  # tables; a row's ends go through the cache, and mixing the two is slow


def launcher(
    code: Callable[..., int],
    walk: BatchWalk,
    outputs: NDArray[Any],
    arrays: Sequence[NDArray[Any]],
    operations: int,
    threads: int | None,
) -> Callable[..., int]:
    """A function of arrays laid out like `outputs` and `arrays`. It returns whether a check failed."""
    tables = prod(walk.shape)
    strides = [
        (*along_batch, *array.strides[array.ndim - len(each.shape) :])
        for array, each, along_batch in zip(arrays, walk.inputs, walk.strides, strict=True)
    ]
    layout = packed_layout(walk.shape, outputs.strides[0], _streams(walk, outputs, arrays), strides)
    work = tables * operations
    if work < 2 * _FEWEST_FOR_A_THREAD:
        return partial(code, layout, 0, tables)
    most_workers = work // _FEWEST_FOR_A_THREAD

    def in_runs(*arguments: NDArray[Any]) -> int:
        workers = min(threads or core_count(), most_workers)
        length = ceil(tables / (workers * ceil(work / (workers * _MOST_IN_ONE_RUN))))

        def run(start: int) -> int:
            return code(layout, start, min(start + length, tables), *arguments)

        return sum(on_threads(run, range(0, tables, length), workers))

    return in_runs


def _streams(walk: BatchWalk, outputs: NDArray[Any], arrays: Sequence[NDArray[Any]]) -> bool:
    """Writing past the cache is slower in itself, but leaves all the bandwidth for reading to the inputs."""
    mostly_reading = sum(array.nbytes for array in arrays) >= outputs.nbytes
    return mostly_reading and is_large(outputs.shape) and walk.shape[-1] >= _SHORTEST_STREAMED_ROW
