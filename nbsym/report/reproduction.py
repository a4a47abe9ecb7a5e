"""The sources' printed numbers beside their recomputation, and the sources' figures."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from functools import partial
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from nbsym.report.figures.curves import Curve, plot_curves
from nbsym.report.figures.forest import plot_forest
from nbsym.report.figures.roc_space import plot_likelihood_ratios
from nbsym.report.summary import Chart, Summary, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# How far chapter 5 can be trusted, since its matrices are printed to four decimals.
FOUR_DIGIT_INPUTS = 0.0006
REASONS = {
    "agrees": "agrees to the printed digits",
    "sign-dropped": "the minus sign is missing",
    "reciprocal-of-rounded": "1/r was taken after rounding r to three decimals",
    "truncated": "cut off, not rounded",
    "misprint-or-scan-error": "no rounding explains it",
}
SIDES = {"rnb_rule_in": "rule-in", "rnb_rule_out": "rule-out"}
_COLUMNS = ["Table", "Case", "Quantity", "At r", "Printed", "Computed"]
NEEDS_SUBJECTS = (
    "Tables 5.1-5.6 and 5.12-5.16 need the subject-level ADNI data, which cannot be redistributed. With access, run: "
    "nbsym evaluate adni.csv --stage DX --order CN,MCI,Dementia --marker Hippocampus --marker WholeBrain "
    "--marker ABETA142 --marker PTAU181P --marker TAU --method kernel --criterion youden --prevalence 0.72,0.20,0.08"
)


@dataclass(frozen=True)
class Value:
    table: str
    case: str
    quantity: str
    at_r: str  # the quantity that r was set to, if r matters
    printed: str
    computed: float
    verdict: str


@dataclass(frozen=True)
class FigureValues:
    ratios: ArrayLike
    # By quantity and prevalences, then case.
    curves: Mapping[tuple[str, tuple[float, ...]], Mapping[str, ArrayLike]]
    at_own_r: Mapping[str, Mapping[str, float]]  # by quantity, then marker
    published: Mapping[str, Chart]  # of the ADNI matrices' evaluation


def normal_label(means: Sequence[float], sds: Sequence[float]) -> str:
    listed = ["/".join(f"{value:g}" for value in part) for part in (means, sds)]
    return f"mean {listed[0]}, sd {listed[1]}"


def reproduction_summary(
    values: Sequence[Value], reversals: Sequence[Mapping[str, str]], figures: FigureValues
) -> Summary:
    discrepancies = [value for value in values if value.verdict != "agrees"]
    total, differing = Counter(v.table for v in values), Counter(v.table for v in discrepancies)
    tables = {
        "agreement": Table(
            "Printed values",
            ["Table", "Values", "Differ"],
            [(t, n, differing[t]) for t, n in total.items()],
        )
    }
    for verdict, count in Counter(value.verdict for value in discrepancies).items():
        rows = [astuple(value)[:-1] for value in discrepancies if value.verdict == verdict]
        tables[verdict] = Table(f"Differences where {REASONS[verdict]} ({count})", _COLUMNS, rows)
    tables["reversals"] = Table(
        "Rankings that reverse at one shared r",
        ["Table", "At r", "Printed above", "Better at either marker's r"],
        [list(found.values()) for found in reversals],
        "Tables 5.10 and 5.11 judge each marker at its own r. A ranking needs one r for all.",
    )
    tables["values"] = Table("All values", [*_COLUMNS, "Verdict"], list(map(astuple, values)), printed=0)
    return Summary(
        "Reproduction of Ahmed (2022) and of the lecture on continuously scaled tests",
        finding=[f"{len(values) - len(discrepancies):,} of {len(values):,} printed values agree."],
        tables=tables,
        choices=[
            "Chapter 4 is computed from its normal distributions, at the cuts that maximise Youden's index.",
            f"Chapter 5 is computed from the rounded Table 5.4, and agrees if within {FOUR_DIGIT_INPUTS}.",
            "The lecture is computed from a reconstruction of its table of strata.",
        ],
        notes=[NEEDS_SUBJECTS],
        charts=_charts(figures),
    )


def _charts(figures: FigureValues) -> dict[str, Chart]:
    made = {"3.1": Chart("a new test on a standard one's likelihood-ratio graph.", _two_tests)}
    for number, ((name, rho), curves) in enumerate(figures.curves.items(), 1):
        caption = f"relative net benefit for {SIDES[name]} at prevalences {rho}."
        made[f"4.{number}"] = Chart(caption, partial(_normal_curves, figures.ratios, curves, name))
    for number, (name, values) in enumerate(figures.at_own_r.items(), 1):
        caption = f"{SIDES[name]}, each marker at its own r_utility. This is not a ranking."
        made[f"5.{number}"] = Chart(caption, partial(_at_own_ratio, values, name))
    for number, name in enumerate(("rnb-rule-in", "rnb-rule-out", "likelihood-ratios"), 3):
        made[f"5.{number}"] = figures.published[name]
    return {
        f"figure-{place}": Chart(f"The source's Figure {place}: {chart.caption}", chart.draw)
        for place, chart in made.items()
    }


def _two_tests(ax: "Axes") -> "Axes":
    return plot_likelihood_ratios((0.05, 0.75), "Standard test", others={"New test": (0.15, 0.90)}, ax=ax)


def _normal_curves(ratios: ArrayLike, lines: Mapping[str, ArrayLike], name: str, ax: "Axes") -> "Axes":
    curves = [Curve(*line) for line in lines.items()]
    label = f"Relative net benefit, {SIDES[name]}"
    return plot_curves(
        ratios, curves, xlabel="Cost-benefit ratio r", ylabel=label, log_x=True, benefit=True, ax=ax
    )


def _at_own_ratio(values: Mapping[str, float], name: str, ax: "Axes") -> "Axes":
    return plot_forest(
        list(values), list(values.values()), xlabel=f"Relative net benefit, {SIDES[name]}", ax=ax
    )
