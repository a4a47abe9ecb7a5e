"""Row-aligned columns as numbers or categories. A cohort adds the true stages; new patients have none."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nbsym.data.categories import Column, StoredColumn
from nbsym.data.columns import is_categorical
from nbsym.data.dataset import Dataset
from nbsym.data.lookalikes import refuse_missing_codes
from nbsym.data.readers.subjects import read_subjects
from nbsym.data.spelling import missing_keys, quoted
from nbsym.data.stages import LabelOrder, pooled_labels
from nbsym.errors import InputError

_PARSING = ("missing", "keep", "levels")
_READING = ("sheet", "decimal", "encoding", "column_names")


class Rows:
    """Each column is parsed once, when it is first asked for. Do not write into the arrays returned."""

    def __init__(
        self,
        dataset: Dataset,
        *,
        missing: Iterable[object] = (),
        keep: Iterable[object] | bool = (),
        levels: Mapping[str, LabelOrder] | None = None,
    ) -> None:
        self.dataset = dataset
        self._missing, self._keep = missing_keys(missing), None if keep is True else missing_keys(keep)
        if not isinstance(levels, Mapping | None):
            raise InputError(f"levels must be like {{'grade': ['low', 'mid', 'high']}}; got {levels!r}.")
        self._levels = {dataset.name_of(name): _levels(name, order) for name, order in (levels or {}).items()}
        self._parsed: dict[Any, Column] = {}  # for every row of the dataset, and shared with subsets
        self._chosen: NDArray[np.intp] | None = None

    @staticmethod
    def read(data: Any, needs: Sequence[str], **options: Any) -> "Rows":
        """The rows of a file, a frame or a dict of columns, read with the options that `Cohort` has."""
        if isinstance(data, Rows):
            return data
        for name in options.keys() - {*_PARSING, *_READING}:
            raise InputError(f"{name} is not an option for reading new patients; leave it out.")
        parsing = {name: options.pop(name) for name in _PARSING if name in options}
        return Rows(read_subjects(data, needs, **options), **parsing)

    def __len__(self) -> int:
        return len(self.dataset if self._chosen is None else self._chosen)

    @property
    def names(self) -> list[str]:
        return self.dataset.names

    @property
    def path(self) -> Path | None:
        return self.dataset.path

    @property
    def sha256(self) -> str:
        """The hash of the file or, for data in memory, of the columns that have been asked for."""
        return self.dataset.sha256

    @property
    def index(self) -> Any:
        """The rows' labels if they came from pandas, and otherwise None."""
        index = self.dataset.index
        return index if index is None else self._own(index)

    def name_of(self, column: str) -> str:
        """The column's name as the table spells it."""
        return self.dataset.name_of(column)

    def place(self, row: int) -> str:
        """Where the row stands in the user's file or frame."""
        return self.dataset.place(row if self._chosen is None else int(self._chosen[row]))

    def numbers(self, column: str, *, levels: Sequence[str] | None = None) -> NDArray[np.float64]:
        """The column as floats, NaN where missing. Ordered labels count from 0, by `levels` if given."""
        return self._own(self._ordinal(self.name_of(column), levels).values)

    def levels(self, column: str) -> tuple[str, ...] | None:
        """The labels that `numbers` counts, or None if the column holds numbers."""
        name = self.name_of(column)
        return self._ordinal(name).levels if self._is_ordered(name) else None

    def matrix(self, columns: Sequence[str]) -> NDArray[np.float64]:
        """One row of `numbers` for each of `columns`."""
        if len(columns) == 1:
            return self.numbers(columns[0])[None]
        names = [self.name_of(column) for column in columns]
        self.dataset.parse(names)
        matrix = np.empty((len(names), len(self.dataset)))
        for row, name in zip(matrix, names, strict=True):
            row[:] = self._read(name, self._levels.get(name)).values
        self._refuse_codes(matrix, names)
        return matrix if self._chosen is None else matrix.take(self._chosen, axis=1)

    def column(self, column: str) -> Column:
        """The column as numbers if that is what it holds, and otherwise as categories."""
        name = self.name_of(column)
        if self._is_ordered(name) or self.dataset.holds_numbers(name):
            found = self._ordinal(name)
            return Column(name, self._own(found.values), found.levels)
        return self.categories(name)

    def categories(self, column: str) -> Column:
        """The column with a level for each distinct value, even if those are numbers."""
        name = self.name_of(column)
        labelled = self._stored(name)
        found = labelled.by_levels(self._levels[name]) if name in self._levels else labelled.as_found()
        return Column(name, self._own(found.values), found.levels, found.ordered)

    def identities(self, column: str) -> Column:
        """The column with a number for each distinct value, but no levels to name them."""
        found = self._stored(self.name_of(column)).as_codes()
        return replace(found, values=self._own(found.values))

    def among(self, where: Mapping[str, Sequence[str]]) -> NDArray[np.bool_]:
        """Which rows hold, in each of these columns, one of its values."""
        chosen = np.ones(len(self.dataset), bool)
        for column, values in where.items():
            chosen &= self._stored(self.name_of(column)).among(values)
        return self._own(chosen)

    def series(self, values: Any, name: str) -> Any:
        """One value for each row as a pandas Series, on the index of the frame that the rows came from."""
        import pandas as pd

        return pd.Series(values, index=self.index, name=name)

    def subset(self, rows: NDArray[Any]) -> Self:
        """The rows at these positions, or where this mask is true. Of a cohort it is a domain, and may lack a stage."""
        part = self._copy()
        part._narrow(rows)
        return part

    def _copy(self) -> Self:
        return copy.copy(self)

    def _narrow(self, rows: NDArray[Any]) -> None:
        self._chosen = self._own(np.arange(len(self.dataset)))[rows]

    def _own(self, values: Any) -> Any:
        return values if self._chosen is None else values[self._chosen]

    def _refuse_codes(self, matrix: NDArray[np.float64], names: Sequence[str]) -> None:
        if self._keep is not None:
            refuse_missing_codes(matrix, names, self._keep, self.dataset.place)

    def _stored(self, name: str) -> StoredColumn:
        dataset = self.dataset
        return StoredColumn(
            name, dataset.load([name])[0], dataset.labels_of(name), self._missing, dataset.place
        )

    def _is_ordered(self, name: str) -> bool:
        cells = self.dataset.load([name])[0]
        return name in self._levels or (is_categorical(cells) and bool(cells.dtype.ordered))

    def _read(self, name: str, levels: Sequence[str] | None) -> Column:
        if levels:
            return self._stored(name).by_levels(levels)
        if self._is_ordered(name):
            return self._stored(name).as_found()
        return Column(name, self.dataset.numbers(name, missing=self._missing))

    def _ordinal(self, name: str, levels: Sequence[str] | None = None) -> Column:
        levels = tuple(levels) if levels else self._levels.get(name)
        if (name, levels) not in self._parsed:
            found = self._read(name, levels)
            if found.levels is None:
                self._refuse_codes(found.values[None], [name])
            self._parsed[name, levels] = found
        return self._parsed[name, levels]


def _levels(name: str, order: LabelOrder) -> tuple[str, ...]:
    try:
        return tuple(pooled_labels(order))
    except InputError as error:
        reason = str(error).replace("stage", "level")
        raise InputError(f"The levels of {quoted(str(name))} cannot be used. {reason}") from None
