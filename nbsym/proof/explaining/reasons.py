"""The plain reason for an inequality, such as "each tau[d, d] is at most 1"."""

from collections.abc import Iterator

import sympy
from sympy import Add, Basic, Expr, Mul, Symbol

from nbsym.notation import nodes
from nbsym.proof.bounds.termwise import TermBound
from nbsym.proof.claims import tree
from nbsym.proof.claims.problem import Problem
from nbsym.proof.claims.tree import Node, walk
from nbsym.proof.evidence import Reason
from nbsym.proof.explaining.writing import TreeWriter
from nbsym.proof.signs.certificates import Attempt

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
        named = isinstance(node, tree.LargerIndex | tree.SameIndex)
        return isinstance(node, tree.Holds) or (not named and any(map(has_guard, node.parts)))

    sides = bound.larger, bound.smaller
    return len(list(walk(*sides))) <= _MAX_PARTS and not any(map(has_guard, sides))


def _term_by_term(bound: TermBound, writer: TreeWriter) -> Reason:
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
