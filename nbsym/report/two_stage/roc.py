"""An ROC analysis in words, with its tables and figures gathered. Advice follows the interval that is printed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import isnan

import numpy as np

from nbsym.inference.comparison import FEW_SUBJECTS
from nbsym.inference.roc.binormal import Binormal
from nbsym.inference.roc.curve import RocAnalysis
from nbsym.inference.roc.markers import TEST
from nbsym.inference.roc.subject_marker import SubjectMarker
from nbsym.report.summary import Basis, Estimate, Summary, Table
from nbsym.report.two_stage import roc_tables as tables
from nbsym.report.two_stage.cuts import who_is_positive
from nbsym.report.two_stage.markers import design_in_methods, reading_choices, reading_notes
from nbsym.report.two_stage.roc_charts import joint_chart, own_charts
from nbsym.report.wording.numbers import level_name, number, p_value, percent, with_interval
from nbsym.report.wording.phrases import listed
from nbsym.report.wording.quantities import GAIN, estimate, value_in_words
from nbsym.report.wording.setting import assumptions, question, setting_choices, threshold, without_a_test
from nbsym.report.wording.stages import boundary_name

_MOST_WORDED = 3  # more curves or comparisons than this are left to their tables
_BASIS = Basis(
    ("oos", "cost_of_mistakes", "nb_rule_in", "nb_negative_test", "eu_rule_in", "net_benefit", "gplr", "ppv"),
    2,
)


def roc_summary(
    curves: Sequence[RocAnalysis],
    comparisons: tables.Comparisons | None = None,
    uncompared: Sequence[str] = (),
    *,
    rerun: Mapping[str, str],
) -> Summary:
    alone, setting = len(curves) == 1, curves[0].setting
    made = {
        "best-cuts": replace(
            tables.best_cuts(curves), printed=None if alone and not curves[0].best.validated else 0
        ),
        "accuracy": tables.accuracy(curves),
        "areas": replace(tables.areas(curves), printed=0 if len(curves) <= _MOST_WORDED else None),
    }
    if comparisons:
        printed = 0 if len(comparisons) <= _MOST_WORDED else None
        made["comparisons"] = replace(tables.differences(comparisons, setting.level), printed=printed)
    charts = {} if alone else {"roc": joint_chart(curves)}
    for curve in curves:
        suffix = "" if alone else f"-{curve.name}"
        made |= {name + suffix: table for name, table in _own_tables(curve, alone).items()}
        charts |= {name + suffix: chart for name, chart in own_charts(curve).items()}
    notes = [*uncompared, *(note for curve in curves for note in _notes(curve))]
    if comparisons and not isinstance(curves[0].marker, SubjectMarker):
        notes.append(
            "Tables do not say which subjects they share, so their areas are compared as separate samples."
        )
    return Summary(
        f"ROC analysis for {boundary_name(setting)}",
        question=_question(curves),
        finding=[
            *(map(_finding, curves) if len(curves) <= _MOST_WORDED else ()),
            *_verdicts(comparisons or {}),
        ],
        tables=made,
        choices=[f"The optimal operating slope is {number(curves[0].best.oos)}."] if alone else [],
        details=list(dict.fromkeys(_choices(curves))),
        notes=list(dict.fromkeys(notes)),
        charts=charts,
        basis=_BASIS,
        methods=_methods(curves, bool(comparisons)),
        rerun=rerun,
    )


def _own_tables(curve: RocAnalysis, alone: bool) -> dict[str, Table]:
    candidates, values = tables.candidates(curve)
    details = {
        "candidates": candidates,
        "values": values,
        "slopes": tables.slopes(curve),
        "map": tables.cut_map(curve),
    }
    printed = None if curve.all_cuts else 0
    return {
        "strata": replace(
            tables.strata(curve), printed=None if alone or curve.strata_cuts is not None else printed
        ),
        **{name: replace(table, printed=printed) for name, table in details.items()},
    }


def _one_setting(curves: Sequence[RocAnalysis]) -> bool:
    return all(np.array_equal(curve.setting.rho, curves[0].setting.rho) for curve in curves)


def _question(curves: Sequence[RocAnalysis]) -> list[str]:
    setting, marker = curves[0].setting, curves[0].marker
    cohorts = {id(getattr(curve.marker, "cohort", curve)) for curve in curves}
    options = marker.cohort.options if isinstance(marker, SubjectMarker) else {}
    if _one_setting(curves):
        sizes = marker.stage_sizes if len(cohorts) == 1 else None
        return [
            question(setting, sizes, options.get("where")),
            assumptions(setting, weighted="weights" in options),
        ]
    shares = listed(dict.fromkeys(percent(curve.setting.rho[1]) for curve in curves))
    acting = (
        f"acting at a risk of {threshold(setting)}" if setting.r_given else "acting at a risk equal to it"
    )
    return [f"Question: {boundary_name(setting)}, in each group at its own prevalence ({shares}), {acting}."]


def _finding(curve: RocAnalysis) -> str:
    best, level = curve.best, curve.setting.level
    area = f"{curve.name} has an area of {with_interval(Estimate(curve.auc, *curve.auc_interval), level)}."
    if not curve.marker.direction_given and curve.auc_interval[1] < 0.5:
        return f"{area} It seems to fall with disease, so give the direction lower before judging it."
    if best.decision.startswith("treat"):
        tested = best.if_tested
        loss = f": even at its best cut, {tested.rule}, its harm outweighs its gain by {number(-tested.net_benefit)}"
        worth_something = tested.decision == TEST and tested.net_benefit < 0
        return f"{area} Testing does not pay here{loss if worth_something else ''}. It is best to {best.decision}."
    gain, baseline = with_interval(estimate(best.measures, GAIN)), without_a_test(curve.setting)
    if best.supported is False:
        return (
            f"{area} It is not shown to beat {baseline}: its best cut, {best.rule}, gains {gain} of what a perfect "
            "test would."
        )
    sensitivity, specificity = (
        value_in_words(best.measures, name) for name in ("sensitivity", "specificity")
    )
    caveat = " That is without validation." if tables.is_flattered_by_its_cut(curve) else ""
    return (
        f"{area} Test, and treat if the result is {best.rule}: sensitivity {sensitivity}, specificity {specificity}, "
        f"and {gain} of what a perfect test would gain over {baseline}.{caveat}"
    )


def _verdicts(comparisons: tables.Comparisons) -> Iterator[str]:
    for pair, one in comparisons.items() if len(comparisons) <= _MOST_WORDED else ():
        if isnan(one.p_value):
            yield f"The areas of {listed(pair)} differ by {abs(one.difference):.2f}, but these data allow no test."
        elif one.larger is None:
            gap = with_interval(Estimate(one.difference, *one.interval))
            yield f"The data cannot tell the areas of {listed(pair)} apart: the first less the second is {gap}."
        else:
            low, high = sorted(map(abs, one.interval))
            gap = with_interval(Estimate(abs(one.difference), low, high))
            larger, smaller = pair[one.larger], pair[1 - one.larger]
            yield f"{larger} has a larger area than {smaller}, by {gap} ({p_value(one.p_value)})."


def _choices(curves: Sequence[RocAnalysis]) -> Iterator[str]:
    first = curves[0]
    if _one_setting(curves):
        yield from setting_choices(first.setting)
    if first.setting.harm:
        yield f"Harm of testing: {first.setting.harm * first.unit:.4g}, as given."
    for direction in ("higher", "lower"):
        if names := [curve.name for curve in curves if curve.direction == direction]:
            yield f"Direction: {direction} values of {listed(names)} mean disease."
    for curve in curves:
        yield from reading_choices(curve.marker)
        if curve.ratings_fit is not None and not isinstance(curve.ratings_fit, Binormal):
            yield f"{curve.name}: {curve.ratings_fit}"
    if isinstance(first.marker, SubjectMarker):
        yield f"A value equal to a cut counts as {'negative' if first.marker.at_cut == 'milder' else 'positive'}."


def _notes(curve: RocAnalysis) -> Iterator[str]:
    marker = curve.marker
    yield from reading_notes(marker)
    if curve.best.ties:
        others = listed(
            tie if isinstance(tie, str) else who_is_positive(marker, tie) for tie in curve.best.ties
        )
        yield f"The best cut of {curve.name} is tied with {others}; the one nearest the healthy end is taken."
    if curve.auc < 0.5 - 1e-12:
        other = "lower" if marker.higher else "higher"
        yield f"The area of {curve.name} is below 0.5. If {other} values mean disease, give the direction {other}."
    if curve.auc_standard_error < 1e-12:
        yield f"DeLong's variance is 0 for {curve.name}, so the interval of its area understates the uncertainty."
    if marker.n is not None and marker.n.min() < FEW_SUBJECTS:
        yield f"{curve.name} has only {marker.n.min()} in its smaller group, too few for the intervals to be trusted."


def _methods(curves: Sequence[RocAnalysis], compared: bool) -> str:
    first, best = curves[0], curves[0].best
    where = "each group's own prevalence"
    if _one_setting(curves):
        where = f"a prevalence of {best.prevalence:.4g} and a cost-benefit ratio of {best.r:.4g}"
    judged = "its performance is apparent, not validated"
    if best.validated:
        judged = (
            f"its performance was estimated by repeated cross-validation ({first.plan.resamples:,} "
            f"fits, seed {first.plan.seed})"
        )
    said = [
        "Areas under the empirical ROC curve were computed by the trapezoidal rule, with "
        f"{level_name(first.setting.level)} intervals by DeLong's method"
        f"{', which was also used to compare them' if compared else ''}.",
        f"The cut was chosen to maximise net benefit at {where}; {judged}.",
        "Intervals for stratum-specific likelihood ratios used the delta method on the log scale.",
        design_in_methods(first.marker),
    ]
    if any(isinstance(curve.ratings_fit, Binormal) for curve in curves):
        said.append("Binormal curves were fitted to the ratings by maximum likelihood.")
    return " ".join(filter(None, said))
