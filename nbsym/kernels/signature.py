"""The inputs that a kernel takes: their names, their shapes, and the size that those show."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sympy import Expr, Symbol

from nbsym.algebra.catalogue import CATALOGUE
from nbsym.algebra.forms import prerequisites, without_weights
from nbsym.algebra.model import K_STAGE
from nbsym.algebra.symbols import checked_size, k, n_results
from nbsym.errors import InputError, suggestion
from nbsym.kernels.checks import Constraints
from nbsym.kernels.indices import entries_read
from nbsym.kernels.labels import plain_inputs
from nbsym.notation.code import inputs_of

Arrays = dict[str, NDArray[Any]]


class Signature:
    """Formulas in an author's own arrays are first put into the k-stage model, whose declarations this reads."""

    def __init__(
        self,
        formulas: Iterable[Expr],
        definitions: Mapping[Symbol, Expr],
        stages: int | None,
        results: int | None,
    ) -> None:
        self._formulas = list(formulas)
        every = [without_weights(expr) for expr in (*self._formulas, *definitions.values())]
        defined = {symbol.name for symbol in definitions}
        self.needed = {name: rank for name, rank in inputs_of(*every).items() if name not in defined}
        declared = [array for array in K_STAGE.arrays if array.name not in K_STAGE.built_in]
        self.axes = {array.name: tuple(last + 1 for _, last in array.axes) for array in K_STAGE.arrays}
        self._first = {array.name: [first for first, _ in array.axes] for array in K_STAGE.arrays}
        self.ranks = {array.name: len(array.axes) for array in declared} | self.needed
        self.constraints = Constraints(
            frozenset(array.name for array in declared if array.values in ("positive", "probability")),
            {array.name: array.sums_over for array in declared if array.sums_over},
        )
        self.arguments = [k.name, n_results.name, *self.needed]
        self._square_only = [name for name in map(str, prerequisites(*every)) if CATALOGUE[name].square_only]
        self._fixed = {} if stages is None else {k: stages, n_results: results or stages}
        self._lengths: dict[tuple[int, int], dict[str, Any]] = {}
        if stages is not None:
            self.own_lengths(stages, results or stages)

    def arrays(self, inputs: Mapping[str, Any], convert: Callable[[Any], NDArray[Any]]) -> Arrays:
        if unknown := inputs.keys() - self.ranks:
            name = min(unknown)
            raise InputError(
                f"This kernel has no input {name!r}; it needs {', '.join(self.needed)}.{suggestion(name, self.ranks)}"
            )
        given = {"harm": 0} | {name: value for name, value in inputs.items() if value is not None}
        if absent := [name for name in self.needed if name not in given]:
            raise InputError(f"This kernel also needs {', '.join(absent)}; pass each by name.")
        axes = {name: self.axes.get(name, [k] * self.ranks[name]) for name in given}
        arrays = {}
        for name, value in plain_inputs(given, axes).items():
            try:
                arrays[name] = convert(value)
            except (TypeError, ValueError, ZeroDivisionError, OverflowError) as error:
                raise InputError(f"{name} must be a rectangular array of numbers: {error}") from None
        return arrays

    def sizes(self, arrays: Arrays) -> tuple[int, int]:
        """The numbers of stages and results."""
        sizes = dict(self._fixed)
        for name, array in arrays.items():
            if array.ndim < self.ranks[name]:
                raise InputError(
                    f"{name} needs at least {self.ranks[name]} axes; its shape is {array.shape}."
                )
            axes = self.axes.get(name, ())
            ending = array.shape[array.ndim - len(axes) :]
            expected = tuple(
                sizes.setdefault(axis, length) for axis, length in zip(axes, ending, strict=True)
            )
            if ending != expected:
                raise InputError(f"The shape of {name} must end in {expected}; it is {array.shape}.")
        stages = sizes.get(k, sizes.get(n_results))
        if stages is None:
            raise InputError("The inputs do not show the number of stages. Build the kernel with k=.")
        results = sizes.get(n_results, stages)
        for name, lengths in self.own_lengths(stages, results).items():
            if np.any(np.less(arrays[name].shape[-len(lengths) :], lengths)):
                raise InputError(
                    f"{name} is too short for the formula, which needs a shape of at least {lengths}; "
                    f"it is {arrays[name].shape}."
                )
        return stages, results

    def batch(self, arrays: Arrays) -> tuple[int, ...]:
        batches = {name: array.shape[: array.ndim - self.ranks[name]] for name, array in arrays.items()}
        try:
            return np.broadcast_shapes(*batches.values())
        except ValueError:
            shown = ", ".join(f"{name} {batch}" for name, batch in batches.items() if batch)
            raise InputError(f"The leading axes do not broadcast: {shown}.") from None

    def shapes(self, stages: int, results: int) -> dict[str, tuple[int, ...]]:
        """The least shape of each input that is needed, for one table."""
        lengths, own = {k: stages, n_results: results}, self.own_lengths(stages, results)
        return {
            name: tuple(map(lengths.__getitem__, self.axes[name]))
            if name in self.axes
            else own.get(name, (1,) * rank)
            for name, rank in self.needed.items()
        }

    def own_lengths(self, stages: int, results: int) -> dict[str, tuple[int, ...]]:
        """How long the user's own arrays must be. Refuses a size at which a formula is not defined."""
        if (stages, results) in self._lengths:
            return self._lengths[stages, results]
        sizes = {k: checked_size(stages), n_results: checked_size(results, "m")}
        if stages != results and self._square_only:
            raise InputError(
                f"{self._square_only[0]} needs one result for each stage, but there are {results} results and "
                f"{stages} stages."
            )
        lengths: dict[str, tuple[int, ...]] = {}
        for entry, least, greatest in (
            found for expr in self._formulas for found in entries_read(expr, sizes)
        ):
            name = entry.base.name
            if min(least) < (first := min(self._first.get(name, [0]))):
                raise InputError(f"{entry} does not exist at k = {stages}: its indices start at {first}.")
            for at, axis in zip(greatest, self.axes.get(name, ()), strict=False):
                if at >= sizes[axis]:
                    raise InputError(
                        f"{entry} does not exist at k = {stages}: that index runs from 0 to {sizes[axis] - 1}."
                    )
            if name not in self.axes:
                reach = np.maximum(lengths.get(name, 0), np.add(greatest, 1))
                lengths[name] = tuple(reach.tolist())
        return self._lengths.setdefault((stages, results), lengths)
