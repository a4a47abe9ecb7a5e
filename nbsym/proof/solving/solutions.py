"""Solving an equation or an inequality for one unknown."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from math import prod

from sympy import And, Basic, Dummy, Equivalent, Expr, Not, Or, S, exp, log

from nbsym.algebra.factoring import factor
from nbsym.algebra.model import Model
from nbsym.algebra.unevaluated import HoldsFormulas
from nbsym.errors import InputError
from nbsym.notation import nodes
from nbsym.notation.cases import computable
from nbsym.notation.text import to_text
from nbsym.notation.unknowns import in_terms_of
from nbsym.proof.prover import decide
from nbsym.proof.signs.certificates import FEW_STAGES
from nbsym.proof.solving import algebra
from nbsym.proof.solving.algebra import Unsolved, coefficients_of, quadratic_roots, quotient

_SECONDS_FOR_A_SIGN = 2.0
_MOST_SIGNS = 4  # that are not known, each of which doubles the cases
_INVERSES = {log: exp, exp: log}


@dataclass(frozen=True)
class Solution(HoldsFormulas):
    unknown: Expr
    is_equation: bool
    cases: tuple[Basic, ...]  # the claim holds exactly where one of these does
    provided: tuple[Basic, ...]  # elsewhere nothing is said
    where_true: str  # the sizes for which that is proved
    holds_from: int | None  # they include every size from this one on
    model: Model


@dataclass(frozen=True)
class _Case:
    shown: Basic
    provable: Basic  # the same without square roots, which the prover does not take apart


def _relation(left: Expr, operator: str, right: Expr = S.Zero) -> Basic:
    return nodes.compare([left, right], [operator])


def _joined(kind: type[Basic], claims: Sequence[Basic]) -> Basic:
    empty = _relation(S.Zero, "==" if kind is And else "!=")
    return nodes.connect(kind, claims) if len(claims) > 1 else claims[0] if claims else empty


def solution(claim: Basic, unknown: Expr, model: Model, pinned: int | None) -> Solution:
    """For a large k, an answer for every k is the quicker to prove, and serves if it does not mention k."""
    if pinned is not None and pinned > FEW_STAGES:
        with suppress(InputError):
            general = _Solving(unknown, model, None).solve(claim)
            mentions_size = any(part.has(*model.sizes) for part in (*general.cases, *general.provided))
            if general.holds_from and general.holds_from <= pinned and not mentions_size:
                return general
    return _Solving(unknown, model, pinned).solve(claim)


class _Solving:
    def __init__(self, unknown: Expr, model: Model, pinned: int | None) -> None:
        self.unknown, self.model, self.pinned = unknown, model, pinned
        self.provided: list[Basic] = []

    def solve(self, claim: Basic) -> Solution:
        gap = in_terms_of(
            computable(claim.lhs) - computable(claim.rhs), self.unknown, self.model, self.pinned
        )
        if isinstance(inverted := self._inverted(gap, claim.rel_op), Basic):
            return self.solve(inverted)
        factors = algebra.factors_of(gap, self.unknown)
        if not any(part.has(self.unknown) for part in factors):
            raise InputError(
                f"{to_text(self.unknown)} does not occur in {to_text(claim, as_typed=True)}, even with its names "
                f"written out. Check the symbol{'' if self.pinned else ', or give k'}."
            )
        cases = list(
            self._roots(factors) if claim.rel_op in ("==", "!=") else self._ranges(factors, claim.rel_op)
        )
        same = _joined(Or, [case.provable for case in cases])
        shown = [case.shown for case in cases]
        if claim.rel_op == "!=":
            same = nodes.connect(Not, [same])
            shown = [
                _joined(And, [_relation(case.lhs, "!=", case.rhs) for case in shown]) if shown else S.true
            ]
        model = self.model.extended(assumptions=[each for each in self.provided if each.rel_op == "!="])
        wanted = (
            nodes.connect(Equivalent, [claim, same])
            if cases or same.func is Not
            else nodes.connect(Not, [claim])
        )
        verdict = decide(wanted, model, k=self.pinned, proof_only=True)
        if not verdict:
            found = " or ".join(map(to_text, shown)) or "no solution"
            remedy = "Assume more" if self.pinned else "Give k, or assume more"
            raise Unsolved(f"Algebra gives {found}, but that was not proved. {remedy}.")
        provided = tuple(dict.fromkeys([*self.provided, *verdict.conditions]))
        return Solution(
            self.unknown,
            claim.rel_op == "==",
            tuple(shown),
            provided,
            verdict.where_true,
            verdict.holds_from,
            self.model,
        )

    def _holds(self, claim: Basic) -> bool:
        return bool(decide(claim, self.model, k=self.pinned, time_limit=_SECONDS_FOR_A_SIGN, proof_only=True))

    def _sign(self, value: Expr) -> int | None:
        if value.is_number:
            return 1 if value > 0 else -1 if value < 0 else None
        return next(
            (sign for sign, relation in ((1, ">"), (-1, "<")) if self._holds(_relation(value, relation))),
            None,
        )

    def _inverted(self, gap: Expr, operator: str) -> Basic | None:
        """The same relation for the argument of the one logarithm or exponential that holds the unknown."""
        calls = [call for call in gap.atoms(*_INVERSES) if call.has(self.unknown)]
        if len(calls) != 1 or algebra.varies_in_a_sum(calls[0], gap):
            return None
        line = gap.xreplace({calls[0]: (variable := Dummy())})
        slope = line.diff(variable)
        if line.has(self.unknown) or slope.has(variable) or (sign := self._sign(slope)) is None:
            return None
        level = -line.xreplace({variable: 0}) / slope
        if isinstance(calls[0], exp) and self._sign(level) != 1:
            self.provided.append(_relation(level, ">"))
        elif isinstance(calls[0], log) and self._sign(calls[0].args[0]) != 1 and operator != "==":
            self.provided.append(_relation(calls[0].args[0], ">"))
        sides = [calls[0].args[0], _INVERSES[calls[0].func](level)][::sign]
        return _relation(sides[0], operator, sides[1])

    def _roots(self, factors: dict[Expr, int]) -> Iterator[_Case]:
        for part in (part for part, power in factors.items() if power > 0):
            if not part.has(self.unknown):
                self.provided += [] if self._sign(part) else [_relation(part, "!=")]
                continue
            coefficients, is_root = coefficients_of(part, self.unknown), _relation(part, "==")
            if len(coefficients) == 2:
                case = _relation(self.unknown, "==", quotient(-coefficients[1], coefficients[0]))
                yield from [] if self._holds(_relation(part, "!=")) else [_Case(case, case)]
                continue
            a, b, c = coefficients
            if (discriminant := self._sign(b**2 - 4 * a * c)) == -1:
                continue
            self.provided += [] if self._sign(a) else [_relation(a, "!=")]
            self.provided += [] if discriminant else [_relation(factor(b**2 - 4 * a * c), ">=")]
            for side, root in zip(("<=", ">="), quadratic_roots(a, b, c), strict=True):
                which = _joined(And, [is_root, _relation(2 * a * self.unknown + b, side)])
                if not self._holds(nodes.connect(Not, [which])):
                    yield _Case(_relation(self.unknown, "==", root), which)

    def _ranges(self, factors: dict[Expr, int], operator: str) -> Iterator[_Case]:
        """One case for each way in which the factors' signs can give the sign that is wanted."""
        signs = {part: self._sign(part) for part in factors}
        wanted = (1 if ">" in operator else -1) * prod(
            sign ** abs(factors[part]) for part, sign in signs.items() if sign
        )
        unsettled = [part for part, sign in signs.items() if sign is None]
        if len(unsettled) > _MOST_SIGNS:
            raise Unsolved(f"The signs of {len(unsettled)} factors are not known. Assume some of them.")
        for choice in product((1, -1), repeat=len(unsettled)):
            sign = prod(each ** abs(factors[part]) for part, each in zip(unsettled, choice, strict=True))
            if sign != wanted:
                continue
            ways = (
                self._ways(part, each, "=" * ("=" in operator and factors[part] > 0))
                for part, each in zip(unsettled, choice, strict=True)
            )
            for way in product(*ways):
                if (case := self._tidied([each for cases in way for each in cases])) is not None:
                    yield case
        if "=" in operator and wanted == -1 and all(factors[part] % 2 == 0 for part in unsettled):
            yield from self._roots(factors)

    def _ways(self, part: Expr, sign: int, closed: str) -> list[list[_Case]]:
        """The alternative sets of conditions under which a factor has the sign."""

        def compared(left: Expr, by: int, right: Expr = S.Zero, closed: str = closed) -> _Case:
            if right == 0 and left.is_Mul and left.could_extract_minus_sign():
                left, by = -left, -by
            relation = _relation(left, (">" if by > 0 else "<") + closed, right)
            return _Case(relation, relation)

        if not part.has(self.unknown):
            return [[compared(part, sign)]]
        first, *rest = coefficients_of(part, self.unknown)
        leading = self._sign(first)
        if len(rest) == 1:
            root = quotient(-rest[0], first)
            if leading:
                return [[compared(self.unknown, sign * leading, root)]]
            return [
                [compared(first, by, closed=""), compared(self.unknown, sign * by, root)] for by in (1, -1)
            ]
        discriminant = self._sign(rest[0] ** 2 - 4 * first * rest[1])
        if not leading or not discriminant:
            raise Unsolved(
                f"{to_text(part)} is a quadratic whose shape is not known. Assume more of its terms."
            )
        if discriminant < 0:
            return [[]] if sign == leading else []
        low, high = quadratic_roots(first, *rest)[::leading]
        whole, centre = compared(part, sign).provable, quotient(-rest[0], 2 * first)

        def beyond(by: int, root: Expr) -> _Case:
            outside = _joined(And, [whole, compared(self.unknown, by, centre).provable])
            inside = _joined(Or, [whole, compared(self.unknown, by, centre).provable])
            return _Case(compared(self.unknown, by, root).shown, outside if sign == leading else inside)

        return (
            [[beyond(-1, low)], [beyond(1, high)]]
            if sign == leading
            else [[beyond(1, low), beyond(-1, high)]]
        )

    def _tidied(self, conditions: list[_Case]) -> _Case | None:
        """The conditions as one, less those that the others imply; None if they cannot all hold."""

        def denied(cases: Sequence[_Case]) -> Basic:
            return nodes.connect(Not, [_joined(And, [case.provable for case in cases])])

        whole = _joined(And, [case.provable for case in conditions])
        if conditions and self._holds(denied(conditions)):
            return None
        for case in list(conditions):
            others = [other for other in conditions if other is not case]
            if self._holds(_joined(Or, [denied(others), case.provable]) if others else case.provable):
                conditions = others
        return _Case(_joined(And, [case.shown for case in conditions]) if conditions else S.true, whole)
