"""A table of subjects, whatever it was read from."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nbsym.data.arrays import positions_by
from nbsym.data.columns import Packed, Place, distinct, is_categorical, plain_array
from nbsym.data.numbers import BadCell, as_numbers, is_identifier
from nbsym.data.spelling import (
    MISSING,
    Decimals,
    folded,
    is_numeric,
    label_key,
    means_no_value,
    missing_keys,
    name_key,
    quoted,
    quoted_list,
    shown,
)
from nbsym.data.stages import Order, Stages, encode_stages
from nbsym.errors import InputError, suggestion


@dataclass(frozen=True)
class Source:
    """What a reader supplies for one format."""

    names: list[str]
    rows: int
    fetch: Callable[[Sequence[int]], list[Any]]  # the columns at these positions
    place: Place
    decimals: Decimals = field(default_factory=Decimals)
    value_labels: Mapping[str, Mapping[Any, str]] = field(default_factory=dict)
    index: Any = None  # of a pandas frame
    separator: str = ""  # of a text file


def picked(columns: Sequence[Any], positions: Sequence[int]) -> list[Any]:
    return [columns[at] for at in positions]


def unknown_column(column: str, names: Sequence[str], where: str) -> InputError:
    known = [name for name in names if name]
    garbled = not column.isascii() and not "".join(known).isascii()
    return InputError(
        f"There is no column {quoted(column)} in {where}.{suggestion(column, known)} "
        f"The columns are {quoted_list(known, 30)}.{' If they are garbled, give --encoding.' if garbled else ''}"
    )


class Sheet:
    """Columns by name. Each is parsed when it is first asked for."""

    def __init__(self, source: Source, path: Path | None = None, content: bytes = b"") -> None:
        self.names = source.names
        self.path = path
        self.place = source.place
        self.index, self.separator = source.index, source.separator
        self._source = source
        self._content = content
        self._where = "the data" if path is None else str(path)
        self._columns: dict[int, Any] = {}
        self._parsed: dict[tuple[int, frozenset[Any]], NDArray[np.float64]] = {}
        self._positions = positions_by(self.names)

    def __len__(self) -> int:
        return self._source.rows

    def name_of(self, column: str) -> str:
        """The column's name as the table spells it."""
        return self.names[self._position(column)]

    def load(self, columns: Iterable[str]) -> list[Any]:
        """The columns as they are stored; asking for several at once takes one pass over a file."""
        return self._load([self._position(column) for column in columns])

    def load_all(self) -> list[Any]:
        return self._load(range(len(self.names)))

    def take(self, rows: NDArray[np.intp]) -> "Sheet":
        """The table of just these rows, so that no other row's cell is parsed."""
        source = replace(
            self._source,
            rows=len(rows),
            fetch=partial(_taken, self, rows),
            place=partial(_place_among, self.place, rows),
            index=None if self.index is None else self.index[rows],
        )
        return Sheet(source, self.path, self._content)

    def value_labels(self, name: str) -> Mapping[Any, str]:
        return self._source.value_labels.get(name, {})

    def holds_numbers(self, name: str) -> bool:
        """Whether the column is a measurement, and not text, a categorical or codes that all have labels."""
        (cells,) = self.load([name])
        if is_categorical(cells) or not _mostly_numbers(cells):
            return False
        if not (labelled := set(map(label_key, self.value_labels(name)))):
            return True
        return not set(map(label_key, distinct(cells, name).values)) <= labelled | MISSING

    def identifiers(self, names: Sequence[str], missing: Iterable[object]) -> list[str]:
        """Those of these columns that only number the rows."""
        found = []
        for name, cells in zip(names, self.load(names), strict=True):
            if not is_categorical(cells):
                with suppress(BadCell):
                    plain = isinstance(cells, np.ndarray) and cells.dtype.kind in "iuf"
                    if is_identifier(cells if plain else self.numbers(name, missing=missing)):
                        found.append(name)
        return found

    def numbers(self, column: str, *, missing: Iterable[object] = ()) -> NDArray[np.float64]:
        """The column as floats, NaN where missing. It may share memory with a frame: do not change it."""
        return self._numbers(self._position(column), missing_keys(missing))

    def stages(self, column: str, *, order: Order | None = None, missing: Iterable[object] = ()) -> Stages:
        name = self.name_of(column)
        return encode_stages(
            self.load([column])[0],
            order=order,
            missing=missing,
            name=name,
            place=self.place,
            value_labels=self.value_labels(name),
        )

    def numeric_names(self) -> list[str]:
        """The named columns that are mostly numbers: one with a stray '<0.5' is to be refused, not skipped."""
        named = [at for at, name in enumerate(self.names) if name]
        columns = self._load(named)
        return [self.names[at] for at, cells in zip(named, columns, strict=True) if _mostly_numbers(cells)]

    @property
    def sha256(self) -> str:
        """The hash of the file or, for data in memory, of the columns that were asked for."""
        digest = hashlib.sha256(self._content)
        for at in sorted(self._columns) if self.path is None else ():
            array = plain_array(self._columns[at], self.names[at])
            digest.update(repr(self.names[at]).encode())
            if array.dtype.kind in "biuf":
                digest.update(np.ascontiguousarray(array, dtype="<f8").data)
            else:
                digest.update(repr([shown(cell) for cell in array]).encode())
        return digest.hexdigest()

    @cached_property
    def _loose_positions(self) -> dict[str, list[int]]:
        return positions_by(map(name_key, self.names))

    def _position(self, column: str) -> int:
        column = str(column)
        positions = self._positions.get(column) or self._loose_positions.get(name_key(column))
        if not positions:
            raise unknown_column(column, self.names, self._where)
        if len(positions) > 1:
            raise InputError(
                f"Columns {positions[0] + 1} and {positions[1] + 1} of {self._where} are both named "
                f"{quoted(column)}; rename or remove one."
            )
        return positions[0]

    def _load(self, positions: Sequence[int]) -> list[Any]:
        if new := sorted({at for at in positions if at not in self._columns}):
            self._columns.update(zip(new, self._source.fetch(new), strict=True))
        return [self._columns[at] for at in positions]

    def _numbers(self, at: int, codes: set[Any]) -> NDArray[np.float64]:
        if (key := (at, frozenset(codes))) not in self._parsed:
            name, labels = self.names[at], self.value_labels(self.names[at])
            missing = codes | {
                code for code, text in labels.items() if label_key(text) in codes or means_no_value(text)
            }
            self._parsed[key] = as_numbers(
                self._load([at])[0], name, missing=missing, place=self.place, decimals=self._source.decimals
            )
        return self._parsed[key]


def _taken(sheet: Sheet, rows: NDArray[np.intp], positions: Sequence[int]) -> list[Any]:
    return [cells.take(rows) for cells in sheet._load(positions)]


def _place_among(place: Place, rows: NDArray[np.intp], row: int) -> str:
    return place(int(rows[row]))


def _mostly_numbers(cells: Any) -> bool:
    if is_categorical(cells):
        if cells.dtype.ordered:
            return True
    elif isinstance(cells, Packed):
        with suppress(ValueError):  # settles most columns at once
            if np.isfinite(np.array(cells.text.split(Packed.GAP, 9)[:9], float)).all():
                return True
    elif (cells := plain_array(cells, "A column")).dtype.kind in "biuf":
        return bool((cells == cells).any())
    texts = {folded(cell) for cell in distinct(cells, "A column").values[:1000]} - MISSING
    numbers = sum(is_numeric(text) for text in texts)
    return 2 * numbers > len(texts)
