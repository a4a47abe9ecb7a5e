"""What each name of a model stands for, one level down, so that a formula can keep the names that it uses."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from graphlib import CycleError, TopologicalSorter

from sympy import Basic, Expr, Indexed, Sum, Symbol
from sympy.core.function import AppliedUndef

from nbsym.algebra.indices import map_arguments, substituted, with_plain_indices
from nbsym.algebra.model import EMPTY, Definition, Key, Model, indices_of, key_of, name_of
from nbsym.algebra.symbols import MaxOver
from nbsym.errors import InputError
from nbsym.notation.cases import computable
from nbsym.notation.definitions import without_definitions
from nbsym.notation.nodes import unbound


def names_used(expr: Basic) -> set[str]:
    return {name_of(part) for part in unbound(expr) | expr.atoms(AppliedUndef)}


def _needs(definition: Definition) -> set[str]:
    left, right = definition
    return names_used(right) - {name_of(left), *map(str, indices_of(left))}


def is_general(left: Basic, model: Model) -> bool:
    letters = {at for at in indices_of(left) if at.is_Symbol and at.name not in model.size_names}
    return len(letters) == len(indices_of(left))


def in_order_of_use(definitions: Iterable[Definition], model: Model) -> list[Definition]:
    """Each definition after those that it uses. Of two for one name, the second holds from where it stands."""
    kept: list[Definition] = []
    latest: dict[Key, Basic] = {}
    for left, right in definitions:
        key = key_of(left)
        kept.append((left, right))
        if is_general(left, model) and key in latest:
            old = kept.pop([name for name, _ in kept].index(latest[key]))
            earlier = EMPTY.extended(sizes=model.sizes, definitions=[old])
            kept = [(name, without_definitions(value, earlier)) for name, value in kept]
        if is_general(left, model):
            latest[key] = left
    needs: dict[str, set[str]] = {}
    for definition in kept:
        needs.setdefault(name_of(definition[0]), set()).update(_needs(definition))
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        circle = error.args[1][:0:-1]
        last = circle.index(max(circle, key=list(needs).index))
        circle = [*circle[last:], *circle[: last + 1]]
        raise InputError(
            f"The definition of {circle[0]} depends on {circle[0]} itself: {' uses '.join(circle)}. Break the circle."
        ) from None
    order: dict[str, None] = {}
    places = {name: at for at, name in enumerate(needs)}
    waiting = list(needs)[::-1]
    while waiting:  # not the sorter's order, which would move definitions that stand well as they are
        first = sorted(
            (name for name in needs[waiting[-1]] if name in places and name not in order),
            key=places.__getitem__,
        )
        waiting += first[::-1]
        if not first:
            order[waiting.pop()] = None
    places = {name: at for at, name in enumerate(order)}
    return sorted(kept, key=lambda definition: places[name_of(definition[0])])


class Meanings:
    """Called with a symbol, an entry or a call, it gives that part's definition, or None if there is none."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.own: dict[Key, list[Definition]] = {}
        for left, right in model.definitions:
            if left != right:
                self.own.setdefault(key_of(left), []).append((left, right))
        self._meaning = cache(self._meaning_of)

    def __call__(self, expr: Expr) -> Expr | None:
        return self._meaning(expr) if isinstance(expr, Symbol | Indexed | AppliedUndef) else None

    def unshadowed(self, expr: Expr) -> Expr:
        """`expr` with no sum whose index is also the name of one of the user's numbers."""
        indices = {limit[0] for part in expr.atoms(Sum, MaxOver) for limit in part.limits}
        names = [name for name, rank in self.own if not rank]
        return with_plain_indices(expr, names) if any(map(self.is_own, indices)) else expr

    def is_own(self, expr: Basic) -> bool:
        is_named = isinstance(expr, Symbol | Indexed | AppliedUndef)
        return is_named and key_of(expr) in self.own

    def _meaning_of(self, expr: Expr) -> Expr | None:
        name, rank = key_of(expr)
        if rules := self.own.get((name, rank)):
            if len(rules) == 1 and is_general(rules[0][0], self.model):
                return self._instance(rules[0], expr)
            whole = computable(without_definitions(expr, self.model))
            return None if whole.has(expr) else whole
        if name not in self.model.built_in or self.model.ranks[name] != rank:
            return None
        return self._built_in(expr)

    def _built_in(self, expr: Expr) -> Expr:
        """A built-in name keeps its meaning inside the others, even if the user has given it a new one."""

        def shielded(part: Basic) -> Basic:
            if self.is_own(part) and name_of(part) in self.model.built_in:
                return self._built_in(part)
            return part if isinstance(part, Indexed) else map_arguments(part, shielded)

        return shielded(self._instance(self.model.built_in[name_of(expr)], expr))

    def _instance(self, definition: Definition, expr: Expr) -> Expr:
        left, right = definition
        values = dict(zip(indices_of(left), indices_of(expr), strict=True))
        whole = indices_of(left) if isinstance(left, Indexed) else ()
        return self.unshadowed(
            substituted(computable(right, whole), {**dict(self.model.size_defaults), **values})
        )

    def expanded(self, expr: Basic, which: Callable[[Expr], bool] = lambda _: True) -> Basic:
        """`expr` with the names for which `which` holds written out, at every level."""
        if (meaning := self(expr)) is not None and which(expr):
            return self.expanded(meaning, which)
        return (
            expr
            if isinstance(expr, Indexed)
            else map_arguments(expr, lambda part: self.expanded(part, which))
        )

    def behind(self, exprs: Sequence[Basic]) -> list[Definition]:
        """The user's definitions that `exprs` rest on, in the model's order."""
        needed = set().union(*map(names_used, exprs))
        for definition in reversed(self.model.definitions):
            needed |= _needs(definition) if name_of(definition[0]) in needed else set()
        return [definition for definition in self.model.definitions if name_of(definition[0]) in needed]


meanings_of = lru_cache(maxsize=16)(Meanings)
