import pytest
import sympy
from sympy import IndexedBase, Rational, Sum, symbols

import nbsym
from nbsym.algebra.sums import at_size

tau, rho = IndexedBase("tau"), IndexedBase("rho")
i, k, r = symbols("i k r")


@pytest.mark.parametrize(
    ("name", "test", "expected"),
    [
        ("rnb_rule_in", "perfect", 1),
        ("rnb_rule_out", "perfect", 1),
        ("rnb_rule_in", "never_treat", 0),
        ("sensitivity", "always_treat", 1),
        ("youden", "perfect", k - 1),
        ("eu_rule_in", "never_treat", r * rho[0]),
    ],
)
def test_a_test_is_substituted_inside_sums_for_symbolic_k(name, test, expected):
    assert nbsym.substitute_test(name, test) == expected


def test_a_sum_that_runs_backwards_is_empty():
    assert at_size(Sum(rho[i], (i, 3, k - 1)), 2) == 0
    assert at_size(Sum(1, (i, 5, k - 1)), 2) == 0


def test_an_inner_index_shadows_an_outer_one():
    inner = Sum(rho[i], (i, 1, k - 1))
    assert at_size(Sum(i * inner, (i, 1, k - 1)), 3) == 3 * rho[1] + 3 * rho[2]


@pytest.mark.parametrize("formula", ["tau[3, 0]", "Sum(rho[i - 1], (i, 0, k - 1))"])
def test_an_index_outside_the_table_is_refused(formula):
    with pytest.raises(nbsym.InputError, match="does not exist"):
        nbsym.formula(formula, k=3)


def test_a_sum_too_long_to_write_out_is_refused():
    with pytest.raises(nbsym.InputError, match="terms"):
        nbsym.formula("Sum(r**i, (i, 0, k**4))", k=100)


def test_equation_4_9_is_the_three_stage_expected_utility():
    printed = r * rho[0] * tau[0, 0] + rho[1] * (tau[1, 1] + tau[2, 1]) + rho[2] * (tau[2, 2] + tau[1, 2])
    assert sympy.expand(nbsym.formula("eu_rule_in", k=3) - printed) == 0


def test_the_delta_variance_of_sensitivity_is_binomial():
    n = IndexedBase("n")
    variance = nbsym.delta_variance("sensitivity", k=2).subs({tau[1, 1]: Rational(3, 4), n[1]: 40})
    assert variance == Rational(3, 4) * Rational(1, 4) / 40


def test_the_gradient_of_net_benefit():
    slopes = nbsym.gradient("nb_rule_in", k=2)
    assert (slopes[tau[1, 1]], slopes[tau[1, 0]]) == (rho[1], -r * rho[0])
