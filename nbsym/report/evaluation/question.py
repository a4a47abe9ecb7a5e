"""What an evaluation asks, and which of its assumptions are only the sample's."""

from collections.abc import Mapping, Sequence

from nbsym.data.arrays import Integers
from nbsym.data.setting import Setting
from nbsym.inference.findings import Findings
from nbsym.report.evaluation.terms import any_of, boundary_name, diseased, threshold
from nbsym.report.names import listed, named_or_counted
from nbsym.report.numbers import percent, trade_off

_MOST_SIZES = 4


def title(found: Findings) -> str:
    names = named_or_counted(found.ranking, "marker")
    return found.title or f"Net benefit of {names} for {boundary_name(found.setting)}"


def question(found: Findings) -> list[str]:
    sample = found.sample
    sizes, options = (sample.sizes, sample.options) if sample else (found.leaders(1)[0].n, {})
    return [
        asked(found.setting, sizes, options.get("where")),
        assumptions(found.setting, weighted=bool(options.get("weights"))),
    ]


def asked(setting: Setting, sizes: Integers | None, where: Mapping[str, object] | None) -> str:
    ill, other = diseased(setting), any_of(setting.stages[: setting.split])
    if sizes is not None:
        ill += f" ({_sum_of(sizes[setting.split :].tolist())} subjects)"
        other += f" ({_sum_of(sizes[: setting.split].tolist())})"
    among = f"where {listed(_condition(*pair) for pair in where.items())}, " if where else ""
    terms = "by the given utilities" if setting.matrix_given else f"acting at a risk of {threshold(setting)}"
    return f"Question: {among}who has {ill} rather than {other}, {terms}?"


def hint(setting: Setting) -> str:
    unset = ["--threshold"] * (not setting.r_given and not setting.matrix_given)
    unset += ["--prevalence"] * (setting.subjects_behind_rho is not None)
    return f"Set {listed(unset)}." if unset else ""


def assumptions(setting: Setting, *, weighted: bool = False) -> str:
    share, sample = percent(setting.prevalence), "this weighted sample's" if weighted else "this sample's"
    threshold_given = setting.r_given or setting.matrix_given
    if setting.subjects_behind_rho is None:
        said = f"The prevalence, {share}, is as given" + ", and the threshold only copies it" * (
            not threshold_given
        )
    elif threshold_given:
        said = f"The prevalence, {share}, is only {sample}"
    else:
        said = f"That threshold and the prevalence, {share}, are only {sample}"
    if setting.r_given and not setting.matrix_given:
        said = f"That is, {trade_off(setting.r)}. {said}"
    return said + (f". Testing itself costs {setting.harm:g}{_unit(setting)}." if setting.harm else ".")


def _unit(setting: Setting) -> str:
    return "" if setting.matrix_given else " of a case found"


def _sum_of(sizes: Sequence[int]) -> str:
    return " + ".join(f"{size:,}" for size in (sizes if len(sizes) <= _MOST_SIZES else [sum(sizes)]))


def _condition(column: str, wanted: object) -> str:
    return f"{column} is {listed(wanted, 'or') if isinstance(wanted, list | tuple | set) else wanted}"
