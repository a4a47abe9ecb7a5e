"""Premises on the boundary of the model, and premises that can never hold."""

import pytest

import nbsym
from nbsym.proof.premises import ImpossiblePremise
from tests.proof.test_models import EVENTS, JOINT, NUMBERS, decided

EVERY = "proved for every k >= 2"


@pytest.mark.parametrize(
    ("claim", "assume", "summary"),
    [
        ("Implies(specificity == 1, ppv == 1)", (), EVERY),
        ("Implies(specificity == 1, ppv == 0)", (), "refuted at k = 2"),
        ("Implies(specificity >= 1, nb_rule_in > 0)", (), EVERY),
        ("Implies(sensitivity == 1, And(npv == 1, specificity < 1))", (), EVERY),
        ("Implies(sensitivity == 1, tau[1,1] == 1)", (), "refuted at k = 3; true for k = 2"),
        ("Equivalent(specificity == 1, npv == 1)", (), "refuted at k = 2"),
        ("Equivalent(specificity == 1, ppv == 1)", (), EVERY),
        ("Equivalent(fp == 0, r > 1)", (), "refuted at k = 2"),
        ("Implies(Or(fp == 0, fn == 0), fp*fn == 0)", (), EVERY),
        ("Implies(Or(fp == 0, fn == 0), fp == 0)", (), "refuted at k = 2"),
        ("Implies(accuracy == 1, stage_accuracy == 1)", (), "refuted at k = 3; true for k = 2"),
        ("Implies(stage_accuracy == 1, youden == k - 1)", (), EVERY),
        ("Implies(youden == 1, Or(k > 2, fp > 0))", (), "refuted at k = 2"),
        ("Implies(tau[0,i] == 0, tau[1,i] > 0)", (), EVERY),
        ("Implies(tau[0,8] == 0, fp == 0)", (), "refuted at k = 9"),
        ("Implies(prevalence == 0, accuracy == specificity)", (), EVERY),
        ("Implies((rho[0] - rho[1])*tau[0,1] == 0, tau[0,1] == 0)", (), "refuted at k = 2"),
        ("Implies((k - 30)*tau[0,1] == 0, tau[0,1] == 0)", (), "refuted at k = 30"),
        ("Implies(Not(specificity < 1), ppv == 1)", (), EVERY),
        ("Implies(Not(Or(fp > 0, fn > 0)), accuracy < 1)", (), "refuted at k = 2"),
        ("Implies(Sum(tau[b,0], (b,9,k-1)) == 0, Sum(b*tau[b,0], (b,9,k-1)) == 0)", (), EVERY),
        ("Implies(Sum(tau[b,0], (b,9,k-1)) == 0, k < 10)", (), "refuted at k = 10"),
        ("Implies(rho[0] <= 1000/k, k*rho[0] < 1001)", (), EVERY),
        ("Implies(tau[0,0] <= (2*k - 501)**2, tau[0,0] < 1)", (), EVERY),
        ("rnb_rule_in == 1", "tau[d,d] == 1", EVERY),
        ("rnb_rule_in == 1", ["sensitivity == 1", "specificity == 1"], EVERY),
        ("under_staged == 0", "Implies(b < d, tau[b,d] == 0)", EVERY),
        ("over_staged == 0", "Implies(b < d, tau[b,d] == 0)", "refuted at k = 2"),
        ("k == 2", "rho[i] > 1/3", "proved for k = 2"),
        ("k > 3", "rho[i] < 1/3", "proved for every k >= 4"),
    ],
)
def test_a_premise_is_taken_where_it_holds(claim, assume, summary):
    assert nbsym.prove(claim, assume=assume).summary.startswith(summary)


def test_a_witness_on_the_boundary_has_no_other_zero():
    verdict = nbsym.prove("Implies(sensitivity == 1, tau[1,1] == 1)")
    zeros = [
        (b, d) for b, row in enumerate(verdict.witness["tau"]) for d, value in enumerate(row) if not value
    ]
    assert zeros == [(0, 1), (0, 2)] and all(
        sum(column) == 1 for column in zip(*verdict.witness["tau"], strict=True)
    )
    assert "Where sensitivity == 1" in str(verdict)


@pytest.mark.parametrize(
    ("model", "claim", "status"),
    [
        (NUMBERS, "Implies(se == 1, se*n == n)", "proved"),
        (NUMBERS, "Implies(se == 0, se*n == n)", "refuted"),
        (EVENTS, "Implies(P[1,1,0] + P[1,1,1] == 0, P[1,1,1] < P[0,0,0])", "proved"),
        (JOINT, "Implies(Sum(p[i,i], (i, 1, K)) == 1, p[1,2] == 0)", "proved"),
        (JOINT, "Implies(Sum(p[i,1], (i, 1, K)) == 0, p[1,2] == 0)", "refuted"),
    ],
)
def test_the_boundary_of_other_models(model, claim, status):
    assert decided(claim, model).status == status


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("Implies(specificity > 1, ppv == 7)", ()),
        ("Implies(r == 0, ppv == 7)", ()),
        ("Implies(And(fp == 0, tn == 0), ppv == 7)", ()),
        ("Implies(r > 1, Implies(r < 1, ppv == 7))", ()),
        ("Implies(rho[i] > 1, ppv == 7)", ()),
        ("Implies(r < 1, ppv == 7)", "r > 2"),
        ("Equivalent(tp > 1, fp > 1)", ()),
        ("ppv == 7", "rho[i] > 1/2"),
        ("ppv == 7", "rho[i] < 1/k"),
        ("ppv == 7", "tau[i,0] > tau[i,1]"),
        ("ppv == 7", "tau[b,d] == 0"),
        ("ppv == 7", "rho[i] > rho[j]"),
    ],
)
def test_a_premise_that_never_holds_is_bad_input(claim, assume):
    with pytest.raises(ImpossiblePremise, match="would prove anything"):
        nbsym.prove(claim, assume=assume)


@pytest.mark.parametrize(
    "claim",
    [
        "Implies(sensitivity*specificity == 1, ppv == 7)",
        "Implies(Or(r > 1, tn == 1), r > 1)",
        "Implies(rho[0]*q[0] == 0, rho[0] == 0)",
        "Implies(tp*specificity == 0, prevalence == 0)",
    ],
)
def test_a_boundary_that_is_not_found_proves_nothing(claim):
    assert "boundary that was not found" in nbsym.prove(claim).summary


@pytest.mark.parametrize(
    "claim",
    [
        "Implies(Sum((d-7)*rho[d]*tau[0,d], (d,0,k-1)) == 0, tau[0,0] == 0)",  # false from k = 9
        "Implies(Sum(tau[b,0], (b,20,k-1)) == 0, k <= 20)",
        "Implies(Sum((2**d - d**3 - 1)*tau[0,d], (d,2,k-1)) == 0, Sum(tau[0,d], (d,2,k-1)) == 0)",  # k = 11
        "Implies((rho[0] - rho[1])**2*tau[0,1] + tau[0,0] == 0, tau[0,1] == 0)",  # where rho[0] == rho[1]
        "Implies((tau[0,0] + tau[1,0])**2 == 1, k == 2)",
        "Implies(And(tau[0,0] >= 1/2, tau[1,0] >= 1/2), k == 2)",
        "Implies(tau[0,0]**2 + 3 == k, k == 2)",  # at k = 3 and k = 4, on the boundary
        "Implies(tau[0,0] + 19 == k, ppv == 7)",
        "Implies(tau[0,0] <= (k - 15)**2, k != 15)",
        "Implies(tau[0,0] <= (k - 150)**2, k != 150)",
        "Implies(tau[0,0] <= (k - 250)**2, (k - 250)**2 > 0)",
        "Implies(tau[0,0] <= (k**2 - 10**12)**2, (k - 10**6)**2 > 0)",
        "Implies(tau[0,0] <= (k - 2**4 - 3**3 - 4**4)**2, (k - 299)**2 > 0)",
        "Implies(Sum(1/tau[d,d], (d,0,k-1)) <= k + (k - 250)**2, (k - 250)**2 > 0)",
        "Implies(tau[0,0] <= (sqrt(k) - 16)**2, (sqrt(k) - 16)**2 > 0)",
    ],
)
def test_a_pattern_of_zeros_that_changes_with_k_is_not_taken_on_trust(claim):
    verdict = nbsym.prove(claim, time_limit=60)
    assert not verdict and "time limit" not in verdict.summary
