"""Polynomials in hundreds of variables, of which each term has a few.

SymPy's rings keep an exponent for every variable in every term, so with k^2 variables each step costs k^2.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from math import gcd

Monomial = tuple[int, ...]  # the variables' numbers in order, each as often as its power
Terms = Mapping[Monomial, int]
Polynomial = frozenset[tuple[Monomial, int]]  # with no factor that `split` would take out


def variable(number: int) -> Polynomial:
    return frozenset({((number,), 1)})


def multiplied_out(factors: Iterable[Polynomial]) -> Terms:
    terms: Terms = {(): 1}
    for factor in sorted(factors, key=len):
        earlier, terms = terms, defaultdict(int)
        for one, first in earlier.items():
            for other, second in factor:
                terms[_times(one, other)] += first * second
    return terms


def split(terms: Terms) -> tuple[int, Counter[Polynomial]]:
    """A number, single variables and one polynomial, so that equal factors look alike."""
    terms = {monomial: number for monomial, number in terms.items() if number}
    if not terms:
        return 0, Counter()
    leading = _leading(terms)
    content = gcd(*terms.values()) * (1 if terms[leading] > 0 else -1)
    factors: Counter[Polynomial] = Counter()
    for candidate in leading:
        if all(candidate in monomial for monomial in terms):
            factors[variable(candidate)] += 1
            terms = {_without(monomial, (candidate,)): number for monomial, number in terms.items()}
    if len(terms) > 1:
        factors[frozenset((monomial, number // content) for monomial, number in terms.items())] += 1
    return content, factors


def exact_quotient(dividend: Polynomial, divisor: Polynomial) -> Terms | None:
    """None if the division leaves a remainder."""
    remainder, quotient, by = dict(dividend), {}, dict(divisor)
    head = _leading(by)
    while remainder:
        leading = _leading(remainder)
        if remainder[leading] % by[head] or not Counter(head) <= Counter(leading):
            return None
        monomial = _without(leading, head)
        quotient[monomial] = remainder[leading] // by[head]
        for other, number in divisor:
            product = _times(monomial, other)
            if rest := remainder.pop(product, 0) - quotient[monomial] * number:
                remainder[product] = rest
    return quotient


def _leading(terms: Terms) -> Monomial:
    return max(terms, key=lambda monomial: (len(monomial), monomial))


def _times(one: Monomial, other: Monomial) -> Monomial:
    return tuple(sorted(one + other))


def _without(monomial: Monomial, part: Monomial) -> Monomial:
    rest = list(monomial)
    for each in part:
        rest.remove(each)
    return tuple(rest)
