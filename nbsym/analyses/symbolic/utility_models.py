"""`nbsym.utility_model`."""

from dataclasses import dataclass
from typing import Any

from sympy import Basic, Expr, ImmutableMatrix, Symbol, expand, factor_terms, solve

from nbsym.algebra.factoring import root
from nbsym.algebra.forms import resolve
from nbsym.algebra.indices import with_entries
from nbsym.algebra.sums import at_size
from nbsym.algebra.symbols import checked_size, harm, u
from nbsym.errors import InputError, require_choice
from nbsym.notation.nodes import evaluated
from nbsym.notation.reading import read

_HIGHEST_DEGREE = 2


@dataclass(frozen=True)
class UtilityModel:
    """Every formula is a SymPy expression, which `nbsym.latex`, `nbsym.kernel` and `nbsym.export` take."""

    matrix: ImmutableMatrix

    def formula(self, formula: str | Expr) -> Expr:
        """Any formula or catalogue name, with this matrix in the place of u."""
        sized = at_size(resolve(evaluated(read(formula))), self.matrix.cols, self.matrix.rows)
        return with_entries(sized, u, lambda *at: self.matrix[at])

    @property
    def expected_utility(self) -> Expr:
        return self.formula("expected_utility")

    @property
    def net_benefit(self) -> Expr:
        """Over the best action without a test, less the symbol `harm`."""
        return self.formula("net_benefit")

    @property
    def relative_utility(self) -> Expr:
        return self.formula("relative_utility")

    def net_benefit_over(self, action: int) -> Expr:
        """Over giving everyone the action of that row."""
        if action not in range(self.matrix.rows):
            raise InputError(f"action must be a row from 0 to {self.matrix.rows - 1}; got {action!r}.")
        # Measuring each column from that action's utility changes no difference, and makes the action worth 0.
        baseline = ImmutableMatrix([self.matrix.row(action)] * self.matrix.rows)
        return UtilityModel(self.matrix - baseline).expected_utility - harm

    def break_even(self, symbol: str | Symbol) -> dict[int, list[Expr]]:
        """For each action, the values of `symbol` at which testing ties with giving everyone that action."""
        known = {free.name: free for free in (*sorted(self.matrix.atoms(Symbol), key=str), harm)}
        require_choice("The symbol", str(symbol), known)
        return {
            row: _roots(self.net_benefit_over(row), known[str(symbol)]) for row in range(self.matrix.rows)
        }


def _roots(gain: Expr, unknown: Symbol) -> list[Expr]:
    """The values of `unknown` at which the gain is zero; none where it does not depend on it."""
    numerator = expand(gain.as_numer_denom()[0])
    if not numerator.has(unknown):
        return []
    polynomial = numerator.as_poly(unknown)
    if polynomial is None or polynomial.degree() > _HIGHEST_DEGREE:
        raise InputError(
            f"The net benefit is not a polynomial of degree {_HIGHEST_DEGREE} or less in {unknown}, so its "
            "break-even value has no short formula. Name the whole term as one symbol."
        )
    roots = (
        [root(gain, unknown)]
        if polynomial.degree() == 1
        else solve(polynomial, unknown, simplify=False, check=False)
    )
    return [factor_terms(value) for value in roots]


def utility_model(utility: Any = None, *, loss: Any = None) -> UtilityModel:
    """The algebra of your own utility (or `loss`) matrix: a row for each action, a column for each true stage.

    Entries are numbers, formula strings or SymPy expressions. The result has `.expected_utility`,
    `.net_benefit`, `.relative_utility`, `.net_benefit_over(action)` and `.break_even(symbol)`.

    >>> import nbsym
    >>> model = nbsym.utility_model([[0, 0], ["-C", "B"]])
    >>> model.expected_utility
    B*rho[1]*tau[1, 1] - C*rho[0]*tau[1, 0]
    >>> model.break_even("harm")[0]
    [B*rho[1]*tau[1, 1] - C*rho[0]*tau[1, 0]]
    """
    if (utility is None) == (loss is None):
        raise InputError("Give a utility matrix or a loss matrix, but not both.")
    given = utility if loss is None else loss
    table = given.to_numpy() if hasattr(given, "to_numpy") else given
    rows = table.tolist() if hasattr(table, "tolist") else table
    is_table = isinstance(rows, list | tuple) and all(isinstance(row, list | tuple) for row in rows)
    if not is_table or len({len(row) for row in rows}) != 1:
        raise InputError("The matrix must be a list of rows of equal length, one row for each action.")
    checked_size(len(rows), "The number of rows")
    checked_size(len(rows[0]), "The number of columns")
    matrix = ImmutableMatrix(
        [[_entry(cell, at, column) for column, cell in enumerate(row)] for at, row in enumerate(rows)]
    )
    return UtilityModel(matrix if loss is None else -matrix)


def _entry(cell: Any, row: int, column: int) -> Expr:
    try:
        entry = evaluated(read(cell if isinstance(cell, Basic) else str(cell)))
    except InputError as error:
        raise InputError(f"Row {row}, column {column} of the matrix: {error}") from None
    if not isinstance(entry, Expr) or str(cell) in ("nan", "inf", "-inf", "None"):
        raise InputError(
            f"Row {row}, column {column} of the matrix must be a number or a formula; got {cell!r}."
        )
    return entry
