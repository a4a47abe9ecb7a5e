"""The summaries of one marker's cut-points, and of its volume under the ROC surface."""

from collections.abc import Mapping, Sequence

from nbsym.data.setting import Setting
from nbsym.inference.volume import Volume
from nbsym.report.summary import Estimate, Share, Summary, Table
from nbsym.report.wording.cuts import fit_cautions, fit_details, how_chosen, rule_in_words
from nbsym.report.wording.numbers import level_name, percent, with_interval
from nbsym.report.wording.phrases import counted
from nbsym.report.wording.quantities import ACCURACY, GAIN, bare_value, plain_name, volume_name
from nbsym.report.wording.setting import setting_choices
from nbsym.report.wording.stages import boundary_name, result_names
from nbsym.report.wording.tables import matrix_table
from nbsym.rules.cuts import Cuts
from nbsym.rules.rule import Fit

_SHOWN = (GAIN, "rnb_rule_in", "rnb_rule_out", *ACCURACY, "youden")


def cutpoints_summary(
    fit: Fit,
    rule: Cuts,
    setting: Setting,
    values: Mapping[str, float],
    missing: int,
    printed: Sequence[float],
) -> Summary:
    names = dict.fromkeys([*_SHOWN, *setting.asked])
    rows = [(plain_name(name), bare_value(name, values[name])) for name in names if name in values]
    levels = fit.rule.levels if fit.rule else None
    words = rule_in_words(
        result_names(setting.results, setting),
        printed,
        fit.direction or "higher",
        rule.at_cut or "milder",
        levels,
    )
    flattered = rule.learns and fit.counts.any()
    note = (
        "These subjects also chose the cuts, which flatters them; `evaluate` corrects that."
        if flattered
        else ""
    )
    left_out = [f"Left out: {counted(missing, 'subject')} without a value."] if missing else []
    return Summary(
        "Cut-points",
        finding=[f"The rule: {words}."],
        tables={
            "classification": matrix_table("Share of each stage given each result", fit.tau, setting, Share),
            "estimates": Table(f"For {boundary_name(setting)}", ["Quantity", "Value"], rows, note),
        },
        choices=[*setting_choices(setting), how_chosen(rule, fit, setting)],
        notes=[*left_out, *fit_cautions("The marker", fit, setting), *fit_details("The marker", fit)],
    )


def volume_summary(volume: Volume) -> Summary:
    share, chance = Estimate(volume.estimate, *volume.interval, percent=True), percent(volume.chance)
    verdict = "That is no different from chance, as far as the data show."
    if share.low > volume.chance:
        verdict = "That is better than chance."
    elif share.high < volume.chance:
        verdict = "That is below chance; the marker may run in the other direction."
    row = (Estimate(volume.estimate, *volume.interval), volume.standard_error, volume.chance)
    columns = [f"Estimate ({level_name(volume.level)} interval)", "Standard error", "Chance"]
    sizes = " < ".join(f"{stage} ({size:,})" for stage, size in zip(volume.stages, volume.n, strict=True))
    return Summary(
        volume_name(len(volume.stages)),
        finding=[
            f"One subject from each stage comes out in order {with_interval(share, volume.level)} of the time; a "
            f"useless marker manages {chance}. {verdict}"
        ],
        tables={"volume": Table("Volume", columns, [row])},
        choices=[f"Stages, with their subjects: {sizes}; {volume.direction} values mean a later stage."],
    )
