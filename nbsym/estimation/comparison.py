"""How a test compares with not testing, and with another test."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from nbsym.algebra.crossings import swap_prevalence, swap_ratio, useful_range
from nbsym.estimation.arrays import Floats, Integers
from nbsym.estimation.assessment import Assessment
from nbsym.estimation.delta import influences, variance_from_rho
from nbsym.estimation.resampling import Resamples
from nbsym.estimation.setting import Setting
from nbsym.estimation.validation import WIDENING
from nbsym.kernels.kernel import Kernel

COMPARED = ("relative_utility", "net_benefit", "rnb_rule_in", "rnb_rule_out")
# A resample leaves out a share 1/e of the subjects, drawn without replacement, so a mean over those varies
# e - 1 times as much between resamples as the whole sample's mean does between studies.
_OUT_OF_BAG_VARIANCE = np.e - 1


@dataclass(frozen=True)
class Contrast:
    """NaN means that the tests never swap places."""

    differences: dict[str, float]  # first less second
    swap_r: float
    swap_prevalence: float
    region: str  # of the first test, on the second's likelihood-ratio graph


@cache
def _crossings() -> Kernel:
    return Kernel({"r": swap_ratio(), "prevalence": swap_prevalence()}, 2)


@cache
def _useful_range() -> Kernel:
    return Kernel(useful_range())


def break_even_ratios(tau: Floats, setting: Setting) -> tuple[float, float]:
    ends = _useful_range().unchecked(tau=tau, rho=setting.rho, harm=setting.harm)
    return float(ends["low"]), float(ends["high"])


def contrast(first: Assessment, second: Assessment, setting: Setting) -> Contrast:
    tau = np.stack([first.expected_tau, second.expected_tau])
    compared = {name: setting.names.index(name) for name in COMPARED}
    values = setting.quantities(tau)
    in_groups = setting.quantities(tau, ["expected_utility"], rho=setting.rho_at(np.array([0, 1]))[:, None])
    parts = {"tp": values["tp"], "fp": values["fp"]}
    parts["healthy"], parts["diseased"] = in_groups["expected_utility"]
    swap = _crossings().unchecked(
        **{
            f"{name}_{test}": pair[at]
            for name, pair in parts.items()
            for at, test in enumerate(("first", "second"))
        }
    )
    return Contrast(
        {name: float(first.leading[at]) - float(second.leading[at]) for name, at in compared.items()},
        float(swap["r"]) if 0 < swap["r"] < np.inf else np.nan,
        float(swap["prevalence"]) if 0 < swap["prevalence"] < 1 else np.nan,
        _region(values["gplr"], values["gnlr"]),
    )


def _region(positive: Floats, negative: Floats) -> str:
    if np.isnan([positive, negative]).any():
        return "undefined"
    rules_in = int(positive[0] > positive[1]) - int(positive[0] < positive[1])
    rules_out = int(negative[0] < negative[1]) - int(negative[0] > negative[1])
    if rules_in * rules_out < 0:
        return "better at ruling in" if rules_in > 0 else "better at ruling out"
    if rules_in == rules_out == 0:
        return "the same"
    return "better at both" if rules_in + rules_out > 0 else "worse at both"


@np.errstate(all="ignore")
def resampled_errors(first: Resamples, second: Resamples, setting: Setting) -> Floats:
    """Standard errors of the differences, from resamples of the same subjects. They include the choice of cuts."""
    values = setting.quantities(np.stack([first.out_of_bag, second.out_of_bag]), COMPARED, rho=first.rho)
    differences = np.array([pair[0] - pair[1] for pair in values.values()])
    usable = differences[:, ~np.isnan(first.out_of_bag).any(axis=(1, 2))]
    if usable.shape[1] < 2:
        return np.full(len(COMPARED), np.nan)
    return WIDENING * np.sqrt(usable.var(axis=1, ddof=1) / _OUT_OF_BAG_VARIANCE)


@np.errstate(all="ignore")
def paired_errors(first: Integers, second: Integers, codes: Integers, setting: Setting) -> Floats:
    """Delta-method standard errors of the differences, from each subject's two results."""
    results, stages = setting.utility.shape
    cells = np.ravel_multi_index((first, second, codes), (results, results, stages))
    joint = np.bincount(cells, minlength=results**2 * stages).reshape(results, results, stages)
    sizes = joint.sum(axis=(0, 1))
    in_tau, in_rho = influences(np.stack([joint.sum(axis=1), joint.sum(axis=0)]) / sizes, setting, COMPARED)
    gaps = in_tau[:, 0, :, None] - in_tau[:, 1, None, :]
    variance = (gaps**2 * joint / sizes**2).sum(axis=(1, 2, 3))
    return np.sqrt(variance + variance_from_rho(in_rho[:, 0] - in_rho[:, 1], setting))
