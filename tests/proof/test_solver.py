"""Systems built around a known solution, which the solver must never call impossible."""

from collections import Counter
from contextlib import suppress
from fractions import Fraction
from random import Random

import pytest

from nbsym.algebra.model import K_STAGE
from nbsym.errors import InputError
from nbsym.notation.reading import read
from nbsym.proof.claims.relations import RELATIONS, sign_of
from nbsym.proof.limits import Budget, Clock, Unsupported
from nbsym.proof.normal_forms.polynomial import Polynomial, number
from nbsym.proof.normal_forms.ratio import Ratio
from nbsym.proof.prover import decide
from nbsym.proof.signs import solver
from nbsym.proof.signs.logic import Conjunction, Sign, has_sign, leaves
from nbsym.proof.signs.solver import Solver, System
from tests.proof.bound_generator import BoundGenerator
from tests.proof.brute_force import text


def planted(seed):
    random = Random(seed)
    point = {
        name: Fraction(random.randint(-2, 4), random.randint(1, 2)) for name in range(random.randint(1, 4))
    }

    def monomial():
        names = sorted(random.sample([*point], random.randint(0, min(2, len(point)))))
        return tuple((name, random.choice((1, 1, 1, 2))) for name in names)

    def polynomial():
        drawn = Polynomial((monomial(), random.randint(-3, 3)) for _ in range(random.randint(1, 4)))
        return drawn - number(drawn.at(point) + random.choice((0, 0, Fraction(1, 9), Fraction(-1, 9))))

    formulas = []
    for _ in range(random.randint(1, 5)):
        ratio = Ratio.of(polynomial()) * Ratio.of(polynomial()) ** random.choice((0, 0, 1, 2))
        signs = [signs for signs in RELATIONS.values() if sign_at(ratio, point) in signs]
        formulas.append(has_sign(ratio, random.choice(signs)))
    return System(
        frozenset(name for name in point if point[name] > 0 and random.random() < 0.7), {}
    ), formulas


def sign_at(ratio, point):
    value = ratio.scale
    for factor, power in ratio.factors.items():
        value *= factor.at(point) ** power
    return sign_of(value)


def test_a_system_with_a_solution_is_never_refuted(seeds=range(400)):
    solved = 0
    for seed in seeds:
        system, formulas = planted(seed)
        with suppress(Unsupported):
            model = Solver(Budget(Clock(60), 20_000)).solve(system, *formulas)
            assert model is not None, seed
            solved += all(sign_at(leaf.ratio, model) in leaf.signs for f in formulas for leaf in leaves(f))
    assert solved > 0.8 * len(seeds)


def _in_z3(z3, formula):
    if not isinstance(formula, Sign):
        return (z3.And if isinstance(formula, Conjunction) else z3.Or)(
            [_in_z3(z3, part) for part in formula.parts]
        )
    value = z3.RealVal(str(formula.ratio.scale))
    for factor, power in formula.ratio.factors.items():  # only the sign counts, and a denominator is not zero
        terms = (
            z3.Product(z3.RealVal(str(c)), *(z3.Real(f"x{name}") for name, n in monomial for _ in range(n)))
            for monomial, c in factor.terms.items()
        )
        value = z3.Product(value, *[z3.Sum(*terms)] * (2 - power % 2))
    return z3.Or([{1: value > 0, 0: value == 0, -1: value < 0}[sign] for sign in formula.signs])


def impossible_systems(monkeypatch, seeds):
    """Every system that the solver calls impossible while generated claims are decided."""
    found, solve, depth = [], Solver.solve, [0]

    def recording(self, system, *formulas):
        depth[0] += 1
        try:
            solution = solve(self, system, *formulas)
        finally:
            depth[0] -= 1
        if solution is None and not depth[0]:
            found.append((system, formulas))
        return solution

    monkeypatch.setattr(Solver, "solve", recording)
    for seed in seeds:
        claim = BoundGenerator(Random(seed)).claim(
            ("inequality", "logic", "assumptions", "squares")[seed % 4]
        )
        model = K_STAGE.extended(assumptions=[read(text(assumption)) for assumption in claim.assumptions])
        with suppress(InputError):
            decide(read(text(claim.statement)), model, time_limit=0.3)
    return found


def second_opinions(z3, systems):
    opinions = Counter()
    for system, formulas in systems:
        other = z3.SolverFor("QF_NRA")
        other.set(timeout=2000)
        other.add(*(z3.Real(f"x{name}") > 0 for name in system.positive), *(_in_z3(z3, f) for f in formulas))
        opinions[str(other.check())] += 1
    return opinions


def test_z3_agrees_with_each_impossibility(monkeypatch):
    z3 = pytest.importorskip("z3")
    opinions = second_opinions(z3, impossible_systems(monkeypatch, range(40)))
    assert not opinions["sat"] and opinions["unsat"] > 15, opinions


def test_z3_notices_a_planted_fault(monkeypatch):
    z3 = pytest.importorskip("z3")
    evident = solver.evident_signs
    monkeypatch.setattr(solver, "evident_signs", lambda p, positive: evident(p, positive | set(p.degrees)))
    assert second_opinions(z3, impossible_systems(monkeypatch, range(20)))["sat"]
