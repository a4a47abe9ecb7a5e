from fractions import Fraction

import pytest
import sympy
from sympy import IndexedBase, symbols

import nbsym

tau, rho = IndexedBase("tau"), IndexedBase("rho")
B, C, harm = symbols("B C harm")
TABLE_A = {"tau": [["4/5", "1/4"], ["1/5", "3/4"]], "rho": ["3/5", "2/5"]}


def test_the_break_even_cost_is_the_ratio_of_true_to_false_positives():
    (cost,) = nbsym.utility_model([[0, 0], ["-C", "B"]]).break_even("C")[0]
    assert sympy.simplify(cost.subs(harm, 0) - B * rho[1] * tau[1, 1] / (rho[0] * tau[1, 0])) == 0


def test_net_benefit_is_over_the_better_of_the_two_trivial_actions():
    kernel = nbsym.kernel({"nb": nbsym.utility_model([[0, 0], ["-C", "B"]]).net_benefit}, k=2)
    assert kernel.exact(**TABLE_A, B=1, C=1)["nb"] == Fraction(30 - 12, 100)
    assert kernel.exact(**TABLE_A, B=4, C=1)["nb"] == Fraction(48 - 4 * 10, 100)


def test_a_loss_matrix_is_the_negative_of_a_utility_matrix_of_any_shape():
    model = nbsym.utility_model(loss=[[0, "B"], [0.5, "B/2"], ["C", 0]])
    lost = rho[0] * (tau[1, 0] / 2 + C * tau[2, 0]) + rho[1] * B * (tau[0, 1] + tau[1, 1] / 2)
    assert sympy.expand(model.expected_utility + lost) == 0


def test_a_squared_symbol_has_two_break_even_values():
    model = nbsym.utility_model([[0, 0], [-1, "x**2"]])
    roots = model.break_even("x")[0]
    assert len(roots) == 2
    assert [sympy.simplify(model.net_benefit_over(0).subs("x", root)) for root in roots] == [0, 0]


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[0, 0], [1]], "equal length"),
        ([[0, "__import__('os')"], [1, 1]], "Row 0, column 1"),
        ([[0, float("nan")], [1, 1]], "Row 0, column 1"),
        ([[1, 2]], "number of rows"),
    ],
)
def test_a_bad_matrix_is_refused(matrix, message):
    with pytest.raises(nbsym.InputError, match=message):
        nbsym.utility_model(matrix)
