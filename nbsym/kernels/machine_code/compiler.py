"""Deciding when a program is worth compiling, and compiling it with LLVM."""

import ctypes
import os
import threading
from collections import Counter
from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np

from nbsym.kernels.machine_code.source import llvm_source
from nbsym.kernels.machine_code.tracing import recording
from nbsym.kernels.machine_code.walk import Variant
from nbsym.kernels.program import Program
from nbsym.kernels.signature import Signature

MOST_WRITTEN_OUT = 1500  # operations; a longer program keeps its loops, and so compiles as fast for every k
_LONGEST_PROGRAM = 10_000  # operations as printed; LLVM's time grows faster than their number
_LIBM = ("exp", "log", "pow")  # which LLVM takes from the C library
# Rough costs, in NumPy's time for one operation on one table: about a nanosecond.
_NUMPY_CALL, _NUMPY_OPERATION = 30_000, 300
_STARTING_LLVM, _COMPILING_OPERATION = 40_000_000, 100_000

_compiling = threading.Lock()
if hasattr(os, "register_at_fork"):  # a child must not inherit a compiler that is halfway through its work
    os.register_at_fork(
        before=_compiling.acquire, after_in_parent=_compiling.release, after_in_child=_compiling.release
    )


class Compiler:
    """Compiles a variant once NumPy would have spent as long on it as compiling takes.

    That is never much more than twice the cost of knowing the work in advance. The times are estimates, not
    measurements, so that the same calls always take the same path.
    """

    def __init__(self, program: Program, signature: Signature, wanted: bool | None) -> None:
        """`wanted` compiles at once if true, and never if false."""
        self.program, self.signature, self.wanted = program, signature, wanted
        self._spent: Counter[Variant] = Counter()
        self._operations: dict[int, int] = {}
        self._code: dict[Variant, Callable[..., int] | None] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.program, self.signature, self.wanted)

    @property
    def has_compiled(self) -> bool:
        return any(self._code.values())

    def _count(self, length: int) -> int:
        if length not in self._operations:
            self._operations[length] = self.program.operations(length)
        return self._operations[length]

    def operations(self, variant: Variant) -> int:
        return self._count(max(variant.sizes)) + 2 * variant.checked * sum(
            prod(array.shape) for array in variant.inputs
        )

    def code_if_repaid(self, variant: Variant, tables: int) -> Callable[..., int] | None:
        """None also where the program uses a function that only NumPy has, or the system allows no compiler."""
        if variant in self._code:
            return self._code[variant]
        if self.wanted is False or self._count(1) > _LONGEST_PROGRAM:
            return None
        operations = self._count(max(variant.sizes))
        self._spent[variant] += (
            _NUMPY_CALL + _NUMPY_OPERATION * operations + tables * self.operations(variant)
        )
        instructions = operations if operations <= MOST_WRITTEN_OUT else self._count(1)
        if self.wanted or self._spent[variant] >= _STARTING_LLVM + _COMPILING_OPERATION * instructions:
            with _compiling:
                if variant not in self._code:
                    self._code[variant] = self._compiled(variant)
        return self._code.get(variant)

    def _compiled(self, variant: Variant) -> Callable[..., int] | None:
        try:
            source = self._source(variant)
        except (TypeError, NotImplementedError, RecursionError):
            return None
        try:
            return _machine_code(source, len(variant.inputs))
        except (ImportError, OSError):
            return None

    def _source(self, variant: Variant) -> str:
        inputs = variant.inputs
        arguments = [array if array.shape else array[()] for array in inputs]
        function = self.program.bound_to(recording(self._count(max(variant.sizes)) > MOST_WRITTEN_OUT))
        with np.errstate(all="ignore"):
            results = function(*variant.sizes, *arguments, *[None] * len(self.program.outputs))
        checking = recording(self.operations(variant) > MOST_WRITTEN_OUT)
        named = dict(zip(self.signature.needed, inputs, strict=True))
        slack = self.signature.constraints.slack(named, checking) if variant.checked else 0
        return llvm_source(results, slack, variant.batch_rank, inputs)


def _machine_code(source: str, inputs: int) -> Callable[..., int] | None:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    llvm.check_jit_execution()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        cpu=llvm.get_host_cpu_name(), features=llvm.get_host_cpu_features().flatten(), opt=1, jit=True
    )
    context = llvm.create_context()
    module = llvm.parse_assembly(source, context)
    module.verify()
    engine = llvm.create_mcjit_compiler(module, machine)
    if any(f"@llvm.{name}." in source and not llvm.address_of_symbol(name) for name in _LIBM):
        return None
    engine.finalize_object()
    whole, array = ctypes.c_int64, ctypes.py_object
    signature = ctypes.CFUNCTYPE(whole, ctypes.c_char_p, whole, whole, *[array] * (inputs + 1))
    function: Any = signature(engine.get_function_address("run"))
    function.owner = engine  # the code lives as long as its engine does
    return function
