"""Claims whose truth is known from the sources or from textbook algebra."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

import nbsym
from nbsym.algebra.catalogue import CATALOGUE

CLAIMS = [
    json.loads(line)
    for line in (Path(__file__).parents[1] / "fixtures/claims.jsonl").read_text().splitlines()
]


@pytest.mark.parametrize("record", CLAIMS, ids=lambda record: record["id"])
def test_stated_verdict(record):
    verdict = nbsym.prove(record["claim"])
    assert (verdict.status, verdict.k) == (record["status"], record.get("k"))
    assert verdict.smallest == (record["status"] == "refuted")


@pytest.mark.parametrize(
    "record", [c for c in CLAIMS if c["status"] == "proved"], ids=lambda record: record["id"]
)
def test_true_claims_at_forty_stages(record):
    assert nbsym.prove(record["claim"], k=40).summary == "proved for k = 40"


EVERYWHERE = "(b, 0, k-1), (d, 0, k-1)"
TABLE = {
    "tn": "rho[0]*tau[0,0]",
    "fp": "rho[0] - tn",
    "fn": "Sum(rho[d]*tau[0,d], (d, 1, k-1))",
    "tp": "Sum(rho[d]*tau[b,d], (b, 1, k-1), (d, 1, k-1))",
    "prevalence": "Sum(rho[d], (d, 1, k-1))",
    "prior_odds": "prevalence/rho[0]",
    "sensitivity": "tp/prevalence",
    "specificity": "tau[0,0]",
    "ppv": "tp/(tp + fp)",
    "npv": "tn/(tn + fn)",
    "accuracy": "tp + tn",
    "stage_accuracy": "Sum(rho[d]*tau[d,d], (d, 0, k-1))",
    "under_staged": "Sum(rho[d]*tau[b,d], (d, b+1, k-1), (b, 0, k-1))",
    "over_staged": "1 - stage_accuracy - under_staged",
    "youden": "Sum(tau[d,d], (d, 0, k-1)) - 1",
    "youden_normalized": "youden/(k - 1)",
    "eu_rule_in": "r*tn + tp",
    "eu_rule_out": "tn + tp/r",
    "el_rule_in": "r*fp - tp",
    "el_rule_out": "fp - tp/r",
    "nb_rule_in": "tp - r*fp",
    "nb_rule_out": "tn - fn/r",
    "rnb_rule_in": "nb_rule_in/prevalence",
    "rnb_rule_out": "nb_rule_out/rho[0]",
    "nb_negative_test": "r*tn - fn",
    "cost_of_mistakes": "fn + r*fp",
    "eu_random": "r*rho[0]*q[0] + (1 - q[0])*prevalence",
    "nb_random": "eu_rule_in - eu_random",
    "rnb_random": "nb_random/(r*rho[0] + prevalence - eu_random)",
    "weighted_accuracy": "eu_rule_in/(r*rho[0] + prevalence)",
    "gplr": "sensitivity/(1 - specificity)",
    "gnlr": "(1 - sensitivity)/specificity",
    "gnlr_stage1": "fn/(rho[1]*tau[0,0])",
    "diagnostic_odds_ratio": "tp*tn/(fp*fn)",
    "oos": "r/prior_odds",
    "r_upper": "tp/fp",
    "r_lower_exact": "fn/tn",
    "r_lower": "prior_odds",
    "r_mid": "(r_lower + r_upper)/2",
    "r_utility": "tp/tn",
    "r_loss": "fn/fp",
    "r_summed": "(Sum(-u[b,0], (b, 1, k-1)) + u[0,0])"
    "/(Sum(-u[0,d], (d, 1, k-1)) + Sum(u[b,d], (b, 1, k-1), (d, 1, k-1)))",
    "expected_utility": f"Sum(rho[d]*tau[b,d]*u[b,d], {EVERYWHERE})",
    "expected_loss": "-expected_utility",
    "eu_perfect": "Sum(rho[i]*MaxOver(u[j,i], (j, 0, k-1)), (i, 0, k-1))",
    "eu_no_test": "MaxOver(Sum(rho[i]*u[j,i], (i, 0, k-1)), (j, 0, k-1))",
    "net_benefit": "expected_utility - eu_no_test - harm",
    "relative_utility": "net_benefit/(eu_perfect - eu_no_test)",
}


@pytest.mark.parametrize("name", CATALOGUE)
def test_each_quantity_arrives_at_its_known_formula(name):
    assert nbsym.prove(f"{name} == {TABLE[name]}").summary == "proved for every k >= 2"


TRUE = """
Sum(tau[i,j], (i, j+2, k-1), (j, 0, k-1)) >= 0
Equivalent(ppv > prevalence, gplr > 1)
Equivalent(diagnostic_odds_ratio > 1, sensitivity + specificity > 1)
Equivalent(nb_rule_in > 0, ppv > r/(1 + r))
0 < sensitivity < 1
0 < under_staged < 1
over_staged >= fp
rnb_random < 1
Implies(a < c, tp - a*fp > tp - c*fp)
Implies(And(sensitivity > 0.9, specificity > 0.9), accuracy > 0.9)
Implies(r == prior_odds, rnb_rule_in == sensitivity + specificity - 1)
prevalence*rho[0] <= 1/4
r + 1/r >= 2
k**2 - 7*k + 13 > 0
(k - 2)*(k - 3) >= 0
(tp*tn - fp*fn)**2 <= (tp + fp)*(tp + fn)*(tn + fp)*(tn + fn)
Sum(rho[i]**2, (i, 0, k-1)) < 1
Sum(rho[i]*(u[0,i] - m)**2, (i, 0, k-1)) >= 0
Sum(rho[i]/(1 + rho[i]), (i, 0, k-1)) > 0
Sum(i*rho[i], (i, 0, k-1)) == Sum(rho[j], (j, i, k-1), (i, 1, k-1))
prevalence <= Sum(i*rho[i], (i, 0, k-1)) < k - 1
Sum(i**3, (i, 1, k)) == (k*(k + 1)/2)**2
Sum(i, (i, 1, n)) == n*(n + 1)/2
Sum(a[i+1] - a[i], (i, 0, k-1)) == a[k] - a[0]
Sum(a[i] + c[i], (i, 1, n)) == Sum(a[i], (i, 1, n)) + Sum(c[j], (j, 1, n))
Sum(1/(i*(i + 1)), (i, 1, k-1)) == 1 - 1/k
Sum(1/rho[i+1] - 1/rho[i], (i, 0, k-2)) == 1/rho[k-1] - 1/rho[0]
Sum(rho[k-i]*tau[0,k-i], (i, 1, k-1)) == fn
Sum(tau[i,k-1-i], (i, 0, k-1)) == Sum(tau[k-1-i,i], (i, 0, k-1))
Sum(rho[d]*tau[d+j,d], (j, 1, k-1-d), (d, 0, k-1)) == over_staged
Sum(rho[i]*q[n-i], (i, 0, n), (n, 0, k-1)) == Sum(rho[i]*q[j], (j, 0, k-1-i), (i, 0, k-1))
2*Sum(rho[i]*rho[j], (j, 0, i-1), (i, 0, k-1)) + Sum(rho[i]**2, (i, 0, k-1)) == 1
Sum(Sum(rho[i], (i, 1, k-1))*rho[i], (i, 0, k-1)) == prevalence
Sum(rho[d]*tau[b,d]/Sum(rho[j]*tau[b,j], (j, 0, k-1)), (d, 0, k-1)) == 1
Sum(rho[d]*tau[b,d]*KroneckerDelta(b, d), (b, 0, k-1), (d, 0, k-1)) == stage_accuracy
Sum(tau[j,i], (j, 1, k-1)) == 1 - tau[0,i]
Sum(rho[j], (j, 0, i)) <= 1
Implies(i != j, rho[i] + rho[j] <= 1)
Implies(i >= 1, rho[i]*tau[0,i] <= fn)
W[i] <= 1
relative_utility <= 1
accuracy <= Max(sensitivity, specificity)
sensitivity <= MaxOver(1 - tau[0,i], (i, 1, k-1))
Abs(sensitivity - specificity) < 1
log(gplr) == log(sensitivity) - log(1 - specificity)
sqrt(sensitivity*specificity) <= (sensitivity + specificity)/2
"""


@pytest.mark.parametrize("claim", TRUE.strip().splitlines())
def test_true_for_every_k(claim):
    assert nbsym.prove(claim).summary == "proved for every k >= 2"


@pytest.mark.parametrize(
    ("claim", "summary"),
    [
        ("k < 50", "refuted at k = 50; true for k = 2 to 49"),
        ("(k - 100)**2*rho[0] > 0", "refuted at k = 100; true for k = 2 to 99"),
        ("youden < 10", "refuted at k = 12; true for k = 2 to 11"),
        ("Implies(gplr > 1, youden > 0)", "refuted at k = 3; true for k = 2"),
        ("W[i] < 1", "refuted at k = 2; true for every k >= 3"),
        ("Sum(rho[i], (i, 0, 2)) == 1", "refuted at k = 4; true for k = 3"),
        ("Sum(rho[i], (i, 3, k-1)) == 0", "refuted at k = 4; true for k = 2, 3"),
        ("rho[7] + rho[k-3] < 2", "proved for every k >= 8"),
        ("Sum(rho[i+1], (i, 3, k-1)) == 0", "proved for k = 2, 3"),
        ("Sum(1, (i, 1, n)) < k", "refuted at k = 2"),
        ("Implies(r == r_upper, nb_rule_out > 0)", "refuted at k = 2"),
        ("eu_no_test == eu_perfect", "refuted at k = 2"),
    ],
)
def test_where_a_claim_holds(claim, summary):
    assert nbsym.prove(claim).summary == summary


def test_failures_that_sampling_would_miss():
    assert nbsym.prove("r != 17/3").witness == {"r": Fraction(17, 3)}
    assert 0 < nbsym.prove("rho[0] > 1e-60").witness["rho"][0] <= Fraction(1, 10**60)
    specificity = nbsym.prove("(tau[0,0] - 1/7)**2 > 1e-12").witness["tau"][0][0]
    assert abs(specificity - Fraction(1, 7)) <= Fraction(1, 10**6)


def test_a_three_stage_formula_is_proved_at_its_own_size_only():
    claim = "eu_rule_in == r*rho[0]*tau[0,0] + rho[1]*(tau[1,1] + tau[2,1]) + rho[2]*(tau[2,2] + tau[1,2])"
    assert nbsym.prove(claim, k=3).status == "proved"
    assert nbsym.prove(claim).summary == "refuted at k = 4; true for k = 3"
    assert len(nbsym.prove(claim, k=12).witness["tau"]) == 12


def test_a_formula_written_out_for_forty_stages():
    terms = " + ".join(f"rho[{i}]*(1 - tau[0,{i}])" for i in range(1, 40))
    assert nbsym.prove(f"tp == {terms}", k=40)
    assert nbsym.prove(f"tp == {terms}", k=41).status == "refuted"


@pytest.mark.parametrize(
    ("claim", "assume", "summary"),
    [
        ("gnlr < 1", "Implies(i >= 1, tau[0,i] < tau[0,0])", "proved for every k >= 2"),
        (
            "expected_utility <= Sum(rho[d]*u[d,d], (d, 0, k-1))",
            "u[b,d] <= u[d,d]",
            "proved for every k >= 2",
        ),
        ("youden == 0", "tau[b,d] == q[b]", "proved for every k >= 2"),
        ("stage_accuracy < accuracy", "k >= 3", "proved for every k >= 3"),
        ("rho[i] <= prevalence", "i >= 1", "proved for every k >= 2"),
        ("sensitivity > 1/2", "tau[0,1] == 1/3", "refuted at k = 3; true for k = 2"),
    ],
)
def test_assumptions(claim, assume, summary):
    assert nbsym.prove(claim, assume=assume).summary == summary
    assert nbsym.prove(claim).k == 2


@pytest.mark.parametrize(
    "claim",
    ["Sum(rho[i]**3, (i, 0, k-1)) >= 1/k**2", "k < 1000", "exp(r) > r**2", "Sum(rho[i*i], (i, 0, 1)) < 2"],
)
def test_what_is_out_of_reach_is_undecided(claim):
    verdict = nbsym.prove(claim)
    assert (verdict.status, verdict.witness, bool(verdict)) == ("undecided", None, False)
    assert verdict.reason
