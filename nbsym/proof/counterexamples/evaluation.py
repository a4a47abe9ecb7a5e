"""Values at one point of the model, exact or rigorously enclosed. This alone decides that a claim is false."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache

import sympy
from sympy.core.function import AppliedUndef

from nbsym.proof.claims import tree
from nbsym.proof.claims.tree import Domain, Node
from nbsym.proof.counterexamples import enclosures
from nbsym.proof.counterexamples.enclosures import Real
from nbsym.proof.limits import Budget, Unsupported
from nbsym.proof.normal_forms.polynomial import Number

Lookup = Callable[[str, tuple[Number, ...], Domain], Fraction]
Known = dict[tuple[Node, tuple[int, ...]], Real]
_fraction = lru_cache(maxsize=1024)(Fraction)
_FUNCTIONS: Mapping[tuple[type, int], Callable[..., Real]] = {
    (sympy.log, 1): enclosures.log,
    (sympy.exp, 1): enclosures.exp,
    (sympy.Pow, 2): enclosures.power,
}


def constant_value(node: Node, budget: Budget) -> Real:
    """The value of a formula in numbers alone."""

    def refuse(*_: object) -> Fraction:
        raise Unsupported("it is not a constant")

    if any(position.slopes for part in tree.find(Node, node) for position in part.positions):
        refuse()
    return Evaluator(refuse, budget).value(node, {})


class Evaluator:
    """`known` holds the values of sums and maxima, which evaluators at one point may share."""

    def __init__(self, lookup: Lookup, budget: Budget, known: Known | None = None) -> None:
        self.lookup, self.budget = lookup, budget
        self._known = {} if known is None else known

    def holds(self, node: Node, at: Mapping[str, int]) -> bool:
        """Every part is evaluated, so a zero denominator anywhere raises Undefined."""
        if isinstance(node, tree.Holds):
            return node.value.at(at) >= 0
        if isinstance(node, tree.Relation):
            return enclosures.sign(self.value(node.left, at) + -self.value(node.right, at)) in node.signs
        truths = [self.holds(part, at) for part in node.parts]
        if isinstance(node, tree.Alike):
            return len(set(truths)) <= 1
        if isinstance(node, tree.Negation):
            return not truths[0]
        return all(truths) if isinstance(node, tree.AllOf) else any(truths)

    def value(self, node: Node, at: Mapping[str, int]) -> Real:
        match node:  # the commonest first
            case tree.Variable():
                return self.lookup(
                    node.name, tuple([position.at(at) for position in node.indices]), node.domain
                )
            case tree.Element(arguments=[only]):
                return self.value(only, at)
            case tree.Times():
                return enclosures.product(self._parts(node, at))
            case tree.Constant():
                return node.value
            case tree.Plus():
                return enclosures.total(self._parts(node, at))
            case tree.Count():
                return _fraction(node.value.at(at))
            case tree.Holds() | tree.Relation():
                return _fraction(self.holds(node, at))
            case tree.Over():
                return self._over(node, at)
            case tree.Power():
                return enclosures.whole_power(*self._parts(node, at), exponent=node.exponent.at(at))
            case tree.Call():
                return self._call(node.source, self._parts(node, at))
        return enclosures.largest(self._parts(node, at))

    def _parts(self, node: Node, at: Mapping[str, int]) -> list[Real]:
        values = [self.value(part, at) for part in node.parts]
        self.budget.spend(len(values))
        return values

    def _call(self, call: sympy.Basic, arguments: list[Real]) -> Real:
        self.budget.spend(30)
        exact = tuple(argument for argument in arguments if isinstance(argument, Fraction))
        if isinstance(call, AppliedUndef) and len(exact) == len(arguments):
            return self.lookup(f"{call.name}()", exact, Domain())
        if function := _FUNCTIONS.get((call.func, len(arguments))):
            return function(*arguments)
        return enclosures.constant(call)

    def _over(self, node: tree.Over, at: Mapping[str, int]) -> Real:
        key = node, tuple([at[name] for name in node.free])
        if key not in self._known:
            span = range(node.low.at(at), node.high.at(at) + 1)
            self.budget.spend(max(span.stop - span.start, 0))
            values = [self.value(node.body, {**at, node.index: position}) for position in span]
            self._known[key] = (enclosures.total if isinstance(node, tree.Total) else enclosures.largest)(
                values
            )
        return self._known[key]
