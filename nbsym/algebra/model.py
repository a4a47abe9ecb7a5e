"""What a claim or a formula is about: sizes, arrays, definitions and assumptions, as one value."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, get_args

from sympy import Basic, Expr, Indexed, S, Symbol
from sympy.core.function import AppliedUndef

from nbsym.algebra.catalogue import CATALOGUE, prior_odds, stage_weight
from nbsym.algebra.symbols import W, harm, i, k, n_results, q, r, rho, tau, u
from nbsym.algebra.trees import symbol_names
from nbsym.algebra.unevaluated import HoldsFormulas
from nbsym.errors import InputError, require_choice

Values = Literal["real", "positive", "nonnegative", "probability"]
Axis = tuple[Expr | int, Expr | int]  # its first index and its last
Definition = tuple[Basic, Expr]  # a symbol, an entry or a call, and what it stands for
Key = tuple[str, int]  # a name and its number of indices
NAMED = (Symbol, Indexed, AppliedUndef)  # what a definition can be of


@dataclass(frozen=True)
class Array:
    """An array or, with no axes, a single number. A probability lies strictly between 0 and 1."""

    name: str
    axes: tuple[Axis, ...] = ()
    values: Values = "real"
    sums_over: tuple[int, ...] = ()  # added over these axes together, the entries give 1
    stage_axis: int | None = None  # which axis counts the true stages, if that is known
    holds_counts: bool = False  # of subjects, by result and stage

    @property
    def is_joint(self) -> bool:
        """Whether its entries divide everyone up by two indices at once."""
        return self.holds_counts or len(self.sums_over) == 2

    @property
    def is_distribution(self) -> bool:
        return self.holds_counts or bool(self.sums_over)

    def __post_init__(self) -> None:
        require_choice("values", self.values, get_args(Values))
        object.__setattr__(self, "axes", tuple((S(first), S(last)) for first, last in self.axes))
        object.__setattr__(self, "sums_over", tuple(sorted(set(self.sums_over))))
        if not set(self.sums_over) <= set(range(len(self.axes))):
            raise InputError(
                f"{self.name} has {len(self.axes)} axes, so it cannot sum over {self.sums_over}."
            )
        if any((S(last) - first).is_negative for first, last in self.axes):
            raise InputError(f"An index of {self.name} ends before it starts.")
        if self.sums_over:
            object.__setattr__(self, "values", "probability")


@dataclass(frozen=True, repr=False)
class Model(HoldsFormulas):
    """Any symbol or array that it does not declare stands for any real numbers.

    >>> K = Symbol("K")
    >>> table = Model(sizes=(K,), arrays=(Array("p", ((1, K), (1, K)), sums_over=(0, 1)),))
    >>> table.array("p").values
    'probability'
    """

    sizes: tuple[Symbol, ...] = ()  # whole numbers from 2 up
    arrays: tuple[Array, ...] = ()
    functions: tuple[str, ...] = ()  # of which nothing is known
    definitions: tuple[Definition, ...] = ()  # the user's, as written; each may use those before it
    assumptions: tuple[Basic, ...] = ()
    spellings: tuple[tuple[str, str], ...] = ()  # a name and its LaTeX
    catalogue: tuple[Definition, ...] = ()  # built-in names, which keep their meaning inside one another
    size_defaults: tuple[tuple[Symbol, Symbol], ...] = ()  # equal, unless a concrete table says otherwise

    @property
    def size(self) -> Symbol | None:
        """The size that `k=` pins."""
        return self.sizes[0] if self.sizes else None

    @cached_property
    def size_names(self) -> frozenset[str]:
        return frozenset(size.name for size in (*self.sizes, *dict(self.size_defaults)))

    @cached_property
    def built_in(self) -> Mapping[str, Definition]:
        return {name_of(left): (left, right) for left, right in self.catalogue}

    @cached_property
    def ranks(self) -> Mapping[str, int]:
        """The number of indices of each size, array and built-in name."""
        ranks = dict.fromkeys(self.size_names, 0)
        ranks |= {name: len(indices_of(left)) for name, (left, _) in self.built_in.items()}
        return ranks | {array.name: len(array.axes) for array in self.arrays}

    @cached_property
    def defined(self) -> frozenset[str]:
        """The numbers, arrays and functions that the user has defined."""
        return frozenset(name_of(left) for left, _ in self.definitions)

    @cached_property
    def own_quantities(self) -> tuple[str, ...]:
        """The single numbers among those, in order."""
        return tuple(dict.fromkeys(left.name for left, _ in self.definitions if isinstance(left, Symbol)))

    @cached_property
    def own_names(self) -> frozenset[str]:
        """All the names to which the user has given a meaning, by a definition or otherwise."""
        arrays = {array.name for array in self.arrays if array not in K_STAGE.arrays} - self.built_in.keys()
        return self.defined.union(arrays, self.functions, (size.name for size in self.sizes)) - {k.name}

    @cached_property
    def distributions(self) -> frozenset[str]:
        return frozenset(array.name for array in self.arrays if array.is_distribution)

    def is_built_in(self, key: Key) -> bool:
        return key[0] in self.built_in and self.ranks[key[0]] == key[1]

    def is_primitive(self, key: Key) -> bool:
        """Whether it is one of the arrays or numbers that the built-in names are made of."""
        return key[0] not in self.built_in and self.ranks.get(key[0]) == key[1]

    def array(self, name: str) -> Array | None:
        return next((array for array in self.arrays if array.name == name), None)

    def spelling(self, name: str) -> str | None:
        return dict(self.spellings).get(name)

    def extended(
        self,
        *,
        sizes: Iterable[Symbol] = (),
        arrays: Iterable[Array] = (),
        functions: Iterable[str] = (),
        definitions: Iterable[Definition] = (),
        assumptions: Iterable[Basic] = (),
        spellings: Iterable[tuple[str, str]] = (),
    ) -> "Model":
        """This model and more. An array or a spelling replaces one of the same name."""
        return replace(
            self,
            sizes=tuple(dict.fromkeys((*self.sizes, *sizes))),
            arrays=tuple({array.name: array for array in (*self.arrays, *arrays)}.values()),
            functions=tuple(dict.fromkeys((*self.functions, *functions))),
            definitions=(*self.definitions, *((left, right) for left, right in definitions)),
            assumptions=(*self.assumptions, *assumptions),
            spellings=tuple(dict((*self.spellings, *spellings)).items()),
        )

    def without(self, *names: str) -> "Model":
        """Free these arrays and built-in names for other uses. The built-in names that need them go too."""
        gone = set(names)
        while more := {
            name
            for name, (_, right) in self.built_in.items()
            if name not in gone and gone & symbol_names(right)
        }:
            gone |= more
        return replace(
            self,
            arrays=tuple(array for array in self.arrays if array.name not in gone),
            catalogue=tuple(entry for name, entry in self.built_in.items() if name not in gone),
        )

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.sizes, self.arrays, self.definitions, self.assumptions))

    def __repr__(self) -> str:
        names = [*map(str, self.sizes), *(array.name for array in self.arrays)]
        return f"Model({', '.join([*names, *(name_of(left) for left, _ in self.definitions)])})"


def name_of(named: Basic) -> str:
    """The name of a symbol, of an entry's array or of a call's function."""
    return str(named.base.name if isinstance(named, Indexed) else named.name)


def indices_of(named: Basic) -> tuple[Expr, ...]:
    """An entry's indices, or a call's arguments."""
    return tuple(named.indices if isinstance(named, Indexed) else named.args)


def key_of(named: Basic) -> Key:
    return name_of(named), len(indices_of(named))


EMPTY = Model()

_STAGES, _RESULTS = (0, k - 1), (0, n_results - 1)
K_STAGE = Model(
    sizes=(k,),
    arrays=(
        Array(tau.name, (_RESULTS, _STAGES), sums_over=(0,)),
        Array(rho.name, (_STAGES,), sums_over=(0,)),
        Array(q.name, (_RESULTS,), sums_over=(0,)),
        Array(u.name, (_RESULTS, _STAGES)),
        Array(W.name, ((1, k - 1),), "positive"),  # only a diseased stage has a weight
        Array(r.name, values="positive"),
        Array(harm.name, values="nonnegative"),
    ),
    catalogue=(
        *((entry.symbol, entry.definition) for entry in CATALOGUE.values()),
        (W[i], stage_weight(i)),
        (Symbol("O"), prior_odds),
    ),
    size_defaults=((n_results, k),),
)
