"""Putting one claim, with some premises, to the prover."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from sympy import Add, Basic, Eq, Indexed, Or, Pow, S, Sum, Symbol
from sympy.core.function import AppliedUndef

from nbsym.algebra.model import Model, name_of
from nbsym.algebra.symbols import MaxOver
from nbsym.errors import InputError
from nbsym.manuscripts.knowledge import Knowledge
from nbsym.manuscripts.meaning.lowering import Lowering
from nbsym.manuscripts.meaning.probabilities import CELL_PREFIX
from nbsym.manuscripts.reading.trees import (
    contains,
    equation,
    found_in,
    is_lone,
    numerator,
    rewritten,
    size_of,
    subtrees,
    symbol_names,
)
from nbsym.manuscripts.scope import Premise
from nbsym.manuscripts.verdicts import Used
from nbsym.proof.claims.problem import pose
from nbsym.proof.counterexamples.witnesses import fails_at
from nbsym.proof.limits import TIME_LIMIT, Budget, Clock, OutOfTime, Unsupported
from nbsym.proof.premises import ImpossiblePremise
from nbsym.proof.prover import decide
from nbsym.proof.verdict import Verdict

# In the prover's units of work, so that a verdict does not depend on the machine's speed or load.
LINK_WORK = 200_000
SIDE_WORK = 30_000  # for each further attempt: with another premise, or after an edit
_WORK_A_PART = 50  # a sum that is typed out in thousands of terms gets more than either
_TRIAL_WORK, _TRIAL_POINTS = 10_000, 4


class _Failure(NamedTuple):
    k: int | None


@dataclass(frozen=True)
class ProofAttempt:
    claim: Basic
    knowledge: Knowledge
    pinned: int | None = None
    premises: Sequence[Premise] = ()
    supposed: Mapping[Basic, Premise] = field(default_factory=dict)  # each claim is subject == replacement
    roles: Mapping[Basic, Basic] = field(default_factory=dict)
    work_limit: int = LINK_WORK

    @cached_property
    def lowering(self) -> Lowering:
        """Raises Unsupported or InputError if the claim or a premise cannot be written out."""
        sizes = {each.claim.lhs: each.claim.rhs for each in self.premises if self._fixes_a_size(each.claim)}
        supposed = {subject: premise.claim.rhs for subject, premise in self.supposed.items()} | sizes
        trees = [self.claim, *(each.claim for each in self.premises if not self._fixes_a_size(each.claim))]
        return Lowering(trees, self.knowledge, self.knowledge.expansion(self.pinned, supposed), self.roles)

    def _fixes_a_size(self, claim: Basic) -> bool:
        is_setting = claim.is_Equality and isinstance(claim.lhs, Symbol) and claim.rhs.is_Integer
        return bool(is_setting and self.knowledge.is_size(claim.lhs))

    @cached_property
    def _posed(self) -> tuple[Basic, Model, int | None]:
        """The claim, the model with the premises as its assumptions, and the size that is pinned."""
        claim, *premises = _on_the_boundary(self.lowering)
        model = self.lowering.model.extended(assumptions=[*premises, *self._domains()])
        return claim, model, self.pinned if model.size else None

    @cached_property
    def outcome(self) -> Verdict | Exception:
        try:
            claim, model, pinned = self._posed
            work = max(self.work_limit, _WORK_A_PART * size_of(self.claim))
            return decide(claim, model, k=pinned, work_limit=work)
        except (Unsupported, InputError) as error:
            return error

    @cached_property
    def _trial(self) -> _Failure | None:
        """Most attempts fail at one of the first points, which is far quicker to see than a whole verdict."""
        with suppress(Unsupported, InputError, OutOfTime):
            claim, model, pinned = self._posed
            problem, size = pose(claim, model.assumptions, model), pinned or 2
            if fails_at(problem, size, _TRIAL_POINTS, Budget(Clock(TIME_LIMIT, _TRIAL_WORK))):
                return _Failure(size if problem.names.sizes else None)
        return None

    @property
    def fails_at_once(self) -> bool:
        return self._trial is not None

    @property
    def failing_size(self) -> int | None:
        """The k of its counterexample, if it has both."""
        failure = self._trial or self.verdict
        return None if failure is None else failure.k

    def _domains(self) -> list[Basic]:
        r"""y \in \{0, 1\}, for each symbol of which the document has said so."""
        known = self.knowledge.variables
        present = set(subtrees(self.lowering.lowered[0])) if known.ranges else set()
        listed = {symbol: known.outcomes(symbol) for symbol in known.ranges if symbol in present}
        return [
            Or(*(Eq(symbol, value) for value in values))
            for symbol, values in listed.items()
            if values and not self.knowledge.names.is_index(str(symbol))
        ]

    @property
    def verdict(self) -> Verdict | None:
        return self.outcome if isinstance(self.outcome, Verdict) else None

    @property
    def status(self) -> str:
        if self.fails_at_once:
            return "refuted"
        return "undecided" if self.verdict is None else self.verdict.status

    @property
    def is_proved(self) -> bool:
        return self.status == "proved"

    def holds_with(self, values: Mapping[Basic, Basic]) -> bool:
        origin = Used("hypothesis", "", "", 0)
        supposed = {key: Premise(equation(key, value), origin) for key, value in values.items()}
        return replace(self, supposed={**self.supposed, **supposed}).is_proved

    @property
    def is_impossible(self) -> bool:
        return not self.fails_at_once and isinstance(self.outcome, ImpossiblePremise)

    @property
    def can_be_lowered(self) -> bool:
        try:
            return bool(self.lowering)
        except (Unsupported, InputError):
            return False

    @property
    def used(self) -> tuple[Used, ...]:
        if not self.can_be_lowered:
            return ()
        expansion = self.lowering.expansion
        supposed = [self.supposed[subject] for subject in expansion.replaced if subject in self.supposed]
        origins = [each.origin for each in expansion.used] + [
            each.origin for each in (*self.premises, *supposed)
        ]
        return tuple(dict.fromkeys(origins))

    def own_symbols(self, tree: Basic) -> set[object]:
        """The author's unknowns in a lowered tree. An array counts once, unless all its indices are numbers."""
        lowering, found = self.lowering, set[object]()
        known = {*self.knowledge.vocabulary.names, *(array.name for array in lowering.tables.arrays)}
        known |= {*self.knowledge.arrays, *lowering.model.size_names}
        waiting: list[tuple[Basic, frozenset[Basic]]] = [(tree, frozenset())]
        while waiting:
            part, bound = waiting.pop()
            if is_lone(part) and (behind := lowering.stands_for.get(Symbol(name_of(part)))) is not None:
                waiting.append((behind, bound))
            elif is_lone(part):
                if (
                    name_of(part) not in known
                    and part not in bound
                    and not name_of(part).startswith(CELL_PREFIX)
                ):
                    is_whole = isinstance(part, Indexed) and name_of(part) in self._varying
                    found.add(name_of(part) if is_whole else part)
            elif isinstance(part, Sum | MaxOver):
                waiting.append((part.function, bound | {limit[0] for limit in part.limits}))
            else:
                waiting += [(each, bound) for each in part.args]
        return found

    @cached_property
    def _varying(self) -> set[str]:
        trees = [*self.lowering.lowered, *self.lowering.stands_for.values()]
        entries = (entry for tree in trees for entry in found_in(tree, Indexed))
        return {name_of(entry) for entry in entries if not all(index.is_Integer for index in entry.indices)}

    def has_known(self, tree: Basic) -> bool:
        """Whether a lowered tree holds a probability or one of the vocabulary's quantities."""
        arrays = {array.name for array in self.lowering.tables.arrays}
        known = (self.knowledge.vocabulary.names | arrays) - self.lowering.model.size_names
        return any(name in known or name.startswith(CELL_PREFIX) for name in symbol_names(tree))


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
