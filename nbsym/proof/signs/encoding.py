"""Claims, assumptions and lemmas as sign conditions on normal forms."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, islice, pairwise, permutations, product, starmap

from nbsym.proof.claims import tree
from nbsym.proof.claims.affine import Affine, index, whole
from nbsym.proof.claims.problem import Exclusion, Statement
from nbsym.proof.claims.relations import NONZERO, NULL, Signs
from nbsym.proof.claims.tree import Holds, Node, Relation, as_position, find
from nbsym.proof.counterexamples.evaluation import constant_value
from nbsym.proof.limits import Undefined, Unsupported
from nbsym.proof.normal_forms.atoms import Block, Factors, is_local
from nbsym.proof.normal_forms.normal_form import IndexScope, Normaliser
from nbsym.proof.normal_forms.polynomial import Monomial, Polynomial, multiply
from nbsym.proof.normal_forms.ratio import Ratio
from nbsym.proof.normal_forms.summation import Summation
from nbsym.proof.signs import logic
from nbsym.proof.signs.logic import FALSE, TRUE, SignFormula, both, either, has_sign, negated

_ORDERING_WORK = 250_000
_MAX_INSTANCES = 400


class Encoder:
    def __init__(self, normaliser: Normaliser) -> None:
        self.normaliser, self.region, self.atoms = normaliser, normaliser.region, normaliser.atoms
        self.sides: dict[Relation, tuple[Ratio, Ratio]] = {}
        self.used_order = False

    def formula(self, node: Node, scope: IndexScope) -> SignFormula:
        parts = (self.formula(part, scope) for part in node.parts)
        match node:
            case tree.AllOf():
                return both(parts)
            case tree.AnyOf():
                return either(parts)
            case tree.Negation():
                return negated(next(parts))
            case tree.Alike():
                pairs = pairwise(parts)
                return both(either([both(pair), both(map(negated, pair))]) for pair in pairs)
            case Holds():
                return TRUE if self._holds(node.value, scope) else FALSE
            case Relation():
                return self._comparison(node, scope)
        raise TypeError(node)

    def _holds(self, constraint: Affine, scope: IndexScope) -> bool:
        constraint = self.normaliser.position(constraint, scope)
        if not is_local(constraint):
            return self.region.settle(constraint)
        for answer, implied in ((True, constraint), (False, constraint.negation())):
            if self.region.implies(implied, scope.local):
                return answer
        raise Unsupported("a condition on an index holds for only part of its range")

    def is_excluded(self, exclusions: Sequence[Exclusion], scope: IndexScope) -> bool:
        return any(all(self._holds(c, scope) for c in sorted(each.constraints)) for each in exclusions)

    def _comparison(self, node: Relation, scope: IndexScope) -> SignFormula:
        first, second = as_position(node.left), as_position(node.right)
        if first is not None and second is not None:
            above = (1 in node.signs) != (0 in node.signs) and self._holds(first - second - 1, scope)
            below = (-1 in node.signs) != (0 in node.signs) and self._holds(second - first - 1, scope)
            return TRUE if (above or below) != (0 in node.signs) else FALSE
        if not node.free and find(tree.Call, node):
            with suppress(Unsupported, Undefined):  # numbers alone are compared by interval arithmetic
                return TRUE if constant_value(node, self.normaliser.budget) else FALSE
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

    def _cancels(self, remainder: Polynomial, signs: Signs) -> bool:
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

    def instances(self, statement: Statement, goal: set[int], in_full: bool) -> Iterator[SignFormula]:
        """What a statement about all its indices says about the atoms of `goal`, or `in_full`."""
        region = self.region
        middle = None
        places: list[Affine | None] = [*region.singles, *map(index, region.open_indices), middle]
        places += [index(self.normaliser.scope.next_name)] * (len(statement.indices) > 1)  # the diagonal
        if region.written_out:
            places = list(map(whole, range(statement.tried_below(region.pinned or 0))))
        for choice in islice(product(places, repeat=len(statement.indices)), _MAX_INSTANCES):
            scope = self.normaliser.scope
            for name, place in zip(statement.indices, choice, strict=True):
                scope = scope.at(name, place) if place else scope.inside(name, region.low, region.high)
            if not scope.depth and any(map(is_local, scope.values.values())):
                continue
            try:
                instance = (
                    TRUE
                    if self.is_excluded(statement.exclusions, scope)
                    else self.formula(statement.node, scope)
                )
            except (Unsupported, Undefined):
                self.normaliser.budget.spend()
                continue
            if not scope.depth:
                yield instance
                continue
            for part in instance.parts if isinstance(instance, logic.Conjunction) else [instance]:
                if isinstance(part, logic.Sign) and part.signs != NONZERO:
                    yield from self._weighted_sums(part, scope.depth, goal, in_full)

    def _weighted_sums(
        self, fact: logic.Sign, depth: int, goal: set[int], in_full: bool
    ) -> Iterator[SignFormula]:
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
        cleared = Ratio(fact.ratio.scale)
        for factor, power in fact.ratio.factors.items():
            if len(factor) > 1 or not self.atoms.is_positive_entry(min(factor.degrees)):
                cleared *= Ratio.of_factor(factor) ** (power if power > 0 else 2 - power % 2)
        for weight in weights:
            total = cleared * Ratio.of(multiply(starmap(self.atoms.polynomial, weight), normaliser.budget))
            for scope in reversed(scopes[:-1]):
                total = normaliser.total(total, region.low, region.high, scope)
            if in_full or total.variables & set(blocks) or (total.variables and total.variables <= goal):
                yield has_sign(total, fact.signs)

    def meanings(self, mentioned: set[int]) -> Iterator[SignFormula]:
        """What is known of the opaque atoms among these, and of those inside them."""
        waiting, seen = set(mentioned), set[int]()
        while waiting - seen:
            atom = min(waiting - seen)
            seen.add(atom)
            fact = self.normaliser.opaque.meaning(atom)
            waiting |= logic.variables(fact)
            yield fact


def _weights(block: Block, names: Sequence[Affine]) -> Iterator[Factors]:
    """The positive factors of a sum, or all but one or two, with `names` for its indices."""
    for order in permutations(names) if len(block.bound) == len(names) else ():
        renamed = block.substitute(dict(zip(block.bound, order, strict=True)))
        factors = tuple(factor for factor in renamed.factors if factor[0].is_positive)
        for size in range(max(len(factors) - 2, 1), len(factors) + 1):
            yield from combinations(factors, size)
