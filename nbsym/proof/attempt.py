"""What one try at a proof found out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

from nbsym.proof.bounds.termwise import TermBound
from nbsym.proof.claims.tree import Relation
from nbsym.proof.counterexamples.points import Address
from nbsym.proof.signs.encoding import Encoder
from nbsym.proof.signs.shares import Shares
from nbsym.proof.signs.sizes import SizedFormula


@dataclass
class Case:
    """How one region was proved."""

    encoder: Encoder
    method: Literal["vacuous", "identity", "coefficients", "elimination"]
    shares: Shares | None = None
    used_general_facts: bool = False


@dataclass
class Attempt:
    proved: bool = False
    valid_from: int = 2
    cases: list[Case] = field(default_factory=list)
    guess: Mapping[Address, Fraction] | None = None  # a point at which the claim may fail
    depends_on_k: bool = False  # so the claim may first fail at a large k
    unrefuted: SizedFormula | None = None  # what a failure comes to, in the last case that was tried
    obstacle: str = ""
    margins: tuple[int, int] = (1, 0)  # wide enough for the single entries that were left over
    is_by_bounds: bool = False  # then it has no cases, but these:
    bounds: list[TermBound] = field(default_factory=list)
    squares: list[Relation] = field(default_factory=list)  # cases of Cauchy-Schwarz

    @property
    def vacuous(self) -> bool:
        """Nothing was left to prove: the indices, denominators or assumptions rule out every case."""
        return self.proved and not self.is_by_bounds and all(case.method == "vacuous" for case in self.cases)
