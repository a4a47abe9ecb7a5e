"""The range of an index, in the ways that authors write it under a sum or beside an equation."""

from collections.abc import Callable, Set

from sympy import Basic, Expr, S, Symbol, Tuple

from nbsym.algebra.symbols import k
from nbsym.notation.nodes import SCALARS, position
from nbsym.notation.tex.tokens import Tokens, Unreadable, solid, spelt, split

Parse = Callable[[Tokens], Basic]
Ends = tuple[Expr, Expr]  # the first value and the last
_ADVICE = r"Give the range in full, as in \sum_{i=1}^{k-1}."
_COMPARISONS = ("=", "<", r"\le", ">", r"\ge", r"\ne", r"\in")


def ranges(
    below: Tokens | None,
    above: Tokens | None,
    outer: Set[Basic],
    parse: Parse,
    ends: Callable[[Basic], Ends] | None = None,
) -> list[list[Tuple]]:
    """The limits, innermost first, of each block of the range. `outer` are the indices of enclosing sums.

    `ends` gives an index its first and last value where those are left out; without it they are the k stages'.
    """
    sides, marks = split(solid(below or ()), _COMPARISONS)
    signs = [mark.text for mark in marks]
    if not all(sides):
        raise Unreadable(_ADVICE, below or ())
    names = sides[1 if len(signs) == 2 else 0]
    indices = [parse(name) for name in split(names, [","])[0]]
    if not all(isinstance(index, Symbol) and (ends or index.name not in SCALARS) for index in indices):
        raise Unreadable(f"An index is a letter other than k and r. {_ADVICE}", below or ())

    def value(tokens: Tokens) -> Expr:
        return position(parse(tokens))

    bottom, last = ends(indices[0]) if ends else (S.Zero, k - 1)
    top = last if above is None else value(above)
    starts_unclear = ends is None and _starts_unclear(indices)
    blocks: list[Ends] = []
    if signs == ["="] and above is not None:
        blocks = [(value(sides[1]), top)]
    elif signs in (["="], [r"\in"]) and above is None:
        blocks = _listed(sides[1], value)
    elif len(signs) == 2 and set(signs) <= {"<", r"\le"} and above is None:
        blocks = [(value(sides[0]) + int(signs[0] == "<"), value(sides[2]) - int(signs[1] == "<"))]
    elif len(signs) == 1 and signs[0] != r"\in":
        edge = value(sides[1])
        if ends or edge.free_symbols <= {k, *outer}:  # were `edge` a free index, both might be summed over
            blocks = _beside(
                signs[0], edge, (bottom, top), starts_unclear=starts_unclear, has_top=above is not None
            )
    elif not signs and above is not None and ends:
        blocks = [(bottom, top)]
    elif not signs and above is None and not starts_unclear:
        return [[Tuple(index, *(ends(index) if ends else (bottom, top))) for index in reversed(indices)]]
    if not blocks or (len(blocks) > 1 and len(indices) > 1):
        raise Unreadable(_ADVICE, below or ())
    return [[Tuple(index, low, high) for index in reversed(indices)] for low, high in blocks]


def _beside(sign: str, edge: Expr, whole: Ends, *, starts_unclear: bool, has_top: bool) -> list[Ends]:
    """The blocks of the whole range that a comparison with `edge` leaves; none if that is unclear."""
    bottom, top = whole
    if sign in (">", r"\ge"):
        return [(edge + int(sign == ">"), top)]
    if has_top:
        return []
    if sign == r"\ne" and edge == bottom:
        return [(edge + 1, top)]
    if starts_unclear:
        return []
    return [(bottom, edge - 1), (edge + 1, top)] if sign == r"\ne" else [(bottom, edge - int(sign == "<"))]


def _starts_unclear(indices: list[Basic]) -> bool:
    """The literature runs i and j over the diseased stages alone, and other authors run them from 0."""
    return any(index.name in ("i", "j") for index in indices)


def _listed(tokens: Tokens, value: Callable[[Tokens], Expr]) -> list[Ends]:
    r"""The range 0, 1, \dots, k-1 or 1, 2, with or without set braces."""
    if tokens[0].text == r"\{" and tokens[-1].text == r"\}":
        tokens = tokens[1:-1]
    items = split(tokens, [","])[0]
    dots = [place for place, item in enumerate(items) if spelt(item) == r"\dots"]
    if len(items) < 2 or not all(items) or dots not in ([], [len(items) - 2]) or dots == [0]:
        return []
    leading = [value(item) for item in (items[:-2] if dots else items)]
    if any(item - leading[0] != place for place, item in enumerate(leading)):
        return []
    return [(leading[0], value(items[-1]))]
