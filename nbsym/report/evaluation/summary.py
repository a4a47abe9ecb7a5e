"""The summaries of an evaluation, of cut-points and of a volume."""

from nbsym.data.setting import Setting
from nbsym.inference.findings import Findings
from nbsym.inference.volume import Volume
from nbsym.report.evaluation.charts import charts
from nbsym.report.evaluation.cuts import cut_notes, cuts_in_words, matrix_table, rule_choices, setting_choices
from nbsym.report.evaluation.tables import tables
from nbsym.report.evaluation.words import cautions, choices, finding, methods
from nbsym.report.summary import Estimate, Summary, Table
from nbsym.rules.cuts import Cuts
from nbsym.rules.rule import Fit

_FORMULAS = (
    "sensitivity",
    "specificity",
    "rnb_rule_in",
    "rnb_rule_out",
    "gplr",
    "gnlr",
    "r_lower_exact",
    "r_upper",
)
_UTILITY_FORMULAS = ("expected_utility", "eu_no_test", "eu_perfect", "relative_utility")


def evaluation_summary(found: Findings) -> Summary:
    subject = found.ranking[0] if len(found.ranking) == 1 else f"{len(found.ranking):,} markers"
    return Summary(
        found.title or f"Net benefit of {subject}",
        finding=finding(found),
        tables=tables(found),
        choices=choices(found),
        notes=cautions(found),
        charts=charts(found),
        formulas=_FORMULAS + _UTILITY_FORMULAS,
        stages=len(found.stages),
        methods=methods(found),
        rerun=found.rerun,
        results=len(found.setting.results),
    )


def cutpoints_summary(fit: Fit, rule: Cuts, setting: Setting, missing: int) -> Summary:
    estimates = setting.quantities(fit.tau)
    shown = ["relative_utility", "rnb_rule_in", "rnb_rule_out", "sensitivity", "specificity", "youden"]
    rows = [(name, float(estimates[name])) for name in shown if name in estimates]
    left_out = [f"Subjects left out for lack of a value: {missing:,}."] if missing else []
    return Summary(
        "Cut-points",
        finding=[cuts_in_words("The marker", fit)],
        tables={
            "classification": matrix_table("Classification matrix", fit.tau, setting),
            "estimates": Table("Apparent values", ["Quantity", "Value"], rows),
        },
        choices=[*setting_choices(setting), *rule_choices(rule, setting)],
        notes=[*left_out, *cut_notes("The marker", fit, setting)],
    )


def volume_summary(volume: Volume) -> Summary:
    row = (Estimate(volume.estimate, *volume.interval), volume.standard_error, volume.chance)
    reversed_hint = "The volume is below chance; the marker may run in the other direction."
    return Summary(
        "Volume under the ROC surface",
        finding=[f"One subject from each stage comes out in order with probability {volume.estimate:.4g}."],
        tables={"volume": Table("Volume", ["Estimate (95% interval)", "Standard error", "Chance"], [row])},
        choices=[f"Stages: {' < '.join(volume.stages)}; {volume.direction} values mean a later stage."],
        notes=[reversed_hint] if volume.estimate < volume.chance * (1 - 1e-9) else [],
    )
