"""The sources' printed numbers beside their recomputation, and the sources' figures."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from functools import partial

from nbsym.data.arrays import Floats
from nbsym.report.figures.curves import Curve, plot_curves
from nbsym.report.figures.forest import plot_forest
from nbsym.report.figures.roc_space import plot_likelihood_ratios
from nbsym.report.summary import Chart, Estimate, Summary, Table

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
class PrintedValue:
    table: str
    case: str
    quantity: str
    at_r: str  # the quantity that r was set to, if r matters
    printed: str
    computed: float
    verdict: str


@dataclass(frozen=True)
class FigureValues:
    ratios: Floats
    # By quantity and prevalences, then case.
    curves: Mapping[tuple[str, tuple[float, ...]], Mapping[str, Floats]]
    at_own_r: Mapping[str, Mapping[str, float]]  # by quantity, then marker
    published: Mapping[str, Chart]  # of the ADNI matrices' evaluation


def normal_label(means: Sequence[float], sds: Sequence[float]) -> str:
    listed = ["/".join(f"{value:g}" for value in part) for part in (means, sds)]
    return f"mean {listed[0]}, sd {listed[1]}"


def reproduction_summary(
    values: Sequence[PrintedValue], reversals: Sequence[Mapping[str, str]], figures: FigureValues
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
    two_tests = partial(plot_likelihood_ratios, (0.05, 0.75), "Standard test", {"New test": (0.15, 0.90)})
    made = {"3.1": Chart("a new test on a standard one's likelihood-ratio graph.", two_tests)}
    for number, ((name, rho), lines) in enumerate(figures.curves.items(), 1):
        made[f"4.{number}"] = Chart(
            f"relative net benefit for {SIDES[name]} at prevalences {rho}.",
            partial(
                plot_curves,
                figures.ratios,
                [Curve(*line) for line in lines.items()],
                xlabel="Cost-benefit ratio r",
                ylabel=f"Relative net benefit, {SIDES[name]}",
                log_x=True,
                benefit=True,
            ),
        )
    for number, (name, values) in enumerate(figures.at_own_r.items(), 1):
        estimates = [(marker, Estimate(value)) for marker, value in values.items()]
        made[f"5.{number}"] = Chart(
            f"{SIDES[name]}, each marker at its own r_utility. This is not a ranking.",
            partial(plot_forest, estimates, xlabel=f"Relative net benefit, {SIDES[name]}"),
        )
    for number, name in enumerate(("rnb-rule-in", "rnb-rule-out", "likelihood-ratios"), 3):
        made[f"5.{number}"] = figures.published[name]
    return {
        f"figure-{place}": Chart(f"The source's Figure {place}: {chart.caption}", chart.draw)
        for place, chart in made.items()
    }
