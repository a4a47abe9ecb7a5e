import random

import numpy as np
import pytest
from sympy import Rational

import nbsym
from nbsym.algebra.symbols import harm, r, rho, tau, u
from nbsym.proof.linearity import linear_ratio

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
RATIOS += [
    "2*(tp*tn - fn*fp)/((tp + fp)*(fp + tn) + (tp + fn)*(fn + tn))",
    "(tp + 10**400*fp)/(10**400*tn + fn)",
]


def random_table(k):
    draw = random.Random(k + 1)  # at equal prevalences, kappa would be linear
    values = {r: Rational(2, 7), harm: Rational(1, 50)}
    for column in [[rho[d] for d in range(k)], *([tau[b, d] for b in range(k)] for d in range(k))]:
        counts = [draw.randint(1, 30) for _ in column]
        values |= {entry: Rational(count, sum(counts)) for entry, count in zip(column, counts, strict=True)}
    return values | {u[b, d]: Rational(-abs(b - d) * draw.randint(1, 9)) for b in range(k) for d in range(k)}


@pytest.mark.parametrize("k", [2, 4])
@pytest.mark.parametrize("source", LINEAR + RATIOS)
def test_the_two_forms_give_the_quantity(source, k):
    ratio, values = linear_ratio(nbsym.parse(source), k), random_table(k)
    constants, cells = ratio.at(
        np.array([float(nbsym.formula(each, k).xreplace(values)) for each in ratio.parameters])
    )
    rates = np.array([[values[tau[b, d]] for d in range(k)] for b in range(k)], dtype=float)
    above, below = constants + (cells * rates).sum(axis=(1, 2))
    assert above / below == pytest.approx(float(nbsym.formula(source, k).xreplace(values)), rel=1e-12)
    assert cells[1].any() == (source in RATIOS)
    assert below > 0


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
