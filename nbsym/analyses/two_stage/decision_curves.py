"""`nbsym.decision_curve`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from nbsym.analyses.inputs.context import Context
from nbsym.analyses.inputs.options import Prevalence
from nbsym.analyses.rerun import Origin, options_among
from nbsym.analyses.result import Result
from nbsym.analyses.two_stage.samples import Sample, one_sample
from nbsym.analyses.two_stage.stakes import Stakes
from nbsym.data.arrays import Flags, Floats
from nbsym.data.checks import numbers
from nbsym.data.columns import Place, place_in
from nbsym.data.spelling import quoted
from nbsym.errors import InputError, require_choice
from nbsym.estimation.two_stage.decisions import Decisions, treated_by_risk, treated_by_stratum
from nbsym.estimation.two_stage.markers import Subjects
from nbsym.report.json import strict
from nbsym.report.summary import Cell, Chart, Estimate, Summary, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_THRESHOLDS = 100_000
MOST_RANGES_NAMED = 4
METHODS_SENTENCE = (
    "Decision curves give the net benefit of treating those whose risk is at least each threshold probability, "
    "with pointwise 95% intervals by the delta method."
)
_HEADINGS = {
    "net_benefit": "Net benefit",
    "standardized_rule_in": "Standardised net benefit, rule-in",
    "interventions_avoided": "Interventions avoided per patient",
    "standardized_rule_out": "Standardised net benefit, rule-out",
}


@dataclass(frozen=True, repr=False, eq=False)
class DecisionCurve(Result):
    """Each array has one value for each threshold."""

    sample: Sample
    context: Context
    origin: Origin
    decisions: Decisions

    @property
    def inputs(self) -> tuple[Path, ...]:
        return self.origin.inputs

    @property
    def thresholds(self) -> Floats:
        return self.decisions.thresholds

    @property
    def net_benefit(self) -> Floats:
        """Over treating no one, in true positives per patient, less the harm of testing."""
        return self.decisions.values["net_benefit"]

    @property
    def treat_all(self) -> Floats:
        """The net benefit of treating everyone."""
        return self.decisions.treat_all["net_benefit"]

    @property
    def interventions_avoided(self) -> Floats:
        """The net benefit over treating everyone, in true negatives per patient."""
        return self.decisions.values["interventions_avoided"]

    @property
    def standardized_rule_in(self) -> Floats:
        """The net benefit over the prevalence."""
        return self.decisions.values["standardized_rule_in"]

    @property
    def standardized_rule_out(self) -> Floats:
        """The interventions avoided over the share without disease."""
        return self.decisions.values["standardized_rule_out"]

    @property
    def intervals(self) -> dict[str, Floats]:
        """Pointwise 95% bands (thresholds, 2) by name; a table of rates has none."""
        return self.decisions.bands if self.sample.marker.counted else {}

    def record(self) -> dict[str, Any]:
        found = self.decisions
        return strict(
            {
                "thresholds": self.thresholds,
                **found.values,
                **found.rates,
                "intervals": self.intervals,
                "treat_all": found.treat_all,
                "treat_none": found.treat_none,
            }
        )

    def to_dict(self) -> dict[str, Any]:
        about = {
            "stages": self.sample.stages,
            "prevalence": self.context.setting.rho,
            "harm": self.context.setting.harm,
            "name": self.sample.name,
            "n": self.sample.n,
            "missing": self.sample.missing,
        }
        return strict(about) | self.record()

    def summary(self) -> Summary:
        stages, prevalence, *_ = self.context.choices
        left_out = f"{self.sample.missing:,} subjects have no value of {self.sample.name} and are left out."
        return Summary(
            "Decision curve",
            finding=[self.finding()],
            tables={"decision-curve": self.table()},
            choices=[stages, prevalence, *self.sample.choices, self.choice()],
            notes=[left_out] if self.sample.missing else [],
            charts=decision_charts([self]),
            formulas=("nb_rule_in", "nb_rule_out", "rnb_rule_in", "rnb_rule_out"),
            stages=2,
            methods=METHODS_SENTENCE,
            rerun=self.origin.details(self.context.setting, self.sample.marker.arrays),
        )

    def choice(self) -> str:
        name = self.sample.name
        if isinstance(self.sample.marker, Subjects):
            risk = name if self.sample.marker.higher else f"1 - {name}"
            return f"Decision curve: {risk} is read as a risk, and is positive at or above the threshold."
        return f"Decision curve: the risks of {name} are its post-test probabilities on the hull, which flatters it."

    def finding(self) -> str:
        order = np.argsort(self.thresholds)
        gains = (self.net_benefit - np.maximum(self.treat_all, 0))[order] > 1e-12
        changes = np.flatnonzero(np.diff(gains, prepend=False, append=False))
        runs = np.column_stack([changes[::2], changes[1::2] - 1])  # the first and last threshold of each
        spans = [
            " to ".join(dict.fromkeys(f"{end:g}" for end in run)) for run in self.thresholds[order][runs]
        ]
        where = f"thresholds {', '.join(spans)}" if spans else "none of the thresholds"
        if len(spans) > MOST_RANGES_NAMED:
            where = f"{gains.sum()} of the {len(gains)} thresholds"
        return f"{self.sample.name} beats treating everyone and treating no one at {where}."

    def table(self, chosen: Flags | None = None) -> Table:
        bands = self.intervals.get("net_benefit", np.full((len(self.thresholds), 2), np.nan))
        columns: dict[str, Sequence[Cell]] = {
            "Threshold": self.thresholds.tolist(),
            "Net benefit": list(map(Estimate, self.net_benefit.tolist(), *bands.T.tolist())),
            "Treat all": self.treat_all.tolist(),
            "sNB rule-in": self.standardized_rule_in.tolist(),
            "sNB rule-out": self.standardized_rule_out.tolist(),
            "Avoided": self.interventions_avoided.tolist(),
        }
        rows = [
            row for at, row in enumerate(zip(*columns.values(), strict=True)) if chosen is None or chosen[at]
        ]
        note = "Net benefit is in true positives per patient, over treating no one; sNB is standardised net benefit. "
        note += "Avoided is the net number of interventions avoided per patient."
        if self.context.setting.harm:
            note += f" All allow for a harm of testing of {self.context.setting.harm:.4g} true positives."
        return Table(f"Decision curve of {self.sample.name}", list(columns), rows, note)


def decision_charts(curves: Sequence[DecisionCurve]) -> dict[str, Chart]:
    return {
        quantity.replace("_", "-"): Chart(
            f"{heading}, by threshold probability.", partial(_draw, curves, quantity)
        )
        for quantity, heading in _HEADINGS.items()
    }


def _draw(curves: Sequence[DecisionCurve], quantity: str, ax: "Axes") -> "Axes":
    from nbsym.report.figures.curves import Curve, plot_decision_curves

    first, order = curves[0].decisions, np.argsort(curves[0].thresholds)
    lines = [
        Curve(
            one.sample.name,
            one.decisions.values[quantity][order],
            *(one.intervals[quantity][order].T if one.intervals else ()),
        )
        for one in curves
    ]
    return plot_decision_curves(
        first.thresholds[order],
        lines,
        treat_all=first.treat_all[quantity][order],
        treat_none=first.treat_none[quantity][order],
        ylabel=_HEADINGS[quantity],
        ax=ax,
    )


def holds_risks(sample: Sample) -> bool:
    return sample.rows is None or all(group[0] >= 0 and group[-1] <= 1 for group in sample.marker.arrays)


def _checked_thresholds(thresholds: Any) -> Floats:
    if thresholds is None:
        return np.arange(1, 100) / 100
    given = numbers("thresholds", thresholds).copy()
    if len(given) > MOST_THRESHOLDS:
        raise InputError(f"Give at most {MOST_THRESHOLDS:,} thresholds; got {len(given):,}.")
    outside = given[(given < 0) | (given >= 1)]
    if outside.size:
        reason = (
            "At 1 a false positive would cost infinitely much."
            if outside[0] == 1
            else "Give probabilities, not percent."
        )
        raise InputError(f"Each threshold must be at least 0 and below 1; got {outside[0]:g}. {reason}")
    return given


def decision_curve_of(
    sample: Sample, stakes: Stakes, origin: Origin, thresholds: Any, place: Place
) -> DecisionCurve:
    if sample.rows is not None and not holds_risks(sample):
        values, codes = sample.rows
        row = int(np.argmax(((values < 0) | (values > 1)) & (codes >= 0)))
        raise InputError(
            f"A decision curve needs risks from 0 to 1, but {quoted(sample.name)} is {float(values[row])!r} at "
            f"{place(row)}. Divide percentages by 100, or turn a marker into a risk with a model."
        )
    chances, context, marker = _checked_thresholds(thresholds), stakes.context(sample), sample.marker
    if isinstance(marker, Subjects):
        cuts = treated_by_risk(marker, chances)
    else:
        cuts = treated_by_stratum(marker, chances, context.setting)
    return DecisionCurve(sample, context, origin, Decisions(chances, cuts, context.setting))


def decision_curve(
    risk: Any,
    diseased: Any = None,
    thresholds: Any = None,
    prevalence: Prevalence | None = None,
    *,
    harm: float = 0.0,
    direction: str = "higher",
    order: Any = None,
    split: Any = None,
    missing: Sequence[Any] = (),
    sheet: str | int | None = None,
    name: str | None = None,
) -> DecisionCurve:
    """The net benefit of treating those whose risk is at least each threshold (by default 0.01 to 0.99).

    The result has `.net_benefit`, `.treat_all`, `.interventions_avoided`, `.standardized_rule_in`,
    `.standardized_rule_out` and `.intervals`. Case-control data need the `prevalence`. `harm` is in true
    positives. With the `direction` "lower", `risk` is the probability of being disease-free. `risk` alone may be
    an N x 2 table, whose strata take their post-test probabilities as risks. The rest is as in `roc`.

    >>> import nbsym
    >>> curve = nbsym.decision_curve([0.1, 0.3, 0.2, 0.9], [0, 0, 1, 1], thresholds=[0.2, 0.5])
    >>> curve.net_benefit.tolist(), curve.treat_all.tolist()
    ([0.4375, 0.25], [0.375, 0.0])
    """
    options = options_among(locals(), "risk", "diseased")
    require_choice("direction", direction, ("higher", "lower"))
    if not name and diseased is not None:  # a table has a name of its own
        name = getattr(risk, "name", None) or "risk"
    sample = one_sample(
        risk, diseased, name=name, order=order, split=split, missing=missing, sheet=sheet, direction=direction
    )
    origin = Origin.of("decision_curve", risk, options)
    return decision_curve_of(sample, Stakes(prevalence, harm=harm), origin, thresholds, place_in(risk))
