"""Assessing a panel of markers measured on the same subjects, singly and in pairs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from nbsym.analyses.execution import Execution
from nbsym.analyses.markers.screening import screen
from nbsym.analyses.progress import progress
from nbsym.data.arrays import Flags
from nbsym.data.cohort import Cohort
from nbsym.data.setting import Setting
from nbsym.inference.assessment import Assessment, assess
from nbsym.inference.comparing import paired
from nbsym.inference.comparison import Comparison
from nbsym.inference.resampling import Advance, Plan
from nbsym.rules.rule import Rule, TargetUnmet, Unusable

ONE_BY_ONE_UP_TO = 20  # markers


@dataclass
class Panel:
    cohort: Cohort
    rules: Mapping[str, Rule]
    setting: Setting
    plan: Plan
    execution: Execution
    unusable: dict[str, Unusable] = field(default_factory=dict)
    # For each pair that was compared, both markers in the subjects who have both.
    in_common: dict[tuple[str, str], dict[str, Assessment]] = field(default_factory=dict)
    _done: dict[tuple[str, bytes], Assessment] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.cohort.require_two_clusters(self.setting.split)

    def assess(self, names: Sequence[str], *, resample: bool = True) -> dict[str, Assessment]:
        """Of a few markers, an unusable one is refused unless it only misses a target. A screen leaves it out."""
        plan = self.plan if resample else replace(self.plan, resamples=0)
        few = len(self.rules) <= ONE_BY_ONE_UP_TO
        found: dict[str, Assessment | Unusable] = {}
        if not few or self.execution.scheduler is not None:
            found = screen(
                {name: self.rules[name] for name in names}, self.cohort, self.setting, plan, self.execution
            )
        with progress("Resampling", (len(names) - len(found)) * plan.resamples) as advance:
            for name in [name for name in names if name not in found]:
                try:
                    found[name] = self._assessed(name, plan, advance)
                except Unusable as refusal:
                    found[name] = refusal
        self.unusable |= {name: one for name in names if isinstance(one := found[name], Unusable)}
        mistakes = [one for one in self.unusable.values() if few and not isinstance(one, TargetUnmet)]
        if mistakes or len(self.unusable) == len(self.rules):
            raise [*mistakes, *self.unusable.values()][0]
        return {name: done for name in names if isinstance(done := found[name], Assessment)}

    def compare(self, pairs: Sequence[tuple[str, str]]) -> dict[tuple[str, str], Comparison]:
        """It leaves out a pair that has too few subjects in common."""
        with progress("Comparing", 2 * len(pairs) * self.plan.resamples) as advance:
            return {pair: found for pair in pairs if (found := self._compared(pair, advance))}

    def _assessed(self, name: str, plan: Plan, advance: Advance, subjects: Flags | None = None) -> Assessment:
        """The marker in all its subjects, or in the given ones; each is worked out once."""
        rule, cohort, key = self.rules[name], self.cohort, b"" if plan.resamples else b"apparent"
        if subjects is not None and (rule.present(cohort) & ~subjects).any():
            cohort, key = cohort.subset(subjects), np.packbits(subjects).tobytes()
        if (name, key) in self._done:
            advance(plan.resamples)
        else:
            self._done[name, key] = assess(rule, cohort, self.setting, plan, advance)
        return self._done[name, key]

    def _compared(self, pair: tuple[str, str], advance: Advance) -> Comparison | None:
        both = np.logical_and(*(self.rules[name].present(self.cohort) for name in pair))
        try:
            found = {name: self._assessed(name, self.plan, advance, both) for name in pair}
        except Unusable:
            return None
        self.in_common[pair] = found
        return paired(found, self.cohort, both)
