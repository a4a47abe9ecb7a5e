"""Unstated conventions and special tests under which a link that is false in general would hold."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations, product

from sympy import Abs, Basic, Max, Min, Or, Pow, S, Symbol, log, symbols

from nbsym.algebra.model import name_of
from nbsym.manuscripts.deciding.attempts import ProofAttempt
from nbsym.manuscripts.deciding.doubts.refutation import UNSTATED_SIGNS, Refutation
from nbsym.manuscripts.reading.trees import contains, found_in, subtrees
from nbsym.manuscripts.vocabulary import CLASS_TOTALS, prevalence, sensitivity, specificity, total
from nbsym.notation import nodes

TP, FN, TN, FP = symbols("tp fn tn fp")
_AS_RATES = {TP: sensitivity, FN: 1 - sensitivity, TN: specificity, FP: 1 - specificity}
_EMPTIED_BY = {
    TP: (sensitivity, S.Zero),
    FN: (sensitivity, S.One),
    TN: (specificity, S.Zero),
    FP: (specificity, S.One),
}
_ERROR_RATES = {sensitivity: Symbol("fnr"), specificity: Symbol("fpr")}
_OFTEN_BINARY = set("dtyz")
_MOST_PAIRED = 6  # symbols
_EMPTY_TOGETHER = ((FP,), (FN,), (TN,), (TP, FP), (TN, FN))


def of_the_table(link: Refutation) -> Iterator[str]:
    """The cells may be shares or rates, a share may be a percentage, and a test may be a special one."""
    attempt, vocabulary = link.attempt, link.attempt.knowledge.vocabulary
    if total in attempt.lowering.in_events[0].free_symbols:
        if attempt.holds_with({total: S.One}):
            yield "It holds if the four cells are shares of the whole, but not if they are counts."
        if attempt.holds_with(_AS_RATES):
            yield "It holds if the four cells are rates within each class, but not if they are counts."
        yield from _margins(link)
    claim = attempt.claim
    if not claim.is_Equality:
        return
    for share, percentage in permutations(claim.args) if S(100) in subtrees(claim) else ():
        if replace(attempt, claim=nodes.equation(nodes.multiply([S(100), share]), percentage)).is_proved:
            yield r"It holds if the 100 only turns a share into a percentage. Write 100\%."
    if link.scope.has_words and claim.lhs in vocabulary and not vocabulary.is_staged:
        yield from (doubt for doubt in _special_tests(attempt) if not link.slip.of_any_kind)


def usual_values(link: Refutation) -> Iterator[str]:
    """It may hold for the values that its letters usually have."""
    attempt, symbols, spell = link.attempt, link.own_values, link.attempt.knowledge.spelt
    for one, other in permutations(symbols, 2) if len(symbols) <= _MOST_PAIRED else ():
        if _may_be_complements(one, other) and attempt.holds_with({one: nodes.subtract(S.One, other)}):
            yield f"It holds if {spell(one)} and {spell(other)} add to 1."
    binary = [each for each in symbols if isinstance(each, Symbol) and each.name in _OFTEN_BINARY]
    are_binary = (
        nodes.connect(Or, [nodes.equation(each, S.Zero), nodes.equation(each, S.One)]) for each in binary
    )
    if binary and link.supposing(*are_binary).is_proved:
        yield rf"It holds if {', '.join(map(str, binary))} can only be 0 or 1. Say so, as in $y \in \{{0, 1\}}$."
    has_root = any(not power.exp.is_Integer for power in found_in(link.lowered, Pow))
    if (
        link.own
        and (has_root or contains(link.lowered, Abs, Max, Min, log))
        and not link.slip.of_sign_or_index
    ):
        yield UNSTATED_SIGNS


def _may_be_complements(one: Basic, other: Basic) -> bool:
    """As p and q are, or pi_0 and pi_1."""
    names = [name_of(each).rstrip("_") for each in (one, other)]
    return names == ["q", "p"] or names[0].partition("_")[0] == names[1].partition("_")[0]


def _margins(link: Refutation) -> Iterator[str]:
    """An unexplained N or 1000 beside the four cells may be their total."""
    attempt = link.attempt
    for size in {abs(part) for part in subtrees(attempt.claim) if part.is_Integer and abs(part) >= 10}:
        if attempt.holds_with({total: size}):
            yield f"It holds if the four cells add up to {size}."
    letters = [each for each in link.own_values if isinstance(each, Symbol)]
    for meanings in product(CLASS_TOTALS, repeat=len(letters)) if 0 < len(letters) <= 2 else ():
        if attempt.holds_with(dict(zip(letters, meanings, strict=True))):
            names = " and ".join(map(attempt.knowledge.spelt, letters))
            yield f"It holds if a total of the table is meant by {names}. Define that to have it checked."


def _special_tests(attempt: ProofAttempt) -> Iterator[str]:
    """A formula for a special case no longer mentions what that case fixes."""
    left, right = attempt.lowering.expanded[0].args
    if left.has(prevalence) and not right.has(prevalence) and attempt.holds_with({prevalence: S.Half}):
        yield "It holds if the two classes are equally common."
    typed = set(subtrees(attempt.claim))
    for cells in _EMPTY_TOGETHER:
        fixed: dict[Basic, Basic] = dict(_EMPTIED_BY[cell] for cell in cells)
        if not typed & {*cells, *fixed, *map(_ERROR_RATES.get, fixed)} and attempt.holds_with(fixed):
            yield f"It holds for a test with {' = '.join(cell.name.upper() for cell in cells)} = 0."
