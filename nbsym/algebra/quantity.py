"""What a catalogue entry is: a name, and a derivation that records its steps."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Any

from sympy import Eq, Expr, S, Symbol


@dataclass(frozen=True)
class Step:
    """One equation of a derivation. It is true by itself, so the prover can check it."""

    reason: str
    left: Expr
    right: Expr

    @property
    def equation(self) -> Eq:
        return Eq(self.left, self.right, evaluate=False)


# The reasons for steps that only substitute definitions.
TAKE_DEFINITION, WRITE_OUT, PUT_IN = SUBSTITUTIONS = (
    "Take the definition",
    "Write it out",
    "Put in the definitions",
)

# A derivation yields (reason, value of the quantity), or a Step for any other equation on the way.
Working = Generator[tuple[str, Expr] | Step, None, Any]

PROBABILITY, RATIO, AT_MOST_ONE, UNBOUNDED = (0.0, 1.0), (0.0, inf), (-inf, 1.0), (-inf, inf)


@dataclass(frozen=True)
class Quantity:
    name: str
    latex: str
    meaning: str
    derivation: Callable[[], Working]
    bounds: tuple[float, float] = UNBOUNDED  # decides the scale of its confidence interval
    square_only: bool = False  # needs one result for each stage
    difference_of_utilities: bool = False  # unchanged when a constant is added to a column of u

    @property
    def symbol(self) -> Symbol:
        return Symbol(self.name)

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        return tuple(
            line if isinstance(line, Step) else Step(line[0], self.symbol, S(line[1]))
            for line in self.derivation()
        )

    @property
    def definition(self) -> Expr:
        """Where the derivation ends: a short formula in the model's symbols and earlier quantities."""
        return self.steps[-1].right
