"""Systems built around a known solution, which the solver must never call impossible."""

from contextlib import suppress
from fractions import Fraction
from random import Random

from nbsym.proof.limits import Budget, Clock, Unsupported
from nbsym.proof.logic import has_sign, leaves
from nbsym.proof.polynomial import Polynomial, Ratio, number
from nbsym.proof.solver import Solver, System
from nbsym.proof.terms import RELATIONS, sign_of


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
