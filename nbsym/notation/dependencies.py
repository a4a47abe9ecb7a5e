"""Which definitions use which."""

from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter

from sympy import Basic
from sympy.core.function import AppliedUndef

from nbsym.algebra.model import EMPTY, Definition, Key, Model, indices_of, key_of, name_of
from nbsym.algebra.trees import subexpressions
from nbsym.errors import InputError
from nbsym.notation.definitions import without_definitions
from nbsym.notation.nodes import unbound


def names_used(*exprs: Basic) -> set[str]:
    """The names of the free symbols, the arrays and the functions."""
    calls = {part for part in subexpressions(*exprs) if isinstance(part, AppliedUndef)}
    return set(map(name_of, calls.union(*map(unbound, exprs))))


def names_in_definitions(model: Model) -> set[str]:
    return names_used(*(right for _, right in model.definitions))


def final_quantities(model: Model) -> list[str]:
    """The user's quantities, less those that only serve the others."""
    parts = set().union(*map(_needs, model.definitions))
    return [name for name in model.own_quantities if name not in parts]


def definitions_behind(exprs: Iterable[Basic], model: Model) -> list[Definition]:
    """The user's definitions that `exprs` rest on, in the model's order."""
    needed = names_used(*exprs) if model.definitions else set()
    for definition in reversed(model.definitions):
        if name_of(definition[0]) in needed:
            needed |= _needs(definition)
    return [definition for definition in model.definitions if name_of(definition[0]) in needed]


def _needs(definition: Definition) -> set[str]:
    left, right = definition
    return names_used(right) - {name_of(left), *map(str, indices_of(left))}


def is_general(left: Basic, model: Model) -> bool:
    """Whether a definition of `left` is for a whole array, and not for some of its entries."""
    letters = {at for at in indices_of(left) if at.is_Symbol and at.name not in model.size_names}
    return len(letters) == len(indices_of(left))


def in_order_of_use(definitions: Iterable[Definition], model: Model) -> list[Definition]:
    """Each definition after those that it uses. Of two for one name, the second holds from where it stands."""
    kept = _without_superseded(definitions, model)
    needs: dict[str, set[str]] = {}
    for definition in kept:
        needs.setdefault(name_of(definition[0]), set()).update(_needs(definition))
    _require_no_circle(needs)
    places = _places(needs)
    return sorted(kept, key=lambda definition: places[name_of(definition[0])])


def _without_superseded(definitions: Iterable[Definition], model: Model) -> list[Definition]:
    """A definition that a later one replaces is written out wherever it was used until then."""
    kept: list[Definition] = []
    latest: dict[Key, Basic] = {}
    for left, right in definitions:
        kept.append((left, right))
        if not is_general(left, model):
            continue
        if (key := key_of(left)) in latest:
            old = kept.pop([name for name, _ in kept].index(latest[key]))
            earlier = EMPTY.extended(sizes=model.sizes, definitions=[old])
            kept = [(name, without_definitions(value, earlier)) for name, value in kept]
        latest[key] = left
    return kept


def _require_no_circle(needs: Mapping[str, set[str]]) -> None:
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        circle = error.args[1][:0:-1]
        last = circle.index(max(circle, key=list(needs).index))
        circle = [*circle[last:], *circle[: last + 1]]
        raise InputError(
            f"The definition of {circle[0]} depends on {circle[0]} itself: {' uses '.join(circle)}. Break the circle."
        ) from None


def _places(needs: Mapping[str, set[str]]) -> dict[str, int]:
    """Not the sorter's order, which would move definitions that stand well as they are."""
    written = {name: at for at, name in enumerate(needs)}
    places: dict[str, int] = {}
    waiting = list(needs)[::-1]
    while waiting:
        if unplaced := [name for name in needs[waiting[-1]] if name in written and name not in places]:
            waiting += sorted(unplaced, key=written.__getitem__, reverse=True)
        else:
            places.setdefault(waiting.pop(), len(places))
    return places
