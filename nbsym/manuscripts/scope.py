"""What holds at one link: its premises, and the words around it that may restrict it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from sympy import Basic

from nbsym.algebra.symbols import MAX_STAGES, k
from nbsym.manuscripts.verdicts import Used
from nbsym.notation import nodes

MOST_CARRIED = 4  # earlier lines from which one may follow


class Hint(str):
    """Words that may restrict a display but often do not. Unlike a qualifier, they give way to a wrong sign."""


class FaintHint(Hint):
    """Words that seldom restrict a display. They give way to any small edit that makes it an identity."""


def as_hints(caveats: Iterable[str]) -> tuple[str, ...]:
    """Qualifiers, as they bear on displays beyond their own."""
    return tuple(each if isinstance(each, Hint) else Hint(each) for each in caveats)


@dataclass(frozen=True)
class Premise:
    claim: Basic
    origin: Used
    is_standing: bool = False

    def as_equation(self) -> "Premise":
        """The case in which the sides of an inequality are equal."""
        return replace(self, claim=nodes.equation(*self.claim.args))


@dataclass(frozen=True)
class LinkScope:
    """What holds at one link, and what the words around it say of it."""

    origin: Used  # of the statement itself
    pinned: int | None = None
    hypotheses: tuple[Premise, ...] = ()
    earlier: tuple[Premise, ...] = ()  # lines from which it may follow
    caveats: tuple[str, ...] = ()  # qualifiers that were not understood
    words: str = ""  # of the introducing sentence, in lower case
    follows: bool = False  # whether it is announced as a consequence
    is_implied: bool = False  # whether an arrow leads to it
    is_condition: bool = False
    opens: bool = True  # whether it is the first link of its chain
    is_limited: bool = False  # whether a condition of its own restricts what it defines

    @property
    def is_consequence(self) -> bool:
        return self.follows or self.is_implied

    @property
    def has_words(self) -> bool:
        return bool(self.words.strip())

    @property
    def own_hypotheses(self) -> list[Premise]:
        """Those that were not announced as standing."""
        return [each for each in self.hypotheses if not each.is_standing]

    def assuming(self, *premises: Premise) -> "LinkScope":
        """A premise such as k = 3 pins the size."""
        pinned, hypotheses = self.pinned, list(self.hypotheses)
        for premise in premises:
            claim = premise.claim
            if claim.is_Equality and claim.lhs == k and claim.rhs.is_Integer and 2 <= claim.rhs <= MAX_STAGES:
                pinned = int(claim.rhs)
            else:
                hypotheses.append(premise)
        return replace(self, pinned=pinned, hypotheses=tuple(hypotheses))

    def doubting(self, *caveats: str) -> "LinkScope":
        return replace(self, caveats=(*self.caveats, *caveats))
