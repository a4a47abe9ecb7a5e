"""Claims, assumptions and general facts as sign conditions on normal forms."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice, pairwise, permutations, product, starmap

from nbsym.proof import terms
from nbsym.proof.affine import Affine, between, index, whole
from nbsym.proof.atoms import Block, Factors
from nbsym.proof.limits import Undefined, Unsupported
from nbsym.proof.logic import FALSE, TRUE, Both, Formula, Sign, both, either, has_sign, negated, variables
from nbsym.proof.normal_form import Normaliser, Scope, is_local
from nbsym.proof.polynomial import Monomial, Polynomial, Ratio, multiply
from nbsym.proof.problem import Gap, Problem, Statement
from nbsym.proof.summation import Summation
from nbsym.proof.terms import NONNEGATIVE, NONZERO, NULL, POSITIVE, Comparison, Holds, Node, as_position, walk

_ORDERING_WORK = 250_000
_MAX_INSTANCES = 400


class Statements:
    def __init__(self, normaliser: Normaliser) -> None:
        self.normaliser, self.region, self.atoms = normaliser, normaliser.region, normaliser.atoms
        self.sides: dict[Comparison, tuple[Ratio, Ratio]] = {}
        self.used_order = False

    def formula(self, node: Node, scope: Scope) -> Formula:
        parts = (self.formula(part, scope) for part in node.parts)
        match node:
            case terms.AllOf():
                return both(parts)
            case terms.AnyOf():
                return either(parts)
            case terms.Negation():
                return negated(next(parts))
            case terms.Alike():
                pairs = pairwise(parts)
                return both(either([both(pair), both(map(negated, pair))]) for pair in pairs)
            case Holds():
                return TRUE if self._holds(node.value, scope) else FALSE
            case Comparison():
                return self._comparison(node, scope)
        raise TypeError(node)

    def _holds(self, constraint: Affine, scope: Scope) -> bool:
        constraint = self.normaliser.position(constraint, scope)
        if not is_local(constraint):
            return self.region.settle(constraint)
        for answer, implied in ((True, constraint), (False, constraint.negation())):
            if self.region.implies(implied, scope.local):
                return answer
        raise Unsupported("a condition on an index holds for only part of its range")

    def in_gap(self, gaps: Sequence[Gap], scope: Scope) -> bool:
        return any(all(self._holds(c, scope) for c in sorted(gap.constraints)) for gap in gaps)

    def _comparison(self, node: Comparison, scope: Scope) -> Formula:
        first, second = as_position(node.left), as_position(node.right)
        if first is not None and second is not None:
            above = (1 in node.signs) != (0 in node.signs) and self._holds(first - second - 1, scope)
            below = (-1 in node.signs) != (0 in node.signs) and self._holds(second - first - 1, scope)
            return TRUE if (above or below) != (0 in node.signs) else FALSE
        sides = self.sides[node] = (
            self.normaliser.value(node.left, scope),
            self.normaliser.value(node.right, scope),
        )
        gap = self.normaliser.difference(*sides)
        if not scope.depth and any(
            self._cancels(f, node.signs) for f, power in gap.factors.items() if power > 0
        ):
            self.used_order, gap = True, Ratio(0)
        return has_sign(gap, node.signs)

    def _cancels(self, remainder: Polynomial, signs: terms.Signs) -> bool:
        """Whether sums that looked independent cancel once their indices are put in order."""
        blocks = [atom for atom in map(self.atoms.__getitem__, remainder.degrees) if isinstance(atom, Block)]
        if len(remainder) == 1 or not any(block.constraints for block in blocks):
            return False
        budget = self.normaliser.budget.part(_ORDERING_WORK)
        ordered = Summation(self.atoms, self.region, budget, ordered=True)

        def one_by_one(monomial: Monomial) -> Polynomial:
            return multiply(
                (ordered.reduce(ordered.flattened([(v, 1)])).power(e, budget) for v, e in monomial), budget
            )

        try:
            if not remainder.mapped(one_by_one):
                return True
            return signs in (NULL, NONZERO) and not remainder.mapped(
                lambda m: ordered.reduce(ordered.flattened(m))
            )
        except Unsupported:
            return False

    def instances(self, statement: Statement, goal: set[int]) -> Iterator[Formula]:
        """What a statement about all its indices says about the atoms of `goal`."""
        region = self.region
        places: list[Affine | None] = [
            *region.singles,
            *map(index, region.open_indices),
            None,
        ]  # None: the middle
        places += [index(self.normaliser.scope.next_name)] * (len(statement.indices) > 1)  # the diagonal
        if region.written_out:
            places = list(map(whole, range(statement.tried_below(region.stages or 0))))
        for choice in islice(product(places, repeat=len(statement.indices)), _MAX_INSTANCES):
            scope = self.normaliser.scope
            for name, place in zip(statement.indices, choice, strict=True):
                scope = scope.at(name, place) if place else scope.inside(name, region.low, region.high)
            if not scope.depth and any(map(is_local, scope.values.values())):
                continue
            try:
                instance = TRUE if self.in_gap(statement.gaps, scope) else self.formula(statement.node, scope)
            except (Unsupported, Undefined):
                self.normaliser.budget.spend()
                continue
            if not scope.depth:
                yield instance
                continue
            for part in instance.parts if isinstance(instance, Both) else [instance]:
                if isinstance(part, Sign) and part.signs != NONZERO:
                    yield from self._weighted_sums(part, scope.depth, goal)

    def _weighted_sums(self, fact: Sign, depth: int, goal: set[int]) -> Iterator[Formula]:
        """Add a sign condition over the middle, with those positive weights that give sums of the goal."""
        normaliser, region = self.normaliser, self.region
        region.require(region.high - region.low)
        scopes = [normaliser.scope]
        for _ in range(depth):
            scopes.append(scopes[-1].inside("", region.low, region.high))
        names = [index(scope.next_name) for scope in scopes[:-1]]
        blocks = {n: atom for n in sorted(goal) if isinstance(atom := self.atoms[n], Block)}
        weights = dict.fromkeys(
            [(), *(weight for block in blocks.values() for weight in _weights(block, names))]
        )
        cleared = Ratio(fact.ratio.scale, {
            f: power if power > 0 else 2 - power % 2
            for f, power in fact.ratio.factors.items()
            if not (len(f) == 1 and normaliser.is_positive_entry(min(f.degrees)))
        })  # fmt: skip
        for weight in weights:
            total = cleared * Ratio.of(multiply(starmap(self.atoms.polynomial, weight), normaliser.budget))
            for scope in reversed(scopes[:-1]):
                total = normaliser.total(total, region.low, region.high, scope)
            if total.variables & set(blocks) or (total.variables and total.variables <= goal):
                yield has_sign(total, fact.signs)

    def meanings(self, mentioned: set[int]) -> Iterator[Formula]:
        """What is known of the opaque atoms among these, and of those inside them."""
        waiting, seen = set(mentioned), set[int]()
        while waiting - seen:
            atom = min(waiting - seen)
            seen.add(atom)
            fact = self.normaliser.opaque.meaning(atom)
            waiting |= variables(fact)
            yield fact


def _weights(block: Block, names: Sequence[Affine]) -> Iterator[Factors]:
    """The positive factors of a sum, or all but one or two, with `names` for its indices."""
    for order in permutations(names) if len(block.bound) == len(names) else ():
        renamed = block.substitute(dict(zip(block.bound, order, strict=True)))
        factors = tuple(factor for factor in renamed.factors if factor[0].is_positive)
        for size in range(max(len(factors) - 2, 1), len(factors) + 1):
            yield from combinations(factors, size)


def within(node: Node, around: Sequence[terms.Over]) -> Node:
    """`node` holds wherever the indices of the sums around it are in their ranges."""
    ranges = (Holds(c) for over in around for c in between(index(over.index), over.low, over.high))
    return terms.AnyOf((terms.Negation((terms.AllOf(tuple(ranges)),)), node))


def general_facts(problem: Problem) -> Iterator[Statement]:
    """A maximum is at least each of its terms, and a sum of squares is not negative."""
    for node, around in walk(problem.claim.node):
        if isinstance(node, terms.Maximum):
            bound = Comparison(node, node.body, NONNEGATIVE)
            yield Statement(within(bound, (*around, node)), tuple(over.index for over in (*around, node)))
        elif isinstance(node, terms.Total) and not around and terms.is_nonnegative(node):
            loops = [part for part, _ in walk(node) if isinstance(part, terms.Over)]
            irregular = any(loop.is_irregular or _is_shifted_triangle(loop) for loop in loops)
            if irregular or not terms.is_mass(node):  # the sign of any other is known anyway
                yield Statement(
                    Comparison(node, terms.NOUGHT, POSITIVE if terms.is_positive(node) else NONNEGATIVE)
                )


def _is_shifted_triangle(loop: terms.Over) -> bool:
    """Its normal form subtracts the diagonals that it leaves out, which hides its sign."""
    return any(end.names and abs(end.constant) > 1 for end in (loop.low, loop.high))


def with_maximisers(problem: Problem) -> Problem:
    """The same claim, with a free index for the place at which each outermost maximum is attained."""
    maxima = [
        node
        for node, around in walk(problem.claim.node)
        if isinstance(node, terms.Maximum) and not around and not node.low.terms and node.low.constant >= 0
    ][:2]
    if not maxima:
        return problem
    missed = (Comparison(node, node.body, NONZERO) for node in maxima)
    return problem.claiming(
        within(terms.AnyOf((*missed, problem.claim.node)), maxima), (node.index for node in maxima)
    )
