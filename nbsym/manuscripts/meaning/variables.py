"""What a document has said of its random variables."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from sympy import Basic, Indexed, Integer, S, Symbol

from nbsym.manuscripts.reading.constructs import SURE, Both, Exceeds, Outcome, Probability
from nbsym.manuscripts.reading.events import DISEASED, POSITIVE
from nbsym.manuscripts.reading.trees import found_in, rewritten
from nbsym.manuscripts.vocabulary import prevalence, quantity_spelt, sensitivity, specificity
from nbsym.notation.tex.ranges import Ends

TEST, DISEASE = Symbol("test result"), Symbol("true state")  # what the standard vocabulary speaks of
CONVENTIONAL = {POSITIVE: TEST, DISEASED: DISEASE} | {
    Symbol(name): role
    for role, names in ((TEST, "T test y_hat Y_hat"), (DISEASE, "D disease y Y"))
    for name in names.split()
}


def _state(result: int, state: int) -> tuple[Basic, Basic]:
    return Outcome(TEST, Integer(result)), Outcome(DISEASE, Integer(state))


AS_PROBABILITIES = {
    sensitivity: Probability(*_state(1, 1)),
    specificity: Probability(*_state(0, 0)),
    prevalence: Probability(_state(1, 1)[1], SURE),
}
_CELLS = {"tp": _state(1, 1), "fp": _state(1, 0), "fn": _state(0, 1), "tn": _state(0, 0)}


@dataclass
class Variables:
    ranges: dict[Basic, Ends] = field(default_factory=dict)  # as declared
    seen: dict[Basic, set[int]] = field(default_factory=lambda: defaultdict(set))  # in the whole document
    roles: dict[Basic, Basic] = field(default_factory=dict)  # which of them are TEST and DISEASE
    partitions: set[str] = field(default_factory=set)  # for A, the events A_1, ..., A_n make one variable
    many_valued: set[Basic] = field(default_factory=set)  # by the words, so what is seen may not be all
    random: set[str] = field(default_factory=set)  # the symbols that the words call so

    def note(self, tree: Basic) -> None:
        for variable, value in (outcome.args for outcome in found_in(tree, Outcome)):
            if value.is_Integer:
                self.seen[variable].add(int(value))

    def is_binary(self, variable: Basic) -> bool:
        outcomes = self.outcomes(variable)
        return outcomes in ([0, 1], [-1, 1]) or (
            outcomes is None and variable not in self.ranges and self.seen[variable] <= {0, 1}
        )

    def outcomes(self, variable: Basic) -> list[int] | None:
        """All of a variable's values, if they are few and known."""
        if variable in self.ranges:
            first, last = self.ranges[variable]
            return (
                list(range(first, last + 1))
                if first.is_Integer and last.is_Integer and last - first < 10
                else None
            )
        seen = [] if variable in self.many_valued else sorted(self.seen[variable])
        return [0, 1] if variable in (TEST, DISEASE) else seen if seen in ([0, 1], [-1, 1]) else None

    def normalised(self, event: Basic, roles: dict[Basic, Basic]) -> Basic:
        """The event with partitions as variables, and the test and the disease under one name each."""

        def outcome(part: Basic) -> Basic | None:
            if not isinstance(part, Outcome):
                return None
            variable, value = part.args
            if isinstance(variable, Indexed) and variable.base.name in self.partitions and value == 1:
                return Outcome(partition_variable(variable), variable.indices[0])
            if (
                isinstance(variable, Symbol)
                and (cell := quantity_spelt(variable.name)) in _CELLS
                and value == 1
            ):
                return Both(*_CELLS[cell])
            if variable in roles:
                return Outcome(roles[variable], S.Zero if value == -1 else roles.get(value, value))
            return part

        return rewritten(event, outcome)


def partition_variable(event: Indexed) -> Symbol:
    """The one whose outcome says which of A_1, ..., A_n happens."""
    return Symbol(f"{event.base.name} index")


def variables_in(*trees: Basic) -> set[Basic]:
    """The random variables of the probabilities in the trees. A comparison such as X > c counts as one."""
    probabilities = (part for tree in trees for part in found_in(tree, Probability))
    atoms = (atom for each in probabilities for atom in found_in(each, Outcome, Exceeds))
    return {atom.args[0] if isinstance(atom, Outcome) else atom for atom in atoms}


def conventional_roles(variables: Iterable[Basic]) -> dict[Basic, Basic]:
    """Which are the test and the disease by their usual letters; none if two would be the same."""
    roles = {variable: CONVENTIONAL[variable] for variable in variables if variable in CONVENTIONAL}
    return roles if len(set(roles.values())) == len(roles) else {}
