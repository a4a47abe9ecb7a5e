"""A series of classification tables of the same subjects, such as one for each threshold."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nbsym.data.arrays import Flags, Floats, Integers
from nbsym.data.cohort import Cohort
from nbsym.data.setting import Quantities, Setting
from nbsym.inference.tables import Table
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
        tau, sizes = self.tau, self.totals.sum(axis=-2)
        ratios = np.broadcast_to(setting.r if r is None else r, len(tau))
        if self.cohort is None or self.cohort.design is None or self.results_in is None:
            return Table(tau, sizes, self.possible).intervals(setting, names, r=ratios)
        tables = (
            Table(tau[at], sizes[at], self.possible[at]).in_design(
                self.results_in(at), self.cohort, setting.split
            )
            for at in range(len(tau))
        )
        each = [table.intervals(setting, names, r=ratio) for table, ratio in zip(tables, ratios, strict=True)]
        return np.stack(each, axis=1)
