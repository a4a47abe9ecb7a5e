"""Why a counterexample may not refute what the author meant. Each doubt turns "refuted" into "undecided"."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations, permutations

from sympy import Abs, Add, Basic, Max, Min, Not, Or, Rational, S, Sum, Symbol, exp, fraction, log, together
from sympy.core.function import AppliedUndef
from sympy.polys.polyerrors import BasePolynomialError

from nbsym.algebra.factoring import factor_list
from nbsym.algebra.model import name_of
from nbsym.manuscripts.deciding.attempts import SIDE_WORK, Attempt
from nbsym.manuscripts.deciding.conventions import conventions
from nbsym.manuscripts.deciding.edits import ANY_EDIT, SIGNS, SLIPS
from nbsym.manuscripts.deciding.events import saving_structure
from nbsym.manuscripts.knowledge import FaintHint, Hint, Premise, Scope
from nbsym.manuscripts.meaning.variables import variables_in
from nbsym.manuscripts.reading import constructs as made
from nbsym.manuscripts.vocabulary import PROPORTIONS
from nbsym.notation import nodes
from nbsym.notation.tex import words

QUALIFIED = "It is not always true, but may be restricted by words that are not read"
_NEW_FACT = "It may be a new fact about {}, not algebra. Define {} to have it checked."
_OFTEN_BINARY = set("dtyz")
_MOST_EVENTS = 3
_MOST_PARTS_FACTORED = 150


class Doubts:
    """Of an attempt that the prover has refuted. `is_slip` says whether one small edit makes it an identity."""

    def __init__(
        self, attempt: Attempt, scope: Scope, is_slip: Callable[..., bool], *, restates: bool
    ) -> None:
        self.attempt, self.scope, self.is_slip, self.restates = attempt, scope, is_slip, restates
        self.knowledge, self.lowering = attempt.knowledge, attempt.lowering
        self.claim, *self.premises = self.lowering.lowered
        self.own = attempt.own_symbols(self.claim)

    def first(self) -> str:
        checks = (
            self._exponentials,
            self._unrelated,
            self._qualified,
            self._events,
            self._inequality,
            self._values,
            self._elsewhere,
        )
        return next((doubt for check in (*checks, self._not_evident) for doubt in check()), "")

    def _holds_if(self, *claims: Basic) -> bool:
        extra = [Premise(claim, self.scope.origin) for claim in claims]
        return replace(self.attempt, premises=[*self.attempt.premises, *extra]).is_proved

    def _named(self, symbols: set[object]) -> str:
        spellings = self.knowledge.reader.names.spellings
        names = sorted(
            {
                self.knowledge.spelt(each)
                if isinstance(each, Basic)
                else spellings.get(str(each), str(each)).partition("_{#")[0]
                for each in symbols
            }
        )
        return _NEW_FACT.format(", ".join(names), "it" if len(names) == 1 else "them")

    @property
    def _is_step(self) -> bool:
        """Whether it is in just the symbols of a line from which it is said to follow."""
        each = [self.attempt.own_symbols(premise) for premise in self.premises]
        return bool(each) and self.own in (*each, set().union(*each))

    def _exponentials(self) -> Iterator[str]:
        """The prover took each for an unknown of its own, so its counterexample may not be one."""
        powers = {name: it for name, it in self.lowering.stands_for.items() if isinstance(it, exp)}
        if not powers or not self.claim.is_Equality:
            return
        gap = made.difference(*self.claim.args).xreplace(powers)
        unknowns = sorted({part for part in made.parts_of(gap) if made.is_lone(part)}, key=str)
        at = {part: Rational(2 * place + 3, 7 * place + 11) for place, part in enumerate(unknowns)}
        if not made.holds(gap, Sum) and made.rewritten(gap, at.get).evalf(30, chop=1e-20) == 0:
            yield "It holds at a trial point, by laws of exponentials that are not worked out."

    def _unrelated(self) -> Iterator[str]:
        if not self.own or self._is_step:
            return
        if not self.claim.is_Relational:
            yield self._named(self.own)
            return
        left, right = map(self.attempt.own_symbols, self.claim.args)
        is_mixed = self.attempt.has_known(self.claim.lhs) != self.attempt.has_known(self.claim.rhs)
        in_premises = set().union(*map(self.attempt.own_symbols, self.premises))
        if all(map(made.is_lone, self.claim.args)):
            yield self._named(self.own)
        elif left != right or is_mixed:
            may_be_slip = left <= right or right <= left or self.own <= in_premises
            if not (self.is_slip() if may_be_slip else left & right and self.is_slip(SIGNS)):
                yield self._named(left ^ right or self.own)

    def _qualified(self) -> Iterator[str]:
        for caveat in sorted(self.scope.caveats, key=lambda each: isinstance(each, Hint)):
            if not isinstance(caveat, Hint) or not self.is_slip(
                ANY_EDIT if isinstance(caveat, FaintHint) else SIGNS
            ):
                yield f"{QUALIFIED}: {caveat}"
        vocabulary, sides = self.knowledge.vocabulary, self.attempt.claim.args
        are_quantities = all(side in vocabulary and not vocabulary.is_parameter(side) for side in sides)
        if are_quantities and not self.premises and not words.ASSERTING.search(self.scope.words):
            yield "It sets two quantities equal, which may be a condition rather than a claim."

    def _events(self) -> Iterator[str]:
        tables, expanded = self.lowering.tables, self.lowering.expanded[0]
        is_indexed = set(tables.finite) - {()}
        if any(table.is_tangled for table in tables.finite.values()) or (
            is_indexed and not self.is_slip(ANY_EDIT)
        ):
            yield "It is false of unrelated events, but these may be related in ways that are not read."
        if expanded.is_Relational:
            left, right = map(variables_in, expanded.args)
            supposed = set().union(*map(variables_in, self.lowering.expanded[1:]))
            is_many = len(left | right) > _MOST_EVENTS  # and so open to several structures at once
            if not (left <= right or right <= left or left | right <= supposed) or (
                is_many and not self.is_slip()
            ):
                yield "It is false of unrelated events, so it may be a new fact about them."
        if (
            tables.ranged
            and len(variables_in(expanded)) > 1
            and made.holds(self.attempt.claim, made.Probability)
        ):
            is_named = words.STRUCTURES["independent"].search(self.scope.words)
            if not self.is_slip(SLIPS if is_named else ANY_EDIT):
                yield "It is false in general, but may rest on independence or the like."
        elif made.holds(self.lowering.written[0], made.Probability) and (
            kind := saving_structure(self.attempt, self._structures_meant())
        ):
            yield f"It is false in general, but would hold if its events were {kind}. Assume that in a formula."

    def _structures_meant(self) -> list[str] | None:
        """Those that the words name, if the link is one edit from needing none. None stands for all."""
        named = [kind for kind, pattern in words.STRUCTURES.items() if pattern.search(self.scope.words)]
        return named if named == ["independent"] and self.is_slip(ANY_EDIT) else None

    def _inequality(self) -> Iterator[str]:
        claim = self.attempt.claim
        if not claim.is_Relational:
            return
        if claim.rel_op == "!=":
            if not replace(self.attempt, claim=made.equation(*claim.args)).is_proved:
                yield "The sides differ in general, but are equal in some cases."
        elif claim.is_Equality:
            if (
                (claim.lhs in self.own or claim.lhs in PROPORTIONS)
                and claim.rhs.has(claim.lhs)
                and not self.premises
                and not self.is_slip()
            ):
                yield "It may be an update or an equation to solve."
            if len(self.own) == 1 and not self.premises and self._has_one_root() and not self.is_slip():
                yield "It may be an equation to solve."
            if self._is_symmetry():
                yield "Its sides are mirror images, so it may state a symmetry."
            is_solved_for = any(
                isinstance(side, Symbol) and self.knowledge.vocabulary.is_parameter(side)
                for side in self.claim.args
            )
            if (
                is_solved_for
                and not self.premises
                and self.claim.lhs == Symbol("r")
                and not self.claim.rhs.has(self.claim.lhs)
            ):
                yield "It gives r a value, which may be a condition rather than a claim."
            for premise in self.attempt.premises:
                if premise.claim.is_Relational and not premise.claim.is_Equality and self._on_edge(premise):
                    yield f"It holds where the inequality of line {premise.origin.line} is an equality."
        elif self.own:
            symbols = [each for each in self.own if isinstance(each, Basic)]
            inside = [nodes.compare([S.Zero, each, S.One], ["<", "<"]) for each in symbols]
            opposite = replace(
                self.attempt,
                claim=nodes.connect(Not, [claim]),
                premises=[*self.attempt.premises, *(Premise(each, self.scope.origin) for each in inside)],
            )
            if not ((self._is_step or self._is_universal) and (opposite.is_proved or self._is_wrong_edge())):
                yield "It is false for some real numbers, but their signs and sizes are not stated. Assume those."
        elif not (self.scope.is_implied or (self.premises and self.scope.follows) or self._is_universal):
            if not replace(self.attempt, claim=nodes.connect(Not, [claim])).is_proved:
                yield "It is true of some tests and false of others, so it may be a condition rather than a claim."
        elif claim.lhs == Symbol("r") and not self.premises:
            yield "It restricts r, which may be a condition rather than a claim."

    def _is_symmetry(self) -> bool:
        """Whether exchanging two of the author's symbols turns one side into the other."""
        if not self.scope.opens or not self.own or self.attempt.has_known(self.claim) or self.scope.follows:
            return False
        left, right = map(nodes.evaluated, self.claim.args)
        symbols = {part for part in made.parts_of(left) if isinstance(part, Symbol)}
        is_mirrored = any(
            left.xreplace({one: other, other: one}) == right for one, other in combinations(symbols, 2)
        )
        return is_mirrored and left + right != 0 and left * right != 1

    def _has_one_root(self) -> bool:
        """Whether it opens a chain and is linear in its one unknown, with a root other than 0."""
        (unknown,) = self.own
        if not self.scope.opens or not isinstance(unknown, Symbol) or self.claim.free_symbols != {unknown}:
            return False
        gap = fraction(together(nodes.evaluated(made.difference(*self.claim.args))))[0].as_poly(unknown)
        return gap is not None and gap.degree() == 1 and all(gap.all_coeffs())

    @property
    def _is_universal(self) -> bool:
        return not self.scope.words.strip() or bool(words.UNIVERSAL.search(self.scope.words))

    def _on_edge(self, premise: Premise) -> bool:
        edge = replace(premise, claim=made.equation(*premise.claim.args))
        return replace(
            self.attempt, premises=[edge if each is premise else each for each in self.attempt.premises]
        ).is_proved

    def _is_wrong_edge(self) -> bool:
        """Whether a rearranged inequality has moved the point at which the sides are equal, by a slip."""
        premises = [each for each in self.attempt.premises if each.claim.is_Relational]
        edges = [replace(each, claim=made.equation(*each.claim.args)) for each in premises]
        on_edge = replace(self.attempt, claim=made.equation(*self.attempt.claim.args), premises=edges)
        return (
            self._is_step
            and bool(edges)
            and on_edge.status == "refuted"
            and (self.scope.is_implied or bool(words.SOLVING.search(self.scope.words)))
        )

    def _values(self) -> Iterator[str]:
        """It may hold for the values that its symbols usually have."""
        yield from conventions(self.attempt, self.is_slip, has_words=bool(self.scope.words.strip()))
        plain = sorted((each for each in self.own if isinstance(each, Basic)), key=str)
        for one, other in permutations(plain, 2) if len(plain) <= 6 else ():
            if _may_be_complements(one, other) and self.attempt.holds_with(
                {one: made.difference(S.One, other)}
            ):
                yield f"It holds if {self.knowledge.spelt(one)} and {self.knowledge.spelt(other)} add to 1."
        binary = [each for each in plain if isinstance(each, Symbol) and each.name in _OFTEN_BINARY]
        if binary and self._holds_if(
            *(nodes.connect(Or, [made.equation(each, S(at)) for at in (0, 1)]) for each in binary)
        ):
            yield rf"It holds if {', '.join(map(str, binary))} can only be 0 or 1. Say so, as in $y \in \{{0, 1\}}$."
        is_signed = made.holds(self.claim, Abs, Max, Min, log) or any(
            part.is_Pow and not part.exp.is_Integer for part in made.parts_of(self.claim)
        )
        if self.own and is_signed and not self.is_slip():
            yield "It is false for some real numbers, but their signs and sizes are not stated. Assume those."

    def _elsewhere(self) -> Iterator[str]:
        """It may go on from a condition whose reach the words do not show."""
        if words.GENERALLY.search(self.scope.words):
            return
        size = self.attempt.failing_size  # one is enough for a doubt
        variables = set().union(*map(variables_in, self.lowering.written))
        for remark in reversed(self.knowledge.remarks):
            claim = remark.claim
            if variables and not variables_in(claim) <= variables:
                continue  # other events would multiply the table's cells
            is_order = claim.is_Relational and claim.rel_op not in ("==", "!=")
            edge = (
                [made.equation(*claim.args)]
                if is_order and not isinstance(claim.lhs, made.Probability)
                else []
            )
            for each in (claim, *edge):
                scope = replace(self.scope, hypotheses=tuple(self.attempt.premises)).assuming(
                    replace(remark, claim=each)
                )
                attempt = replace(self.attempt, pinned=scope.pinned or size, premises=scope.hypotheses)
                if replace(attempt, work_limit=SIDE_WORK).is_proved and not self._only_hides_a_slip(each):
                    yield f"It is not always true, but holds given line {remark.origin.line}: {remark.origin.text}"

    def _only_hides_a_slip(self, remark: Basic) -> bool:
        """A 0 or a 1 wipes out whole terms, right or wrong. A formula for that case would have it put in."""
        claim, fixed = self.attempt.claim, [side for side in remark.args if not side.is_Number]
        if not (remark.is_Equality and claim.is_Equality and len(fixed) == 1 and {0, 1} & set(remark.args)):
            return False
        if all(side.has(*fixed) for side in claim.args) or self.is_slip(ANY_EDIT):
            return True
        vanishing = replace(self.attempt, claim=made.equation(claim.rhs, S.Zero), work_limit=SIDE_WORK)
        premises = [*self.attempt.premises, Premise(remark, self.scope.origin)]
        return (
            not self.scope.opens
            and not claim.rhs.is_number
            and replace(vanishing, premises=premises).is_proved
        )

    def _not_evident(self) -> Iterator[str]:
        """Where the symbols may be related behind the scenes, only a slip shows that algebra was meant."""
        loose = [meaning for meaning in self.lowering.expansion.used if not meaning.is_firm]
        if loose and not self.is_slip(ANY_EDIT if self.restates else SLIPS):
            yield f"It is false with the definition of line {loose[0].origin.line}, which may not be meant here."
        if self.restates and self._may_be_new():
            yield "It disagrees with the earlier definition, but may be a new one. If so, write := for it."
        if not self.own:
            return
        calls = [each.name for each in self.own if isinstance(each, AppliedUndef)]
        is_indirect = self.lowering.has_cases or made.holds(self.claim, Sum) or len(set(calls)) < len(calls)
        if (
            is_indirect or (not self._is_step and not self.restates and self._hides_a_definition())
        ) and not self.is_slip():
            yield self._named(self.own)

    def _may_be_new(self) -> bool:
        if words.ONE_OF_A_PAIR.search(self.scope.words):
            return bool(self.own) or not self.is_slip()
        return bool(self.own) and not (self.scope.follows or self.scope.is_implied or self.is_slip(ANY_EDIT))

    def _hides_a_definition(self) -> bool:
        """Whether the sides agree when one symbol is a formula in others, as when n is a + b."""
        if not self.claim.is_Equality or sum(1 for _ in made.parts_of(self.claim)) > _MOST_PARTS_FACTORED:
            return True
        try:
            gap = fraction(together(nodes.evaluated(made.difference(*self.claim.args))))[0]
            factors = [each for each, _ in factor_list(gap)[1]]
            linear = [
                each.as_poly(symbol)
                for each in factors
                for symbol in self.own
                if isinstance(symbol, Basic) and not isinstance(symbol, AppliedUndef) and each.has(symbol)
            ]
        except BasePolynomialError:
            return True
        return any(
            poly is not None
            and poly.degree() == 1
            and sum(len(Add.make_args(part.expand())) for part in poly.all_coeffs()) > 2
            for poly in linear
        )


def _may_be_complements(one: Basic, other: Basic) -> bool:
    """As p and q are, or pi_0 and pi_1."""
    names = [name_of(each).rstrip("_") for each in (one, other)]
    return names == ["q", "p"] or names[0].partition("_")[0] == names[1].partition("_")[0]
