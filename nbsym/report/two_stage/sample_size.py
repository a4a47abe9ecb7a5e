"""A sample size in words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from nbsym.inference.sample_size import AreaAim, GainAim, Sizes
from nbsym.report.summary import Cell, Summary, Table
from nbsym.report.two_stage.cuts import who_is_positive
from nbsym.report.wording.numbers import level_name
from nbsym.report.wording.setting import setting_choices

_LARGE_SAMPLE = 30
_GAINS = {"rnb_rule_in": "RNB for rule-in", "rnb_rule_out": "RNB for rule-out"}
_VARIANCES = {
    "obuchowski": "Variances are Obuchowski's, from a binormal model with a margin for ratings and unequal spreads.",
    "continuous": "Variances are those of the trapezoidal area for binormal markers with equal spreads and no ties.",
}


@dataclass(frozen=True, repr=False)
class Wording:
    aim: str
    method: str
    choices: Sequence[str]
    notes: Sequence[str]


def wording_of(aim: AreaAim | GainAim, *, piloted: bool) -> Wording:
    own = _for_areas(aim) if isinstance(aim, AreaAim) else _for_gain(aim)
    ratio = f"{aim.ratio:g} control{'' if aim.ratio == 1 else 's'} for each case."
    caution = ["A pilot's estimates are uncertain; try less favourable values too."] if piloted else []
    return Wording(own.aim, own.method, [ratio, *own.choices, own.method], [*own.notes, *caution])


def _precision(subject: str, aim: AreaAim | GainAim) -> str:
    return f"estimate {subject} to within {aim.half_width:g}, with {level_name(1 - aim.alpha)} confidence"


def _for_areas(aim: AreaAim) -> Wording:
    first, second = (f"{area:.4g}" for area in [*aim.areas, aim.null][:2])
    subject, contrast, method = (
        f"an area of {first}",
        f"an area of {first} from {second}",
        _VARIANCES[aim.variance or "obuchowski"],
    )
    if len(aim.areas) == 2:
        design = "in the same subjects" if aim.correlations else "in separate samples"
        subject = f"the difference between areas of {first} and {second} {design}"
        contrast = f"an area of {first} from one of {second} {design}"
    notes = []
    if aim.correlations:
        method += " The tests are correlated {:.3g} among controls and {:.3g} among cases.".format(
            *aim.correlations
        )
        if aim.variance is None:
            notes.append(
                "For well-correlated continuous markers this is generous; the variance continuous has no margin."
            )
    choices = [
        f"Area of {marker.name} in the pilot: {marker.area[0]:.4g}, with {marker.direction} values meaning disease."
        for marker in aim.pilot_markers
    ]
    if aim.prevalence is not None:
        origin = "as given" if aim.prevalence_given else "taken from the pilot data"
        choices.append(f"Prevalence: {aim.prevalence:.4g}, {origin}.")
    power = f"tell {contrast}, with power {aim.power:g} at a two-sided level of {aim.alpha:g}"
    return Wording(power if aim.half_width is None else _precision(subject, aim), method, choices, notes)


def _for_gain(aim: GainAim) -> Wording:
    test = aim.test
    value = float(test.setting.stacked(test.tau, [aim.quantity])[0])
    method = (
        "The variance is by the delta method, for cuts fixed in advance. A case-control study takes the prevalence "
        "as known and draws its cases in proportion to the prevalence of each stage; a consecutive one estimates it."
    )
    choices = setting_choices(test.setting)
    if test.cut:
        choices.append(f"Positive: {who_is_positive(*test.cut)}, the pilot's best cut.")
    if test.negative:
        choices.append(f"The result {test.negative} counts as negative.")
    return Wording(_precision(f"an {_GAINS[aim.quantity]} of {value:.4g}", aim), method, choices, [])


def size_summary(sizes: Sizes, wording: Wording, rerun: Mapping[str, str]) -> Summary:
    each = " for each test" if sizes.samples > 1 else ""
    finding = [
        f"To {wording.aim}, a case-control study needs {sizes.cases:,} cases and {sizes.controls:,} controls{each}: "
        f"{sizes.case_control_total:,} in all."
    ]
    rows: list[tuple[str, Cell]] = [(f"{stage}{each}", size) for stage, size in sizes.per_stage.items()]
    rows.append(("Case-control total", sizes.case_control_total))
    if sizes.consecutive_total is None:
        finding.append("Give the prevalence for the number of consecutive patients.")
    else:
        finding.append(f"A study of consecutive patients needs {sizes.consecutive_total:,}.")
        rows.append(("Consecutive total", sizes.consecutive_total))
    notes = list(wording.notes)
    if min(sizes.cases, sizes.controls) < _LARGE_SAMPLE:
        notes.append(
            f"With under {_LARGE_SAMPLE} in a group, this large-sample formula is only a rough guide."
        )
    return Summary(
        "Sample size",
        finding=finding,
        tables={"sample-size": Table("Subjects needed", ["Group", "Subjects"], rows)},
        choices=wording.choices,
        notes=notes,
        methods=f"{finding[0]} {wording.method}",
        rerun=rerun,
    )
