"""Checks each sample-size formula by simulation: `python -m tests.benchmarks.sample_sizes`.

Studies of the planned size are drawn from normal markers, or from the assumed classification matrix. Areas are
tested by DeLong's method, written here on ranks. For a precision, the figure is the share of studies whose
estimate falls within the half-width of the truth.
"""

import argparse
from typing import NamedTuple

import numpy as np
from scipy import stats

import nbsym

Z = stats.norm.ppf(0.975)
THREE = {"pilot": [[0.8, 0.4, 0.1], [0.15, 0.4, 0.3], [0.05, 0.2, 0.6]], "prevalence": [0.6, 0.3, 0.1]}
FIVE = {"pilot": (np.eye(5) * 0.6 + 0.08).tolist(), "prevalence": [0.5, 0.2, 0.15, 0.1, 0.05]}
TWO = {"pilot": [[0.9, 0.2], [0.1, 0.8]], "prevalence": [0.8, 0.2]}
PLANS = {
    "One area, 0.65 against 0.5": {"auc": [0.65], "prevalence": 0.2},
    "One area, 0.73 against 0.5, ratio 1.7": {"auc": [0.73], "power": 0.95, "ratio": 1.7, "prevalence": 0.1},
    "One area, 0.85 against 0.75": {"auc": [0.85], "null": 0.75, "prevalence": 0.2},
    "One area, 0.8 to within 0.05": {"auc": [0.8], "half_width": 0.05, "prevalence": 0.2},
    "Two unpaired areas, 0.7 and 0.8": {"auc": [0.7, 0.8], "prevalence": 0.4},
    "Two paired areas, 0.7 and 0.8, correlation 0.5": {
        "auc": [0.7, 0.8],
        "correlation": 0.5,
        "prevalence": 0.4,
    },
    "Two paired areas, 0.85 and 0.9, correlation 0.8": {
        "auc": [0.85, 0.9],
        "correlation": 0.8,
        "prevalence": 0.4,
    },
    "One area, 0.85 against 0.75, continuous": {
        "auc": [0.85],
        "null": 0.75,
        "prevalence": 0.5,
        "variance": "continuous",
    },
    "One area, 0.8 to within 0.05, continuous": {
        "auc": [0.8],
        "half_width": 0.05,
        "prevalence": 0.5,
        "variance": "continuous",
    },
    "Two paired areas, 0.85 and 0.9, correlation 0.8, continuous": {
        "auc": [0.85, 0.9],
        "correlation": 0.8,
        "prevalence": 0.5,
        "variance": "continuous",
    },
    "RNB for rule-in to within 0.05, two stages": TWO | {"r": 0.5, "half_width": 0.05, "ratio": 3},
    "RNB for rule-in to within 0.1, three stages": THREE | {"r": 1, "half_width": 0.1},
    "RNB for rule-out to within 0.05, five stages": FIVE
    | {"r": 0.5, "half_width": 0.05, "quantity": "rnb_rule_out"},
}


class Outcome(NamedTuple):
    total: int
    target: float
    achieved: float
    error: float  # Monte Carlo


def placements(controls, cases):
    """Of each control and each case, for markers on the last axis."""
    ranks = stats.rankdata(np.concatenate([controls, cases]), axis=0)
    passed = [part - stats.rankdata(part, axis=0) for part in np.split(ranks, [len(controls)])]
    return 1 - passed[0] / len(cases), passed[1] / len(controls)


def area_study(options, sizes, rng):
    """The estimate of the area, or of the difference between two, and its variance."""
    shifts = np.sqrt(2) * stats.norm.ppf(options["auc"])
    within = options.get("correlation", 0)
    controls, cases = (
        np.sqrt(within) * rng.normal(size=(size, 1))
        + np.sqrt(1 - within) * rng.normal(size=(size, len(shifts)))
        for size in sizes
    )
    weights = np.array([1, -1])[: len(shifts)]
    found = [part @ weights for part in placements(controls, cases + shifts)]
    return found[1].mean(), sum(part.var(ddof=1) / len(part) for part in found)


def area_succeeds(options, draw_sizes, rng):
    areas = options["auc"]
    if len(areas) == 2 and "correlation" not in options:
        (one, first), (other, second) = (area_study({"auc": [area]}, draw_sizes(), rng) for area in areas)
        estimate, variance = one - other, first + second
    else:
        estimate, variance = area_study(options, draw_sizes(), rng)
    if "half_width" in options:
        return abs(estimate - areas[0]) <= options["half_width"]
    return abs(estimate - (options.get("null", 0.5) if len(areas) == 1 else 0)) > Z * np.sqrt(variance)


def rnb(negative, rho, options):
    if options.get("quantity") == "rnb_rule_out":
        return negative[0] - negative[1:] @ rho[1:] / options["r"] / rho[0]
    return ((1 - negative[1:]) @ rho[1:] - options["r"] * rho[0] * (1 - negative[0])) / rho[1:].sum()


def rnb_succeeds(options, sizes, consecutive, rng):
    negative, rho = np.array(options["pilot"][0]), np.array(options["prevalence"])
    estimate = rnb(
        rng.binomial(sizes, negative) / sizes, sizes / sizes.sum() if consecutive else rho, options
    )
    return abs(estimate - rnb(negative, rho, options)) <= options["half_width"]


def check(name, studies):
    """The outcome of the case-control design, and that of the consecutive one."""
    options, rng = PLANS[name], np.random.default_rng(0)
    plan, rho = nbsym.sample_size(**options), options["prevalence"]
    rho = [1 - rho, rho] if np.isscalar(rho) else rho
    designs = {
        False: lambda: np.array(list(plan.per_stage.values())),
        True: lambda: rng.multinomial(plan.consecutive_total // plan.samples, rho),
    }
    outcomes = []
    for consecutive, draw_sizes in designs.items():
        if "auc" in options:
            share = np.mean([area_succeeds(options, draw_sizes, rng) for _ in range(studies)])
        else:
            share = np.mean([rnb_succeeds(options, draw_sizes(), consecutive, rng) for _ in range(studies)])
        total = plan.consecutive_total if consecutive else plan.case_control_total
        target = 0.95 if "half_width" in options else options.get("power", 0.8)
        outcomes.append(Outcome(total, target, share, np.sqrt(share * (1 - share) / studies)))
    return outcomes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--studies", type=int, default=5000, help="simulated studies for each plan and design"
    )
    studies = parser.parse_args().studies
    print(
        "| Plan | Target | Case-control total | Achieved | Consecutive total | Achieved |\n|---|--:|--:|--:|--:|--:|"
    )
    for name in PLANS:
        outcomes = check(name, studies)
        cells = (f"{one.total:,} | {one.achieved:.3f} ± {one.error:.3f}" for one in outcomes)
        print(f"| {name} | {outcomes[0].target:.2f} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
