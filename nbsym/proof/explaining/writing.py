"""The prover's trees and normal forms as SymPy, in the model's own arrays and index ranges."""

from collections.abc import Mapping
from itertools import chain, count

import sympy
from sympy import Add, Basic, Expr, IndexedBase, Mul, Rational, S, Sum, Symbol

from nbsym.algebra.indices import unit_step
from nbsym.algebra.symbols import MaxOver
from nbsym.notation import nodes
from nbsym.proof.claims import tree
from nbsym.proof.claims.affine import SIZE, Affine
from nbsym.proof.claims.problem import Problem
from nbsym.proof.claims.relations import RELATIONS
from nbsym.proof.claims.tree import Node
from nbsym.proof.normal_forms.atoms import COUNT, RECIPROCAL, Block, Entry
from nbsym.proof.normal_forms.normal_form import Normaliser
from nbsym.proof.normal_forms.opaque import OWN, placeholder
from nbsym.proof.normal_forms.polynomial import Polynomial
from nbsym.proof.normal_forms.ratio import Ratio

_LETTERS = "ijlmnst"


class TreeWriter:
    def __init__(self, problem: Problem) -> None:
        self.problem, names = problem, problem.names
        sized = (
            names.first_index(name, axis)
            for name, layout in names.layouts.items()
            for axis, length in enumerate(layout.lengths)
            if length.slopes and name not in problem.model.built_in
        )
        self.origin = min(sized, default=0)  # a sum's index is shown as counting from here
        self.taken = {*problem.claim.indices, *problem.unknown, *problem.model.ranks}

    def letter(self, name: str, bound: Mapping[str, Expr]) -> Expr:
        """What a bound index stands for: an unused letter, less the origin."""
        taken = self.taken | {symbol.name for value in bound.values() for symbol in value.free_symbols}
        letters = chain([tree.letter_of(name)] * name[:1].isalpha(), _LETTERS, (f"i{n}" for n in count()))
        return Symbol(next(letter for letter in letters if letter not in taken)) - self.origin

    def position(self, position: Affine, bound: Mapping[str, Expr]) -> Expr:
        known = {SIZE: Symbol(self.problem.size_name), **bound}
        parts = (n * known.get(v, Symbol(shown(v)) - self.problem.first(v)) for v, n in position.slopes)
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
            case tree.Constant():
                return Rational(node.value)
            case tree.Count():
                return at[0]
            case tree.Holds():
                return unit_step(at[0])
            case tree.Variable():
                return self.entry(node.name, at)
            case tree.SameIndex():
                return sympy.KroneckerDelta(*self.constraint(node.gap, bound).args)
            case tree.LargerIndex():
                first, second = (self.position(end, bound) for end in (node.first, node.second))
                if first == -second:
                    return nodes.call("Abs", [first])
                is_least = first.could_extract_minus_sign() and second.could_extract_minus_sign()
                return (
                    -nodes.call("Min", [-first, -second]) if is_least else nodes.call("Max", [first, second])
                )
            case tree.Over():
                own = self.letter(node.index, bound)
                limit = own + self.origin, at[0] + self.origin, at[1] + self.origin
                kind = Sum if isinstance(node, tree.Total) else MaxOver
                body = self.formula(node.body, {**bound, node.index: own})
                return at[1] - at[0] + 1 if body == 1 and kind is Sum else kind(body, limit)
        parts = [self.formula(part, bound) for part in node.parts]
        match node:
            case tree.Power():
                return parts[0] ** at[0]
            case tree.Call():
                return node.source.func(*parts)
            case tree.Magnitude():
                return nodes.call("Abs", parts[:1])
            case tree.Largest():
                return nodes.call("Max", parts)
            case tree.Relation():
                relation = next(name for name, signs in RELATIONS.items() if signs == node.signs)
                return indicator(nodes.compare(parts, [relation]))
        return Add(*parts) if isinstance(node, tree.Plus) else Mul(*parts)


def indicator(condition: Basic) -> Expr:
    return sympy.Piecewise((S.One, condition), (S.Zero, True), evaluate=False)


def shown(name: str) -> str:
    """A free index, or the place at which a maximum is attained."""
    return tree.letter_of(name) + "_max" * ("'" in name)


class FormWriter:
    def __init__(self, normaliser: Normaliser, problem: Problem) -> None:
        self.normaliser, self.region = normaliser, normaliser.region
        self.trees = TreeWriter(problem)
        self.origin = self.trees.origin
        letters = (*_LETTERS, *(f"i{n}" for n in range(99)))
        self.letters = [Symbol(name) for name in letters if name not in self.trees.taken]
        self.renamed: dict[int, Expr] = {}  # atoms that are shown by a name

    def position(self, position: Affine, bound: Mapping[str, Expr] | None = None) -> Expr:
        pinned = {SIZE: S(self.region.pinned)} if self.region.pinned else {}
        return self.trees.position(position, {**pinned, **(bound or {})})

    def ratio(self, ratio: Ratio, bound: Mapping[str, Expr] | None = None, depth: int = 0) -> Expr:
        factors = (
            self.polynomial(factor, bound or {}, depth) ** power for factor, power in ratio.factors.items()
        )
        return Mul(Rational(ratio.scale), *factors)

    def polynomial(self, polynomial: Polynomial, bound: Mapping[str, Expr], depth: int) -> Expr:
        terms = (
            Mul(Rational(c), *(self.atom(number, bound, depth) ** power for number, power in monomial))
            for monomial, c in polynomial.terms.items()
        )
        return Add(*terms)

    def atom(self, number: int, bound: Mapping[str, Expr], depth: int) -> Expr:
        atom = self.normaliser.atoms[number]
        if number in self.renamed and not depth:
            return self.renamed[number]
        return self.entry(atom, bound, depth) if isinstance(atom, Entry) else self.block(atom, bound, depth)

    def block(self, block: Block, outer: Mapping[str, Expr], depth: int) -> Expr:
        letters = (letter - self.origin for letter in self.letters[depth:])
        bound = {**outer, **dict(zip(block.bound, letters, strict=False))}
        body = Mul(
            *(self.entry(entry, bound, depth + len(block.bound)) ** power for entry, power in block.factors)
        )
        left, limits = set(block.constraints), []
        for name in reversed(block.bound):
            own = [c for c in sorted(left) if abs(c.slope(name)) == 1]
            left -= set(own)
            limit = [bound[name] + self.origin]
            for side, end, tightest in ((1, self.region.low, sympy.Max), (-1, self.region.high, sympy.Min)):
                ends = [c.solved_for(name) for c in own if c.slope(name) == side]
                others = self.region.in_middle(set(block.bound) - {name})
                if not any(self.region.implies((other - end) * side, others) for other in ends):
                    ends.append(end)
                limit.append(tightest(*(self.position(at + self.origin, bound) for at in ends)))
            limits.append(tuple(limit))
        body *= Mul(*(unit_step(self.position(constraint, bound)) for constraint in left))
        return Sum(body, *limits) if limits else body

    def entry(self, entry: Entry, bound: Mapping[str, Expr], depth: int) -> Expr:
        at = [self.position(position, bound) for position in entry.indices]
        if entry.name in (COUNT, RECIPROCAL):
            return at[0] if entry.name == COUNT else 1 / at[0]
        content = self.normaliser.opaque.contents.get(entry.name)
        if content is None:
            return self.trees.entry(entry.name, at)
        inner = {placeholder(n): value for n, value in enumerate(at)} | {OWN: self.letters[depth]}
        arguments = [self.ratio(argument, inner, depth + 1) for argument in content.arguments]
        positions = [self.position(position, inner) for position in content.positions]
        if content.kind in ("sum", "maximum"):
            return (Sum if content.kind == "sum" else MaxOver)(arguments[0], (inner[OWN], *positions))
        if content.kind == "positive":
            return indicator(nodes.compare([arguments[0], S.Zero], [">"]))
        if content.kind == "log":
            return nodes.call("log", [nodes.call("Abs", arguments)])
        if content.kind in ("inverse", "power"):
            return arguments[0] ** (positions[0] if positions else -1)
        return nodes.call("Max", arguments) if content.kind == "largest" else content.kind(*arguments)  # type: ignore[operator]
