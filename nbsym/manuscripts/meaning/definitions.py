"""An author's definitions, of which a later one may replace an earlier, or hold at one k only."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from sympy import Basic, Indexed

from nbsym.algebra.model import indices_of, key_of
from nbsym.manuscripts.reading.trees import is_lone, subtrees
from nbsym.manuscripts.verdicts import Used
from nbsym.notation.definitions import Conditions, matched


@dataclass(frozen=True, eq=False)
class DocumentDefinition:
    subject: Basic
    value: Basic | None  # None if it could not be read
    origin: Used
    parameters: tuple[Basic, ...] = ()  # the indices and arguments that stand for any
    pinned: int | None = None  # it holds at this k only
    is_firm: bool = True  # otherwise it may prove a link but not refute one

    @cached_property
    def mentions(self) -> frozenset[object]:
        return frozenset(() if self.value is None else map(_key, subtrees(self.value)))

    def binding(self, tree: Basic) -> tuple[dict[Basic, Basic], Conditions] | None:
        """Its parameters' values in `tree`, and the indices that must be equal besides. None if it cannot apply."""
        if not is_lone(tree):
            return {}, []
        found = matched(indices_of(self.subject), self.parameters, indices_of(tree))
        # Only an array's entries make exceptions: f(0) says nothing of f(x).
        return None if found and found[1] and not isinstance(tree, Indexed) else found


def _key(tree: Basic) -> object:
    return key_of(tree) if is_lone(tree) else tree


class DocumentDefinitions:
    def __init__(self) -> None:
        self._by_key: dict[object, list[DocumentDefinition]] = {}  # the latest first

    def __iter__(self) -> Iterator[DocumentDefinition]:
        return (definition for listed in self._by_key.values() for definition in reversed(listed))

    def candidates(self, tree: Basic, pinned: int | None) -> list[DocumentDefinition]:
        return [
            definition
            for definition in self._by_key.get(_key(tree), ())
            if definition.pinned in (None, pinned)
        ]

    def of(self, tree: Basic, pinned: int | None) -> DocumentDefinition | None:
        """The definition that covers all of `tree`."""
        for definition in self.candidates(tree, pinned):
            found = definition.binding(tree)
            if found is not None and not found[1]:
                return definition
        return None

    def learn(self, definition: DocumentDefinition, *, spares_entries: bool = False) -> None:
        """`spares_entries` keeps O_1 as an exception to an O_i that is defined for a range of i."""
        key = _key(definition.subject)
        earlier = self._by_key.get(key, [])
        if self.of(definition.subject, definition.pinned):
            self._unsettle(key)
        kept = [
            old for old in earlier if (old.subject, old.pinned) != (definition.subject, definition.pinned)
        ]
        entries = [old for old in kept if spares_entries and not old.parameters]
        self._by_key[key] = [*entries, definition, *(old for old in kept if old not in entries)]

    def _unsettle(self, key: object) -> None:
        """What was defined by a symbol may or may not follow it to its new meaning."""
        for listed in self._by_key.values():
            for place, definition in enumerate(listed):
                if definition.is_firm and key in definition.mentions:
                    listed[place] = replace(definition, is_firm=False)
