"""What a manuscript has established by the point that has been reached."""

import re
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from sympy import Add, Basic, Expr, Indexed, IndexedBase, Integer, Rational, S, Sum, Symbol, Tuple, fraction

from nbsym.algebra.model import Array, indices_of, name_of
from nbsym.algebra.symbols import k
from nbsym.errors import InputError
from nbsym.manuscripts.meaning.definitions import Definitions, Expansion, Meaning
from nbsym.manuscripts.meaning.finite_table import atoms_of
from nbsym.manuscripts.meaning.ranged_table import Factor, factor_defined
from nbsym.manuscripts.meaning.variables import Variables
from nbsym.manuscripts.reading import constructs as made
from nbsym.manuscripts.reading.events import variable_in
from nbsym.manuscripts.reading.habits import Habits
from nbsym.manuscripts.reading.reader import Reader
from nbsym.manuscripts.verdicts import Used
from nbsym.manuscripts.vocabulary import Vocabulary, prevalence, sensitivity, specificity, total
from nbsym.notation import nodes
from nbsym.notation.latex import to_latex
from nbsym.notation.spelling import GREEK_NAMES
from nbsym.notation.tex.ranges import ranges
from nbsym.notation.tex.rows import content, has_any
from nbsym.notation.tex.tidying import ALL_RELATIONS
from nbsym.notation.tex.tokens import Token, Tokens, spelt, split

_RESULT, _STAGE = Symbol("T"), Symbol("D")
_STAGED_FACTORS = [Factor("rho", (_STAGE,), (_STAGE,)), Factor("tau", (_RESULT, _STAGE), (_RESULT,))]
_REMEMBERED = 12  # remarks
MOST_CARRIED = 4  # earlier lines from which one may follow


class Hint(str):
    """Words that may restrict a display but often do not. Unlike a qualifier, they give way to a wrong sign."""


class FaintHint(Hint):
    """Words that seldom restrict a display. They give way to any small edit that makes it an identity."""


def as_hints(caveats: Iterable[str]) -> tuple[str, ...]:
    """Qualifiers, as they bear on displays beyond their own."""
    return tuple(each if isinstance(each, Hint) else Hint(each) for each in caveats)


@dataclass(frozen=True)
class Premise:
    claim: Basic
    origin: Used
    is_standing: bool = False


@dataclass(frozen=True)
class Value:
    """A number in a worked example."""

    number: Expr
    origin: Used
    sentence: int  # how many sentences came before it
    is_result: bool = False


@dataclass(frozen=True)
class Scope:
    """What holds at one link, and what the words around it say of it."""

    origin: Used  # of the statement itself
    pinned: int | None = None
    hypotheses: tuple[Premise, ...] = ()
    earlier: tuple[Premise, ...] = ()  # lines from which it may follow
    caveats: tuple[str, ...] = ()  # qualifiers that were not understood
    words: str = ""  # of the introducing sentence, in lower case
    follows: bool = False  # whether it is announced as a consequence
    is_implied: bool = False  # whether an arrow leads to it
    is_condition: bool = False
    opens: bool = True  # whether it is the first link of its chain
    is_limited: bool = False  # whether a condition of its own restricts what it defines

    def assuming(self, premise: Premise) -> "Scope":
        claim = premise.claim
        if claim.is_Equality and claim.lhs == k and claim.rhs.is_Integer and 2 <= claim.rhs <= 200:
            return replace(self, pinned=int(claim.rhs))
        return replace(self, hypotheses=(*self.hypotheses, premise))

    def doubting(self, caveat: str) -> "Scope":
        return replace(self, caveats=(*self.caveats, caveat))


@dataclass
class Knowledge:
    habits: Habits
    vocabulary: Vocabulary
    definitions: Definitions = field(default_factory=Definitions)
    variables: Variables = field(default_factory=Variables)
    arrays: dict[str, Array] = field(default_factory=dict)  # those that are said to sum to 1
    ties: dict[Basic, Premise] = field(default_factory=dict)  # a known quantity in the author's own symbols
    values: dict[Basic, Value] = field(default_factory=dict)
    rounded: set[Rational] = field(default_factory=set)  # results that were printed rounded
    remarks: deque[Premise] = field(default_factory=lambda: deque(maxlen=_REMEMBERED))  # these only soften
    standing: list[Premise] = field(default_factory=list)
    seen: set[Basic] = field(default_factory=set)  # the symbols of the formulas so far
    titles: set[str] = field(default_factory=set)  # left sides that were defined without being read
    matrices: set[str] = field(default_factory=set)  # the symbols that the words call so
    given_in_passage: set[Basic] = field(default_factory=set)  # values since the last display
    sentence: int = 0
    last_figure: int = -1  # the last sentence whose words held a number that was not read

    def __post_init__(self) -> None:
        self.reader = Reader(self.habits, self.vocabulary)
        self.reader.declared_ends = self._declared_ends
        if self.vocabulary.is_staged:
            self.variables.ranges |= dict.fromkeys((_RESULT, _STAGE), (S.Zero, k - 1))

    def expansion(self, pinned: int | None, supposed: dict[Basic, Basic] | None = None) -> Expansion:
        self._define_margins()
        return Expansion(self.definitions, self.vocabulary, pinned, supposed or {})

    def is_fresh(self, tree: Basic, pinned: int | None) -> bool:
        """Whether it is one symbol, or the square of one, that has no meaning yet."""
        core = tree.base if tree.is_Pow and tree.exp == 2 else tree
        if not made.is_lone(core) or core in self.vocabulary or name_of(core) in ("binomial", "factorial"):
            return False
        self._define_margins()
        is_declared = name_of(core) in self.arrays
        return not is_declared and not any(self.definitions.of(each, pinned) for each in (tree, core))

    def is_size(self, symbol: Symbol) -> bool:
        return any(last[0] == symbol.name for ends in self.habits.ranges.values() for _, last in ends)

    def define(self, subject: Basic, value: Basic | None, scope: Scope, *, is_firm: bool = True) -> None:
        places = indices_of(subject) if made.is_lone(subject) else ()
        # In n(P) = n(TP) + n(FP), P is one case among others and does not stand for any.
        is_repeated = value is not None and any(part.func == subject.func for part in made.parts_of(value))
        # Nor does x in f(x) = x_1 + x_2, as nothing could be put in its place.
        entries = () if value is None else made.parts_of(value)
        vectors = {name_of(part).rstrip("_") for part in entries if isinstance(part, Indexed)}
        parameters = tuple(
            place
            for place in places
            if made.is_lone(place)
            and place not in self.vocabulary
            and not (isinstance(place, Symbol) and place.name.rstrip("_") in vectors)
            and not (isinstance(place, Symbol) and self.is_size(place))
            and (
                value is None
                or value.has(place)
                or str(place) in ("i", "j")
                or (not isinstance(subject, Indexed) and _is_variable(place) and not is_repeated)
            )
        )
        origin = scope.origin._replace(kind="definition")
        is_ranged = any(premise.claim.has(*parameters) for premise in scope.hypotheses if parameters)
        meaning = Meaning(subject, value, origin, parameters, scope.pinned, is_firm)
        self.definitions.learn(meaning, spares_entries=is_ranged)
        self.values.pop(subject, None)
        if value is not None and (factor := factor_defined(subject, value)):
            for variable, index in zip(factor.axes, places, strict=True):
                if variable not in self.variables.ranges and (ends := self.reader.usual_ends(index)):
                    self.variables.ranges[variable] = ends

    def factors(self) -> list[Factor]:
        """The arrays that the author has defined as probabilities."""
        found = (
            factor_defined(each.subject, each.value) for each in self.definitions if each.value is not None
        )
        return [*(_STAGED_FACTORS if self.vocabulary.is_staged else ()), *filter(None, found)]

    def all_arrays(self) -> dict[str, Array]:
        ranges = self.variables.ranges
        named = (factor for factor in self.factors() if all(axis in ranges for axis in factor.axes))
        return self.arrays | {factor.name: factor.array(ranges) for factor in named}

    def declare_shares(self, left: Basic, right: Basic, pinned: int | None) -> bool:
        r"""Take \sum_j \pi_j = 1, of an array that has no meaning yet, as saying what it is."""
        if not isinstance(left, Sum) or right != 1 or not isinstance(entry := left.function, Indexed):
            return False
        ends = {index: (low, high) for index, low, high in left.limits}
        is_plain = len(set(entry.indices)) == len(entry.indices) and all(at.is_Symbol for at in entry.indices)
        if not self.is_fresh(entry, pinned) or not is_plain or not set(ends) <= set(entry.indices):
            return False
        if any(end.has(*entry.indices) for pair in ends.values() for end in pair):
            return False
        axes = tuple(
            ends.get(at) or self.reader.usual_ends(at) or next(iter(ends.values())) for at in entry.indices
        )
        name = entry.base.name
        self.arrays[name] = Array(name, axes, sums_over=tuple(map(entry.indices.index, ends)))
        return True

    def declare_range(self, names: Tokens, listed: Tokens) -> bool:
        r"""As in D, T \in \{1, \dots, K\}."""
        try:
            variables = [variable_in(name, self.reader.value) for name in split(names, [","])[0]]
            index = [Token("i", 0), Token(r"\in", 0)]
            listed = [token for token in listed if token.text not in (" ", ".")]
            if spelt(listed).replace("+", "") in (r"\{-1,1\}", r"\{1,-1\}"):
                self.variables.seen |= {variable: {-1, 1} for variable in variables}
                return True
            (((_, first, last),),) = ranges([*index, *listed], None, set(), self.reader.value)
        except InputError:
            return False
        self.variables.ranges |= dict.fromkeys(variables, (first, last))
        return True

    def declare_ranges(self, tokens: Tokens) -> bool:
        r"""Whether a whole formula gives a range: D \in \{0, 1\}, or d = 0, \dots, k-1."""
        sides, marks = split(tokens, ALL_RELATIONS)
        if len(marks) != 1 or not (
            marks[0].text == r"\in" or (marks[0].text == "=" and has_any(sides[1], (",",)))
        ):
            return False
        if (
            self.vocabulary.is_staged or marks[0].text == "="
        ):  # such a range is only that of the formula beside it
            return marks[0].text == r"\in" or len(content(sides[0])) <= 3
        return self.declare_range(*sides) or r"\{" not in content(sides[1])

    def declare_partition(self, tokens: Tokens) -> None:
        r"""As in "a partition $A_1, \dots, A_n$"."""
        with suppress(InputError):
            listed = split([token for token in tokens if token.text not in (r"\{", r"\}")], [",", r"\cup"])[0]
            first, last = (self.reader.value(listed[end]) for end in (0, -1))
            if isinstance(first, Indexed) and isinstance(last, Indexed) and first.base == last.base:
                self.variables.partitions.add(first.base.name)
                if first != last:
                    self.variables.ranges[Symbol(f"{first.base.name} index")] = (
                        first.indices[0],
                        last.indices[0],
                    )

    def tie(self, premise: Premise) -> None:
        """Se = a/(a + c) and Sp = d/(b + d) name all four cells, and so settle the other quantities too."""
        self.ties[premise.claim.lhs] = premise
        if premise.claim.lhs in (sensitivity, specificity) and {sensitivity, specificity} <= set(self.ties):
            shares = [
                fraction(nodes.evaluated(self.ties[each].claim.rhs)) for each in (sensitivity, specificity)
            ]
            (_, diseased), (_, healthy) = shares
            is_table = all(made.is_lone(part) for above, below in shares for part in (above, below - above))
            if is_table and len({*Add.make_args(diseased + healthy)}) == 4 and not self.vocabulary.is_staged:
                for subject, value in (
                    (prevalence, diseased / (diseased + healthy)),
                    (total, diseased + healthy),
                ):
                    self.ties[subject] = replace(premise, claim=made.equation(subject, value))

    def give(self, subject: Basic, value: Value) -> None:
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
        if tree in self.reader.sources or not made.is_lone(tree):
            return self.reader.sources.get(tree, str(tree))
        latex = self.reader.names.spellings.get(name_of(tree))
        if latex is None:
            return to_latex(tree) if tree in self.vocabulary else re.sub(r"\]\(0\)$", "]", str(tree))
        places = [self.spelt(place) for place in indices_of(tree)]
        slots = latex.count("#")
        latex = re.sub(r"#(\d)", lambda slot: places[int(slot[1]) - 1], latex)
        return latex + (f"({', '.join(places[slots:])})" if places[slots:] else "")

    def _define_margins(self) -> None:
        """p_{i+} is the sum of its row, once the table's range is known."""
        for name, (table, axis) in self.reader.names.margins.items():
            kept, summed = map(Symbol, "ij" if axis else "ji")
            subject = IndexedBase(name)[kept]
            if self.definitions.candidates(subject, None):
                continue
            array = self.all_arrays().get(table)
            if array and len(array.axes) == 2:
                entry = IndexedBase(table)[(kept, summed) if axis else (summed, kept)]
                value = nodes.reduction(Sum, entry, [Tuple(summed, *array.axes[axis])])
                text = (
                    re.sub(r"#\d", kept.name, self.reader.names.spellings[name]) + " is a margin of its table"
                )
                self.definitions.learn(Meaning(subject, value, Used("definition", text, "", 0), (kept,)))

    def _declared_ends(self, index: Basic, body: Basic) -> tuple[Expr, Expr] | None:
        arrays = self.all_arrays()
        for part in made.parts_of(body):
            if isinstance(part, Indexed) and index in part.indices and (array := arrays.get(part.base.name)):
                first, last = array.axes[part.indices.index(index)]
                return S(first), S(last)
            for atom in atoms_of(part) if isinstance(part, made.Probability) else ():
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
