"""Recorded operations as an LLVM function that computes several tables at once.

    int64 run(int64 *layout, int64 start, int64 stop, double *outputs, double *input0, ...)

computes the tables from `start` to `stop` of the flattened batch, and returns whether any failed the checks.
The batch is walked in rows, along its last axis. Each operation stands in the outermost loop where it can.
"""

import operator
import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial, reduce
from itertools import count
from math import inf, prod
from typing import Any

from nbsym.kernels.tracing import LANES, Input, Operation

WIDTH = 4
_CACHE_LINE, _AHEAD = 64, 4096  # bytes
_MOST_PREFETCHED = 8192  # bytes at each step; larger tables gain nothing
_FLOATS, _FLAGS, _WHOLES = (f"<{WIDTH} x {kind}>" for kind in ("double", "i1", "i64"))
_INSTRUCTIONS = {"add": "fadd", "subtract": "fsub", "multiply": "fmul", "divide": "fdiv"}
_INTRINSICS = {"abs": "fabs", "sqrt": "sqrt", "exp": "exp", "log": "log", "power": "pow"}
_COMPARISONS = {"equals": "oeq", "less": "olt"}
_ON_POSITIONS = {
    "add": "add i64 {}, {}",
    "subtract": "sub i64 {}, {}",
    "multiply": "mul i64 {}, {}",
    "maximum": "call i64 @llvm.smax.i64(i64 {}, i64 {})",
    "minimum": "call i64 @llvm.smin.i64(i64 {}, i64 {})",
}
_FOLDED = {"add": operator.add, "multiply": operator.mul}
_STORE = f"void @llvm.masked.store.v{WIDTH}f64.p0"
_DECLARATIONS = [
    *(
        f"declare {_FLOATS} @llvm.{name}.v{WIDTH}f64({', '.join([_FLOATS] * (1 + (name == 'pow')))})"
        for name in _INTRINSICS.values()
    ),
    *(f"declare i64 @llvm.{name}.i64(i64, i64)" for name in ("smax", "smin", "umin")),
    "declare void @llvm.prefetch.p0(ptr, i32, i32, i32)",
    f"declare {_STORE}({_FLOATS}, ptr, i32, {_FLAGS})",
]


@dataclass
class _Scope:
    """The body of a loop, which is still open to further instructions."""

    variable: Any
    lines: list[str] = field(default_factory=list)
    known: dict[str, str] = field(default_factory=dict)


@dataclass
class _Loop:
    counter: str
    carried: str  # holds the result once the loop has ended
    next_carried: str = "undef"
    next_counter: str | None = None


def _constant(value: float) -> str:
    number = f"double 0x{struct.pack('>d', float(value)).hex()}"
    return f"<{', '.join([number] * WIDTH)}>"


class _Writer:
    """`layout` holds the batch's shape, the bytes between outputs, whether they stream, and each input's strides."""

    def __init__(self, batch_rank: int, inputs: Sequence[Input], argument_offset: int) -> None:
        self.scopes = [_Scope(None)]
        self.names = (f"v{number}" for number in count())
        self.values: dict[Operation, str] = {}
        self.positions: dict[Operation, str] = {}
        words = (self.load("i64", self.offset("%layout", 8 * at)) for at in count())

        def take(many: int) -> list[str]:
            return [next(words) for _ in range(many)]

        self.shape, (self.output_stride, self.streamed) = take(batch_rank), take(2)
        self.batch_strides, self.strides = [], []
        for array in inputs:
            self.batch_strides.append(take(batch_rank))
            self.strides.append(take(len(array.shape)))
            if array.packed:  # constants need no registers
                self.strides[-1] = [
                    str(8 * prod(array.shape[axis + 1 :])) for axis in range(len(array.shape))
                ]
        arrays = ["%outputs", *(f"%input{slot}" for slot in range(len(inputs)))]
        self.outputs, *self.inputs = (self.load("ptr", self.offset(at, argument_offset)) for at in arrays)
        self.rows: list[str] = []  # where the current row of each input starts
        self.lanes: list[str] = []  # the place in the row of each table being computed

    # Instructions and loops

    def emit(self, instruction: str) -> str:
        scope = self.scopes[-1]
        if instruction not in scope.known:
            scope.known[instruction] = f"%{next(self.names)}"
            scope.lines.append(f"{scope.known[instruction]} = {instruction}")
        return scope.known[instruction]

    def do(self, statement: str) -> None:
        if statement not in self.scopes[-1].known:
            self.scopes[-1].known[statement] = ""
            self.scopes[-1].lines.append(statement)

    def whole(self, name: str, left: object, right: object) -> str:
        if name in _FOLDED and str(left).isdigit() and str(right).isdigit():
            return str(_FOLDED[name](int(str(left)), int(str(right))))
        return self.emit(_ON_POSITIONS.get(name, f"{name} i64 {{}}, {{}}").format(left, right))

    def offset(self, pointer: str, size: object) -> str:
        return self.emit(f"getelementptr i8, ptr {pointer}, i64 {size}")

    def load(self, kind: str, pointer: str) -> str:
        return self.emit(f"load {kind}, ptr {pointer}, align 1")

    def vector(self, kind: str, entries: Sequence[str]) -> str:
        built = "poison"
        for lane, entry in enumerate(entries):
            built = self.emit(f"insertelement <{WIDTH} x {kind}> {built}, {kind} {entry}, i32 {lane}")
        return built

    def shuffle(self, left: str, right: str, lanes: Sequence[int]) -> str:
        picks = ", ".join(f"i32 {lane}" for lane in lanes)
        return self.emit(f"shufflevector {_FLOATS} {left}, {_FLOATS} {right}, <{WIDTH} x i32> <{picks}>")

    @contextmanager
    def loop(self, variable: Any, start: str, stop: str, first: str = _constant(0)) -> Iterator[_Loop]:
        name = next(self.names)
        loop = _Loop(f"%{name}.at", f"%{name}.carried")
        self.scopes.append(_Scope(variable))
        yield loop
        following = loop.next_counter or self.whole("add", loop.counter, 1)
        body = self.scopes.pop().lines
        self.scopes[-1].lines += [
            f"br label %{name}.enter\n{name}.enter:\nbr label %{name}.test\n{name}.test:",
            f"{loop.counter} = phi i64 [{start}, %{name}.enter], [{following}, %{name}.again]",
            f"{loop.carried} = phi {_FLOATS} [{first}, %{name}.enter], [{loop.next_carried}, %{name}.again]",
            f"%{name}.more = icmp slt i64 {loop.counter}, {stop}",
            f"br i1 %{name}.more, label %{name}.body, label %{name}.end\n{name}.body:",
            *body,
            f"br label %{name}.again\n{name}.again:\nbr label %{name}.test\n{name}.end:",
        ]

    @contextmanager
    def branches(self, condition: str) -> Iterator[Callable[[], None]]:
        """What is written runs if the condition holds; after the function given is called, if it does not."""
        name = next(self.names)
        self.do(f"br i1 {condition}, label %{name}.then, label %{name}.else\n{name}.then:")
        yield partial(self.do, f"br label %{name}.end\n{name}.else:")
        self.do(f"br label %{name}.end\n{name}.end:")

    @contextmanager
    def hoisted(self, varies_with: frozenset[Any], outermost: int = 1) -> Iterator[None]:
        """Write into the outermost loop that has all that a value varies with; at 1, once for each row."""
        depth = max(
            [outermost, *(at for at, scope in enumerate(self.scopes) if scope.variable in varies_with)]
        )
        self.scopes, inner = self.scopes[: depth + 1], self.scopes[depth + 1 :]
        yield
        self.scopes += inner

    # Operations

    def value(self, operation: Any) -> str:
        if not isinstance(operation, Operation):
            return _constant(operation)
        if operation not in self.values:
            with self.hoisted(operation.varies_with):
                self.values[operation] = self._computed(operation)
        return self.values[operation]

    def _computed(self, operation: Operation) -> str:
        if operation.name == "index":
            return self.vector(
                "double", [self.emit(f"sitofp i64 {self.positions[operation]} to double")] * WIDTH
            )
        if special := getattr(self, f"_{operation.name}", None):
            return special(*operation.operands)
        operands = map(self.value, operation.operands)
        if operation.name in _INTRINSICS:
            listed = ", ".join(f"{_FLOATS} {operand}" for operand in operands)
            return self.emit(f"call {_FLOATS} @llvm.{_INTRINSICS[operation.name]}.v{WIDTH}f64({listed})")
        return reduce(partial(self.step, operation.name), operands)

    def step(self, name: str, left: str, right: str) -> str:
        if name in _INSTRUCTIONS:
            return self.emit(f"{_INSTRUCTIONS[name]} {_FLOATS} {left}, {right}")
        if name in _COMPARISONS:
            return self.choose(_COMPARISONS[name], left, right, _constant(1), _constant(0))
        if name == "lower":  # passes over a NaN on the right
            return self.choose("olt", right, left, right, left)
        extreme = self.choose("ogt" if name == "maximum" else "olt", left, right, left, right)
        return self.choose("uno", left, left, left, extreme)  # a NaN on either side spreads, as in NumPy

    def choose(self, comparison: str, left: str, right: str, then: str, otherwise: str) -> str:
        flags = self.emit(f"fcmp {comparison} {_FLOATS} {left}, {right}")
        return self.emit(f"select {_FLAGS} {flags}, {_FLOATS} {then}, {_FLOATS} {otherwise}")

    def _negative(self, operand: Any) -> str:
        return self.emit(f"fneg {_FLOATS} {self.value(operand)}")

    def _where(self, condition: Any, then: Any, otherwise: Any) -> str:
        return self.choose(
            "une", self.value(condition), _constant(0), self.value(then), self.value(otherwise)
        )

    def _lower(self, *operands: Any) -> str:
        return reduce(partial(self.step, "lower"), map(self.value, operands), _constant(inf))

    def _load(self, array: Input, *indices: Any) -> str:
        within = "0"
        varies_with: frozenset[Any] = frozenset()
        for index, stride, length in zip(indices, self.strides[array.slot], array.shape, strict=True):
            varies_with |= getattr(index, "varies_with", frozenset())
            with self.hoisted(varies_with, outermost=0):
                position = self.position(index)
                if isinstance(index, Operation):  # a load may have been hoisted out of an empty loop
                    position = self.emit(f"call i64 @llvm.umin.i64(i64 {position}, i64 {length - 1})")
                within = self.whole("add", within, self.whole("multiply", position, stride))
        tables = [self.rows[array.slot]] * WIDTH
        if array.along_lanes:
            with self.hoisted(frozenset({LANES})):
                steps = [
                    self.whole("multiply", lane, self.batch_strides[array.slot][-1]) for lane in self.lanes
                ]
                tables = [self.offset(tables[0], step) for step in steps]
            if array.packed and within.isdigit() and (size := prod(array.shape)) >= WIDTH:
                return self._by_transposing(tables, int(within) // 8, size)
        return self.vector("double", [self.load("double", self.offset(table, within)) for table in tables])

    def _by_transposing(self, tables: Sequence[str], entry: int, size: int) -> str:
        """Read four neighbouring entries of each table at once. The other three then cost one shuffle each."""
        start = min(entry - entry % WIDTH, size - WIDTH)
        rows = [self.load(_FLOATS, self.offset(table, 8 * start)) for table in tables]
        half, odd = divmod(entry - start, 2)
        pairs = [
            self.shuffle(rows[at], rows[at + 2], [2 * half + lane for lane in (0, 1, 4, 5)]) for at in (0, 1)
        ]
        return self.shuffle(pairs[0], pairs[1], [odd + lane for lane in (0, 4, 2, 6)])

    def _loop(self, index: Operation, body: Any, step: str) -> str:
        start, stop = map(self.position, index.operands)
        first = _constant(-inf if step == "maximum" else inf)
        if step == "add":  # -0 changes no term, but an empty sum is 0
            some = self.emit(f"icmp slt i64 {start}, {stop}")
            first = self.emit(f"select i1 {some}, {_FLOATS} {_constant(-0.0)}, {_FLOATS} {_constant(0)}")
        with self.loop(index, start, stop, first) as loop:
            self.positions[index] = loop.counter
            loop.next_carried = self.step(step, loop.carried, self.value(body))
        return loop.carried

    def _table(self, index: Operation, body: Any) -> str:
        start, stop = index.operands
        memory = f"%{next(self.names)}"
        self.scopes[0].lines.insert(0, f"{memory} = alloca {_FLOATS}, i64 {max(stop - start, 1)}")
        table = self.emit(f"getelementptr {_FLOATS}, ptr {memory}, i64 {-start}")
        with self.loop(index, start, stop) as loop:
            self.positions[index] = loop.counter
            place = self.emit(f"getelementptr {_FLOATS}, ptr {table}, i64 {loop.counter}")
            self.do(f"store {_FLOATS} {self.value(body)}, ptr {place}")
        return table

    def _entry(self, table: Operation, index: Operation) -> str:
        place = self.emit(f"getelementptr {_FLOATS}, ptr {self.value(table)}, i64 {self.position(index)}")
        return self.load(_FLOATS, place)

    def position(self, index: Any) -> str:
        if not isinstance(index, Operation):
            return str(int(index))
        if index.name == "index":
            return self.positions[index]
        parts = [self.position(part) for part in index.operands]
        if index.name in _ON_POSITIONS:
            return reduce(partial(self.whole, index.name), parts)
        if index.name not in ("negative", "abs"):
            raise NotImplementedError(f"an index that uses {index.name}")
        negated = self.whole("subtract", 0, parts[0])
        return negated if index.name == "negative" else self.whole("maximum", parts[0], negated)

    # The walk over the batch

    def batch(self, inputs: Sequence[Input], results: Sequence[Any], slack: Any) -> None:
        with self.loop("row", "%start", "%stop", _constant(inf)) as rows:
            first = self.whole("urem", rows.counter, self.shape[-1])
            row_start = self.whole("subtract", rows.counter, first)
            end = self.whole("minimum", self.shape[-1], self.whole("subtract", "%stop", row_start))
            self._find_rows(self.whole("udiv", rows.counter, self.shape[-1]))
            with self.loop(LANES, first, end, rows.carried) as tables:
                places = [self.whole("add", tables.counter, lane) for lane in range(WIDTH)]
                self.lanes = [self.whole("minimum", at, self.whole("subtract", end, 1)) for at in places]
                for array in inputs:
                    self._prefetch(array)
                tables.next_carried = self.step("lower", tables.carried, self.value(slack))
                values = [self.value(result) for result in results]
                flat = self.whole("add", row_start, tables.counter)
                stored = self._store(values, flat, self.whole("subtract", end, tables.counter))
                tables.next_counter = self.whole("add", tables.counter, stored)
            rows.next_counter, rows.next_carried = self.whole("add", row_start, end), tables.carried
        self.do("fence seq_cst")  # streamed stores are not ordered with the others
        failed = self.emit(f"fcmp olt {_FLOATS} {rows.carried}, {_constant(0)}")
        bits = self.emit(f"bitcast {_FLAGS} {failed} to i{WIDTH}")
        self.do(f"ret i64 {self.emit(f'zext i{WIDTH} {bits} to i64')}")

    def _prefetch(self, array: Input) -> None:
        """Ask for later tables in the order of memory. Reading them side by side defeats the processor's own guess."""
        size = 8 * WIDTH * prod(array.shape)
        if not (array.along_lanes and array.packed and size <= _MOST_PREFETCHED):
            return
        step = self.whole("multiply", self.lanes[0], self.batch_strides[array.slot][-1])
        first = self.offset(self.rows[array.slot], step)
        for line in range(0, size, _CACHE_LINE):
            ahead = self.offset(first, max(_AHEAD, 2 * size) + line)
            self.do(f"call void @llvm.prefetch.p0(ptr {ahead}, i32 0, i32 3, i32 1)")

    def _store(self, values: Sequence[str], flat: str, remaining: str) -> str:
        """Write the lanes of each value from table `flat` on, and return how many were written.

        A streamed store goes past the cache, which saves reading the memory that it replaces. It must be whole and
        aligned, so the first store of a streamed row stops short, at a boundary.
        """
        places = [self.offset(self.outputs, self.whole("multiply", flat, 8))]
        for _ in values[1:]:
            places.append(self.offset(places[-1], self.output_stride))
        past_boundary = self.whole("multiply", self.whole("and", flat, WIDTH - 1), self.streamed)
        lanes = self.whole("minimum", remaining, self.whole("subtract", WIDTH, past_boundary))
        with self.hoisted(frozenset(), outermost=0):
            addresses = self.whole("or", self.emit(f"ptrtoint ptr {self.outputs} to i64"), self.output_stride)
            aligned = self.emit(f"icmp eq i64 {self.whole('and', addresses, 8 * WIDTH - 1)}, 0")
            streamed = self.emit(f"and i1 {aligned}, {self.emit(f'icmp ne i64 {self.streamed}, 0')}")
        pairs = [f"{_FLOATS} {value}, ptr {place}" for value, place in zip(values, places, strict=True)]
        with self.branches(self.emit(f"icmp eq i64 {lanes}, {WIDTH}")) as otherwise:
            with self.branches(streamed) as not_streamed:
                for pair in pairs:
                    self.do(f"store {pair}, align {8 * WIDTH}, !nontemporal !0")
                not_streamed()
                for pair in pairs:
                    self.do(f"store {pair}, align 8")
            otherwise()
            numbers = ", ".join(f"i64 {lane}" for lane in range(WIDTH))
            inside = self.emit(f"icmp sgt {_WHOLES} {self.vector('i64', [lanes] * WIDTH)}, <{numbers}>")
            for pair in pairs:
                self.do(f"call {_STORE}({pair}, i32 8, {_FLAGS} {inside})")
        return lanes

    def _find_rows(self, row: str) -> None:
        self.rows = list(self.inputs)
        for axis in reversed(range(len(self.shape) - 1)):
            at = self.whole("urem", row, self.shape[axis]) if axis else row
            self.rows = [
                self.offset(start, self.whole("multiply", at, strides[axis]))
                for start, strides in zip(self.rows, self.batch_strides, strict=True)
            ]
            row = self.whole("udiv", row, self.shape[axis])


def llvm_source(
    results: Sequence[Any], slack: Any, batch_rank: int, inputs: Sequence[Input], argument_offset: int
) -> str:
    """A table fails the checks where `slack` is negative.

    Arrays arrive as objects that hold the address of their numbers `argument_offset` bytes in.
    """
    writer = _Writer(batch_rank, inputs, argument_offset)
    writer.batch(inputs, results, slack)
    arrays = "".join(f", ptr %input{array.slot}" for array in inputs)
    opening = f"define i64 @run(ptr %layout, i64 %start, i64 %stop, ptr %outputs{arrays}) nounwind {{"
    return "\n".join([*_DECLARATIONS, opening, *writer.scopes[0].lines, "}", "!0 = !{i32 1}"])
