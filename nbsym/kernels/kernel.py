"""A set of formulas as one numeric function with named inputs and outputs."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import prod
from typing import Any

import mpmath
import numpy as np
from numpy.typing import NDArray
from sympy import Expr, Symbol

from nbsym.algebra.forms import prerequisites, without_weights
from nbsym.errors import InputError
from nbsym.kernels.arithmetic import (
    FLOATS,
    FRACTIONS,
    Arithmetic,
    arithmetic_of,
    at_precision,
    ordinary_numbers,
)
from nbsym.kernels.blocks import Slices, blocks, for_each_block
from nbsym.kernels.cross_check import require_faithful
from nbsym.kernels.machine_code.compiler import Compiler
from nbsym.kernels.machine_code.launching import launcher
from nbsym.kernels.machine_code.walk import BatchWalk, Variant
from nbsym.kernels.outputs import is_large, large_outputs
from nbsym.kernels.program import Program
from nbsym.kernels.signature import Arrays, Signature

BLOCK_NUMBERS = 100_000  # input numbers in one block
SMALLEST_BLOCK = 1 << 10  # tables; below this the interpreter's overhead outweighs the cache
_MOST_PLANS = 256
_TEST_BITS = 200
_FLOAT = np.dtype(np.float64)
_PLAIN_NUMBERS = (float, int, np.float64)
_NO_HARM = np.zeros(())  # harm alone has a default


@dataclass(slots=True)
class _Plan:
    """What follows from the shapes and strides of the inputs, and so is worked out once."""

    sizes: tuple[int, ...]
    shape: tuple[int, ...]  # of the outputs, which are one array
    allocate: Callable[[tuple[int, ...]], NDArray[np.float64]]
    walk: BatchWalk | None
    variant: Variant | None
    launch: Callable[..., int] | None = None


class Kernel:
    """Call it with tau (..., m, k), rho (..., k), r (...), u, q, harm and any symbols of your own.

    The leading axes broadcast, and each output has their shape. Floats give floats, fractions give
    exact fractions, and mpmath numbers give mpmath numbers at the working precision.

    Floats run in NumPy until the work repays compiling them to machine code, unless `compiled` decides that.
    With `cross_checked`, the first call compares each formula that is more than a name with its exact value.
    """

    def __init__(
        self,
        formulas: Mapping[str, Expr],
        stages: int | None = None,
        results: int | None = None,
        *,
        definitions: Mapping[Symbol, Expr] | None = None,
        threads: int | None = None,
        compiled: bool | None = None,
        cross_checked: bool = False,
    ) -> None:
        self.formulas = dict(formulas)
        self.threads = threads
        own = dict(definitions or {})
        outputs = [without_weights(expr) for expr in formulas.values()]
        self.signature = Signature(self.formulas.values(), own, stages, results)
        self.inputs = self.signature.needed
        self._program = Program(
            self.signature.arguments, outputs, prerequisites(*outputs, *own.values()) | own
        )
        self._compiler = Compiler(self._program, self.signature, compiled)
        self._plans: dict[tuple[Any, ...], _Plan] = {}
        self._to_check = {name: expr for name, expr in formulas.items() if cross_checked and expr.args}

    def __call__(self, **inputs: Any) -> dict[str, Any]:
        return self._evaluate(inputs, True)

    def unchecked(self, **inputs: Any) -> dict[str, Any]:
        """Evaluate on floats, without checking that probabilities are probabilities or that each input is known."""
        return self._evaluate({name: inputs[name] for name in inputs if name in self.signature.ranks}, False)

    def exact(self, **inputs: Any) -> dict[str, Any]:
        """Evaluate on fractions. A float or string counts as the decimal that it shows."""
        return self._on_objects(inputs, FRACTIONS)

    def precise(self, digits: int = 50, /, **inputs: Any) -> dict[str, Any]:
        """Evaluate with mpmath, at the given number of significant digits."""
        if not isinstance(digits, int | np.integer) or digits < 1:
            raise InputError(f"digits must be a whole number above 0; got {digits!r}.")
        return self._on_objects(inputs, at_precision(mpmath.libmp.dps_to_prec(digits)))

    @property
    def source(self) -> str:
        """The generated Python. The machine code is recorded from it."""
        return inspect.getsource(self._program.in_floats)

    @property
    def is_compiled(self) -> bool:
        """Whether any call so far has run as machine code."""
        return self._compiler.has_compiled

    def __repr__(self) -> str:
        return f"Kernel({', '.join(self.inputs)} -> {', '.join(self.formulas)})"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_plans": {}}

    def _evaluate(self, inputs: Mapping[str, Any], checked: bool) -> dict[str, Any]:
        """This is all that one table costs, so a layout that has been seen before skips the validation."""
        layout: list[Any] = [checked]
        floats = {}
        for name, value in inputs.items():
            if type(value) is not np.ndarray or value.dtype is not _FLOAT:
                if type(value) not in _PLAIN_NUMBERS:
                    return self._after_converting(inputs, checked)
                value = np.array(value, _FLOAT)
            floats[name] = value
            layout += (name, value.shape, value.strides)
        plan = self._plans.get(key := tuple(layout))
        if plan is None:
            plan = self._plan(self.signature.arrays(floats, FLOATS.convert), checked)
            if len(self._plans) >= _MOST_PLANS:
                self._plans.clear()
            self._plans[key] = plan
        arrays = [floats.get(name, _NO_HARM) for name in self.inputs]
        outputs = plan.allocate(plan.shape)
        launch = plan.launch or self._launcher(plan, outputs, arrays)
        if launch is None or launch(outputs, *arrays):  # NumPy words whatever check failed
            self._in_blocks(arrays, plan, outputs, self._program.in_floats, checked)
        return dict(zip(self.formulas, outputs))  # noqa: B905

    def _after_converting(self, inputs: Mapping[str, Any], checked: bool) -> dict[str, Any]:
        arrays = self.signature.arrays(inputs, np.asarray)
        if checked and (arithmetic := arithmetic_of(arrays.values())) is not FLOATS:
            return self._on_objects(arrays, arithmetic)
        floats = self.signature.arrays(arrays, FLOATS.convert)
        return self._evaluate({name: array.view(_FLOAT) for name, array in floats.items()}, checked)

    def _on_objects(self, inputs: Mapping[str, Any], arithmetic: Arithmetic) -> dict[str, Any]:
        arrays = self.signature.arrays(inputs, arithmetic.convert)
        plan = self._plan(arrays, True)
        outputs = np.empty(plan.shape, object)
        function = self._program.bound_to(arithmetic.namespace)
        self._in_blocks([arrays[name] for name in self.inputs], plan, outputs, function, True)
        with np.errstate(all="ignore"):
            return dict(zip(self.formulas, ordinary_numbers(outputs), strict=True))

    def _plan(self, arrays: Arrays, checked: bool) -> _Plan:
        sizes, batch = self.signature.sizes(arrays), self.signature.batch(arrays)
        if self._to_check:
            require_faithful(self._to_check, self._at_test_point, self.signature, sizes)
            self._to_check = {}
        needed, ranks = [arrays[name] for name in self.inputs], list(self.inputs.values())
        shape = (len(self.formulas), *batch)
        if 0 in batch:
            return _Plan(sizes, shape, np.empty, None, None)
        walk = BatchWalk.over(batch, needed, ranks)
        allocate = large_outputs if is_large(shape) else np.empty
        return _Plan(sizes, shape, allocate, walk, walk.variant(sizes, checked))

    def _at_test_point(self, point: Arrays, sizes: tuple[int, ...]) -> dict[str, Any]:
        """In many digits, so that a formula which merely cancels is not taken for a wrong one."""
        arithmetic = at_precision(_TEST_BITS)
        inputs = [arithmetic.convert(point[name])[()] for name in self.inputs]
        with np.errstate(all="ignore"):
            values = self._program.bound_to(arithmetic.namespace)(
                *sizes, *inputs, *[None] * len(self.formulas)
            )
        return dict(zip(self.formulas, values, strict=True))

    def _launcher(
        self, plan: _Plan, outputs: NDArray[Any], arrays: list[NDArray[Any]]
    ) -> Callable[..., int] | None:
        if plan.walk is None or plan.variant is None:
            return None
        if code := self._compiler.code_if_repaid(plan.variant, prod(plan.walk.shape)):
            operations = self._compiler.operations(plan.variant)
            plan.launch = launcher(code, plan.walk, outputs, arrays, operations, self.threads)
        return plan.launch

    def _in_blocks(
        self,
        arrays: list[NDArray[Any]],
        plan: _Plan,
        outputs: Any,
        function: Callable[..., Any],
        checked: bool,
    ) -> None:
        shape = plan.shape[1:]

        def fill(block: Slices) -> None:
            part = {
                name: _part(array, array.shape[: array.ndim - rank], len(shape), block)
                for (name, rank), array in zip(self.inputs.items(), arrays, strict=True)
            }
            # Views, even of one number.
            targets = [outputs[slot, *block, ...] for slot in range(len(outputs))]
            with np.errstate(all="ignore"):
                if checked:
                    self.signature.constraints.require(part)
                values = function(*plan.sizes, *part.values(), *targets)
            for target, value in zip(targets, values, strict=True):
                if value is not target:
                    target[...] = value

        tables = max(BLOCK_NUMBERS // (prod(plan.sizes) + 4), SMALLEST_BLOCK)
        for_each_block(fill, list(blocks(shape, tables)), self.threads if outputs.dtype == _FLOAT else 1)


def _part(array: NDArray[Any], batch: tuple[int, ...], batch_rank: int, block: Slices) -> Any:
    """One block of an input, with the model's axes first, so that tau[b, d] spans the batch."""
    if not batch:
        return array[()]
    within = zip(block[batch_rank - len(batch) :], batch, strict=False)
    array = array[tuple(part if length > 1 else slice(None) for part, length in within)]
    return array.transpose(*range(len(batch), array.ndim), *range(len(batch)))
