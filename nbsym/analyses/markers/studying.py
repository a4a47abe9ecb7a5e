"""From a panel of markers to findings: each assessed, all ranked, and the leaders compared."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import combinations

from nbsym.analyses.inputs.settings import SettingOptions
from nbsym.analyses.markers.panel import ONE_BY_ONE_UP_TO, Panel
from nbsym.data.sorting import Sorted
from nbsym.errors import InputError
from nbsym.inference.assessment import Assessment, complete_cases
from nbsym.inference.comparing import between_groups
from nbsym.inference.comparison import Comparison
from nbsym.inference.findings import Findings
from nbsym.inference.marker_results import MarkerResult, Population
from nbsym.inference.measures import measures
from nbsym.inference.ranking import Ranking, boundary_leaders
from nbsym.inference.resampling import Folds
from nbsym.inference.risks import PredictedRisks
from nbsym.inference.sample_description import SampleDescription
from nbsym.inference.volume import Volume, held_out_volume
from nbsym.rules.development import Development
from nbsym.rules.score import Score

SCREEN_FROM = 501  # markers; by default only the leaders of a screen are resampled
SCREEN_LEADERS = 100
COMPARED_LEADERS = 10  # when there are too many markers to compare every pair


def study(panel: Panel, people: Population, *, may_screen: bool) -> Findings:
    """If it `may_screen`, only the leaders of very many markers are validated."""
    screening = may_screen and panel.plan.resamples > 0 and len(panel.rules) >= SCREEN_FROM
    assessments = panel.assess(list(panel.rules), resample=not screening)
    if screening:
        assessments |= panel.assess(Ranking.of(assessments).order[:SCREEN_LEADERS])
    alone = Ranking.of(assessments).order
    pairs = list(combinations(alone if len(alone) <= ONE_BY_ONE_UP_TO else alone[:COMPARED_LEADERS], 2))
    compared = panel.compare(pairs)
    ranking = Ranking.of(assessments, panel.in_common.values())
    markers = _results(panel, assessments, set(ranking.order[:SCREEN_LEADERS]), people)
    return Findings(
        panel.setting,
        markers=markers,
        ranking=ranking.order,
        comparisons=[_with_curves(pair, markers) for pair in ranking.oriented(compared.values())],
        circles=ranking.circles,
        boundary_leaders=boundary_leaders(assessments, panel.in_common.values(), panel.setting),
        plan=panel.plan,
        sample=SampleDescription.of(panel.cohort),
        screened=SCREEN_LEADERS if screening else None,
        unusable={name: refusal.reason for name, refusal in panel.unusable.items()},
        uncompared=[pair for pair in pairs if pair not in compared],
    )


def _results(
    panel: Panel, assessments: Mapping[str, Assessment], detailed: set[str], people: Population
) -> dict[str, MarkerResult]:
    cohort, results, shared = panel.cohort, {}, Development.of(panel.cohort, panel.setting)
    for (name, found), measured in zip(assessments.items(), measures([*assessments.values()]), strict=True):
        if name in detailed:
            _ = measured.intervals  # worked out now, while the limit on cores holds
        fit = found.fit
        marker = fit.rule.marker(cohort) if fit.rule and name in detailed else None
        results[name] = MarkerResult(
            measured.setting,
            measured.arrays,
            name,
            found,
            people,
            requested=panel.rules[name],
            missing_by_stage=cohort.sizes - fit.sizes,
            vus=None if marker is None else _volume(panel, name, marker, fit.direction or "higher"),
            groups=marker.groups if marker else None,
            detailed=name in detailed,
            risks=PredictedRisks.of(fit.rule, cohort, panel.setting),
            study=shared,
        )
    return results


def _with_curves(pair: Comparison, markers: Mapping[str, MarkerResult]) -> Comparison:
    first, second = markers[pair.first].risks, markers[pair.second].risks
    return replace(pair, decision_curves=first.less(second)) if first and second else pair


def _volume(panel: Panel, name: str, marker: Sorted, direction: str) -> Volume:
    rule, setting, held_out = panel.rules[name], panel.setting, None
    if panel.plan.resamples and isinstance(rule, Score):
        subjects = complete_cases(rule, panel.cohort)
        held_out = held_out_volume(rule.rescorer(subjects, setting), Folds(subjects, setting), panel.plan)
    return Volume.of(marker, panel.cohort, direction, setting.level, held_out)


def with_groups(
    found: Findings, whole: Panel, by: str, valuing: SettingOptions, studied: Callable[[Panel], Findings]
) -> Findings:
    """With each group `studied` by itself, and the leading markers' differences between the groups."""
    cohorts, rules = whole.cohort.groups(by), {name: rule.within(by) for name, rule in whole.rules.items()}
    panels, groups = {}, {}
    for label, cohort in cohorts.items():  # first, so that a bad group does not cost the work on the others
        with naming_group(by, label):
            panels[label] = Panel(cohort, rules, valuing.for_cohort(cohort), whole.plan, whole.execution)
    for label, panel in panels.items():
        with naming_group(whole.cohort.name_of(by), label):
            groups[label] = studied(panel)
    differences = {
        name: [
            between_groups(
                {label: groups[label].markers[name].assessment for label in pair},
                [cohorts[label] for label in pair],
            )
            for pair in combinations([label for label in groups if name in groups[label].markers], 2)
        ]
        for name in found.ranking[:ONE_BY_ONE_UP_TO]
    }
    return replace(found, by=whole.cohort.name_of(by), groups=groups, group_differences=differences)


@contextmanager
def naming_group(by: str, label: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"Where {by} is {label}: {error}") from None
