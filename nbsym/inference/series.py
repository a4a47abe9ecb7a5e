"""A series of classification tables of the same subjects, such as one for each threshold."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nbsym.data.arrays import Flags, Floats, Integers
from nbsym.data.cohort import Cohort
from nbsym.data.setting import Quantities, Setting
from nbsym.inference.tables import ClassificationTable
from nbsym.rules.rule import rates


@dataclass(frozen=True, eq=False)
class TableSeries:
    totals: Floats  # (tables, results, k): the subjects, or their sampling weights
    possible: Flags  # (tables, results)
    cohort: Cohort | None = None
    results_in: Callable[[int], Integers] | None = None  # each subject's result in one table; -1 is none

    @property
    def tau(self) -> Floats:
        return rates(self.totals)

    def intervals(self, setting: Setting, names: Quantities, r: Floats | None = None) -> Floats:
        """(names, tables, 2). `r` gives each table its own."""
        table = ClassificationTable(self.tau, self.totals.sum(axis=-2), self.possible)
        if self.cohort is not None and self.results_in:
            table = table.in_design(map(self.results_in, range(len(self.totals))), self.cohort, setting.split)
        return table.intervals(
            setting, names, r=np.broadcast_to(setting.r if r is None else r, len(self.totals))
        )
