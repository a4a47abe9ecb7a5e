"""`nbsym.reproduce`."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import groupby, pairwise, product
from typing import Any

import numpy as np

from nbsym.analyses.result import Result
from nbsym.analyses.sources.examples import ADNI_PREVALENCE
from nbsym.analyses.sources.reproducing_values import (
    adni,
    chapter_4,
    chapter_5,
    lecture,
    normal_cases,
    quantity_at,
)
from nbsym.report.formats.json import strict
from nbsym.report.reproduction import (
    NEEDS_SUBJECTS,
    REASONS,
    SIDES,
    FigureValues,
    PrintedValue,
    normal_label,
    reproduction_summary,
)
from nbsym.report.summary import Summary

_RATIOS = np.geomspace(0.01, 3, 121)
_RANKING_TABLES = ("5.10", "5.11")


@dataclass(frozen=True, repr=False)
class Reproduction(Result):
    """`.values` has every printed number with its recomputation; `.discrepancies` has those that differ."""

    values: Sequence[PrintedValue]

    @property
    def discrepancies(self) -> list[PrintedValue]:
        return [value for value in self.values if value.verdict != "agrees"]

    def reversals(self) -> Iterator[dict[str, Any]]:
        """Neighbours in a printed ranking that change places when both are judged at either one's r."""
        ranked = (value for value in self.values if value.table in _RANKING_TABLES)
        for (table, name, at_r), column in groupby(
            ranked, lambda value: (value.table, value.quantity, value.at_r)
        ):
            for pair in ((a.case, b.case) for a, b in pairwise(column) if a.printed != b.printed):
                tau = np.stack([adni().markers[marker].tau for marker in pair])
                ratios = quantity_at(tau, ADNI_PREVALENCE, at_r, "")
                above, below = quantity_at(tau, ADNI_PREVALENCE, name, ratios[:, None]).T
                if (above < below).all():
                    yield {
                        "table": table,
                        "at_r": at_r,
                        "printed_above": pair[0],
                        "better_at_either_r": pair[1],
                    }

    def to_dict(self) -> dict[str, Any]:
        return strict(
            {
                "values": [asdict(value) for value in self.values],
                "discrepancies": [
                    asdict(value) | {"reason": REASONS[value.verdict]} for value in self.discrepancies
                ],
                "reversals": list(self.reversals()),
                "not_reproduced": NEEDS_SUBJECTS,
            }
        )

    def _summarise(self) -> Summary:
        return reproduction_summary(self.values, list(self.reversals()), _figure_values())


def _figure_values() -> FigureValues:
    markers = adni().markers
    published = np.stack([marker.tau for marker in markers.values()])
    curves: dict[tuple[str, tuple[float, ...]], dict[str, Any]] = {}
    for name, case in product(SIDES, normal_cases()):
        line = quantity_at(case.optimum()[1], case.rho, name, _RATIOS)
        curves.setdefault((name, case.rho), {})[normal_label(case.means, case.sds)] = line
    at_own_r = {
        name: dict(zip(markers, quantity_at(published, ADNI_PREVALENCE, name, "r_utility"), strict=True))
        for name in SIDES
    }
    return FigureValues(_RATIOS, curves, at_own_r, adni().summary().charts)


def reproduce() -> Reproduction:
    """Recompute Tables 4.2-4.8 and 5.7-5.11 of Ahmed (2022) and the lecture's example, and redraw the figures.

    >>> import nbsym
    >>> sorted({value.verdict for value in nbsym.reproduce().values if value.table == "5.7"})
    ['agrees', 'sign-dropped']
    """
    return Reproduction([*chapter_4(), *chapter_5(), *lecture()])
