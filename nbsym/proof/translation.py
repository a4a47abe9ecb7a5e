"""From a SymPy tree to the prover's, with the catalogue's names written out."""

from collections.abc import Mapping
from fractions import Fraction
from functools import cache

import sympy
from sympy import Basic, Expr, Indexed, IndexedBase, Symbol
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanAtom

from nbsym.algebra.catalogue import CATALOGUE
from nbsym.algebra.symbols import MaxOver, k, n_results
from nbsym.errors import InputError
from nbsym.notation.limits import MAX_DEPTH, MAX_EXPONENT, MAX_NODES
from nbsym.notation.nodes import RANKS
from nbsym.proof import terms
from nbsym.proof.affine import Affine, K, index, whole
from nbsym.proof.limits import Unsupported
from nbsym.proof.terms import Holds, Node, minus

SIZES = ("k", "n_results")
ABBREVIATIONS = {"O": "prior_odds"}
NUMBERS = ("r", "harm")

Scope = Mapping[str, Affine]


def is_known(name: str) -> bool:
    return name in CATALOGUE or name in (*SIZES, *NUMBERS, *ABBREVIATIONS)


def check_size(expr: Basic) -> None:
    pending = [(expr, 0)]
    for _ in range(MAX_NODES):
        node, depth = pending.pop()
        if depth > MAX_DEPTH:
            raise Unsupported(f"it is nested more than {MAX_DEPTH} deep")
        if not isinstance(node, Indexed):
            pending.extend((part, depth + 1) for part in node.args)
        if not pending:
            return
    raise Unsupported(f"it has more than {MAX_NODES:,} parts")


def free_indices(expr: Basic, bound: frozenset[str] = frozenset(), in_position: bool = False) -> set[str]:
    """The symbols that stand in an index or a limit and that no sum binds."""
    if isinstance(expr, Symbol):
        return {expr.name} - bound - set(SIZES) if in_position else set()
    found: set[str] = set()
    if isinstance(expr, sympy.Sum | MaxOver):
        for name, *ends in reversed(expr.limits):
            found = found.union(*(free_indices(end, bound, True) for end in ends))
            bound |= {name.name}
        return found | free_indices(expr.function, bound, in_position)
    if isinstance(expr, Indexed | sympy.KroneckerDelta):
        positions = expr.indices if isinstance(expr, Indexed) else expr.args[:2]
        return found.union(*(free_indices(position, bound, True) for position in positions))
    return found.union(*(free_indices(part, bound, in_position) for part in expr.args))


def definition_of(name: str) -> Expr:
    """A quantity's definition for a table with one result for each stage."""
    return CATALOGUE[name].definition.xreplace({n_results: k})


@cache
def _quantity(name: str) -> Node:
    return Translator(name).number(definition_of(name), {})


class Translator:
    """Gives each bound index a name of its own, and notes the symbols that are not the model's."""

    def __init__(self, owner: str = "") -> None:
        self._owner = owner
        self.unknown: dict[str, None] = {}
        self.quantities: dict[str, None] = {}
        self._bound = 0

    def statement(self, expr: Basic, scope: Scope) -> Node:
        if isinstance(expr, BooleanAtom):
            return terms.AllOf(()) if expr else terms.FALSE
        if isinstance(expr, Relational):
            return self._comparison(expr, scope)
        if not isinstance(expr, sympy.And | sympy.Or | sympy.Not | sympy.Implies | sympy.Equivalent):
            raise InputError(f"{expr} is not a claim. Compare two formulas with ==, !=, <, <=, > or >=.")
        parts = tuple(self.statement(part, scope) for part in expr.args)
        if isinstance(expr, sympy.Implies):
            return terms.AnyOf((terms.Negation(parts[:1]), parts[1]))
        kinds = {sympy.And: terms.AllOf, sympy.Or: terms.AnyOf, sympy.Not: terms.Negation}
        return kinds.get(expr.func, terms.Alike)(parts)

    def _comparison(self, expr: Relational, scope: Scope) -> Node:
        return terms.Comparison(
            self.number(expr.lhs, scope), self.number(expr.rhs, scope), terms.RELATIONS[expr.rel_op], expr
        )

    def number(self, expr: Basic, scope: Scope) -> Node:
        if isinstance(expr, sympy.Rational | sympy.Float):
            return terms.Constant(Fraction(expr.p, expr.q) if expr.is_Rational else Fraction(str(expr)))
        if (position := _affine(expr, scope)) is not None:
            return terms.Count(position)
        if isinstance(expr, Symbol | IndexedBase):
            return self._symbol(expr.name)
        if isinstance(expr, Indexed):
            return self._entry(expr, scope)
        if isinstance(expr, sympy.Sum | MaxOver):
            return self._reduction(expr, list(expr.limits), scope)
        if isinstance(expr, sympy.KroneckerDelta):
            gap = _position(expr.args[0], scope) - _position(expr.args[1], scope)
            return terms.Times((Holds(gap), Holds(-gap)))
        if not isinstance(expr, Expr):
            raise InputError(f"{expr} is a claim, but a number is needed in its place.")
        if expr.is_Pow and (exponent := _affine(expr.exp, scope)) is not None:
            if abs(exponent.constant) > MAX_EXPONENT:
                raise Unsupported(f"it has an exponent above {MAX_EXPONENT}")
            return terms.Power(self.number(expr.base, scope), exponent, expr.base)
        parts = tuple(self.number(part, scope) for part in expr.args)
        if expr.is_Add or expr.is_Mul:
            return terms.Plus(parts) if expr.is_Add else terms.Times(parts)
        if isinstance(expr, sympy.Max | sympy.Min | sympy.Abs):
            return _extreme(expr, parts)
        if expr.is_Pow or isinstance(expr, sympy.Function | sympy.NumberSymbol):
            return terms.Call(parts, expr)
        raise Unsupported(f"{expr} is not a real number that the prover can work with")

    def _symbol(self, name: str) -> Node:
        name = ABBREVIATIONS.get(name, name)
        if name in CATALOGUE:
            self.quantities[name] = None
            return _quantity(name)
        if name in NUMBERS:
            return terms.Variable(name)
        return self._unknown(name, ())

    def _unknown(self, name: str, indices: tuple[Affine, ...]) -> Node:
        own = f"{name}'" if name in RANKS else name  # tau with one index is not the matrix
        self.unknown[own] = None
        return terms.Variable(own, indices)

    def _entry(self, entry: Indexed, scope: Scope) -> Node:
        name = entry.base.name
        indices = tuple(_position(position, scope) for position in entry.indices)
        if RANKS.get(name) != len(indices):
            return self._unknown(name, indices)
        if name == "W":
            per_case = terms.Power(_quantity("prevalence"), whole(-1), Symbol("prevalence"))
            return terms.Times((terms.Variable("rho", indices, 1, name), per_case))
        return terms.Variable(name, indices, 0, name)

    def _reduction(self, expr: Expr, limits: list[Basic], scope: Scope) -> Node:
        if not limits:
            return self.number(expr.function, scope)
        *inner, (symbol, low, high) = limits
        self._bound += 1
        name = f"{symbol.name}'{self._owner}{self._bound}"
        body = self._reduction(expr, inner, {**scope, symbol.name: index(name)})
        kind = terms.Total if isinstance(expr, sympy.Sum) else terms.Maximum
        return kind(name, _position(low, scope), _position(high, scope), body)


def _extreme(expr: Expr, parts: tuple[Node, ...]) -> Node:
    positions = [position for part in parts if (position := as_position(part)) is not None]
    if isinstance(expr, sympy.Abs):
        return (
            _by_order(positions[0], -positions[0])
            if positions
            else terms.Magnitude((parts[0], minus(parts[0])))
        )
    least = isinstance(expr, sympy.Min)
    if len(positions) == len(parts) == 2:
        return minus(_by_order(-positions[0], -positions[1])) if least else _by_order(*positions[:2])
    return minus(terms.Largest(tuple(map(minus, parts)))) if least else terms.Largest(parts)


def _by_order(first: Affine, second: Affine) -> Node:
    """The larger of two indices, in a form that sums can be split on."""
    excess = first - second
    return terms.Plus((terms.Count(second), terms.Times((Holds(excess), terms.Count(excess)))))


def as_position(node: Node) -> Affine | None:
    if isinstance(node, terms.Constant) and node.value.denominator == 1:
        return whole(int(node.value))
    return node.value if isinstance(node, terms.Count) else None


def _position(expr: Basic, scope: Scope) -> Affine:
    position = _affine(expr, scope)
    if position is not None:
        return position
    if expr.is_number:
        raise InputError(f"An index or limit must be a whole number, but one is {expr}.")
    raise Unsupported(f"the index or limit {expr} is not a whole-number combination of k and other indices")


def _affine(expr: Basic, scope: Scope) -> Affine | None:
    if expr.is_Integer:
        return whole(int(expr))
    if isinstance(expr, Symbol):
        return scope.get(expr.name, K if expr.name in SIZES else None)
    if not (expr.is_Add or expr.is_Mul):
        return None
    total = whole(0 if expr.is_Add else 1)
    for argument in expr.args:
        part = _affine(argument, scope)
        if part is None or (expr.is_Mul and part.terms and total.terms):
            return None
        total = (
            total + part if expr.is_Add else part * total.constant if part.terms else total * part.constant
        )
    return total
