"""`nbsym.reproduce`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, astuple, dataclass
from functools import partial
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from nbsym.analyses.result import Result
from nbsym.analyses.sources.examples import ADNI_PREVALENCE
from nbsym.analyses.sources.reproducing_values import (
    FOUR_DIGIT_INPUTS,
    REASONS,
    NormalCase,
    Value,
    adni,
    chapter_4,
    chapter_5,
    lecture,
    normal_cases,
    quantity_at,
)
from nbsym.report.figures.curves import Curve, plot_curves
from nbsym.report.figures.forest import plot_forest
from nbsym.report.figures.roc_space import plot_likelihood_ratios
from nbsym.report.json import strict
from nbsym.report.summary import Chart, Summary, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SIDES = {"rnb_rule_in": "rule-in", "rnb_rule_out": "rule-out"}
_RANKING_TABLES = ("5.10", "5.11")
_COLUMNS = ["Table", "Case", "Quantity", "At r", "Printed", "Computed"]
NEEDS_SUBJECTS = (
    "Tables 5.1-5.6 and 5.12-5.16 need the subject-level ADNI data, which cannot be redistributed. With access, run: "
    "nbsym evaluate adni.csv --stage DX --order CN,MCI,Dementia --marker Hippocampus --marker WholeBrain "
    "--marker ABETA142 --marker PTAU181P --marker TAU --method kernel --criterion youden --prevalence 0.72,0.20,0.08"
)


@dataclass(frozen=True, repr=False)
class Reproduction(Result):
    """`.values` has every printed number with its recomputation; `.discrepancies` has those that differ."""

    values: Sequence[Value]

    @property
    def discrepancies(self) -> list[Value]:
        return [value for value in self.values if value.verdict != "agrees"]

    def reversals(self) -> Iterator[dict[str, Any]]:
        """Neighbours in a printed ranking that change places when both are judged at either one's r."""
        ranked = (value for value in self.values if value.table in _RANKING_TABLES)
        for (table, name, at_r), column in groupby(
            ranked, lambda value: (value.table, value.quantity, value.at_r)
        ):
            for pair in ((a.case, b.case) for a, b in pairwise(column) if a.printed != b.printed):
                tau = np.stack([adni().markers[marker].tau for marker in pair])
                ratios = quantity_at(tau, ADNI_PREVALENCE, at_r, "")
                above, below = quantity_at(tau, ADNI_PREVALENCE, name, ratios[:, None]).T
                if (above < below).all():
                    yield {
                        "table": table,
                        "at_r": at_r,
                        "printed_above": pair[0],
                        "better_at_either_r": pair[1],
                    }

    def to_dict(self) -> dict[str, Any]:
        return strict(
            {
                "values": [asdict(value) for value in self.values],
                "discrepancies": [
                    asdict(value) | {"reason": REASONS[value.verdict]} for value in self.discrepancies
                ],
                "reversals": list(self.reversals()),
                "not_reproduced": NEEDS_SUBJECTS,
            }
        )

    def summary(self) -> Summary:
        total, differing = Counter(v.table for v in self.values), Counter(v.table for v in self.discrepancies)
        tables = {
            "agreement": Table(
                "Printed values",
                ["Table", "Values", "Differ"],
                [(t, n, differing[t]) for t, n in total.items()],
            )
        }
        for verdict, count in Counter(value.verdict for value in self.discrepancies).items():
            rows = [astuple(value)[:-1] for value in self.discrepancies if value.verdict == verdict]
            tables[verdict] = Table(f"Differences where {REASONS[verdict]} ({count})", _COLUMNS, rows)
        tables["reversals"] = Table(
            "Rankings that reverse at one shared r",
            ["Table", "At r", "Printed above", "Better at either marker's r"],
            [list(found.values()) for found in self.reversals()],
            "Tables 5.10 and 5.11 judge each marker at its own r. A ranking needs one r for all.",
        )
        tables["values"] = Table(
            "All values", [*_COLUMNS, "Verdict"], list(map(astuple, self.values)), printed=0
        )
        return Summary(
            "Reproduction of Ahmed (2022) and of the lecture on continuously scaled tests",
            finding=[
                f"{len(self.values) - len(self.discrepancies):,} of {len(self.values):,} printed values agree."
            ],
            tables=tables,
            choices=[
                "Chapter 4 is computed from its normal distributions, at the cuts that maximise Youden's index.",
                f"Chapter 5 is computed from the rounded Table 5.4, and agrees if within {FOUR_DIGIT_INPUTS}.",
                "The lecture is computed from a reconstruction of its table of strata.",
            ],
            notes=[NEEDS_SUBJECTS],
            charts=_charts(),
        )


def _charts() -> dict[str, Chart]:
    cases, published = normal_cases(), adni().summary().charts
    prevalences = list(dict.fromkeys(case.rho for case in cases))
    charts = {
        "figure-3.1": Chart("Figure 3.1: a new test on a standard one's likelihood-ratio graph.", _two_tests)
    }
    for figure, (name, rho) in enumerate(((name, rho) for name in _SIDES for rho in prevalences), 1):
        caption = f"Figure 4.{figure}: relative net benefit for {_SIDES[name]} at prevalences {rho}."
        charts[f"figure-4.{figure}"] = Chart(
            caption, partial(_normal_curves, [c for c in cases if c.rho == rho], name)
        )
    for figure, name in enumerate(_SIDES, 1):
        caption = (
            f"Figure 5.{figure}: {_SIDES[name]}, each marker at its own r_utility. This is not a ranking."
        )
        charts[f"figure-5.{figure}"] = Chart(caption, partial(_at_own_ratio, name))
    for figure, chart in enumerate(
        (published[key] for key in ("rnb-rule-in", "rnb-rule-out", "likelihood-ratios")), 3
    ):
        charts[f"figure-5.{figure}"] = Chart(f"Figure 5.{figure}: {chart.caption}", chart.draw)
    return charts


def _two_tests(ax: "Axes") -> "Axes":
    return plot_likelihood_ratios((0.05, 0.75), "Standard test", others={"New test": (0.15, 0.90)}, ax=ax)


def _normal_curves(cases: Sequence[NormalCase], name: str, ax: "Axes") -> "Axes":
    ratios = np.geomspace(0.01, 3, 121)
    curves = [Curve(case.label, quantity_at(case.optimum()[1], case.rho, name, ratios)) for case in cases]
    label = f"Relative net benefit, {_SIDES[name]}"
    return plot_curves(
        ratios, curves, xlabel="Cost-benefit ratio r", ylabel=label, log_x=True, benefit=True, ax=ax
    )


def _at_own_ratio(name: str, ax: "Axes") -> "Axes":
    markers = adni().markers
    values = quantity_at(
        np.stack([marker.tau for marker in markers.values()]), ADNI_PREVALENCE, name, "r_utility"
    )
    return plot_forest(list(markers), values, xlabel=f"Relative net benefit, {_SIDES[name]}", ax=ax)


def reproduce() -> Reproduction:
    """Recompute Tables 4.2-4.8 and 5.7-5.11 of Ahmed (2022) and the lecture's example, and redraw the figures.

    >>> import nbsym
    >>> sorted({value.verdict for value in nbsym.reproduce().values if value.table == "5.7"})
    ['agrees', 'sign-dropped']
    """
    return Reproduction([*chapter_4(), *chapter_5(), *lecture()])
