"""Expectations and covariances, as sums over a discrete variable's outcomes or in terms of raw moments."""

from sympy import Add, Basic, Function, Indexed, Integer, Mul, S, Sum, Symbol, Tuple, expand
from sympy.core.function import AppliedUndef

from nbsym.algebra.model import name_of
from nbsym.manuscripts.meaning.variables import Variables
from nbsym.manuscripts.reading.constructs import (
    SURE,
    Both,
    Construct,
    Covariance,
    Expectation,
    Indicator,
    Outcome,
    Probability,
)
from nbsym.manuscripts.reading.trees import contains, found_in, is_lone, rewritten, size_of
from nbsym.notation import nodes
from nbsym.proof.limits import Unsupported

_MOST_PARTS = 80


class Moments:
    def __init__(self, trees: list[Basic], known: Variables) -> None:
        self.known = known
        moments = (moment for tree in trees for moment in found_in(tree, Expectation, Covariance))
        operands = (operand for moment in moments for operand in moment.args[:-1])
        self.random = known.random | {name_of(operand) for operand in operands if is_lone(operand)}

    def without(self, tree: Basic) -> Basic:
        return rewritten(tree, self._moment) if contains(tree, Expectation, Covariance) else tree

    def _moment(self, tree: Basic) -> Basic | None:
        if isinstance(tree, Covariance):
            one, other, given = tree.args
            means = [Expectation(value, given) for value in (one, other)]
            joint = Expectation(nodes.multiply([one, other]), given)
            value = self.without(nodes.subtract(joint, nodes.multiply(means)))
            return value if contains(value, Sum, Construct) else expand(nodes.evaluated(value))
        if not isinstance(tree, Expectation):
            return None
        value, given = tree.args
        if any(inner.args[-1] != given for inner in found_in(value, Expectation, Covariance)):
            raise Unsupported("an expectation of a conditional expectation is not worked out")
        return self._mean(self.without(value), given)

    def _is_random(self, part: Basic) -> bool:
        if isinstance(part, Probability) or (isinstance(part, AppliedUndef) and part.name.startswith("E[")):
            return False
        if isinstance(part, Indicator) or part in self.known.ranges or self.known.outcomes(part):
            return True
        if is_lone(part):
            name = name_of(part)
            if name in self.random or name[0].isupper() or "_hat" in name or "_bar" in name:
                return True
        return not isinstance(part, Indexed) and any(map(self._is_random, part.args))

    def _mean(self, value: Basic, given: Basic) -> Basic:
        if isinstance(value, Indicator):
            return Probability(value.args[0], given)
        variables = set(filter(self._is_random, found_in(value, Symbol)))
        discrete = sorted(
            (each for each in variables if each in self.known.ranges or self.known.outcomes(each)), key=str
        )
        if discrete and len(discrete) == len(variables) and not contains(value, Probability):
            return self._summed(value, discrete, given)
        if size_of(value) > _MOST_PARTS:
            raise Unsupported("the expectation is of too long a formula")
        terms = []
        for term in Add.make_args(expand(nodes.evaluated(value))):
            random = Mul(*(factor for factor in Mul.make_args(term) if self._is_random(factor)))
            constant = Mul(*(factor for factor in Mul.make_args(term) if not self._is_random(factor)))
            if random == 1 and not self._is_random(value):
                raise Unsupported("it is unclear which of its symbols are random. Write those in capitals")
            terms.append(nodes.multiply([constant, self._raw(random, given)]))
        return nodes.add(terms)

    def _raw(self, random: Basic, given: Basic) -> Basic:
        if random == 1:
            return S.One
        if isinstance(random, Sum):
            return nodes.reduction(Sum, self._mean(random.function, given), random.limits)
        if isinstance(random, Indicator):
            return Probability(random.args[0], given)
        entries = found_in(Tuple(random, given), Indexed)
        letters = {symbol for entry in entries for symbol in Tuple(*entry.indices).free_symbols}
        letters |= {
            symbol
            for symbol in Tuple(random, given).atoms(Symbol)
            if symbol.name.islower() and len(symbol.name) == 1 and not self._is_random(symbol)
        }
        name = f"E[{random}{'' if given == SURE else f' | {given}'}]"
        return Function(name)(*sorted(letters, key=str) or [S.Zero])

    def _summed(
        self, value: Basic, variables: list[Basic], given: Basic, at: tuple[Basic, ...] = ()
    ) -> Basic:
        if len(at) == len(variables):
            outcomes = dict(zip(variables, at, strict=True))
            event = Both(*(Outcome(*pair) for pair in outcomes.items()))
            return nodes.multiply([rewritten(value, outcomes.get), Probability(event, given)])
        variable = variables[len(at)]
        if listed := self.known.outcomes(variable):
            return nodes.add([self._summed(value, variables, given, (*at, Integer(each))) for each in listed])
        index = Symbol(f"value_of_{variable}")
        body = self._summed(value, variables, given, (*at, index))
        return nodes.reduction(Sum, body, [Tuple(index, *self.known.ranges[variable])])
