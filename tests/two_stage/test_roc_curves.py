"""ROC curves against brute force in exact arithmetic, and against textbook formulas."""

from fractions import Fraction
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import optimize, stats

import nbsym
from nbsym import InputError

group = st.lists(st.integers(0, 9), min_size=2, max_size=14)
sign = st.sampled_from([1, -1])
RATINGS = np.array([[33, 3], [6, 2], [6, 2], [11, 11], [2, 33]])


def curve_of(controls, cases, sign=1, **options):
    stages = [0] * len(controls) + [1] * len(cases)
    direction = "higher" if sign > 0 else "lower"
    return nbsym.roc(
        sign * np.array([*controls, *cases], dtype=float),
        stages,
        direction=direction,
        keep=[9, -9],
        **options,
    )


def all_rates(controls, cases):
    """(false-positive rate, sensitivity) at every cut, from the healthy end."""
    cuts = [-np.inf, *sorted({*controls, *cases})]
    return [
        tuple(Fraction(sum(value > cut for value in part), len(part)) for part in (controls, cases))
        for cut in cuts
    ]


def in_order(controls, cases):
    return np.sign(np.subtract.outer(cases, controls)) / 2 + 0.5


def delong_variance(pairs):
    return sum(pairs.mean(axis=axis).var(ddof=1) / pairs.shape[1 - axis] for axis in (0, 1))


@given(group, group, sign, st.integers(1, 9), st.integers(1, 12), st.sampled_from([0, 1, 7]))
def test_the_best_cut_its_ties_and_the_map_match_brute_force(
    controls, cases, sign, tenths, quarters, hundredths
):
    p, r, harm = Fraction(tenths, 10), Fraction(quarters, 4), Fraction(hundredths, 101)
    rates = all_rates(controls, cases)
    gains = [p * true - r * (1 - p) * false - harm * (0 < false + true < 2) for false, true in rates]
    curve = curve_of(controls, cases, sign, prevalence=float(p), r=float(r), harm=float(harm))
    best = curve.optimal()
    assert (1 - best.specificity, best.sensitivity) == approx(rates[gains.index(max(gains))])
    if_tested = max(p * true - r * (1 - p) * false for false, true in rates) - harm
    assert best.net_benefit == approx(if_tested - max(gains[0], gains[-1]))
    assert len(best.ties) == gains.count(max(gains)) - 1
    assert curve.best_cut_map([float(p)], [float(r)]) == [[best.rule]]


@given(group, group, sign)
def test_area_corner_and_hull_match_brute_force(controls, cases, sign):
    curve, pairs, rates = (
        curve_of(controls, cases, sign),
        in_order(controls, cases),
        all_rates(controls, cases),
    )
    assert (curve.auc, curve.auc_standard_error**2) == approx((pairs.mean(), delong_variance(pairs)))
    assert curve.nearest_corner().corner_distance ** 2 == approx(min(x**2 + (1 - y) ** 2 for x, y in rates))
    assert curve.candidates().sensitivity.tolist() == approx([true for _, true in rates])
    levels = sorted({*controls, *cases})
    healthy, diseased = (np.array([part.count(level) for level in levels]) for part in (controls, cases))
    pooled = optimize.isotonic_regression(diseased / (healthy + diseased), weights=healthy + diseased).x
    found = [stratum.post_test_probability for stratum in curve.likelihood_ratios(pooled=True)]
    assert found == approx(np.unique(pooled.round(12)))


@given(group, group, sign)
def test_a_table_of_strata_gives_what_its_subjects_give(controls, cases, sign):
    table = np.array([[controls.count(level), cases.count(level)] for level in range(10)])
    from_subjects = curve_of(controls, cases, sign, r=0.4)
    from_table = nbsym.roc(table[::sign], r=0.4, direction=from_subjects.direction)
    assert from_table.auc_interval == approx(from_subjects.auc_interval)
    assert from_table.optimal().counts == from_subjects.optimal().counts
    pd.testing.assert_frame_equal(
        *(curve.candidates().drop(columns="cut") for curve in (from_table, from_subjects))
    )
    assert "At the best cut" in repr(from_table) and "At the best cut" in repr(from_subjects)


@pytest.mark.parametrize(("shift", "decimals", "sign"), [(0, 9, 1), (1, 9, -1), (0.05, 3, -1), (1, 1, 1)])
def test_large_data_get_the_exact_optimum_and_a_short_record(shift, decimals, sign):
    rng = np.random.default_rng(5)
    controls, cases = rng.normal(size=150_000).round(decimals), rng.normal(shift, size=90_000).round(decimals)
    cuts = np.unique([*controls, *cases])
    specificity, misses = (
        np.searchsorted(np.sort(part), cuts, "right") / len(part) for part in (controls, cases)
    )
    curve = curve_of(controls, cases, sign)
    assert curve.optimal().youden == approx((specificity - misses).max(), abs=1e-12)
    assert curve.nearest_corner().corner_distance == approx(
        np.hypot(1 - specificity, misses).min(), abs=1e-12
    )
    assert len(curve.to_json()) < 60_000 and len(repr(curve)) < 15_000


def test_table_a():
    best = nbsym.roc([[48, 10], [12, 30]], r=1 / 4).optimal()
    assert (best.nb_rule_in, best.ppv, best.gplr, best.diagnostic_odds_ratio) == approx(
        (0.27, 30 / 42, 3.75, 12)
    )
    at_low_prevalence = nbsym.roc([[48, 10], [12, 30]], r=1 / 4, prevalence=0.05)
    assert at_low_prevalence.candidates().nb_rule_in[1] == approx(-0.01)
    assert at_low_prevalence.optimal().decision == "treat no one"


def test_tied_optima_take_the_healthy_end_and_are_reported():
    curve = curve_of([1, 3], [2, 4])
    assert (curve.optimal().cut, curve.optimal().ties) == (1.5, [3.5])
    assert any("tied with" in note for note in curve.summary().notes)


@pytest.mark.parametrize(
    ("controls", "cases"),
    [
        ([0, 0.5001], [0.5002, 1]),
        ([1.0], [np.nextafter(1, 2)]),
        ([1.6e308], [1.7e308]),
        ([-np.inf, 1], [np.inf]),
    ],
)
@pytest.mark.parametrize(("sign", "at_cut"), list(product([1, -1], ["milder", "severer"])))
def test_the_printed_rule_reproduces_the_counts(controls, cases, sign, at_cut):
    best = curve_of(controls, cases, sign, at_cut=at_cut).optimal()
    symbol, cut = best.rule.split()
    passes = {">": np.greater, ">=": np.greater_equal, "<": np.less, "<=": np.less_equal}[symbol]
    assert (best.youden, best.gplr) == (1, np.inf)
    for value in (float(cut), best.cut):
        assert (
            not passes(sign * np.array(controls), value).any() and passes(sign * np.array(cases), value).all()
        )


def test_missing_values_are_left_out_but_count_for_the_prevalence():
    record = nbsym.roc([1, 2, np.nan, 3, 4, 5], [0, 0, 0, 1, 1, None]).to_dict()
    assert (record["n"], record["missing"], record["prevalence"]) == ([2, 2], 1, [0.6, 0.4])


def test_a_falling_marker_is_not_turned_unless_asked():
    curve = nbsym.roc([4, 3, 2, 1], [0, 0, 1, 1])
    assert curve.auc == 0 and "below 0.5" in repr(curve)
    assert nbsym.roc([4, 3, 2, 1], [0, 0, 1, 1], direction="auto").auc == 1


def test_k_stages_split_at_any_stage():
    values, stages = [1, 5, 2, 6, 3, 7, 4, 8, 9], [1, 1, 2, 2, 3, 3, 4, 4, None]
    expected = in_order([1, 5, 2, 6], [3, 7, 4, 8]).mean()
    assert (
        nbsym.roc(values, stages, split=3).auc == nbsym.roc(values, stages, order="1|2,3|4").auc == expected
    )
    table = [[5, 3, 1], [2, 4, 6]]
    for options in ({"split": 2}, {"order": "a|b,c"}):
        assert nbsym.roc(table, **options).optimal().counts == [[8, 1], [6, 6]]


def test_likelihood_ratio_intervals_are_those_of_the_log_method():
    strata = nbsym.roc([[50, 0], [30, 5], [20, 15]], prevalence=0.1).likelihood_ratios()
    ratio, margin = (
        (15 / 20) / (20 / 100),
        stats.norm.ppf(0.975) * np.sqrt(1 / 15 - 1 / 20 + 1 / 20 - 1 / 100),
    )
    ends = ratio * np.exp([-margin, margin])
    assert (strata[2].likelihood_ratio, *strata[2].likelihood_ratio_interval) == approx((ratio, *ends))
    assert strata[2].post_test_probability_interval == approx(ends / (ends + 9))
    low, high = strata[0].likelihood_ratio_interval
    assert low == 0 < high < 1


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=6, max_size=20), sign)
def test_paired_comparison_matches_brute_force_on_the_shared_subjects(rows, sign):
    first, second = np.array(rows, dtype=float).T
    stages = np.arange(len(rows)) % 2
    change = in_order(first[2::2], first[1::2]) - in_order(second[2::2], second[1::2])
    first[0] = np.nan
    other = nbsym.roc(sign * second, stages, direction="higher" if sign > 0 else "lower")
    found = nbsym.roc(first, stages, direction="higher").compare(other)
    assert (found.difference, found.standard_error**2) == approx((change.mean(), delong_variance(change)))


def test_a_marker_does_not_differ_from_itself():
    curve = curve_of([1, 4, 2], [3, 5, 6])
    found = curve.compare(curve)
    assert (found.difference, found.interval, found.p_value) == (0, (0, 0), 1)


def test_comparing_values_that_were_changed_in_place_is_refused():
    values, stages = np.arange(6.0), [0, 1] * 3
    before = nbsym.roc(values, stages)
    values *= -1
    with pytest.raises(InputError, match="have changed"):
        before.compare(nbsym.roc(values, stages))


@pytest.mark.parametrize(
    "table",
    [RATINGS, [[369, 2], [292, 7], [129, 7], [43, 4], [26, 6]], [[20, 0], [9, 2], [5, 6], [2, 9], [0, 12]]],
)
def test_the_binormal_fit_is_the_maximum_that_a_general_optimiser_finds(table):
    def deviance(parameters):
        a, b, start, *gaps = parameters
        z = np.concatenate([[-np.inf], start + np.cumsum([0, *np.exp(gaps)]), [np.inf]])
        return -(np.transpose(table) * np.log(np.diff(stats.norm.cdf([z, b * z - a])))).sum()

    a, b = optimize.minimize(deviance, [1, 1, 0, -1, -1, -1]).x[:2]
    fit = nbsym.roc(table).binormal()
    assert (fit.a, fit.b, fit.auc) == approx((a, b, stats.norm.cdf(a / np.hypot(1, b))), abs=1e-4)


def test_the_binormal_standard_error_is_the_spread_of_simulated_fits():
    rng, z = np.random.default_rng(1), np.array([-np.inf, -0.3, 0.4, 1.1, np.inf])
    shares = np.diff(stats.norm.cdf([z, 0.7 * z - 1]))
    fits = [nbsym.roc(rng.multinomial(200, shares).T).binormal() for _ in range(400)]
    areas = [fit.auc for fit in fits]
    assert np.mean(areas) == approx(stats.norm.cdf(1 / np.hypot(1, 0.7)), abs=0.004)
    assert np.mean([fit.standard_error for fit in fits]) == approx(np.std(areas), rel=0.1)


def test_the_binormal_fit_of_a_continuous_marker_ignores_its_scale():
    rng = np.random.default_rng(2)
    fit = curve_of(np.exp(rng.normal(size=20_000)), np.exp(rng.normal(2, 2, 20_000))).binormal()
    assert (fit.a, fit.b) == approx((1, 0.5), abs=0.03)


@pytest.mark.parametrize(
    "table", [[[9, 1], [1, 9]], [[9, 0], [3, 3], [0, 9]], [[9, 0], [3, 0], [1, 2], [0, 9]]]
)
def test_degenerate_ratings_get_no_binormal_fit(table):
    with pytest.raises(InputError, match="trapezoidal"):
        nbsym.roc(table).binormal()


@pytest.mark.parametrize(
    ("labels", "rule"),
    [
        (["<10", "10 to <20", ">=20"], ">= 20"),
        (["(-inf, 10.0]", "(10.0, 20.0]", "(20.0, inf]"], "> 20"),
        (["0-9", "10-19", "20+"], ">= 20"),
        (["≤10", "10-20", ">20"], ">20"),
    ],
)
def test_strata_labelled_with_ranges_may_come_in_any_order(labels, rule):
    table = pd.DataFrame([[8, 1], [5, 2], [1, 9]], index=labels, columns=["healthy", "diseased"])
    for rows in ([0, 1, 2], [2, 1, 0], [1, 0, 2]):
        best = nbsym.roc(table.iloc[rows]).optimal()
        assert (best.rule, best.counts) == (rule, [[13, 3], [1, 9]])


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (([1, 2, 3], [1, 1, 1]), {}, "two stages"),
        (([1, 2, 3], [0, 1]), {}, "2 values but 'marker' has 3"),
        (([1, 2, 3], [0, 1, 2]), {}, "--split"),
        (([1, 2, 3], [0, 1, 2]), {"split": 0}, "mildest stage"),
        (([1, 2], ["a", "b"]), {}, "order"),
        (([1, np.nan], [0, 1]), {}, "no values in stage 1"),
        (([1, 2, 3],), {}, "who is diseased"),
        ((pd.Series([1, 2, 3]),), {}, "who is diseased"),
        (([[5, -1], [2, 7]],), {}, "negative"),
        (([[5, 0], [2, 0]],), {}, "no subjects"),
        (([[0.5, 0.1], [0.4, 0.9]],), {"prevalence": 0.1}, "sums to 0.9"),
        (([[0.5, 0.1], [0.5, 0.9]],), {}, "prevalence"),
        ((RATINGS,), {"at_cut": "severer"}, "at_cut"),
        ((RATINGS,), {"strata": [2]}, "strata applies"),
        ((RATINGS,), {"missing": [-9]}, "missing applies"),
        ((RATINGS,), {"prevalence": 20}, "below 1"),
        ((RATINGS,), {"r": 1, "benefits": (2, 1)}, "benefits fix r"),
        ((RATINGS,), {"benefits": (2, 0)}, "above 0"),
        ((RATINGS,), {"harm": -1}, "harm"),
        ((RATINGS,), {"direction": "up"}, "direction"),
    ],
)
def test_bad_input_is_named(arguments, options, message):
    with pytest.raises(InputError, match=message):
        nbsym.roc(*arguments, **options)
