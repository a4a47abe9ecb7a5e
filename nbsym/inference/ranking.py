"""Ranking markers, which may have been measured in different subjects."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from nbsym.data.arrays import Floats, positions_by
from nbsym.data.setting import Setting
from nbsym.inference.assessment import Assessment
from nbsym.inference.comparison import Comparison

Assessed = Mapping[str, Assessment]


@dataclass(frozen=True)
class Ranking:
    order: list[str]  # best first
    circles: list[list[str]]

    @classmethod
    def of(
        cls, markers: Assessed, pairs: Collection[Assessed] = (), setting: Setting | None = None
    ) -> "Ranking":
        """By net benefit, in the markers' own settings unless one is given. Those not validated come last.

        `pairs` were assessed in the subjects who have both. No marker stays above one that beats it there,
        unless they are part of a circle; inside one, their own values decide.
        """
        names = list(markers)
        if len(names) == 1:
            return cls(names, [])
        unvalidated = np.array([found.validated_tau is None for found in markers.values()])
        alone = [names[at] for at in np.lexsort((-_gains(markers, setting), unvalidated))]
        paired = {name for pair in pairs for name in pair}
        leaders = [name for name in alone if name in paired]
        beats = np.eye(len(leaders), dtype=bool)
        gains = _gains(
            {f"{at} {name}": found for at, pair in enumerate(pairs) for name, found in pair.items()}, setting
        )
        for pair, (one, other) in zip(pairs, gains.reshape(-1, 2), strict=True):
            first, second = map(leaders.index, pair)
            beats[first, second], beats[second, first] = one > other, other > one
        for middle in range(len(leaders)):
            beats |= beats[:, middle, None] & beats[middle]
        above, runs = beats & ~beats.T, []
        waiting = list(range(len(leaders)))
        while waiting:
            best = next(at for at in waiting if not above[waiting, at].any())
            circle = np.flatnonzero(beats[best] & beats[:, best]).tolist()
            waiting = [at for at in waiting if at not in circle]
            runs.append([leaders[at] for at in circle])
        moved = (name for run in runs for name in run)
        order = [next(moved) if name in paired else name for name in alone]
        return cls(order, [run for run in runs if len(run) > 1])

    def oriented(self, comparisons: Iterable[Comparison]) -> list[Comparison]:
        """Each as the higher-ranked marker less the other, in the order of the ranking."""
        place = {name: at for at, name in enumerate(self.order)}
        turned = [pair if place[pair.first] < place[pair.second] else pair.reversed() for pair in comparisons]
        return sorted(turned, key=lambda pair: (place[pair.first], place[pair.second]))


def boundary_leaders(markers: Assessed, pairs: Collection[Assessed], setting: Setting) -> dict[str, str]:
    """The first marker at each boundary, of those that give a result for each stage, by the stage above it."""
    staged = {name: found for name, found in markers.items() if found.setting.staged}
    pairs = [pair for pair in pairs if pair.keys() <= staged.keys()]
    return {
        setting.stages[split]: Ranking.of(staged, pairs, setting.at_boundary(split)).order[0]
        for split in (range(1, len(setting.rho)) if staged else ())
    }


def _gains(markers: Assessed, setting: Setting | None) -> Floats:
    """Net benefit orders markers as relative utility does, and is defined where that is not."""
    assessments, gains = list(markers.values()), np.empty(len(markers))
    for members in positions_by(id(setting or found.setting) for found in assessments).values():
        own = setting or assessments[members[0]].setting
        tables = np.array([assessments[at].ranked_tau for at in members])
        gains[members] = own.stacked(tables)[own.names.index("net_benefit")]
    scale = np.ptp((setting or assessments[0].setting).utility) if assessments else 0
    return np.round(gains / (scale or 1.0), 14)
