"""From a user's options to the setting in which tests are judged."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

from nbsym.analyses.inputs.matrices import utility_matrix
from nbsym.analyses.inputs.options import (
    Prevalence,
    confidence_level,
    cost_benefit_ratio,
    stage_prevalences,
)
from nbsym.data.arrays import Floats, Integers
from nbsym.data.checks import number
from nbsym.data.cohort import Cohort
from nbsym.data.options import one_or_many
from nbsym.data.setting import Setting, collapsed_utility, prior_odds
from nbsym.data.stages import split_index
from nbsym.errors import InputError
from nbsym.rules.rule import Rule

BUILT_IN_CRITERIA = ("utility", "youden")


@dataclass(frozen=True)
class SettingOptions:
    """The options of `evaluate` that make a setting, as the user gave them."""

    prevalence: Prevalence | None = None
    r: float | None = None
    threshold: float | None = None
    utility: Any = None
    loss: Any = None
    harm: float = 0.0
    split: Any = None
    level: float = 0.95
    quantities: Any = ()
    criteria: Sequence[str] = ()
    targets: Sequence[str] = ()  # claims
    define: Any = ()
    assume: Any = ()
    using: Any = None

    @classmethod
    def among(cls, arguments: Mapping[str, Any], rules: Collection[Rule] = ()) -> Self:
        """From a call's arguments, and the rules whose criteria and targets it must know."""
        criteria = dict.fromkeys(str(rule.criterion) for rule in rules if rule.criterion is not None)
        targets = dict.fromkeys(str(rule.require) for rule in rules if rule.require is not None)
        given = {**arguments, "criteria": list(criteria), "targets": list(targets)}
        return cls(**{option.name: given[option.name] for option in fields(cls) if option.name in given})

    def for_cohort(self, cohort: Cohort) -> Setting:
        if self.prevalence is None and not cohort.sizes.all():
            raise InputError(
                f"No subject is in stage {cohort.stages[cohort.sizes.argmin()]}. Pool that stage with --order, "
                "pool groups with --levels, or leave subjects out with --where."
            )
        return replace(
            self.for_stages(cohort.stages, cohort.totals, subjects=len(cohort)), stage_name=cohort.stage
        )

    def for_stages(
        self,
        stages: Sequence[str],
        totals: Floats | Integers | None = None,
        *,
        subjects: int | None = None,
        results: Sequence[str] | None = None,
    ) -> Setting:
        """The stages' `totals` stand in for a prevalence that is not given. `results` are an existing table's."""
        if self.prevalence is not None:
            rho, subjects = stage_prevalences(self.prevalence, stages), None
        elif totals is None:
            raise InputError(
                f"There are no subjects to take the prevalence from. Give that of {', '.join(stages)}."
            )
        else:
            rho, subjects = totals / totals.sum(), subjects or int(totals.sum())
        split = 1 if self.split is None else split_index(stages, self.split)
        if not rho[split:].any():
            raise InputError(
                f"The stages from {stages[split]} up have no prevalence, so the split cannot be there."
            )
        given_r = cost_benefit_ratio(self.r, self.threshold)
        ratio = given_r or prior_odds(rho, split)
        if self.utility is not None and self.loss is not None:
            raise InputError(
                "Give a utility matrix or a loss matrix, not both; one is the negative of the other."
            )
        source = self.utility if self.loss is None else self.loss
        if source is None:
            actions = list(results or stages)
            matrix = collapsed_utility(ratio, len(stages), len(actions), split)
        else:
            matrix, actions = utility_matrix(
                source, stages, results, "utility" if self.loss is None else "loss"
            )
        setting = Setting(
            rho,
            ratio,
            matrix,
            number("harm", self.harm, 0),
            subjects,
            stages=list(stages),
            results=actions,
            r_given=given_r is not None,
            matrix_given=source is not None,
            inputs=tuple(Path(file) for file in (source, self.using) if isinstance(file, str | PathLike)),
            split=split,
            level=confidence_level(self.level),
        )
        return self._with_quantities(setting)

    def _with_quantities(self, setting: Setting) -> Setting:
        """What cuts aim at is reported too. Definitions on their own are taken as a request to evaluate them."""
        names = one_or_many(self.quantities)
        unasked = not names
        names += [name for name in self.criteria if name not in BUILT_IN_CRITERIA]
        if not (names or self.define or self.assume or self.using):
            return setting
        from nbsym.analyses.inputs.own_model import own_model  # loads the parser
        from nbsym.analyses.inputs.quantities import with_quantities
        from nbsym.notation.dependencies import final_quantities

        model = own_model(self.define, self.assume, self.using)
        words = {word for claim in self.targets for word in re.findall(r"\w+", claim)}
        names += [name for name in model.own_quantities if name in words]
        if unasked and self.using is None:
            names += final_quantities(model)
        return with_quantities(replace(setting, criteria=tuple(self.criteria)), map(str, names), model)
