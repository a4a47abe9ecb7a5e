from fractions import Fraction as F

import mpmath
import pytest

from nbsym.reference import quantities

TABLE_A = {
    "tau": [[F(48, 60), F(10, 40)], [F(12, 60), F(30, 40)]],
    "rho": [F(3, 5), F(2, 5)],
    "r": F(1, 4),
    "u": [[0, -4], [-1, 0]],
    "q": [F(1, 2), F(1, 2)],
}


def assert_values(found, expected, tolerance=1e-15):
    assert {name: float(found[name]) for name in expected} == pytest.approx(expected, abs=tolerance)


def test_every_quantity_of_a_two_stage_table():
    expected = {
        "tp": 0.3, "fn": 0.1, "fp": 0.12, "tn": 0.48, "prevalence": 0.4, "prior_odds": 2 / 3,
        "sensitivity": 0.75, "specificity": 0.8, "ppv": 5 / 7, "npv": 24 / 29, "accuracy": 0.78,
        "stage_accuracy": 0.78, "under_staged": 0.1, "over_staged": 0.12,
        "youden": 0.55, "youden_normalized": 0.55,
        "eu_rule_in": 0.42, "eu_rule_out": 1.68, "el_rule_in": -0.27, "el_rule_out": -1.08,
        "nb_rule_in": 0.27, "nb_rule_out": 0.08, "rnb_rule_in": 0.675, "rnb_rule_out": 2 / 15,
        "eu_random": 0.275, "nb_random": 0.145, "rnb_random": 29 / 55, "weighted_accuracy": 42 / 55,
        "cost_of_mistakes": 0.13, "nb_negative_test": 0.02,
        "gplr": 3.75, "gnlr": 0.3125, "gnlr_stage1": 0.3125, "diagnostic_odds_ratio": 12, "oos": 0.375,
        "r_upper": 2.5, "r_lower_exact": 5 / 24, "r_lower": 2 / 3, "r_mid": 19 / 12,
        "r_utility": 0.625, "r_loss": 5 / 6, "r_summed": 0.25,
        "expected_utility": -0.52, "expected_loss": 0.52, "eu_perfect": 0, "eu_no_test": -0.6,
        "net_benefit": 0.06, "relative_utility": 0.1,
    }  # fmt: skip
    found = quantities(**TABLE_A, harm=F(1, 50))
    assert found.keys() == expected.keys()
    assert_values(found, expected)


def test_hippocampus_matches_the_dissertation():
    tau = [[0.7336, 0.3240, 0.0688], [0.2031, 0.3375, 0.1971], [0.0633, 0.3385, 0.7341]]
    u = [[7 / 18, 0, 0], [0, 1, 1], [0, 1, 1]]
    found = quantities(tau, [0.72, 0.20, 0.08], 7 / 18, u, [1 / 3] * 3)
    printed = {
        "r_lower": 0.3889, "r_upper": 1.0932, "r_utility": 0.3970, "r_loss": 0.3667,
        "eu_rule_in": 0.4151, "eu_rule_out": 1.0674, "rnb_rule_in": 0.4824, "rnb_rule_out": 0.4825,
    }  # fmt: skip
    assert_values(found, printed, tolerance=5e-4)
    assert_values(found, {"r_summed": 7 / 72, "youden": 0.8052, "youden_normalized": 0.4026})
    assert_values(found, {"gnlr_stage1": 0.070304 / (0.2 * 0.7336), "under_staged": 0.086072})


def test_three_zones_for_two_stages():
    tau = [[0.5, 0.125], [0.25, 0.125], [0.25, 0.75]]
    found = quantities(tau, [0.5, 0.5], 1, [[4, 0], [3, 3], [0, 4]], [0.5, 0.25, 0.25])
    assert not found.keys() & {"youden", "youden_normalized", "stage_accuracy", "under_staged", "over_staged"}
    assert_values(found, {"tp": 0.4375, "eu_no_test": 3, "eu_perfect": 4, "relative_utility": 0.0625})


def test_extreme_tables_keep_their_digits():
    tiny = F(1, 10**15)
    found = quantities(**TABLE_A | {"tau": [[1 - tiny, tiny], [tiny, 1 - tiny]], "rho": [1 - tiny, tiny]})
    with mpmath.workdps(60):
        assert found["r_upper"] == 1
        assert abs(found["r_lower_exact"] * (10**15 - 1) ** 2 - 1) < 1e-49


def test_mpf_inputs_keep_their_digits_and_sign():
    with mpmath.workdps(60):
        harm = -mpmath.mpf(1) / 3
    found = quantities(**TABLE_A, harm=harm)
    with mpmath.workdps(60):
        assert abs(found["net_benefit"] * 75 - 31) < 1e-48


def test_zero_denominators():
    found = quantities(**TABLE_A | {"tau": [[1, 0.25], [0, 0.75]], "u": [[1, 1], [0, 0]]})
    assert found["gplr"] == found["r_upper"] == mpmath.inf
    assert found["relative_utility"] == -mpmath.inf
    assert mpmath.isnan(quantities(**TABLE_A | {"tau": [[1, 1], [0, 0]]})["ppv"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"tau": [[0.8, 0.2], [0.25, 0.75]]}, "column 0 of tau sums to"),
        ({"rho": [1.5, -0.5]}, "negative"),
        ({"u": [[0, 1]]}, "u must have 2 rows"),
        ({"r": 0}, "positive"),
        ({"r": mpmath.inf}, "finite"),
    ],
)
def test_tables_outside_the_model_are_refused(change, message):
    with pytest.raises(ValueError, match=message):
        quantities(**TABLE_A | change)
