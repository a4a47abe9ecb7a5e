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
class Both:
    parts: tuple["Formula", ...]


@dataclass(frozen=True)
class Either:
    parts: tuple["Formula", ...]


Formula = Sign | Both | Either
TRUE, FALSE = Both(()), Either(())


def has_sign(value: Ratio | Polynomial, signs: Signs) -> Formula:
    ratio = value if isinstance(value, Ratio) else Ratio.of(value)
    return Sign(ratio, signs) if ratio.factors else TRUE if sign_of(ratio.scale) in signs else FALSE


def both(parts: Iterable[Formula]) -> Formula:
    return _joined(Both, parts, FALSE)


def either(parts: Iterable[Formula]) -> Formula:
    return _joined(Either, parts, TRUE)


def _joined(kind: type[Both] | type[Either], parts: Iterable[Formula], decisive: Formula) -> Formula:
    kept: list[Formula] = []
    for part in parts:
        if part == decisive:
            return decisive
        kept += part.parts if isinstance(part, Both | Either) and type(part) is kind else [part]
    return kept[0] if len(kept) == 1 else kind(tuple(kept))


def negated(formula: Formula) -> Formula:
    if isinstance(formula, Sign):
        return Sign(formula.ratio, ANY_SIGN - formula.signs)
    return (either if isinstance(formula, Both) else both)(map(negated, formula.parts))


def leaves(formula: Formula) -> Iterator[Sign]:
    if isinstance(formula, Sign):
        yield formula
    else:
        for part in formula.parts:
            yield from leaves(part)


def variables(formula: Formula) -> set[int]:
    return {variable for leaf in leaves(formula) for variable in leaf.ratio.variables}


def with_factors(formula: Formula, image: Callable[[Polynomial], Polynomial]) -> Formula:
    """`formula` with each factor replaced by one of the same sign."""
    if not isinstance(formula, Sign):
        return (both if isinstance(formula, Both) else either)(
            with_factors(part, image) for part in formula.parts
        )
    return has_sign(formula.ratio.with_same_sign(image), formula.signs)
