"""The verdicts on a manuscript's displays, as records."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from nbsym.proof.verdict import Verdict

WORST_FIRST = ("refuted", "unreadable", "undecided", "proved", "condition", "definition", "no_claim")


def worst(statuses: Iterable[str]) -> str:
    return min(statuses, key=WORST_FIRST.index, default="undecided")


class Used(NamedTuple):
    """Something outside a link that its verdict rests on."""

    kind: str  # "definition", "hypothesis", "earlier line" or "value"
    text: str  # as the author wrote it
    file: str
    line: int  # 0 for an option


@dataclass(frozen=True, eq=False)
class Link:
    """One relation in a display: a = b = c has two."""

    status: str
    read_as: str = ""  # in the plain spelling; empty if it could not be read
    reason: str = ""  # why it has this status or, if it is unreadable, what would make it readable
    verdict: Verdict | None = None  # the prover's, on the claim with everything written out
    source: str = ""  # the link's own LaTeX
    used: tuple[Used, ...] = ()
    exhaustive: tuple[str, ...] = ()  # the outcomes taken as all that there are, such as "D: 0, 1"
    counterexample: Mapping[str, str] = field(default_factory=dict)  # by the author's LaTeX for each symbol
    sides: tuple[str, str] | None = None  # their values at the counterexample
    holds_when: str = ""  # LaTeX
    repair: str = ""  # LaTeX for a nearby link that is proved

    def to_dict(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "source": self.source,
            "read_as": self.read_as or None,
            "reason": self.reason,
            "used": [each._asdict() for each in self.used],
            "exhaustive": list(self.exhaustive),
            "counterexample": dict(self.counterexample) or None,
            "sides": self.sides and list(self.sides),
            "holds_when": self.holds_when or None,
            "repair": self.repair or None,
            "verdict": None if self.verdict is None else self.verdict.to_dict(steps=False),
        }


@dataclass(frozen=True)
class Equation:
    file: str
    line: int
    label: str | None
    source: str
    pinned_k: int | None
    links: tuple[Link, ...]

    @property
    def status(self) -> str:
        return worst(link.status for link in self.links)

    @property
    def worst_link(self) -> Link:
        return next(link for link in self.links if link.status == self.status)

    @property
    def _refutation(self) -> Verdict | None:
        return self.worst_link.verdict if self.status == "refuted" else None

    @property
    def k(self) -> int | None:
        """The smallest k at which the equation fails, if it is refuted."""
        return None if self._refutation is None else self._refutation.k

    @property
    def witness(self) -> Any:
        return None if self._refutation is None else self._refutation.witness

    def to_dict(self) -> dict[str, Any]:
        return {
            "line": self.line,
            "label": self.label,
            "status": self.status,
            "file": self.file,
            "source": self.source,
            "pinned_k": self.pinned_k,
            "k": self.k,
            "witness": None if self._refutation is None else self._refutation.to_dict(steps=False)["witness"],
            "reason": self.worst_link.reason,
            "links": [link.to_dict() for link in self.links],
        }


@dataclass(frozen=True)
class CheckedManuscript:
    """A verdict for each displayed equation, in the manuscript's order."""

    equations: tuple[Equation, ...]
    notes: tuple[str, ...] = ()
    notation: str = "standard"  # the vocabulary that applied: "nbsym", "standard" or "none"

    @property
    def counts(self) -> dict[str, int]:
        counted = Counter(equation.status for equation in self.equations)
        return {status: counted[status] for status in WORST_FIRST}

    @property
    def status(self) -> str:
        """The worst verdict; "undecided" if there is no equation."""
        return worst(equation.status for equation in self.equations)

    def to_dict(self) -> dict[str, Any]:
        listed = [equation.to_dict() for equation in self.equations]
        return {
            "equations": listed,
            "counts": self.counts,
            "notes": list(self.notes),
            "notation": self.notation,
        }
