"""One test's results in the disease-free and the diseased, from subjects or from a table of strata."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from nbsym.data.arrays import Floats, Groups
from nbsym.estimation.two_stage.cuts import Cuts
from nbsym.inference.volume import Placements, placements, weighted_placements
from nbsym.rules.criterion import Criterion
from nbsym.rules.grouping import distinct, edges, sizes_of
from nbsym.rules.ladders import Ladder, affordable_ladder, full_ladder, ladder_at, sufficient_ladder

TREAT_EVERYONE, TREAT_NO_ONE, TEST = "treat everyone", "treat no one", "test"
MOST_RATINGS = 12  # a marker with no more distinct values than this is its own table of strata


@dataclass(frozen=True, eq=False)
class Marker(ABC):
    higher: bool
    at_cut: str

    @property
    @abstractmethod
    def sizes(self) -> Floats: ...

    @property
    @abstractmethod
    def arrays(self) -> Groups:
        """The data of the disease-free, and of the diseased."""

    @abstractmethod
    def ladder(self) -> Ladder:
        """Every place where a cut could go."""

    @abstractmethod
    def placements(self) -> list[Placements]:
        """Those of the group that should have the lower values come first."""

    @abstractmethod
    def label(self, cut: float) -> float | str:
        """The cut as the user knows it."""

    @abstractmethod
    def span(self, start: float, end: float) -> str:
        """The results between two cuts, the one nearer the healthy end first, in words."""

    @property
    def counted(self) -> bool:
        """False for a table of rates, which says nothing about precision."""
        return True

    @property
    def direction(self) -> str:
        return "higher" if self.higher else "lower"

    @property
    def ends(self) -> tuple[float, float]:
        """The cuts at which everyone, and no one, is positive."""
        return (-np.inf, np.inf) if self.higher else (np.inf, -np.inf)

    def decision(self, cut: float) -> str:
        return dict(zip(self.ends, (TREAT_EVERYONE, TREAT_NO_ONE), strict=True)).get(cut, TEST)

    def rule(self, cut: float) -> str:
        """Who is positive."""
        return self.span(cut, self.ends[1]) if np.isfinite(cut) else self.decision(cut)

    def strata_labels(self, cuts: Cuts) -> list[str]:
        return [self.span(start, end) for start, end in pairwise(cuts.values.tolist())]

    def along(self, ladder: Ladder) -> Cuts:
        return Cuts.along(ladder, self.higher, self.at_cut)

    def ladder_for(self, criterion: Criterion, rho: Floats) -> Ladder:
        """One that holds the criterion's optimum."""
        return self.ladder()

    @cached_property
    def outline(self) -> Cuts:
        """Every cut or, for large data, enough of them to draw the curve."""
        return self.along(self.ladder())

    @cached_property
    def frontier(self) -> Cuts:
        """Holds both ends, and each cut that no other matches in one rate and beats in the other."""
        return self.outline

    @cached_property
    def hull(self) -> Cuts:
        return self.frontier.hull()

    @cached_property
    def ratings(self) -> Cuts | None:
        """The cuts between the test's own categories, if it has them."""
        return self.outline


@dataclass(frozen=True, eq=False)
class Subjects(Marker):
    groups: Groups

    @property
    def sizes(self) -> Floats:
        return sizes_of(self.groups).astype(np.float64)

    @property
    def arrays(self) -> Groups:
        return self.groups

    def ladder(self) -> Ladder:
        return full_ladder(self.groups)

    def ladder_for(self, criterion: Criterion, rho: Floats) -> Ladder:
        return sufficient_ladder(self.groups, criterion, rho, self.direction)

    def placements(self) -> list[Placements]:
        return placements(self._rising)

    def at(self, values: Floats) -> Cuts:
        """The tables at given cuts."""
        bounds = edges(self.groups, values[:, None], np.full(len(values), self.higher), self.at_cut)
        return Cuts(values, np.abs(bounds[:, 1] - bounds[:, 0]).astype(np.float64), self.sizes)

    def label(self, cut: float) -> float:
        return float(cut)

    def span(self, start: float, end: float) -> str:
        low, high = sorted((start, end))
        above, below = (">", "<=") if self.higher == (self.at_cut == "milder") else (">=", "<")
        sides = [
            f"{sign} {self._text(cut)}" for sign, cut in ((above, low), (below, high)) if np.isfinite(cut)
        ]
        return " and ".join(sides) or "any value"

    def strata_labels(self, cuts: Cuts) -> list[str]:
        if cuts is not self.ratings:
            return super().strata_labels(cuts)
        return [f"{level:.15g}" for level in self.ladder().left[0, 1:][:: 1 if self.higher else -1]]

    @cached_property
    def outline(self) -> Cuts:
        return self.along(affordable_ladder(self.groups))

    @cached_property
    def frontier(self) -> Cuts:
        lower, upper = self._rising
        passed = distinct(np.append(np.searchsorted(lower, upper), len(lower)))[0].astype(np.int64)
        return self.along(ladder_at(self.groups, lower[passed[passed > 0] - 1]))

    @cached_property
    def ratings(self) -> Cuts | None:
        if any(np.count_nonzero(group[1:] != group[:-1]) >= MOST_RATINGS for group in self.groups):
            return None
        cuts = self.along(self.ladder())
        return cuts if len(cuts) <= MOST_RATINGS + 1 else None

    @property
    def _rising(self) -> Groups:
        return self.groups if self.higher else self.groups[::-1]

    def _text(self, cut: float) -> str:
        """The cut in eight digits, or in as many more as it takes to part the same subjects."""
        for digits in (8, 12, 15):
            negatives = self.at(np.array([cut, float(text := f"{cut:.{digits}g}")])).negatives
            if np.array_equal(*negatives):
                return text
        return repr(float(cut))


@dataclass(frozen=True, eq=False)
class Strata(Marker):
    """A stratum's value is its row, so cuts lie midway between row numbers."""

    table: Floats  # (strata, 2) from the lowest results to the highest, with no empty row
    labels: list[str]
    holds_counts: bool
    # Below and above each cut in the test's units, such as "< 20", ">= 20".
    sides: list[tuple[str, str]] | None = None

    @property
    def counted(self) -> bool:
        return self.holds_counts

    @property
    def sizes(self) -> Floats:
        return np.cumsum(self.table, axis=0)[-1]  # as the ladder sums rates, to the last bit

    @property
    def arrays(self) -> Groups:
        return list(self.table.T)

    def ladder(self) -> Ladder:
        below = np.cumsum(np.vstack([[0, 0], self.table]), axis=0).T
        rows = np.concatenate([[np.nan], np.arange(len(self.table)), [np.nan]])
        return Ladder(below[None], rows[None, :-1], rows[None, 1:])

    def placements(self) -> list[Placements]:
        columns = list(self.table.T if self.higher else self.table.T[::-1])
        return weighted_placements(
            [np.arange(len(self.table), dtype=np.float64)] * 2,
            [column / column.sum() for column in columns],
            [round(column.sum()) for column in columns],  # 1 for rates, which leaves the variance undefined
        )

    def label(self, cut: float) -> float | str:
        """The mildest stratum that is positive."""
        return self.labels[self._first_positive(cut)] if np.isfinite(cut) else float(cut)

    def rule(self, cut: float) -> str:
        if not np.isfinite(cut):
            return self.decision(cut)
        if self.sides:
            below, above = self.sides[int(cut)]
            return above if self.higher else below
        is_last = self._first_positive(cut) in (0, len(self.labels) - 1)
        return f"{self.label(cut)}" if is_last else f"{self.label(cut)} or {self.direction}"

    def span(self, start: float, end: float) -> str:
        first, last = np.clip(np.sort([start, end]) + np.array([0.5, -0.5]), 0, len(self.labels) - 1)
        return " through ".join(dict.fromkeys([self.labels[int(first)], self.labels[int(last)]]))

    def _first_positive(self, cut: float) -> int:
        """The row beside the cut, on its diseased side."""
        return int(cut) + 1 if self.higher else int(cut)
