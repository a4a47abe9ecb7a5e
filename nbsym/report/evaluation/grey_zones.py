"""A grey zone in words. Its sensitivity and its specificity belong to different cuts."""

from dataclasses import replace

from nbsym.inference.marker_results import MarkerResult
from nbsym.report.evaluation.cuts import describe_cuts
from nbsym.report.evaluation.description import Description
from nbsym.report.summary import Row, Table
from nbsym.report.wording.numbers import percent, with_interval
from nbsym.report.wording.quantities import estimate, value_in_words
from nbsym.rules.grey_zone import FittedGreyZone


def describe_grey_zone(rule: FittedGreyZone, marker: MarkerResult) -> Description:
    plain = describe_cuts(rule, marker)
    sensitivity, npv, specificity, ppv = (
        value_in_words(marker, name) for name in ("sensitivity", "npv", "specificity", "ppv")
    )
    share = f"It leaves {with_interval(estimate(marker, 'indeterminate'))} of people indeterminate"
    finding = (
        f"{'One cut meets both targets, so no one is indeterminate' if rule.crossed else share}. Its rule-out cut has "
        f"sensitivity {sensitivity} and NPV {npv}; its rule-in cut, specificity {specificity} and PPV {ppv}."
    )
    notes = [note for note in plain.notes if not (rule.crossed and "never gives" in note)]
    if rule.crossed:
        notes.append(f"{marker.name}: one cut meets both targets, so it has no grey zone.")
    row: Row = {
        "Marker": marker.name,
        "Indeterminate": estimate(marker, "indeterminate"),
        "Ruling out": estimate(marker, "rnb_rule_out"),
        "Ruling in": estimate(marker, "rnb_rule_in"),
    }
    title = "Grey zones: relative net benefit of ruling out (over treating everyone) and in (over no one)"
    return replace(
        plain,
        methods=_methods(marker, rule),
        finding=[finding],
        notes=notes,
        tables={"grey-zones": Table.of(title, [row])},
    )


def _methods(marker: MarkerResult, rule: FittedGreyZone) -> str:
    origin = "The rule-out and rule-in cuts were fixed in advance"
    if marker.fitted_here and rule.sensitivity is not None and rule.specificity is not None:
        origin = (
            f"The rule-out cut was chosen for a sensitivity of at least {percent(rule.sensitivity, 1)} and the "
            f"rule-in cut for a specificity of at least {percent(rule.specificity, 1)}"
        )
    negative, indeterminate, positive = marker.setting.utility.tolist()
    action = "the action of their own row of utilities"
    if indeterminate in (negative, positive):
        action = f"the best decision without a test ({'no ' * (indeterminate == negative)}treatment)"
    return f"{origin}; subjects between them were given {action}."
