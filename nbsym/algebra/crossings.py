"""Where a test is worth the same as not testing, and where two tests, `first` and `second`, tie."""

from sympy import Expr, Symbol

from nbsym.algebra.catalogue import CATALOGUE, fp, tp
from nbsym.algebra.solving import root
from nbsym.algebra.symbols import harm, r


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
