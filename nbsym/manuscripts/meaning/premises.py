"""A lowered claim's premises, as the prover takes them."""

from collections.abc import Iterator

from sympy import Add, Basic, Eq, Or, Pow, S
from sympy.core.function import AppliedUndef

from nbsym.algebra.model import Model
from nbsym.manuscripts.meaning.lowering import Lowering
from nbsym.manuscripts.reading.trees import contains, found_in, numerator, rewritten, subtrees
from nbsym.proof.premises import ImpossiblePremise


def claim_in_model(lowering: Lowering) -> tuple[Basic, Model]:
    """The claim, and the model with the premises as its assumptions."""
    claim, *premises = _on_the_boundary(lowering)
    return claim, lowering.model.extended(assumptions=[*premises, *_domains(lowering)])


def _domains(lowering: Lowering) -> Iterator[Basic]:
    r"""y \in \{0, 1\}, for each symbol of which the document has said so."""
    known, names = lowering.knowledge.variables, lowering.knowledge.names
    present = set(subtrees(lowering.claim)) if known.ranges else set()
    for symbol in known.ranges:
        if symbol in present and (values := known.outcomes(symbol)) and not names.is_index(str(symbol)):
            yield Or(*(Eq(symbol, value) for value in values))


def _on_the_boundary(lowering: Lowering) -> list[Basic]:
    """The claim and its premises, with the cells left out that a premise such as P(A | B) = 1 empties."""
    claim, *premises = lowering.lowered
    table = lowering.tables.finite.get(())
    cells, empty, kept = set(table.weights if table else ()), set[Basic](), []
    for premise in premises:
        if emptied := _emptied_by(premise, cells):
            empty |= emptied
        else:
            kept.append(premise)
    if empty and empty == cells:
        raise ImpossiblePremise("Its premises can never hold.")
    zeros = dict.fromkeys(empty, S.Zero)
    return [rewritten(tree, zeros.get) if empty else tree for tree in (claim, *kept)]


def _emptied_by(premise: Basic, cells: set[Basic]) -> set[Basic]:
    """The cells whose sum the premise sets to 0, if that is all that it says."""
    is_extreme = premise.is_Equality and any(side in (0, 1) for side in premise.args)
    is_short = len(found_in(premise, Pow)) <= 2  # or it is slow to multiply out
    if not (is_extreme and is_short and premise.free_symbols <= cells) or contains(premise, AppliedUndef):
        return set()
    terms = Add.make_args(numerator(premise.lhs - premise.rhs).expand())
    return Add(*terms).free_symbols if set(terms) <= cells or {-term for term in terms} <= cells else set()
