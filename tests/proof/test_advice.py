"""Help after a refutation."""

import pytest

import nbsym
from derivations.errata import ALGEBRAIC
from nbsym.notation.reading import read
from nbsym.notation.text import to_text
from tests.proof.test_models import BY_ROW, decided

ONE_OR_TWO_SLIPS = ["(3.3)", "3.4.4", "after (4.2)", "after (4.7)", "the ROC line", "upper bound"]


@pytest.mark.parametrize("place", ONE_OR_TWO_SLIPS)
def test_the_sources_slips_are_repaired_unaided(place):
    erratum = next(erratum for erratum in ALGEBRAIC if place in erratum.place)
    repair = nbsym.prove(erratum.printed, **erratum.options).repair
    assert repair == to_text(read(erratum.corrected), as_typed=True)


@pytest.mark.parametrize(
    ("claim", "repair"),
    [
        ("fn == Sum(tau[0,i], (i, 1, k-1))", "fn == Sum(rho[i]*tau[0, i], (i, 1, k - 1))"),
        ("fp == rho[0]*tau[0,0]", "fp == rho[0]*(1 - tau[0, 0])"),
        ("(a + b)**2 == a**2 + a*b + b**2", "(a + b)**2 == a**2 + 2*a*b + b**2"),
        ("r_utility == tn/tp", "r_utility == tp/tn"),
        ("tp == fp", None),
        ("nb_rule_in > 0", None),
        ("tp + fn == prevalence", None),
    ],
)
def test_a_repair_is_proved_and_says_something(claim, repair):
    assert nbsym.prove(claim).repair == repair


def test_a_repair_in_another_model():
    assert decided("Sum(t[i,j], (i, 1, K)) == 1", BY_ROW).repair == "Sum(t[j, i], (i, 1, K)) == 1"


@pytest.mark.parametrize(
    ("claim", "condition"),
    [
        ("rnb_rule_in == rnb_rule_out", "r == prior_odds"),
        ("rnb_rule_in >= rnb_rule_out", "r <= prior_odds"),
        ("ppv > prevalence", "gplr > 1"),
        ("a*x == a*x**2", "Or(a == 0, x == 0, x == 1)"),
    ],
)
def test_when_a_refuted_claim_does_hold(claim, condition):
    verdict = nbsym.prove(claim)
    assert to_text(verdict.holds_when) == condition and f"exactly when {condition}" in str(verdict)


def test_the_difference_is_factored():
    verdict = nbsym.prove("a/(1 - a) - b/(1 - b) == (a + b)/((1 - a)*(1 - b))")
    assert (
        verdict.to_dict()["difference"] == "-2*b/((1 - a)*(1 - b))"
        and "exactly when ${b = 0}$" in verdict.to_latex()
    )


def test_advice_that_only_repeats_the_claim_is_not_offered():
    assert nbsym.prove("Implies(tau[1,1] == 1, sensitivity == 1)").repair is None
    assert nbsym.prove("Sum(rho[d]*q[d], (d, 0, k-1)) >= 1/k").holds_when is None
