"""A result whose names are markup in every format."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nbsym.analyses.result import Result
from nbsym.report.figures.distributions import plot_distributions
from nbsym.report.figures.forest import plot_forest
from nbsym.report.formats.json import strict
from nbsym.report.summary import Basis, Chart, Estimate, Rounded, Summary, Table

NAMES = ["Aβ_42 & <b>50%", "=1+1", r"[1] $\frac$ \input{x}", "_x\x1b[2J<script>alert(1)</script>"]
RANKING = Table(
    f"Ranking of {NAMES[0]}",
    ["Marker", "n", "Cut", "Relative utility", "GPLR"],
    [
        [NAMES[0], 1234567, 1013456.5, Estimate(0.51234, 0.4, 0.6), math.inf],
        [NAMES[1], 12, Rounded(2.3456489, 2.34565), Estimate(-0.02, -0.1, 0.05), math.nan],
        [NAMES[2], np.int64(7), np.float64(1.2345e-7), Estimate(0.3, math.nan, math.nan), None],
        [NAMES[3], 0, -0.0, 0.25, -3.5],
    ],
    note="Intervals are 95% & validated.",
)
WIDE = Table(
    "Every quantity",
    ["Marker", *(f"Relative net benefit {at}" for at in range(8))],
    [["TAU", *(Estimate(at / 7, -0.1234, 1.2345) for at in range(8))]],
)
LONG = Table("Candidates", ["Cut", "Verdict"], [[at, "treat everyone " * (at % 7)] for at in range(60)])


@dataclass(frozen=True, repr=False)
class Example(Result):
    inputs: tuple[Path, ...] = ()

    def to_dict(self):
        return strict({"gplr": np.array([np.inf, -np.inf, np.nan]), "n": np.int64(3)})

    def _summarise(self):
        groups = np.random.default_rng(0).normal([[0], [1], [2]], size=(3, 50))
        return Summary(
            title=f"Net benefit of {NAMES[0]}",
            finding=[f"{NAMES[3]} is the best marker.", "A long sentence is wrapped. " * 9],
            tables={"ranking": RANKING, "../wide": WIDE, "long": LONG},
            choices=["r is the prior odds."],
            notes=["Only 3 subjects are at the last stage."],
            charts={
                "forest": Chart(
                    NAMES[3],
                    lambda ax: plot_forest(
                        [(name, Estimate(len(name))) for name in NAMES], ax, xlabel=NAMES[2]
                    ),
                ),
                "distributions": Chart(
                    "By stage", lambda ax: plot_distributions(groups, NAMES[:3], cuts=[0.5, 1.5], ax=ax)
                ),
            },
            basis=Basis(["rnb_rule_in", "rnb_rule_out", "gplr", "expected_utility", "relative_utility"], 3),
            methods="Cuts maximised net benefit.",
            rerun={"Seed": "0", "Input SHA-256": "ab" * 32},
        )
