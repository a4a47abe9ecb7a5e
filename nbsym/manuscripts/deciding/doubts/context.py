"""The words around a link, or a condition shortly before it, may restrict it."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Basic, S

from nbsym.manuscripts.deciding.attempts import SIDE_WORK
from nbsym.manuscripts.deciding.doubts.refutation import Refutation
from nbsym.manuscripts.deciding.slips import Slip
from nbsym.manuscripts.meaning.variables import variables_in
from nbsym.manuscripts.reading.constructs import Probability
from nbsym.manuscripts.scope import FaintHint, Hint
from nbsym.notation import nodes
from nbsym.notation.tex import words

QUALIFIED = "It is not always true, but may be restricted by words that are not read"


def qualifiers(link: Refutation) -> Iterator[str]:
    for caveat in sorted(link.scope.caveats, key=lambda each: isinstance(each, Hint)):
        if not _gives_way(caveat, link.slip):
            yield f"{QUALIFIED}: {caveat}"
    are_quantities = all(map(link.attempt.knowledge.vocabulary.is_derived, link.attempt.claim.args))
    if are_quantities and not link.premises and not words.ASSERTING.search(link.scope.words):
        yield "It sets two quantities equal, which may be a condition rather than a claim."


def _gives_way(caveat: str, slip: Slip) -> bool:
    return slip.of_any_kind if isinstance(caveat, FaintHint) else isinstance(caveat, Hint) and slip.of_sign


def earlier_conditions(link: Refutation) -> Iterator[str]:
    """It may go on from a condition whose reach the words do not show."""
    if words.GENERALLY.search(link.scope.words):
        return
    attempt, variables = link.attempt, variables_in(*link.attempt.lowering.expanded)
    for remark in reversed(attempt.knowledge.remarks):
        claim = remark.claim
        if variables and not variables_in(claim) <= variables:
            continue  # other events would multiply the table's cells
        is_order = claim.is_Relational and claim.rel_op not in ("==", "!=")
        has_edge = is_order and not isinstance(claim.lhs, Probability)
        for premise in (remark, remark.as_equation()) if has_edge else (remark,):
            scope = replace(link.scope, hypotheses=tuple(attempt.premises)).assuming(premise)
            size = scope.pinned or attempt.failing_size  # one is enough for a doubt
            under_it = replace(attempt, pinned=size, premises=scope.hypotheses, work_limit=SIDE_WORK)
            if under_it.is_proved and not _only_hides_a_slip(link, premise.claim):
                yield f"It is not always true, but holds given line {remark.origin.line}: {remark.origin.text}"


def _only_hides_a_slip(link: Refutation, remark: Basic) -> bool:
    """A 0 or a 1 wipes out whole terms, right or wrong. A formula for that case would have it put in."""
    claim, fixed = link.attempt.claim, [side for side in remark.args if not side.is_Number]
    if not (remark.is_Equality and claim.is_Equality and len(fixed) == 1 and {0, 1} & set(remark.args)):
        return False
    if all(side.has(*fixed) for side in claim.args) or link.slip.of_any_kind:
        return True
    vanishing = replace(link.supposing(remark), claim=nodes.equation(claim.rhs, S.Zero), work_limit=SIDE_WORK)
    return not link.scope.opens and not claim.rhs.is_number and vanishing.is_proved
