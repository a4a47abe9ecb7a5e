import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import mannwhitneyu

import nbsym
from nbsym.reference import vus_by_enumeration


@settings(max_examples=150)
@given(st.integers(0, 10**6), st.integers(2, 5), st.sampled_from([0.5, 2, 1000]))
def test_the_volume_and_its_error_match_enumeration(seed, k, fineness):
    rng = np.random.default_rng(seed)
    stages = rng.permutation(np.repeat(np.arange(k), rng.integers(2, 7, k)))
    values = np.round(fineness * rng.normal(stages / 2))
    expected = vus_by_enumeration(values, stages)
    for found in (nbsym.vus(values, stages), nbsym.vus(-values, stages, direction="lower")):
        assert (found.estimate, found.standard_error) == pytest.approx(expected, abs=1e-12)


def test_large_samples_match_the_mann_whitney_statistic():
    rng = np.random.default_rng(0)
    controls, cases = rng.normal(size=70_000), rng.normal(1, 1, 120_000)
    cases[::7], controls[::5] = cases[::7].round(2), controls[::5].round(2)
    found = nbsym.vus(np.concatenate([controls, cases]), np.repeat([0, 1], [70_000, 120_000]))
    assert found.estimate == pytest.approx(
        mannwhitneyu(cases, controls).statistic / (70_000 * 120_000), abs=1e-10
    )


def test_copies_give_chance_and_separated_groups_give_one():
    stages = np.repeat([0, 1, 2], 5)
    assert nbsym.vus([1, 2, 3, 4, 5] * 3, stages).estimate == pytest.approx(1 / 6)
    assert nbsym.vus(range(15), stages).estimate == 1


def test_infinite_values_count_by_rank_and_missing_ones_not_at_all():
    assert nbsym.vus([-np.inf, np.inf, np.inf, np.nan], [0, 0, 1, 1]).estimate == 0.75


def test_a_reversed_marker_is_pointed_out():
    assert "other direction" in str(nbsym.vus([4, 3, 2, 1], [0, 0, 1, 1]))
