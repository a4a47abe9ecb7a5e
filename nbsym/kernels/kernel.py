"""A set of formulas as one numeric function with named inputs and outputs."""

import inspect
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import mpmath
import numpy as np
from numpy.typing import NDArray
from sympy import Expr, Symbol

from nbsym.algebra.catalogue import CATALOGUE
from nbsym.algebra.forms import prerequisites, without_weights
from nbsym.algebra.sums import at_size
from nbsym.algebra.symbols import AXES, checked_size, k, n_results
from nbsym.errors import InputError, suggestion
from nbsym.kernels.arithmetic import FLOATS, FRACTIONS, MPMATH, Arithmetic, arithmetic_of
from nbsym.kernels.blocks import Block, blocks, for_each_block
from nbsym.kernels.checks import require_inside_model
from nbsym.kernels.program import assignments, compile_program
from nbsym.notation.code import inputs_of

BLOCK_NUMBERS = 400_000  # input numbers in one block
SMALLEST_BLOCK = 1 << 10  # tables; below this the interpreter's overhead outweighs the cache
_MODEL_AXES = {array.name: axes for array, axes in AXES.items() if array.name != "W"}
_MODEL_RANKS = {name: len(axes) for name, axes in _MODEL_AXES.items()} | {"r": 0, "harm": 0}

Arrays = dict[str, NDArray[Any]]


class Kernel:
    """Call it with tau (..., m, k), rho (..., k), r (...), u, q, harm and any symbols of your own.

    The leading axes broadcast, and each output has their shape. Floats give floats, fractions give
    exact fractions, and mpmath numbers give mpmath numbers at the working precision.
    """

    def __init__(
        self,
        formulas: Mapping[str, Expr],
        stages: int | None = None,
        results: int | None = None,
        *,
        definitions: Mapping[Symbol, Expr] | None = None,
        threads: int | None = None,
    ) -> None:
        self.formulas = dict(formulas)
        self.threads = threads
        own = dict(definitions or {})
        outputs = [without_weights(expr) for expr in formulas.values()]
        self._definitions = prerequisites(*outputs, *own.values()) | own
        defined = {symbol.name for symbol in own}
        self.inputs = {
            name: rank for name, rank in inputs_of(*outputs, *own.values()).items() if name not in defined
        }
        self._program = assignments(outputs, self._definitions)
        self._compiled: dict[Arithmetic, Callable[..., list[Any]]] = {}
        self._function(FLOATS)
        self._sizes = {} if stages is None else {k: stages, n_results: results or stages}
        if stages is not None:
            self._require_defined_at(stages, results or stages)

    def __call__(self, **inputs: Any) -> dict[str, Any]:
        arrays = self._arrays(inputs, np.asarray)
        return self._run(arrays, arithmetic_of(arrays.values()))

    def exact(self, **inputs: Any) -> dict[str, Any]:
        """Evaluate on fractions. A float or string counts as the decimal that it shows."""
        return self._run(inputs, FRACTIONS)

    def precise(self, digits: int = 50, /, **inputs: Any) -> dict[str, Any]:
        """Evaluate with mpmath, at the given number of significant digits."""
        with mpmath.workdps(digits):
            return self._run(inputs, MPMATH)

    def unchecked(self, **inputs: Any) -> dict[str, Any]:
        """Evaluate on floats, without checking that probabilities are probabilities."""
        return self._run(inputs, FLOATS, checked=False)

    @property
    def source(self) -> str:
        """The generated Python."""
        return inspect.getsource(self._function(FLOATS))

    def __repr__(self) -> str:
        return f"Kernel({', '.join(self.inputs)} -> {', '.join(self.formulas)})"

    def __reduce__(self) -> tuple[Any, ...]:
        """Compiled functions do not pickle; they are compiled again on first use."""
        return object.__new__, (type(self),), vars(self) | {"_compiled": {}}

    def _function(self, arithmetic: Arithmetic) -> Callable[..., list[Any]]:
        if arithmetic not in self._compiled:
            arguments = [k.name, n_results.name, *self.inputs]
            self._compiled[arithmetic] = compile_program(arguments, self._program, arithmetic.namespace)
        return self._compiled[arithmetic]

    def _require_defined_at(self, stages: int, results: int) -> None:
        checked_size(stages)
        checked_size(results, "m")
        if stages != results:
            for name in (symbol.name for symbol in self._definitions):
                if name in CATALOGUE and CATALOGUE[name].square_only:
                    raise InputError(
                        f"{name} needs one result for each stage, but there are {results} results and "
                        f"{stages} stages."
                    )
        for expr in self.formulas.values():
            if not isinstance(expr, Symbol):
                _require_indices_exist(expr, stages, results)

    def _arrays(self, inputs: Mapping[str, Any], convert: Callable[[Any], NDArray[Any]]) -> Arrays:
        accepted = _MODEL_RANKS | self.inputs
        if unknown := inputs.keys() - accepted:
            name = min(unknown)
            raise InputError(
                f"This kernel has no input {name!r}; it needs {', '.join(self.inputs)}.{suggestion(name, accepted)}"
            )
        given = {"harm": 0} | {name: value for name, value in inputs.items() if value is not None}
        if absent := [name for name in self.inputs if name not in given]:
            raise InputError(f"This kernel also needs {', '.join(absent)}; pass each by name.")
        arrays = {}
        for name, value in given.items():
            try:
                arrays[name] = convert(value)
            except (TypeError, ValueError, ZeroDivisionError) as error:
                raise InputError(f"{name} must be a rectangular array of numbers: {error}") from None
        return arrays

    def _table_size(self, arrays: Arrays, ranks: Mapping[str, int]) -> tuple[int, int]:
        sizes = dict(self._sizes)
        for name, array in arrays.items():
            if array.ndim < ranks[name]:
                raise InputError(f"{name} needs at least {ranks[name]} axes; its shape is {array.shape}.")
            axes = _MODEL_AXES.get(name, ())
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
        if not self._sizes:
            self._require_defined_at(stages, results)
        return stages, results

    def _run(self, inputs: Mapping[str, Any], arithmetic: Arithmetic, checked: bool = True) -> dict[str, Any]:
        arrays = self._arrays(inputs, arithmetic.convert)
        ranks = _MODEL_RANKS | self.inputs
        size = self._table_size(arrays, ranks)
        batches = {name: array.shape[: array.ndim - ranks[name]] for name, array in arrays.items()}
        try:
            shape = np.broadcast_shapes(*batches.values())
        except ValueError:
            shown = ", ".join(f"{name} {batch}" for name, batch in batches.items() if batch)
            raise InputError(f"The leading axes do not broadcast: {shown}.") from None
        function = self._function(arithmetic)
        # One allocation, since the system provides a large one in large pages.
        outputs: NDArray[Any] = np.empty((len(self.formulas), *shape), arithmetic.dtype)

        def fill(block: Block) -> None:
            part = {name: _part(arrays[name], batches[name], len(shape), block) for name in self.inputs}
            targets = [outputs[_at(slot, block)] for slot in range(len(outputs))]
            with np.errstate(all="ignore"):
                if checked:
                    require_inside_model(part)
                try:
                    values = function(*size, *part.values(), *targets)
                except IndexError as error:
                    raise InputError(
                        f"One of your own arrays is too short for the formula: {error}."
                    ) from None
            for target, value in zip(targets, values, strict=True):
                if value is not target:
                    target[...] = value

        tables = max(BLOCK_NUMBERS // ((size[1] + 1) * size[0] + 4), SMALLEST_BLOCK)
        for_each_block(fill, list(blocks(shape, tables)), self.threads if arithmetic is FLOATS else 1)
        return dict(zip(self.formulas, outputs, strict=True))


def _at(slot: int, block: Block) -> Any:
    """An index that gives a view even of a single number."""
    return (slot, *block, ...)


def _part(array: NDArray[Any], batch: tuple[int, ...], batch_rank: int, block: Block) -> Any:
    """One block of an input, with the model's axes first, so that tau[b, d] spans the batch."""
    if not batch:
        return array[()]
    within = zip(block[batch_rank - len(batch) :], batch, strict=False)
    array = array[tuple(part if length > 1 else slice(None) for part, length in within)]
    return array.transpose(*range(len(batch), array.ndim), *range(len(batch)))


@cache
def _require_indices_exist(expr: Expr, stages: int, results: int) -> None:
    at_size(expr, stages, results)


@cache
def catalogue_kernel(*names: str) -> Kernel:
    """The kernel of the named quantities, for tables of any size."""
    return Kernel({name: Symbol(name) for name in names})
