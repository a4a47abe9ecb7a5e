"""The quantities of an assessment: apparent, validated and corrected values, and one interval for each."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import starmap
from typing import Any

import numpy as np

from nbsym.algebra.quantity import PROBABILITY, RATIO
from nbsym.data.arrays import Floats, positions_by
from nbsym.data.setting import Setting
from nbsym.inference.assessment import Assessment
from nbsym.inference.intervals import including
from nbsym.inference.tables import ClassificationTable

_TABLES_AT_ONCE = 1000
_BENEFITS = ("nb_rule_in", "nb_rule_out", "rnb_rule_in", "rnb_rule_out", "net_benefit", "relative_utility")


@dataclass(frozen=True, repr=False)
class Measures:
    """Each property maps the quantities' names to numbers, and is empty where there are none of its kind."""

    setting: Setting
    arrays: Mapping[str, Floats]  # by kind, in the order of the setting's names

    def _named(self, kind: str) -> dict[str, Any]:
        values = self.arrays.get(kind)
        return {} if values is None else dict(zip(self.setting.names, values.tolist(), strict=True))

    @property
    def estimates(self) -> dict[str, float]:
        return self._named("estimates")

    @property
    def validated(self) -> dict[str, float]:
        return self._named("validated")

    @property
    def corrected(self) -> dict[str, float]:
        return self._named("corrected")

    @property
    def intervals(self) -> dict[str, list[float]]:
        return self._named("intervals")

    @property
    def standard_errors(self) -> dict[str, float]:
        return self._named("standard_errors")

    def record_of(self, names: Sequence[str], kinds: Sequence[str]) -> dict[str, dict[str, Any]]:
        """These kinds of value, of these quantities only."""
        places = list(map(self.setting.names.index, names))
        return {
            kind: dict(zip(names, self.arrays[kind][places].tolist(), strict=True))
            if kind in self.arrays
            else {}
            for kind in kinds
        }

    @cached_property
    def values(self) -> dict[str, float]:
        """The one value to report for each quantity."""
        return {name: self.value(name) for name in self.setting.names}

    def value(self, name: str) -> float:
        kind = "corrected" if describes_the_cuts(name, self.setting) else "validated"
        return float(self.arrays.get(kind, self.arrays["estimates"])[self.setting.names.index(name)])


def describes_the_cuts(name: str, setting: Setting) -> bool:
    """Whether it can trade off as a cut moves, so that its mean over the folds' cuts describes none of them.

    So it is with rates and their ratios, and with a user's quantity that did not choose the cuts.
    """
    return _is_rate(name, setting) or (name in setting.own and name not in setting.criteria)


def _is_rate(name: str, setting: Setting) -> bool:
    """Or a ratio of rates."""
    return setting.bounds(name) in (PROBABILITY, RATIO)


def reported_values(found: Assessment, names: Sequence[str]) -> Floats:
    """`Measures.values`, without the cost of intervals."""
    tables = np.stack([found.expected_tau, found.ranked_tau])
    setting = found.setting
    corrected, validated = setting.stacked(tables)[[setting.names.index(name) for name in names]].T
    return np.where([describes_the_cuts(name, setting) for name in names], corrected, validated)


def measures(assessments: Sequence[Assessment], setting: Setting | None = None) -> list[Measures]:
    """In their own settings, unless one is given. Those that are alike are worked out together."""

    def batch(at: int, found: Assessment) -> object:
        if found.table is None or found.table.design is not None:
            return at
        return (
            id(setting or found.setting),
            found.validated_tau is None,
            found.resampled,
            at // _TABLES_AT_ONCE,
        )

    measured = {}
    for members in positions_by(starmap(batch, enumerate(assessments))).values():
        own = setting or assessments[members[0]].setting
        alike = _Batch([assessments[at] for at in members], own)
        for column, at in enumerate(members):
            measured[at] = Measures(own, _OwnArrays(alike, column))
    return [measured[at] for at in range(len(assessments))]


class _Batch:
    """Arrays by kind, with a column for each assessment. Intervals wait: most of a screen's are never asked for."""

    def __init__(self, alike: Sequence[Assessment], setting: Setting) -> None:
        taus = {"estimates": [found.fit.tau for found in alike]}
        if alike[0].validated_tau is not None:
            taus["validated"] = [found.ranked_tau for found in alike]
            taus["corrected"] = [found.expected_tau for found in alike]
        self.values = dict(zip(taus, setting.stacked(np.array([*taus.values()])).swapaxes(0, 1), strict=True))
        self._tables, self._setting = [found.table for found in alike if found.table is not None], setting
        self.kinds = (*taus, "standard_errors", "intervals") if self._tables else tuple(taus)

    @cached_property
    def uncertainty(self) -> dict[str, Floats]:
        setting, values = self._setting, self.values
        errors, intervals = ClassificationTable.stacked(self._tables).errors_and_intervals(
            setting, setting.names
        )
        for kind in ("validated", "corrected") if "validated" in values else ("estimates",):
            intervals = including(intervals, values[kind])
        # No logit or log interval reaches 0 or 1, which may be the truth where every subject agrees with it.
        rates = np.array([_is_rate(name, setting) for name in setting.names])[:, None]
        intervals = including(intervals, np.where(rates, values["estimates"], np.nan))
        for name, worst in _worst_benefits(setting).items():
            low = intervals[setting.names.index(name), :, 0]
            low[low < worst] = worst
        return {"standard_errors": errors, "intervals": intervals}


@dataclass(frozen=True, eq=False)
class _OwnArrays(Mapping[str, Floats]):
    batch: _Batch
    column: int

    def __getitem__(self, kind: str) -> Floats:
        if kind not in self.batch.kinds:
            raise KeyError(kind)
        return (self.batch.values if kind in self.batch.values else self.batch.uncertainty)[kind][
            :, self.column
        ]

    def __iter__(self) -> Iterator[str]:
        return iter(self.batch.kinds)

    def __len__(self) -> int:
        return len(self.batch.kinds)


def _worst_benefits(setting: Setting) -> dict[str, float]:
    """Those of a test that is always wrong, which the delta method's limits can pass when they rest on little."""
    results, stages = setting.utility.shape
    reversed_results = np.where(np.arange(stages) < setting.split, results - 1, 0)
    tables = np.eye(results)[[reversed_results, setting.utility.argmin(axis=0)]].swapaxes(1, 2)
    values = setting.quantities(tables)
    return {name: values[name].min() for name in _BENEFITS}
