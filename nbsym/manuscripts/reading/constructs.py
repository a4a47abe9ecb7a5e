"""What authors write besides arithmetic, as nodes of a SymPy tree."""

from typing import Any

from sympy import Expr, Symbol

from nbsym.notation.text import to_text


class Construct(Expr):
    is_commutative = True
    template = ""

    def _sympystr(self, printer: Any) -> str:
        parts = [to_text(part, as_typed=True) for part in self.args]
        return self.template.format(*parts) if self.template else f"{type(self).__name__}({', '.join(parts)})"


class Outcome(Construct):
    """A random variable and one of its values. The event A is the outcome 1 of the variable A."""

    template = "{} = {}"


class Exceeds(Construct):
    template = "{} > {}"


class Complement(Construct):
    template = "not({})"


class Both(Construct):
    """With no parts, the sure event."""

    def _sympystr(self, printer: Any) -> str:
        return ", ".join(map(str, self.args))


class Either(Construct):
    pass


SURE = Both()
NORM = "norm of kind "  # how the name of each norm starts
AND_SO_ON = Symbol("dots")  # among a function's arguments


class Probability(Construct):
    """Of an event, given another."""

    def _sympystr(self, printer: Any) -> str:
        event, given = self.args
        return f"P({event})" if given == SURE else f"P({event} | {given})"


class Expectation(Construct):
    """Of a value, given an event."""

    def _sympystr(self, printer: Any) -> str:
        value, given = self.args
        return f"E({to_text(value, as_typed=True)}{'' if given == SURE else f' | {given}'})"


class Covariance(Construct):
    """Of two values, given an event."""


class Indicator(Construct):
    """Of an event."""


class Cases(Construct):
    """Values and their events, in turn. The first event that happens gives the value."""


class Derivative(Construct):
    """Of a value, by a symbol."""


class Slope(Construct):
    """The derivative of a function of one argument, as in J'(c)."""


class Product(Construct):
    """A factor, and the index with its first and last value."""


class Matrix(Construct):
    """A matrix, as a Tuple for each row."""


class Transposed(Construct):
    pass
