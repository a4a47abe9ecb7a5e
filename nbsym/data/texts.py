"""The cells of a text file, which stay in Arrow's memory until they are wanted as numbers or as labels."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from nbsym.data.arrays import BLOCK, Flags, Integers


@dataclass(frozen=True, eq=False)
class Texts:
    """Some of a file's cells, such as one column."""

    fields: Any  # all of the file's, as an Arrow array
    positions: Integers

    def __len__(self) -> int:
        return len(self.positions)

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(block.gathered().to_pylist() for block in self.blocks())

    def __getitem__(self, rows: slice | Integers) -> "Texts":
        return Texts(self.fields, self.positions[rows])

    take = __getitem__  # the name by which arrays and Series select rows

    def blocks(self) -> list["Texts"]:
        return [self[start : start + BLOCK] for start in range(0, len(self), BLOCK)]

    def gathered(self) -> Any:
        return self.fields.take(to_arrow(self.positions))

    def factorize(self) -> tuple[Integers, list[str]]:
        """Each cell's position among the distinct cells, and those."""
        encoded = self.gathered().dictionary_encode()
        return to_numpy(encoded.indices), encoded.dictionary.to_pylist()


# Arrow's own conversions import pandas, which takes longer than reading most files.
def to_arrow(positions: Integers) -> Any:
    import pyarrow as pa

    stored = pa.py_buffer(np.ascontiguousarray(positions, np.int64))
    return pa.Array.from_buffers(pa.int64(), len(positions), [None, stored])


def to_numpy(numbers: Any) -> Any:
    return np.from_dlpack(numbers)


def flags(booleans: Any) -> Flags:
    return to_numpy(booleans.cast("uint8")) > 0


def lengths(cells: Any) -> Integers:
    import pyarrow.compute as pc

    return to_numpy(pc.binary_length(cells))


def filtered(cells: Any, wanted: Flags) -> Any:
    return cells if wanted.all() else cells.take(to_arrow(np.flatnonzero(wanted)))
