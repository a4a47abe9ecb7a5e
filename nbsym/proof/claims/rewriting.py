"""Copies of the prover's trees with parts replaced, and keys that tell whether two trees are the same."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import count

from nbsym.proof.claims import terms
from nbsym.proof.claims.affine import Affine, index
from nbsym.proof.claims.relations import ANY_SIGN
from nbsym.proof.claims.terms import Node

_COPIES = count()


def fresh(name: str) -> str:
    """Another name for a bound index, which keeps its letter."""
    return f"{terms.letter_of(name)}'~{next(_COPIES):012}"


def with_parts(node: Node, parts: tuple[Node, ...]) -> Node:
    if all(new is old for new, old in zip(parts, node.parts, strict=True)):
        return node
    match node:
        case terms.Compound():
            return replace(node, arguments=parts)
        case terms.Power():
            return replace(node, base=parts[0])
        case terms.Over():
            return replace(node, body=parts[0])
        case terms.Comparison():
            return replace(node, left=parts[0], right=parts[1])
    raise TypeError(node)


def with_variables(root: Node, image: Callable[[terms.Variable], Node]) -> Node:
    copies: dict[Node, Node] = {}

    def copy(node: Node) -> Node:
        if node not in copies:
            is_variable = isinstance(node, terms.Variable)
            copies[node] = image(node) if is_variable else with_parts(node, tuple(map(copy, node.parts)))  # type: ignore[arg-type]
        return copies[node]

    return copy(root)


def substituted(node: Node, values: Mapping[str, Affine]) -> Node:
    """`node` at other indices. Its entries lose their ranges: the caller answers for where they are used."""
    at = tuple(position.substitute(values) for position in node.positions)
    match node:
        case terms.Variable():
            return replace(node, indices=at)
        case terms.Count() | terms.Holds():
            return replace(node, value=at[0])
        case terms.Over():
            own = fresh(node.index)
            return type(node)(own, at[0], at[1], substituted(node.body, {**values, node.index: index(own)}))
        case terms.LargerIndex():
            return terms.largest(
                tuple(terms.Count(end.substitute(values)) for end in (node.first, node.second))
            )
        case terms.SameIndex():
            return terms.is_zero(node.gap.substitute(values))
    parts = tuple(substituted(part, values) for part in node.parts)
    if isinstance(node, terms.Element):
        return parts[0] if len(parts) == 1 else terms.Times(parts)
    return (
        replace(node, base=parts[0], exponent=at[0])
        if isinstance(node, terms.Power)
        else with_parts(node, parts)
    )


def key(node: Node, renamed: Mapping[str, Affine] | None = None, depth: int = 0) -> str:
    """The same for trees that differ only in the names of bound indices and the order of terms and factors."""
    renamed = renamed or {}
    own: object = getattr(node, "name", "")
    positions = [(at.terms, at.constant) for at in (p.substitute(renamed) for p in node.positions)]
    if isinstance(node, terms.Over):
        renamed = {**renamed, node.index: index(f"&{depth}")}  # no other index has such a name
    elif isinstance(node, terms.Constant):
        own = node.value
    elif isinstance(node, terms.Comparison):
        own = sorted(node.signs)
    elif isinstance(node, terms.Call):
        own = node.source.func
    parts = [key(part, renamed, depth + 1) for part in node.parts]
    commutes = isinstance(node, terms.Plus | terms.Times | terms.Largest)
    return f"{type(node).__name__}{own}{positions}({','.join(sorted(parts) if commutes else parts)})"


def without_negation(node: Node) -> Node:
    """The same statement, with a "not" at its top moved inwards."""
    if not isinstance(node, terms.Negation):
        return node
    (denied,) = node.parts
    if isinstance(denied, terms.Negation):
        return without_negation(denied.parts[0])
    if isinstance(denied, terms.Comparison):
        source = None if denied.source is None else denied.source.negated
        return replace(denied, signs=ANY_SIGN - denied.signs, source=source)
    if isinstance(denied, terms.AllOf | terms.AnyOf):
        kind = terms.AnyOf if isinstance(denied, terms.AllOf) else terms.AllOf
        return kind(tuple(terms.Negation((part,)) for part in denied.parts))
    return node
