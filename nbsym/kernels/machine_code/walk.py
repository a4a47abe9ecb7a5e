"""How machine code steps through a batch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nbsym.kernels.machine_code.tracing import InputArray


@dataclass(frozen=True)
class Variant:
    """What machine code is specific to. It serves a batch of any length."""

    sizes: tuple[int, ...]
    inputs: tuple[InputArray, ...]
    batch_rank: int
    checked: bool


@dataclass(frozen=True)
class BatchWalk:
    """A batch with as few axes as its inputs' strides allow."""

    shape: tuple[int, ...]
    strides: tuple[tuple[int, ...], ...]  # for each input; 0 along an axis that it is broadcast over
    inputs: tuple[InputArray, ...]

    @classmethod
    def over(
        cls, shape: tuple[int, ...], arrays: Sequence[NDArray[Any]], ranks: Sequence[int]
    ) -> "BatchWalk":
        shapes = tuple(array.shape[array.ndim - rank :] for array, rank in zip(arrays, ranks, strict=True))
        spread = [
            np.broadcast_to(array, shape + own).strides for array, own in zip(arrays, shapes, strict=True)
        ]
        axes: list[tuple[int, list[int]]] = []
        for axis, length in enumerate(shape):
            steps = [strides[axis] for strides in spread]
            if axes and axes[-1][1] == [step * length for step in steps]:
                axes[-1] = (axes[-1][0] * length, steps)
            elif length != 1:
                axes.append((length, steps))
        lengths, by_axis = zip(*(axes or [(1, [0] * len(arrays))]), strict=True)
        inputs = (
            InputArray(
                slot,
                own,
                array[(0,) * (array.ndim - len(own)) + (...,)].flags.c_contiguous,
                by_axis[-1][slot] != 0,
            )
            for slot, (array, own) in enumerate(zip(arrays, shapes, strict=True))
        )
        return cls(lengths, tuple(zip(*by_axis, strict=True)), tuple(inputs))

    def variant(self, sizes: tuple[int, ...], checked: bool) -> Variant:
        return Variant(sizes, self.inputs, len(self.shape), checked)
