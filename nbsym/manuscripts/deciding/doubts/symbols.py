"""The author's symbols may be related in ways that the document's formulas do not show."""

from collections.abc import Iterator

from sympy import Add, Basic, Rational, Sum, exp
from sympy.core.function import AppliedUndef
from sympy.polys.polyerrors import BasePolynomialError

from nbsym.algebra.factoring import factor_list
from nbsym.manuscripts.deciding.doubts.refutation import Refutation
from nbsym.manuscripts.meaning.lowering import Unknown
from nbsym.manuscripts.reading.trees import contains, is_lone, numerator, rewritten, size_of, symbols_in
from nbsym.notation import nodes
from nbsym.notation.tex import words

_MOST_PARTS_FACTORED = 150


def exponentials(link: Refutation) -> Iterator[str]:
    """The prover took each for an unknown of its own, so its counterexample may not be one."""
    powers = {name: it for name, it in link.attempt.lowering.stands_for.items() if isinstance(it, exp)}
    if not powers or not link.lowered.is_Equality:
        return
    gap = nodes.subtract(*link.lowered.args).xreplace(powers)
    unknowns = sorted(symbols_in(gap), key=str)
    at = {part: Rational(2 * place + 3, 7 * place + 11) for place, part in enumerate(unknowns)}
    if not contains(gap, Sum) and rewritten(gap, at.get).evalf(30, chop=1e-20) == 0:
        yield "It holds at a trial point, by laws of exponentials that are not worked out."


def unrelated_sides(link: Refutation) -> Iterator[str]:
    lowering, claim = link.attempt.lowering, link.lowered
    if not link.own or link.is_step:
        return
    if not claim.is_Relational or all(map(is_lone, claim.args)):
        yield _new_fact(link, link.own)
        return
    left, right = map(lowering.own_symbols, claim.args)
    if left != right or lowering.has_known(claim.lhs) != lowering.has_known(claim.rhs):
        in_premises = set().union(*map(lowering.own_symbols, link.premises))
        may_be_slip = left <= right or right <= left or link.own <= in_premises
        if not (link.slip.of_sign_or_index if may_be_slip else left & right and link.slip.of_sign):
            yield _new_fact(link, left ^ right or link.own)


def loose_definitions(link: Refutation) -> Iterator[str]:
    loose = [definition for definition in link.attempt.lowering.expansion.used if not definition.is_firm]
    if loose and not (link.slip.of_any_kind if link.restates else link.slip.of_sign_or_index):
        yield f"It is false with the definition of line {loose[0].origin.line}, which may not be meant here."
    if link.restates and _may_be_new(link):
        yield "It disagrees with the earlier definition, but may be a new one. If so, write := for it."


def hidden_relations(link: Refutation) -> Iterator[str]:
    """Where the symbols may be related behind the scenes, only a slip shows that algebra was meant."""
    if not link.own:
        return
    calls = [each.name for each in link.own if isinstance(each, AppliedUndef)]
    is_indirect = (
        link.attempt.lowering.has_cases or contains(link.lowered, Sum) or len(set(calls)) < len(calls)
    )
    may_be_related = is_indirect or (not link.is_step and not link.restates and _hides_a_definition(link))
    if may_be_related and not link.slip.of_sign_or_index:
        yield _new_fact(link, link.own)


def _new_fact(link: Refutation, symbols: set[Unknown]) -> str:
    knowledge = link.attempt.knowledge
    names = {
        knowledge.spelt(each)
        if isinstance(each, Basic)
        else knowledge.names.spellings.get(each, each).partition("_{#")[0]
        for each in symbols
    }
    listed, them = ", ".join(sorted(names)), "it" if len(names) == 1 else "them"
    return f"It may be a new fact about {listed}, not algebra. Define {them} to have it checked."


def _may_be_new(link: Refutation) -> bool:
    if words.ONE_OF_A_PAIR.search(link.scope.words):
        return bool(link.own) or not link.slip.of_sign_or_index
    return bool(link.own) and not (link.scope.is_consequence or link.slip.of_any_kind)


def _hides_a_definition(link: Refutation) -> bool:
    """Whether the sides agree when one symbol is a formula in others, as when n is a + b."""
    if not link.lowered.is_Equality or size_of(link.lowered) > _MOST_PARTS_FACTORED:
        return True
    symbols = [each for each in link.own_values if not isinstance(each, AppliedUndef)]
    try:
        factors = [factor for factor, _ in factor_list(numerator(nodes.subtract(*link.lowered.args)))[1]]
        polynomials = [
            factor.as_poly(symbol) for factor in factors for symbol in symbols if factor.has(symbol)
        ]
    except BasePolynomialError:
        return True
    linear = (each for each in polynomials if each is not None and each.degree() == 1)
    return any(sum(len(Add.make_args(part.expand())) for part in each.all_coeffs()) > 2 for each in linear)
