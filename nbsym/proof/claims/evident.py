"""The signs that can be read off a tree, at every size, without any algebra."""

from functools import lru_cache

from nbsym.proof.claims import tree
from nbsym.proof.claims.affine import SIZE, Affine
from nbsym.proof.claims.relations import POSITIVE
from nbsym.proof.claims.tree import Constant, Count, Node, Over, Plus, Power, Times, Total, Variable


def is_subtraction_free(node: Node) -> bool:
    """Whether it is made of positive variables and numbers by adding, multiplying and dividing."""
    if isinstance(node, Variable):
        return node.domain.signs == POSITIVE
    if isinstance(node, Constant):
        return node.value > 0
    if isinstance(node, Count):
        return _is_at_least(node.value, 1)
    return isinstance(node, Plus | Times | Power | Total) and all(map(is_subtraction_free, node.parts))


def is_positive(node: Node) -> bool:
    """Whether it is free of subtraction, and none of its sums is empty at any k."""
    return is_subtraction_free(node) and not any(map(may_be_empty, tree.find(Total, node)))


def may_be_empty(loop: Over) -> bool:
    return not _is_at_least(loop.high - loop.low, 0)


def _is_at_least(position: Affine, least: int) -> bool:
    return not position.names and position.slope(SIZE) >= 0 and position.at({SIZE: 2}) >= least


def is_nonnegative(node: Node) -> bool:
    if isinstance(node, Power) and not node.exponent.slopes and node.exponent.constant % 2 == 0:
        return True
    if isinstance(node, tree.LargerIndex):
        return node.first == -node.second or _is_at_least(node.first, 0) or _is_at_least(node.second, 0)
    if isinstance(node, tree.Largest):
        return isinstance(node, tree.Magnitude) or any(map(is_nonnegative, node.parts))
    if isinstance(node, Variable):
        return -1 not in node.domain.signs
    if isinstance(node, Plus | Times | Power | Over):
        return all(map(is_nonnegative, node.parts))
    return (
        isinstance(node, tree.Holds | tree.Relation)
        or (isinstance(node, Constant) and node.value == 0)
        or is_subtraction_free(node)
    )


@lru_cache(maxsize=1024)
def is_defined(formula: Node) -> bool:
    """Whether it has a value at every index, and not only at those where the claim uses it."""
    for node, _ in tree.walk(formula):
        if isinstance(node, tree.Maximum) and may_be_empty(node):
            return False
        is_restricted = node.may_divide if isinstance(node, Power) else tree.is_partial(node)
        if is_restricted and not is_positive(node.parts[0]):
            return False
    return True
