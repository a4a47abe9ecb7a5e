import os
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import nbsym
from nbsym import InputError
from nbsym.algebra.binormal_area import a_1, a_2, area_covariance, area_variance, c_0, c_1, kappa
from tests.benchmarks import sample_sizes as simulation

Z = stats.norm.ppf(0.975)


def published_variance(area, ratio):
    a = 1.414 * stats.norm.ppf(area)
    return 0.0099 * np.exp(-(a**2) / 2) * (5 * a**2 + 8 + (a**2 + 8) / ratio)


def test_the_derived_variance_is_the_published_one():
    derived = area_variance().subs({a_1: 1.414 * stats.norm.ppf(0.8), kappa: 2})
    assert float(derived) * 0.0099 * 32 * np.pi == approx(published_variance(0.8, 2))


def test_the_derived_covariance_is_that_of_simulated_binormal_estimates():
    rng, cases = np.random.default_rng(0), 100
    controls = rng.multivariate_normal([0, 0], [[1, 0.3], [0.3, 1]], (6000, 2 * cases))
    diseased = rng.multivariate_normal([1, 1.8], [[1, 0.8], [0.8, 1]], (6000, cases))
    areas = stats.norm.cdf((diseased.mean(1) - controls.mean(1)) / np.sqrt(diseased.var(1) + controls.var(1)))
    derived = area_covariance().subs({a_1: 1, a_2: 1.8, c_0: 0.3, c_1: 0.8, kappa: 2})
    assert cases * np.cov(areas.T)[0, 1] == approx(float(derived), rel=0.06)


def test_one_area_with_both_designs():
    plan = nbsym.sample_size(auc=0.73, power=0.95, ratio=1.7, prevalence=0.1)
    assert (plan.cases, plan.controls, plan.case_control_total, plan.consecutive_total) == (30, 51, 81, 300)
    assert nbsym.sample_size(auc=0.73, power=0.95, ratio=1.7, prevalence=0.75).consecutive_total == 204


def test_the_precision_of_one_area():
    assert nbsym.sample_size(auc=0.8, half_width=0.05).unrounded_cases == approx(
        published_variance(0.8, 1) * (Z / 0.05) ** 2
    )


def test_two_unpaired_areas_need_two_samples():
    null, alternative = (
        2 * published_variance(0.75, 2),
        published_variance(0.7, 2) + published_variance(0.8, 2),
    )
    plan = nbsym.sample_size(auc=[0.7, 0.8], ratio=2)
    assert plan.unrounded_cases == approx(
        (Z * null**0.5 + stats.norm.ppf(0.8) * alternative**0.5) ** 2 / 0.01
    )
    assert plan.case_control_total == 2 * (plan.cases + plan.controls)


def test_pairing_saves_subjects_whichever_area_comes_first():
    unpaired = nbsym.sample_size(auc=[0.7, 0.8])
    plans = [nbsym.sample_size(auc=[0.7, 0.8], correlation=within) for within in (0, 0.4, 0.8)]
    assert unpaired.cases == plans[0].cases > plans[1].cases > plans[2].cases
    assert unpaired.case_control_total == 2 * plans[0].case_control_total
    assert nbsym.sample_size(auc=[0.8, 0.7], correlation=0.4).unrounded_cases == approx(
        plans[1].unrounded_cases
    )


def test_the_continuous_variance_is_that_of_the_mann_whitney_statistic():
    def variance(**options):
        return (
            nbsym.sample_size(half_width=Z / 10, ratio=2, variance="continuous", **options).unrounded_cases
            / 100
        )

    def shared_subject(first, second, within):
        joint = stats.multivariate_normal(cov=[[1, within / 2], [within / 2, 1]])
        return joint.cdf(stats.norm.ppf([first, second])) - first * second

    assert variance(auc=0.5) == approx((1 + 1 / 2) / 12)
    alone = 1.5 * (shared_subject(0.7, 0.7, 1) + shared_subject(0.9, 0.9, 1))
    together = shared_subject(0.7, 0.9, 0.8) + shared_subject(0.7, 0.9, -0.3) / 2
    assert variance(auc=[0.7, 0.9], correlation=[-0.3, 0.8]) == approx(alone - 2 * together, rel=1e-3)


def test_the_precision_of_rnb_for_two_stages():
    plan = nbsym.sample_size(
        sensitivity=0.8, specificity=0.9, prevalence=0.2, r=0.5, half_width=0.05, ratio=3
    )
    scale = (Z / 0.05) ** 2
    assert plan.unrounded_cases == approx((0.16 + 2**2 * 0.09 / 3) * scale)
    from_prevalence = (0.5 * 0.1 / 0.2**2) ** 2 * 0.16
    assert plan.consecutive_total == np.ceil((0.16 / 0.2 + 2**2 * 0.09 / 0.8 + from_prevalence) * scale)


def test_the_precision_of_rnb_for_three_stages():
    tau = [[0.8, 0.4, 0.1], [0.15, 0.4, 0.3], [0.05, 0.2, 0.6]]
    plan = nbsym.sample_size(tau, prevalence=[0.6, 0.3, 0.1], half_width=0.1)
    cases = (0.75 * 0.24 + 0.25 * 0.09 + 0.16) * (Z / 0.1) ** 2
    assert list(plan.per_stage.values()) == np.ceil(cases * np.array([1, 0.75, 0.25])).tolist()


@pytest.mark.parametrize(
    "name", ["One area, 0.65 against 0.5", "Two paired areas, 0.7 and 0.8, correlation 0.5"]
)
def test_the_planned_power_is_reached(name):
    outcome = simulation.check(name, studies=400)[0]
    assert outcome.target - 3 * outcome.error < outcome.achieved < 0.95


def test_the_planned_precision_is_reached_in_both_designs():
    for outcome in simulation.check("RNB for rule-in to within 0.1, three stages", studies=2000):
        assert outcome.achieved == approx(0.95, abs=3 * outcome.error)


def test_a_pilot_supplies_areas_correlations_and_prevalence():
    rng = np.random.default_rng(4)
    ill = np.arange(20_000) % 4 == 0
    scores = rng.multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], 20_000) + np.outer(ill, [0.6, 1.4])
    pilot = {"ill": ill, "a": np.exp(scores[:, 0]), "b": -scores[:, 1]}
    areas = [nbsym.roc(marker, ill).auc for marker in scores.T]
    plan = nbsym.sample_size(pilot, stage="ill", markers=["a", "b"], direction="auto")
    assert plan.unrounded_cases == approx(
        nbsym.sample_size(auc=areas, correlation=0.6).unrounded_cases, rel=0.03
    )
    assert plan.consecutive_total == 4 * plan.cases


def test_a_pilot_supplies_its_best_cut():
    expected = nbsym.sample_size(sensitivity=0.75, specificity=0.8, prevalence=0.4, half_width=0.1)
    table = np.array([[30, 2], [18, 8], [12, 30]])
    subjects = {"x": np.repeat([1, 1, 2, 2, 3, 3], table.ravel()), "y": np.repeat([0, 1] * 3, table.ravel())}
    for plan in (
        nbsym.sample_size(table, half_width=0.1),
        nbsym.sample_size(subjects, stage="y", markers="x", half_width=0.1),
    ):
        assert (plan.cases, plan.consecutive_total) == (expected.cases, expected.consecutive_total)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Plan from one"),
        ({"auc": 0.8, "sensitivity": 0.9}, "Plan from one"),
        ({"auc": 0.5}, "tell them apart"),
        ({"auc": 80}, "auc"),
        ({"auc": [0.6, 0.7, 0.8]}, "two to compare"),
        ({"auc": 0.8, "power": 80}, "power"),
        ({"auc": 0.8, "correlation": 0.5}, "correlation does not apply"),
        ({"auc": [0.7, 0.8], "correlation": 1}, "below 1"),
        ({"auc": [0.7, 0.8], "null": 0.6}, "null does not apply"),
        ({"auc": 0.8, "half_width": 0.1, "power": 0.9}, "power does not apply"),
        ({"auc": 0.8, "r": 0.5}, "r does not apply"),
        ({"auc": 0.8, "stage": "x"}, "without pilot"),
        ({"sensitivity": 0.9, "specificity": 0.8, "prevalence": 0.1}, "half_width"),
        ({"sensitivity": 0.9, "specificity": 0.8, "half_width": 0.1}, "prevalence"),
        ({"sensitivity": 0.9, "prevalence": 0.1, "half_width": 0.1}, "specificity"),
        ({"sensitivity": 1, "specificity": 1, "prevalence": 0.1, "half_width": 0.1}, "no variance"),
        ({"pilot": [[2, 9], [8, 1]]}, "other direction"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(InputError, match=message):
        nbsym.sample_size(**options)


@pytest.mark.skipif(not Path("/dev/fd").is_dir(), reason="pipes have no names here")
def test_a_pilot_may_come_through_a_pipe():
    reading, writing = os.pipe()
    os.write(writing, b"result,healthy,diseased\nnegative,70,20\npositive,30,80\n")
    os.close(writing)
    plan = nbsym.sample_size(f"/dev/fd/{reading}", half_width=0.1)
    os.close(reading)
    assumed = nbsym.sample_size(sensitivity=0.8, specificity=0.7, prevalence=0.5, half_width=0.1)
    assert list(plan.per_stage.values()) == list(assumed.per_stage.values())
