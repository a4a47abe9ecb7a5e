"""Statements about the signs of ratios, with negation pushed to the leaves."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from nbsym.proof.claims.relations import ANY_SIGN, Signs, sign_of
from nbsym.proof.normal_forms.polynomial import Polynomial
from nbsym.proof.normal_forms.ratio import Ratio


@dataclass(frozen=True)
class Sign:
    """The ratio, whose denominator is not zero, has one of these signs."""

    ratio: Ratio
    signs: Signs


@dataclass(frozen=True)
class Conjunction:
    parts: tuple["SignFormula", ...]


@dataclass(frozen=True)
class Disjunction:
    parts: tuple["SignFormula", ...]


SignFormula = Sign | Conjunction | Disjunction
TRUE, FALSE = Conjunction(()), Disjunction(())


def has_sign(value: Ratio | Polynomial, signs: Signs) -> SignFormula:
    ratio = value if isinstance(value, Ratio) else Ratio.of(value)
    return Sign(ratio, signs) if ratio.factors else TRUE if sign_of(ratio.scale) in signs else FALSE


def both(parts: Iterable[SignFormula]) -> SignFormula:
    return _joined(Conjunction, parts, FALSE)


def either(parts: Iterable[SignFormula]) -> SignFormula:
    return _joined(Disjunction, parts, TRUE)


def _joined(
    kind: type[Conjunction] | type[Disjunction], parts: Iterable[SignFormula], decisive: SignFormula
) -> SignFormula:
    kept: list[SignFormula] = []
    for part in parts:
        if part == decisive:
            return decisive
        kept += part.parts if isinstance(part, Conjunction | Disjunction) and type(part) is kind else [part]
    return kept[0] if len(kept) == 1 else kind(tuple(kept))


def negated(formula: SignFormula) -> SignFormula:
    if isinstance(formula, Sign):
        return Sign(formula.ratio, ANY_SIGN - formula.signs)
    return (either if isinstance(formula, Conjunction) else both)(map(negated, formula.parts))


def leaves(formula: SignFormula) -> Iterator[Sign]:
    if isinstance(formula, Sign):
        yield formula
    else:
        for part in formula.parts:
            yield from leaves(part)


def variables(formula: SignFormula) -> set[int]:
    return {variable for leaf in leaves(formula) for variable in leaf.ratio.variables}


def with_factors(formula: SignFormula, image: Callable[[Polynomial], Polynomial]) -> SignFormula:
    """`formula` with each factor replaced by one of the same sign."""
    if not isinstance(formula, Sign):
        return (both if isinstance(formula, Conjunction) else either)(
            with_factors(part, image) for part in formula.parts
        )
    return has_sign(formula.ratio.with_same_sign(image), formula.signs)
