"""Writing a link and its premises in what the prover knows, with the Model that they are about."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import TypeAlias

import sympy
from sympy import Add, And, Basic, Indexed, IndexedBase, Mul, Not, Or, Piecewise, S, Sum, Symbol, Tuple, exp
from sympy.core.function import AppliedUndef

from nbsym.algebra import factoring
from nbsym.algebra.model import Array, Model, name_of
from nbsym.algebra.symbols import MaxOver
from nbsym.algebra.unevaluated import node
from nbsym.manuscripts.knowledge import Knowledge
from nbsym.manuscripts.meaning.expansion import Expansion
from nbsym.manuscripts.meaning.matrices import with_forms_named
from nbsym.manuscripts.meaning.moments import Moments
from nbsym.manuscripts.meaning.probabilities import CELL_PREFIX, JointTables
from nbsym.manuscripts.meaning.variables import AS_PROBABILITIES
from nbsym.manuscripts.reading.constructs import (
    NORM,
    SURE,
    Both,
    Cases,
    Complement,
    Construct,
    Either,
    Exceeds,
    Indicator,
    Outcome,
    Probability,
    Product,
)
from nbsym.manuscripts.reading.trees import contains, found_in, is_lone, lone_names, mapped, rewritten
from nbsym.manuscripts.vocabulary import BASIC, total
from nbsym.notation import nodes
from nbsym.proof.limits import Unsupported

Unknown: TypeAlias = Basic | str  # a symbol, an entry or a call, or the name of a whole array

_BASIC_ARRAYS = [
    Array(symbol.name, values="positive" if symbol == total else "probability") for symbol in BASIC
]
_COUNTED = {"binomial": sympy.binomial, "factorial": sympy.factorial}
_LARGEST_COUNTED = 500
_factor = lru_cache(maxsize=128)(factoring.factor)  # the edits of a link share its products


class Lowering:
    """`trees` at three stages.

    In `expanded` the definitions and moments are written out. In `in_events` the vocabulary's quantities are
    probabilities too, where they stand beside some. In `lowered` every probability is a ratio of sums.
    """

    def __init__(
        self,
        trees: Sequence[Basic],
        knowledge: Knowledge,
        expansion: Expansion,
        roles: Mapping[Basic, Basic] | None = None,
        *,
        in_cells: bool = False,
        to_compute: bool = False,  # products and exponentials stay, where a proof would make unknowns of them
    ) -> None:
        self._to_compute = to_compute
        self.knowledge, self.expansion = knowledge, expansion
        self.roles = {**knowledge.variables.roles, **(roles or {})}
        self.expanded = [expansion.of(tree) for tree in trees]
        self._moments = Moments(self.expanded, knowledge.variables)
        self.expanded = [self._moments.without(tree) for tree in self.expanded]
        self._in_cells = knowledge.vocabulary.notation == "standard" and (
            in_cells or any(contains(tree, Probability) for tree in self.expanded)
        )
        self.in_events = [self._with_events(tree) for tree in self.expanded]
        self.tables = JointTables(self.in_events, knowledge.variables, knowledge.factors())
        self.stands_for: dict[Basic, Basic] = {}  # for each symbol made up here, what is behind it
        self.has_cases = False
        algebraic = [_without_logarithm(tree) for tree in self.in_events]
        self._units = _units(algebraic)
        self.lowered = [self._lower(tree, ()) for tree in algebraic]

    def lower(self, tree: Basic) -> Basic:
        """Another tree in the same tables."""
        return self._lower(self._with_events(self.expansion.of(tree)), ())

    def _with_events(self, tree: Basic) -> Basic:
        def rule(part: Basic) -> Basic | None:
            if isinstance(part, Probability):
                return self.knowledge.variables.normalised(part, self.roles)
            return AS_PROBABILITIES.get(part) if self._in_cells else None

        return rewritten(tree, rule) if self._in_cells or contains(tree, Probability) else tree

    @cached_property
    def model(self) -> Model:
        vocabulary, names = self.knowledge.vocabulary, lone_names(*self.lowered)
        arrays = [*self.knowledge.arrays.values(), *self.tables.arrays]
        arrays += _BASIC_ARRAYS if vocabulary.notation == "standard" else []
        powers = (symbol for symbol, it in self.stands_for.items() if isinstance(it, exp))
        arrays += [Array(symbol.name, values="positive") for symbol in powers]
        arrays = [
            array for array in arrays if array.name in names and array.name not in vocabulary.model.ranks
        ]
        limits = [
            limit for tree in self.lowered for part in found_in(tree, Sum, MaxOver) for limit in part.limits
        ]
        ends = [last for array in arrays for _, last in array.axes] + [limit[2] for limit in limits]
        indices = {limit[0] for limit in limits}
        sizes = [
            size
            for end in ends
            for size in sorted(S(end).free_symbols - indices, key=str)
            if not self.knowledge.names.is_index(size.name) or self.knowledge.is_size(size)
        ]
        return vocabulary.model.extended(sizes=sizes, arrays=arrays)

    @property
    def claim(self) -> Basic:
        """The first tree, lowered. The others are its premises."""
        return self.lowered[0]

    def own_symbols(self, tree: Basic, bound: frozenset[Basic] = frozenset()) -> set[Unknown]:
        """The author's unknowns in a lowered tree. An array counts once, unless all its indices are numbers."""
        if isinstance(tree, Sum | MaxOver):
            return self.own_symbols(tree.function, bound | {limit[0] for limit in tree.limits})
        if not is_lone(tree):
            return set().union(*(self.own_symbols(part, bound) for part in tree.args))
        name = name_of(tree)
        if (behind := self.stands_for.get(Symbol(name))) is not None:
            return self.own_symbols(behind, bound)
        if (
            self._is_known(name)
            or name in self.knowledge.arrays
            or name in self.model.size_names
            or tree in bound
        ):
            return set()
        return {name if isinstance(tree, Indexed) and name in self._varying else tree}

    def has_known(self, tree: Basic) -> bool:
        """Whether a lowered tree holds a probability or one of the vocabulary's quantities."""
        return any(map(self._is_known, lone_names(tree) - self.model.size_names))

    def _is_known(self, name: str) -> bool:
        is_probability = name.startswith(CELL_PREFIX) or any(
            array.name == name for array in self.tables.arrays
        )
        return is_probability or name in self.knowledge.vocabulary.names

    @cached_property
    def _varying(self) -> set[str]:
        entries = found_in(Tuple(*self.lowered, *self.stands_for.values()), Indexed)
        return {name_of(entry) for entry in entries if not all(index.is_Integer for index in entry.indices)}

    def _lower(self, tree: Basic, bound: tuple[Symbol, ...]) -> Basic:
        if tree == total and () in self.tables.finite and self._in_cells and not self.tables.ranged:
            return Add(*self.tables.finite[()].weights)
        if not tree.args or isinstance(tree, Indexed):
            return tree
        if isinstance(tree, Probability):
            return self.tables.lowered(tree)
        if isinstance(tree, Indicator):
            return self._cases([S.One, tree.args[0], S.Zero, SURE], bound)
        if isinstance(tree, Cases):
            return self._cases(tree.args, bound)
        if isinstance(tree, Product) and self._to_compute:
            return nodes.product(self._lower(tree.args[0], (*bound, tree.args[1][0])), tree.args[1:])
        if isinstance(tree, Product):
            return self._product(tree, bound)
        if isinstance(tree, Construct):
            raise Unsupported("a matrix stands where a number is needed")
        if tree.is_Mul:
            tree = with_forms_named(tree, self.knowledge.matrices)
        if isinstance(tree, Sum | MaxOver):
            inside = (*bound, *(limit[0] for limit in tree.limits))
            return nodes.reduction(tree.func, self._lower(tree.function, inside), tree.limits)
        tree = mapped(tree, lambda part: self._lower(part, bound))
        if isinstance(tree, exp) and not self._to_compute and not any(map(tree.has, bound)):
            return self._exponential(tree)
        return self._call(tree, bound) if isinstance(tree, AppliedUndef) else tree

    def _call(self, call: Basic, bound: tuple[Symbol, ...]) -> Basic:
        arguments = [nodes.evaluated(argument) for argument in call.args]
        if (value := factorial_value(call)) is not None:
            return value
        if call.name.startswith(NORM):
            inside = sympy.expand_mul(arguments[0])
            return call.func(-inside if inside.could_extract_minus_sign() else inside)
        if any(argument in bound for argument in arguments) and all(
            each in bound or each.is_Integer for each in arguments
        ):
            return IndexedBase(f"{call.name}()")[tuple(arguments)]
        return call.func(*arguments)

    def _exponential(self, tree: Basic) -> Basic:
        """A product of powers of positive unknowns, one for each term of the exponent."""
        factors = []
        for times, rest in _terms(tree):
            unit = self._units.get(rest, S.One)
            if rest == 1 or not (times / unit).is_Integer or (rest.has(sympy.log) and not times.is_Integer):
                times, rest = S.One, times * rest
            elif not rest.has(sympy.log):
                times, rest = times / unit, unit * rest
            if isinstance(rest, sympy.log):
                base = rest.args[0]
            elif rest.is_number:
                base = exp(rest)
            else:
                base = Symbol(f"exp({rest})")
                self.stands_for[base] = exp(rest)
            factors.append(nodes.power(base, times))
        return nodes.multiply(factors)

    def _cases(self, parts: Sequence[Basic], bound: tuple[Symbol, ...]) -> Basic:
        branches = []
        for value, event in zip(parts[::2], parts[1::2], strict=True):
            condition = self._condition(event, bound)
            if condition != S.false:
                branches.append((self._lower(value, bound), condition))
            if condition == S.true:
                break
        if not branches:
            raise Unsupported("none of its cases applies")
        if branches[0][1] == S.true:
            return branches[0][0]
        self.has_cases = True
        return node(
            Piecewise, *(node(sympy.functions.elementary.piecewise.ExprCondPair, *pair) for pair in branches)
        )

    def _condition(self, event: Basic, bound: tuple[Symbol, ...]) -> Basic:
        if isinstance(event, Outcome | Exceeds):
            left, right = (nodes.evaluated(self._lower(side, bound)) for side in event.args)
            kind = sympy.Eq if isinstance(event, Outcome) else sympy.Gt
            return kind(left, right, evaluate=bool((left - right).is_number))
        kinds = {Both: And, Either: Or, Complement: Not}
        return kinds[type(event)](*(self._condition(part, bound) for part in event.args))

    def _product(self, tree: Basic, bound: tuple[Symbol, ...]) -> Basic:
        """A product over a symbolic range is an unknown for each irreducible factor of its term."""
        body, (index, low, high) = tree.args
        term = _factor(nodes.evaluated(self._lower(body, (*bound, index))).xreplace({index: Symbol("index")}))
        factors = []
        for factor in Mul.make_args(term):
            base, times = factor.as_base_exp() if factor.is_Pow and factor.exp.is_Integer else (factor, S.One)
            name = f"prod({base}, {low}, {high})"
            outer = [each for each in bound if Tuple(base, low, high).has(each)]
            unknown = IndexedBase(name)[tuple(outer)] if outer else Symbol(name)
            self.stands_for[Symbol(name)] = base.xreplace({Symbol("index"): index})
            if base == -1:  # its square is 1
                times %= 2
            factors.append(nodes.power(unknown, times))
        return nodes.multiply(factors)


def _terms(power: Basic) -> list[tuple[Basic, Basic]]:
    """Each term of the exponent of e, as a number and the rest."""
    exponent = sympy.expand(nodes.evaluated(power.args[0]), log=False, power_exp=False, power_base=False)
    return [term.as_coeff_Mul() for term in Add.make_args(exponent)]


def _units(trees: Sequence[Basic]) -> dict[Basic, Basic]:
    """For each term of an exponent, the step of which all its multiples are whole: 1/2 for e^x and e^(x/2)."""
    units: dict[Basic, Basic] = {}
    for power in (power for tree in trees for power in found_in(tree, exp)):
        for times, rest in () if contains(power, Construct) else _terms(power):
            units[rest] = sympy.gcd(units.get(rest, S.Zero), times)
    return units


def _without_logarithm(claim: Basic) -> Basic:
    """log A = B as A = e^B, which is algebra."""
    if claim.is_Equality:
        for one, other in (claim.args, claim.args[::-1]):
            if isinstance(one, sympy.log) and other.free_symbols and not contains(other, sympy.log):
                return nodes.equation(one.args[0], nodes.call("exp", [other]))
    return claim


def factorial_value(call: Basic) -> Basic | None:
    """The value of a factorial or a binomial coefficient of small whole numbers."""
    if not isinstance(call, AppliedUndef) or call.name not in _COUNTED:
        return None
    is_small = all(each.is_Integer and 0 <= each <= _LARGEST_COUNTED for each in call.args)
    return _COUNTED[call.name](*call.args) if is_small else None
