"""What the words may have said of some events, under which a link about their probabilities would hold."""

from collections.abc import Container, Iterator
from itertools import combinations, product
from random import Random

from sympy import Basic, Rational, S

from nbsym.errors import InputError
from nbsym.manuscripts.deciding.attempts import ProofAttempt
from nbsym.manuscripts.deciding.doubts.refutation import Refutation
from nbsym.manuscripts.meaning.finite_table import FiniteTable, JointOutcome
from nbsym.manuscripts.meaning.variables import variables_in
from nbsym.manuscripts.reading.constructs import Both, Complement, Probability
from nbsym.manuscripts.reading.trees import contains, found_in, is_lone, rewritten, subtrees
from nbsym.manuscripts.scope import LinkScope
from nbsym.notation import nodes
from nbsym.notation.tex import words

Weights = list[Rational]
_MOST_EVENTS = 3


def related_events(link: Refutation) -> Iterator[str]:
    lowering, slip, named = link.attempt.lowering, link.slip, structures_named(link.scope)
    tables, (claim, *premises) = lowering.tables, lowering.in_events
    is_indexed = set(tables.finite) - {()}
    if any(table.is_tangled for table in tables.finite.values()) or (is_indexed and not slip.of_any_kind):
        yield "It is false of unrelated events, but these may be related in ways that are not read."
    known = link.attempt.knowledge.variables
    unlisted = variables_in(claim) & known.many_valued - set(known.ranges)
    if unlisted and not slip.of_any_kind:
        yield f"It is false if {min(map(str, unlisted))} has other outcomes too. State its range in a formula."
    if claim.is_Relational:
        left, right = map(variables_in, claim.args)
        are_linked = left <= right or right <= left or left | right <= variables_in(*premises)
        is_many = len(left | right) > _MOST_EVENTS  # and so open to several structures at once
        if not are_linked or (is_many and not slip.of_sign_or_index):
            yield "It is false of unrelated events, so it may be a new fact about them."
    if tables.ranged and len(variables_in(claim)) > 1 and contains(link.attempt.claim, Probability):
        if not (slip.of_sign_or_index if "independent" in named else slip.of_any_kind):
            yield "It is false in general, but may rest on independence or the like."
    elif contains(lowering.expanded[0], Probability):
        # If the link is one edit from needing no structure, only the one that the words name excuses it.
        meant = named if named == ["independent"] and slip.of_any_kind else None
        if kind := saving_structure(link.attempt, meant):
            yield f"It is false in general, but would hold if its events were {kind}. Assume that in a formula."


def structures_named(scope: LinkScope) -> list[str]:
    return [kind for kind, pattern in words.STRUCTURES.items() if pattern.search(scope.words)]


def saving_structure(attempt: ProofAttempt, among: Container[str] | None = None) -> str:
    """Such as "independent", if the link holds at a random table of that kind; otherwise empty."""
    lowering, claim = attempt.lowering, attempt.lowering.claim
    table = lowering.tables.finite.get(())
    if table is None or len(table.outcomes) < 2 or not claim.is_Relational:
        return ""
    random = Random(0)
    others = {part: _share(random) for part in sorted(filter(is_lone, subtrees(claim)), key=str)}
    probabilities = set(found_in(lowering.in_events[0], Probability))
    events = {event for each in probabilities for event in (Both(*each.args), each.args[1])}
    events |= {Both(Complement(each.args[0]), each.args[1]) for each in probabilities}
    supports = [
        [place for place, cell in enumerate(table.cells) if table.happens(event, cell)] for event in events
    ]
    for kind, weights in _structures(table, random):
        if among is not None and kind not in among:
            continue
        # A structure that empties one of the link's own events makes it true for no good reason.
        if not all(any(weights[place] for place in support) for support in supports if support):
            continue
        point = others | dict(zip(table.weights, weights, strict=True))
        try:
            gap = nodes.evaluated(rewritten(nodes.subtract(claim.lhs, claim.rhs), point.get))
        except InputError:
            continue
        if gap == 0 or (gap.is_number and not gap.is_Rational and abs(gap.evalf()) < 1e-12):
            return kind
    return ""


def _share(random: Random) -> Rational:
    return Rational(random.randrange(100, 900), 1009)


def _structures(table: FiniteTable, random: Random) -> Iterator[tuple[str, Weights]]:
    variables = list(table.outcomes)
    for size in range(len(variables) - 1):
        for given in combinations(variables, size):
            rest = [variable for variable in variables if variable not in given]
            yield "independent", _factored(table, [[*given, variable] for variable in rest], random)
            for one, other in combinations(rest, 2) if len(rest) > 2 else ():
                pair = [[*given, one], [*given, other]]
                yield "independent", _factored(table, pair, random, conditionals=True)
            for one in rest if len(rest) > 2 else ():
                blocks = [[*given, one], [each for each in variables if each != one]]
                yield "independent", _factored(table, blocks, random)
    free = [_share(random) for _ in table.cells]

    def only(allowed: list[bool]) -> Weights:
        return [weight if is_allowed else S.Zero for weight, is_allowed in zip(free, allowed, strict=True)]

    for one, other in combinations(variables, 2):
        for values in product(table.outcomes[one], table.outcomes[other]):
            yield "nested or disjoint", only([(cell[one], cell[other]) != values for cell in table.cells])
        yield "the same", only([cell[one] == cell[other] for cell in table.cells])
    for size in range(2, len(variables) + 1):
        for group in combinations(variables, size):
            counts = [sum(cell[variable] == 1 for variable in group) for cell in table.cells]
            yield "disjoint", only([count <= 1 for count in counts])
            yield "a partition", only([count == 1 for count in counts])


def _factored(
    table: FiniteTable, blocks: list[list[Basic]], random: Random, *, conditionals: bool = False
) -> Weights:
    """A product of one random factor for each block. With `conditionals`, the other variables depend on all."""
    factors: dict[object, Rational] = {}

    def key(block: list[Basic], cell: JointOutcome) -> tuple[object, ...]:
        return tuple((variable, cell[variable]) for variable in block)

    weights = [S.One] * len(table.cells)
    for block in blocks:
        weights = [
            weight * factors.setdefault(key(block, cell), _share(random))
            for weight, cell in zip(weights, table.cells, strict=True)
        ]
    if not conditionals:
        return weights
    inside, spread = [variable for block in blocks for variable in block], [_share(random) for _ in weights]
    totals: dict[object, Rational] = {}
    for cell, share in zip(table.cells, spread, strict=True):
        totals[key(inside, cell)] = totals.get(key(inside, cell), S.Zero) + share
    return [
        w * share / totals[key(inside, cell)]
        for w, share, cell in zip(weights, spread, table.cells, strict=True)
    ]
