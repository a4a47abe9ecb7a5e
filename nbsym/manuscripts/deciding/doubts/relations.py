"""A relation may be a condition, or an equation to solve, rather than a claim about all values."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from sympy import Not, S, Symbol

from nbsym.algebra.symbols import r
from nbsym.manuscripts.deciding.doubts.refutation import UNSTATED_SIGNS, Refutation
from nbsym.manuscripts.reading.trees import found_in, numerator
from nbsym.manuscripts.vocabulary import PROPORTIONS
from nbsym.notation import nodes
from nbsym.notation.tex import words


def as_condition(link: Refutation) -> Iterator[str]:
    claim = link.attempt.claim
    if claim.is_Equality:
        yield from _of_equation(link)
    elif claim.is_Relational and claim.rel_op != "!=":
        yield from _of_inequality(link)
    elif claim.is_Relational and not replace(link.attempt, claim=nodes.equation(*claim.args)).is_proved:
        yield "The sides differ in general, but are equal in some cases."


def _of_equation(link: Refutation) -> Iterator[str]:
    attempt, (left, right) = link.attempt, link.attempt.claim.args
    if not link.premises:
        if (left in link.own or left in PROPORTIONS) and right.has(left) and not link.slip.of_sign_or_index:
            yield "It may be an update or an equation to solve."
        if _has_one_root(link) and not link.slip.of_sign_or_index:
            yield "It may be an equation to solve."
    if _is_symmetry(link):
        yield "Its sides are mirror images, so it may state a symmetry."
    gives_r = not link.premises and link.lowered.lhs == r and not link.lowered.rhs.has(r)
    if gives_r and attempt.knowledge.vocabulary.is_parameter(r):
        yield "It gives r a value, which may be a condition rather than a claim."
    for premise in attempt.premises:
        if premise.claim.is_Relational and not premise.claim.is_Equality:
            on_edge = [each.as_equation() if each is premise else each for each in attempt.premises]
            if replace(attempt, premises=on_edge).is_proved:
                yield f"It holds where the inequality of line {premise.origin.line} is an equality."


def _of_inequality(link: Refutation) -> Iterator[str]:
    scope, opposite = link.scope, nodes.connect(Not, [link.attempt.claim])
    is_universal = not scope.has_words or bool(words.UNIVERSAL.search(scope.words))
    if link.own:
        shares = link.supposing(
            *(nodes.compare([S.Zero, each, S.One], ["<", "<"]) for each in link.own_values)
        )
        is_asserted = link.is_step or is_universal
        if not (is_asserted and (replace(shares, claim=opposite).is_proved or _is_wrong_edge(link))):
            yield UNSTATED_SIGNS
    elif not (scope.is_implied or (link.premises and scope.follows) or is_universal):
        if not replace(link.attempt, claim=opposite).is_proved:
            yield "It is true of some tests and false of others, so it may be a condition rather than a claim."
    elif link.attempt.claim.lhs == r and not link.premises:
        yield "It restricts r, which may be a condition rather than a claim."


def _is_symmetry(link: Refutation) -> bool:
    """Whether exchanging two of the author's symbols turns one side into the other."""
    if (
        not link.scope.opens
        or not link.own
        or link.attempt.lowering.has_known(link.lowered)
        or link.scope.follows
    ):
        return False
    left, right = map(nodes.evaluated, link.lowered.args)
    pairs = combinations(set(found_in(left, Symbol)), 2)
    is_mirrored = any(left.xreplace({one: other, other: one}) == right for one, other in pairs)
    return is_mirrored and left + right != 0 and left * right != 1


def _has_one_root(link: Refutation) -> bool:
    """Whether it opens a chain and is linear in its one unknown, with a root other than 0."""
    if not link.scope.opens or len(link.own) != 1 or link.lowered.free_symbols != link.own:
        return False
    gap = numerator(nodes.subtract(*link.lowered.args)).as_poly(*link.own)
    return gap is not None and gap.degree() == 1 and all(gap.all_coeffs())


def _is_wrong_edge(link: Refutation) -> bool:
    """Whether a rearranged inequality has moved the point at which the sides are equal, by a slip."""
    edges = [each.as_equation() for each in link.attempt.premises if each.claim.is_Relational]
    on_edge = replace(link.attempt, claim=nodes.equation(*link.attempt.claim.args), premises=edges)
    is_solved = link.scope.is_implied or bool(words.SOLVING.search(link.scope.words))
    return link.is_step and is_solved and bool(edges) and on_edge.status == "refuted"
