"""A formula set equal to a number: a value that is given, or one that follows from the example's others."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, permutations

from sympy import QQ, ZZ, Basic, Expr, Indexed, Rational, S, cancel, fraction, together

from nbsym.errors import InputError
from nbsym.manuscripts.deciding.arithmetic import (
    PrintedNumber,
    compared,
    in_digits,
    is_numeric,
    numeric_value,
)
from nbsym.manuscripts.deciding.attempts import ProofAttempt
from nbsym.manuscripts.deciding.claims import ClaimJudge
from nbsym.manuscripts.deciding.values import WorkedValue, worked_out
from nbsym.manuscripts.knowledge import GivenValue, Knowledge
from nbsym.manuscripts.reading.constructs import Covariance, Probability
from nbsym.manuscripts.reading.trees import found_in, is_lone, is_quantity, rewritten, symbols_in
from nbsym.manuscripts.scope import LinkScope
from nbsym.manuscripts.verdicts import WORST_FIRST, Link, Used
from nbsym.manuscripts.vocabulary import CELLS, PROPORTIONS
from nbsym.notation import nodes
from nbsym.notation.tex import words
from nbsym.proof.limits import Unsupported

_RECENT = 3  # sentences, after which unread words may have changed the example
_FEW_WORDS = 5  # as in "and so we find that"
_MOST_REORDERED, _MOST_KEPT = 3, 4  # terms or factors, and readings of them


def _matches(formula: Basic, numbers: Basic, found: dict[Basic, Expr]) -> Iterator[dict[Basic, Expr]]:
    """`found`, extended in each way that makes `numbers` the formula with a number for each quantity."""
    is_complement = formula.is_Add and len(formula.args) == 2 and formula.args[0] == 1 and not numbers.is_Add
    if is_complement and len(inner := formula.args[1].args) == 2 and inner[0] == -1:
        yield from _matches(inner[1], 1 - numeric_value(numbers), found)
    elif is_numeric(formula):
        yield from [found] * (numeric_value(formula) == numeric_value(numbers))
    elif is_quantity(formula):
        value, is_signed = (
            numeric_value(numbers),
            not (isinstance(formula, Probability) or str(formula) in CELLS),
        )
        if found.get(formula, value) == value and (is_signed or value >= 0):
            yield found | {formula: value}
    elif formula.is_Mul and formula.args[0] == -1 and numbers.is_Rational and numbers <= 0:
        yield from _matches(nodes.multiply(formula.args[1:]), -numbers, found)
    elif formula.func == numbers.func and len(formula.args) == len(numbers.args):
        may_reorder = (formula.is_Add or formula.is_Mul) and len(formula.args) <= _MOST_REORDERED
        for order in permutations(numbers.args) if may_reorder else [numbers.args]:
            partial = [found]
            for pair in zip(formula.args, order, strict=True):
                partial = list(
                    islice((more for each in partial for more in _matches(*pair, each)), _MOST_KEPT)
                )
            yield from partial


def _operands(tree: Basic) -> int:
    if is_quantity(tree) or tree.is_Number:
        return 1
    parts = tree.args[:1] if tree.is_Pow else [part for part in tree.args if not (tree.is_Mul and part == -1)]
    return sum(map(_operands, parts))


@dataclass(frozen=True)
class ExampleJudge:
    """One link between a formula and a number."""

    formula: Basic
    relation: str
    number: PrintedNumber
    scope: LinkScope
    knowledge: Knowledge
    opens: bool  # whether the formula is the first side of its chain
    is_verified: bool  # whether an earlier link of the chain has proved the formula

    def link(self) -> Link:
        knowledge = self.knowledge
        others = {subject: value for subject, value in knowledge.values.items() if subject != self.formula}
        if self.formula in knowledge.values and not knowledge.values[self.formula].is_result and self.opens:
            others = {}  # a new number for it starts a new example
        worked = worked_out(self.formula, others, knowledge, self.scope.pinned)
        link = (worked and self._beside(worked)) or self._as_solution() or self._from_premises()
        return link or self._given(is_contested=worked is not None)

    def _compared(self, value: Basic, used: tuple[Used, ...]) -> Link:
        link = compared(PrintedNumber(value), self.relation, self.number, self.knowledge.rounded)
        return replace(link, used=used)

    def _beside(self, worked: WorkedValue) -> Link | None:
        """Against what the example's values make it. None if it differs from those, but they are old."""
        link = self._compared(worked.tree, worked.used)
        if link.status != "refuted":
            return link
        if not self._is_current(worked):
            return None
        is_asserted = (
            self.scope.follows or not self.opens or not is_quantity(self.formula) or not worked.values
        )
        if is_asserted and not self._may_be_another() and not self.scope.caveats:
            return link
        reason = "It disagrees with the numbers before it, unless it starts a new example."
        return replace(link, status="undecided", reason=reason)

    def _from_premises(self) -> Link | None:
        scope = self.scope
        if not scope.hypotheses and not scope.earlier:
            return None
        link = ClaimJudge(nodes.equation(self.formula, self.number.tree), scope, self.knowledge).link()
        if link.status == "proved":
            return link
        is_step = scope.earlier and self.opens and not is_quantity(self.formula) and not scope.has_words
        if is_step and symbols_in(self.formula) == symbols_in(scope.earlier[-1].claim):
            return Link("undecided", reason=f"It does not follow from line {scope.earlier[-1].origin.line}.")
        return None

    def _may_be_another(self) -> bool:
        """Whether words lead up to it, and it is worked out afresh or from numbers that the example lacks."""
        values = self.knowledge.values
        if not self.opens or not self.scope.has_words:
            return False
        known = {number for each in values.values() for number in (each.number, 1 - each.number)}
        operands = set(map(abs, found_in(self.number.tree, Rational))) - {S.One}
        is_strange = self.number.half_digit is None and bool(operands) and not operands & known
        if words.NUMERAL.search(self.scope.words):
            return bool(values)
        return self.formula in values or (is_strange and len(self.scope.words.split()) > _FEW_WORDS)

    def _as_solution(self) -> Link | None:
        """After an equation in its symbol alone, the number is meant as a root."""
        scope, unknown = self.scope, self.formula
        lines = [each for each in scope.earlier if each.claim.is_Equality and each.claim.has(unknown)]
        if not lines or not is_lone(unknown) or not self.knowledge.is_fresh(unknown, scope.pinned):
            return None
        line, inputs = lines[-1], {each: it for each, it in self.knowledge.values.items() if each != unknown}
        expansion = self.knowledge.expansion(scope.pinned, {each: it.number for each, it in inputs.items()})
        try:
            gap = expansion.of(nodes.subtract(*line.claim.args))
            if unknown in line.claim.args or not is_numeric(rewritten(gap, {unknown: S.One}.get)):
                return None
            polynomial = fraction(cancel(together(nodes.evaluated(gap))))[0].as_poly(unknown)
        except (Unsupported, InputError):
            return None
        if polynomial is None or polynomial.degree() not in (1, 2) or polynomial.domain not in (ZZ, QQ):
            return None
        used = (line.origin, *(inputs[each].origin for each in expansion.replaced))
        links = (self._compared(root, used) for root in polynomial.real_roots())
        best = max(links, key=lambda link: WORST_FIRST.index(link.status), default=None)
        if best is None or best.status != "refuted":
            return best
        if (scope.follows or not scope.has_words) and not scope.caveats and len(used) == 1:
            return best
        return replace(
            best, status="undecided", reason=f"It does not solve the equation of line {line.origin.line}."
        )

    def _is_current(self, worked: WorkedValue) -> bool:
        first = min((value.sentence for value in worked.values), default=self.knowledge.sentence)
        return self.knowledge.sentence - first <= _RECENT and (
            not worked.values or self.knowledge.last_figure < first
        )

    def _given(self, *, is_contested: bool) -> Link:
        formula, number, is_printed = self.formula, self.number.value, self.number.half_digit is not None
        is_share = isinstance(formula, Probability) or (
            formula in PROPORTIONS and formula in self.knowledge.vocabulary
        )
        if isinstance(formula, Indexed) and formula in self.knowledge.vocabulary:
            outcome = ProofAttempt(
                nodes.equation(formula, formula), self.knowledge, self.scope.pinned
            ).outcome
            if isinstance(outcome, InputError):
                raise outcome
        if is_share and not 0 <= number <= 1:
            return Link(
                "undecided",
                reason="A probability lies between 0 and 1, unless this is a percentage or a density.",
            )
        is_variance = isinstance(formula, Covariance) and formula.args[0] == formula.args[1]
        if is_variance and number == 0 and not is_lone(formula.args[0]):
            return Link(
                "undecided",
                reason='Only a constant has variance 0. If that is supposed, write "if" before it.',
            )
        is_step = not self.opens and not is_quantity(formula)
        is_announced = self.opens and self.scope.follows and not self.scope.is_condition
        is_computed_share = is_announced and is_share and not self.number.is_whole and self.knowledge.values
        if is_printed and (self.is_verified or is_step or is_computed_share):
            return Link("undecided", reason="The numbers that it needs are not given in formulas before it.")
        is_square = formula.is_Pow and formula.exp == 2 and is_lone(formula.base)
        if is_quantity(formula) or ((is_printed or is_square) and self.opens):
            return Link("definition", reason="It gives a value.")
        if readings := list(islice(_matches(formula, self.number.tree, {}), _MOST_KEPT)):
            return self._first_consistent(readings)
        if _operands(formula) == _operands(self.number.tree) > 1:
            return Link("undecided", reason="Its numbers do not fit the formula before them, term by term.")
        if self.is_verified and not is_contested:
            return Link("definition", reason="The numbers are taken as given.")
        return Link("undecided", reason="It is unclear which number stands for which symbol.")

    def _first_consistent(self, readings: list[dict[Basic, Expr]]) -> Link:
        """Factors may be written in another order than their symbols."""
        doubts = []
        for found in readings:
            if (link := self._consistent(found)).status == "definition":
                return link
            doubts.append(link)
        return doubts[0]

    def _consistent(self, found: dict[Basic, Expr]) -> Link:
        knowledge, origin = self.knowledge, self.scope.origin._replace(kind="value")
        taken: dict[Basic, GivenValue] = {}
        for subject, number in found.items():
            recent = worked_out(subject, knowledge.values, knowledge, self.scope.pinned)
            for worked in (
                worked_out(subject, taken, knowledge, self.scope.pinned),
                recent if recent and self._is_current(recent) else None,
            ):
                if worked and abs(numeric_value(worked.tree) - number) > abs(number) / 100:
                    name, other = knowledge.spelt(subject), in_digits(numeric_value(worked.tree))
                    reason = f"It puts {in_digits(number)} for {name}, which the other numbers make {other}."
                    return Link("undecided", reason=reason, used=worked.used)
            taken[subject] = GivenValue(number, origin, knowledge.sentence)
        for subject, value in taken.items():
            knowledge.give(subject, value)
        listed = ", ".join(
            f"{knowledge.spelt(subject)} = {in_digits(number)}" for subject, number in found.items()
        )
        return Link("definition", reason=f"It gives the values {listed}.")
