"""Each way in which the prover rewrites a formula keeps its value, also where sums are nested or empty."""

from contextlib import suppress
from math import inf
from random import Random

from nbsym.algebra.model import K_STAGE
from nbsym.notation import nodes
from nbsym.notation.reading import read
from nbsym.proof.bounds.expansion import SumTerm, over_one_denominator, total
from nbsym.proof.bounds.merging import mergings
from nbsym.proof.claims import tree
from nbsym.proof.claims.affine import size_facts
from nbsym.proof.claims.problem import pose
from nbsym.proof.claims.relations import NULL
from nbsym.proof.counterexamples.witnesses import fails_at
from nbsym.proof.explaining.writing import FormWriter
from nbsym.proof.limits import Budget, Clock, Undefined, Unsupported
from nbsym.proof.normal_forms.normal_form import Normaliser
from nbsym.proof.normal_forms.region import Region


def nested_sum(random, outer=()):
    """Its denominators are often 0 just where a range is empty."""
    name = "ijl"[len(outer)]
    low = random.choice(["0", "0", "1", "3", *(f"{each} + 1" for each in outer)])
    high = random.choice(["k - 1", "k - 1", "k - 2", *outer])
    at, other = (random.choice([name, *outer]) for _ in range(2))
    factors = [f"rho[{name}]", f"tau[{at},{other}]", f"u[{at},{other}]", at, f"Abs({at} - {other} - 1)", "1"]
    factors += [f"1/({high} - ({low}) + 1)", f"1/Sum(rho[m], (m, {low}, {high}))", f"1/({at} + 1)"]
    if len(outer) < 2 and random.random() < 0.6:
        inner = nested_sum(random, (*outer, name))
        factors = [random.choice(factors), random.choice([inner, inner, f"Abs({inner})"])]
    return f"Sum({'*'.join(random.sample(factors, 2))}, ({name}, {low}, {high}))"


def posed(seed):
    random = Random(seed)
    first = nested_sum(random)
    second = random.choice([nested_sum(random), first.replace("[i,", "[j,") if "(j," in first else "0"])
    return pose(read(f"{first} - {second} == 0"), (), K_STAGE)


def budget():
    return Budget(Clock(inf), 30_000)


def differs(problem, first=2):
    return any(fails_at(problem, size, 2, budget()) for size in range(first, first + 3))


def test_a_normal_form_has_the_value_of_its_formula(seeds=range(40)):
    compared = 0
    for seed in seeds:
        problem = posed(seed)
        normaliser, claim = Normaliser(Region(None), budget()), problem.claim.node
        with suppress(Unsupported, Undefined):
            if not problem.claim.indices:
                form = FormWriter(normaliser, problem).ratio(normaliser.value(claim.left, normaliser.scope))
                same = pose(nodes.equation(claim.source.lhs, form), (), K_STAGE)
                assert not differs(same, max(normaliser.region.valid_from, 2)), seed
                compared += 1
    assert compared > len(seeds) // 2


def test_sums_keep_their_value_over_one_denominator_and_as_one_sum(seeds=range(60, 100)):
    compared = 0
    for seed in seeds:
        problem = posed(seed)
        with suppress(Unsupported):
            above, below = over_one_denominator(problem.claim.node.left, budget())
            cleared = tree.Times((problem.claim.node.left, SumTerm.of(below).node))
            assert not differs(problem.claiming(tree.Relation(cleared, total(above), NULL))), seed
            for merged in mergings(above, frozenset(size_facts(None)), budget()) if above else ():
                as_one = total(SumTerm(ranges=merged.ranges) * part for part in merged.parts)
                assert not differs(problem.claiming(tree.Relation(as_one, total(above), NULL))), seed
                compared += 1
    assert compared > len(seeds) // 4
