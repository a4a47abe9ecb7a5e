"""Collecting the parts of a document, whatever its format."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from nbsym.manuscripts.documents.files import Source
from nbsym.manuscripts.documents.gathering import GatheredFormula
from nbsym.manuscripts.documents.stream import Break, Directive, Display, InlineFormula, Part, Words
from nbsym.notation.tex.tokens import Token

DIRECTIVE = re.compile(r"%*\s*nbsym\s*:(.*)", re.IGNORECASE | re.DOTALL)
_RANKS = ("paragraph", "item", "section")


class Collector:
    """Places are characters of `source`, and become lines."""

    def __init__(self) -> None:
        self.source = Source("", "")
        self._parts: list[Part] = []
        self._aside: list[Part] = []
        self._missing: set[str] = set()
        self._run: list[str] = []  # the words that are not yet a part
        self._start = Words("", 0, "")

    def finished(self) -> list[Part]:
        self._end_words()
        return self._parts + self._aside

    def words(self, text: str, at: int) -> None:
        if not self._run:
            self._start = Words(
                self.source.name, self.source.line_of(at + len(text) - len(text.lstrip())), ""
            )
        self._run.append(text)

    def inline(self, formula: GatheredFormula, at: int) -> None:
        if not formula.is_blank:
            line, tokens = self.source.line_of(at), self._by_line(formula.tokens)
            self._add(InlineFormula(self.source.name, line, tokens, formula.fault))

    def display(self, formula: GatheredFormula, start: int, stop: int, label: str | None = None) -> None:
        source, tokens, label = self.source, self._by_line(formula.tokens), label or formula.label
        line, typed = source.line_of(start), source.text[start:stop]
        self._add(Display(source.name, line, formula.environment, label, typed, tokens, formula.fault))

    def unseen(self, reason: str, at: int) -> None:
        """Something that may hide displays."""
        text = self.source.text
        end = text.find("\n", at)
        self.display(GatheredFormula("", fault=reason), at, min(len(text) if end < 0 else end, at + 200))

    def missing(self, name: str, at: int) -> None:
        if name in self._missing:
            return
        self._missing.add(name)
        self.unseen(
            f"{name} was not found, so nothing in it was checked. Put it in place, or mend its name.", at
        )

    def directive(self, text: str, tokens: Iterable[Token], at: int) -> None:
        line = self.source.line_of(at)
        self._add(Directive(self.source.name, line, text, tuple(Token(token.text, line) for token in tokens)))

    def divide(self, kind: Literal["paragraph", "item", "section"], at: int) -> None:
        self._end_words()
        new = Break(self.source.name, self.source.line_of(at), kind)
        if self._aside:
            self._parts += [replace(new, kind="paragraph"), *self._aside]
            self._aside = []
        last = self._parts[-1] if self._parts else None
        if not isinstance(last, Break):
            self._parts.append(new)
        elif _RANKS.index(kind) > _RANKS.index(last.kind):
            self._parts[-1] = new
        elif last.kind == "section" and kind != "section":  # the end of an empty heading
            self._parts.append(new)

    def mark(self) -> int:
        self._end_words()
        return len(self._parts)

    def set_aside(self, mark: int) -> None:
        """Hold back what came since `mark` until the paragraph ends, so that a footnote splits no sentence."""
        self._end_words()
        self._aside += self._parts[mark:]
        del self._parts[mark:]

    def _by_line(self, tokens: Iterable[Token]) -> tuple[Token, ...]:
        return tuple(Token(token.text, self.source.line_of(token.at)) for token in tokens)

    def _add(self, part: Part) -> None:
        self._end_words()
        self._parts.append(part)

    def _end_words(self) -> None:
        text, self._run = re.sub(r"\s+", " ", "".join(self._run)), []
        last = self._parts[-1] if self._parts else None
        if text.strip() or (text and isinstance(last, InlineFormula | Words)):
            self._parts.append(replace(self._start, text=text))
