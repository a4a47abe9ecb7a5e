"""From a user's options to the setting in which tests are judged."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from nbsym.analyses.inputs.matrices import utility_matrix
from nbsym.analyses.inputs.options import Prevalence, cost_benefit_ratio, number, stage_prevalences
from nbsym.errors import InputError
from nbsym.estimation.arrays import Floats, Integers
from nbsym.estimation.setting import Setting, collapsed_utility, prior_odds


@dataclass(frozen=True)
class Context:
    """A setting, with the labels and the origins that the output must state."""

    setting: Setting
    stages: list[str]
    results: list[str]
    r_given: bool
    matrix_given: bool
    inputs: tuple[Path, ...] = ()

    @property
    def choices(self) -> list[str]:
        setting = self.setting
        shares = ", ".join(f"{share:.4g}" for share in setting.rho)
        origin = "as given" if setting.subjects_behind_rho is None else "taken from all subjects with a stage"
        said = [
            f"Stages: {' < '.join(self.stages)}; {self.stages[0]} counts as disease-free.",
            f"Prevalence: {shares}, {origin}.",
            f"r = {setting.r:.4g} (threshold probability {setting.threshold:.4g}), "
            f"{'as given' if self.r_given else 'the prior odds'}.",
        ]
        if self.matrix_given:
            said.append(
                "Net benefit and relative utility use the given matrix; the rule-in and rule-out rows use r."
            )
        return said


def context_for(
    stages: Sequence[str],
    stage_sizes: Floats | Integers | None,
    *,
    prevalence: Prevalence | None = None,
    r: float | None = None,
    threshold: float | None = None,
    utility: Any = None,
    loss: Any = None,
    harm: float = 0.0,
    results: Sequence[str] | None = None,
) -> Context:
    """`stage_sizes` stand in for a prevalence that is not given. `results` are those of an existing table."""
    subjects = None
    if prevalence is not None:
        rho = stage_prevalences(prevalence, stages)
    elif stage_sizes is None:
        raise InputError(
            f"There are no subjects to take the prevalence from. Give that of {', '.join(stages)}."
        )
    else:
        rho, subjects = stage_sizes / stage_sizes.sum(), int(stage_sizes.sum())
    given_r = cost_benefit_ratio(r, threshold)
    ratio = given_r or prior_odds(rho)
    if utility is not None and loss is not None:
        raise InputError(
            "Give a utility matrix or a loss matrix, not both; one is the negative of the other."
        )
    source = utility if loss is None else loss
    if source is None:
        actions = list(results or stages)
        matrix = collapsed_utility(ratio, len(stages), len(actions))
    else:
        matrix, actions = utility_matrix(source, stages, results, "utility" if loss is None else "loss")
    setting = Setting(rho, ratio, matrix, number("harm", harm, 0), subjects)
    inputs = (Path(source),) if isinstance(source, str | PathLike) else ()
    return Context(
        setting,
        stages=list(stages),
        results=actions,
        r_given=given_r is not None,
        matrix_given=source is not None,
        inputs=inputs,
    )
