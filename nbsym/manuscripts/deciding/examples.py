"""A formula set equal to a number: a value that is given, or one that follows from the example's others."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice, permutations

from sympy import Abs, Basic, Expr, Indexed, Integer, S, cancel, fraction, linsolve, together

from nbsym.errors import InputError
from nbsym.manuscripts.deciding.arithmetic import Side, compared, is_number, shown, value_of
from nbsym.manuscripts.deciding.attempts import Attempt
from nbsym.manuscripts.deciding.claims import Claim
from nbsym.manuscripts.knowledge import Knowledge, Scope, Value
from nbsym.manuscripts.meaning.lowering import Lowering
from nbsym.manuscripts.meaning.variables import CONVENTIONAL, variables_in
from nbsym.manuscripts.reading import constructs as made
from nbsym.manuscripts.verdicts import WORST_FIRST, Link, Used
from nbsym.manuscripts.vocabulary import CELLS, PROPORTIONS
from nbsym.notation import nodes
from nbsym.notation.tex import words
from nbsym.proof.limits import Unsupported

_RECENT = 3  # sentences, after which unread words may have changed the example
_MOST_VARIABLES = 3  # of the joint table that is solved
_FEW_WORDS = 5  # as in "and so we find that"
_MOST_REORDERED, _MOST_KEPT = 3, 4  # terms or factors, and readings of them
_MOST_SOLVED = 8  # values


@dataclass(frozen=True)
class Worked:
    tree: Basic  # with the numbers put in
    values: tuple[Value, ...]
    used: tuple[Used, ...]


def is_quantity(tree: Basic) -> bool:
    """Whether it is one thing, to which a number can be given."""
    core = tree.args[0] if isinstance(tree, Abs) else tree
    return made.is_lone(core) or isinstance(tree, made.Probability | made.Expectation | made.Covariance)


def worked_out(
    tree: Basic, values: Mapping[Basic, Value], knowledge: Knowledge, pinned: int | None
) -> Worked | None:
    """`tree` as a number, if the values determine it."""
    expansion = knowledge.expansion(pinned, {subject: value.number for subject, value in values.items()})
    try:
        filled = expansion.of(tree)
        met = [values[subject] for subject in expansion.replaced if subject in values]
        if not is_number(filled):
            solved = _solved(filled, values, knowledge, pinned)
            if solved is None:
                return None
            filled, met = solved[0], met + solved[1]
        value_of(filled)
    except (Unsupported, InputError):
        return None
    origins = [each.origin for each in expansion.used] + [each.origin for each in met]
    return Worked(filled, tuple(met), tuple(dict.fromkeys(origins)))


def _solved(
    tree: Basic, values: Mapping[Basic, Value], knowledge: Knowledge, pinned: int | None
) -> tuple[Expr, list[Value]] | None:
    """Each value of a probability or a cell is a linear equation in the cells of the joint table."""
    if knowledge.vocabulary.is_staged:
        return None
    wanted, given = variables_in(tree), list[Basic]()
    linked = set().union(*(each for each in map(variables_in, values) if each & wanted))
    for subject in reversed(list(values)):
        variables = variables_in(subject)
        is_related = not wanted or not variables or variables & linked
        is_small = len(wanted.union(variables, *map(variables_in, given))) <= _MOST_VARIABLES
        if (
            (subject in knowledge.vocabulary or isinstance(subject, made.Probability))
            and is_related
            and is_small
        ):
            given.insert(0, subject)
    if not (given := given[-_MOST_SOLVED:]):
        return None
    usual = {
        each: CONVENTIONAL[each]
        for each in set().union(wanted, *map(variables_in, given))
        if each in CONVENTIONAL
    }
    roles = (
        usual
        if len(set(usual.values())) == len(usual) and knowledge.vocabulary.notation == "standard"
        else {}
    )
    lowering = Lowering([tree, *given], knowledge, knowledge.expansion(pinned), roles, in_cells=True)
    table = lowering.tables.finite.get(())
    if table is None or lowering.tables.ranged or not lowering.lowered[0].free_symbols <= set(table.weights):
        return None
    equations: list[Expr] = []
    met: list[Value] = []
    solution = table.weights
    for subject, lowered in zip(given, lowering.lowered[1:], strict=True):
        equation = fraction(cancel(together(nodes.evaluated(lowered) - values[subject].number)))[0]
        poly = equation.as_poly(*table.weights)
        if poly is None or poly.total_degree() != 1:
            continue
        found = next(iter(linsolve([*equations, equation], table.weights)), None)
        if (
            found is not None
            and (all(found) or values[subject].number in (0, 1))
            and tuple(found) != tuple(solution)
        ):
            equations, met, solution = [*equations, equation], [*met, values[subject]], found
    general = nodes.evaluated(lowering.lowered[0]).xreplace(dict(zip(table.weights, solution, strict=True)))
    # Cancelling is slow in many unknowns. Two points show that most formulas are not constant.
    points = [
        {cell: Integer(base) ** place + base for place, cell in enumerate(table.weights)} for base in (2, 3)
    ]
    value, other = (general.xreplace(point) for point in points)
    if value != other or not value.is_real:
        return None
    return (value, met) if fraction(together(general - value))[0].expand() == 0 else None


def _matches(formula: Basic, numbers: Basic, found: dict[Basic, Expr]) -> Iterator[dict[Basic, Expr]]:
    """`found`, extended in each way that makes `numbers` the formula with a number for each quantity."""
    is_complement = formula.is_Add and len(formula.args) == 2 and formula.args[0] == 1 and not numbers.is_Add
    if is_complement and len(inner := formula.args[1].args) == 2 and inner[0] == -1:
        yield from _matches(inner[1], 1 - value_of(numbers), found)
    elif is_number(formula):
        yield from [found] * (value_of(formula) == value_of(numbers))
    elif is_quantity(formula):
        value, is_signed = (
            value_of(numbers),
            not (isinstance(formula, made.Probability) or str(formula) in CELLS),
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
class Example:
    """One link between a formula and a number."""

    formula: Basic
    relation: str
    number: Side
    scope: Scope
    knowledge: Knowledge
    opens: bool  # whether the formula is the first side of its chain
    is_verified: bool  # whether an earlier link of the chain has proved the formula

    def link(self) -> Link:
        knowledge, scope = self.knowledge, self.scope
        others = {subject: value for subject, value in knowledge.values.items() if subject != self.formula}
        if self.formula in knowledge.values and not knowledge.values[self.formula].is_result and self.opens:
            others = {}  # a new number for it starts a new example
        worked = worked_out(self.formula, others, knowledge, scope.pinned)
        if worked is not None:
            status, reason = compared(Side(worked.tree), self.relation, self.number, knowledge.rounded)
            link = Link(
                status,
                reason=reason,
                used=worked.used,
                sides=(shown(value_of(worked.tree)), shown(self.number.value)),
            )
            if status != "refuted":
                return replace(link, sides=None)
            if self._is_current(worked):
                is_asserted = (
                    scope.follows or not self.opens or not is_quantity(self.formula) or not worked.values
                )
                if is_asserted and not self._may_be_another() and not scope.caveats:
                    return link
                return replace(
                    link,
                    status="undecided",
                    reason="It disagrees with the numbers before it, unless it starts a new example.",
                )
        if solution := self._as_solution():
            return solution
        if scope.hypotheses or scope.earlier:
            link = Claim(made.equation(self.formula, self.number.tree), scope, knowledge).link()
            if link.status == "proved":
                return link
            unknowns = {part for part in made.parts_of(self.formula) if made.is_lone(part)}
            for line in scope.earlier[-1:] if self.opens and not is_quantity(self.formula) else ():
                if not scope.words.strip() and unknowns == set(
                    filter(made.is_lone, made.parts_of(line.claim))
                ):
                    return Link("undecided", reason=f"It does not follow from line {line.origin.line}.")
        return self._given(is_contested=worked is not None)

    def _may_be_another(self) -> bool:
        """Whether words lead up to it, and it is worked out afresh or from numbers that the example lacks."""
        values = self.knowledge.values
        if not self.opens or not self.scope.words.strip():
            return False
        known = {number for each in values.values() for number in (each.number, 1 - each.number)}
        operands = {abs(part) for part in made.parts_of(self.number.tree) if part.is_Rational} - {S.One}
        is_strange = self.number.half_digit is None and bool(operands) and not operands & known
        if words.NUMERAL.search(self.scope.words):
            return bool(values)
        return self.formula in values or (is_strange and len(self.scope.words.split()) > _FEW_WORDS)

    def _as_solution(self) -> Link | None:
        """After an equation in its symbol alone, the number is meant as a root."""
        scope, unknown = self.scope, self.formula
        lines = [each for each in scope.earlier if each.claim.is_Equality and each.claim.has(unknown)]
        if not lines or not made.is_lone(unknown) or not self.knowledge.is_fresh(unknown, scope.pinned):
            return None
        line, inputs = lines[-1], {each: it for each, it in self.knowledge.values.items() if each != unknown}
        expansion = self.knowledge.expansion(scope.pinned, {each: it.number for each, it in inputs.items()})
        try:
            gap = expansion.of(made.difference(*line.claim.args))
            if unknown in line.claim.args or not is_number(made.rewritten(gap, {unknown: S.One}.get)):
                return None
            polynomial = fraction(cancel(together(nodes.evaluated(gap))))[0].as_poly(unknown)
        except (Unsupported, InputError):
            return None
        if (
            polynomial is None
            or not 1 <= polynomial.degree() <= 2
            or not (polynomial.domain.is_ZZ or polynomial.domain.is_QQ)
        ):
            return None
        used = (line.origin, *(inputs[each].origin for each in expansion.replaced))
        links = [
            Link(status, reason=reason, used=used, sides=(shown(root), shown(self.number.value)))
            for root in polynomial.real_roots()
            for status, reason in [compared(Side(root), self.relation, self.number, self.knowledge.rounded)]
        ]
        best = max(links, key=lambda link: WORST_FIRST.index(link.status), default=None)
        if best is None or best.status != "refuted":
            return best and replace(best, sides=None)
        if (scope.follows or not scope.words.strip()) and not scope.caveats and len(used) == 1:
            return best
        return replace(
            best, status="undecided", reason=f"It does not solve the equation of line {line.origin.line}."
        )

    def _is_current(self, worked: Worked) -> bool:
        first = min((value.sentence for value in worked.values), default=self.knowledge.sentence)
        return self.knowledge.sentence - first <= _RECENT and (
            not worked.values or self.knowledge.last_figure < first
        )

    def _given(self, *, is_contested: bool) -> Link:
        formula, number, is_printed = self.formula, self.number.value, self.number.half_digit is not None
        is_share = isinstance(formula, made.Probability) or (
            formula in PROPORTIONS and formula in self.knowledge.vocabulary
        )
        if isinstance(formula, Indexed) and formula in self.knowledge.vocabulary:
            outcome = Attempt(made.equation(formula, formula), self.knowledge, self.scope.pinned).outcome
            if isinstance(outcome, InputError):
                raise outcome
        if is_share and not 0 <= number <= 1:
            return Link(
                "undecided",
                reason="A probability lies between 0 and 1, unless this is a percentage or a density.",
            )
        if is_printed and (
            self.is_verified
            or (not self.opens and not is_quantity(formula))
            or (
                self.scope.follows
                and is_share
                and self.opens
                and not self.scope.is_condition
                and self.number.is_whole is False
                and self.knowledge.values
            )
        ):
            return Link("undecided", reason="The numbers that it needs are not given in formulas before it.")
        is_square = formula.is_Pow and formula.exp == 2 and made.is_lone(formula.base)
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
        taken: dict[Basic, Value] = {}
        for subject, number in found.items():
            recent = worked_out(subject, knowledge.values, knowledge, self.scope.pinned)
            for worked in (
                worked_out(subject, taken, knowledge, self.scope.pinned),
                recent if recent and self._is_current(recent) else None,
            ):
                if worked and abs(value_of(worked.tree) - number) > abs(number) / 100:
                    name, other = knowledge.spelt(subject), shown(value_of(worked.tree))
                    reason = f"It puts {shown(number)} for {name}, which the other numbers make {other}."
                    return Link("undecided", reason=reason, used=worked.used)
            taken[subject] = Value(number, origin, knowledge.sentence)
        for subject, value in taken.items():
            knowledge.give(subject, value)
        listed = ", ".join(
            f"{knowledge.spelt(subject)} = {shown(number)}" for subject, number in found.items()
        )
        return Link("definition", reason=f"It gives the values {listed}.")
