"""What the symbols of a manuscript mean at the point that has been reached."""

import re

from sympy import Basic, Indexed, IndexedBase, Symbol

from nbsym.algebra.catalogue import expected_loss, expected_utility, net_benefit
from nbsym.algebra.forms import resolve
from nbsym.algebra.symbols import W, harm, r, u
from nbsym.errors import InputError
from nbsym.notation import nodes
from nbsym.notation.definitions import Definitions
from nbsym.notation.tex.formula import without_abbreviations
from nbsym.notation.tex.grammar import parse
from nbsym.notation.tex.names import Vocabulary
from nbsym.notation.tex.tokens import Tokens
from nbsym.proof.prover import is_identity

_FORGOTTEN = "____"
_MARKED = re.compile(r"(?<=[A-Za-z0-9])(_+)(?![\w{\\])(\[?)")


class AuthorsSymbols:
    def __init__(self) -> None:
        self.assumed: dict[Basic, Basic] = {}  # what := has said of k or of single probabilities
        self._vocabulary = Vocabulary(in_manuscript=True)
        self._definitions = Definitions(is_identity=is_identity)
        self._ranged: set[Basic] = set()  # arrays defined for a range of their indices
        self._single_entries: dict[Indexed, int | None] = {}  # with the k that was pinned at each definition

    def read(self, tokens: Tokens) -> Basic:
        self._vocabulary.bound = set()
        return parse(tokens, self._vocabulary)

    def meaning(self, tree: Basic) -> Basic:
        """`tree` with definitions and built-in abbreviations written out."""
        tree = without_abbreviations(self._definitions.expand(tree), self._vocabulary)
        return self._definitions.expand(tree) if r.name in self._definitions else tree  # r_U means that r

    def is_circular(self, subject: Basic, value: Basic) -> bool:
        return _mentions(value, subject) or _mentions(self._definitions.expand(value), subject)

    def define(self, subject: Basic, value: Basic, pinned: int | None, *, ranged: bool = False) -> bool:
        """False if `subject` is defined piece by piece, which cannot be learnt."""
        if ranged:
            if subject.base in self._ranged:
                return False
            self._ranged.add(subject.base)
        try:
            self._learn(subject, value)
        except InputError:
            if is_own(subject):
                self.forget(subject)
                raise
            self.assumed[subject] = nodes.compare([subject, self.meaning(value)], ["=="])
            return True
        if _is_single_entry(subject):
            self._single_entries[subject] = pinned
        elif isinstance(subject, Indexed) and not ranged:
            # O_1 is an exception to O_i, but the W_1 of a three-stage section is not one to a later W_i.
            for entry, then in self._single_entries.items():
                if entry.base == subject.base and (entry.base == W or then != pinned):
                    general = Definitions()
                    general.learn(subject, value)
                    self._learn(entry, general.expand(entry))
        return True

    def forget(self, subject: Basic) -> None:
        """Make a symbol undefined, so that neither an earlier meaning nor a built-in one is used for it."""
        if not is_own(subject):
            return
        if isinstance(subject, Indexed):
            letters = tuple(Symbol(f"i{axis}") for axis in range(subject.rank))
            indices = subject.indices if _is_single_entry(subject) else letters
            unknown = IndexedBase(subject.base.name.rstrip("_") + _FORGOTTEN)
            self._learn(subject.base[indices], unknown[indices])
        else:
            self._learn(subject, Symbol(subject.name.rstrip("_") + _FORGOTTEN))

    def _learn(self, subject: Basic, value: Basic) -> None:
        self._definitions.learn(subject, value)
        self._vocabulary.defined.add(name_of(subject))


def unmarked(text: str) -> str:
    """`text` without the underscores that keep an author's symbols apart from the model's."""
    return _MARKED.sub(lambda mark: mark[2] or ("[...]" if len(mark[1]) < 3 else ""), text)


def name_of(lone: Basic) -> str:
    return lone.base.name if isinstance(lone, Indexed) else lone.name


def is_own(tree: Basic) -> bool:
    """Whether `tree` is one symbol that a manuscript defines with a plain equals sign."""
    if isinstance(tree, Indexed):
        return tree.base == W or tree.base.name not in nodes.RANKS
    return isinstance(tree, Symbol) and tree.name not in nodes.SCALARS


def borrowed_name(claim: Basic) -> Basic | None:
    """NB, EU or EL in a claim with no other trace of a utility matrix, where it is likelier the author's own."""
    parts = nodes.unbound(claim)
    borrowed = parts & {net_benefit, expected_utility, expected_loss}
    is_alone = len(borrowed) == 1 and not any(resolve(part).has(u, harm) for part in parts - borrowed)
    return borrowed.pop() if is_alone else None


def _is_single_entry(tree: Basic) -> bool:
    return isinstance(tree, Indexed) and all(index.is_Integer for index in tree.indices)


def _mentions(value: Basic, subject: Basic) -> bool:
    """Whether `value` holds `subject`, or an entry of the same array that might be it."""
    if not isinstance(subject, Indexed):
        return subject in nodes.unbound(value)
    return any(
        other.base == subject.base
        and (other == subject or not (_is_single_entry(other) and _is_single_entry(subject)))
        for other in value.atoms(Indexed)
    )
