"""`nbsym.sample_size`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from nbsym.analyses.inputs.options import Prevalence, stage_prevalences
from nbsym.analyses.inputs.settings import SettingOptions
from nbsym.analyses.rerun import Origin, WithOrigin, options_among
from nbsym.analyses.result import Result
from nbsym.analyses.two_stage.pilots import Pilot, areas_of, correlations_of
from nbsym.data.checks import number, numbers, numbers_within
from nbsym.errors import InputError, require_choice
from nbsym.inference.sample_size import GROUPS, VARIANCES, AreaAim, AssumedTest, GainAim, Sizes
from nbsym.report.formats.json import strict
from nbsym.report.summary import Summary
from nbsym.report.two_stage.sample_size import Wording, size_summary, wording_of

PLANNED_QUANTITIES = ("auc", "rnb_rule_in", "rnb_rule_out")
DEFAULT_POWER = 0.8
_SMALLEST = 1e-6  # for a difference, a half-width or a probability; sizes would be absurd beyond it


@dataclass(frozen=True, repr=False)
class SampleSize(Wording, Sizes, WithOrigin, Result):
    origin: Origin

    def to_dict(self) -> dict[str, Any]:
        return strict({part.name: getattr(self, part.name) for part in fields(self) if part.name != "origin"})

    def _summarise(self) -> Summary:
        return size_summary(self, self, self.origin.details())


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
    split: Any = None,
    **reading: Any,
) -> SampleSize:
    """The subjects that a study needs: `.cases`, `.controls`, `.case_control_total` and `.consecutive_total`.

    One `auc` is tested against `null` (0.5) with the given `power` (0.8). Two are compared, in the same subjects if
    their `correlation` is given: one value, or that among controls and that among cases. With `half_width` the aim
    is an interval that wide on each side instead, for an area or for the `quantity` rnb_rule_in or rnb_rule_out.
    RNB needs a `sensitivity` and a `specificity`, or a `pilot`. `ratio` is the number of controls for each case.
    The `variance` of an area is "obuchowski", which is generous, or "continuous", which leaves no margin.

    A `pilot` is a table of results by stages or, with `stage` and `markers`, a table of subjects, read as
    `Cohort` reads it. It supplies the
    areas and their correlations or, given a `half_width`, the classification matrix for any number of stages.

    >>> import nbsym
    >>> plan = nbsym.sample_size(auc=0.73, power=0.95, ratio=1.7, prevalence=0.1)
    >>> round(plan.unrounded_cases, 2), plan.cases, plan.controls, plan.consecutive_total
    (29.67, 30, 51, 300)
    """
    options = options_among(locals(), "pilot", "reading")
    has_rates = sensitivity is not None or specificity is not None
    if [pilot is not None, auc is not None, has_rates].count(True) != 1:
        raise InputError("Plan from one of these: auc, sensitivity with specificity, or pilot data.")
    if quantity is None:
        quantity = "rnb_rule_in" if has_rates or (auc is None and half_width is not None) else "auc"
    require_choice("quantity", quantity, PLANNED_QUANTITIES)
    if pilot is None:
        _refuse("without pilot data", options | reading, "stage", "markers", "direction", "split", *reading)
    data = None if pilot is None else Pilot(pilot, stage, markers, direction, split, reading)
    shared = {
        "alpha": number("alpha", alpha, 1e-12, 0.5),
        "ratio": number("ratio", ratio, _SMALLEST, 1 / _SMALLEST),
        "half_width": None if half_width is None else _probability("half_width", half_width),
    }
    aim = (
        _area_aim(options, data, shared) if quantity == "auc" else _gain_aim(quantity, options, data, shared)
    )
    origin = Origin.of("sample_size", pilot, options | reading)
    return SampleSize(**vars(aim.sizes()), **vars(wording_of(aim, piloted=data is not None)), origin=origin)


def _area_aim(options: Mapping[str, Any], pilot: Pilot | None, shared: Mapping[str, Any]) -> AreaAim:
    _refuse("to an area", options, "sensitivity", "specificity", "r", "threshold")
    auc, correlation, prevalence = options["auc"], options["correlation"], options["prevalence"]
    markers = pilot.in_two_groups() if pilot else ()
    if markers:
        auc, sizes = areas_of(markers), markers[0].stage_sizes
        correlation = correlations_of(markers) if correlation is None else correlation
        if prevalence is None and sizes is not None:
            prevalence = sizes[1] / sizes.sum()
    areas = [_probability("auc", area) for area in numbers("auc", auc).tolist()]
    if len(areas) > 2:
        raise InputError(f"auc needs one area, or two to compare; got {len(areas)}.")
    if len(areas) == 1:
        _refuse("to one area", options, "correlation")
    else:
        _refuse("to two areas, which are compared with each other", options, "null")
    null, power = _probability("null", 0.5 if options["null"] is None else options["null"]), options["power"]
    if shared["half_width"] is not None:
        _refuse("to the width of an interval", options, "power", "null")
    elif abs(areas[0] - [*areas, null][1]) < _SMALLEST:
        raise InputError(
            f"Both areas are {areas[0]:g}, so no sample could tell them apart. Give different ones."
        )
    require_choice("variance", options["variance"] or VARIANCES[0], VARIANCES)
    return AreaAim(
        areas=areas,
        null=null,
        correlations=None if correlation is None else _correlations(correlation),
        variance=options["variance"],
        power=number("power", DEFAULT_POWER if power is None else power, 0.5, 1 - _SMALLEST),
        prevalence=None
        if prevalence is None
        else _probability("prevalence", stage_prevalences(prevalence, GROUPS)[1]),
        prevalence_given=options["prevalence"] is not None,
        pilot_markers=markers,
        **shared,
    )


def _gain_aim(
    quantity: str, options: Mapping[str, Any], pilot: Pilot | None, shared: Mapping[str, Any]
) -> GainAim:
    _refuse("to the precision of RNB", options, "auc", "null", "correlation", "variance", "power")
    if shared["half_width"] is None:
        raise InputError("Give the half_width that the interval of RNB should have, such as 0.1.")
    valuing = SettingOptions(options["prevalence"], options["r"], options["threshold"])
    if pilot:
        return GainAim(quantity, pilot.test(valuing), **shared)
    found, cleared = (number(name, options[name], 0, 1) for name in ("sensitivity", "specificity"))
    tau = np.array([[cleared, 1 - found], [1 - cleared, found]])
    return GainAim(quantity, AssumedTest(tau, valuing.for_stages(["disease-free", "diseased"])), **shared)


def _refuse(reason: str, options: Mapping[str, Any], *names: str) -> None:
    for name in names:
        if options[name] is not None and np.size(options[name]):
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
