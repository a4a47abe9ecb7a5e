"""`nbsym.solve`."""

from sympy import Basic, Indexed, Symbol
from sympy.core.relational import Relational

from nbsym.algebra.model import Model
from nbsym.analyses.inputs.formulas import Formula, optional_size, read_claim
from nbsym.analyses.inputs.own_model import Assume, Define, Using, own_model
from nbsym.errors import InputError
from nbsym.notation.reading import read
from nbsym.proof.solving.solutions import Solution, solution


def solve(
    equation: Formula,
    symbol: Formula,
    k: int | None = None,
    *,
    define: Define = (),
    assume: Assume = (),
    using: Using = None,
) -> list[Basic]:
    """Solve an equation or an inequality for a symbol, for every number of stages or for `k`.

    An equation gives the symbol's values. An inequality gives conditions, of which any one is enough. The
    list is proved to be right and complete wherever its formulas have a value; if it is not, the call raises.
    Solving for sensitivity, specificity or prevalence holds the other two fixed.

    >>> import nbsym
    >>> nbsym.solve("nb_rule_out == 0", "r")
    [fn/tn]
    >>> nbsym.solve("nb_rule_in > 0", "r")
    [r < tp/fp]
    """
    found = solved(equation, symbol, k, own_model(define, assume, using))
    return [case.rhs if found.is_equation else case for case in found.cases]


def solved(equation: Formula, symbol: Formula, k: int | None, model: Model) -> Solution:
    claim, unknown = read_claim(equation, model), read(symbol, model)
    if not isinstance(claim, Relational):
        raise InputError(f"Give one equation or inequality to solve, and assume the rest; got {equation}.")
    if not isinstance(unknown, Symbol | Indexed) or unknown.name in model.size_names:
        raise InputError(f"Solve for one symbol or entry, such as r or rho[0], but not a size; got {symbol}.")
    return solution(claim, unknown, model, optional_size(k))
