"""`nbsym.sample_size`."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from nbsym.analyses.inputs.options import Prevalence, stage_prevalences
from nbsym.analyses.rerun import Origin, options_among
from nbsym.analyses.result import Result
from nbsym.analyses.two_stage.pilots import STAGES, Pilot, PilotTable, table_of_rates
from nbsym.data.checks import number, numbers, numbers_within
from nbsym.errors import InputError, require_choice
from nbsym.estimation.two_stage import planning
from nbsym.estimation.two_stage.planning import AreaVariances, rounded_up
from nbsym.report.json import strict
from nbsym.report.summary import Cell, Summary, Table

QUANTITIES = {"auc": "the area", "rnb_rule_in": "RNB for rule-in", "rnb_rule_out": "RNB for rule-out"}
VARIANCES = {
    "obuchowski": "Variances are Obuchowski's, from a binormal model with a margin for ratings and unequal spreads.",
    "continuous": "Variances are those of the trapezoidal area for binormal markers with equal spreads and no ties.",
}
DEFAULT_POWER = 0.8
FEW_SUBJECTS = 30
_SMALLEST = 1e-6  # for a difference, a half-width or a probability; sizes would be absurd beyond it


@dataclass(frozen=True, repr=False)
class SampleSize(Result):
    """Sizes are for each sample; two unpaired tests need two. The totals cover both."""

    aim: str
    cases: int
    controls: int
    unrounded_cases: float
    per_stage: dict[str, int]
    samples: int
    case_control_total: int
    consecutive_total: int | None  # needs a prevalence
    method: str
    choices: Sequence[str] = ()
    notes: Sequence[str] = ()
    origin: Origin | None = None

    @property
    def inputs(self) -> tuple[Path, ...]:
        return self.origin.inputs if self.origin else ()

    def to_dict(self) -> dict[str, Any]:
        return strict(
            {field.name: getattr(self, field.name) for field in fields(self) if field.name != "origin"}
        )

    def summary(self) -> Summary:
        each = " for each test" if self.samples > 1 else ""
        finding = [
            f"To {self.aim}, a case-control study needs {self.cases:,} cases and {self.controls:,} controls{each}: "
            f"{self.case_control_total:,} in all."
        ]
        rows: list[tuple[str, Cell]] = [(f"{stage}{each}", size) for stage, size in self.per_stage.items()]
        rows.append(("Case-control total", self.case_control_total))
        if self.consecutive_total is None:
            finding.append("Give the prevalence for the number of consecutive patients.")
        else:
            finding.append(f"A study of consecutive patients needs {self.consecutive_total:,}.")
            rows.append(("Consecutive total", self.consecutive_total))
        notes = list(self.notes)
        if min(self.cases, self.controls) < FEW_SUBJECTS:
            notes.append(
                f"With under {FEW_SUBJECTS} in a group, this large-sample formula is only a rough guide."
            )
        return Summary(
            "Sample size",
            finding=finding,
            tables={"sample-size": Table("Subjects needed", ["Group", "Subjects"], rows)},
            choices=self.choices,
            notes=notes,
            methods=" ".join([finding[0], self.method]),
            rerun=self.origin.details() if self.origin else {},
        )


def _refuse(reason: str, **options: Any) -> None:
    for name, value in options.items():
        if value is not None:
            raise InputError(f"{name} does not apply {reason}; leave it out.")


def _probability(name: str, value: Any) -> float:
    return number(name, value, _SMALLEST, 1 - _SMALLEST)


def _correlations(correlation: Any) -> tuple[float, float]:
    given = numbers_within("correlation", correlation, -1, 1, strict=True)
    if len(given) > 2:
        raise InputError(
            f"correlation needs one value, or one for the controls and one for the cases; got {given}."
        )
    return given[0], given[-1]


def _for_areas(
    auc: Any,
    correlation: Any,
    null: Any,
    power: Any,
    half_width: Any,
    alpha: float,
    variances: AreaVariances,
    prevalence: Any,
) -> SampleSize:
    areas = [_probability("auc", area) for area in numbers("auc", auc).tolist()]
    if len(areas) > 2:
        raise InputError(f"auc needs one area, or two to compare; got {len(areas)}.")
    method = VARIANCES["continuous" if variances.continuous else "obuchowski"]
    if len(areas) == 1:
        _refuse("to one area", correlation=correlation)
        reference = _probability("null", 0.5 if null is None else null)
        null_variance, variance = map(variances.of_area, (reference, areas[0]))
        subject, contrast = f"an area of {areas[0]:.4g}", f"an area of {areas[0]:.4g} from {reference:.4g}"
    else:
        _refuse("to two areas, which are compared with each other", null=null)
        reference, middle = areas[1], sum(areas) / 2
        within = (0.0, 0.0) if correlation is None else _correlations(correlation)
        null_variance, variance = (
            variances.of_difference(pair, within) for pair in ((middle, middle), (areas[0], areas[1]))
        )
        design = "in separate samples" if correlation is None else "in the same subjects"
        subject = f"the difference between areas of {areas[0]:.4g} and {areas[1]:.4g} {design}"
        contrast = f"an area of {areas[0]:.4g} from one of {areas[1]:.4g} {design}"
        if correlation is not None:
            method += (
                f" The tests are correlated {within[0]:.3g} among controls and {within[1]:.3g} among cases."
            )
    if half_width is not None:
        _refuse("to the width of an interval", power=power, null=null)
        cases = planning.for_precision(variance, half_width, alpha)
        aim = _precision_aim(subject, half_width, alpha)
    else:
        if abs(areas[0] - reference) < _SMALLEST:
            raise InputError(
                f"Both areas are {reference:g}, so no sample could tell them apart. Give different ones."
            )
        power = number("power", DEFAULT_POWER if power is None else power, 0.5, 1 - _SMALLEST)
        cases = planning.for_power(null_variance, variance, areas[0] - reference, alpha, power)
        aim = f"tell {contrast}, with power {power:g} at a two-sided level of {alpha:g}"
    samples = 2 if len(areas) == 2 and correlation is None else 1
    sizes = [rounded_up(cases * variances.ratio), rounded_up(cases)]
    consecutive = None
    if prevalence is not None:
        share = _probability("prevalence", stage_prevalences(prevalence, STAGES)[1])
        consecutive = samples * planning.consecutive_total(sizes[1], sizes[0], share)
    per_stage = dict(zip(STAGES, sizes, strict=True))
    return SampleSize(
        aim,
        cases=sizes[1],
        controls=sizes[0],
        unrounded_cases=cases,
        per_stage=per_stage,
        samples=samples,
        case_control_total=samples * sum(sizes),
        consecutive_total=consecutive,
        method=method,
    )


def _precision_aim(subject: str, half_width: float, alpha: float) -> str:
    return f"estimate {subject} to within {half_width:g}, with {100 * (1 - alpha):g}% confidence"


def _for_net_benefit(
    table: PilotTable, quantity: str, half_width: float, alpha: float, ratio: float
) -> SampleSize:
    setting, tau = table.context.setting, table.tau
    cases_by_stage = np.concatenate([[ratio], setting.rho[1:] / setting.rho[1:].sum()])
    case_control = planning.variance_of_quantity(quantity, tau, setting, cases_by_stage, consecutive=False)
    consecutive = planning.variance_of_quantity(quantity, tau, setting, setting.rho, consecutive=True)
    cases = planning.for_precision(case_control, half_width, alpha)
    patients = planning.for_precision(consecutive, half_width, alpha)
    if not cases > 1e-9:
        raise InputError(
            "The assumed test gives every subject of a stage the same result, so its net benefit has no variance "
            "to plan by. Assume a sensitivity and a specificity between 0 and 1, or a setting in which testing pays."
        )
    sizes = [rounded_up(cases * share) for share in cases_by_stage.tolist()]
    value = float(setting.quantities(tau, [quantity])[quantity])
    aim = _precision_aim(f"an {QUANTITIES[quantity]} of {value:.4g}", half_width, alpha)
    method = (
        "The variance is by the delta method, for cuts fixed in advance. A case-control study takes the prevalence "
        "as known and draws its cases in proportion to the prevalence of each stage; a consecutive one estimates it."
    )
    per_stage = {f"Stage {stage}": size for stage, size in zip(table.context.stages, sizes, strict=True)}
    return SampleSize(
        aim,
        cases=sum(sizes[1:]),
        controls=sizes[0],
        unrounded_cases=cases,
        per_stage=per_stage,
        samples=1,
        case_control_total=sum(sizes),
        consecutive_total=rounded_up(patients),
        method=method,
    )


def sample_size(
    pilot: Any = None,
    *,
    auc: float | Sequence[float] | None = None,
    null: float | None = None,
    correlation: float | Sequence[float] | None = None,
    variance: str | None = None,
    sensitivity: float | None = None,
    specificity: float | None = None,
    quantity: str | None = None,
    half_width: float | None = None,
    power: float | None = None,
    alpha: float = 0.05,
    ratio: float = 1.0,
    prevalence: Prevalence | None = None,
    r: float | None = None,
    threshold: float | None = None,
    stage: str | None = None,
    markers: str | Sequence[str] | None = None,
    direction: str | None = None,
    order: Any = None,
    split: Any = None,
    missing: Sequence[Any] = (),
    sheet: str | int | None = None,
) -> SampleSize:
    """The subjects that a study needs: `.cases`, `.controls`, `.case_control_total` and `.consecutive_total`.

    One `auc` is tested against `null` (0.5) with the given `power` (0.8). Two are compared, in the same subjects if
    their `correlation` is given: one value, or that among controls and that among cases. With `half_width` the aim
    is an interval that wide on each side instead, for an area or for the `quantity` rnb_rule_in or rnb_rule_out.
    RNB needs a `sensitivity` and a `specificity`, or a `pilot`. `ratio` is the number of controls for each case.
    The `variance` of an area is "obuchowski", which is generous, or "continuous", which leaves no margin.

    A `pilot` is a table of results by stages or, with `stage` and `markers`, a table of subjects. It supplies the
    areas and their correlations or, given a `half_width`, the classification matrix for any number of stages.

    >>> import nbsym
    >>> plan = nbsym.sample_size(auc=0.73, power=0.95, ratio=1.7, prevalence=0.1)
    >>> round(plan.unrounded_cases, 2), plan.cases, plan.controls, plan.consecutive_total
    (29.67, 30, 51, 300)
    """
    options = options_among(locals(), "pilot")
    alpha, ratio = number("alpha", alpha, 1e-12, 0.5), number("ratio", ratio, _SMALLEST, 1 / _SMALLEST)
    half_width = None if half_width is None else _probability("half_width", half_width)
    has_rates = sensitivity is not None or specificity is not None
    if [pilot is not None, auc is not None, has_rates].count(True) != 1:
        raise InputError("Plan from one of these: auc, sensitivity with specificity, or pilot data.")
    if quantity is None:
        quantity = "rnb_rule_in" if has_rates or (auc is None and half_width is not None) else "auc"
    require_choice("quantity", quantity, QUANTITIES)
    reading = {"stage": stage, "markers": markers, "order": order, "split": split, "sheet": sheet}
    data = (
        None if pilot is None else Pilot(pilot, missing=missing, direction=direction or "higher", **reading)
    )
    if data is None:
        _refuse("without pilot data", direction=direction, missing=missing or None, **reading)
    choices, notes = [f"{ratio:g} control{'' if ratio == 1 else 's'} for each case."], []
    if quantity == "auc":
        _refuse("to an area", sensitivity=sensitivity, specificity=specificity, r=r, threshold=threshold)
        if data is not None:
            areas = data.areas()
            auc = areas.areas
            if correlation is None:
                correlation = areas.correlations
            if prevalence is None and areas.prevalence is not None:
                prevalence = areas.prevalence
                choices.append(f"Prevalence: {prevalence:.4g}, taken from the pilot data.")
            choices += areas.choices
        require_choice("variance", variance or "obuchowski", VARIANCES)
        variances = AreaVariances(ratio, variance == "continuous")
        plan = _for_areas(auc, correlation, null, power, half_width, alpha, variances, prevalence)
        if variance is None and correlation is not None:
            notes.append(
                "For well-correlated continuous markers this is generous; the variance continuous has no margin."
            )
    else:
        _refuse(
            "to the precision of RNB",
            auc=auc,
            null=null,
            correlation=correlation,
            variance=variance,
            power=power,
        )
        if half_width is None:
            raise InputError("Give the half_width that the interval of RNB should have, such as 0.1.")
        stakes: dict[str, Any] = {"prevalence": prevalence, "r": r, "threshold": threshold}
        table = data.table(**stakes) if data else table_of_rates(sensitivity, specificity, **stakes)
        plan = _for_net_benefit(table, quantity, half_width, alpha, ratio)
        choices += [*table.context.choices, *table.choices]
    if data is not None:
        notes.append("A pilot's estimates are uncertain; try less favourable values too.")
    return replace(
        plan, choices=[*choices, plan.method], notes=notes, origin=Origin.of("sample_size", pilot, options)
    )
