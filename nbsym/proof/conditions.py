"""Where a claim has a meaning: its indices exist and its denominators are not 0."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from sympy import Basic, S

from nbsym.algebra.symbols import MAX_STAGES
from nbsym.errors import InputError
from nbsym.notation import nodes
from nbsym.notation.text import to_text
from nbsym.proof.claims import evident, tree
from nbsym.proof.claims.affine import Affine, Range
from nbsym.proof.claims.problem import Problem, Statement
from nbsym.proof.claims.relations import ANY_SIGN, NONZERO, RELATIONS, Signs
from nbsym.proof.claims.tree import Node, signed, walk, within
from nbsym.proof.limits import ATTEMPT_WORK, Budget
from nbsym.proof.methods import at_each_k
from nbsym.proof.signs.certificates import FEW_STAGES


def check_existence(problem: Problem, pinned: int | None, budget: Budget) -> None:
    sizes = [pinned] if pinned else range(2, problem.horizon + 1)
    if not any(problem.exists_at(size, budget) for size in sizes):
        limit = f" up to {MAX_STAGES}" if sizes[-1] == MAX_STAGES else ""
        size = problem.size_name
        where = size and (f" at {size} = {pinned}" if pinned else f" at any {size}{limit}")
        cause = problem.why_missing(sizes[-1])
        raise InputError(f"The claim has no meaning{where}: {cause}. Check its indices and limits.")


def conditions(problem: Problem, pinned: int | None, budget: Budget) -> Iterator[Basic]:
    """What the denominators, roots and logarithms need, where the model does not ensure it."""
    stated = set()
    for node, around in walk(*problem.roots):
        for value, written, relation in _needs(node):
            if evident.is_positive(value) or (written, relation) in stated:
                continue
            ranges = around if value.free else ()
            is_always = partial(_is_always, problem, value, ranges, pinned, budget)
            if not any(_may_be_negative(each.low) for each in ranges) and is_always(RELATIONS[relation]):
                continue
            condition = nodes.compare([written, S.Zero], [relation])
            if not around and is_always(ANY_SIGN - RELATIONS[relation]):
                use = "divides by zero" if relation == "!=" else "has no real value"
                raise InputError(f"The claim {use}: it needs {to_text(condition)}, which never holds here.")
            stated.add((written, relation))
            yield condition


def _needs(node: Node) -> Iterator[tuple[Node, Basic, str]]:
    if isinstance(node, tree.Power) and _may_be_negative(node.exponent):
        yield node.base, node.source, "!="
    elif isinstance(node, tree.Call) and tree.is_partial(node):
        is_root = node.source.is_Pow and node.source.exp.is_Rational and node.source.exp > 0
        yield node.arguments[0], node.source.args[0], ">=" if is_root else ">"


def _may_be_negative(position: Affine) -> bool:
    return position.constant < 0 or any(slope < 0 for _, slope in position.slopes)


def _is_always(
    problem: Problem, value: Node, ranges: Sequence[Range], pinned: int | None, budget: Budget, signs: Signs
) -> bool:
    """Whether `value` is proved to have one of these signs, under the same assumptions."""
    indices = sorted({*problem.claim.indices, *value.free, *(each.name for each in ranges)})
    claim = Statement(within(signed(value, signs), ranges), tuple(indices))
    # To write out a large size is slow, and all that a failure here costs is one more printed condition.
    work = ATTEMPT_WORK // 10 if pinned and pinned > FEW_STAGES else ATTEMPT_WORK
    points = 0 if signs == NONZERO else 2  # a point seldom lands on a zero
    return at_each_k(replace(problem, claim=claim), [pinned] if pinned else None, budget, work, points)
