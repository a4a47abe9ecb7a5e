import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import nbsym
from nbsym import reference
from nbsym.estimation.assessment import Plan, assess
from nbsym.estimation.bags import Bags
from nbsym.estimation.criterion import Criterion
from nbsym.estimation.delta import standard_errors
from nbsym.estimation.rules import Rule
from nbsym.estimation.setting import Setting, collapsed_utility


def drawn_rows(seed, sizes, resamples):
    """The rows of each stage in each resample of the first block."""
    rng = np.random.default_rng([seed, 0, 0])
    bags = [Bags.draw(rng, np.arange(size), resamples) for size in sizes]
    weights = np.hstack([bag.weights for bag in bags])
    return [np.repeat(np.arange(sum(sizes)), row) for row in weights]


@settings(max_examples=30)
@given(st.integers(0, 10**6), st.integers(2, 4))
def test_vectorised_resampling_equals_a_plain_loop(seed, k):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(3, 15, k)
    stages, rho = np.repeat(np.arange(k), sizes), rng.dirichlet(np.ones(k))
    values = np.round(3 * rng.normal(0.4 * stages))
    utility = collapsed_utility(0.7, k, k)
    plan = Plan(Rule(Criterion(utility)), Setting(rho, 0.7, utility), 12, seed)
    _, resamples = assess(values, stages, plan)
    for at, rows in enumerate(drawn_rows(seed, sizes, 12)):
        found = nbsym.cutpoints(values[rows], stages[rows], prevalence=rho, r=0.7)
        assert resamples.cuts[at].tolist() == found.cuts.tolist()
        assert resamples.in_bag[at] == pytest.approx(found.tau)
        left_out = np.setdiff1d(np.arange(len(values)), rows)
        sign = 1 if found.direction == "higher" else -1
        results = (sign * values[left_out, None] > sign * found.cuts).sum(axis=1)
        for stage in np.unique(stages[left_out]):
            own = results[stages[left_out] == stage]
            assert resamples.out_of_bag[at, :, stage] == pytest.approx(
                np.bincount(own, minlength=k) / len(own)
            )


def test_normal_cuts_are_fitted_again_in_each_resample():
    rng = np.random.default_rng(1)
    stages, rho = np.repeat([0, 1], 40), np.array([0.5, 0.5])
    values = rng.normal(-1.5 * stages)
    plan = Plan(Rule(Criterion(), "normal"), Setting(rho, 1, np.eye(2)), 20, 3)
    expected = [
        nbsym.cutpoints(values[rows], stages[rows], method="normal").cuts
        for rows in drawn_rows(3, [40, 40], 20)
    ]
    assert assess(values, stages, plan)[1].cuts == pytest.approx(np.array(expected), abs=0.02)


def test_delta_errors_match_finite_differences_of_the_reference():
    rng = np.random.default_rng(2)
    tau, rho, sizes = rng.dirichlet([3] * 3, 3).T, np.array([0.5, 0.3, 0.2]), np.array([50, 30, 20])
    setting = Setting(rho, 0.7, rng.normal(size=(3, 3)) + 3 * np.eye(3), 0.01, 100)
    step, variance = 1e-7, 0

    def values(tau, rho):
        found = reference.quantities(tau, rho, 0.7, setting.utility, base_q, 0.01)
        return np.array([float(found[name]) for name in setting.names])

    base_q = tau @ rho
    for cell, stage in np.ndindex(3, 3):
        moved = tau.copy()
        moved[:, stage] += step * (np.eye(3)[cell] - tau[:, stage])
        variance += ((values(moved, rho) - values(tau, rho)) / step) ** 2 * tau[cell, stage] / sizes[stage]
    for stage in range(3):
        moved = rho + step * (np.eye(3)[stage] - rho)
        variance += ((values(tau, moved) - values(tau, rho)) / step) ** 2 * rho[stage] / 100
    assert standard_errors(tau, sizes, setting, setting.names) == pytest.approx(
        np.sqrt(variance), rel=1e-4, abs=1e-7
    )


@pytest.mark.parametrize("means", [(0, 1, 2), (0, 0, 0)])
def test_validation_removes_the_optimism_and_the_intervals_cover(means):
    study = nbsym.simulate(
        [stats.norm(mean) for mean in means], 30, [0.72, 0.2, 0.08], n_studies=150, n_resamples=100
    )
    apparent, validated = study.rows[:2]
    assert apparent["bias"] > 0.06
    assert abs(validated["bias"]) < 0.02 + 2 * validated["bias_mcse"]
    assert validated["coverage"] >= 0.92
    assert validated["width"] <= 1.25 * validated["delta_width"]


def test_the_paired_delta_error_is_that_of_mcnemar():
    # 100 cases: 20 found by the first test alone and 10 by the second alone. The controls agree.
    first = [1] * 50 + [1] * 20 + [0] * 10 + [0] * 20 + [0] * 40 + [1] * 10
    second = [1] * 50 + [0] * 20 + [1] * 10 + [0] * 20 + [0] * 40 + [1] * 10
    data = {"stage": [1] * 100 + [0] * 50, "first": first, "second": second}
    (pair,) = nbsym.evaluate(data, "stage", cuts=[0.5], direction="higher", prevalence=0.5).comparisons
    error = np.sqrt((0.3 - 0.1**2) / 100)
    assert pair.intervals["rnb_rule_in"] == pytest.approx((0.1 - 1.959964 * error, 0.1 + 1.959964 * error))


def test_corrected_rates_describe_the_reported_cut_and_keep_the_validated_benefit():
    rng, stage, errors = np.random.default_rng(0), np.repeat([0, 1], 150), []
    for _ in range(40):
        data = {"stage": stage, "x": rng.normal(0.6 * stage)}
        marker = nbsym.evaluate(data, "stage", direction="higher", n_resamples=100).markers["x"]
        assert marker.corrected["rnb_rule_in"] == pytest.approx(marker.validated["rnb_rule_in"])
        truth = stats.norm.sf(marker.cuts[0], 0.6)
        errors.append([marker.corrected["sensitivity"] - truth, marker.validated["sensitivity"] - truth])
    corrected, validated = np.sqrt(np.mean(np.square(errors), axis=0))
    assert corrected < min(0.05, validated)
