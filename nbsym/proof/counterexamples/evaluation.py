"""Values at one point of the model, exact or rigorously enclosed. This alone decides that a claim is false."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from operator import add, mul

import sympy
from sympy.core.function import AppliedUndef

from nbsym.proof.claims import terms
from nbsym.proof.claims.terms import Domain, Node
from nbsym.proof.counterexamples import enclosures
from nbsym.proof.counterexamples.enclosures import Value
from nbsym.proof.limits import MAX_BITS, Budget, Undefined, Unsupported
from nbsym.proof.normal_forms.polynomial import Number, bit_size

Lookup = Callable[[str, tuple[Number, ...], Domain], Fraction]
_FUNCTIONS: Mapping[tuple[type, int], Callable[..., Value]] = {
    (sympy.log, 1): enclosures.log,
    (sympy.exp, 1): enclosures.exp,
    (sympy.Pow, 2): enclosures.power,
}


def constant_value(node: Node, budget: Budget) -> Value:
    """The value of a formula in numbers alone."""

    def refuse(*_: object) -> Fraction:
        raise Unsupported("it is not a constant")

    if any(position.terms for part, _ in terms.walk(node) for position in part.positions):
        refuse()
    return Evaluator(refuse, budget).value(node, {})


class Evaluator:
    def __init__(self, lookup: Lookup, budget: Budget) -> None:
        self.lookup, self.budget = lookup, budget
        self._known: dict[tuple[Node, tuple[int, ...]], Value] = {}

    def holds(self, node: Node, at: Mapping[str, int]) -> bool:
        """Every part is evaluated, so a zero denominator anywhere raises Undefined."""
        if isinstance(node, terms.Comparison):
            gap = self.value(node.left, at) + self.value(node.right, at) * Fraction(-1)
            return enclosures.sign(gap) in node.signs
        if isinstance(node, terms.Holds):
            return node.value.at(at) >= 0
        truths = [self.holds(part, at) for part in node.parts]
        if isinstance(node, terms.Alike):
            return len(set(truths)) <= 1
        return (
            all(truths) if isinstance(node, terms.AllOf) else any(truths) != isinstance(node, terms.Negation)
        )

    def value(self, node: Node, at: Mapping[str, int]) -> Value:
        if isinstance(node, terms.Variable):
            return self.lookup(node.name, tuple(position.at(at) for position in node.indices), node.domain)
        if isinstance(node, terms.Element) and len(node.arguments) == 1:
            return self.value(node.arguments[0], at)
        if isinstance(node, terms.Constant):
            return node.value
        if isinstance(node, terms.Count):
            return Fraction(node.value.at(at))
        if isinstance(node, terms.Holds | terms.Comparison):
            return Fraction(self.holds(node, at))
        if isinstance(node, terms.Over):
            key = node, tuple(at[name] for name in node.free)
            if key not in self._known:
                self._known[key] = self._over(node, at)
            return self._known[key]
        parts = [self.value(part, at) for part in node.parts]
        self.budget.spend(len(parts))
        exponent = node.exponent.at(at) if isinstance(node, terms.Power) else 1
        if sum(bit_size(enclosures.ends(part)[0]) for part in parts) * abs(exponent) > MAX_BITS:
            raise Unsupported("its numbers grew past the size limit")
        if isinstance(node, terms.Call):
            return self._call(node.source, parts)
        if isinstance(node, terms.Power):
            if exponent < 0 and not parts[0]:
                raise Undefined
            return parts[0] ** exponent
        if isinstance(node, terms.Largest):
            return enclosures.largest(parts)
        if isinstance(node, terms.Plus):
            return reduce(add, parts) if parts else Fraction(0)
        return reduce(mul, parts) if parts else Fraction(1)

    def _call(self, call: sympy.Basic, arguments: list[Value]) -> Value:
        self.budget.spend(30)
        exact = tuple(argument for argument in arguments if isinstance(argument, Fraction))
        if isinstance(call, AppliedUndef) and len(exact) == len(arguments):
            return self.lookup(f"{call.name}()", exact, Domain())
        if function := _FUNCTIONS.get((call.func, len(arguments))):
            return function(*arguments)
        return enclosures.constant(call)

    def _over(self, node: terms.Over, at: Mapping[str, int]) -> Value:
        low, high = node.low.at(at), node.high.at(at)
        self.budget.spend(max(high - low + 1, 0))
        values = [self.value(node.body, {**at, node.index: position}) for position in range(low, high + 1)]
        return (
            reduce(add, values, Fraction(0)) if isinstance(node, terms.Total) else enclosures.largest(values)
        )
