"""Coverage, width and bias of `evaluate`, by simulation: python -m tests.benchmarks.coverage [STUDIES]"""

import sys
from itertools import product

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import stats

import nbsym

PREVALENCE = [0.72, 0.20, 0.08]
PRIOR_ODDS = 0.28 / 0.72
MARKERS = {
    "normal": ["normal(0, 1)", "normal(1, 1)", "normal(2, 1)"],
    "weak": ["normal(0, 1)", "normal(0.5, 1)", "normal(0.7, 1)"],
    "strong": ["normal(0, 1)", "normal(2.5, 1)", "normal(5, 1)"],
    "skewed": ["lognormal(0, 0.6)", "lognormal(0.8, 0.8)", "lognormal(1.5, 1)"],
    "tied": ["binomial(5, 0.25)", "binomial(5, 0.5)", "binomial(5, 0.7)"],
    "useless": ["normal(0, 1)"] * 3,
}
SIZES = [[30, 30, 30], [100, 197, 34], [300, 300, 300]]
QUANTITIES = ["rnb_rule_in", "rnb_rule_out", "relative_utility", "sensitivity", "specificity"]


def simulated(studies, multiple=1, sizes=SIZES, **options):
    options = {"quantities": QUANTITIES, "n_studies": studies, "n_resamples": 200} | options
    frame = pd.DataFrame(nbsym.simulate(MARKERS, sizes, PREVALENCE, r=multiple * PRIOR_ODDS, **options).rows)
    return frame.assign(sizes=["/".join(map(str, sizes)) for sizes in frame.sizes])


def span(values, form):
    return f"{values.min():{form}} to {values.max():{form}}"


def print_designs(frame):
    print("| Marker | Sizes | Apparent bias | Validated bias (MC error) | Coverage | Width over delta |")
    print("|---|---|--:|--:|--:|--:|")
    for (marker, sizes), rows in frame.query("quantity == 'rnb_rule_in'").groupby(
        ["scenario", "sizes"], sort=False
    ):
        apparent, validated = rows.itertuples()
        bias = f"{apparent.bias:+.3f} | {validated.bias:+.3f} ({validated.bias_mcse:.3f})"
        width = validated.width / validated.delta_width
        print(f"| {marker} | {sizes} | {bias} | {validated.coverage:.1%} | {width:.2f} |")


def print_overview(label, frame):
    rnb = frame.query("quantity == 'rnb_rule_in' and estimator == 'validated'")
    groups = (QUANTITIES[:3], QUANTITIES[3:], ["cut 1", "cut 2"])
    informative = frame[
        ~frame.quantity.str.startswith("cut") | (frame.scenario != "useless")
    ]  # it has no best cut
    coverage = [span(informative[informative.quantity.isin(names)].coverage, ".1%") for names in groups]
    width = f"{rnb.width.sum() / rnb.delta_width.sum():.2f}"
    print(f"| {label} | {span(rnb.bias, '+.3f')} | {width} | {' | '.join(coverage)} |", flush=True)


def difference_is_covered(size, second_gap, correlation, study):
    rng = np.random.default_rng([size, study])
    stage = np.repeat([0, 1, 2], size)
    noise = rng.multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], 3 * size)
    gaps = {"first": 1, "second": second_gap}
    data = {"stage": stage} | {
        name: gap * stage + noise[:, at] for at, (name, gap) in enumerate(gaps.items())
    }
    result = nbsym.evaluate(data, "stage", prevalence=PREVALENCE, n_resamples=200, rng=study, workers=1)
    truth = {}
    for name, marker in result.markers.items():
        above = stats.norm.sf(marker.cuts[0], gaps[name] * np.arange(3))
        positive = above if marker.direction == "higher" else 1 - above
        truth[name] = positive[1:] @ PREVALENCE[1:] / 0.28 - positive[0]
    (pair,) = result.comparisons
    low, high = pair.intervals["rnb_rule_in"]
    return low <= truth[pair.first] - truth[pair.second] <= high


def print_differences(studies):
    with Parallel(-1) as parallel:
        coverage = [
            np.mean(parallel(delayed(difference_is_covered)(*design, study) for study in range(studies)))
            for design in product([30, 300], [1, 0.5], [0, 0.8])
        ]
    print(
        f"\nPaired differences in RNB: coverage {span(np.array(coverage), '.1%')} over {len(coverage)} designs."
    )


def main(studies):
    at_prior_odds = simulated(studies)
    print_designs(at_prior_odds)
    print(
        "\n| Setting | Validated bias | Width over delta | RNB, relative utility | Sensitivity, specificity | Cuts |"
    )
    print("|---|---|--:|---|---|---|")
    print_overview("r = prior odds", at_prior_odds)
    for label, multiple in (("a quarter of that", 0.25), ("twice that", 2), ("four times that", 4)):
        print_overview(f"r = {label}", simulated(studies, multiple))
    print_overview(
        "prevalence estimated, 150 or 900 in all", simulated(studies, sizes=[[50], [300]], consecutive=True)
    )
    print_overview("kernel method, 30 per stage", simulated(studies // 2, sizes=30, methods="kernel"))
    print_differences(studies // 2)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
