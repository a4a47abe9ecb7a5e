"""The answer to a claim."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, partial
from itertools import groupby
from typing import Any, Literal, Protocol

from sympy import Basic, Expr, IndexedBase, Rational

from nbsym.algebra.model import K_STAGE, Model, name_of
from nbsym.algebra.unevaluated import HoldsFormulas
from nbsym.notation import nodes
from nbsym.notation.dependencies import definitions_behind
from nbsym.notation.text import to_text
from nbsym.proof.evidence import ProofStep, Reason, Sides, named_by

Status = Literal["proved", "refuted", "undecided"]


class Adviser(Protocol):
    """Works out a refutation's help when it is first asked for."""

    def difference(self, refuted: "Verdict") -> Expr | None: ...
    def holds_when(self, refuted: "Verdict") -> Basic | None: ...
    def repaired(self, refuted: "Verdict") -> Basic | None: ...


@dataclass(frozen=True, repr=False)
class Verdict(HoldsFormulas):
    """Whether a claim holds. It is true in an `if` only when the claim is proved."""

    status: Status
    claim: Basic
    model: Model = K_STAGE
    size: str = "k"  # the name of the size that `k` and the like refer to; empty if the model has none
    k: int | None = None  # at which the witness fails
    witness: Mapping[str, Any] | None = None
    sides: Sequence[Sides] = ()
    smallest: bool = False  # whether the claim is proved at every k below the witness's
    holds_for: Sequence[int] = ()  # single k at which it is proved
    holds_from: int | None = None  # it is proved at every k from here on
    checked: Sequence[int] = ()  # k at which it is proved or no counterexample was found
    pinned: int | None = None  # the one k that was asked about
    conditions: Sequence[Basic] = ()  # denominators that may be zero, where nothing is claimed
    boundary: Sequence[Basic] = ()  # premises that set a probability to 0 or 1
    free_symbols: Sequence[str] = ()
    free_indices: Sequence[str] = ()
    first_indices: Mapping[str, int] = field(default_factory=dict)  # of those that do not start at 0
    reasons: Sequence[Reason] = ()  # for a proved inequality, where it has plain ones
    reason: str = ""  # why it is undecided
    title: str = ""
    explain: Callable[[], Sequence[ProofStep]] = field(default=tuple, compare=False)
    adviser: Adviser | None = field(default=None, compare=False)

    def __bool__(self) -> bool:
        return self.status == "proved"

    def __reduce__(self) -> tuple[Any, ...]:
        return HoldsFormulas.__reduce__(replace(self, explain=partial(tuple, self.steps)))

    @property
    def definitions(self) -> tuple[Basic, ...]:
        """Those that the claim or the assumptions use, if only inside a built-in name."""
        used = definitions_behind([self.claim, *self.assumptions], self.model)
        shown = (
            pair for pair in self.model.definitions if pair in used or name_of(pair[0]) in self.model.ranks
        )
        return tuple(nodes.compare(sides, ["=="]) for sides in shown)

    @property
    def assumptions(self) -> tuple[Basic, ...]:
        return self.model.assumptions

    @cached_property
    def witness_entries(self) -> tuple[tuple[Basic, Rational], ...]:
        """The witness, one symbol, entry or call at a time."""
        return tuple(
            pair for name, value in (self.witness or {}).items() for pair in self._entries(name, value)
        )

    def _entries(self, name: str, value: Any, at: tuple[int, ...] = ()) -> Iterator[tuple[Basic, Rational]]:
        if not isinstance(value, list):
            yield (
                IndexedBase(name)[at] if at else named_by(name),
                Rational(value),
            )
        elif array := self.model.array(name):
            for position, inner in enumerate(value):
                yield from self._entries(name, inner, (*at, array.axes[len(at)][0] + position))

    @cached_property
    def steps(self) -> tuple[ProofStep, ...]:
        return tuple(self.explain())

    @cached_property
    def difference(self) -> Expr | None:
        """The left side of a refuted comparison less the right, in factors, if that is short."""
        return self.adviser.difference(self) if self.adviser else None

    @cached_property
    def holds_when(self) -> Basic | None:
        """A simpler condition that is proved equivalent to a refuted comparison."""
        return self.adviser.holds_when(self) if self.adviser else None

    @cached_property
    def repaired(self) -> Basic | None:
        """A proved claim that is one small edit away from a refuted one."""
        return self.adviser.repaired(self) if self.adviser else None

    @property
    def repair(self) -> str | None:
        """`repaired` in the plain spelling."""
        return None if self.repaired is None else to_text(self.repaired, as_typed=True)

    def is_proved_at(self, size: int) -> bool:
        return size in self.holds_for or (self.holds_from is not None and size >= self.holds_from)

    @property
    def where_true(self) -> str:
        """The k at which the claim is proved, such as "k = 2, 3" or "every k >= 3"."""
        singles = [f"{self.size} = {_runs(self.holds_for)}"] if self.holds_for else []
        return " and ".join(
            singles + ([f"every {self.size} >= {self.holds_from}"] if self.holds_from else [])
        )

    @property
    def summary(self) -> str:
        """The verdict in one line."""
        if self.status == "proved":
            return f"proved for {self.where_true}" if self.size else "proved"
        true_for = f"; true for {self.where_true}" if self.where_true else ""
        if self.status == "undecided":
            tried = [size for size in self.checked if size not in self.holds_for]
            unrefuted = f"; no counterexample found for {self.size} = {_runs(tried)}" if tried else ""
            return f"undecided: {self.reason}{true_for}{unrefuted}"
        if not self.size:
            return "refuted"
        doubt = "" if self.smallest or self.pinned else f" (a smaller {self.size} may fail too)"
        return f"refuted at {self.size} = {self.k}{doubt}{true_for}"

    def to_dict(self, *, steps: bool = True) -> dict[str, Any]:
        """Strict JSON; exact numbers are strings such as "1/3". Without `steps`, no advice is worked out either."""
        record: dict[str, Any] = {
            "claim": to_text(self.claim, as_typed=True),
            "status": self.status,
            "summary": self.summary,
            "k": self.k,
            "smallest": self.smallest,
            "witness": None if self.witness is None else {name: _json(v) for name, v in self.witness.items()},
            "sides": [
                {
                    "comparison": to_text(s.comparison, as_typed=True),
                    "left": s.printed[0],
                    "right": s.printed[1],
                }
                for s in self.sides
            ],
            "holds_for": list(self.holds_for),
            "holds_from": self.holds_from,
            "checked": list(self.checked),
            "pinned": self.pinned,
            "definitions": [to_text(definition, as_typed=True) for definition in self.definitions],
            "assumptions": [to_text(assumption, as_typed=True) for assumption in self.assumptions],
            "conditions": [to_text(condition, as_typed=True) for condition in self.conditions],
            "boundary": [to_text(premise, as_typed=True) for premise in self.boundary],
            "free_symbols": list(self.free_symbols),
            "free_indices": list(self.free_indices),
            "reason": self.reason or None,
            "because": list(map(str, self.reasons)),
        }
        if steps:
            record["difference"] = None if self.difference is None else to_text(self.difference)
            record["holds_when"] = None if self.holds_when is None else to_text(self.holds_when)
            record["repair"] = self.repair
            record["steps"] = [
                {"reason": s.reason, "equations": list(map(to_text, s.equations))} for s in self.steps
            ]
        return record | {"title": self.title} if self.title else record

    def __repr__(self) -> str:
        return f"{to_text(self.claim, as_typed=True)}: {self.summary}"


def _runs(sizes: Sequence[int]) -> str:
    runs = ([size for _, size in run] for _, run in groupby(enumerate(sizes), lambda p: p[1] - p[0]))
    return ", ".join(f"{run[0]} to {run[-1]}" if len(run) > 4 else ", ".join(map(str, run)) for run in runs)


def _json(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_json, value))
    return str(value) if isinstance(value, Fraction) else value
