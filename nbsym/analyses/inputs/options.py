"""Checking the single options that several public calls share."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from nbsym.data.arrays import Floats
from nbsym.data.axes import in_stage_order
from nbsym.data.checks import number, numbers, numbers_within, whole_number
from nbsym.data.setting import Setting, ratio_at
from nbsym.errors import InputError
from nbsym.inference.marker_results import Population
from nbsym.inference.resampling import Plan

PREVALENCE_ROUNDING = 0.011  # lets 0.33, 0.33, 0.33 through
MOST_RESAMPLES = 1_000_000
DEFAULT_RESAMPLES = 1000
RESAMPLED_UP_TO = 100_000  # subjects, by default

Prevalence = float | Sequence[float] | Mapping[Any, float] | Floats
Seed = int | np.random.Generator | None


def seed_of(rng: Seed) -> int:
    """A seed that can be printed, so that every run can be repeated."""
    if rng is None or isinstance(rng, np.random.Generator):
        return int(np.random.default_rng(rng).integers(2**32))
    return whole_number("The seed", rng)


def plan_for(subjects: int, n_resamples: int | None, rng: Seed, workers: int | None = None) -> Plan:
    default = DEFAULT_RESAMPLES if subjects <= RESAMPLED_UP_TO else 0
    fits = default if n_resamples is None else whole_number("n_resamples", n_resamples, 0, MOST_RESAMPLES)
    return Plan(fits, seed_of(rng), workers)


def confidence_level(level: Any) -> float:
    if 50 <= number("level", level) < 100:
        raise InputError(
            f"level is a share, not a percentage: give {float(level) / 100:g} for {float(level):g}%."
        )
    return number("level", level, 0.5, 0.9999)


def cost_benefit_ratio(r: float | None, threshold: float | None) -> float | None:
    """r, given as itself or as the threshold probability r/(1 + r)."""
    if threshold is None:
        return None if r is None else number("r", r, 0, strict=True)
    if r is not None:
        raise InputError(
            "r and threshold say the same thing (r = threshold/(1 - threshold)). Give one of them."
        )
    return ratio_at(number("threshold", threshold, 0, 1, strict=True))


def stage_prevalences(prevalence: Prevalence, stages: Sequence[str]) -> Floats:
    """One prevalence for each stage: in stage order, by label, or for two stages that of the disease."""
    shares = numbers("prevalence", in_stage_order("prevalence", prevalence, stages))
    if len(shares) == 1 and len(stages) == 2:
        diseased = number("prevalence", float(shares[0]), 0, 1, strict=True)
        return np.array([1 - diseased, diseased])
    given = ", ".join(f"{share:g}" for share in shares)
    if len(shares) != len(stages):
        raise InputError(
            f"prevalence needs one value for each of the stages {', '.join(stages)}; got {given}."
        )
    if (shares < 0).any() or not (shares[0] > 0 and shares[1:].sum() > 0):
        raise InputError(
            f"prevalence cannot be negative, and needs both disease-free and diseased subjects; got {given}."
        )
    if abs(shares.sum() - 1) > PREVALENCE_ROUNDING:
        raise InputError(
            f"prevalence must sum to 1, but {given} sums to {shares.sum():g}. Give shares, not percent."
        )
    return shares / shares.sum()


def population_for(setting: Setting, size: int, workup_risk: float | None, missed_risk: Any) -> Population:
    missed, diseased = None, setting.stages[setting.split :]
    if missed_risk is not None:
        missed = np.array(
            numbers_within("missed_risk", in_stage_order("missed_risk", missed_risk, diseased), 0, 1)
        )
        if len(missed) not in (1, len(diseased)):
            raise InputError(
                f"missed_risk needs one value, or one for each of the {len(diseased)} diseased stages; "
                f"got {len(missed)}."
            )
    workup = None if workup_risk is None else number("workup_risk", workup_risk, 0, 1)
    return Population(whole_number("population", size, 1, 10**12), workup, missed)
