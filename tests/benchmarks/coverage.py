"""Coverage, width and bias of `evaluate`, by simulation: python -m tests.benchmarks.coverage [STUDIES [WORKERS]]"""

import sys
from itertools import product

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import stats

import nbsym

PREVALENCE = [0.72, 0.20, 0.08]
PRIOR_ODDS = 0.28 / 0.72
FITS = 100
# The methods were chosen on these.
DEVELOPED_ON = {
    "normal": ["normal(0, 1)", "normal(1, 1)", "normal(2, 1)"],
    "weak": ["normal(0, 1)", "normal(0.5, 1)", "normal(0.7, 1)"],
    "strong": ["normal(0, 1)", "normal(2.5, 1)", "normal(5, 1)"],
    "skewed": ["lognormal(0, 0.6)", "lognormal(0.8, 0.8)", "lognormal(1.5, 1)"],
    "tied": ["binomial(5, 0.25)", "binomial(5, 0.5)", "binomial(5, 0.7)"],
    "useless": ["normal(0, 1)"] * 3,
}
# These had no part in the methods for benefits and cuts. The last did shape the intervals of rates.
UNSEEN = {
    "heavy-tailed": ["t(3, 0, 1)", "t(3, 1.3, 1)", "t(3, 2.5, 1.5)"],
    "falling": ["gamma(6, 1)", "gamma(4, 1)", "gamma(2, 1)"],
    "bounded": ["beta(2, 5)", "beta(3, 3)", "beta(5, 2)"],
    "counts": ["poisson(2)", "poisson(4)", "poisson(7)"],
    "spreading": ["logistic(0, 0.5)", "logistic(0.8, 1)", "logistic(2, 1.5)"],
    "flat": ["uniform(0, 1)", "uniform(0.2, 1.3)", "uniform(0.5, 1.8)"],
}
SIZES = [[30, 30, 30], [100, 197, 34], [200, 200, 200]]
BENEFITS, RATES = ["relative_utility", "rnb_rule_in", "rnb_rule_out"], ["sensitivity", "specificity"]


def span(values, form):
    return f"{np.min(values):{form}} to {np.max(values):{form}}"


def print_row(label, markers, multiple, sizes=SIZES, **options):
    options |= {"r": multiple * PRIOR_ODDS, "quantities": BENEFITS + RATES, "n_resamples": FITS}
    frame = pd.DataFrame(nbsym.simulate(markers, sizes, PREVALENCE, **options).rows)
    apparent, validated = (
        frame[(frame.quantity == "relative_utility") & (frame.estimator == kind)]
        for kind in ("apparent", "validated")
    )
    frame = frame[~frame.quantity.str.startswith("cut") | (frame.scenario != "useless")]  # it has no best cut
    coverage = [
        span(frame[frame.quantity.isin(names)].coverage, ".1%")
        for names in (BENEFITS, RATES, ["cut 1", "cut 2"])
    ]
    width = validated.width.sum() / validated.delta_width.sum()
    cells = [label, span(apparent.bias, "+.2f"), span(validated.bias, "+.3f"), f"{width:.2f}", *coverage]
    print(f"| {' | '.join(cells)} |", flush=True)
    misses = pd.concat(
        [
            validated[validated.bias.abs() > 0.03],
            frame[(frame.coverage < 0.92) & (frame.estimator == "apparent")],
        ]
    )
    return [
        f"{label}: {row.scenario} {row.sizes} {row.quantity}, {row.estimator} bias {row.bias:+.3f} "
        f"({row.bias_mcse:.3f}), coverage {row.coverage:.1%}"
        for row in misses.itertuples()
    ]


def true_benefit(marker, gap, sd=1):
    above = stats.norm.sf(marker.cuts[0], gap * np.arange(3), sd)
    positive = above if marker.direction == "higher" else 1 - above
    return positive[1:] @ PREVALENCE[1:] / 0.28 - positive[0]


def covers(interval, truth):
    return interval[0] <= truth <= interval[1]


def paired_study(size, second_gap, correlation, study):
    rng = np.random.default_rng([size, study])
    stage, gaps = np.repeat([0, 1, 2], size), {"first": 1, "second": second_gap}
    noise = rng.multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], 3 * size)
    data = {"stage": stage} | {
        name: gap * stage + noise[:, at] for at, (name, gap) in enumerate(gaps.items())
    }
    result = nbsym.evaluate(data, "stage", prevalence=PREVALENCE, n_resamples=2 * FITS, rng=study)
    truth = {name: true_benefit(marker, gaps[name]) for name, marker in result.markers.items()}
    (pair,) = result.comparisons
    return [covers(pair.intervals["rnb_rule_in"], truth[pair.first] - truth[pair.second])]


def clustered_study(whole_stages, unequal, study):
    """30 clusters of about 20. Each shifts a stage's values by its own amount, a third of their variance."""
    rng = np.random.default_rng([30, study])
    cluster = np.repeat(np.arange(30), 1 + rng.negative_binomial(3, 3 / 22, 30) if unequal else 20)
    stage = cluster % 3 if whole_stages else rng.choice(3, len(cluster), p=[0.5, 0.3, 0.2])
    weights = rng.lognormal(0, 0.5 * unequal, len(cluster))
    values = (
        stage
        + rng.normal(0, np.sqrt(1 / 3), (30, 3))[cluster, stage]
        + rng.normal(0, np.sqrt(2 / 3), len(stage))
    )
    data = {"stage": stage, "x": values, "cluster": cluster, "w": weights}
    rules = {"given": nbsym.Cuts("x", at=[0.2, 1.5]), "fitted": "x"}
    result = nbsym.evaluate(
        data,
        "stage",
        rules,
        prevalence=PREVALENCE,
        cluster="cluster",
        weights="w",
        n_resamples=2 * FITS,
        rng=study,
    )
    truth = {name: true_benefit(marker, 1) for name, marker in result.markers.items()}
    (pair,), given = result.comparisons, result.markers["given"]
    volume = stats.multivariate_normal([0, 0], [[2, -1], [-1, 2]]).cdf([1, 1])
    return [
        *(covers(marker.intervals["rnb_rule_in"], truth[name]) for name, marker in result.markers.items()),
        covers(given.intervals["specificity"], stats.norm.cdf(0.2)),
        covers(pair.intervals["rnb_rule_in"], truth[pair.first] - truth[pair.second]),
        covers(given.vus.interval, volume),
    ]


def main(studies=500, workers=None):
    def coverage(study, *design):
        return np.mean(
            Parallel(workers or -1)(delayed(study)(*design, at) for at in range(studies * 4 // 5)), axis=0
        )

    print(
        "| Markers, r over the prior odds | Apparent bias | Validated bias | Width | Benefits | Rates | Cuts |"
    )
    print("|---|---|---|--:|---|---|---|")
    misses, run = [], {"n_studies": studies, "workers": workers}
    for (label, markers), multiple in product(
        {"Developed on": DEVELOPED_ON, "Unseen": UNSEEN}.items(), [0.25, 1, 4]
    ):
        misses += print_row(f"{label}, {multiple}", markers, multiple, **run)
    misses += print_row("Unseen, 1, prevalence estimated", UNSEEN, 1, [[130]], consecutive=True, **run)
    misses += print_row("Unseen, 1, kernel method", UNSEEN, 1, 30, methods="kernel", **run)
    print("\nOver 0.03 or under 92%:", *misses, sep="\n")

    print("\n| Clusters | RNB, given cuts | RNB, fitted cuts | Specificity | Their difference | VUS |")
    print("|---|--:|--:|--:|--:|--:|")
    for whole_stages, unequal in product([False, True], repeat=2):
        label = ("One stage each" if whole_stages else "Mixed stages") + ", unequal and weighted" * unequal
        shares = coverage(clustered_study, whole_stages, unequal)
        print(f"| {label} | {' | '.join(f'{share:.1%}' for share in shares)} |", flush=True)
    paired = [coverage(paired_study, *design) for design in product([30, 200], [1, 0.5], [0, 0.8])]
    print(f"\nPaired differences in RNB: coverage {span(paired, '.1%')} over {len(paired)} designs.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
