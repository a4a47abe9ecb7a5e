"""Assessing a panel of markers measured on the same subjects: singly, in pairs, or as a screen of thousands."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from nbsym.analyses.execution import EFFORT_OF_A_FIT, Execution, progress
from nbsym.analyses.markers.findings import Comparison
from nbsym.estimation.arrays import Flags, Floats, Groups, Integers
from nbsym.estimation.assessment import Assessment, Plan, assess, assess_many
from nbsym.estimation.comparison import COMPARED, contrast, paired_errors, resampled_errors
from nbsym.estimation.delta import Z
from nbsym.estimation.grouping import classify, sorted_groups
from nbsym.estimation.resampling import Advance, Resamples

ONE_BY_ONE_UP_TO = 20  # markers
_VALUES_IN_A_TASK = 1 << 18
_RESAMPLED_VALUES_IN_A_TASK = 1 << 23


@dataclass
class Panel:
    names: Sequence[str]
    values: Floats  # a row for each marker
    codes: Integers  # every subject has a stage
    plans: Sequence[Plan]  # they differ only in given cuts
    execution: Execution
    _done: dict[tuple[int, bytes], tuple[Assessment, Resamples | None]] = field(default_factory=dict)
    _groups: dict[int, Groups] = field(default_factory=dict)

    def groups(self, marker: int) -> Groups:
        if marker not in self._groups:
            self._groups[marker] = sorted_groups(
                self.values[marker], self.codes, len(self.plans[0].setting.rho)
            )
        return self._groups[marker]

    def assess(self, markers: Sequence[int], *, resample: bool = True) -> list[Assessment]:
        shared_plan = all(plan is self.plans[0] for plan in self.plans)
        if not shared_plan or (len(markers) <= ONE_BY_ONE_UP_TO and self.execution.scheduler is None):
            with progress("Resampling", len(markers) * self.plans[0].resamples) as advance:
                return [self._assessed(marker, advance)[0] for marker in markers]
        plan = self.plans[0] if resample else replace(self.plans[0], resamples=0)
        subjects = len(self.codes)
        budget = _RESAMPLED_VALUES_IN_A_TASK // plan.resamples if plan.resamples else _VALUES_IN_A_TASK
        size = int(np.clip(budget // subjects, 1, 50 if plan.resamples else 1000))
        tasks = [
            (self.values[markers[at : at + size]], self.codes, plan) for at in range(0, len(markers), size)
        ]
        vectorised = not plan.resamples and plan.rule.method == "empirical"
        effort = 0 if vectorised else len(markers) * (subjects * plan.resamples + EFFORT_OF_A_FIT)
        return [one for block in self.execution.map("Markers", assess_many, tasks, effort) for one in block]

    def compare(self, pairs: Sequence[tuple[int, int]]) -> list[Comparison | None]:
        """None for a pair that some stage has no subject with both of."""
        with progress("Comparing", 2 * len(pairs) * self.plans[0].resamples) as advance:
            return [self._compared(first, second, advance) for first, second in pairs]

    def _assessed(
        self, marker: int, advance: Advance, subjects: Flags | None = None
    ) -> tuple[Assessment, Resamples | None]:
        """The marker in all its subjects, or in the given ones; each is worked out once."""
        values, plan = self.values[marker], self.plans[marker]
        left_out = b""
        if subjects is not None and not (subjects | np.isnan(values)).all():
            values, left_out = np.where(subjects, values, np.nan), np.packbits(subjects).tobytes()
        if (marker, left_out) in self._done:
            advance(plan.resamples)
        else:
            groups = None if left_out else self.groups(marker)
            self._done[marker, left_out] = assess(
                values, self.codes, plan, groups=groups, threads=self.execution.workers, advance=advance
            )
        return self._done[marker, left_out]

    def _compared(self, first: int, second: int, advance: Advance) -> Comparison | None:
        setting = self.plans[0].setting
        both = ~(np.isnan(self.values[first]) | np.isnan(self.values[second]))
        codes = self.codes[both]
        if not all((codes == stage).any() for stage in range(len(setting.rho))):
            return None
        (one, one_resamples), (other, other_resamples) = (
            self._assessed(marker, advance, both) for marker in (first, second)
        )
        if one_resamples and other_resamples:
            errors = resampled_errors(one_resamples, other_resamples, setting)
        else:
            at_cut = self.plans[0].rule.at_cut
            one_results, other_results = (
                classify(self.values[marker], fit.cuts, fit.higher, at_cut)[both]
                for marker, fit in ((first, one.fit), (second, other.fit))
            )
            errors = paired_errors(one_results, other_results, codes, setting)
        found = contrast(one, other, setting)
        intervals = {
            name: (found.differences[name] - Z * error, found.differences[name] + Z * error)
            for name, error in zip(COMPARED, errors.tolist(), strict=True)
        }
        return Comparison(self.names[first], self.names[second], found, len(codes), intervals)
