"""The tables of a two-stage analysis."""

from collections.abc import Mapping, Sequence

from nbsym.analyses.two_stage.findings import CurveFindings
from nbsym.analyses.two_stage.roc_curves import DEFAULT_STRATA, MAP_PREVALENCES, MAP_RATIOS
from nbsym.estimation.two_stage.areas import AreaDifference
from nbsym.estimation.two_stage.binormal import Binormal
from nbsym.estimation.two_stage.markers import Subjects
from nbsym.report.summary import Cell, Estimate, Table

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


def best_cuts_table(found: Sequence[CurveFindings]) -> Table:
    rows = [
        (
            one.curve.name,
            _CRITERIA[name],
            point.rule,
            point.sensitivity,
            point.specificity,
            point.net_benefit,
            one.loss(point),
        )
        for one in found
        for name, point in one.points.items()
    ]
    return Table(
        "Best cut, beside two that ignore prevalence and r",
        ["Marker", "Chosen by", "Positive if", "Sens", "Spec", "Net benefit", "Lost"],
        rows,
        f"Net benefit is over the better of treating everyone and no one, in {found[0].curve.stakes.units}.",
    )


def areas_table(found: Sequence[CurveFindings]) -> Table:
    rows: list[Sequence[Cell]] = []
    for one in found:
        curve, marker = one.curve, one.curve.sample.marker
        sizes = [round(size) if marker.counted else None for size in marker.sizes.tolist()]
        area = Estimate(curve.auc, *curve.auc_interval)
        rows.append((curve.name, "trapezoidal", *sizes, curve.sample.missing, area))
        if isinstance(fit := one.binormal, Binormal):
            rows.append(
                (curve.name, "binormal", *sizes, curve.sample.missing, Estimate(fit.auc, *fit.interval))
            )
    columns = ["Marker", "Method", "Disease-free", "Diseased", "Missing", "Area (95% interval)"]
    return Table("Area under the curve", columns, rows)


def comparisons_table(comparisons: Comparisons) -> Table:
    rows = [
        (
            *names,
            "paired" if one.paired else "unpaired",
            one.n[0] if one.paired else sum(one.n),
            Estimate(one.difference, *one.interval),
            one.p_value,
        )
        for names, one in comparisons.items()
    ]
    return Table(
        "Differences in area, by DeLong's method",
        ["First", "Second", "Design", "Subjects", "First less second (95% interval)", "p"],
        rows,
        "The p-values are not adjusted for making several comparisons." if len(rows) > 1 else "",
    )


def strata_table(one: CurveFindings) -> Table:
    rows = [
        (
            stratum.label,
            stratum.disease_free,
            stratum.diseased,
            Estimate(stratum.likelihood_ratio, *stratum.likelihood_ratio_interval),
            Estimate(stratum.post_test_probability, *stratum.post_test_probability_interval),
        )
        for stratum in one.curve.likelihood_ratios()
    ]
    marker = one.curve.sample.marker
    note = ""
    if isinstance(marker, Subjects) and marker.ratings is None and one.curve.strata_cuts is None:
        note = (
            f"Up to {DEFAULT_STRATA} strata of like size, with both groups weighted equally; "
            "--strata gives your own."
        )
    return Table(
        f"Stratum-specific likelihood ratios of {one.curve.name}",
        ["Stratum", "Disease-free", "Diseased", "Likelihood ratio", "Post-test probability"],
        rows,
        note,
    )


def candidate_tables(one: CurveFindings) -> tuple[Table, Table]:
    """The accuracy of each candidate 2 x 2 table, and its value."""
    curve = one.curve
    rules = list(map(curve.sample.marker.rule, one.candidates.values.tolist()))
    columns = curve.columns_at(one.candidates)

    def table(title: str, headings: Mapping[str, str], note: str) -> Table:
        rows = list(zip(rules, *(columns[name].tolist() for name in headings), strict=True))
        return Table(title, ["Positive if", *headings.values()], rows, note)

    thinned = "These are corners of the convex hull; --all-cuts, or candidates() in Python, lists every cut."
    cells = _CELLS if curve.sample.marker.counted else {}
    return (
        table(
            f"Candidate tables of {curve.name}",
            cells | _RATES | _RATIOS,
            "" if one.shows_every_cut else thinned,
        ),
        table(
            f"Four expressions of value for {curve.name}",
            _VALUES,
            "They differ by constants, and omit any harm of testing.",
        ),
    )


def slopes_table(one: CurveFindings) -> Table:
    shown, marker = set(one.corners.values.tolist()), one.curve.sample.marker
    rows = [(marker.rule(cut), *ends) for cut, ends in one.slope_ranges.items() if cut in shown]
    note = "The optimal operating slope is r (1 - p) / p at pre-test probability p."
    if len(rows) < len(one.slope_ranges):
        note += f" {len(rows)} of the hull's {len(one.slope_ranges)} corners are shown."
    return Table(
        f"Where each cut of {one.curve.name} is best", ["Positive if", "From slope", "To slope"], rows, note
    )


def map_table(one: CurveFindings) -> Table:
    rows: list[list[Cell]] = [
        [chance, *rules] for chance, rules in zip(MAP_PREVALENCES, one.curve.best_cut_map(), strict=True)
    ]
    columns = ["Pre-test probability", *(f"r = {r:g}" for r in MAP_RATIOS)]
    return Table(f"Best cut of {one.curve.name} for each patient", columns, rows)
