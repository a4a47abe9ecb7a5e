"""A test against not testing, and a `first` test against a `second`: the gains, and where they vanish."""

from functools import cache

from sympy import Add, Expr, Symbol

from nbsym.algebra.catalogue import CATALOGUE, fn, fp, tp
from nbsym.algebra.factoring import root
from nbsym.algebra.matrices import RULE_IN, RULE_OUT
from nbsym.algebra.symbols import harm, r, rho, tau


@cache
def gains_after_harm(*, mistakes: bool = True) -> dict[str, Expr]:
    """The catalogue's gains over treating no one and everyone, less a harm of testing given in true positives.

    Without `mistakes` they leave out what wrong results cost, which bounds each from above.
    """
    formulas = {}
    for matrix, name in ((RULE_IN, "nb_rule_in"), (RULE_OUT, "nb_rule_out")):
        gain = CATALOGUE[name].definition.xreplace({} if mistakes else {fp: 0, fn: 0})
        formulas[name] = gain - harm * matrix.explicit(2)[1, 1]
        formulas[f"r{name}"] = CATALOGUE[f"r{name}"].definition.xreplace({Symbol(name): formulas[name]})
    return formulas


def gain_over_another_test(stages: int, split: int) -> Expr:
    """The difference in `nb_rule_in`, where result 1 is positive on the first test alone and 2 on the second."""
    utility = RULE_IN.explicit(2)
    worth = utility[1, :] - utility[0, :]
    return Add(*(worth[int(d >= split)] * rho[d] * (tau[1, d] - tau[2, d]) for d in range(stages)))


def _lead(value: Expr, *parts: Symbol) -> Expr:
    first, second = (
        value.xreplace({part: Symbol(f"{part}_{test}") for part in parts}) for test in ("first", "second")
    )
    return first - second


def useful_range() -> dict[str, Expr]:
    """The r at which a test that harms ties with always treating, and with never treating."""
    gains = {"low": "nb_negative_test", "high": "nb_rule_in"}
    return {end: root(CATALOGUE[gain].definition - harm, r) for end, gain in gains.items()}


def swap_ratio() -> Expr:
    """The r at which their net benefits are equal, from each test's tp and fp."""
    return root(_lead(CATALOGUE["nb_rule_in"].definition, tp, fp), r)


def swap_prevalence() -> Expr:
    """The prevalence at which their expected utilities are equal, with the mix of diseased stages fixed.

    `healthy` and `diseased` are a test's expected utilities in those two groups.
    """
    share, healthy, diseased = Symbol("share"), Symbol("healthy"), Symbol("diseased")
    return root(_lead((1 - share) * healthy + share * diseased, healthy, diseased), share)
