"""`nbsym.cutpoints`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from nbsym.analyses.inputs.context import Context, context_for
from nbsym.analyses.inputs.cut_options import rule_for, with_cuts
from nbsym.analyses.inputs.options import Prevalence
from nbsym.analyses.inputs.subjects import obstacles, position, stage_sizes, staged_values
from nbsym.analyses.markers.cut_words import cut_notes, cuts_in_words, matrix_table, rule_choices
from nbsym.analyses.result import Result
from nbsym.errors import InputError
from nbsym.estimation.arrays import Floats, Integers
from nbsym.estimation.assessment import fit_cuts
from nbsym.estimation.grouping import sorted_groups
from nbsym.estimation.rules import Fit, Rule
from nbsym.report.json import strict
from nbsym.report.summary import Summary, Table


@dataclass(frozen=True, repr=False)
class Cutpoints(Result):
    """`.cuts` in stage order, `.direction`, `.tau`, `.counts`, `.tied_cuts`, `.missing` and `.estimates`."""

    fit: Fit
    rule: Rule
    context: Context
    missing: int

    @property
    def inputs(self) -> tuple[Path, ...]:
        return self.context.inputs

    @property
    def cuts(self) -> Floats:
        return self.fit.cuts

    @property
    def direction(self) -> str:
        return self.fit.direction

    @property
    def tau(self) -> Floats:
        return self.fit.tau

    @property
    def counts(self) -> Integers:
        return self.fit.counts

    @property
    def tied_cuts(self) -> list[list[float]]:
        """For each cut, the other values that are just as good."""
        return self.fit.tied_cuts

    @cached_property
    def estimates(self) -> dict[str, float]:
        """Every quantity at these cuts. Chosen from data, they flatter the marker: `evaluate` corrects that."""
        return {name: float(value) for name, value in self.context.setting.quantities(self.tau).items()}

    def to_dict(self) -> dict[str, Any]:
        setting = self.context.setting
        shared = {
            "stages": self.context.stages,
            "prevalence": setting.rho,
            "r": setting.r,
            "missing": self.missing,
        }
        return strict(shared | self.fit.record() | {"estimates": self.estimates})

    def summary(self) -> Summary:
        shown = ["relative_utility", "rnb_rule_in", "rnb_rule_out", "sensitivity", "specificity", "youden"]
        rows = [(name, self.estimates[name]) for name in shown if name in self.estimates]
        left_out = [f"Subjects left out for lack of a value: {self.missing:,}."] if self.missing else []
        return Summary(
            "Cut-points",
            finding=[cuts_in_words("The marker", self.fit)],
            tables={
                "classification": matrix_table("Classification matrix", self.tau, self.context),
                "estimates": Table("Apparent values", ["Quantity", "Value"], rows),
            },
            choices=[*self.context.choices, *rule_choices(self.rule, self.context)],
            notes=[*left_out, *cut_notes("The marker", self.fit, self.context)],
        )


def cutpoints(
    values: Any = None,
    stages: Any = None,
    *,
    order: Any = None,
    missing: Sequence[Any] = (),
    prevalence: Prevalence | None = None,
    r: float | None = None,
    threshold: float | None = None,
    utility: Any = None,
    loss: Any = None,
    harm: float = 0.0,
    method: str | Sequence[Any] = "empirical",
    criterion: str = "utility",
    cuts: Sequence[float] | None = None,
    direction: str = "auto",
    at_cut: str = "milder",
    bandwidth: float | Sequence[float] | None = None,
) -> Cutpoints:
    """The exact best ordered cuts of one marker. The options are those of `evaluate`.

    With frozen scipy.stats distributions as the `method`, no data are needed, but the prevalence is.

    >>> import nbsym
    >>> found = nbsym.cutpoints([1, 2, 4, 3, 5, 6, 8, 9], [0, 0, 0, 1, 1, 1, 2, 2], criterion="youden")
    >>> found.cuts, found.tied_cuts
    (array([2.5, 7. ]), [[4.5], []])
    >>> from scipy.stats import norm
    >>> stages = [norm(0, 1), norm(1, 1), norm(2, 1)]
    >>> nbsym.cutpoints(method=stages, prevalence=[0.8, 0.1, 0.1], criterion="youden").cuts.round(6)
    array([0.5, 1.5])
    """
    staging = None
    if values is not None and stages is not None:
        marker, staging = staged_values(values, stages, order, missing)
        labels, sizes = staging.labels, stage_sizes(staging)
    elif (
        values is None
        and stages is None
        and isinstance(method, list | tuple)
        and order is None
        and not missing
    ):
        labels, sizes = [str(stage) for stage in range(max(len(method), 2))], None
    else:
        raise InputError("Give values and stages, or only a list of scipy.stats distributions as the method.")
    context = context_for(
        labels, sizes, prevalence=prevalence, r=r, threshold=threshold, utility=utility, loss=loss, harm=harm
    )
    rule = rule_for(
        context, method=method, criterion=criterion, direction=direction, at_cut=at_cut, bandwidth=bandwidth
    )
    rule = with_cuts(rule, cuts, context)
    if staging is None or sizes is None:
        return Cutpoints(fit_cuts(None, rule, context.setting.rho), rule, context, 0)
    groups = sorted_groups(marker, staging.codes, len(labels))
    if rule.method != "empirical" or not all(map(len, groups)):
        reasons = obstacles(marker[None], staging.codes, labels, rule, position)
        if reasons:
            raise InputError(f"The marker {reasons[0]}")
    fit = fit_cuts(groups, rule, context.setting.rho)
    return Cutpoints(fit, rule, context, int(sizes.sum() - fit.counts.sum()))
