"""An author's definitions, and writing them out as they stand at one place in the document."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from sympy import Basic, Function, Indexed, Integer, S, Sum, Symbol, Tuple

from nbsym.algebra.forms import resolve
from nbsym.algebra.model import indices_of, name_of
from nbsym.algebra.symbols import MaxOver
from nbsym.manuscripts.meaning.calculus import derivative
from nbsym.manuscripts.reading import constructs as made
from nbsym.manuscripts.verdicts import Used
from nbsym.manuscripts.vocabulary import BASIC, Vocabulary
from nbsym.notation import nodes
from nbsym.notation.limits import MAX_DEPTH, MAX_NODES
from nbsym.proof.limits import Unsupported

_MOST_WRITTEN_OUT = 40  # terms of one sum


@dataclass(frozen=True, eq=False)
class Meaning:
    subject: Basic
    value: Basic | None  # None if it could not be read
    origin: Used
    parameters: tuple[Basic, ...] = ()  # the indices and arguments that stand for any
    pinned: int | None = None  # it holds at this k only
    is_firm: bool = True  # otherwise it may prove a link but not refute one

    @cached_property
    def mentions(self) -> frozenset[object]:
        return frozenset(() if self.value is None else map(_key, made.parts_of(self.value)))

    def binding(self, tree: Basic) -> tuple[dict[Basic, Basic], list[tuple[Basic, Basic]]] | None:
        """Its parameters' values in `tree`, and the indices that must be equal besides. None if it cannot apply."""
        bound: dict[Basic, Basic] = {}
        gaps = []
        for own, given in zip(indices_of(self.subject), indices_of(tree), strict=True):
            wanted = bound.setdefault(own, given) if own in self.parameters else own
            if wanted != given:
                if not isinstance(tree, Indexed) or (given - wanted).is_number:
                    return None
                gaps.append((given, wanted))
        return bound, gaps


def _key(tree: Basic) -> object:
    return (name_of(tree), len(indices_of(tree))) if made.is_lone(tree) else tree


class Definitions:
    def __init__(self) -> None:
        self._meanings: dict[object, list[Meaning]] = {}  # the latest first

    def __iter__(self) -> Iterator[Meaning]:
        return (meaning for listed in self._meanings.values() for meaning in reversed(listed))

    def candidates(self, tree: Basic, pinned: int | None) -> list[Meaning]:
        return [meaning for meaning in self._meanings.get(_key(tree), ()) if meaning.pinned in (None, pinned)]

    def of(self, tree: Basic, pinned: int | None) -> Meaning | None:
        """The definition that covers all of `tree`."""
        for meaning in self.candidates(tree, pinned):
            found = meaning.binding(tree) if made.is_lone(tree) else ({}, [])
            if found is not None and not found[1]:
                return meaning
        return None

    def learn(self, meaning: Meaning, *, spares_entries: bool = False) -> None:
        """`spares_entries` keeps O_1 as an exception to an O_i that is defined for a range of i."""
        key = _key(meaning.subject)
        earlier = self._meanings.get(key, [])
        if self.of(meaning.subject, meaning.pinned):
            self._unsettle(key)
        kept = [old for old in earlier if (old.subject, old.pinned) != (meaning.subject, meaning.pinned)]
        entries = [old for old in kept if spares_entries and not old.parameters]
        self._meanings[key] = [*entries, meaning, *(old for old in kept if old not in entries)]

    def _unsettle(self, key: object) -> None:
        """What was defined by a symbol may or may not follow it to its new meaning."""
        for listed in self._meanings.values():
            for place, meaning in enumerate(listed):
                if meaning.is_firm and key in meaning.mentions:
                    listed[place] = replace(meaning, is_firm=False)


@dataclass
class Expansion:
    """Writes out definitions, the vocabulary's formulas, derivatives and short sums."""

    definitions: Definitions
    vocabulary: Vocabulary
    pinned: int | None = None
    supposed: Mapping[Basic, Basic] = field(default_factory=dict)  # these outrank all else
    used: dict[Meaning, None] = field(default_factory=dict)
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
        if isinstance(tree, Sum | MaxOver | made.Product):
            return self._reduction(tree, bound)
        if isinstance(tree, made.Derivative | made.Slope):
            return self._derivative(tree, bound)
        if isinstance(tree, made.Outcome):  # a random variable is not the number that shares its letter
            return made.Outcome(made.rewritten(tree.args[0], bound.get), self.of(tree.args[1], bound))
        if isinstance(tree, Indexed):
            tree = made.mapped(tree, lambda index: self._position(index, bound))
        elif tree.args:
            if not bound and (made.is_lone(tree) or tree.is_Pow) and self._is_named_whole(tree):
                return self._named(tree)
            tree = made.mapped(tree, lambda part: self.of(part, bound))
        return self._named(tree) if made.is_lone(tree) or isinstance(tree, made.Construct) else tree

    def _is_named_whole(self, tree: Basic) -> bool:
        meaning = self.definitions.of(tree, self.pinned)
        return tree in self.supposed or (meaning is not None and not meaning.parameters)

    def _position(self, index: Basic, bound: Mapping[Basic, Basic]) -> Basic:
        """An index or limit. A count such as n stays a symbol here even if it is also the sum of four cells."""

        def whole_number(part: Basic) -> Basic | None:
            if not isinstance(part, Symbol) or part in bound:
                return bound.get(part)
            meaning = self.definitions.of(part, self.pinned)
            value = self.supposed.get(part, meaning and meaning.value)
            is_size = (
                value is not None and {s.name for s in value.free_symbols} <= self.vocabulary.model.size_names
            )
            return self.of(part) if is_size else part

        return nodes.position(made.rewritten(index, whole_number))

    def _named(self, tree: Basic) -> Basic:
        if tree in self.supposed and tree not in self._active:
            self.replaced[tree] = None
            return self._inside(tree, self.supposed[tree], {})
        exceptions = []
        for meaning in self.definitions.candidates(tree, self.pinned):
            found = meaning.binding(tree) if made.is_lone(tree) else ({}, [])
            if found is None or meaning in self._active:
                continue
            self.used[meaning] = None
            value = (
                _opaque(tree, self.vocabulary)
                if meaning.value is None
                else self._inside(meaning, meaning.value, found[0])
            )
            if not found[1]:
                break
            exceptions.append(
                (nodes.multiply([nodes.call("KroneckerDelta", gap) for gap in found[1]]), value)
            )
        else:
            value = self._built_in(tree)
        for here, special in reversed(exceptions):
            elsewhere = nodes.multiply([made.difference(S.One, here), value])
            value = nodes.add([nodes.multiply([here, special]), elsewhere])
        return value

    def _built_in(self, tree: Basic) -> Basic:
        if not isinstance(tree, Symbol) or tree not in self.vocabulary:
            return tree
        self.quantities[tree] = None
        formula = self.vocabulary.formulas.get(tree.name, tree)
        basics = {part: self.of(part) for part in formula.free_symbols - {tree} if part in self.supposed}
        return made.rewritten(formula, basics.get)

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
        if (
            low.is_Integer
            and high.is_Integer
            and 0 <= high - low < _MOST_WRITTEN_OUT
            and tree.func != MaxOver
        ):
            terms = [self.of(body, {**bound, index: Integer(at)}) for at in range(low, high + 1)]
            return nodes.add(terms) if isinstance(tree, Sum) else nodes.multiply(terms)
        taken = {symbol for own, value in bound.items() if own != index for symbol in value.atoms(Symbol)}
        fresh = index
        while fresh in taken or (fresh != index and body.has(fresh)):
            fresh = Symbol(f"{fresh.name}_")
        body, limit = self.of(body, {**bound, index: fresh}), Tuple(fresh, low, high)
        return (
            made.Product(body, limit)
            if isinstance(tree, made.Product)
            else nodes.reduction(tree.func, body, [limit])
        )

    def _derivative(self, tree: Basic, bound: Mapping[Basic, Basic]) -> Basic:
        if tree in self.supposed and tree not in self._active:
            return self._named(tree)
        if isinstance(tree, made.Slope):
            call, order = tree, 0
            while isinstance(call, made.Slope):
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
        return made.rewritten(value, {variable: at}.get)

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
