import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import nbsym
from nbsym import reference
from nbsym.analyses.inputs.settings import SettingOptions
from nbsym.data.setting import Setting
from nbsym.inference.intervals import including, wald_interval
from nbsym.inference.resampling import Bootstrap, Folds
from nbsym.inference.tables import ClassificationTable
from nbsym.rules.search.empirical import refit_scores


def cohort_of(values, stages, **design):
    return nbsym.Cohort.from_arrays({"x": values}, stages, **design)


@settings(max_examples=30)
@given(st.integers(0, 10**6), st.integers(2, 4), st.sampled_from([Folds, Bootstrap]))
def test_vectorised_resampling_equals_a_plain_loop(seed, k, resampler):
    rng = np.random.default_rng(seed)
    stages, rho = rng.permutation(np.repeat(np.arange(k), rng.integers(3, 15, k))), rng.dirichlet(np.ones(k))
    values, options = (
        np.round(3 * rng.normal(0.4 * stages)),
        {"prevalence": rho, "r": 0.7, "split": rng.integers(1, k)},
    )
    cohort, rule = cohort_of(values, stages), nbsym.Cuts("x")
    setting = SettingOptions(**options).for_cohort(cohort)
    drawn = resampler(cohort, setting).draw(rng, 12)
    by_score = refit_scores(np.tile(values, (12, 1)), drawn, cohort, rule.search(setting))
    for at, weights in enumerate(drawn.weights):
        rows = np.repeat(np.arange(len(values)), weights.astype(int))
        found = nbsym.cutpoints(values[rows], stages[rows], **options)
        sign = 1 if found.direction == "higher" else -1
        results = (sign * values[:, None] > sign * found.cuts).sum(axis=1)
        for refits in (rule.refitter(cohort, setting)(drawn), by_score):
            assert refits.cuts[at].tolist() == found.cuts.tolist()
            assert refits.train[at].tolist() == found.counts.tolist()
            assert (
                refits.whole[at].ravel().tolist()
                == np.bincount(results * k + stages, minlength=k * k).tolist()
            )


def test_folds_hold_each_subject_out_once_and_a_fifth_of_each_stage():
    stages = np.random.default_rng(0).permutation(np.repeat([0, 1, 2], [50, 23, 7]))
    cohort = cohort_of(stages * 1.0, stages)
    held_out = ~Folds(cohort, SettingOptions().for_cohort(cohort)).draw(np.random.default_rng(0), 20).weights
    assert (held_out.reshape(4, 5, -1).sum(axis=1) == 1).all()
    assert [set(held_out[:, stages == stage].sum(axis=1)) for stage in range(3)] == [{10}, {4, 5}, {1, 2}]
    assert not np.array_equal(held_out[:5], held_out[5:10])


def test_normal_cuts_are_fitted_again_in_each_resample():
    rng = np.random.default_rng(1)
    stages = np.repeat([0, 1], 40)
    values = rng.normal(-1.5 * stages)
    cohort = cohort_of(values, stages)
    setting = SettingOptions().for_cohort(cohort)
    drawn = Folds(cohort, setting).draw(rng, 20)
    expected = [nbsym.cutpoints(values[kept], stages[kept], method="normal").cuts for kept in drawn.weights]
    refits = nbsym.Cuts("x", method="normal").refitter(cohort, setting)(drawn)
    assert refits.cuts == pytest.approx(np.array(expected), abs=0.02)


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
    assert ClassificationTable(tau, sizes, np.ones(3, bool)).standard_errors(
        setting, setting.names
    ) == pytest.approx(np.sqrt(variance), rel=1e-4, abs=1e-7)


@pytest.mark.parametrize("means", [(0, 1, 2), (0, 0, 0)])
def test_validation_removes_the_optimism_and_the_intervals_cover(means):
    study = nbsym.simulate(
        [stats.norm(mean) for mean in means], 30, [0.72, 0.2, 0.08], n_studies=150, n_resamples=100
    )
    apparent, validated = study.rows[:2]
    assert apparent["bias"] > 0.06
    assert abs(validated["bias"]) < 0.02 + 2 * validated["bias_mcse"]
    assert validated["coverage"] >= 0.92
    assert validated["width"] <= 1.3 * validated["delta_width"]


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


def test_a_rate_that_every_subject_agrees_with_stays_inside_its_interval():
    stage = np.arange(80) % 2
    data = {"stage": stage, "x": np.random.default_rng(0).uniform(0.3 * stage, 1)}
    marker = nbsym.evaluate(data, "stage", r=0.1).markers["x"]
    assert (
        marker.corrected["sensitivity"]
        < marker.estimates["sensitivity"]
        == marker.intervals["sensitivity"][1]
        == 1
    )


def test_a_nearly_perfect_rate_keeps_an_informative_interval():
    # Only the subject next to the cut is ever misclassified; Clopper-Pearson for 97 of 100 starts at 0.915.
    data = {"stage": np.repeat([0, 1], 100), "x": np.arange(200.0)}
    found = nbsym.evaluate(data, "stage", ["x"], n_resamples=50).markers["x"]
    assert all(0.9 < found.intervals[name][0] < 0.99 for name in ("sensitivity", "specificity", "ppv", "npv"))


@pytest.mark.parametrize("rate", [1 - 2**-53, 1.0, 1 + 2**-52])
def test_rounding_in_a_rate_of_one_does_not_stretch_its_interval_to_zero(rate):
    assert including(wald_interval(rate, 0.02, 1.96, (0, 1)), rate) == pytest.approx([1, 1])
