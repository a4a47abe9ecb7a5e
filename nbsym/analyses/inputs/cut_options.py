"""From a user's options to the rule for choosing cuts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from nbsym.analyses.inputs.context import Context
from nbsym.analyses.inputs.options import numbers, numbers_within
from nbsym.errors import InputError, require_choice
from nbsym.estimation.criterion import YOUDEN, Criterion
from nbsym.estimation.rules import AT_CUT, DIRECTIONS, METHODS, Rule

CRITERIA = ("utility", "youden")


def rule_for(
    context: Context,
    *,
    method: str | Sequence[Any] = "empirical",
    criterion: str = "utility",
    direction: str = "auto",
    at_cut: str = "milder",
    bandwidth: float | Sequence[float] | None = None,
) -> Rule:
    """`method` is a name, or one frozen scipy.stats distribution for each stage."""
    require_choice("criterion", criterion, CRITERIA)
    require_choice("direction", direction, DIRECTIONS)
    require_choice("at_cut", at_cut, AT_CUT)
    stages = len(context.stages)
    if criterion == "youden" and len(context.results) != stages:
        raise InputError(
            f"Youden's index needs one result for each stage, but the matrix has {len(context.results)} actions "
            f"for {stages} stages. Use the criterion utility."
        )
    chosen = YOUDEN if criterion == "youden" else Criterion(context.setting.utility)
    if isinstance(method, list | tuple):
        rule = Rule(
            chosen, "distributions", direction, at_cut, distributions=checked_distributions(method, stages)
        )
    else:
        require_choice("method", method, METHODS)
        rule = Rule(chosen, str(method), direction, at_cut)
    if bandwidth is None:
        return rule
    if method != "kernel":
        raise InputError("bandwidth applies to the method kernel only. Choose that method, or leave it out.")
    widths = numbers_within("bandwidth", bandwidth, 0, strict=True)
    if len(widths) not in (1, stages):
        raise InputError(
            f"bandwidth needs one value, or one for each of the {stages} stages; got {len(widths)}."
        )
    return replace(rule, bandwidths=np.broadcast_to(widths, stages))


def checked_distributions(sources: Sequence[Any], stages: int) -> Sequence[Any]:
    if len(sources) != stages or stages < 2:
        raise InputError(
            f"Give one distribution for each stage ({max(stages, 2)} or more); got {len(sources)}."
        )
    for stage, source in enumerate(sources):
        if not hasattr(source, "dist") or np.ndim(source.median()) or np.isnan(source.median()):
            raise InputError(
                f"The distribution of stage {stage} must be a frozen scipy.stats distribution with valid "
                "parameters, such as scipy.stats.norm(0, 1)."
            )
    return sources


def with_cuts(rule: Rule, cuts: Any, context: Context) -> Rule:
    """The rule for given cuts. They are in stage order, so two different ones show the direction."""
    if cuts is None:
        return rule
    given = numbers("cuts", cuts)
    shown = ", ".join(f"{cut:g}" for cut in given)
    if len(given) != len(context.results) - 1:
        raise InputError(f"{len(context.results)} results need {len(context.results) - 1} cuts; got {shown}.")
    if rule.method not in ("empirical", "distributions"):
        raise InputError(
            f"Given cuts are judged on the subjects themselves. Leave out the method {rule.method}."
        )
    rises, falls = (given[1:] > given[:-1]).any(), (given[1:] < given[:-1]).any()
    direction = rule.direction
    if rises or falls:
        direction = "higher" if rises else "lower"
    if (rises and falls) or rule.direction not in ("auto", direction):
        raise InputError(
            f"Cuts go in stage order: rising for the direction higher, falling for lower. Got {shown}"
            f"{'' if rule.direction == 'auto' else f' with the direction {rule.direction}'}."
        )
    if rule.criterion is YOUDEN:
        raise InputError(
            "Given cuts are never optimised, so there is nothing for a criterion to choose. Leave it out."
        )
    return replace(rule, cuts=given, direction=direction)
