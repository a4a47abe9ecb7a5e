"""The plain reason for an inequality, such as "each tau[d, d] is at most 1"."""

from collections.abc import Iterator, Mapping
from itertools import chain, count

import sympy
from sympy import Add, Basic, Expr, IndexedBase, Mul, Rational, S, Sum, Symbol

from nbsym.algebra.symbols import MaxOver
from nbsym.notation import nodes
from nbsym.proof import terms
from nbsym.proof.affine import SIZE, Affine
from nbsym.proof.certificates import Attempt
from nbsym.proof.problem import Problem
from nbsym.proof.terms import Node, walk
from nbsym.proof.termwise import TermBound
from nbsym.proof.verdict import Reason

_MAX_PARTS = 60  # of a comparison that is still plain


def reasons(problem: Problem, proof: Attempt) -> Iterator[Reason]:
    """Nothing, unless every step of the proof has a plain reason."""
    writer = TreeWriter(problem)
    if not problem.faces and all(map(_is_plain, proof.bounds)):
        yield from dict.fromkeys(_term_by_term(bound, writer) for bound in proof.bounds)
        for square in proof.squares:
            left, right = (writer.formula(side, {}) for side in square.parts)
            yield Reason("cauchy_schwarz", nodes.compare([right, left], ["<="]))


def _is_plain(bound: TermBound) -> bool:
    def has_guard(node: Node) -> bool:
        named = isinstance(node, terms.LargerIndex | terms.SameIndex)
        return isinstance(node, terms.Holds) or (not named and any(map(has_guard, node.parts)))

    sides = bound.larger, bound.smaller
    return len(list(walk(*sides))) <= _MAX_PARTS and not any(map(has_guard, sides))


def _term_by_term(bound: TermBound, writer: "TreeWriter") -> Reason:
    letters: dict[str, Expr] = {}
    for name in bound.indices:
        letters[name] = writer.letter(name, letters)
    larger, smaller = (writer.formula(side, letters) for side in (bound.larger, bound.smaller))
    comparison = _plainly(
        larger - smaller,
        {s for letter in letters.values() for s in letter.free_symbols},
        writer.problem.names.sizes,
    )
    return Reason(
        "pairs" if bound.is_mirrored else "terms",
        comparison,
        tuple(writer.constraint(constraint, letters) for constraint in bound.where),
        tuple(
            nodes.compare([letters[name] + writer.origin, writer.position(at + writer.origin, {})], ["=="])
            for name, at in zip(bound.indices, bound.strict_at or (), strict=False)
        ),
        None if bound.denominator is None else writer.formula(bound.denominator, {}),
    )


def _plainly(gap: Expr, indices: set[Symbol], sizes: tuple[str, ...]) -> Basic:
    """`gap >= 0` with what varies on the left, and without a common factor of the size."""
    fixed, varying = gap.as_independent(*indices, as_Add=True)
    falling = Add(*(-part for part in Add.make_args(varying) if part.could_extract_minus_sign()))
    larger, smaller = (
        (varying + falling, falling - fixed) if not falling else (varying + falling + fixed, falling)
    )
    for size in larger.free_symbols & smaller.free_symbols - indices:
        if size in set(Mul.make_args(larger)) & set(Mul.make_args(smaller)) and size.name in sizes:
            larger, smaller = larger / size, smaller / size
    if falling and sympy.count_ops(smaller) + (not varying + falling) * _MAX_PARTS >= sympy.count_ops(larger):
        return nodes.compare([smaller, larger], ["<="])
    return nodes.compare([larger, smaller], [">="])


class TreeWriter:
    """Turns the prover's trees back into SymPy, in the model's own arrays and index ranges."""

    def __init__(self, problem: Problem) -> None:
        self.problem, names = problem, problem.names
        sized = (
            names.first_index(name, axis)
            for name, layout in names.layouts.items()
            for axis, length in enumerate(layout.lengths)
            if length.terms
        )
        self.origin = min(sized, default=0)  # a sum's index is shown as counting from here
        self.taken = {*problem.claim.indices, *problem.unknown, *problem.model.ranks}

    def letter(self, name: str, bound: Mapping[str, Expr]) -> Expr:
        """What a bound index stands for: an unused letter, less the origin."""
        taken = self.taken | {symbol.name for value in bound.values() for symbol in value.free_symbols}
        letters = chain([terms.letter_of(name)] * name[:1].isalpha(), "ijlmnst", (f"i{n}" for n in count()))
        return Symbol(next(letter for letter in letters if letter not in taken)) - self.origin

    def position(self, position: Affine, bound: Mapping[str, Expr]) -> Expr:
        known = {SIZE: Symbol("".join(self.problem.names.sizes[:1])), **bound}
        parts = (n * known.get(v, Symbol(shown(v)) - self.problem.first(v)) for v, n in position.terms)
        return Add(position.constant, *parts)

    def constraint(self, constraint: Affine, bound: Mapping[str, Expr]) -> Basic:
        value = self.position(constraint, bound)
        rising = Add(
            *(part for part in Add.make_args(value) if part.is_Symbol and part.name not in self.taken)
        )
        if rising:
            return nodes.compare([rising, rising - value], [">="])
        falling = Add(*(-part for part in Add.make_args(value) if (-part).is_Symbol))
        return nodes.compare([falling, value + falling], ["<="])

    def entry(self, name: str, at: list[Expr]) -> Expr:
        if name in self.problem.names.owners:
            return self.problem.names.owners[name].written(name, at)
        return IndexedBase(name.rstrip("'"))[tuple(at)] if at else Symbol(name.rstrip("'"))

    def formula(self, node: Node, bound: Mapping[str, Expr]) -> Expr:
        at = [self.position(position, bound) for position in node.positions]
        match node:
            case terms.Constant():
                return Rational(node.value.numerator, node.value.denominator)
            case terms.Count():
                return at[0]
            case terms.Holds():
                return sympy.Min(1, sympy.Max(0, at[0] + 1))
            case terms.Variable():
                return self.entry(node.name, at)
            case terms.SameIndex():
                return sympy.KroneckerDelta(*self.constraint(node.gap, bound).args)
            case terms.LargerIndex():
                first, second = (self.position(end, bound) for end in (node.first, node.second))
                if first == -second:
                    return nodes.call("Abs", [first])
                is_least = first.could_extract_minus_sign() and second.could_extract_minus_sign()
                return (
                    -nodes.call("Min", [-first, -second]) if is_least else nodes.call("Max", [first, second])
                )
            case terms.Over():
                own = self.letter(node.index, bound)
                limit = own + self.origin, at[0] + self.origin, at[1] + self.origin
                kind = Sum if isinstance(node, terms.Total) else MaxOver
                body = self.formula(node.body, {**bound, node.index: own})
                return at[1] - at[0] + 1 if body == 1 and kind is Sum else kind(body, limit)
        parts = [self.formula(part, bound) for part in node.parts]
        match node:
            case terms.Power():
                return parts[0] ** at[0]
            case terms.Call():
                return node.source.func(*parts)
            case terms.Magnitude():
                return nodes.call("Abs", parts[:1])
            case terms.Largest():
                return nodes.call("Max", parts)
            case terms.Comparison():
                relation = next(name for name, signs in terms.RELATIONS.items() if signs == node.signs)
                return indicator(nodes.compare(parts, [relation]))
        return Add(*parts) if isinstance(node, terms.Plus) else Mul(*parts)


def indicator(condition: Basic) -> Expr:
    return sympy.Piecewise((S.One, condition), (S.Zero, True), evaluate=False)


def shown(name: str) -> str:
    """A free index, or the place at which a maximum is attained."""
    return terms.letter_of(name) + "_max" * ("'" in name)
