"""The matrices of the model, for any number of stages."""

from collections.abc import Callable
from dataclasses import dataclass

from sympy import Add, Expr, ImmutableMatrix, Integer, KroneckerDelta, S

from nbsym.algebra.indices import with_entries
from nbsym.algebra.sums import total
from nbsym.algebra.symbols import b, d, i, j, k, n_results, q, r, rho, tau, u

# A span of rows or columns is an index and the limits, if any, that it is summed over.
Span = tuple[Expr, tuple[tuple[Expr, Expr, Expr], ...]]
NEGATIVE: Span = (S.Zero, ())
POSITIVE: Span = (j, ((j, S.One, n_results - 1),))
ANY_RESULT: Span = (b, ((b, S.Zero, n_results - 1),))
HEALTHY: Span = (S.Zero, ())
DISEASED: Span = (i, ((i, S.One, k - 1),))
ANY_STAGE: Span = (d, ((d, S.Zero, k - 1),))


@dataclass(frozen=True)
class StageMatrix:
    """A matrix given by its entry at (result, stage), so that its size can stay symbolic."""

    latex: str
    meaning: str
    entry: Callable[[Expr, Expr], Expr]

    def explicit(self, stages: int, results: int | None = None) -> ImmutableMatrix:
        return ImmutableMatrix(results or stages, stages, lambda *at: self.entry(*map(Integer, at)))

    def block(self, rows: Span, columns: Span) -> Expr:
        """The sum of the entries in the given rows and columns."""
        return total(self.entry(rows[0], columns[0]), *rows[1], *columns[1])

    def weighted_by(self, other: "StageMatrix") -> "StageMatrix":
        return StageMatrix(
            rf"{self.latex} \circ {other.latex}",
            f"{self.meaning}, weighted entry by entry",
            lambda result, stage: self.entry(result, stage) * other.entry(result, stage),
        )


def _collapsed(result: Expr, stage: Expr) -> Expr:
    """Defined where each index is 0 or known to be above 0, as in the four blocks."""
    if result == 0 and stage == 0:
        return r
    return S.One if result != 0 and stage != 0 else S.Zero


CLASSIFICATION = StageMatrix(r"\mathbf{P}", "classification matrix", lambda *at: tau[at])
YIELD = StageMatrix(r"\mathbf{Y}", "yield table", lambda result, stage: rho[stage] * tau[result, stage])
UTILITY = StageMatrix(r"\mathbf{U}", "utility matrix", lambda *at: u[at])
LOSS = StageMatrix(r"\mathbf{L}", "loss matrix", lambda *at: -UTILITY.entry(*at))
RULE_IN = StageMatrix(r"\mathbf{U}^{RI}", "collapsed utility matrix for rule-in", _collapsed)
RULE_OUT = StageMatrix(
    r"\mathbf{U}^{RO}", "collapsed utility matrix for rule-out", lambda *at: RULE_IN.entry(*at) / r
)


def _loss_against_never_treating(utility: StageMatrix) -> Callable[[Expr, Expr], Expr]:
    return lambda result, stage: utility.entry(S.Zero, stage) - utility.entry(result, stage)


RULE_IN_LOSS = StageMatrix(
    r"\mathbf{L}^{RI}",
    "loss matrix for rule-in, against never treating",
    _loss_against_never_treating(RULE_IN),
)
RULE_OUT_LOSS = StageMatrix(
    r"\mathbf{L}^{RO}",
    "loss matrix for rule-out, against never treating",
    _loss_against_never_treating(RULE_OUT),
)

MATRICES = {
    "classification": CLASSIFICATION,
    "yield": YIELD,
    "utility": UTILITY,
    "loss": LOSS,
    "utility_rule_in": RULE_IN,
    "utility_rule_out": RULE_OUT,
    "loss_rule_in": RULE_IN_LOSS,
    "loss_rule_out": RULE_OUT_LOSS,
}

# The classification matrices of the tests that a real one is measured against.
TESTS: dict[str, Callable[[Expr, Expr], Expr]] = {
    "never_treat": lambda result, stage: KroneckerDelta(result, 0),
    "always_treat": lambda result, stage: KroneckerDelta(result, 1),
    "random": lambda result, stage: q[result],
    "perfect": KroneckerDelta,
}


def collapsed_expectation(matrix: StageMatrix) -> Expr:
    """The mean entry of a matrix that tells only negative from positive and healthy from diseased."""
    weighted = YIELD.weighted_by(matrix)
    return Add(
        *(weighted.block(rows, columns) for rows in (NEGATIVE, POSITIVE) for columns in (HEALTHY, DISEASED))
    )


def under_test(expr: Expr, test: str) -> Expr:
    """`expr` with one of TESTS in the place of tau."""
    if test == "perfect":  # it needs a result for each stage
        expr = expr.xreplace({n_results: k})
    return with_entries(expr, tau, TESTS[test])
