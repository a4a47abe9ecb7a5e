"""Looking into the trees of a manuscript, and rewriting them without evaluating anything."""

from collections.abc import Callable, Iterator

from sympy import Abs, Basic, Expr, Indexed, Symbol, Tuple, fraction, together
from sympy.core.function import AppliedUndef

from nbsym.algebra.model import name_of
from nbsym.manuscripts.reading.constructs import Construct, Covariance, Expectation, Probability
from nbsym.notation import nodes


def is_lone(tree: Basic) -> bool:
    """Whether it is one symbol, entry or function value."""
    return isinstance(tree, Symbol | Indexed | AppliedUndef)


def is_quantity(tree: Basic) -> bool:
    """Whether it is one thing, to which a number can be given."""
    core = tree.args[0] if isinstance(tree, Abs) else tree
    return is_lone(core) or isinstance(tree, Probability | Expectation | Covariance)


def subtrees(*trees: Basic) -> Iterator[Basic]:
    """The trees and all below them, parents first; an entry's array is not among them."""
    waiting = list(reversed(trees))
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(node.indices if isinstance(node, Indexed) else node.args)


def size_of(tree: Basic) -> int:
    return sum(1 for _ in subtrees(tree))


def contains(tree: Basic, *kinds: type) -> bool:
    return any(isinstance(part, kinds) for part in subtrees(tree))


def found_in(tree: Basic, *kinds: type) -> list[Basic]:
    return [part for part in subtrees(tree) if isinstance(part, kinds)]


def symbols_in(*trees: Basic) -> set[Basic]:
    """With the entries and function values, and the symbols inside those."""
    return set(filter(is_lone, subtrees(*trees)))


def lone_names(*trees: Basic) -> set[str]:
    return set(map(name_of, symbols_in(*trees)))


def mapped(tree: Basic, change: Callable[[Basic], Basic]) -> Basic:
    """`tree` with `change` applied to each of its direct parts, still unevaluated."""
    if isinstance(tree, Indexed):
        indices = tuple(nodes.position(change(index)) for index in tree.indices)
        return tree if indices == tree.indices else tree.base[indices]
    parts = [change(part) for part in tree.args]
    return tree.func(*parts) if isinstance(tree, Construct | Tuple) else nodes.with_parts(tree, parts)


def rewritten(tree: Basic, rule: Callable[[Basic], Basic | None]) -> Basic:
    """`tree` with each outermost part for which `rule` gives a replacement replaced."""
    replacement = rule(tree)
    return mapped(tree, lambda part: rewritten(part, rule)) if replacement is None else replacement


def numerator(tree: Basic) -> Expr:
    """Over a common denominator, and evaluated."""
    return fraction(together(nodes.evaluated(tree)))[0]
