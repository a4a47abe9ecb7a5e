"""A marker with plain cuts, in words."""

from nbsym.inference.marker_results import MarkerResult
from nbsym.report.evaluation.description import Description
from nbsym.report.wording.cuts import fit_cautions, fit_details, how_chosen, rule_in_words, short_cuts
from nbsym.report.wording.numbers import number
from nbsym.report.wording.stages import result_names
from nbsym.rules.cuts import Cuts
from nbsym.rules.fitted_cuts import FittedCuts

_UNSTEADY_DIRECTION = 0.9


def describe_cuts(rule: FittedCuts, marker: MarkerResult) -> Description:
    requested, fit = marker.requested, marker.assessment.fit
    cuts = printed_cuts(marker)
    words = rule_in_words(
        result_names(rule.labels, marker.setting), cuts, rule.direction, rule.at_cut, rule.levels
    )
    return Description(
        rule=words if marker.name == rule.column else words.replace(" if ", f" if {rule.column} is ", 1),
        methods=how_chosen(requested, fit, marker.setting) if isinstance(requested, Cuts) else "",
        cuts=cuts,
        scale=rule.column,
        notes=[*fit_cautions(marker.name, fit, marker.setting), *_direction_notes(marker)],
        details=[*fit_details(marker.name, fit), *_median_remarks(marker, against=False)],
    )


def printed_cuts(marker: MarkerResult) -> list[float]:
    return short_cuts(marker.assessment.fit, marker.requested, marker.groups)


def _direction_notes(marker: MarkerResult) -> list[str]:
    agreement = marker.assessment.direction_agreement
    if agreement is not None and agreement < _UNSTEADY_DIRECTION:
        return [
            f"{marker.name}: only {agreement:.0%} of the fits found {marker.direction} values to be worse."
        ]
    return _median_remarks(marker, against=True)


def _median_remarks(marker: MarkerResult, *, against: bool) -> list[str]:
    """On medians that run steadily `against` the direction, or else on those that go up and down."""
    # Halved before they are added, so that huge values do not overflow.
    medians = [
        float(one[(len(one) - 1) // 2]) / 2 + float(one[len(one) // 2]) / 2 for one in marker.groups or ()
    ]
    in_order = sorted(medians, reverse=marker.direction == "lower")
    if medians == in_order or (medians == in_order[::-1]) != against:
        return []
    trouble = f"run against the direction {marker.direction}" if against else "are not monotone"
    return [f"{marker.name}: the stage medians ({', '.join(map(number, medians))}) {trouble}."]
