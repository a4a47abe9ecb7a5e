"""The instructions that read a batch's inputs and write its outputs."""

from collections.abc import Sequence
from itertools import count
from math import prod

import numpy as np

from nbsym.kernels.machine_code.builder import FLAG_VECTOR, FLOAT_VECTOR, LANE_COUNT, LlvmBuilder
from nbsym.kernels.machine_code.tracing import LANES, InputArray

_CACHE_LINE, _AHEAD = 64, 4096  # bytes
_MOST_PREFETCHED = 8192  # bytes at each step; larger tables gain nothing
_DATA_OFFSET = object.__basicsize__  # in NumPy's C interface, the address of the numbers follows the header


def packed_layout(
    shape: Sequence[int], output_stride: int, streamed: bool, strides: Sequence[Sequence[int]]
) -> bytes:
    """The `layout` argument. `strides` has each input's, along the batch and then within one table."""
    words = [*shape, output_stride, streamed, *(stride for each in strides for stride in each)]
    return np.array(words, dtype=np.int64).tobytes()


class Memory:
    """Unpacks the arguments, and follows the tables that are being computed."""

    def __init__(self, builder: LlvmBuilder, batch_rank: int, inputs: Sequence[InputArray]) -> None:
        self.builder, self._inputs = builder, inputs
        words = (builder.load("i64", builder.offset("%layout", 8 * at)) for at in count())

        def take(many: int) -> list[str]:
            return [next(words) for _ in range(many)]

        self.shape, (self._output_stride, self._streamed) = take(batch_rank), take(2)
        self._batch_strides, self.table_strides = [], []
        for array in inputs:
            self._batch_strides.append(take(batch_rank))
            given = take(len(array.shape))
            constants = [str(8 * prod(array.shape[axis + 1 :])) for axis in range(len(array.shape))]
            self.table_strides.append(constants if array.packed else given)  # constants need no registers
        self.arguments = ["%outputs", *(f"%input{array.slot}" for array in inputs)]
        self._outputs, *self._starts = (
            builder.load("ptr", builder.offset(array, _DATA_OFFSET)) for array in self.arguments
        )
        self._rows: list[str] = []  # where the current row of each input starts
        self._lanes: list[str] = []  # the place in the row of each table being computed

    def move_to_row(self, row: str) -> None:
        builder = self.builder
        self._rows = list(self._starts)
        for axis in reversed(range(len(self.shape) - 1)):
            at = builder.whole("urem", row, self.shape[axis]) if axis else row
            self._rows = [
                builder.offset(start, builder.whole("multiply", at, strides[axis]))
                for start, strides in zip(self._rows, self._batch_strides, strict=True)
            ]
            row = builder.whole("udiv", row, self.shape[axis])

    def move_to_tables(self, first: str, end: str) -> None:
        """Lanes past the end of the row repeat its last table."""
        whole = self.builder.whole
        last = whole("subtract", end, 1)
        self._lanes = [whole("minimum", whole("add", first, lane), last) for lane in range(LANE_COUNT)]
        for array in self._inputs:
            self._prefetch(array)

    def read(self, array: InputArray, within: str) -> str:
        """The number that lies `within` bytes into each of the current tables."""
        builder, tables = self.builder, self._tables(array)
        if array.along_lanes and array.packed and within.isdigit() and prod(array.shape) >= LANE_COUNT:
            return self._by_transposing(tables, int(within) // 8, prod(array.shape))
        return builder.vector("double", [builder.load("double", builder.offset(at, within)) for at in tables])

    def write(self, values: Sequence[str], flat: str, remaining: str) -> str:
        """Write the lanes of each value from table `flat` of the batch on, and return how many were written.

        A streamed store goes past the cache, which saves reading the memory that it replaces. It must be whole and
        aligned, so the first store of a streamed row stops short, at a boundary.
        """
        builder, whole = self.builder, self.builder.whole
        places = [builder.offset(self._outputs, whole("multiply", flat, 8))]
        for _ in values[1:]:
            places.append(builder.offset(places[-1], self._output_stride))
        stores = list(zip(values, places, strict=True))
        past_boundary = whole("multiply", whole("and", flat, LANE_COUNT - 1), self._streamed)
        lanes = whole("minimum", remaining, whole("subtract", LANE_COUNT, past_boundary))
        with builder.branches(builder.emit(f"icmp eq i64 {lanes}, {LANE_COUNT}")) as if_fewer:
            with builder.branches(self._can_stream()) as if_not:
                for value, place in stores:
                    builder.store(value, place, streamed=True)
                if_not()
                for value, place in stores:
                    builder.store(value, place)
            if_fewer()
            self._write_first(lanes, stores)
        return lanes

    def _tables(self, array: InputArray) -> list[str]:
        builder, row = self.builder, self._rows[array.slot]
        if not array.along_lanes:
            return [row] * LANE_COUNT
        stride = self._batch_strides[array.slot][-1]
        with builder.hoisted(frozenset({LANES})):
            return [builder.offset(row, builder.whole("multiply", lane, stride)) for lane in self._lanes]

    def _prefetch(self, array: InputArray) -> None:
        """Ask for later tables in the order of memory. Reading them side by side defeats the processor's own guess."""
        builder, size = self.builder, 8 * LANE_COUNT * prod(array.shape)
        if array.along_lanes and array.packed and size <= _MOST_PREFETCHED:
            first, for_reading_soon = self._tables(array)[0], (("i32", 0), ("i32", 3), ("i32", 1))
            for line in range(0, size, _CACHE_LINE):
                ahead = builder.offset(first, max(_AHEAD, 2 * size) + line)
                builder.do(builder.intrinsic("void", "prefetch.p0", ("ptr", ahead), *for_reading_soon))

    def _by_transposing(self, tables: Sequence[str], entry: int, size: int) -> str:
        """Read four neighbouring entries of each table at once. The other three then cost one shuffle each."""
        builder, start = self.builder, min(entry - entry % LANE_COUNT, size - LANE_COUNT)
        rows = [builder.load(FLOAT_VECTOR, builder.offset(table, 8 * start)) for table in tables]
        half, odd = divmod(entry - start, 2)
        halves = [2 * half + lane for lane in (0, 1, 4, 5)]
        pairs = [builder.shuffle(rows[at], rows[at + 2], halves) for at in (0, 1)]
        return builder.shuffle(pairs[0], pairs[1], [odd + lane for lane in (0, 4, 2, 6)])

    def _can_stream(self) -> str:
        builder = self.builder
        with builder.hoisted(frozenset(), outermost=0):
            start = builder.emit(f"ptrtoint ptr {self._outputs} to i64")
            misaligned = builder.whole(
                "and", builder.whole("or", start, self._output_stride), 8 * LANE_COUNT - 1
            )
            return builder.emit(f"icmp ult i64 {misaligned}, {self._streamed}")  # 0 < 1

    def _write_first(self, lanes: str, stores: Sequence[tuple[str, str]]) -> None:
        builder = self.builder
        numbers = ", ".join(f"i64 {lane}" for lane in range(LANE_COUNT))
        inside = builder.emit(
            f"icmp sgt <{LANE_COUNT} x i64> {builder.vector('i64', [lanes] * LANE_COUNT)}, <{numbers}>"
        )
        for value, place in stores:
            arguments = (FLOAT_VECTOR, value), ("ptr", place), ("i32", 8), (FLAG_VECTOR, inside)
            builder.do(builder.intrinsic("void", f"masked.store.v{LANE_COUNT}f64.p0", *arguments))
