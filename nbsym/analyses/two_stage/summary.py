"""An ROC analysis in words, with its tables and figures gathered."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from nbsym.analyses.two_stage.charts import joint_chart, own_charts
from nbsym.analyses.two_stage.findings import CurveFindings
from nbsym.analyses.two_stage.tables import (
    Comparisons,
    areas_table,
    best_cuts_table,
    candidate_tables,
    comparisons_table,
    map_table,
    slopes_table,
    strata_table,
)
from nbsym.estimation.two_stage.binormal import Binormal
from nbsym.estimation.two_stage.markers import TEST, Subjects
from nbsym.report.cells import cell_text
from nbsym.report.numbers import number
from nbsym.report.summary import Estimate, Summary, Table

FEW_SUBJECTS = 10
MOST_VERDICTS = 3  # more comparisons than this are left to their table
_FORMULAS = (
    "oos",
    "cost_of_mistakes",
    "nb_rule_in",
    "nb_negative_test",
    "eu_rule_in",
    "net_benefit",
    "gplr",
    "ppv",
)


def roc_summary(found: Sequence[CurveFindings], comparisons: Comparisons | None = None) -> Summary:
    first = found[0].curve
    tables = {"best-cuts": best_cuts_table(found), "areas": areas_table(found)}
    if comparisons:
        tables["comparisons"] = comparisons_table(comparisons)
    charts = {} if len(found) == 1 else {"roc": joint_chart(found)}
    for one in found:
        suffix = "" if len(found) == 1 else f"-{one.curve.name}"
        tables |= {
            name + suffix: table for name, table in _own_tables(one, len(found) == 1 or one.all_cuts).items()
        }
        charts |= {name + suffix: chart for name, chart in own_charts(one).items()}
    best = found[0].best
    setting = f"prevalence {best.prevalence:.4g} and r = {best.r:.4g}"
    slope = f"At {setting}, the optimal operating slope is {number(best.oos)}."
    return Summary(
        "ROC analysis",
        finding=[*map(_finding, found), *_verdicts(comparisons or {}), slope],
        tables=tables,
        choices=list(dict.fromkeys(_choices(found))),
        notes=list(dict.fromkeys(note for one in found for note in _notes(one))),
        charts=charts,
        formulas=_FORMULAS,
        stages=2,
        methods=_methods(found, bool(comparisons)),
        rerun=first.origin.details(
            first.context, [array for one in found for array in one.curve.sample.marker.arrays]
        ),
    )


def _own_tables(one: CurveFindings, in_full: bool) -> dict[str, Table]:
    """Beside other markers, all but the strata are left to the report and the exports."""
    candidates, values = candidate_tables(one)
    details = {
        "candidates": candidates,
        "values": values,
        "slopes": slopes_table(one),
        "map": map_table(one),
    }
    printed = None if in_full else 0
    return {"strata": strata_table(one)} | {
        name: replace(table, printed=printed) for name, table in details.items()
    }


def _finding(one: CurveFindings) -> str:
    curve, best = one.curve, one.best
    area = f"{curve.name} has an area of {cell_text(Estimate(curve.auc, *curve.auc_interval))}."
    if best.decision != TEST:
        return f"{area} Testing does not pay here: {best.decision}."
    return (
        f"{area} Test, and treat if the result is {best.rule}: sensitivity {number(best.sensitivity)}, "
        f"specificity {number(best.specificity)}."
    )


def _verdicts(comparisons: Comparisons) -> Iterator[str]:
    if len(comparisons) > MOST_VERDICTS:
        return
    for (first, second), one in comparisons.items():
        if one.interval.low > 0 or one.interval.high < 0:
            larger, smaller = (first, second) if one.difference > 0 else (second, first)
            yield f"{larger} has a larger area than {smaller} (p = {one.p_value:.2g})."
        else:
            yield f"The data cannot tell the areas of {first} and {second} apart."


def _choices(found: Sequence[CurveFindings]) -> Iterator[str]:
    first = found[0].curve
    yield from first.context.choices
    if harm := first.context.setting.harm:
        yield f"Harm of testing: {harm * first.stakes.unit:.4g}, as given."
    for direction in ("higher", "lower"):
        if names := [one.curve.name for one in found if one.curve.direction == direction]:
            yield f"Direction: {direction} values of {', '.join(names)} mean disease."
    for one in found:
        yield from one.curve.sample.choices
    if isinstance(marker := first.sample.marker, Subjects):
        yield f"A value equal to a cut counts as {'negative' if marker.at_cut == 'milder' else 'positive'}."


def _notes(one: CurveFindings) -> Iterator[str]:
    curve, marker = one.curve, one.curve.sample.marker
    if curve.auc < 0.5 - 1e-12:
        other = "lower" if marker.higher else "higher"
        yield f"The area of {curve.name} is below 0.5. If {other} values mean disease, give the direction {other}."
    if one.best.decision == TEST and curve.auc_interval.low <= 0.5 <= curve.auc_interval.high:
        yield f"The area of {curve.name} cannot be told from 0.5, so its best cut may gain nothing in new subjects."
    if curve.auc_standard_error < 1e-12:
        yield f"DeLong's variance is 0 for {curve.name}, so the interval of its area understates the uncertainty."
    if marker.counted and (fewest := round(marker.sizes.min())) < FEW_SUBJECTS:
        yield f"{curve.name} has only {fewest} in its smaller group, too few for the intervals to be trusted."
    if one.best.ties:
        others = ", ".join(tie if isinstance(tie, str) else marker.rule(tie) for tie in one.best.ties)
        yield f"The best cut of {curve.name} is tied with {others}; the one nearest the healthy end is taken."
    if isinstance(one.binormal, str):
        yield f"{curve.name}: {one.binormal}"
    if one.best.decision == TEST and len(marker.outline) > 3:
        remedy = " nbsym evaluate validates it out of bag." if isinstance(marker, Subjects) else ""
        yield f"The same subjects chose the best cut and judged it, which flatters it.{remedy}"


def _methods(found: Sequence[CurveFindings], compared: bool) -> str:
    best = found[0].best
    said = (
        "Areas under the empirical ROC curve were computed by the trapezoidal rule, with 95% intervals by DeLong's "
        f"method{', which was also used to compare them' if compared else ''}. The cut was chosen to maximise net "
        f"benefit at a prevalence of {best.prevalence:.4g} and a harm-to-benefit ratio of {best.r:.4g}, where the "
        f"convex hull of the curve touches a line of slope {best.oos:.4g}; its performance is apparent, not "
        "validated. Intervals for stratum-specific likelihood ratios used the delta method on the log scale."
    )
    if any(isinstance(one.binormal, Binormal) for one in found):
        said += " Binormal curves were fitted to the ratings by maximum likelihood."
    return said
