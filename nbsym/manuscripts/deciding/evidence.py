"""A verdict's counterexample and outcomes, in the author's own symbols."""

from contextlib import suppress

from sympy import Basic, Indexed, Symbol

from nbsym.algebra.model import name_of
from nbsym.errors import InputError
from nbsym.manuscripts.deciding.attempts import ProofAttempt
from nbsym.manuscripts.meaning.probabilities import CELL_PREFIX
from nbsym.manuscripts.meaning.variables import DISEASE, TEST
from nbsym.manuscripts.reading.constructs import Probability
from nbsym.manuscripts.reading.trees import found_in, rewritten, size_of
from nbsym.manuscripts.vocabulary import BASIC, total
from nbsym.notation import nodes
from nbsym.notation.latex import to_latex
from nbsym.notation.tex.macros.input import lexed
from nbsym.notation.tex.tokens import is_enclosed
from nbsym.proof.limits import Unsupported

_MOST_PARTS_SOLVED = 30


def exhaustive(attempt: ProofAttempt) -> tuple[str, ...]:
    if not attempt.can_be_lowered:
        return ()
    listed = attempt.lowering.tables.exhaustive
    roles = {role: variable for variable, role in attempt.lowering.roles.items()}
    return tuple(
        f"{attempt.knowledge.spelt(roles.get(variable, variable))}: {outcomes}"
        for variable, outcomes in listed.items()
        if variable not in (TEST, DISEASE) or variable in roles
    )


def holds_when(attempt: ProofAttempt) -> str:
    """As LaTeX, the condition under which a refuted link is true, if that can be said in the author's symbols."""
    lowering = attempt.lowering
    is_hidden = lowering.tables.arrays or lowering.stands_for or total in lowering.claim.free_symbols
    is_long = size_of(lowering.claim) > _MOST_PARTS_SOLVED
    if is_hidden or is_long or (verdict := attempt.verdict) is None or verdict.holds_when is None:
        return ""
    spellings = attempt.knowledge.names.spellings.items()
    latex = to_latex(verdict.holds_when, model=verdict.model.extended(spellings=spellings))
    return latex[1:-1] if is_enclosed(lexed(latex)) else latex


def counterexample(attempt: ProofAttempt) -> tuple[dict[str, str], tuple[str, str] | None]:
    """The value of each symbol and probability, and of the two sides."""
    verdict, lowering, knowledge = attempt.verdict, attempt.lowering, attempt.knowledge
    assert verdict is not None
    point = dict(verdict.witness_entries)
    values = {}
    if (size := lowering.model.size) is not None and verdict.k and not attempt.pinned:
        values[knowledge.spelt(size)] = str(verdict.k)
    if not knowledge.vocabulary.is_staged:
        probabilities = found_in(lowering.expanded[0], Probability)
        for part in dict.fromkeys([*lowering.expansion.quantities, *probabilities]):
            with suppress(InputError, Unsupported):
                value = nodes.evaluated(rewritten(lowering.lower(part), point.get))
                if value.is_Rational:
                    values[knowledge.spelt(part)] = str(value)
    for entry, value in point.items():
        if not _is_internal(entry, attempt):
            values[knowledge.spelt(entry)] = str(value)
    sides = verdict.sides[0] if len(verdict.sides) == 1 else None
    return values, None if sides is None else (sides.printed[0], sides.printed[1])


def _is_internal(entry: Basic, attempt: ProofAttempt) -> bool:
    is_basic = entry in BASIC and attempt.knowledge.vocabulary.notation == "standard"
    return is_basic or (isinstance(entry, Symbol | Indexed) and name_of(entry).startswith(CELL_PREFIX))
