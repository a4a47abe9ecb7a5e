"""A column of labels as codes: a result such as low/mid/high, a covariate, a group or a cluster."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nbsym.data.columns import RowNamer, distinct
from nbsym.data.spelling import MISSING, LabelKey, folded, quoted, quoted_list, shown
from nbsym.data.stages import StoredLabel, labels_in, pool_keys, ranks_of
from nbsym.errors import InputError, suggestion


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    values: NDArray[np.float64]  # NaN where missing; positions in `levels` if there are any
    levels: tuple[str, ...] | None = None
    ordered: bool = True


@dataclass(frozen=True)
class StoredColumn:
    """A stored column, with what is needed to read its labels."""

    name: str
    cells: Any
    value_labels: Mapping[Any, str]
    missing: Set[LabelKey]
    place: RowNamer

    def as_found(self) -> Column:
        """In the order of an ordered categorical; otherwise numbers rise, and text is alphabetical."""
        column = distinct(self.cells, self.name)
        found = [label for label in labels_in(column, self.value_labels, self.missing) if not label.absent]
        if not column.ordered:
            found.sort(key=lambda label: (isinstance(label.key, str), label.key))
        first: dict[LabelKey, tuple[int, StoredLabel]] = {}
        table = np.full(len(column.values), np.nan)
        for label in found:
            table[label.position] = first.setdefault(label.key, (len(first), label))[0]
        names = tuple(label.alias or label.text for _, label in first.values())
        if len(set(names)) < len(names):
            names = tuple(label.described for _, label in first.values())
        return Column(self.name, table[column.index], names, column.ordered)

    def as_codes(self) -> Column:
        """Equal labels get equal numbers. Naming them too would take seconds where there are a million."""
        column = distinct(self.cells, self.name)
        usual = MISSING | set(map(shown, self.missing))
        seen: dict[Any, int] = {}
        keys = (
            cell if isinstance(cell, np.number) and cell == cell else folded(cell) for cell in column.values
        )
        table = [
            np.nan if key in usual or key in self.missing else seen.setdefault(key, len(seen)) for key in keys
        ]
        return Column(self.name, np.array(table, np.float64)[column.index], ordered=False)

    def by_levels(self, levels: Sequence[str]) -> Column:
        """In the order of `levels`, where "a|b" pools two labels. Any other label is refused."""
        column = distinct(self.cells, self.name)
        level_of = {key: at for at, level in enumerate(levels) for key in pool_keys(level)}
        ranks, outside = ranks_of(column, labels_in(column, self.value_labels, self.missing), level_of)
        if outside:
            raise InputError(
                f"{quoted(self.name)} at {self.place(column.first_row(outside[0].position))} holds "
                f"{quoted(outside[0].described)}, which is not one of its levels {quoted_list(levels)}."
                f"{suggestion(outside[0].text, levels)} Correct it, or name it with --missing."
            )
        return Column(self.name, np.where(ranks < 0, np.nan, ranks)[column.index], tuple(levels))

    def among(self, wanted: Sequence[str]) -> NDArray[np.bool_]:
        """Which rows hold one of `wanted`, each of which must occur."""
        column = distinct(self.cells, self.name)
        found = labels_in(column, self.value_labels, self.missing)
        table = np.zeros(len(column.values), bool)
        for value in wanted:
            keys = pool_keys(value)
            matches = [label.position for label in found if not keys.isdisjoint(label.keys)]
            if not matches:
                held = list(dict.fromkeys(label.described for label in found if label.key not in MISSING))
                raise InputError(
                    f"No row has {quoted(value)} in {quoted(self.name)}, which holds {quoted_list(held)}."
                    f"{suggestion(value, held[:1000])}"
                )
            table[matches] = True
        return table[column.index]
