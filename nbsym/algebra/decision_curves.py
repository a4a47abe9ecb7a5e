"""What a decision curve plots at each threshold."""

from functools import cache

from sympy import Add, Expr, Symbol

from nbsym.algebra import catalogue
from nbsym.algebra.catalogue import CATALOGUE
from nbsym.algebra.matrices import RULE_IN, RULE_OUT
from nbsym.algebra.symbols import harm, rho, tau


@cache
def gains_after_harm(*, mistakes: bool = True) -> dict[str, Expr]:
    """The catalogue's gains over treating no one and everyone, less a harm of testing given in true positives.

    Without `mistakes` they leave out what wrong results cost, which bounds each from above.
    """
    formulas = {}
    for matrix, name in ((RULE_IN, "nb_rule_in"), (RULE_OUT, "nb_rule_out")):
        gain = CATALOGUE[name].definition.xreplace({} if mistakes else {catalogue.fp: 0, catalogue.fn: 0})
        formulas[name] = gain - harm * matrix.explicit(2)[1, 1]
        formulas[f"r{name}"] = CATALOGUE[f"r{name}"].definition.xreplace({Symbol(name): formulas[name]})
    return formulas


def gain_over_another_test(stages: int, split: int) -> Expr:
    """The difference in `nb_rule_in`, where result 1 is positive on the first test alone and 2 on the second."""
    utility = RULE_IN.explicit(2)
    worth = utility[1, :] - utility[0, :]
    return Add(*(worth[int(d >= split)] * rho[d] * (tau[1, d] - tau[2, d]) for d in range(stages)))
