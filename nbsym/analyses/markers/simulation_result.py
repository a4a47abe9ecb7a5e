"""The result of `simulate`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nbsym import __version__
from nbsym.analyses.inputs.context import Context
from nbsym.analyses.result import Result
from nbsym.estimation.delta import LEVEL, Z
from nbsym.report.figures.forest import plot_forest
from nbsym.report.json import strict
from nbsym.report.summary import Chart, Summary, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FACTORS = ("scenario", "sizes", "prevalence", "method", "criterion")
_MEASURES = {"bias": "Bias", "rmse": "RMSE", "coverage": "Coverage"}
Row = Mapping[str, Any]


@dataclass(frozen=True, repr=False)
class Simulation(Result):
    """`.rows` has one dict for each design, quantity and estimator."""

    rows: Sequence[Row]
    n_studies: int
    n_resamples: int
    seed: int
    prevalence_given: bool
    context: Context  # of the first design
    rerun: Mapping[str, str]

    @property
    def inputs(self) -> tuple[Path, ...]:
        return self.context.inputs

    def to_dict(self) -> dict[str, Any]:
        return strict({name: getattr(self, name) for name in ("n_studies", "n_resamples", "seed", "rows")})

    def _factors(self, *, varying: bool) -> list[str]:
        return [name for name in _FACTORS if (len({str(row[name]) for row in self.rows}) > 1) == varying]

    def _leading(self) -> list[Row]:
        """The rows of the first quantity."""
        return [row for row in self.rows if row["quantity"] == self.rows[0]["quantity"]]

    def summary(self) -> Summary:
        quantity = self.rows[0]["quantity"]
        fixed = [
            f"{name} {_shown(self.rows[0][name])}"
            for name in self._factors(varying=False)
            if self.rows[0][name]
        ]
        ratios = ", ".join(dict.fromkeys(f"{row['r']:.4g}" for row in self.rows))
        choices = [
            f"{self.n_studies:,} studies for each design, {self.n_resamples:,} resamples in each, seed {self.seed}.",
            f"r = {ratios}, {'as given' if self.context.r_given else 'the prior odds'}. Stage 0 is disease-free.",
            *([f"In every design: {'; '.join(fixed)}."] if fixed else []),
            *([] if self.prevalence_given else ["Prevalence: in proportion to the stage sizes."]),
        ]
        short = min(row["studies"] for row in self.rows)
        notes = []
        if short < self.n_studies:
            notes.append(
                "Bias and RMSE leave out studies with an infinite or undefined value; some rows rest on only "
                f"{short:,}. JSON and the exported table `all` give each row's count."
            )
        error_bars = "with 95% Monte Carlo intervals."
        charts = {
            "bias": Chart(f"Bias of {quantity}, {error_bars}", partial(self._plot, "bias", 0)),
            "coverage": Chart(
                f"Coverage for {quantity}, {error_bars}", partial(self._plot, "coverage", LEVEL)
            ),
        }
        methods = (
            f"Each design was simulated {self.n_studies:,} times (seed {self.seed}) with nbsym {__version__}. "
            "Estimates and 95% intervals were compared with the exact value, under the generating distributions, "
            "at the cut-points that the simulated study chose; cut-points were compared with the population's "
            "optimal ones."
        )
        return Summary(
            "Simulation study",
            finding=self._finding(),
            tables=self._tables(),
            choices=choices,
            notes=notes,
            charts=charts,
            methods=methods,
            rerun=self.rerun,
        )

    def _finding(self) -> list[str]:
        def span(measure: str, estimator: str, form: str) -> str:
            values = [row[measure] for row in self._leading() if row["estimator"] == estimator]
            return " to ".join(dict.fromkeys(format(end, form) for end in (min(values), max(values))))

        validated = (
            f" and the validated value by {span('bias', 'validated', '+.3f')}" if self.n_resamples else ""
        )
        quantity = self.rows[0]["quantity"]
        return [
            f"On average the apparent {quantity} is off by {span('bias', 'apparent', '+.3f')}{validated}. "
            f"Its 95% interval covers the truth in {span('coverage', 'apparent', '.1%')} of studies."
        ]

    def _tables(self) -> dict[str, Table]:
        keys = [*self._factors(varying=True), "quantity", "estimator"]
        measures = [name + suffix for name in _MEASURES for suffix in ("", "_mcse")]
        columns = [*(key.capitalize() for key in keys), "Truth"]
        columns += [title + suffix for title in _MEASURES.values() for suffix in ("", " SE")]
        rows = [
            (*(_shown(row[key]) for key in keys), *(round(row[name], 4) for name in ("truth", *measures)))
            for row in self.rows
        ]
        note = "Truth is the mean exact value at each study's own cuts, or the best cut. SE is the Monte Carlo error."
        everything = [
            [_shown(value) if isinstance(value, list) else value for value in row.values()]
            for row in self.rows
        ]
        return {
            "performance": Table("Performance", columns, rows, note),
            "all": Table("All measures", list(self.rows[0]), everything, printed=0),
        }

    def _plot(self, measure: str, reference: float, ax: "Axes") -> "Axes":
        rows = [row for row in self._leading() if measure == "bias" or row["estimator"] == "apparent"]
        keys = [*self._factors(varying=True), *(["estimator"] if measure == "bias" else [])] or ["method"]
        values = [row[measure] for row in rows]
        low, high = ([row[measure] + sign * Z * row[f"{measure}_mcse"] for row in rows] for sign in (-1, 1))
        high = [min(end, 1) for end in high] if measure == "coverage" else high
        labels = [", ".join(_shown(row[key]) for key in keys) for row in rows]
        xlabel = f"{_MEASURES[measure]}: {rows[0]['quantity']}"
        return plot_forest(labels, values, low, high, xlabel=xlabel, reference=reference, ax=ax)


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return "/".join(str(part) if isinstance(part, int) else f"{part:.3g}" for part in value)
    return str(value)
