"""What authors write besides arithmetic, as nodes of a SymPy tree."""

from collections.abc import Callable, Iterator
from typing import Any

from sympy import Basic, Expr, Indexed, Symbol, Tuple
from sympy.core.function import AppliedUndef

from nbsym.notation import nodes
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


class Grid(Construct):
    """A matrix, as a Tuple for each row."""


class Transposed(Construct):
    pass


def is_lone(tree: Basic) -> bool:
    """Whether it is one symbol, entry or function value."""
    return isinstance(tree, Symbol | Indexed | AppliedUndef)


def parts_of(tree: Basic) -> Iterator[Basic]:
    """`tree` and all below it, parents first; an entry's array is not a part."""
    waiting = [tree]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(node.indices if isinstance(node, Indexed) else node.args)


def holds(tree: Basic, *kinds: type) -> bool:
    return any(isinstance(part, kinds) for part in parts_of(tree))


def mapped(tree: Basic, change: Callable[[Basic], Basic]) -> Basic:
    """`tree` with `change` applied to each of its direct parts, still unevaluated."""
    if isinstance(tree, Indexed):
        indices = tuple(nodes.position(change(index)) for index in tree.indices)
        return tree if indices == tree.indices else tree.base[indices]
    parts = [change(part) for part in tree.args]
    return tree.func(*parts) if isinstance(tree, Construct | Tuple) else nodes.with_parts(tree, parts)


def rewritten(tree: Basic, rule: Callable[[Basic], Basic | None]) -> Basic:
    """`tree` with each outermost part for which `rule` gives a replacement replaced."""
    replacement = rule(tree)
    return mapped(tree, lambda part: rewritten(part, rule)) if replacement is None else replacement


def difference(left: Basic, right: Basic) -> Expr:
    return nodes.add([left, nodes.negate(right)])


def quotient(above: Basic, below: Basic) -> Expr:
    return nodes.multiply([above, nodes.reciprocal(below)])


def equation(left: Basic, right: Basic) -> Basic:
    return nodes.compare([left, right], ["=="])
