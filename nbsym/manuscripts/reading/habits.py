"""How a document uses its letters, which settles what one formula alone leaves open."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from nbsym.notation.spelling import GREEK_NAMES
from nbsym.notation.tex.tokens import FONTS, Tokens, spelt

_SCRIPT = r"(?:[_^] ?(?:\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}|\\[a-zA-Z]+|[^{])|')"
_FONT = re.compile(rf"(?:{'|'.join(map(re.escape, FONTS))})\{{([A-Za-z]+)\}}")
_MENTION = re.compile(rf"(\\?[A-Za-z]+)((?: ?{_SCRIPT})*)(?= ?(\((?:[^()]|\([^()]*\))*\))?( ?&? ?:?=)?)")
_SIMPLE_ARGUMENT = re.compile(rf"\( ?(?:-?[\d.]+|\\?[A-Za-z]+{_SCRIPT}*|\\[a-z]+\{{\w\}}|[^()]*,[^()]*) ?\)")
_BOUND = re.compile(
    r"\\(?:sum|prod|Sigma|max|min) ?(?:\^\S+?)?_ ?(?:\{ ?(?:\d ?(?:\\le|<) ?)?((?:\\?\w+,? ?)+)|(\w))"
)
_RANGE = re.compile(r"\\(?:sum|prod|Sigma)_\{ ?(\w) ?= ?([01]) ?\}\^(?:\{ ?(\w(?: ?- ?1)?) ?\}|(\w))")
_PECULIAR = re.compile(
    r"\\tau_\{ ?(?:0[,|]? ?\w|\w[,|]? ?0) ?\}|\\rho_(?:0|\{0\})|RNB|G[PN]LR|OOS|\^\{R[IO]\}|r_\{?upper"
    r"|(?:\\rho|\\tau|W)_.*k ?- ?1|k ?- ?1.*(?:\\rho|\\tau|W)_|(?:\\rho|\\tau)_\{\w ?- ?1|(?:rho|tau)\["
)


class Mention(NamedTuple):
    word: str
    scripted: bool
    argument: str  # the brackets that follow, if any
    opens: bool  # whether it is the whole left side of an equation


def mentions(text: str) -> Iterator[Mention]:
    for found in _MENTION.finditer(text):
        word = found[1]
        if word[0] != "\\" or word[1:] in GREEK_NAMES:
            opens = bool(found[4]) and not text[max(found.start() - 3, 0) : found.start()].strip(" &\\")
            yield Mention(word.lstrip("\\"), "_" in found[2], found[3] or "", opens)


def without_fonts(tokens: Tokens) -> str:
    return _FONT.sub(r" \1", spelt(tokens)).replace("{ ", "{")


@dataclass
class Habits:
    letters: set[str] = field(default_factory=set)  # seen on their own
    names: set[str] = field(default_factory=set)  # runs of letters seen as a whole left side
    functions: set[tuple[str, bool]] = field(default_factory=set)  # words, and whether they have a subscript
    values: set[tuple[str, bool]] = field(default_factory=set)  # likewise, seen with no bracket after them
    indices: set[str] = field(default_factory=lambda: {"i", "j"})
    ranges: dict[str, set[tuple[str, str]]] = field(default_factory=dict)  # of sums, by index
    events: set[str] = field(default_factory=set)  # capitals seen alone inside a probability
    is_nbsym: bool = False
    has_utilities: bool = False

    @property
    def sizes(self) -> set[str]:
        """The letters at which sums end."""
        return {last[0] for ends in self.ranges.values() for _, last in ends}

    @classmethod
    def of(cls, formulas: Iterable[Tokens]) -> "Habits":
        habits = cls()
        for text in set(map(without_fonts, formulas)):
            habits._note(text)
        return habits

    def _note(self, text: str) -> None:
        for word, scripted, argument, opens in mentions(text):
            if len(word) == 1:
                self.letters.add(word)
            elif opens:
                self.names.add(word)
            if not argument:
                self.values.add((word, scripted))
            elif _SIMPLE_ARGUMENT.fullmatch(argument):
                self.functions.add((word, scripted))
        for bound in _BOUND.finditer(text):
            self.indices |= set(
                re.findall(r"[A-Za-z]+", re.sub(r"\\(in|ne|le|ge)\b.*|_\w*", "", bound[1] or bound[2]))
            )
        for index, first, last, bare_last in _RANGE.findall(text):
            self.ranges.setdefault(index, set()).add((first, (last or bare_last).replace(" ", "")))
        self.events |= set(re.findall(r"(?<![A-Za-z])P ?\((?:\\bar ?)?\{?([A-Z])\}?\)", text))
        self.is_nbsym |= bool(_PECULIAR.search(text))
        self.has_utilities |= bool(re.search(r"(?<![A-Za-z])u_|harm", text))
