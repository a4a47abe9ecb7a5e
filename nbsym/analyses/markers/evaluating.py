"""`nbsym.evaluate`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from nbsym.analyses.execution import Execution
from nbsym.analyses.inputs.context import Context, context_for
from nbsym.analyses.inputs.cut_options import rule_for, with_cuts
from nbsym.analyses.inputs.options import MOST_RESAMPLES, Prevalence, Seed, seed_of, whole_number
from nbsym.analyses.markers.cohort import Cohort, read_cohort
from nbsym.analyses.markers.cut_words import rule_choices
from nbsym.analyses.markers.evaluation import Evaluation
from nbsym.analyses.markers.findings import MarkerResult, Population, ranked
from nbsym.analyses.markers.panel import ONE_BY_ONE_UP_TO, Panel
from nbsym.analyses.markers.volumes import Volume
from nbsym.analyses.rerun import Origin, options_among
from nbsym.errors import InputError
from nbsym.estimation.assessment import Assessment, Plan

DEFAULT_RESAMPLES = 1000
RESAMPLED_UP_TO = 100_000  # rows, by default
SCREEN_FROM = 501  # markers; by default only the leaders of a screen are resampled
SCREEN_LEADERS = 100
COMPARED_LEADERS = 10  # when there are too many markers to compare every pair


def evaluate(
    frame: Any,
    stage: str,
    markers: str | Sequence[str] | None = None,
    order: Any = None,
    prevalence: Prevalence | None = None,
    r: float | None = None,
    utility: Any = None,
    loss: Any = None,
    method: str | Sequence[Any] = "empirical",
    criterion: str = "utility",
    cuts: Sequence[float] | Mapping[str, Sequence[float]] | None = None,
    direction: str = "auto",
    n_resamples: int | None = None,
    rng: Seed = 0,
    *,
    missing: Sequence[Any] = (),
    sheet: str | int | None = None,
    threshold: float | None = None,
    harm: float = 0.0,
    at_cut: str = "milder",
    bandwidth: float | Sequence[float] | None = None,
    combine: bool = False,
    population: int = 1000,
    workup_risk: float | None = None,
    missed_risk: float | Sequence[float] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Evaluation:
    """Choose cuts for each marker, validate them out of bag, and rank and compare the markers.

    - `frame`: a data frame, a dict of columns or a file. `markers` defaults to every other numeric column.
    - `order`: stage labels from disease-free to most severe; an inner list pools labels. `missing` lists
      codes that mean missing.
    - `prevalence`: one share for each stage; by default the sample's.
    - `r` or `threshold`: the harm of a false positive over the benefit of a true one; by default the prior
      odds. `utility` or `loss` is a full matrix instead, with a row for each action and a column for each
      stage. `harm` is the cost of testing in the same units.
    - `method`: empirical, kernel (with `bandwidth`), normal, boxcox, or a frozen scipy.stats distribution for
      each stage. `criterion`: utility or youden.
    - `cuts`: fixed cuts in stage order, or a dict of them by marker. `direction`: auto, higher or lower.
      `at_cut`: whether a value equal to a cut goes to the milder or the severer stage.
    - `combine`: also evaluate the markers' out-of-fold ordinal logistic score, named "combined".
    - `population`, `workup_risk`, `missed_risk`: the size of the yield table, and the shares of false
      positives and of missed cases who come to harm.
    - `n_resamples`: by default 1,000, or none above 100,000 rows. `rng` is the seed.
    - `workers`, `scheduler`: the number of local cores, or the address of a Dask scheduler.

    >>> import nbsym
    >>> data = {"stage": [0] * 6 + [1] * 6, "marker": [1, 2, 3, 4, 5, 8, 6, 7, 9, 10, 11, 12]}
    >>> result = nbsym.evaluate(data, stage="stage", markers=["marker"]).markers["marker"]
    >>> result.cuts, round(result.estimates["rnb_rule_in"], 3)
    (array([5.5]), 0.833)
    >>> result.validated["rnb_rule_in"] < result.estimates["rnb_rule_in"]
    True
    """
    options = options_among(locals(), "frame")
    seed, execution = seed_of(rng), Execution(workers, scheduler)
    cohort = read_cohort(frame, stage, markers, order=order, missing=missing, sheet=sheet)
    context = context_for(
        cohort.stages,
        cohort.sizes,
        prevalence=prevalence,
        r=r,
        threshold=threshold,
        utility=utility,
        loss=loss,
        harm=harm,
    )
    people = Population.checked(population, workup_risk, missed_risk, len(cohort.stages))
    rule = rule_for(
        context, method=method, criterion=criterion, direction=direction, at_cut=at_cut, bandwidth=bandwidth
    )
    cohort = cohort.usable_under(rule)
    if combine:
        cohort = cohort.with_combination(seed)
    default = DEFAULT_RESAMPLES if len(cohort.codes) <= RESAMPLED_UP_TO else 0
    resamples = (
        default if n_resamples is None else whole_number("n_resamples", n_resamples, 0, MOST_RESAMPLES)
    )
    plans = _plans(Plan(rule, context.setting, resamples, seed), cuts, cohort, context)
    panel = Panel(cohort.names, cohort.values, cohort.codes, plans, execution)

    screening = n_resamples is None and resamples > 0 and len(cohort.names) >= SCREEN_FROM
    assessments = panel.assess(range(len(cohort.names)), resample=not screening)
    if screening:
        leaders = ranked(assessments, context)[:SCREEN_LEADERS]
        for marker, assessment in zip(leaders, panel.assess(leaders), strict=True):
            assessments[marker] = assessment
    ranking = ranked(assessments, context)
    compared = ranking if len(ranking) <= ONE_BY_ONE_UP_TO else ranking[:COMPARED_LEADERS]
    pairs = list(combinations(compared, 2))
    comparisons = panel.compare(pairs)
    apart = [
        f"{cohort.names[first]} and {cohort.names[second]} are not compared: in some stage no subject has both."
        for (first, second), comparison in zip(pairs, comparisons, strict=True)
        if comparison is None
    ]
    origin = Origin("evaluate", options | {"rng": seed}, cohort.path, cohort.sha256)
    return Evaluation(
        context,
        markers=_results(panel, assessments, set(ranking[:SCREEN_LEADERS]), context, people),
        ranking=[cohort.names[marker] for marker in ranking],
        comparisons=[comparison for comparison in comparisons if comparison],
        plan=plans[0],
        choices=[*context.choices, *rule_choices(plans[0].rule, context), _uncertainty(plans[0], screening)],
        notes=[*cohort.notes, *apart],
        rerun=origin.details(context),
        inputs=(*context.inputs, *origin.inputs),
        combination=cohort.combination,
    )


def _plans(plan: Plan, cuts: Any, cohort: Cohort, context: Context) -> list[Plan]:
    if not isinstance(cuts, Mapping):
        return [replace(plan, rule=with_cuts(plan.rule, cuts, context))] * len(cohort.names)
    by_name = {str(name): given for name, given in cuts.items()}
    if by_name.keys() != set(cohort.names):
        raise InputError(
            f"cuts must be given for every marker and no other ({', '.join(cohort.names[:20])}); "
            f"they are given for {', '.join(by_name)}."
        )
    return [replace(plan, rule=with_cuts(plan.rule, by_name[name], context)) for name in cohort.names]


def _results(
    panel: Panel, assessments: Sequence[Assessment], detailed: set[int], context: Context, people: Population
) -> dict[str, MarkerResult]:
    results = {}
    for marker, (name, assessment) in enumerate(zip(panel.names, assessments, strict=True)):
        groups = panel.groups(marker) if marker in detailed else None
        volume = Volume.of(groups, context.stages, assessment.fit.direction) if groups else None
        missing = len(panel.codes) - int(np.sum(assessment.fit.counts))
        results[name] = MarkerResult(
            name, assessment, context=context, population=people, missing=missing, vus=volume, groups=groups
        )
    return results


def _uncertainty(plan: Plan, screening: bool) -> str:
    if not plan.rule.learns_from_data:
        return "No cuts were chosen from these subjects, so nothing is resampled; intervals use the delta method."
    if not plan.resamples:
        return (
            "No resamples: values are apparent, and the delta-method intervals do not allow for the choice of cuts. "
            "That flatters a marker unless every stage has thousands of subjects."
        )
    scope = ""
    if screening:
        scope = f", for the {SCREEN_LEADERS} markers with the best apparent values; the rest rank below them"
    return f"Validated values are out-of-bag, from {plan.resamples:,} resamples with seed {plan.seed}{scope}."
