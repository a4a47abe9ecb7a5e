"""From a SymPy tree to the prover's, with the model's built-in names written out."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache

import sympy
from sympy import Basic, Expr, Indexed, IndexedBase, Symbol
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanAtom

from nbsym.algebra.model import Array, Model, indices_of
from nbsym.algebra.symbols import MaxOver
from nbsym.algebra.unevaluated import node as unevaluated
from nbsym.errors import InputError
from nbsym.notation.limits import MAX_DEPTH, MAX_EXPONENT, MAX_NODES
from nbsym.proof.claims import terms
from nbsym.proof.claims.affine import Affine, K, index, whole
from nbsym.proof.claims.arrays import Layout
from nbsym.proof.claims.relations import RELATIONS
from nbsym.proof.claims.terms import UNITY, Holds, Node, as_position, minus
from nbsym.proof.limits import Unsupported

Scope = Mapping[str, Affine]  # the sizes and the indices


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


@dataclass(frozen=True)
class Names:
    """What a model's names mean to the prover. Its k is the first of `sizes`; any others are free indices."""

    model: Model
    sizes: tuple[str, ...]

    @staticmethod
    def for_claims(model: Model, claims: Iterable[Basic]) -> "Names":
        bare = replace(model, definitions=(), assumptions=(), spellings=())
        sizes = tuple(size.name for size in model.sizes)
        if len(sizes) > 1:
            mentioned = set().union(*(_mentioned(claim, model) for claim in claims))
            sizes = tuple(filter(mentioned.__contains__, sizes))
        return _names(bare, sizes)

    @cached_property
    def scope(self) -> Scope:
        scope = {name: index(name) if n else K for n, name in enumerate(self.sizes)}
        defaults = self.model.size_defaults
        return scope | {size.name: scope[same.name] for size, same in defaults if same.name in scope}

    @cached_property
    def layouts(self) -> Mapping[str, Layout]:
        """Those of the arrays whose sizes are in use."""
        return {
            array.name: Layout(array, self._ranges(array))
            for array in self.model.arrays
            if all(
                size.name in self.scope
                for axis in array.axes
                for end in axis
                for size in sympy.S(end).free_symbols
            )
        }

    @cached_property
    def owners(self) -> Mapping[str, Layout]:
        """The array behind each variable."""
        return {variable: layout for layout in self.layouts.values() for variable in layout.variables}

    def _ranges(self, array: Array) -> tuple[tuple[Affine, Affine], ...]:
        return tuple(
            (_position(first, self.scope), _position(last, self.scope)) for first, last in array.axes
        )

    @cached_property
    def quantities(self) -> dict[str, Node]:
        """The built-in names that have been translated so far."""
        return {}

    def first_index(self, array: str, axis: int) -> int:
        layout = self.layouts.get(array)
        if layout is None or axis >= len(layout.ranges) or array in self.model.built_in:
            return 0
        first = layout.ranges[axis][0]
        return 0 if first.terms else first.constant

    def free_indices(self, expr: Basic, in_position: bool = False) -> dict[str, int]:
        """The symbols that stand in an index or a limit and that no sum binds, each with its first value."""
        firsts: dict[str, set[int]] = {}
        for name, first in self._index_uses(expr, frozenset(self.scope), in_position):
            firsts.setdefault(name, set()).update(() if first is None else [first])
        return {name: max(found, default=0) for name, found in firsts.items()}

    def _index_uses(
        self, expr: Basic, bound: frozenset[str], in_position: bool
    ) -> Iterator[tuple[str, int | None]]:
        if isinstance(expr, Symbol):
            yield from [(expr.name, None)] if in_position and expr.name not in bound else []
        elif isinstance(expr, sympy.Sum | MaxOver):
            for name, *ends in reversed(expr.limits):
                yield from (use for end in ends for use in self._index_uses(end, bound, True))
                bound |= {name.name}
            yield from self._index_uses(expr.function, bound, in_position)
        elif isinstance(expr, Indexed):
            for axis, at in enumerate(expr.indices):
                first = self.first_index(expr.base.name, axis) if at.is_Symbol else None
                yield from ((name, first) for name, _ in self._index_uses(at, bound, True))
        else:
            in_position |= isinstance(expr, sympy.KroneckerDelta)
            yield from (use for part in expr.args for use in self._index_uses(part, bound, in_position))


_names = lru_cache(maxsize=64)(Names)


def _mentioned(expr: Basic, model: Model) -> set[str]:
    """The symbols in `expr`, in its built-in names and in the ranges of its arrays."""
    names = {symbol.name for symbol in expr.atoms(Symbol)}
    inner = [model.built_in[name][1] for name in names & set(model.built_in)]
    inner += [end for array in model.arrays if array.name in names for axis in array.axes for end in axis]
    inner += [same for size, same in model.size_defaults if size.name in names]
    return names.union(*(_mentioned(part, model) for part in inner))


class Translator:
    """Gives each bound index a name of its own, and notes the symbols that are not the model's."""

    def __init__(self, names: Names, owner: str = "") -> None:
        self.names, self.model, self._owner = names, names.model, owner
        self.unknown: dict[str, None] = {}
        self.quantities: dict[str, None] = {}
        self._bound = 0

    def statement(self, expr: Basic, scope: Scope) -> Node:
        if isinstance(expr, BooleanAtom):
            return terms.AllOf(()) if expr else terms.FALSE
        if isinstance(expr, Relational):
            sides = (self.number(side, scope) for side in expr.args)
            return terms.Comparison(next(sides), next(sides), RELATIONS[expr.rel_op], expr)
        if not isinstance(expr, sympy.And | sympy.Or | sympy.Not | sympy.Implies | sympy.Equivalent):
            raise InputError(f"{expr} is not a claim. Compare two formulas with ==, !=, <, <=, > or >=.")
        parts = tuple(self.statement(part, scope) for part in expr.args)
        if isinstance(expr, sympy.Implies):
            return terms.Implication((terms.Negation(parts[:1]), parts[1]))
        kinds = {sympy.And: terms.AllOf, sympy.Or: terms.AnyOf, sympy.Not: terms.Negation}
        return kinds.get(expr.func, terms.Alike)(parts)

    def number(self, expr: Basic, scope: Scope) -> Node:
        if isinstance(expr, sympy.Rational | sympy.Float):
            return terms.Constant(Fraction(expr.p, expr.q) if expr.is_Rational else Fraction(str(expr)))
        if (position := _affine(expr, scope)) is not None:
            return terms.Count(position)
        if isinstance(expr, Symbol | IndexedBase):
            return self._named(expr.name, ())
        if isinstance(expr, Indexed):
            return self._named(expr.base.name, tuple(_position(at, scope) for at in expr.indices))
        if isinstance(expr, sympy.Sum | MaxOver):
            return self._reduction(expr, list(expr.limits), scope)
        if isinstance(expr, sympy.KroneckerDelta):
            return terms.is_zero(_position(expr.args[0], scope) - _position(expr.args[1], scope))
        if isinstance(expr, sympy.Piecewise):
            return self._cases(expr, scope)
        if not isinstance(expr, Expr):
            raise InputError(f"{expr} is a claim, but a number is needed in its place.")
        if expr.is_Pow and (exponent := _affine(expr.exp, scope)) is not None:
            if abs(exponent.constant) > MAX_EXPONENT:
                raise Unsupported(f"it has an exponent above {MAX_EXPONENT}")
            return terms.Power(self.number(expr.base, scope), exponent, expr.base)
        if not isinstance(expr, _OPERATIONS):
            raise Unsupported(f"{expr} is not a real number that the prover can work with")
        parts = tuple(self.number(part, scope) for part in expr.args)
        if expr.is_Add or expr.is_Mul:
            return terms.Plus(parts) if expr.is_Add else terms.Times(parts)
        if isinstance(expr, sympy.Abs):
            return terms.magnitude(parts[0])
        if isinstance(expr, sympy.Max):
            return terms.largest(parts)
        if isinstance(expr, sympy.Min):
            return minus(terms.largest(tuple(map(minus, parts))))
        return terms.Call(parts, expr)

    def _named(self, name: str, indices: tuple[Affine, ...]) -> Node:
        if self.model.ranks.get(name) != len(indices):
            own = f"{name}'" if name in self.model.ranks else name  # tau with one index is not the matrix
            self.unknown[own] = None
            return terms.Variable(own, indices)
        layout = self.names.layouts.get(name)
        if name in self.model.built_in:
            self.quantities[name] = None
            return self._built_in(name, indices, layout)
        if layout is None:
            raise Unsupported(f"the range of {name} is not made of the model's sizes")
        return layout.entry(indices)

    def _built_in(self, name: str, indices: tuple[Affine, ...], layout: Layout | None) -> Node:
        if name in self.names.quantities:
            return self.names.quantities[name]
        pattern, meaning = self.model.built_in[name]
        meaning = meaning.xreplace(dict(self.model.size_defaults))
        if not indices:
            self.names.quantities[name] = Translator(self.names, name).number(meaning, self.names.scope)
            return self.names.quantities[name]
        parameters = {symbol.name: at for symbol, at in zip(indices_of(pattern), indices, strict=True)}
        value = self.number(meaning, {**self.names.scope, **parameters})
        return terms.Element((value,), name, indices, layout.ranges) if layout else value

    def _reduction(self, expr: Expr, limits: list[Basic], scope: Scope) -> Node:
        if not limits:
            return self.number(expr.function, scope)
        *inner, (symbol, low, high) = limits
        self._bound += 1
        name = f"{symbol.name}'{self._owner}{self._bound}"
        first = self.names.free_indices(expr.function).get(symbol.name, 0)  # so that it counts from 0
        body = self._reduction(expr, inner, {**scope, symbol.name: index(name) + first})
        kind = terms.Total if isinstance(expr, sympy.Sum) else terms.Maximum
        return kind(name, _position(low, scope) - first, _position(high, scope) - first, body)

    def _cases(self, expr: sympy.Piecewise, scope: Scope) -> Node:
        """The sum of each value times the indicator of its case. It has no value where no case holds."""
        cases: list[Node] = []
        unmet: list[Node] = []
        for value, condition in expr.args:
            met = _indicator(self.statement(condition, scope))
            cases.append(terms.Times((*unmet, met, self.number(value, scope))))
            unmet.append(terms.complement(met))
        if expr.args[-1][1] is sympy.true:
            return terms.Plus(tuple(cases))
        written = unevaluated(sympy.Piecewise, *((1, condition) for _, condition in expr.args), (0, True))
        covered = terms.Power(terms.complement(terms.Times(tuple(unmet))), whole(-1), written)
        return terms.Times((terms.Plus(tuple(cases)), covered))


_OPERATIONS = sympy.Add | sympy.Mul | sympy.Pow | sympy.Max | sympy.Min | sympy.Function | sympy.NumberSymbol


def _indicator(statement: Node) -> Node:
    """1 where the statement holds, and otherwise 0."""
    if isinstance(statement, terms.Comparison):
        left, right = as_position(statement.left), as_position(statement.right)
        if left is None or right is None:
            return statement
        by_sign = {1: Holds(left - right - 1), 0: terms.is_zero(left - right), -1: Holds(right - left - 1)}
        return terms.Plus(tuple(by_sign[sign] for sign in sorted(statement.signs)))
    met = tuple(map(_indicator, statement.parts))
    every, none = terms.Times((UNITY, *met)), terms.Times((UNITY, *map(terms.complement, met)))
    if isinstance(statement, terms.Alike):
        return terms.Plus((every, none))
    if isinstance(statement, terms.AnyOf):
        return terms.complement(none)
    return every if isinstance(statement, terms.AllOf) else none


def _position(expr: Basic, scope: Scope) -> Affine:
    position = _affine(expr, scope)
    if position is not None:
        return position
    if expr.is_number:
        raise InputError(f"An index or limit must be a whole number, but one is {expr}.")
    raise Unsupported(
        f"the index or limit {expr} is not a whole-number combination of sizes and other indices"
    )


def _affine(expr: Basic, scope: Scope) -> Affine | None:
    if expr.is_Integer:
        return whole(int(expr))
    if isinstance(expr, Symbol):
        return scope.get(expr.name)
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
