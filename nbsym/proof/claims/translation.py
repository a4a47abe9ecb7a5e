"""From a SymPy tree to the prover's, with the model's built-in names written out."""

from fractions import Fraction

import sympy
from sympy import Basic, Expr, Indexed, IndexedBase, Symbol
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanAtom

from nbsym.algebra.model import indices_of
from nbsym.algebra.symbols import MaxOver
from nbsym.algebra.unevaluated import node as unevaluated
from nbsym.errors import InputError
from nbsym.notation.limits import MAX_DEPTH, MAX_EXPONENT, MAX_NODES
from nbsym.proof.claims import tree
from nbsym.proof.claims.affine import Affine, index, whole
from nbsym.proof.claims.arrays import ArrayLayout
from nbsym.proof.claims.names import IndexValues, ModelNames, as_affine, read_position
from nbsym.proof.claims.relations import RELATIONS
from nbsym.proof.claims.tree import UNITY, Holds, Node, as_position, minus
from nbsym.proof.limits import Unsupported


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


class Translator:
    """Gives each bound index a name of its own, and notes the symbols that are not the model's."""

    def __init__(self, names: ModelNames, owner: str = "") -> None:
        self.names, self.model, self._owner = names, names.model, owner
        self.unknown: dict[str, None] = {}
        self.quantities: dict[str, None] = {}
        self._bound = 0

    def statement(self, expr: Basic, scope: IndexValues) -> Node:
        if isinstance(expr, BooleanAtom):
            return tree.AllOf(()) if expr else tree.FALSE
        if isinstance(expr, Relational):
            sides = (self.number(side, scope) for side in expr.args)
            return tree.Relation(next(sides), next(sides), RELATIONS[expr.rel_op], expr)
        if not isinstance(expr, sympy.And | sympy.Or | sympy.Not | sympy.Implies | sympy.Equivalent):
            raise InputError(f"{expr} is not a claim. Compare two formulas with ==, !=, <, <=, > or >=.")
        parts = tuple(self.statement(part, scope) for part in expr.args)
        if isinstance(expr, sympy.Implies):
            return tree.Implication((tree.Negation(parts[:1]), parts[1]))
        kinds = {sympy.And: tree.AllOf, sympy.Or: tree.AnyOf, sympy.Not: tree.Negation}
        return kinds.get(expr.func, tree.Alike)(parts)

    def number(self, expr: Basic, scope: IndexValues) -> Node:
        if isinstance(expr, sympy.Rational | sympy.Float):
            return tree.Constant(Fraction(expr.p, expr.q) if expr.is_Rational else Fraction(str(expr)))
        if (position := as_affine(expr, scope)) is not None:
            return tree.Count(position)
        if isinstance(expr, Symbol | IndexedBase):
            return self._named(expr.name, ())
        if isinstance(expr, Indexed):
            return self._named(expr.base.name, tuple(read_position(at, scope) for at in expr.indices))
        if isinstance(expr, sympy.Sum | MaxOver):
            return self._reduction(expr, list(expr.limits), scope)
        if isinstance(expr, sympy.KroneckerDelta):
            return tree.is_zero(read_position(expr.args[0], scope) - read_position(expr.args[1], scope))
        if isinstance(expr, sympy.Piecewise):
            return self._cases(expr, scope)
        if not isinstance(expr, Expr):
            raise InputError(f"{expr} is a claim, but a number is needed in its place.")
        if expr.is_Pow and (exponent := as_affine(expr.exp, scope)) is not None:
            if abs(exponent.constant) > MAX_EXPONENT:
                raise Unsupported(f"it has an exponent above {MAX_EXPONENT}")
            return tree.Power(self.number(expr.base, scope), exponent, expr.base)
        if not isinstance(expr, _OPERATIONS):
            raise Unsupported(f"{expr} is not a real number that the prover can work with")
        parts = tuple(self.number(part, scope) for part in expr.args)
        if expr.is_Add or expr.is_Mul:
            return tree.Plus(parts) if expr.is_Add else tree.Times(parts)
        if isinstance(expr, sympy.Abs):
            return tree.magnitude(parts[0])
        if isinstance(expr, sympy.Max):
            return tree.largest(parts)
        if isinstance(expr, sympy.Min):
            return minus(tree.largest(tuple(map(minus, parts))))
        return tree.Call(parts, expr)

    def _named(self, name: str, indices: tuple[Affine, ...]) -> Node:
        if self.model.ranks.get(name) != len(indices):
            own = f"{name}'" if name in self.model.ranks else name  # tau with one index is not the matrix
            self.unknown[own] = None
            return tree.Variable(own, indices)
        layout = self.names.layouts.get(name)
        if name in self.model.built_in:
            self.quantities[name] = None
            return self._built_in(name, indices, layout)
        if layout is None:
            raise Unsupported(f"the range of {name} is not made of the model's sizes")
        return layout.entry(indices)

    def _built_in(self, name: str, indices: tuple[Affine, ...], layout: ArrayLayout | None) -> Node:
        if name in self.names.quantities:
            return self.names.quantities[name]
        pattern, meaning = self.model.built_in[name]
        meaning = meaning.xreplace(dict(self.model.size_defaults))
        if not indices:
            self.names.quantities[name] = Translator(self.names, name).number(meaning, self.names.scope)
            return self.names.quantities[name]
        parameters = {symbol.name: at for symbol, at in zip(indices_of(pattern), indices, strict=True)}
        value = self.number(meaning, {**self.names.scope, **parameters})
        return tree.Element((value,), name, indices, layout.ranges) if layout else value

    def _reduction(self, expr: Expr, limits: list[Basic], scope: IndexValues) -> Node:
        if not limits:
            return self.number(expr.function, scope)
        *inner, (symbol, low, high) = limits
        self._bound += 1
        name = f"{symbol.name}'{self._owner}{self._bound}"
        first = self.names.free_indices(expr.function).get(symbol.name, 0)  # so that it counts from 0
        body = self._reduction(expr, inner, {**scope, symbol.name: index(name) + first})
        kind = tree.Total if isinstance(expr, sympy.Sum) else tree.Maximum
        return kind(name, read_position(low, scope) - first, read_position(high, scope) - first, body)

    def _cases(self, expr: sympy.Piecewise, scope: IndexValues) -> Node:
        """The sum of each value times the indicator of its case. It has no value where no case holds."""
        cases: list[Node] = []
        unmet: list[Node] = []
        for value, condition in expr.args:
            met = _indicator(self.statement(condition, scope))
            cases.append(tree.Times((*unmet, met, self.number(value, scope))))
            unmet.append(tree.complement(met))
        if expr.args[-1][1] is sympy.true:
            return tree.Plus(tuple(cases))
        written = unevaluated(sympy.Piecewise, *((1, condition) for _, condition in expr.args), (0, True))
        covered = tree.Power(tree.complement(tree.Times(tuple(unmet))), whole(-1), written)
        return tree.Times((tree.Plus(tuple(cases)), covered))


_OPERATIONS = sympy.Add | sympy.Mul | sympy.Pow | sympy.Max | sympy.Min | sympy.Function | sympy.NumberSymbol


def _indicator(statement: Node) -> Node:
    """1 where the statement holds, and otherwise 0."""
    if isinstance(statement, tree.Relation):
        left, right = as_position(statement.left), as_position(statement.right)
        if left is None or right is None:
            return statement
        by_sign = {1: Holds(left - right - 1), 0: tree.is_zero(left - right), -1: Holds(right - left - 1)}
        return tree.Plus(tuple(by_sign[sign] for sign in sorted(statement.signs)))
    met = tuple(map(_indicator, statement.parts))
    every, none = tree.Times((UNITY, *met)), tree.Times((UNITY, *map(tree.complement, met)))
    if isinstance(statement, tree.Alike):
        return tree.Plus((every, none))
    if isinstance(statement, tree.AnyOf):
        return tree.complement(none)
    return every if isinstance(statement, tree.AllOf) else none
