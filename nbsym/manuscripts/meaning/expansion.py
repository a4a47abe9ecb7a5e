"""Writing out definitions as they stand at one place in the document."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sympy import Basic, Function, Indexed, Integer, Sum, Symbol, Tuple

from nbsym.algebra.forms import resolve
from nbsym.algebra.model import name_of
from nbsym.algebra.symbols import MaxOver
from nbsym.manuscripts.meaning.calculus import derivative
from nbsym.manuscripts.meaning.definitions import DocumentDefinition, DocumentDefinitions
from nbsym.manuscripts.reading.constructs import Construct, Derivative, Outcome, Product, Slope
from nbsym.manuscripts.reading.trees import is_lone, mapped, rewritten
from nbsym.manuscripts.vocabulary import BASIC, Vocabulary
from nbsym.notation import nodes
from nbsym.notation.definitions import with_exception
from nbsym.notation.limits import MAX_DEPTH, MAX_NODES
from nbsym.proof.limits import Unsupported

_MOST_WRITTEN_OUT = 40  # terms of one sum


@dataclass
class Expansion:
    """Writes out definitions, the vocabulary's formulas, derivatives and short sums."""

    definitions: DocumentDefinitions
    vocabulary: Vocabulary
    pinned: int | None = None
    supposed: Mapping[Basic, Basic] = field(default_factory=dict)  # these outrank all else
    used: dict[DocumentDefinition, None] = field(default_factory=dict)
    replaced: dict[Basic, None] = field(default_factory=dict)  # those of `supposed` that were met
    quantities: dict[Basic, None] = field(default_factory=dict)  # the vocabulary's that were met
    _active: list[object] = field(default_factory=list)
    _parts: int = 0

    def of(self, tree: Basic, bound: Mapping[Basic, Basic] | None = None) -> Basic:
        bound = bound or {}
        self._parts += 1
        if self._parts > MAX_NODES or len(self._active) > MAX_DEPTH // 3:
            raise Unsupported("it is too large once its definitions are written out")
        if tree in bound:
            return bound[tree]
        if tree.is_Number:
            return tree
        if isinstance(tree, Sum | MaxOver | Product):
            return self._reduction(tree, bound)
        if isinstance(tree, Derivative | Slope):
            return self._derivative(tree, bound)
        if isinstance(tree, Outcome):  # a random variable is not the number that shares its letter
            return Outcome(rewritten(tree.args[0], bound.get), self.of(tree.args[1], bound))
        if isinstance(tree, Indexed):
            tree = mapped(tree, lambda index: self._position(index, bound))
        elif tree.args:
            if not bound and (is_lone(tree) or tree.is_Pow) and self._is_named_whole(tree):
                return self._named(tree)
            tree = mapped(tree, lambda part: self.of(part, bound))
        return self._named(tree) if is_lone(tree) or isinstance(tree, Construct) else tree

    def _is_named_whole(self, tree: Basic) -> bool:
        definition = self.definitions.of(tree, self.pinned)
        return tree in self.supposed or (definition is not None and not definition.parameters)

    def _position(self, index: Basic, bound: Mapping[Basic, Basic]) -> Basic:
        """An index or limit. A count such as n stays a symbol here even if it is also the sum of four cells."""

        def whole_number(part: Basic) -> Basic | None:
            if not isinstance(part, Symbol) or part in bound:
                return bound.get(part)
            definition = self.definitions.of(part, self.pinned)
            value = self.supposed.get(part, definition and definition.value)
            is_size = (
                value is not None and {s.name for s in value.free_symbols} <= self.vocabulary.model.size_names
            )
            return self.of(part) if is_size else part

        return nodes.position(rewritten(index, whole_number))

    def _named(self, tree: Basic) -> Basic:
        if tree in self.supposed and tree not in self._active:
            self.replaced[tree] = None
            return self._inside(tree, self.supposed[tree], {})
        exceptions = []
        for definition in self.definitions.candidates(tree, self.pinned):
            found = definition.binding(tree)
            if found is None or definition in self._active:
                continue
            self.used[definition] = None
            values, conditions = found
            value = (
                _opaque(tree, self.vocabulary)
                if definition.value is None
                else self._inside(definition, definition.value, values)
            )
            if not conditions:
                break
            exceptions.append((conditions, value))
        else:
            value = self._built_in(tree)
        for conditions, special in reversed(exceptions):
            value = with_exception(conditions, special, value)
        return value

    def _built_in(self, tree: Basic) -> Basic:
        if not isinstance(tree, Symbol) or tree not in self.vocabulary:
            return tree
        self.quantities[tree] = None
        formula = self.vocabulary.formulas.get(tree.name, tree)
        basics = {part: self.of(part) for part in formula.free_symbols - {tree} if part in self.supposed}
        return rewritten(formula, basics.get)

    def _inside(self, owner: object, value: Basic, bound: Mapping[Basic, Basic]) -> Basic:
        self._active.append(owner)
        try:
            return self.of(value, bound)
        finally:
            self._active.pop()

    def _reduction(self, tree: Basic, bound: Mapping[Basic, Basic]) -> Basic:
        body, *inner, (index, low, high) = tree.args
        if inner:
            body = nodes.reduction(tree.func, body, inner)
        low, high = self._position(low, bound), self._position(high, bound)
        is_short = low.is_Integer and high.is_Integer and 0 <= high - low < _MOST_WRITTEN_OUT
        if is_short and tree.func != MaxOver:
            terms = [self.of(body, {**bound, index: Integer(at)}) for at in range(low, high + 1)]
            return nodes.add(terms) if isinstance(tree, Sum) else nodes.multiply(terms)
        taken = {symbol for own, value in bound.items() if own != index for symbol in value.atoms(Symbol)}
        fresh = index
        while fresh in taken or (fresh != index and body.has(fresh)):
            fresh = Symbol(f"{fresh.name}_")
        body, limit = self.of(body, {**bound, index: fresh}), Tuple(fresh, low, high)
        return (
            Product(body, limit) if isinstance(tree, Product) else nodes.reduction(tree.func, body, [limit])
        )

    def _derivative(self, tree: Basic, bound: Mapping[Basic, Basic]) -> Basic:
        if tree in self.supposed and tree not in self._active:
            return self._named(tree)
        if isinstance(tree, Slope):
            call, order = tree, 0
            while isinstance(call, Slope):
                call, order = call.args[0], order + 1
            variable, at = Symbol(f"argument_{len(self._active)}"), self.of(call.args[-1], bound)
            value = self.of(call.func(*call.args[:-1], variable), bound)
        else:
            (operand, variable), order = tree.args, 1
            at, outer = self.of(variable, bound), self.supposed
            self.supposed = {**outer, variable: variable}
            try:
                value = self.of(operand, {own: it for own, it in bound.items() if own != variable})
            finally:
                self.supposed = outer
            value = self._explicit(value, variable)
            if not value.has(variable):  # it depends on the variable in a way that is not written down
                return Symbol(f"d({operand})/d({variable})")
        for _ in range(order):
            value = derivative(value, variable)
        return rewritten(value, {variable: at}.get)

    def _explicit(self, value: Basic, variable: Basic) -> Basic:
        """`value` with no quantity in it that hides a dependence on the variable."""
        if variable not in self.vocabulary or (not self.vocabulary.is_staged and variable in BASIC):
            return value
        if self.vocabulary.is_staged and variable == Symbol("r"):
            return resolve(value)
        raise Unsupported("it is unclear what is held fixed in this derivative")


def _opaque(tree: Basic, vocabulary: Vocabulary) -> Basic:
    """A symbol whose definition could not be read no longer has the vocabulary's meaning."""
    if tree not in vocabulary:
        return tree
    name = f"{name_of(tree)}_as_defined"
    return Function(name)(*tree.indices) if isinstance(tree, Indexed) else Symbol(name)
