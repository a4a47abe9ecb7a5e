"""Taking out common factors, as a person would."""

import re

from sympy import Add, Expr, Mul, S

_SIZE_LETTER = re.compile("[kmnA-Z]")  # K - 1 is positive, and stays as it is


def with_common_factor(expr: Expr) -> Expr:
    """A sum with the factors that all its terms share taken out, and 1 - x in the place of x - 1."""
    terms = [_oriented(term) for term in Add.make_args(expr)]
    powers = [term.as_coeff_Mul()[1].as_powers_dict() for term in terms]
    shared = S.One
    for base in powers[0] if len(terms) > 1 else ():
        exponents = [S(each.get(base, 0)) for each in powers]
        if all(exponent.is_number and exponent * exponents[0] > 0 for exponent in exponents):
            shared *= base ** min(exponents, key=abs)
    rest = Add(*(term / shared for term in terms))
    if shared != 1 and all(term.could_extract_minus_sign() for term in Add.make_args(rest)):
        return Mul(-1, shared, -rest)
    return shared * rest


def _oriented(term: Expr) -> Expr:
    factors = []
    for factor in Mul.make_args(term):
        base, exponent = factor.as_base_exp()
        flipped = base.is_Add and exponent.is_Integer and base.as_coeff_Add()[0] < 0
        flipped = flipped and not any(part.could_extract_minus_sign() for part in base.args[1:])
        flipped = flipped and not _SIZE_LETTER.fullmatch(str(base + 1))
        factors += [(-1) ** exponent, (-base) ** exponent] if flipped and term.is_Mul else [factor]
    return Mul(*factors)
