"""The instructions for recorded operations. Each stands in the outermost loop where it can."""

from functools import partial, reduce
from math import inf
from typing import Any

from nbsym.kernels.machine_code.builder import FLOAT_VECTOR, LANE_COUNT, LlvmBuilder, constant
from nbsym.kernels.machine_code.memory import Memory
from nbsym.kernels.machine_code.tracing import InputArray, Operation

_INSTRUCTIONS = {"add": "fadd", "subtract": "fsub", "multiply": "fmul", "divide": "fdiv"}
_INTRINSICS = {"abs": "fabs", "sqrt": "sqrt", "exp": "exp", "log": "log", "power": "pow"}
_COMPARISONS = {"equals": "oeq", "less": "olt"}
_ON_POSITIONS = ("add", "subtract", "multiply", "maximum", "minimum")


class Operations:
    def __init__(self, builder: LlvmBuilder, memory: Memory) -> None:
        self.builder, self.memory = builder, memory
        self._values: dict[Operation, str] = {}
        self._counters: dict[Operation, str] = {}

    def value(self, operation: Any) -> str:
        if not isinstance(operation, Operation):
            return constant(operation)
        if operation not in self._values:
            with self.builder.hoisted(operation.varies_with):
                self._values[operation] = self._computed(operation)
        return self._values[operation]

    def step(self, name: str, left: str, right: str) -> str:
        choose, compare = self.builder.choose, self.builder.compare
        if name in _INSTRUCTIONS:
            return self.builder.emit(f"{_INSTRUCTIONS[name]} {FLOAT_VECTOR} {left}, {right}")
        if name in _COMPARISONS:
            return choose(compare(_COMPARISONS[name], left, right), constant(1), constant(0))
        if name == "lower":  # passes over a NaN on the right
            return choose(compare("olt", right, left), right, left)
        extreme = choose(compare("ogt" if name == "maximum" else "olt", left, right), left, right)
        return choose(compare("uno", left, left), left, extreme)  # a NaN on either side spreads, as in NumPy

    def _computed(self, operation: Operation) -> str:
        builder = self.builder
        if operation.name == "index":
            number = builder.emit(f"sitofp i64 {self._counters[operation]} to double")
            return builder.vector("double", [number] * LANE_COUNT)
        if special := getattr(self, f"_{operation.name}", None):
            return special(*operation.operands)
        operands = map(self.value, operation.operands)
        if operation.name in _INTRINSICS:
            name = f"{_INTRINSICS[operation.name]}.v{LANE_COUNT}f64"
            return builder.emit(builder.intrinsic(FLOAT_VECTOR, name, *((FLOAT_VECTOR, x) for x in operands)))
        return reduce(partial(self.step, operation.name), operands)

    def _position(self, index: Any) -> str:
        if not isinstance(index, Operation):
            return str(int(index))
        if index.name == "index":
            return self._counters[index]
        whole, parts = self.builder.whole, [self._position(part) for part in index.operands]
        if index.name in _ON_POSITIONS:
            return reduce(partial(whole, index.name), parts)
        if index.name not in ("negative", "abs"):
            raise NotImplementedError(f"an index that uses {index.name}")
        negated = whole("subtract", 0, parts[0])
        return negated if index.name == "negative" else whole("maximum", parts[0], negated)

    def _place(self, table: str, position: object) -> str:
        return self.builder.emit(f"getelementptr {FLOAT_VECTOR}, ptr {table}, i64 {position}")

    # Each of the rest takes the operands of the operation that it is named for.

    def _negative(self, operand: Any) -> str:
        return self.builder.emit(f"fneg {FLOAT_VECTOR} {self.value(operand)}")

    def _where(self, condition: Any, then: Any, otherwise: Any) -> str:
        holds = self.builder.compare("une", self.value(condition), constant(0))
        return self.builder.choose(holds, self.value(then), self.value(otherwise))

    def _lower(self, *operands: Any) -> str:
        return reduce(partial(self.step, "lower"), map(self.value, operands), constant(inf))

    def _load(self, array: InputArray, *indices: Any) -> str:
        whole, within = self.builder.whole, "0"
        varies_with: frozenset[Any] = frozenset()
        for index, stride, length in zip(
            indices, self.memory.table_strides[array.slot], array.shape, strict=True
        ):
            varies_with |= getattr(index, "varies_with", frozenset())
            with self.builder.hoisted(varies_with, outermost=0):
                position = self._position(index)
                if isinstance(index, Operation):  # a load may have been hoisted out of an empty loop
                    position = whole("unsigned minimum", position, length - 1)
                within = whole("add", within, whole("multiply", position, stride))
        return self.memory.read(array, within)

    def _loop(self, index: Operation, body: Any, step: str) -> str:
        builder = self.builder
        start, stop = map(self._position, index.operands)
        first = constant(-inf if step == "maximum" else inf)
        if step == "add":  # -0 changes no term, but an empty sum is 0
            some = builder.emit(f"icmp slt i64 {start}, {stop}")
            first = builder.emit(
                f"select i1 {some}, {FLOAT_VECTOR} {constant(-0.0)}, {FLOAT_VECTOR} {constant(0)}"
            )
        with builder.loop(index, start, stop, first) as loop:
            self._counters[index] = loop.counter
            loop.next_carried = self.step(step, loop.carried, self.value(body))
        return loop.carried

    def _table(self, index: Operation, body: Any) -> str:
        start, stop = index.operands
        table = self._place(self.builder.stack_memory(max(stop - start, 1)), -start)
        with self.builder.loop(index, start, stop) as loop:
            self._counters[index] = loop.counter
            self.builder.store(self.value(body), self._place(table, loop.counter))
        return table

    def _entry(self, table: Operation, index: Operation) -> str:
        return self.builder.load(FLOAT_VECTOR, self._place(self.value(table), self._position(index)))
