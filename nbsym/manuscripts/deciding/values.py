"""The number that a formula comes to, given the values of a worked example."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from sympy import Basic, Expr, Integer, cancel, fraction, linsolve, together

from nbsym.errors import InputError
from nbsym.manuscripts.deciding.arithmetic import is_numeric, numeric_value
from nbsym.manuscripts.knowledge import GivenValue, Knowledge
from nbsym.manuscripts.meaning.lowering import Lowering
from nbsym.manuscripts.meaning.variables import conventional_roles, variables_in
from nbsym.manuscripts.reading.constructs import Probability
from nbsym.manuscripts.verdicts import Used
from nbsym.notation import nodes
from nbsym.proof.limits import Unsupported

_MOST_VARIABLES = 3  # of the joint table that is solved
_MOST_SOLVED = 8  # values


@dataclass(frozen=True)
class WorkedValue:
    tree: Basic  # with the numbers put in
    values: tuple[GivenValue, ...]
    used: tuple[Used, ...]


def worked_out(
    tree: Basic, values: Mapping[Basic, GivenValue], knowledge: Knowledge, pinned: int | None
) -> WorkedValue | None:
    """`tree` as a number, if the values determine it."""
    expansion = knowledge.expansion(pinned, {subject: value.number for subject, value in values.items()})
    try:
        filled = expansion.of(tree)
        met = [values[subject] for subject in expansion.replaced if subject in values]
        if not is_numeric(filled):
            solved = _solved(filled, values, knowledge, pinned)
            if solved is None:
                return None
            filled, met = solved[0], met + solved[1]
        numeric_value(filled)
    except (Unsupported, InputError):
        return None
    origins = [each.origin for each in expansion.used] + [each.origin for each in met]
    return WorkedValue(filled, tuple(met), tuple(dict.fromkeys(origins)))


def _solved(
    tree: Basic, values: Mapping[Basic, GivenValue], knowledge: Knowledge, pinned: int | None
) -> tuple[Expr, list[GivenValue]] | None:
    """Each value of a probability or a cell is a linear equation in the cells of the joint table."""
    if knowledge.vocabulary.is_staged or not (given := _bearing_on(tree, list(values), knowledge)):
        return None
    roles = (
        conventional_roles(variables_in(tree, *given)) if knowledge.vocabulary.notation == "standard" else {}
    )
    lowering = Lowering([tree, *given], knowledge, knowledge.expansion(pinned), roles, in_cells=True)
    (wanted, *known), table = lowering.lowered, lowering.tables.finite.get(())
    if table is None or lowering.tables.ranged or not wanted.free_symbols <= set(table.weights):
        return None
    solution, met = _cells_given(table.weights, zip(known, (values[each] for each in given), strict=True))
    value = _constant(nodes.evaluated(wanted).xreplace(solution), table.weights)
    return None if value is None else (value, met)


def _bearing_on(tree: Basic, subjects: list[Basic], knowledge: Knowledge) -> list[Basic]:
    """The latest probabilities and quantities that share a small table with `tree`."""
    wanted, given = variables_in(tree), list[Basic]()
    linked = variables_in(*(each for each in subjects if variables_in(each) & wanted))
    for subject in reversed(subjects):
        variables = variables_in(subject)
        is_related = not wanted or not variables or variables & linked
        is_small = len(variables_in(tree, subject, *given)) <= _MOST_VARIABLES
        if (subject in knowledge.vocabulary or isinstance(subject, Probability)) and is_related and is_small:
            given.insert(0, subject)
    return given[-_MOST_SOLVED:]


def _cells_given(
    cells: list[Expr], known: Iterable[tuple[Basic, GivenValue]]
) -> tuple[dict[Expr, Expr], list[GivenValue]]:
    """The general solution, and the values that narrowed it. One that contradicts the others is left out."""
    equations, met, solution = list[Expr](), list[GivenValue](), tuple(cells)
    for formula, value in known:
        gap = fraction(cancel(together(nodes.evaluated(formula) - value.number)))[0]
        poly = gap.as_poly(*cells)
        if poly is None or poly.total_degree() != 1:
            continue
        found = next(iter(linsolve([*equations, gap], cells)), None)
        if found is not None and (all(found) or value.number in (0, 1)) and tuple(found) != solution:
            equations, met, solution = [*equations, gap], [*met, value], tuple(found)
    return dict(zip(cells, solution, strict=True)), met


def _constant(formula: Expr, cells: list[Expr]) -> Expr | None:
    # Cancelling is slow in many unknowns. Two points show that most formulas are not constant.
    points = ({cell: Integer(base) ** place + base for place, cell in enumerate(cells)} for base in (2, 3))
    value, other = map(formula.xreplace, points)
    is_constant = value == other and value.is_real and fraction(together(formula - value))[0].expand() == 0
    return value if is_constant else None
