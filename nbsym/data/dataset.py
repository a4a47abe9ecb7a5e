"""A table of subjects, whatever it was read from."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nbsym.data.arrays import Floats, positions_by
from nbsym.data.columns import RowNamer, distinct, is_categorical, plain_array
from nbsym.data.lookalikes import is_identifier
from nbsym.data.numbers import BadCell, as_numbers
from nbsym.data.plain_numbers import parsed_where_plain
from nbsym.data.spelling import (
    MISSING,
    Decimals,
    LabelKey,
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
from nbsym.data.stages import LabelOrder, Stages, encode_stages
from nbsym.data.texts import Texts
from nbsym.errors import InputError, suggestion


def picked(columns: Sequence[Any] | Mapping[int, Any], positions: Sequence[int]) -> list[Any]:
    return [columns[at] for at in positions]


def unknown_column(column: str, names: Sequence[str], where: str) -> InputError:
    known = [name for name in names if name]
    garbled = not column.isascii() and not "".join(known).isascii()
    return InputError(
        f"There is no column {quoted(column)} in {where}.{suggestion(column, known)} "
        f"The columns are {quoted_list(known, 30)}.{' If they are garbled, give --encoding.' if garbled else ''}"
    )


@dataclass(eq=False, repr=False)
class Dataset:
    """Columns by name. Each is fetched and parsed when it is first asked for."""

    names: list[str]
    length: int
    fetch: Callable[[Sequence[int]], list[Any]]  # the columns at these positions
    place: RowNamer
    decimals: Decimals = field(default_factory=Decimals)
    value_labels: Mapping[str, Mapping[Any, str]] = field(default_factory=dict)
    index: Any = None  # of a pandas frame
    separator: str = ""  # of a text file
    path: Path | None = None
    file_hash: str = ""

    def __post_init__(self) -> None:
        self._positions = positions_by(self.names)
        self._stored: dict[int, Any] = {}
        self._parsed: dict[int, Any] = {}
        self._numbers: dict[tuple[int, frozenset[LabelKey]], Floats] = {}

    def __len__(self) -> int:
        return self.length

    def name_of(self, column: str) -> str:
        """The column's name as the table spells it."""
        return self.names[self._position(column)]

    def load(self, columns: Iterable[str]) -> list[Any]:
        """The columns as they are stored."""
        return self._load([self._position(column) for column in columns])

    def load_all(self) -> list[Any]:
        return self._load(range(len(self.names)))

    def take(self, rows: NDArray[np.intp]) -> Self:
        """Just these rows, so that no other row's cell is parsed."""
        return replace(
            self,
            length=len(rows),
            fetch=partial(_taken, self, rows),
            place=partial(_place_among, self.place, rows),
            index=None if self.index is None else self.index[rows],
        )

    def labels_of(self, name: str) -> Mapping[Any, str]:
        return self.value_labels.get(name, {})

    def parse(self, columns: Iterable[str]) -> list[Any]:
        """The columns, as floats where they are plainly that. Many at once are far quicker than each alone."""
        return self._parse([self._position(column) for column in columns])

    def numbers(self, column: str, *, missing: Iterable[object] = ()) -> Floats:
        """The column as floats, NaN where missing. It may share memory with a frame: do not change it."""
        at, codes = self._position(column), missing_keys(missing)
        labels = self.labels_of(self.names[at])
        codes |= {code for code, text in labels.items() if label_key(text) in codes or means_no_value(text)}
        if (key := (at, frozenset(codes))) not in self._numbers:
            (cells,) = self._parse([at])
            self._numbers[key] = as_numbers(
                cells, self.names[at], missing=codes, place=self.place, decimals=self.decimals
            )
        return self._numbers[key]

    def stages(
        self, column: str, *, order: LabelOrder | None = None, missing: Iterable[object] = ()
    ) -> Stages:
        name = self.name_of(column)
        return encode_stages(
            self.load([column])[0],
            order=order,
            missing=missing,
            name=name,
            place=self.place,
            value_labels=self.labels_of(name),
        )

    def holds_numbers(self, name: str) -> bool:
        """Whether the column is a measurement, and not text, a categorical or codes that all have labels."""
        (cells,) = self.parse([name])
        if is_categorical(cells) or not _mostly_numbers(cells):
            return False
        if not (labelled := set(map(label_key, self.labels_of(name)))):
            return True
        return not set(map(label_key, distinct(cells, name).values)) <= labelled | MISSING

    def numeric_names(self) -> list[str]:
        """The named columns that are mostly numbers: one with a stray '<0.5' is to be refused, not skipped."""
        named = [at for at, name in enumerate(self.names) if name]
        columns = self._parse(named)
        return [self.names[at] for at, cells in zip(named, columns, strict=True) if _mostly_numbers(cells)]

    def identifiers(self, names: Sequence[str], missing: Collection[object]) -> list[str]:
        """Those of these columns that only number the rows."""
        found = []
        for name, cells in zip(names, self.parse(names), strict=True):
            if not is_categorical(cells):
                with suppress(BadCell):
                    plain = isinstance(cells, np.ndarray) and cells.dtype.kind in "iuf" and not missing
                    if is_identifier(cells if plain else self.numbers(name, missing=missing)):
                        found.append(name)
        return found

    @property
    def sha256(self) -> str:
        """The hash of the file or, for data in memory, of the columns that were asked for."""
        if self.file_hash:
            return self.file_hash
        digest = hashlib.sha256()
        for at in sorted(self._stored):
            array = plain_array(self._stored[at], self.names[at])
            digest.update(repr(self.names[at]).encode())
            if array.dtype.kind in "biuf":
                digest.update(np.ascontiguousarray(array, dtype="<f8").data)
            else:
                digest.update(repr([shown(cell) for cell in array]).encode())
        return digest.hexdigest()

    @property
    def _where(self) -> str:
        return str(self.path or "the data")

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
        if new := sorted({at for at in positions if at not in self._stored}):
            self._stored.update(zip(new, self.fetch(new), strict=True))
        return picked(self._stored, positions)

    def _parse(self, positions: Sequence[int]) -> list[Any]:
        if new := sorted({at for at in positions if at not in self._parsed}):
            self._parsed.update(zip(new, parsed_where_plain(self._load(new), self.decimals), strict=True))
        return picked(self._parsed, positions)


def _taken(whole: Dataset, rows: NDArray[np.intp], positions: Sequence[int]) -> list[Any]:
    return [cells.take(rows) for cells in whole._load(positions)]


def _place_among(place: RowNamer, rows: NDArray[np.intp], row: int) -> str:
    return place(int(rows[row]))


def _mostly_numbers(cells: Any) -> bool:
    if is_categorical(cells):
        if cells.dtype.ordered:
            return True
    elif not isinstance(cells, Texts) and (cells := plain_array(cells, "A column")).dtype.kind in "biuf":
        return bool((cells == cells).any())
    texts = {folded(cell) for cell in distinct(cells, "A column").values[:1000]} - MISSING
    numbers = sum(is_numeric(text) for text in texts)
    return 2 * numbers > len(texts)
