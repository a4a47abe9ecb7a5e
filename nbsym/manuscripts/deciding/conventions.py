"""Unstated conventions and special tests under which a link that is false in general would hold."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import permutations, product

from sympy import Basic, S, Symbol, symbols

from nbsym.manuscripts.deciding.attempts import Attempt
from nbsym.manuscripts.deciding.edits import ANY_EDIT
from nbsym.manuscripts.reading import constructs as made
from nbsym.manuscripts.vocabulary import LIKELY_MEANINGS, prevalence, sensitivity, specificity, total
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
_EMPTY_TOGETHER = ((FP,), (FN,), (TN,), (TP, FP), (TN, FN))


def conventions(attempt: Attempt, is_slip: Callable[..., bool], *, has_words: bool) -> Iterator[str]:
    """A sentence for each. `has_words` is whether any text leads up to the link."""
    if total in attempt.lowering.expanded[0].free_symbols:
        if attempt.holds_with({total: S.One}):
            yield "It holds if the four cells are shares of the whole, but not if they are counts."
        if attempt.holds_with(_AS_RATES):
            yield "It holds if the four cells are rates within each class, but not if they are counts."
        yield from _margins(attempt)
    claim = attempt.claim
    if not claim.is_Equality:
        return
    for share, percentage in permutations(claim.args) if S(100) in made.parts_of(claim) else ():
        if replace(attempt, claim=made.equation(nodes.multiply([S(100), share]), percentage)).is_proved:
            yield r"It holds if the 100 only turns a share into a percentage. Write 100\%."
    if has_words and claim.lhs in attempt.knowledge.vocabulary and not attempt.knowledge.vocabulary.is_staged:
        yield from (doubt for doubt in _special_tests(attempt) if not is_slip(ANY_EDIT))


def _margins(attempt: Attempt) -> Iterator[str]:
    """An unexplained N or 1000 beside the four cells may be their total."""
    for size in {abs(part) for part in made.parts_of(attempt.claim) if part.is_Integer and abs(part) >= 10}:
        if attempt.holds_with({total: size}):
            yield f"It holds if the four cells add up to {size}."
    own = attempt.own_symbols(attempt.lowering.lowered[0])
    letters = sorted((each for each in own if isinstance(each, Symbol)), key=str)
    sums = [meaning for meaning in LIKELY_MEANINGS[:4] if meaning.has(total)]
    for meanings in product(sums, repeat=len(letters)) if 0 < len(letters) <= 2 else ():
        if attempt.holds_with(dict(zip(letters, meanings, strict=True))):
            names = " and ".join(map(attempt.knowledge.spelt, letters))
            yield f"It holds if a total of the table is meant by {names}. Define that to have it checked."


def _special_tests(attempt: Attempt) -> Iterator[str]:
    """A formula for a special case no longer mentions what that case fixes."""
    left, right = attempt.lowering.written[0].args
    if left.has(prevalence) and not right.has(prevalence) and attempt.holds_with({prevalence: S.Half}):
        yield "It holds if the two classes are equally common."
    typed = set(made.parts_of(attempt.claim))
    for cells in _EMPTY_TOGETHER:
        fixed: dict[Basic, Basic] = dict(_EMPTIED_BY[cell] for cell in cells)
        if not typed & {*cells, *fixed, *map(_ERROR_RATES.get, fixed)} and attempt.holds_with(fixed):
            yield f"It holds for a test with {' = '.join(cell.name.upper() for cell in cells)} = 0."
