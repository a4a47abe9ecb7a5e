import random

import pytest
from sympy import Rational

import nbsym
from nbsym.algebra.linearity import linear_ratio
from nbsym.algebra.symbols import harm, r, rho, tau, u

EVERY = "(b, 0, k-1), (d, 0, k-1)"
CALLED = "Sum(rho[c]*tau[b,c], (c, 0, k-1))"
TRULY = "Sum(rho[d]*tau[c,d], (c, 0, k-1))"
KAPPA = f"1 - Sum((b-d)**2*rho[d]*tau[b,d], {EVERY})/Sum((b-d)**2*{CALLED}*{TRULY}, {EVERY})"
LINEAR = [
    "youden",
    "rnb_rule_in",
    "relative_utility",
    f"Sum(Abs(b-d)*rho[d]*tau[b,d], {EVERY})",
    "prevalence",
]
LINEAR += [f"Sum(rho[d]*tau[d,d]/{TRULY}, (d, 0, k-1))/k", "(tp**2 - fp**2)/(tp + fp)", "tp/(tp + fn)"]
RATIOS = [KAPPA, "2*ppv*sensitivity/(ppv + sensitivity)", "gplr", "npv", "1/tp", "1 - 3/(2*ppv)"]


def random_table(k):
    draw = random.Random(k)
    values = {r: Rational(2, 7), harm: Rational(1, 50)}
    for column in [[rho[d] for d in range(k)], *([tau[b, d] for b in range(k)] for d in range(k))]:
        counts = [draw.randint(1, 30) for _ in column]
        values |= {entry: Rational(count, sum(counts)) for entry, count in zip(column, counts, strict=True)}
    return values | {u[b, d]: Rational(-abs(b - d) * draw.randint(1, 9)) for b in range(k) for d in range(k)}


@pytest.mark.parametrize("k", [2, 4])
@pytest.mark.parametrize("source", LINEAR + RATIOS)
def test_the_two_forms_give_the_quantity(source, k):
    above, below = linear_ratio(nbsym.parse(source), k)
    values = random_table(k)

    def value(form):
        cells = (form.coefficients[b][d] * tau[b, d] for b in range(k) for d in range(k))
        return (form.constant + sum(cells)).xreplace(values)

    assert value(above) / value(below) == nbsym.formula(source, k).xreplace(values)
    assert below.is_constant == (source in LINEAR)
    assert value(below) > 0


@pytest.mark.parametrize(
    "source",
    [
        "tp*tn",
        "sqrt(tp)",
        "ppv + npv",
        "diagnostic_odds_ratio",
        f"Sum(rho[b]*tau[b,b]/{CALLED}, (b, 0, k-1))",
    ],
)
def test_other_quantities_are_not_taken_for_linear(source):
    assert linear_ratio(nbsym.parse(source), 6) is None
