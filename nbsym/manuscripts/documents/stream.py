r"""What a document of any format becomes: its parts, in reading order.

Mathematics comes as TeX tokens with the author's macros expanded. A token's `at` is its line in the part's file.
"""

from dataclasses import dataclass
from typing import Literal

from nbsym.notation.tex.tokens import Token


@dataclass(frozen=True)
class Words:
    """A run of plain text, without markup. It keeps a space at either end if the source has one."""

    file: str
    line: int
    text: str


@dataclass(frozen=True)
class InlineFormula:
    """Mathematics in the running text."""

    file: str
    line: int
    tokens: tuple[Token, ...]
    fault: str = ""  # why the tokens cannot be trusted


@dataclass(frozen=True)
class Break:
    """The start of a paragraph, of a list's item or a table's cell, or of a section or slide.

    A heading's words follow its break, and end at a paragraph break.
    """

    file: str
    line: int
    kind: Literal["paragraph", "item", "section"]


@dataclass(frozen=True)
class Display:
    r"""Displayed mathematics, or with a `fault` whatever may hide some, such as a missing file.

    The tokens are those between the delimiters, with any \label, and without the environment's own arguments.
    """

    file: str
    line: int
    environment: str  # without a star; "displaymath" for \[ and $$, "" if it is no display itself
    label: str | None  # the first
    source: str  # as typed, with the delimiters
    tokens: tuple[Token, ...]
    fault: str = ""  # why it is unreadable, and what would make it readable


@dataclass(frozen=True)
class Directive:
    """A comment addressed to nbsym. The text is what follows "nbsym:", and the tokens are that text's."""

    file: str
    line: int
    text: str
    tokens: tuple[Token, ...]


Part = Words | InlineFormula | Break | Display | Directive
