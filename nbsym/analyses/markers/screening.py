"""Assessing many markers at once, in blocks that can travel to other processes or machines."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain

from nbsym.analyses.execution import EFFORT_OF_A_FIT, Execution
from nbsym.data.arrays import Floats, Integers
from nbsym.data.cohort import Cohort
from nbsym.data.design import Design
from nbsym.data.setting import Setting
from nbsym.inference.assessment import Assessment, assess, assess_fit
from nbsym.inference.resampling import Plan
from nbsym.rules.cuts import Cuts
from nbsym.rules.rule import Rule, Unusable

_VALUES_IN_A_TASK = 1 << 18
_RESAMPLED_VALUES_IN_A_TASK = 1 << 23


def screen(
    rules: Mapping[str, Rule], cohort: Cohort, setting: Setting, plan: Plan, execution: Execution
) -> dict[str, Assessment | Unusable]:
    """Those of the rules that choose plain cuts on a column of numbers; it leaves out the others."""
    plain = {
        name: rule
        for name, rule in rules.items()
        if isinstance(rule, Cuts) and rule.learns and not cohort.levels(rule.column)
    }
    if not plain:
        return {}
    cuts, size = list(plain.values()), _markers_in_a_task(len(cohort), plan.resamples)
    values = cohort.matrix([rule.column for rule in cuts])
    shared = (cohort.codes, cohort.design, setting, replace(plan, threads=1))
    tasks = [(cuts[at : at + size], values[at : at + size], *shared) for at in range(0, len(cuts), size)]
    quick = not plan.resamples and cohort.design is None and cuts[0].method == "empirical"
    effort = 0 if quick else len(cuts) * (len(cohort) * plan.resamples + EFFORT_OF_A_FIT)
    blocks = execution.map("Markers", _assess_block, tasks, effort)
    found = dict(zip(plain, chain.from_iterable(blocks), strict=True))
    for name, one in found.items():
        # Another process hands back a copy, but markers are worked out together only if they share their setting.
        if isinstance(one, Assessment) and one.setting is not setting:
            found[name] = replace(one, setting=plain[name].judged_in(setting))
    return found


def _markers_in_a_task(subjects: int, resamples: int) -> int:
    values, most = (_RESAMPLED_VALUES_IN_A_TASK // resamples, 50) if resamples else (_VALUES_IN_A_TASK, 1000)
    return max(1, min(values // subjects, most))


def _assess_block(
    rules: Sequence[Cuts],
    values: Floats,
    codes: Integers,
    design: Design | None,
    setting: Setting,
    plan: Plan,
) -> list[Assessment | Unusable]:
    fits = Cuts.fit_at_once(rules, values, codes, setting) if design is None and not plan.resamples else {}
    found: list[Assessment | Unusable] = []
    for at, rule in enumerate(rules):
        if at in fits:
            found.append(assess_fit(fits[at], setting))
            continue
        cohort = Cohort.from_codes({rule.column: values[at]}, codes, setting.stages, design)
        try:
            found.append(replace(assess(rule, cohort, setting, plan), validation=None))
        except Unusable as refusal:
            found.append(refusal)
    return found
