"""Copies of the prover's trees with parts replaced, and keys that tell whether two trees are the same."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import count

from nbsym.proof.claims import tree
from nbsym.proof.claims.affine import Affine, index
from nbsym.proof.claims.relations import ANY_SIGN
from nbsym.proof.claims.tree import Node

_COPIES = count()


def fresh(name: str) -> str:
    """Another name for a bound index, which keeps its letter."""
    return f"{tree.letter_of(name)}'~{next(_COPIES):012}"


def with_parts(node: Node, parts: tuple[Node, ...]) -> Node:
    if all(new is old for new, old in zip(parts, node.parts, strict=True)):
        return node
    match node:
        case tree.Compound():
            return replace(node, arguments=parts)
        case tree.Power():
            return replace(node, base=parts[0])
        case tree.Over():
            return replace(node, body=parts[0])
        case tree.Relation():
            return replace(node, left=parts[0], right=parts[1])
    raise TypeError(node)


def with_variables(root: Node, image: Callable[[tree.Variable], Node]) -> Node:
    copies: dict[Node, Node] = {}

    def copy(node: Node) -> Node:
        if node not in copies:
            is_variable = isinstance(node, tree.Variable)
            copies[node] = image(node) if is_variable else with_parts(node, tuple(map(copy, node.parts)))  # type: ignore[arg-type]
        return copies[node]

    return copy(root)


def substituted(node: Node, values: Mapping[str, Affine]) -> Node:
    """`node` at other indices. Its entries lose their ranges: the caller answers for where they are used."""
    at = tuple(position.substitute(values) for position in node.positions)
    match node:
        case tree.Variable():
            return replace(node, indices=at)
        case tree.Count() | tree.Holds():
            return replace(node, value=at[0])
        case tree.Over():
            own = fresh(node.index)
            return type(node)(own, at[0], at[1], substituted(node.body, {**values, node.index: index(own)}))
        case tree.LargerIndex():
            return tree.largest(
                tuple(tree.Count(end.substitute(values)) for end in (node.first, node.second))
            )
        case tree.SameIndex():
            return tree.is_zero(node.gap.substitute(values))
    parts = tuple(substituted(part, values) for part in node.parts)
    if isinstance(node, tree.Element):
        return parts[0] if len(parts) == 1 else tree.Times(parts)
    return (
        replace(node, base=parts[0], exponent=at[0])
        if isinstance(node, tree.Power)
        else with_parts(node, parts)
    )


@lru_cache(maxsize=1 << 12)
def key(node: Node) -> str:
    """The same for trees that differ only in the names of bound indices and the order of terms and factors."""
    return _key(node, {}, 0)


def _key(node: Node, renamed: Mapping[str, Affine], depth: int) -> str:
    own: object = getattr(node, "name", "")
    positions = [(at.slopes, at.constant) for at in (p.substitute(renamed) for p in node.positions)]
    if isinstance(node, tree.Over):
        renamed = {**renamed, node.index: index(f"&{depth}")}  # no other index has such a name
    elif isinstance(node, tree.Constant):
        own = node.value
    elif isinstance(node, tree.Relation):
        own = sorted(node.signs)
    elif isinstance(node, tree.Call):
        own = node.source.func
    parts = [_key(part, renamed, depth + 1) for part in node.parts]
    commutes = isinstance(node, tree.Plus | tree.Times | tree.Largest)
    return f"{type(node).__name__}{own}{positions}({','.join(sorted(parts) if commutes else parts)})"


def without_negation(node: Node) -> Node:
    """The same statement, with a "not" at its top moved inwards."""
    if not isinstance(node, tree.Negation):
        return node
    (denied,) = node.parts
    if isinstance(denied, tree.Negation):
        return without_negation(denied.parts[0])
    if isinstance(denied, tree.Relation):
        source = None if denied.source is None else denied.source.negated
        return replace(denied, signs=ANY_SIGN - denied.signs, source=source)
    if isinstance(denied, tree.AllOf | tree.AnyOf):
        kind = tree.AnyOf if isinstance(denied, tree.AllOf) else tree.AllOf
        return kind(tuple(tree.Negation((part,)) for part in denied.parts))
    return node
