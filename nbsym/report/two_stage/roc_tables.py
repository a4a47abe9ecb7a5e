"""The tables of an ROC analysis."""

from collections.abc import Mapping, Sequence

from nbsym.inference.roc.areas import AreaDifference
from nbsym.inference.roc.binormal import Binormal
from nbsym.inference.roc.curve import DEFAULT_STRATA, MAP_PREVALENCES, MAP_RATIOS, RocAnalysis
from nbsym.report.summary import Cell, Estimate, Row, Table
from nbsym.report.two_stage.cuts import who_is_positive
from nbsym.report.wording.numbers import level_name
from nbsym.report.wording.quantities import with_intervals
from nbsym.report.wording.tables import accuracy_table

Comparisons = Mapping[tuple[str, str], AreaDifference]

_CRITERIA = {"optimal": "net benefit", "youden": "Youden", "nearest_corner": "nearest corner"}
_CELLS = {"true_positives": "TP", "false_negatives": "FN", "false_positives": "FP", "true_negatives": "TN"}
_RATES = {"sensitivity": "Sens", "specificity": "Spec", "accuracy": "Accuracy", "ppv": "PPV", "npv": "NPV"}
_RATIOS = {"gplr": "LR+", "gnlr": "LR-", "diagnostic_odds_ratio": "DOR"}
_VALUES = {
    "cost_of_mistakes": "Cost of mistakes",
    "nb_rule_in": "NB of positive",
    "nb_negative_test": "NB of negative",
    "eu_rule_in": "Correct diagnoses",
}


def best_cuts(curves: Sequence[RocAnalysis]) -> Table:
    rows: list[Row] = [
        {
            "Marker": curve.name,
            "Chosen by": _CRITERIA[name],
            "Positive if": point.rule,
            "Sens": point.sensitivity,
            "Spec": point.specificity,
            "Net benefit": point.net_benefit,
            "Lost": curve.net_benefit_lost(point),
        }
        for curve in curves
        for name, point in (curve.points | {"optimal": curve.best.if_tested}).items()
    ]
    unit = curves[0].unit
    units = (
        "true positives per patient"
        if unit == 1
        else f"units per patient, where a true positive is worth {unit:g}"
    )
    return Table.of(
        "Apparent values of the best cut, beside two that ignore prevalence and r",
        rows,
        f"Net benefit is over the better of treating everyone and no one, in {units}.",
    )


def accuracy(curves: Sequence[RocAnalysis]) -> Table:
    return accuracy_table(
        f"At the best cut{with_intervals(curves[0].best.measures)}",
        {curve.name: curve.best.measures for curve in curves},
        corrected={curve.name for curve in curves if curve.best.validated},
        flattered=any(map(is_flattered_by_its_cut, curves)),
    )


def is_flattered_by_its_cut(curve: RocAnalysis) -> bool:
    """Whether there was a choice of cuts, and no validation."""
    return not curve.best.validated and len(curve.marker.outline) > 3


def areas(curves: Sequence[RocAnalysis]) -> Table:
    rows = []
    for curve in curves:
        marker = curve.marker
        sizes = [*([None, None] if marker.n is None else marker.n.tolist()), marker.missing]
        rows.append((curve.name, "trapezoidal", *sizes, Estimate(curve.auc, *curve.auc_interval)))
        if isinstance(fit := curve.ratings_fit, Binormal):
            rows.append((curve.name, "binormal", *sizes, Estimate(fit.auc, *fit.interval)))
    area = f"Area ({level_name(curves[0].setting.level)} interval)"
    return Table(
        "Area under the curve", ["Marker", "Method", "Disease-free", "Diseased", "Missing", area], rows
    )


def differences(comparisons: Comparisons, level: float) -> Table:
    rows: list[Row] = [
        {
            "First": first,
            "Second": second,
            "Design": "paired" if one.paired else "unpaired",
            "Subjects": one.n[0] if one.paired else sum(one.n),
            f"First less second ({level_name(level)} interval)": Estimate(one.difference, *one.interval),
            "p": one.p_value,
        }
        for (first, second), one in comparisons.items()
    ]
    note = "The p-values are not adjusted for making several comparisons." if len(rows) > 1 else ""
    return Table.of("Differences in area, by DeLong's method", rows, note)


def strata(curve: RocAnalysis) -> Table:
    rows: list[Row] = [
        {
            "Stratum": one.label,
            "Disease-free": one.disease_free,
            "Diseased": one.diseased,
            "Likelihood ratio": Estimate(one.likelihood_ratio, *one.likelihood_ratio_interval),
            "Post-test probability": Estimate(
                one.post_test_probability, *one.post_test_probability_interval, percent=True
            ),
        }
        for one in curve.likelihood_ratios()
    ]
    marker = curve.marker
    note = ""
    if marker.ratings is None and curve.strata_cuts is None:
        note = (
            f"Up to {DEFAULT_STRATA} strata of like size, with both groups weighted equally; "
            "--strata gives your own."
        )
    return Table.of(f"Stratum-specific likelihood ratios of {curve.name}", rows, note)


def candidates(curve: RocAnalysis) -> tuple[Table, Table]:
    """The accuracy of each candidate 2 x 2 table, and its value."""
    rules = [who_is_positive(curve.marker, cut) for cut in curve.shown_cuts.values.tolist()]
    columns = curve.columns_at(curve.shown_cuts)

    def table(title: str, headings: Mapping[str, str], note: str) -> Table:
        rows = list(zip(rules, *(columns[name].tolist() for name in headings), strict=True))
        return Table(title, ["Positive if", *headings.values()], rows, note)

    thinned = "These are corners of the convex hull; --all-cuts, or candidates() in Python, lists every cut."
    cells = _CELLS if curve.marker.n is not None else {}
    return (
        table(
            f"Candidate tables of {curve.name}",
            cells | _RATES | _RATIOS,
            "" if curve.shows_every_cut else thinned,
        ),
        table(
            f"Four expressions of value for {curve.name}",
            _VALUES,
            "They differ by constants, and omit any harm of testing.",
        ),
    )


def slopes(curve: RocAnalysis) -> Table:
    shown, marker = set(curve.shown_corners.values.tolist()), curve.marker
    rows = [(who_is_positive(marker, cut), *ends) for cut, ends in curve.slope_ranges.items() if cut in shown]
    note = "The optimal operating slope is r (1 - p) / p at pre-test probability p."
    if len(rows) < len(curve.slope_ranges):
        note += f" {len(rows)} of the hull's {len(curve.slope_ranges)} corners are shown."
    return Table(
        f"Where each cut of {curve.name} is best", ["Positive if", "From slope", "To slope"], rows, note
    )


def cut_map(curve: RocAnalysis) -> Table:
    rows: list[list[Cell]] = [
        [chance, *rules] for chance, rules in zip(MAP_PREVALENCES, curve.best_cut_map(), strict=True)
    ]
    columns = ["Pre-test probability", *(f"r = {r:g}" for r in MAP_RATIOS)]
    return Table(f"Best cut of {curve.name} for each patient", columns, rows)
