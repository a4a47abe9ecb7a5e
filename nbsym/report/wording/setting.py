"""What an analysis asks, and which of its assumptions are only the sample's."""

from collections.abc import Mapping, Sequence

from nbsym.algebra.model import Model
from nbsym.algebra.roles import STANDARD, roles_of
from nbsym.data.arrays import Integers
from nbsym.data.setting import Setting
from nbsym.report.wording.numbers import percent, trade_off
from nbsym.report.wording.phrases import listed
from nbsym.report.wording.quantities import NEGLIGIBLE
from nbsym.report.wording.stages import any_of, diseased

_MOST_SIZES = 4


def question(setting: Setting, sizes: Integers | None, where: Mapping[str, object] | None) -> str:
    ill, other = diseased(setting), any_of(setting.stages[: setting.split])
    if sizes is not None:
        ill += f" ({_sum_of(sizes[setting.split :].tolist())} subjects)"
        other += f" ({_sum_of(sizes[: setting.split].tolist())})"
    among = f"where {listed(_condition(*pair) for pair in where.items())}, " if where else ""
    terms = "by the given utilities" if setting.matrix_given else f"acting at a risk of {threshold(setting)}"
    return f"Question: {among}who has {ill} rather than {other}, {terms}?"


def hint(setting: Setting) -> str:
    unset = [f"--{option}" for option in left_to_default(setting)]
    return f"Set {listed(unset)}." if unset else ""


def left_to_default(setting: Setting) -> list[str]:
    given = {
        "threshold": setting.r_given or setting.matrix_given,
        "prevalence": setting.subjects_behind_rho is None,
    }
    return [name for name, is_given in given.items() if not is_given]


def assumptions(setting: Setting, *, weighted: bool = False) -> str:
    share, sample = percent(setting.prevalence), "this weighted sample's" if weighted else "this sample's"
    defaults = left_to_default(setting)
    threshold_given = "threshold" not in defaults
    if "prevalence" not in defaults:
        said = f"The prevalence, {share}, is as given{'' if threshold_given else ', and the threshold only copies it'}"
    elif threshold_given:
        said = f"The prevalence, {share}, is only {sample}"
    else:
        said = f"That threshold and the prevalence, {share}, are only {sample}"
    if setting.r_given and not setting.matrix_given:
        said = f"That is, {trade_off(setting.r)}. {said}"
    if setting.harm:
        said += f". Testing itself costs {setting.harm:g}{'' if setting.matrix_given else ' of a case found'}"
    return said + "."


def _sum_of(sizes: Sequence[int]) -> str:
    return " + ".join(f"{size:,}" for size in (sizes if len(sizes) <= _MOST_SIZES else [sum(sizes)]))


def _condition(column: str, wanted: object) -> str:
    return f"{column} is {listed(wanted, 'or') if isinstance(wanted, list | tuple | set) else wanted}"


def threshold(setting: Setting) -> str:
    return percent(setting.threshold, int(setting.r_given))


def without_a_test(setting: Setting) -> str:
    """The best that can be done without one."""
    if setting.matrix_given:
        return "the best action without a test"
    margin = setting.prevalence - setting.threshold
    if abs(margin) < NEGLIGIBLE:
        return "deciding without a test"
    return "treating everyone" if margin > 0 else "treating no one"


def stage_choices(setting: Setting) -> list[str]:
    origin = "as given" if setting.subjects_behind_rho is None else "taken from all subjects with a stage"
    return [
        f"Stages: {' < '.join(setting.stages)}; disease means {diseased(setting)}.",
        f"Prevalence: {prevalences(setting)}, {origin}.",
    ]


def prevalences(setting: Setting) -> str:
    return ", ".join(percent(share, 1) for share in setting.rho)


def setting_choices(setting: Setting) -> list[str]:
    said = [
        *stage_choices(setting),
        f"r = {setting.r:.4g} (a threshold of {percent(setting.threshold, 1)}), "
        f"{'as given' if setting.r_given else 'the prior odds'}.",
    ]
    if setting.matrix_given:
        said.append("The gain uses the given matrix; the rule-in and rule-out quantities use r.")
    return [*said, *_arrays_read(setting.model)]


def _arrays_read(model: Model) -> list[str]:
    """How a manuscript's own arrays were matched to the data."""
    roles = roles_of(model)
    if roles == STANDARD or roles.doubt or roles.stage_axis is None:
        return []
    result, stage = roles.result[0], roles.stage[0]
    said = []
    if roles.table is not None:
        meaning = (
            f"{'number' if roles.holds_counts else 'share'} of subjects with result {{}} and stage {{}}"
            if roles.is_joint
            else "rate of result {} at stage {}"
        )
        said.append(f"{roles.cell(result, stage)} is taken as the {meaning.format(result, stage)}")
    if roles.prevalences is not None:
        said.append(f"{roles.share(stage)} is taken as the prevalence of stage {stage}")
    return [f"In the manuscript, {' and '.join(said)}, counting from {roles.first}."]
