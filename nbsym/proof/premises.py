"""What a claim supposes: where in the model that can hold, and whether it can at all."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice, product
from math import inf

from nbsym.algebra.symbols import MAX_STAGES
from nbsym.errors import InputError
from nbsym.proof.boundary.forced_zeros import reach_of
from nbsym.proof.boundary.placing import on_its_boundary, with_margin
from nbsym.proof.claims import terms
from nbsym.proof.claims.problem import Problem, Statement
from nbsym.proof.claims.terms import Node, walk
from nbsym.proof.counterexamples.points import even_point, round_points
from nbsym.proof.counterexamples.witnesses import search
from nbsym.proof.limits import Budget, Unsupported
from nbsym.proof.methods import at_k, for_large_k
from nbsym.proof.signs.certificates import Attempt, keeping_sums

_MAX_ALTERNATIVES, _CHECKING_WORK = 16, 100_000
_SMALL_SIZES, _LARGE_SIZES = 4, (5, 6, 8, 12, 25, 60, MAX_STAGES)


class ImpossiblePremise(InputError):
    """What a claim supposes can never hold, so it would prove anything."""


@dataclass
class Parts:
    """A claim holds if it does in each part: the interior of the model, or a face of its boundary."""

    found: list[tuple[Problem, range]] = field(
        default_factory=list
    )  # with the sizes that its assumptions allow
    is_complete: bool = True  # unless a premise may hold on a face that was not found

    def possible_sizes(
        self, problem: Problem, pinned: int | None, budget: Budget, least_only: bool = False
    ) -> range:
        sizes = _possible_sizes(problem, pinned, budget, least_only)
        if self.is_complete and not (pinned and sizes) and (wider := with_margin(problem)):
            self.is_complete = not (
                _may_hold(wider, pinned, budget) if pinned else _fails_narrowly(problem, wider, budget)
            )
        return sizes


def parts_of(problem: Problem, pinned: int | None, budget: Budget) -> Parts:
    parts = Parts()
    for assumed in _alternatives(problem):
        whole = on_its_boundary(assumed, pinned, budget)
        if sizes := parts.possible_sizes(whole, pinned, budget):
            parts.found += [(part, sizes) for part in _by_premises(assumed, whole, parts, pinned, budget)]
    if not parts.found and parts.is_complete:
        raise _impossible("The assumptions cannot all hold", "they", problem, pinned)
    return parts


def _by_premises(
    assumed: Problem, whole: Problem, parts: Parts, pinned: int | None, budget: Budget
) -> list[Problem]:
    on_faces, is_inside = [], False
    for options, conclusion in _implications(assumed.claim.node):
        concluding = replace(assumed.claiming(conclusion), excluded=assumed.gaps)
        possible = [whole] if options == [()] else []
        for supposing in (
            each for premises in options if premises for each in _alternatives(concluding.assuming(*premises))
        ):
            placed = on_its_boundary(supposing, pinned, budget)
            if parts.possible_sizes(placed, pinned, budget, least_only=True):
                possible.append(placed)
        if not possible and parts.is_complete:
            raise _impossible("The premise cannot hold", "it", assumed, pinned)
        on_faces += [part for part in possible if part.faces != whole.faces]
        is_inside |= any(part.faces == whole.faces for part in possible)
    return [whole] * is_inside + on_faces


def _implications(claim: Node) -> Iterator[tuple[list[tuple[Node, ...]], Node]]:
    """The parts of a claim, each with the premises under which it says something: one set or another."""
    if isinstance(claim, terms.Implication):
        for options, conclusion in _implications(claim.parts[1]):
            yield [(claim.parts[0].parts[0], *premises) for premises in options], conclusion
    elif isinstance(claim, terms.AllOf) and claim.parts:
        yield from (found for part in claim.parts for found in _implications(part))
    else:
        yield [(side,) for side in claim.parts] if isinstance(claim, terms.Alike) else [()], claim


def _alternatives(problem: Problem) -> list[Problem]:
    """Assumptions with "or" between equations are taken one equation at a time, as each may have its own face."""

    def options(node: Node) -> list[tuple[Node, ...]]:
        if isinstance(node, terms.AllOf):
            return [
                sum(choice, ())
                for choice in islice(product(*map(options, node.parts)), _MAX_ALTERNATIVES + 1)
            ]
        splits = type(node) is terms.AnyOf and any(c.signs == terms.NULL for c in terms.comparisons(node))
        return [option for part in node.parts for option in options(part)] if splits else [(node,)]

    choices = options(terms.AllOf(tuple(a.node for a in problem.assumptions if not a.indices)))
    if len(choices) > _MAX_ALTERNATIVES:
        raise Unsupported(f"its premises have more than {_MAX_ALTERNATIVES} alternatives")
    if len(choices) == 1:
        return [problem]
    general = replace(
        problem, assumptions=tuple(a for a in problem.assumptions if a.indices), excluded=problem.gaps
    )
    return [general.assuming(*choice) for choice in choices]


def _possible_sizes(problem: Problem, pinned: int | None, budget: Budget, least_only: bool = False) -> range:
    """The sizes left when those at either end are dropped at which the assumptions are shown to fail."""
    every = range(2, MAX_STAGES + 2)
    if not problem.assumptions:
        return every
    may_hold = partial(_may_hold, problem, budget=budget)
    if pinned:
        return every if may_hold(pinned) else range(0)
    small = range(2, max(_SMALL_SIZES, min(problem.horizon, _LARGE_SIZES[3])) + 1)
    least = next(filter(may_hold, small), None)
    if least and least_only:
        return every
    general = for_large_k(_absurd(problem), budget)
    if general.proved and general.valid_from < every.stop:
        possible = list(filter(may_hold, range(least or small.stop, general.valid_from)))
        return range(possible[0], possible[-1] + 1) if possible else range(0)
    is_about_size = general.valid_from > small[-1] or problem.horizon > small[-1]
    if not (least or is_about_size or any(_has_example(problem, size, budget) for size in _LARGE_SIZES)):
        raise Unsupported(
            f"its premises fail at every size up to {small[-1]}, and were not seen to hold at any other"
        )
    return range(least or small.stop, every.stop)


def _fails_narrowly(problem: Problem, wider: Problem, budget: Budget) -> bool:
    """Whether the assumptions may be shown to fail at some size at which the `wider` ones are not."""

    def fails(premises: Problem, size: int) -> bool:
        if size <= _LARGE_SIZES[3]:
            return not _may_hold(premises, size, budget)
        return keeping_sums(_absurd(premises), size, budget, _CHECKING_WORK).proved

    general = for_large_k(_absurd(problem), budget, _CHECKING_WORK)
    last = _last_special_size(problem, general, budget)
    if general.proved:
        widely = for_large_k(_absurd(wider), budget, _CHECKING_WORK)
        last = max(last, widely.valid_from - 1) if widely.proved else inf
    if last > MAX_STAGES:
        return True
    return any(fails(problem, size) and not fails(wider, size) for size in range(2, int(last) + 1))


def _last_special_size(problem: Problem, general: Attempt, budget: Budget) -> float:
    """A size above which the assumptions fail always or never, as the `general` attempt to refute them says."""
    last = max(_SMALL_SIZES, general.valid_from) - 1
    reach = max(_LARGE_SIZES[3], *(reach_of(each.node) + _SMALL_SIZES for each in problem.assumptions)) - 1
    if problem.boundary != problem.placed or not _may_hold(problem, 2, budget):
        last = max(last, min(reach, MAX_STAGES))
    if general.proved:
        return last
    parts = [node for node, _ in walk(*(each.node for each in problem.assumptions))]
    if any(_is_function_of_size(node) for node in parts):
        return inf
    if any(isinstance(node, terms.Over) and _counts(node) for node in parts):
        last = max(last, reach)  # elimination knows only bounds on such a sum
    if general.unrefuted and not general.obstacle:
        with suppress(Unsupported):
            sized, work = general.unrefuted, budget.part(_CHECKING_WORK)
            return max(last, sized.last_impossible_size(general.valid_from, work) if sized.has_size else 0)
    return inf if general.depends_on_k or any(map(_counts, parts)) else last


def _counts(formula: Node) -> bool:
    return any(isinstance(node, terms.Count) for node, _ in walk(formula))


def _is_function_of_size(node: Node) -> bool:
    """Whether k or an index stands under a root or a logarithm, or in an exponent."""
    if isinstance(node, terms.Power):
        return bool(node.exponent.terms)
    return isinstance(node, terms.Call) and _counts(node)


def _absurd(problem: Problem) -> Problem:
    """A claim that is true only where the assumptions fail."""
    return replace(problem, claim=Statement(terms.FALSE, problem.claim.indices), excluded=problem.gaps)


def _has_example(problem: Problem, size: int, budget: Budget) -> bool:
    points = [even_point(size), *round_points(size, range(3))]
    return search(_absurd(problem), size, points, budget) is not None


def _may_hold(problem: Problem, size: int, budget: Budget) -> bool:
    return (
        _has_example(problem, size, budget) or not at_k(_absurd(problem), size, budget, _CHECKING_WORK).proved
    )


def _impossible(what: str, subject: str, problem: Problem, pinned: int | None) -> ImpossiblePremise:
    where = f"at {problem.names.sizes[0]} = {pinned}" if pinned and problem.names.sizes else "in the model"
    return ImpossiblePremise(f"{what} {where}, so {subject} would prove anything. Correct or drop one.")
