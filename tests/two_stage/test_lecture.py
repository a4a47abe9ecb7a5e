"""Every worked number of the lecture on continuously scaled tests. Its table of strata is a reconstruction."""

from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import nbsym

WBC = Path(str(files("nbsym.analyses.sources") / "files" / "wbc.csv"))
COUNTS = np.array([[369, 2], [292, 7], [129, 7], [43, 4], [26, 6]])
VALUES = ["cost_of_mistakes", "nb_rule_in", "nb_negative_test", "eu_rule_in"]
AT_10, AT_15, AT_20 = 1, 2, 3


def rounded(**options):
    """The curve from rates rounded to three decimals, as the lecture works."""
    negative = (np.cumsum(COUNTS, axis=0) / COUNTS.sum(axis=0)).round(3)
    return nbsym.roc(np.diff(negative, axis=0, prepend=0), **options)


def test_five_strata_give_six_tables_with_the_printed_rates():
    tables = nbsym.roc(WBC).candidates()
    assert len(tables) == 6
    assert tables.sensitivity[1:4].round(3).tolist() == [0.923, 0.654, 0.385]
    assert tables.specificity[1:4].round(3).tolist() == [0.430, 0.769, 0.920]


@pytest.mark.parametrize(("prevalence", "row", "printed"), [(0.2, AT_10, 0.529), (0.3, AT_15, 0.735)])
def test_accuracy(prevalence, row, printed):
    assert rounded(prevalence=prevalence).candidates().accuracy[row] == approx(printed, abs=5.001e-4)


def test_four_expressions_of_value_differ_by_0_0132():
    tables = rounded(prevalence=0.2, benefits=(2, 1)).candidates()[VALUES]
    assert tables.iloc[AT_20].tolist() == approx([0.31, 0.09, 0.49, 0.89])
    assert tables.iloc[AT_15].tolist() == approx([0.3232, 0.0768, 0.4768, 0.8768])
    assert (tables.iloc[AT_20] - tables.iloc[AT_15]).abs().tolist() == approx([0.0132] * 4)


def test_r_gives_the_same_values_in_true_positives():
    best = rounded(prevalence=0.2, r=1 / 2).optimal()
    assert [2 * getattr(best, name) for name in VALUES] == approx([0.31, 0.09, 0.49, 0.89])


@pytest.mark.parametrize(
    ("prevalence", "benefits", "slope"), [(0.2, (2, 1), 2), (0.5, (0.5, 1), 2), (0.2, (1, 1), 4)]
)
def test_optimal_operating_slope(prevalence, benefits, slope):
    assert nbsym.roc(WBC).optimal(prevalence, benefits=benefits).oos == approx(slope)


def test_the_tangent_has_intercept_0_225_and_net_benefit_0_09():
    best = rounded(prevalence=0.2, benefits=(2, 1)).optimal()
    assert (best.intercept, best.nb_rule_in) == approx((0.225, 0.09))


def test_slopes_are_the_likelihood_ratios():
    curve = nbsym.roc(WBC)
    assert curve.slopes[1:4].round(3).tolist() == [0.792, 1.793, 3.073]
    assert [stratum.likelihood_ratio for stratum in curve.likelihood_ratios()] == approx(curve.slopes)


@pytest.mark.parametrize(
    ("slope", "rule", "rates"),
    [
        (2, ">= 20", (0.385, 0.920)),
        (1, ">= 15", (0.654, 0.769)),
        (10, "treat no one", (0, 1)),
        (0.1, "treat everyone", (1, 0)),
    ],
)
def test_best_cut_for_a_slope(slope, rule, rates):
    best = nbsym.roc(WBC).optimal(prevalence=0.5, r=slope)
    assert best.rule == rule
    assert (best.sensitivity, best.specificity) == approx(rates, abs=5e-4)


@pytest.mark.parametrize(("row", "cut", "tie"), [(2, "15 to <20", "20 to <25"), (3, "20 to <25", ">=25")])
def test_a_slope_equal_to_a_likelihood_ratio_ties_two_cuts(row, cut, tie):
    best = nbsym.roc(WBC).optimal(prevalence=0.5, r=COUNTS[row, 1] * 859 / (COUNTS[row, 0] * 26))
    assert (best.cut, best.ties) == (cut, [tie])


def test_the_cut_nearest_the_corner_is_0_416_away_and_loses_0_0132():
    assert nbsym.roc(WBC).nearest_corner().rule == ">= 15"
    corner = rounded(prevalence=0.2, benefits=(2, 1)).to_dict()["nearest_corner"]
    assert round(corner["corner_distance"], 3) == 0.416
    assert corner["net_benefit_lost"] == approx(0.0132)


def test_a_dichotomous_test_pays_between_slopes_0_105_and_18():
    curve = nbsym.roc([[0.95, 0.10], [0.05, 0.90]], prevalence=0.5)
    assert curve.slopes.round(3).tolist() == [0.105, 18]
    decisions = [curve.optimal(r=slope).decision for slope in (0.104, 0.106, 17.9, 18.1)]
    assert decisions == ["treat everyone", "test", "test", "treat no one"]


def test_scores_of_0_49_and_0_51_discriminate_perfectly():
    assert nbsym.roc([0.49] * 3 + [0.51] * 3, [0] * 3 + [1] * 3).auc == 1


def test_subjects_with_a_value_at_the_cut_reproduce_the_table():
    values = np.concatenate([np.repeat([5, 10, 15, 20, 25], column) for column in COUNTS.T])
    curve = nbsym.roc(values, np.repeat([0, 1], [859, 26]), strata=[10, 15, 20, 25], at_cut="severer")
    strata = curve.likelihood_ratios()
    assert [[stratum.disease_free, stratum.diseased] for stratum in strata] == COUNTS.tolist()
    assert curve.auc_interval == approx(nbsym.roc(WBC).auc_interval)


def test_the_slope_and_the_line_of_equal_net_benefit_print_as_latex(cli):
    printed = cli("derive", "oos", "--steps", "--format", "latex").stdout
    assert r"\mathrm{OOS}" in printed and "line of equal net benefit" in printed
