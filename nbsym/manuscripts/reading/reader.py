"""Reading one side of a relation in a manuscript."""

import re
from collections.abc import Callable
from functools import reduce
from typing import Any

from sympy import Basic, Integer, Sum, Symbol, Tuple

from nbsym.errors import InputError
from nbsym.manuscripts.reading.constructs import Derivative, Product
from nbsym.manuscripts.reading.events import EventReader
from nbsym.manuscripts.reading.habits import Habits, mentions, without_fonts
from nbsym.manuscripts.reading.lexer import DERIVATIVE, ManuscriptLexer
from nbsym.manuscripts.reading.names import SymbolTable
from nbsym.manuscripts.vocabulary import Vocabulary
from nbsym.notation import nodes
from nbsym.notation.tex.grammar import Builder, built
from nbsym.notation.tex.lexer import Lexeme
from nbsym.notation.tex.ranges import Ends, ranges
from nbsym.notation.tex.tokens import Tokens, Unreadable, solid, spelt, split

_DEEPEST = 12


class Reader:
    def __init__(self, habits: Habits, vocabulary: Vocabulary) -> None:
        self.names = SymbolTable(habits, vocabulary)
        self.events = EventReader(self.value)
        self.sources: dict[Basic, str] = {}  # the LaTeX of each probability and function value
        self.declared_ends: Callable[[Basic, Basic], Ends | None] = lambda index, body: None
        self.outer: frozenset[Basic] = frozenset()  # the indices of the sums that are open
        self._statement, self._depth = "", 0

    def within(self, statement: Tokens) -> None:
        """Name the whole statement whose sides are read next."""
        self._statement = without_fonts(statement)

    @property
    def has_conditional_density(self) -> bool:
        return bool(re.search(r"(?<![A-Za-z\\])p ?\([^()]*(\||\\mid)", self._statement))

    def shows_bare(self, key: tuple[str, bool]) -> bool:
        return any(
            (seen.word, seen.scripted) == key and not seen.argument for seen in mentions(self._statement)
        )

    def value(self, tokens: Tokens) -> Basic:
        if self._depth > _DEEPEST:
            raise Unreadable("Subscripts and arguments are nested too deeply.", tokens)
        if not solid(tokens):
            raise InputError("Something is missing beside a relation, a comma or a bracket.")
        self._depth, outer = self._depth + 1, self.outer
        try:
            return built(ManuscriptLexer(self).read(tokens), _Builder(self), tokens)
        finally:
            self._depth, self.outer = self._depth - 1, outer

    def blocks(self, below: Tokens | None, above: Tokens | None, body: Basic) -> list[list[Tuple]]:
        """The limits of a sum. Where the author leaves them out, they are those that the index has elsewhere."""
        if self.names.vocabulary.is_staged and below is not None:
            return ranges(below, above, self.outer, self.value)
        if below is None:
            free = [part for part in nodes.unbound(body) - self.outer if self._is_letter_index(part, body)]
            if len(free) != 1 or self.names.vocabulary.is_staged:
                raise InputError(r"Give the range, as in \sum_{i=1}^{n}.")
            return [[Tuple(free[0], *self._ends(free[0], body))]]
        sides, marks = split(solid(below), [r"\in", r"\ne", "<", ">"])
        if len(marks) == 1 and marks[0].text == r"\in" and not any(token.text == "," for token in sides[1]):
            size = Symbol("size_of_" + re.sub(r"\W", "", spelt(sides[1])))
            return [[Tuple(index, Integer(1), size) for index in map(self.value, split(sides[0], [","])[0])]]
        outside, other = [], self.value(sides[1]) if len(marks) == 1 and marks[0].text != r"\in" else None
        if self._is_letter_index(other, body) and other not in self.outer and not self._is_free(other):
            outside = [Tuple(other, *self._ends(other, body))]  # the sum is over pairs
        found = ranges(below, above, self.outer, self.value, lambda index: self._ends(index, body))
        return [[*limits, *outside] for limits in found]

    def _is_letter_index(self, part: Basic | None, body: Basic) -> bool:
        return isinstance(part, Symbol) and self.names.is_index(part.name.rstrip("_")) and body.has(part)

    def _is_free(self, index: Symbol) -> bool:
        """Whether the statement shows it before its first sum."""
        opening = self._statement.partition(r"\sum")[0]
        return index.name.rstrip("_") in re.sub(r"\\[a-zA-Z]+|[a-zA-Z]{3,}", "", opening)

    def _ends(self, index: Basic, body: Basic) -> Ends:
        if declared := self.declared_ends(index, body):
            return declared
        return self.usual_ends(index) or (Integer(1), Symbol("size"))

    def usual_ends(self, index: Basic) -> Ends | None:
        """The range that the document's sums give this index or, failing that, all indices."""
        seen = self.names.habits.ranges
        found = seen.get(str(index).rstrip("_")) or set().union(*seen.values())
        if len(found) != 1:
            return None
        ((first, last),) = found
        size = Integer(last[0]) if last[0].isdigit() else self.names.named(last[0], None, "", self.value)
        return Integer(first), size - int(len(last) > 1)


class _Builder(Builder):
    def __init__(self, reader: Reader) -> None:
        super().__init__()
        self.reader = reader

    def big(self, tree: Any, mark: Lexeme) -> Basic:
        operator, below, above = mark.value
        self.indices_of[id(tree)] = set()
        if operator == DERIVATIVE:
            return reduce(Derivative, [below] * above, self.build(tree.children[1]))
        reader, outer = self.reader, self.reader.outer
        first = split(solid(below or ()), ["=", r"\in", r"\ne", "<", ">", r"\ge"])[0][0]
        letters = [token for token in first if token.text.isalpha()]
        reader.outer = outer | {reader.value([letter]) for letter in letters}
        body, reader.outer = self.build(tree.children[1]), outer
        blocks = reader.blocks(below, above, body)
        if not all(isinstance(limit[0], Symbol) for limit in blocks[0]):
            raise InputError(r"An index is a single letter, as in \sum_{i=1}^{n}.")
        if operator != r"\prod":
            self.indices_of[id(tree)] = {limit[0] for limit in blocks[0]}
            return self.reduced(operator, body, blocks)
        checked = (nodes.reduction(Sum, Integer(1), limits).limits for limits in blocks)
        return nodes.multiply([reduce(Product, limits, body) for limits in checked])

    def check_side_by_side(self, before: Basic, bracketed: Basic | None) -> None:
        """The lexer has settled which brackets hold arguments."""
        if before == Symbol("Delta") and "Delta" not in self.reader.names.habits.names:
            raise InputError(r"Differences cannot be checked. For a product, write \cdot.")
