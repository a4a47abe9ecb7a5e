"""The value of a test under a utility matrix that the user writes, with symbols in it."""

from sympy import Expr, ImmutableMatrix, Symbol, expand, factor_terms, solve

from nbsym.algebra.forms import resolve
from nbsym.algebra.indices import with_entries
from nbsym.algebra.solving import root
from nbsym.algebra.sums import at_size
from nbsym.algebra.symbols import harm, u
from nbsym.errors import InputError

HIGHEST_DEGREE = 2


def with_utilities(matrix: ImmutableMatrix, formula: Expr) -> Expr:
    """A formula at the matrix's size, with the matrix in the place of u."""
    return with_entries(at_size(resolve(formula), matrix.cols, matrix.rows), u, lambda *at: matrix[at])


def gain_over(matrix: ImmutableMatrix, action: int) -> Expr:
    """The net benefit over giving everyone one action.

    Measuring each column from that action's utility changes no difference, and makes the action worth 0.
    """
    measured = ImmutableMatrix(
        *matrix.shape, lambda row, column: matrix[row, column] - matrix[action, column]
    )
    return with_utilities(measured, Symbol("expected_utility")) - harm


def break_even(gain: Expr, unknown: Symbol) -> list[Expr]:
    """The values of `unknown` at which the gain is zero; none where it does not depend on it."""
    numerator = expand(gain.as_numer_denom()[0])
    if not numerator.has(unknown):
        return []
    polynomial = numerator.as_poly(unknown)
    if polynomial is None or polynomial.degree() > HIGHEST_DEGREE:
        raise InputError(
            f"The net benefit is not a polynomial of degree {HIGHEST_DEGREE} or less in {unknown}, so its "
            "break-even value has no short formula. Name the whole term as one symbol."
        )
    roots = (
        [root(gain, unknown)]
        if polynomial.degree() == 1
        else solve(polynomial, unknown, simplify=False, check=False)
    )
    return [factor_terms(value) for value in roots]
