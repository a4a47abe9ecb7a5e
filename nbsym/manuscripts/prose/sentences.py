"""The running text, cut into sentences."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from nbsym.manuscripts.documents.stream import Break, Directive, Display, InlineFormula, Part, Words
from nbsym.notation.tex import words
from nbsym.notation.tex.marks import content
from nbsym.notation.tex.tokens import spelt
from nbsym.notation.tex.words import FORMULA

_BEFORE_WORDS = " \n,;().0123456789"
_END = re.compile(r"[.!?]+[)\"'’”]*(?=\s|$)")


@dataclass
class Sentence:
    file: str
    line: int
    text: str = ""  # as typed
    formulas: list[InlineFormula] = field(default_factory=list)
    is_finished: bool = False

    @property
    def words(self) -> str:
        return " ".join(self.text.lower().split())

    def with_formulas(self, text: str, shown: Callable[[str], str]) -> str:
        """Its `text` or its `words`, with each formula as `shown` renders its LaTeX."""
        formulas = iter(self.formulas)
        return re.sub(FORMULA, lambda _: shown(spelt(next(formulas).tokens)), text)

    @property
    def goes_on(self) -> bool:
        """Whether it is the rest of a sentence that began before a display."""
        return not self.text.lstrip(_BEFORE_WORDS)[:1].isupper()

    @property
    def opening(self) -> str:
        """Its words after any typed equation number."""
        return self.words.lstrip(_BEFORE_WORDS)


Item = Sentence | Break | Display | Directive


def in_sentences(parts: Iterable[Part]) -> Iterator[Item]:
    sentence: Sentence | None = None
    for part in parts:
        if not isinstance(part, Words | InlineFormula):
            if sentence and not isinstance(part, Directive):
                yield sentence
                sentence = None
            yield part
            continue
        for text, ends in _pieces(part):
            if sentence is None and not text.strip(" \n."):
                continue
            sentence = sentence or Sentence(part.file, part.line)
            # A pasted object.
            sentence.text += text if isinstance(part, InlineFormula) else text.replace(FORMULA, " ")
            sentence.formulas += [part] if isinstance(part, InlineFormula) else []
            if ends:
                yield replace(sentence, is_finished=True)
                sentence = None
    if sentence:
        yield sentence


def _pieces(part: Words | InlineFormula) -> Iterator[tuple[str, bool]]:
    """Its text, cut at each full stop, with whether each piece ends a sentence."""
    if isinstance(part, InlineFormula):
        yield FORMULA, content(part.tokens)[-1:] == ["."]
        return
    start = 0
    for end in _END.finditer(part.text):
        if not words.ABBREVIATION.search(part.text[: end.end()][-8:].lower()):
            yield part.text[start : end.end()], True
            start = end.end()
    yield part.text[start:], False
