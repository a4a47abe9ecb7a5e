"""From a letter or word with its scripts to one of the author's symbols, or one of the vocabulary's."""

import re
from collections.abc import Callable

from sympy import Basic, Expr, Function, Indexed, IndexedBase, Symbol

from nbsym.errors import InputError
from nbsym.manuscripts.reading.habits import Habits
from nbsym.manuscripts.reading.trees import rewritten
from nbsym.manuscripts.vocabulary import Vocabulary, quantity_spelt
from nbsym.notation import nodes
from nbsym.notation.spelling import ABBREVIATIONS, ACCENTS, GREEK_NAMES, MARKS, QUANTITIES, compound, latex_of
from nbsym.notation.tex import names as strict
from nbsym.notation.tex import words
from nbsym.notation.tex.marks import BARS
from nbsym.notation.tex.tokens import FONTS, Tokens, spelt, split, without

_OPERATORS = {*words.FUNCTIONS, *words.PROBABILITY, *words.VARIANCE, *words.COVARIANCE}
_SUMMED_OUT = ("+", r"\cdot", ".", r"\bullet")
_MOST_INDICES = 9  # as a spelling has #1 to #9
_BORROWED = ("NB", "EU", "EL")  # nbsym's only beside a utility matrix; otherwise the author's


class SymbolTable:
    def __init__(self, habits: Habits, vocabulary: Vocabulary) -> None:
        self.habits, self.vocabulary = habits, vocabulary
        self.spellings: dict[str, str] = {}  # an array's has #1, #2 for its indices
        self.margins: dict[str, tuple[str, int]] = {}  # for p_{i+}: the table, and the axis that is summed
        self.phrases: set[str] = set()  # names made of several words
        self._names: dict[tuple[str, int, bool], str] = {}
        self._strict = strict.KnownLetters(bound=set(habits.indices))

    def words_in(self, letters: str) -> list[str]:
        """A run of italic letters as the symbols that it multiplies."""
        if len(letters) == 1 or self._is_word(letters):
            return [letters]
        for size in range(len(letters) - 1, 1, -1):
            for start in range(len(letters) - size + 1):
                before, word, after = letters[:start], letters[start : start + size], letters[start + size :]
                is_distinct = word in words.FUNCTIONS and not after
                is_distinct |= not word.islower() and not (letters.isupper() and len(before + after) == 1)
                if is_distinct and self._is_word(word) and all(map(self._is_factor, (before, after))):
                    return [*self._split(before), word, *self._split(after)]
        strangers = sum(letter not in self.habits.letters for letter in letters)
        if letters.isupper():
            is_product = len(letters) == 2 and all(
                (letter, False) in self.habits.values for letter in letters
            )
        else:
            is_product = len(letters) == 2 or (len(letters) <= 4 and strangers <= 4 - len(letters))
        return list(letters) if is_product else [letters]

    def _split(self, letters: str) -> list[str]:
        return self.words_in(letters) if letters else []

    def _is_factor(self, letters: str) -> bool:
        return len(letters) < 2 or self._is_word(letters)

    def _is_word(self, letters: str) -> bool:
        if self._are_two_letters(letters) and letters != "ln":
            return False  # tp is t times p where both have a meaning
        is_staged = self.vocabulary.is_staged and len(letters) > 1 and letters in strict.WORDS
        is_known = (
            letters in _OPERATORS or letters in ("LR", "OR", "RR", "NB", "SE") or quantity_spelt(letters)
        )
        is_product = len(letters) == 2 and not letters.isupper() and letters[0] in self.habits.letters
        return bool(is_staged or is_known or (letters in self.habits.names and not is_product))

    def _are_two_letters(self, text: str) -> bool:
        return len(text) == 2 and text.islower() and set(text) <= self.habits.letters

    def is_plain_word(self, word: str) -> bool:
        """Whether it is a Greek letter or a quantity, and so no function of a sum."""
        return word in GREEK_NAMES or (word not in _OPERATORS and self._is_word(word))

    def is_index(self, letter: str) -> bool:
        return letter in self.habits.indices or (self.vocabulary.is_staged and self._strict.is_index(letter))

    def label_above(self, word: str, script: Tokens) -> str | None:
        """The label in a superscript; None if it is an exponent."""
        text = strict.bare(script)
        if text in ("T", r"\top", r"\intercal"):
            return "T"
        if len(text) == 1 and text.isupper() and len(word) > 1 and word not in GREEK_NAMES:
            return text
        if word == "e" or self._are_two_letters(text):
            return None
        return self._strict.label_above(word, script)

    def named(self, word: str, below: Tokens | None, above: str, parse: Callable[[Tokens], Basic]) -> Expr:
        if below is not None and not without(below, " ", "{", "}"):
            raise InputError("The subscript is empty.")
        whole = compound(word, strict.label(below) if below else "", above)
        known = self._in_vocabulary(word, whole, below, above, parse)
        if known is not None:
            return known
        latex, positions = _latex(word) + _superscript(above), self._positions(below) if below else None
        if below is None or positions is None:
            return Symbol(self._own(whole, 0, latex + _subscript(below)))
        name, kept = self._array(
            compound(word, "", above), latex, positions, has_bar=bool(split(below, BARS)[1])
        )
        return IndexedBase(name)[tuple(nodes.position(parse(position)) for position in kept)]

    def _array(
        self, array: str, latex: str, positions: list[Tokens], *, has_bar: bool
    ) -> tuple[str, list[Tokens]]:
        """The name of an array or of its margin, such as p_{i+}, with the indices that are not summed out."""
        summed = [axis for axis, position in enumerate(positions) if spelt(position) in _SUMMED_OUT]
        kept = [position for axis, position in enumerate(positions) if axis not in summed]
        slots = iter(range(1, _MOST_INDICES + 1))
        shown = [
            spelt(at) + " " * (len(spelt(at)) > 1) if axis in summed else f"#{next(slots)}"
            for axis, at in enumerate(positions)
        ]
        bar = "|" if len(positions) == 2 and has_bar else ""
        template = f"{latex}_{{{bar.join(shown).strip()}}}"
        if summed:
            name = self._own(f"{array}_{('col', 'row')[summed[0]]}", 1, template)
            self.margins[name] = self._own(array, 2, f"{latex}_{{#1#2}}"), summed[0]
        else:
            name = self._own(array, len(kept), template)
        return name, kept

    def applied(self, head: Expr, arguments: list[Basic], given: str = "") -> Expr:
        """A function's value. Its subscripts are its first arguments; `given` keeps f(x | y) from f(x, y)."""
        indices = getattr(head, "indices", ())
        name = head.base.name if indices else head.name
        own = self._own(
            name.rstrip("_") + given, len(indices), self.spellings.get(name, name), is_function=True
        )
        return Function(own)(*indices, *arguments)

    def adopted(self, tree: Basic) -> Basic:
        """A tree that was read in the plain spelling, under the names that its symbols have here."""

        def own(part: Basic) -> Basic | None:
            if not isinstance(part, Symbol | Indexed) or part in self.vocabulary:
                return None
            if isinstance(part, Symbol):
                known = self.vocabulary.notation != "none" and quantity_spelt(part.name)
                return Symbol(known or self._own(part.name, 0, latex_of(part.name)))
            slots = "".join(f"#{slot + 1}" for slot in range(part.rank))
            name = self._own(part.base.name, part.rank, f"{latex_of(part.base.name, array=True)}_{{{slots}}}")
            return IndexedBase(name)[tuple(map(self.adopted, part.indices))]

        return rewritten(tree, own)

    def _own(self, name: str, rank: int, latex: str, *, is_function: bool = False) -> str:
        """Underscores keep m, m_0 and m(x) apart from one another and from the vocabulary's names."""
        key = name, rank, is_function
        if key not in self._names:
            while name in self.spellings or name in self.vocabulary.names:
                name += "_"
            self._names[key], self.spellings[name] = name, latex
        return self._names[key]

    def _in_vocabulary(
        self, word: str, whole: str, below: Tokens | None, above: str, parse: Callable[[Tokens], Basic]
    ) -> Expr | None:
        if self.vocabulary.notation == "none":
            return None
        name = quantity_spelt(whole)
        if self.vocabulary.is_staged:
            if whole in ABBREVIATIONS or whole in nodes.SCALARS:
                name = whole
            elif whole in QUANTITIES and (whole not in _BORROWED or self.habits.has_utilities):
                name = QUANTITIES[whole]
            elif (
                below and not above and word in nodes.RANKS and not strict.is_label(below, word, self._strict)
            ):
                positions = strict.indices(below, word, self._strict)
                if len(positions) == nodes.RANKS[word]:
                    return nodes.entry(word, *map(parse, positions))
        if name is None:
            return None
        self.spellings.setdefault(name, _latex(word) + _subscript(below) + _superscript(above))
        return Symbol(name)

    def _positions(self, below: Tokens) -> list[Tokens] | None:
        """The indices in a subscript; None if it is a label."""
        parts = without(below, " ", "{", "}")
        texts = [token.text for token in parts]
        if any(text in FONTS or text in "_^*" for text in texts):
            return None
        if len(texts) == 2 and sum(text in _SUMMED_OUT for text in texts) == 1:
            other = next(text for text in texts if text not in _SUMMED_OUT)
            return [parts[:1], parts[1:]] if other.isalnum() else None
        letters = [text.lstrip("\\") for text in texts if text.lstrip("\\").isalpha() and text != r"\mid"]
        is_size = len(letters) == 1 and letters[0] in self.habits.sizes
        is_shifted = (
            len(letters) == 1 and len(letters[0]) == 1 and bool(re.search(r"\w[+-]\d", "".join(texts)))
        )
        if not (all(map(self.is_index, letters)) or is_size or is_shifted) or not texts[-1][-1].isalnum():
            return None
        listed, commas = split(parts, [",", *BARS])
        if commas or any(text in "+-" for text in texts):
            return listed if all(listed) and len(listed) <= _MOST_INDICES else None
        is_plain = len(texts) <= 3 and all(text.lstrip("\\").isalnum() for text in texts)
        return [[part] for part in parts] if is_plain else None


def _latex(word: str) -> str:
    base, _, accent = word.rpartition("_")
    if accent in ACCENTS:
        return rf"\{ACCENTS[accent]}{{{_latex(base)}}}"
    if word in GREEK_NAMES:
        return f"\\{word}"
    return word if len(word) == 1 else rf"\mathrm{{{word}}}"


def _subscript(below: Tokens | None) -> str:
    return f"_{{{spelt(below)}}}" if below else ""


def _superscript(label: str) -> str:
    return label and f"^{{{MARKS.get(label, label)}}}"
