"""Exact values at one point of the model. This alone decides that a claim is false."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from math import prod

from nbsym.proof import terms
from nbsym.proof.limits import MAX_BITS, Budget, Undefined, Unsupported
from nbsym.proof.polynomial import bit_size
from nbsym.proof.terms import Node, sign_of

Lookup = Callable[[str, tuple[int, ...]], Fraction]


class Evaluator:
    def __init__(self, lookup: Lookup, budget: Budget) -> None:
        self.lookup, self.budget = lookup, budget
        self._known: dict[tuple[Node, tuple[int, ...]], Fraction] = {}

    def holds(self, node: Node, at: Mapping[str, int]) -> bool:
        """Every part is evaluated, so a zero denominator anywhere raises Undefined."""
        if isinstance(node, terms.Comparison):
            return sign_of(self.value(node.left, at) - self.value(node.right, at)) in node.signs
        if isinstance(node, terms.Holds):
            return node.value.at(at) >= 0
        truths = [self.holds(part, at) for part in node.parts]
        if isinstance(node, terms.Alike):
            return len(set(truths)) <= 1
        return (
            all(truths) if isinstance(node, terms.AllOf) else any(truths) != isinstance(node, terms.Negation)
        )

    def value(self, node: Node, at: Mapping[str, int]) -> Fraction:
        if isinstance(node, terms.Variable):
            return self.lookup(node.name, tuple(position.at(at) for position in node.indices))
        if isinstance(node, terms.Constant):
            return node.value
        if isinstance(node, terms.Count):
            return Fraction(node.value.at(at))
        if isinstance(node, terms.Holds):
            return Fraction(node.value.at(at) >= 0)
        if isinstance(node, terms.Over):
            key = node, tuple(at[name] for name in node.free)
            if key not in self._known:
                self._known[key] = self._over(node, at)
            return self._known[key]
        parts = [self.value(part, at) for part in node.parts]
        self.budget.spend(len(parts))
        if isinstance(node, terms.Call):
            raise Unsupported(f"{node.source} has no exact value")
        exponent = node.exponent.at(at) if isinstance(node, terms.Power) else 1
        if sum(map(bit_size, parts)) * abs(exponent) > MAX_BITS:
            raise Unsupported("its numbers grew past the size limit")
        if isinstance(node, terms.Power):
            if exponent < 0 and not parts[0]:
                raise Undefined
            return parts[0] ** exponent
        if isinstance(node, terms.Largest):
            return max(parts)
        return sum(parts[1:], parts[0]) if isinstance(node, terms.Plus) else prod(parts[1:], start=parts[0])

    def _over(self, node: terms.Over, at: Mapping[str, int]) -> Fraction:
        low, high = node.low.at(at), node.high.at(at)
        self.budget.spend(max(high - low + 1, 0))
        values = (self.value(node.body, {**at, node.index: position}) for position in range(low, high + 1))
        return sum(values, Fraction(0)) if isinstance(node, terms.Total) else max(values)
