"""The verdicts on a manuscript's equations."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from textwrap import indent, shorten
from typing import Any

from nbsym.proof.verdict import Verdict

WORST_FIRST = ("refuted", "unreadable", "undecided", "proved", "definition")


def _worst(statuses: Iterable[str]) -> str:
    return min(statuses, key=WORST_FIRST.index, default="undecided")


@dataclass(frozen=True, eq=False)
class Link:
    """One relation in an equation: a = b = c has two."""

    status: str
    read_as: str  # in the plain spelling; empty if it could not be read
    reason: str = ""
    verdict: Verdict | None = None

    def to_dict(self) -> dict[str, Any]:
        verdict = None if self.verdict is None else self.verdict.to_dict(steps=False)
        return {
            "status": self.status,
            "read_as": self.read_as or None,
            "reason": self.reason,
            "verdict": verdict,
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
        return _worst(link.status for link in self.links)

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

    def __str__(self) -> str:
        size = f" at k = {self.pinned_k}" if self.pinned_k and self.status in ("proved", "refuted") else ""
        lines = [f"{self.file}:{self.line}{f' ({self.label})' if self.label else ''}: {self.status}{size}"]
        said = set()
        for number, link in enumerate(self.links, 1):
            if link.reason and (link.read_as, link.reason) not in said:
                said.add((link.read_as, link.reason))
                place = f"Link {number} of {len(self.links)}, {link.status}: " * (len(self.links) > 1)
                formula = link.read_as and shorten(link.read_as, 400, placeholder=" ...") + "\n"
                lines.append(indent(place + formula + link.reason, "    "))
        return "\n".join(lines)


@dataclass(frozen=True)
class CheckedManuscript:
    """A verdict for each displayed equation, in the manuscript's order."""

    equations: tuple[Equation, ...]
    notes: tuple[str, ...] = ()

    @property
    def counts(self) -> dict[str, int]:
        counted = Counter(equation.status for equation in self.equations)
        return {status: counted[status] for status in WORST_FIRST}

    @property
    def status(self) -> str:
        """The worst verdict; "undecided" if there is no equation."""
        return _worst(equation.status for equation in self.equations)

    def to_dict(self) -> dict[str, Any]:
        listed = [equation.to_dict() for equation in self.equations]
        return {"equations": listed, "counts": self.counts, "notes": list(self.notes)}

    def __str__(self) -> str:
        if not self.equations:
            return "No displayed equation was found, so nothing was checked."
        tally = ", ".join(
            f"{count} {status}{'s' * (status == 'definition' and count > 1)}"
            for status, count in self.counts.items()
            if count
        )
        total = f"{len(self.equations)} equation{'s' * (len(self.equations) > 1)}"
        return "\n".join([*map(str, self.equations), "", f"{total}: {tally}."])

    __repr__ = __str__
