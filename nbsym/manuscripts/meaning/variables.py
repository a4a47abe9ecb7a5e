"""What a document has said of its random variables."""

from collections import defaultdict
from dataclasses import dataclass, field

from sympy import Basic, Expr, Indexed, Integer, S, Symbol

from nbsym.manuscripts.reading import constructs as made
from nbsym.manuscripts.reading.events import DISEASED, POSITIVE
from nbsym.manuscripts.vocabulary import prevalence, quantity_spelt, sensitivity, specificity

TEST, DISEASE = Symbol("test result"), Symbol("true state")  # what the standard vocabulary speaks of
CONVENTIONAL = {POSITIVE: TEST, DISEASED: DISEASE} | {
    Symbol(name): role
    for role, names in ((TEST, "T test y_hat Y_hat"), (DISEASE, "D disease y Y"))
    for name in names.split()
}


def _state(result: int, state: int) -> tuple[Basic, Basic]:
    return made.Outcome(TEST, Integer(result)), made.Outcome(DISEASE, Integer(state))


AS_PROBABILITIES = {
    sensitivity: made.Probability(*_state(1, 1)),
    specificity: made.Probability(*_state(0, 0)),
    prevalence: made.Probability(_state(1, 1)[1], made.SURE),
}
_CELLS = {"tp": _state(1, 1), "fp": _state(1, 0), "fn": _state(0, 1), "tn": _state(0, 0)}


@dataclass
class Variables:
    ranges: dict[Basic, tuple[Expr, Expr]] = field(default_factory=dict)  # as declared
    seen: dict[Basic, set[int]] = field(default_factory=lambda: defaultdict(set))  # in the whole document
    roles: dict[Basic, Basic] = field(default_factory=dict)  # which of them are TEST and DISEASE
    partitions: set[str] = field(default_factory=set)  # for A, the events A_1, ..., A_n make one variable

    random: set[str] = field(default_factory=set)  # the symbols that the words call so

    def note(self, tree: Basic) -> None:
        for part in made.parts_of(tree):
            if isinstance(part, made.Outcome) and part.args[1].is_Integer:
                self.seen[part.args[0]].add(int(part.args[1]))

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
        seen = sorted(self.seen[variable])
        return [0, 1] if variable in (TEST, DISEASE) else seen if seen in ([0, 1], [-1, 1]) else None

    def normalised(self, event: Basic, roles: dict[Basic, Basic]) -> Basic:
        """The event with partitions as variables, and the test and the disease under one name each."""

        def outcome(part: Basic) -> Basic | None:
            if not isinstance(part, made.Outcome):
                return None
            variable, value = part.args
            if isinstance(variable, Indexed) and variable.base.name in self.partitions and value == 1:
                return made.Outcome(Symbol(f"{variable.base.name} index"), variable.indices[0])
            if (
                isinstance(variable, Symbol)
                and (cell := quantity_spelt(variable.name)) in _CELLS
                and value == 1
            ):
                return made.Both(*_CELLS[cell])
            if variable in roles:
                return made.Outcome(roles[variable], S.Zero if value == -1 else roles.get(value, value))
            return part

        return made.rewritten(event, outcome)


def variables_in(tree: Basic) -> set[Basic]:
    """The random variables of the probabilities in a tree. A comparison such as X > c counts as one."""
    found: set[Basic] = set()
    for probability in made.parts_of(tree):
        for part in made.parts_of(probability) if isinstance(probability, made.Probability) else ():
            if isinstance(part, made.Outcome | made.Exceeds):
                found.add(part.args[0] if isinstance(part, made.Outcome) else part)
    return found
