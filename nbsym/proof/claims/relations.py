"""A relation such as >=, as the set of signs that it allows the difference of its sides."""

from fractions import Fraction

Signs = frozenset[int]
POSITIVE, NEGATIVE, NULL = frozenset({1}), frozenset({-1}), frozenset({0})
ANY_SIGN, NONZERO, NONNEGATIVE = POSITIVE | NEGATIVE | NULL, POSITIVE | NEGATIVE, POSITIVE | NULL
RELATIONS = {
    "==": NULL,
    "!=": NONZERO,
    ">": POSITIVE,
    "<": NEGATIVE,
    ">=": NONNEGATIVE,
    "<=": NEGATIVE | NULL,
}


def sign_of(value: Fraction | int) -> int:
    return (value > 0) - (value < 0)
