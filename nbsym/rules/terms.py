"""The terms of a score: a column of numbers, its logarithm or root, or a column of categories."""

import re
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from nbsym.data.arrays import LARGEST_SQUARABLE, Flags, Floats, Integers
from nbsym.data.rows import Rows
from nbsym.data.spelling import label_key, quoted, quoted_list, shown
from nbsym.data.stages import MAX_LABELS, pool_keys
from nbsym.errors import InputError

_FUNCTIONS = {"log": np.log, "log2": np.log2, "log10": np.log10, "sqrt": np.sqrt}
_CALL = re.compile(r"(log|log2|log10|log1p|sqrt|factor)\((.+?)(?: *\+ *(\d+\.?\d*|\.\d+))?\)")


@dataclass(frozen=True)
class Term:
    column: str
    function: Literal["log", "log2", "log10", "sqrt", "factor"] | None = None
    shift: float = 0.0  # added to the column inside the function
    levels: tuple[str, ...] | None = None  # of a factor; the first is the reference
    coefficients: tuple[float, ...] = ()  # one, or one for each level

    @classmethod
    def read(cls, text: object) -> Self:
        """From "age", "log(x)", "log(x + 1)" or "factor(site)". In backticks, any text is a column's name."""
        text = str(text).strip()
        if not (call := _CALL.fullmatch(text)):
            return cls(text.strip("`"))
        function, column, shift = call[1], call[2].strip().strip("`"), float(call[3] or 0)
        return cls(column, "log", shift + 1) if function == "log1p" else cls(column, function, shift)  # type: ignore[arg-type]

    def __str__(self) -> str:
        if self.function in (None, "factor"):
            return self.column
        return f"{self.function}({self.column}{f' + {shown(self.shift)}' if self.shift else ''})"

    def found_in(self, rows: Rows) -> Self:
        """As the table spells it, and as a factor if the column holds labels."""
        name = rows.name_of(self.column)
        labelled = self.function is None and rows.column(name).levels is not None
        return replace(self, column=name, function="factor" if labelled else self.function)

    def present(self, rows: Rows) -> Flags:
        column = (
            rows.categories(self.column).values if self.function == "factor" else rows.numbers(self.column)
        )
        return ~np.isnan(column)

    def with_levels(self, rows: Rows) -> Self:
        """A factor with the levels that these rows have."""
        if self.function != "factor":
            return self
        column = rows.categories(self.column)
        levels = tuple((column.levels or ())[at] for at in np.unique(column.values).astype(int))
        if len(levels) > MAX_LABELS:
            raise InputError(
                f"{quoted(self.column)} has {len(levels):,} different labels, and a score takes at most "
                f"{MAX_LABELS}. Pool them with --levels, or leave the column out."
            )
        return replace(self, levels=levels)

    def covariates(self, rows: Rows) -> Floats:
        """(coefficients, rows), for rows that are all `present`: a factor has an indicator for each level."""
        if self.levels is not None:
            return np.eye(len(self.levels)).take(self._places(rows, self.levels), axis=1)
        values = rows.numbers(self.column)
        with np.errstate(all="ignore"):
            found = _FUNCTIONS[self.function](values + self.shift) if self.function else values
        if (wrong := ~(np.abs(found) <= LARGEST_SQUARABLE)).any():
            row = int(wrong.argmax())
            fix = (
                f"Use {self.function}({self.column} + 1), or name"
                if values[row] == 0
                else "Correct it, or name"
            )
            raise InputError(
                f"{quoted(self.column)} holds {shown(values[row])} at {rows.place(row)}, where a score cannot use "
                f"{self}. {fix} that value with --missing."
            )
        return found[None]

    def _places(self, rows: Rows, levels: tuple[str, ...]) -> Integers:
        column = rows.categories(self.column)
        place_of = {key: at for at, level in enumerate(levels) for key in pool_keys(level)}
        labels, codes = column.levels or (), column.values.astype(int)
        places = np.array([place_of.get(label_key(label), -1) for label in labels], dtype=int)[codes]
        if (places < 0).any():
            row = int(places.argmin())
            raise InputError(
                f"{quoted(self.column)} holds {quoted(labels[codes[row]])} at {rows.place(row)}, but the score was "
                f"fitted only to {quoted_list(levels)}. Correct it, or name it with --missing."
            )
        return places
