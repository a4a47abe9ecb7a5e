"""What a manuscript has established by the point that has been reached."""

import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sympy import Add, Basic, Expr, Indexed, IndexedBase, Integer, Rational, S, Sum, Symbol, Tuple, fraction

from nbsym.algebra.model import Array, indices_of, name_of
from nbsym.algebra.symbols import k
from nbsym.manuscripts.meaning.definitions import DocumentDefinition, DocumentDefinitions
from nbsym.manuscripts.meaning.expansion import Expansion
from nbsym.manuscripts.meaning.finite_table import atoms_of
from nbsym.manuscripts.meaning.ranged_table import ProbabilityArray, factor_defined
from nbsym.manuscripts.meaning.variables import Variables
from nbsym.manuscripts.reading.constructs import Probability
from nbsym.manuscripts.reading.habits import Habits
from nbsym.manuscripts.reading.reader import Reader
from nbsym.manuscripts.reading.trees import found_in, is_lone, subtrees
from nbsym.manuscripts.scope import LinkScope, Premise
from nbsym.manuscripts.verdicts import Used
from nbsym.manuscripts.vocabulary import Vocabulary, prevalence, sensitivity, specificity, total
from nbsym.notation import nodes
from nbsym.notation.latex import to_latex
from nbsym.notation.spelling import GREEK_NAMES
from nbsym.notation.tex.ranges import Ends

_RESULT, _STAGE = Symbol("T"), Symbol("D")
_STAGED_FACTORS = [
    ProbabilityArray("rho", (_STAGE,), (_STAGE,)),
    ProbabilityArray("tau", (_RESULT, _STAGE), (_RESULT,)),
]
_REMEMBERED = 12  # remarks


@dataclass(frozen=True)
class GivenValue:
    """A number in a worked example."""

    number: Expr
    origin: Used
    sentence: int  # how many sentences came before it
    is_result: bool = False


@dataclass
class Knowledge:
    habits: Habits
    vocabulary: Vocabulary
    has_units_of_time: bool = False  # in any of its formulas
    definitions: DocumentDefinitions = field(default_factory=DocumentDefinitions)
    variables: Variables = field(default_factory=Variables)
    arrays: dict[str, Array] = field(default_factory=dict)  # those that are said to sum to 1
    ties: dict[Basic, Premise] = field(default_factory=dict)  # a known quantity in the author's own symbols
    values: dict[Basic, GivenValue] = field(default_factory=dict)
    rounded: set[Rational] = field(default_factory=set)  # results that were printed rounded
    remarks: deque[Premise] = field(default_factory=lambda: deque(maxlen=_REMEMBERED))  # these only soften
    standing: list[Premise] = field(default_factory=list)
    seen: set[Basic] = field(default_factory=set)  # the symbols of the formulas so far
    matrices: set[str] = field(default_factory=set)  # the symbols that the words call so
    given_in_passage: set[Basic] = field(default_factory=set)  # values since the last display
    sentence: int = 0
    last_figure: int = -1  # the last sentence whose words held a number that was not read

    def __post_init__(self) -> None:
        self.reader = Reader(self.habits, self.vocabulary)
        self.names = self.reader.names
        self.reader.declared_ends = self._declared_ends
        if self.vocabulary.is_staged:
            self.variables.ranges |= dict.fromkeys((_RESULT, _STAGE), (S.Zero, k - 1))

    def expansion(self, pinned: int | None, supposed: dict[Basic, Basic] | None = None) -> Expansion:
        self._define_margins()
        return Expansion(self.definitions, self.vocabulary, pinned, supposed or {})

    def is_fresh(self, tree: Basic, pinned: int | None) -> bool:
        """Whether it is one symbol, or the square of one, that has no meaning yet."""
        core = tree.base if tree.is_Pow and tree.exp == 2 else tree
        if not is_lone(core) or core in self.vocabulary or name_of(core) in ("binomial", "factorial"):
            return False
        self._define_margins()
        is_declared = name_of(core) in self.arrays
        return not is_declared and not any(self.definitions.of(each, pinned) for each in (tree, core))

    def is_size(self, symbol: Symbol) -> bool:
        return symbol.name in self.habits.sizes

    def is_index_or_variable(self, tree: Basic) -> bool:
        """Whether it runs over values, as an index, a size or a random variable does."""
        if tree in self.variables.ranges or self.variables.seen.get(tree):
            return True
        return isinstance(tree, Symbol) and (
            self.names.is_index(tree.name) or tree.name in self.vocabulary.model.size_names
        )

    def bounds_an_index(self, premise: Premise) -> bool:
        return any(self.names.is_index(str(side)) for side in premise.claim.args)

    def define(self, subject: Basic, value: Basic | None, scope: LinkScope, *, is_firm: bool = True) -> None:
        places = indices_of(subject) if is_lone(subject) else ()
        parameters = self._parameters(subject, places, value)
        origin = scope.origin._replace(kind="definition")
        is_ranged = any(premise.claim.has(*parameters) for premise in scope.hypotheses if parameters)
        meaning = DocumentDefinition(subject, value, origin, parameters, scope.pinned, is_firm)
        self.definitions.learn(meaning, spares_entries=is_ranged)
        self.values.pop(subject, None)
        if value is not None and (factor := factor_defined(subject, value)):
            for variable, index in zip(factor.axes, places, strict=True):
                if variable not in self.variables.ranges and (ends := self.reader.usual_ends(index)):
                    self.variables.ranges[variable] = ends

    def _parameters(self, subject: Basic, places: Sequence[Basic], value: Basic | None) -> tuple[Basic, ...]:
        """The indices and arguments of a definition that stand for any."""
        symbols = [place for place in places if is_lone(place) and place not in self.vocabulary]
        symbols = [place for place in symbols if not (isinstance(place, Symbol) and self.is_size(place))]
        if value is None:
            return tuple(symbols)
        # In n(P) = n(TP) + n(FP), P is one case among others and does not stand for any.
        is_repeated = any(part.func == subject.func for part in subtrees(value))
        is_function = not isinstance(subject, Indexed) and not is_repeated
        # Nor does x in f(x) = x_1 + x_2, as nothing could be put in its place.
        vectors = {name_of(entry).rstrip("_") for entry in found_in(value, Indexed)}
        return tuple(
            place
            for place in symbols
            if not (isinstance(place, Symbol) and place.name.rstrip("_") in vectors)
            and (value.has(place) or str(place) in ("i", "j") or (is_function and _is_variable(place)))
        )

    def factors(self) -> list[ProbabilityArray]:
        """The arrays that the author has defined as probabilities."""
        found = (
            factor_defined(each.subject, each.value) for each in self.definitions if each.value is not None
        )
        return [*(_STAGED_FACTORS if self.vocabulary.is_staged else ()), *filter(None, found)]

    def all_arrays(self) -> dict[str, Array]:
        ranges = self.variables.ranges
        named = (factor for factor in self.factors() if all(axis in ranges for axis in factor.axes))
        return self.arrays | {factor.name: factor.array(ranges) for factor in named}

    def tie(self, premise: Premise) -> None:
        """Se = a/(a + c) and Sp = d/(b + d) name all four cells, and so settle the other quantities too."""
        self.ties[premise.claim.lhs] = premise
        if premise.claim.lhs in (sensitivity, specificity) and {sensitivity, specificity} <= set(self.ties):
            shares = [
                fraction(nodes.evaluated(self.ties[each].claim.rhs)) for each in (sensitivity, specificity)
            ]
            (_, diseased), (_, healthy) = shares
            is_table = all(is_lone(part) for above, below in shares for part in (above, below - above))
            if is_table and len({*Add.make_args(diseased + healthy)}) == 4 and not self.vocabulary.is_staged:
                for subject, value in (
                    (prevalence, diseased / (diseased + healthy)),
                    (total, diseased + healthy),
                ):
                    self.ties[subject] = replace(premise, claim=nodes.equation(subject, value))

    def give(self, subject: Basic, value: GivenValue) -> None:
        """A new number for a symbol that had one starts a new example, without the old one's results."""
        old = self.values.pop(subject, None)
        if old and old.number != value.number and not value.is_result:
            self.values = {each: given for each, given in self.values.items() if not given.is_result}
        if old and old.number != value.number and subject in self.given_in_passage:
            value = replace(value, sentence=-1)  # two examples side by side
        self.values[subject] = value
        self.given_in_passage.add(subject)
        if len(self.values) > 2 * _REMEMBERED:
            del self.values[next(iter(self.values))]

    def spelt(self, tree: Basic) -> str:
        """The author's LaTeX for a symbol, an entry or a probability."""
        if tree in self.reader.sources or not is_lone(tree):
            return self.reader.sources.get(tree, str(tree))
        latex = self.names.spellings.get(name_of(tree))
        if latex is None:
            return to_latex(tree) if tree in self.vocabulary else re.sub(r"\]\(0\)$", "]", str(tree))
        places = [self.spelt(place) for place in indices_of(tree)]
        slots = latex.count("#")
        latex = re.sub(r"#(\d)", lambda slot: places[int(slot[1]) - 1], latex)
        return latex + (f"({', '.join(places[slots:])})" if places[slots:] else "")

    def _define_margins(self) -> None:
        """p_{i+} is the sum of its row, once the table's range is known."""
        for name, (table, axis) in self.names.margins.items():
            kept, summed = map(Symbol, "ij" if axis else "ji")
            subject = IndexedBase(name)[kept]
            if self.definitions.candidates(subject, None):
                continue
            array = self.all_arrays().get(table)
            if array and len(array.axes) == 2:
                entry = IndexedBase(table)[(kept, summed) if axis else (summed, kept)]
                value = nodes.reduction(Sum, entry, [Tuple(summed, *array.axes[axis])])
                text = re.sub(r"#\d", kept.name, self.names.spellings[name]) + " is a margin of its table"
                self.definitions.learn(
                    DocumentDefinition(subject, value, Used("definition", text, "", 0), (kept,))
                )

    def _declared_ends(self, index: Basic, body: Basic) -> Ends | None:
        arrays = self.all_arrays()
        for part in subtrees(body):
            if isinstance(part, Indexed) and index in part.indices and (array := arrays.get(part.base.name)):
                first, last = array.axes[part.indices.index(index)]
                return S(first), S(last)
            for atom in atoms_of(part) if isinstance(part, Probability) else ():
                variable, outcomes = atom.args[0], self.variables.outcomes(atom.args[0])
                if atom.args[1] == index and (variable in self.variables.ranges or outcomes == [0, 1]):
                    return self.variables.ranges.get(variable, (Integer(0), Integer(1)))
        return self.variables.ranges.get(index)


def _is_variable(argument: Basic) -> bool:
    """False for one that names a case, as in R(a_1) or EU(treat)."""
    if isinstance(argument, Indexed):
        return not all(index.is_Integer for index in argument.indices)
    word = name_of(argument).partition("_")[0]
    return len(word) == 1 or word in GREEK_NAMES
