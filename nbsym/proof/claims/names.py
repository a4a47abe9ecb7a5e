"""A model's sizes, arrays and indices, as the prover sees them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from math import prod

import sympy
from sympy import Basic, Indexed, Symbol

from nbsym.algebra.model import Array, Model
from nbsym.algebra.symbols import MaxOver
from nbsym.algebra.trees import symbol_names
from nbsym.errors import InputError
from nbsym.proof.claims.affine import Affine, K, index, whole
from nbsym.proof.claims.arrays import ArrayLayout
from nbsym.proof.claims.tree import Node
from nbsym.proof.limits import Unsupported

IndexValues = Mapping[str, Affine]  # the sizes and the indices


@dataclass(frozen=True)
class ModelNames:
    """What a model's names mean to the prover. Its k is the first of `sizes`; any others are free indices."""

    model: Model
    sizes: tuple[str, ...]

    @staticmethod
    def for_claims(model: Model, claims: Iterable[Basic]) -> "ModelNames":
        bare = replace(model, definitions=(), assumptions=(), spellings=())
        sizes = tuple(size.name for size in model.sizes)
        if len(sizes) > 1:
            mentioned = set().union(*(_mentioned(claim, model) for claim in claims))
            sizes = tuple(filter(mentioned.__contains__, sizes))
        return _names(bare, sizes)

    @cached_property
    def scope(self) -> IndexValues:
        scope = {name: index(name) if n else K for n, name in enumerate(self.sizes)}
        defaults = self.model.size_defaults
        return scope | {size.name: scope[same.name] for size, same in defaults if same.name in scope}

    @cached_property
    def layouts(self) -> Mapping[str, ArrayLayout]:
        """Those of the arrays whose sizes are in use."""
        return {
            array.name: ArrayLayout(array, self._ranges(array))
            for array in self.model.arrays
            if all(
                size.name in self.scope
                for axis in array.axes
                for end in axis
                for size in sympy.S(end).free_symbols
            )
        }

    @cached_property
    def owners(self) -> Mapping[str, ArrayLayout]:
        """The array behind each variable."""
        return {variable: layout for layout in self.layouts.values() for variable in layout.variables}

    def _ranges(self, array: Array) -> tuple[tuple[Affine, Affine], ...]:
        return tuple(
            (read_position(first, self.scope), read_position(last, self.scope)) for first, last in array.axes
        )

    @cached_property
    def quantities(self) -> dict[str, Node]:
        """The built-in names that have been translated so far."""
        return {}

    def first_index(self, array: str, axis: int) -> int:
        layout = self.layouts.get(array)
        if layout is None or axis >= len(layout.ranges) or array in self.model.built_in:
            return 0
        first = layout.ranges[axis][0]
        return 0 if first.slopes else first.constant

    def free_indices(self, expr: Basic, in_position: bool = False) -> dict[str, int]:
        """The symbols that stand in an index or a limit and that no sum binds, each with its first value."""
        firsts: dict[str, set[int]] = {}
        for name, first in self._index_uses(expr, frozenset(self.scope), in_position):
            firsts.setdefault(name, set()).update(() if first is None else [first])
        return {name: max(found, default=0) for name, found in firsts.items()}

    def _index_uses(
        self, expr: Basic, bound: frozenset[str], in_position: bool
    ) -> Iterator[tuple[str, int | None]]:
        if isinstance(expr, Symbol):
            yield from [(expr.name, None)] if in_position and expr.name not in bound else []
        elif isinstance(expr, sympy.Sum | MaxOver):
            for name, *ends in reversed(expr.limits):
                yield from (use for end in ends for use in self._index_uses(end, bound, True))
                bound |= {name.name}
            yield from self._index_uses(expr.function, bound, in_position)
        elif isinstance(expr, Indexed):
            for axis, at in enumerate(expr.indices):
                first = self.first_index(expr.base.name, axis) if at.is_Symbol else None
                yield from ((name, first) for name, _ in self._index_uses(at, bound, True))
        else:
            in_position |= isinstance(expr, sympy.KroneckerDelta)
            yield from (use for part in expr.args for use in self._index_uses(part, bound, in_position))


_names = lru_cache(maxsize=64)(ModelNames)


def _mentioned(expr: Basic, model: Model) -> set[str]:
    """The symbols in `expr`, in its built-in names and in the ranges of its arrays."""
    names = symbol_names(expr)
    inner = [model.built_in[name][1] for name in names & set(model.built_in)]
    inner += [end for array in model.arrays if array.name in names for axis in array.axes for end in axis]
    inner += [same for size, same in model.size_defaults if size.name in names]
    return names.union(*(_mentioned(part, model) for part in inner))


def read_position(expr: Basic, scope: IndexValues) -> Affine:
    position = as_affine(expr, scope)
    if position is not None:
        return position
    if expr.is_number:
        raise InputError(f"An index or limit must be a whole number, but one is {expr}.")
    raise Unsupported(
        f"the index or limit {expr} is not a whole-number combination of sizes and other indices"
    )


def as_affine(expr: Basic, scope: IndexValues) -> Affine | None:
    if expr.is_Integer:
        return whole(int(expr))
    if isinstance(expr, Symbol):
        return scope.get(expr.name)
    if not (expr.is_Add or expr.is_Mul):
        return None
    parts = []
    for argument in expr.args:
        if (part := as_affine(argument, scope)) is None:
            return None
        parts.append(part)
    if expr.is_Add:
        return sum(parts, whole(0))
    *numbers, last = sorted(parts, key=lambda part: bool(part.slopes))
    return None if any(part.slopes for part in numbers) else last * prod(part.constant for part in numbers)
