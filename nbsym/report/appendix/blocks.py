"""What an appendix is made of, whatever it is written in."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from nbsym.notation.layout import as_block, lines_of

Kind = Literal["equation", "table", "proposition"]


@dataclass(frozen=True)
class Math:
    latex: str


@dataclass(frozen=True)
class Anchor:
    """The name of something numbered. In text, it refers to that."""

    kind: Kind
    name: str


Inline = str | Math | Anchor
Text = Sequence[Inline]


@dataclass(frozen=True)
class Heading:
    words: str


@dataclass(frozen=True)
class DisplayedEquation:
    rows: str  # the body of an align environment
    ending: str = "."
    label: Anchor | None = None

    @property
    def lines(self) -> list[str]:
        return lines_of(self.rows + self.ending)

    @property
    def block(self) -> str:
        return as_block(self.rows + self.ending)


@dataclass(frozen=True)
class Paragraph:
    """Sentences, which run on through their displays."""

    parts: Sequence[Inline | DisplayedEquation]


@dataclass(frozen=True)
class DisplayedMatrix:
    introduction: Text
    arrays: Sequence[str]  # its blocks, if it is too large for one


@dataclass(frozen=True)
class Glossary:
    label: Anchor
    caption: str
    head: tuple[str, str]
    rows: Sequence[tuple[Text, Text]]
    wrapped: int  # the column whose text may take several lines
    share: float  # of the width, for that column


@dataclass(frozen=True)
class Proposition:
    label: Anchor
    title: str
    statement: Paragraph
    proof: Paragraph


AppendixBlock = Heading | Paragraph | DisplayedMatrix | Glossary | Proposition


@dataclass(frozen=True)
class Appendix:
    title: Text
    blocks: Sequence[AppendixBlock]
    stages: int | None

    def numbers(self) -> dict[Anchor, str]:
        """For a format that does not count by itself."""
        counts: Counter[Kind] = Counter()
        numbers = {}
        for label in _labels(self.blocks):
            counts[label.kind] += 1
            numbers[label] = f"A.{counts[label.kind]}"
        return numbers


def _labels(blocks: Iterable[AppendixBlock]) -> Iterator[Anchor]:
    for block in blocks:
        if isinstance(block, Glossary | Proposition):
            yield block.label
        if isinstance(block, Proposition):
            yield from _labels([block.statement, block.proof])
        elif isinstance(block, Paragraph):
            yield from (
                part.label for part in block.parts if isinstance(part, DisplayedEquation) and part.label
            )
