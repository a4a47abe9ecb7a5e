"""The theorems about the catalogue, and the proof of them and of every derivation step."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from nbsym.algebra.catalogue import CATALOGUE
from nbsym.algebra.forms import catalogue_steps
from nbsym.algebra.model import K_STAGE
from nbsym.notation import nodes
from nbsym.notation.reading import read
from nbsym.proof.prover import decide
from nbsym.proof.verdict import Verdict


class Theorem(NamedTuple):
    title: str
    claim: str
    options: Mapping[str, Any] = {}  # of `nbsym.prove`


_TWO_STAGES = {"k": 2}
_COSTS = "Implies(b >= 1, u[b, 0] - u[0, 0] == -C)"
_BENEFITS = "Implies(And(b >= 1, d >= 1), u[b, d] - u[0, d] == B)"
_NEVER_TREAT = "Sum(rho[d]*u[0, d], (d, 0, k-1))"
_HEALTHY, _NEGATIVE = "KroneckerDelta(d, 0)", "KroneckerDelta(b, 0)"
_COLLAPSED = {"u[b, d]": f"r*{_NEGATIVE}*{_HEALTHY} + (1 - {_NEGATIVE})*(1 - {_HEALTHY})", "harm": "0"}
_IN_RANGE = "r_lower_exact < r < r_upper"


THEOREMS = (
    Theorem(
        "Two stages: the expected utility is the binary one",
        "eu_rule_in == r*rho[0]*tau[0,0] + rho[1]*tau[1,1]",
        _TWO_STAGES,
    ),
    Theorem(
        "Two stages: the relative net benefit for rule-in is the binary one",
        "rnb_rule_in == tau[1,1] - r*(1 - tau[0,0])*rho[0]/rho[1]",
        _TWO_STAGES,
    ),
    Theorem(
        "Two stages: the relative net benefit for rule-out is the binary one",
        "rnb_rule_out == tau[0,0] - (1 - tau[1,1])*rho[1]/(r*rho[0])",
        _TWO_STAGES,
    ),
    Theorem(
        "Two stages: GPLR is the positive likelihood ratio",
        "gplr == tau[1,1]/(1 - tau[0,0])",
        _TWO_STAGES,
    ),
    Theorem(
        "Two stages: both GNLRs are the negative likelihood ratio",
        "gnlr == gnlr_stage1 == (1 - tau[1,1])/tau[0,0]",
        _TWO_STAGES,
    ),
    Theorem(
        "Two stages: the Youden index is the usual one",
        "youden == sensitivity + specificity - 1",
        _TWO_STAGES,
    ),
    Theorem(
        "A test beats never treating exactly below the upper bound",
        "Equivalent(nb_rule_in > 0, r < r_upper)",
    ),
    Theorem(
        "A test beats always treating exactly above the exact lower bound",
        "Equivalent(nb_rule_out > 0, r > r_lower_exact)",
    ),
    Theorem(
        "A random test is a mixture of never and always treating",
        "nb_random == q[0]*nb_rule_in + (1 - q[0])*r*nb_rule_out",
    ),
    Theorem("Inside the range of r, a test beats every random test", f"Implies({_IN_RANGE}, nb_random > 0)"),
    Theorem(
        "Outside the range of r, one of the two trivial random tests is as good",
        f"Equivalent({_IN_RANGE}, And(eu_rule_in > r*rho[0], eu_rule_in > prevalence))",
    ),
    Theorem(
        "The bounds are the odds of disease after each result",
        "And(r_upper == prior_odds*gplr, r_lower_exact == prior_odds*gnlr)",
    ),
    Theorem(
        "The range of r is not empty exactly for an informative test",
        "Equivalent(r_lower_exact < r_upper, gplr > 1)",
    ),
    Theorem(
        "The published range lies inside the exact one",
        "Implies(r_lower < r_upper, r_lower_exact < r_lower)",
    ),
    Theorem(
        "The collapse is exact for one cost C and one benefit B",
        f"Implies(r*B == C, expected_utility == {_NEVER_TREAT} + B*nb_rule_in)",
        {"assume": (_COSTS, _BENEFITS)},
    ),
    Theorem(
        "The collapsed matrix gives the expected utility for rule-in",
        "expected_utility == eu_rule_in",
        {"define": _COLLAPSED},
    ),
    Theorem(
        "With the collapsed matrix, relative utility is RNB for rule-in from the prior odds up",
        "Implies(r >= prior_odds, relative_utility == rnb_rule_in)",
        {"define": _COLLAPSED},
    ),
    Theorem(
        "With the collapsed matrix, relative utility is RNB for rule-out up to the prior odds",
        "Implies(r <= prior_odds, relative_utility == rnb_rule_out)",
        {"define": _COLLAPSED},
    ),
    Theorem("No test beats knowing the stage", "expected_utility <= eu_perfect"),
    Theorem(
        "The net benefit of a positive test is a constant less the cost of mistakes",
        "nb_rule_in == prevalence - cost_of_mistakes",
    ),
    Theorem(
        "The net benefit of a negative test is a constant less the cost of mistakes",
        "nb_negative_test == r*rho[0] - cost_of_mistakes",
    ),
    Theorem(
        "The benefit of correct diagnoses is a constant less the cost of mistakes",
        "eu_rule_in == r*rho[0] + prevalence - cost_of_mistakes",
    ),
)


def prove_theorems() -> Iterator[Verdict]:
    for title, claim, options in THEOREMS:
        define = [(read(left), read(right)) for left, right in options.get("define", {}).items()]
        assume = [read(assumption) for assumption in options.get("assume", ())]
        yield replace(
            decide(read(claim), K_STAGE.extended(definitions=define, assumptions=assume), k=options.get("k")),
            title=title,
        )


def prove_derivations() -> Iterator[Verdict]:
    for name in CATALOGUE:
        for number, step in enumerate(catalogue_steps(name), 1):
            verdict = decide(nodes.equation(step.left, step.right))
            yield replace(verdict, title=f"{name}, step {number}: {step.reason}")
