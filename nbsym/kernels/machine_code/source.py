"""Recorded operations as an LLVM function that computes several tables at once.

    int64 run(int64 *layout, int64 start, int64 stop, ndarray outputs, ndarray input0, ...)

computes the tables from `start` to `stop` of the flattened batch, and returns whether any failed the checks.
The batch is walked in rows, along its last axis.
"""

from collections.abc import Sequence
from math import inf
from typing import Any

from nbsym.kernels.machine_code.builder import FLAG_VECTOR, LANE_COUNT, LlvmBuilder, constant
from nbsym.kernels.machine_code.memory import Memory
from nbsym.kernels.machine_code.operations import Operations
from nbsym.kernels.machine_code.tracing import LANES, InputArray


def llvm_source(results: Sequence[Any], slack: Any, batch_rank: int, inputs: Sequence[InputArray]) -> str:
    """A table fails the checks where `slack` is negative."""
    builder = LlvmBuilder()
    memory = Memory(builder, batch_rank, inputs)
    operations = Operations(builder, memory)
    whole, row_length = builder.whole, memory.shape[-1]

    with builder.loop("row", "%start", "%stop", constant(inf)) as rows:
        first = whole("urem", rows.counter, row_length)
        row_start = whole("subtract", rows.counter, first)
        end = whole("minimum", row_length, whole("subtract", "%stop", row_start))
        memory.move_to_row(whole("udiv", rows.counter, row_length))
        with builder.loop(LANES, first, end, rows.carried) as tables:
            memory.move_to_tables(tables.counter, end)
            tables.next_carried = operations.step("lower", tables.carried, operations.value(slack))
            values = [operations.value(result) for result in results]
            flat, remaining = whole("add", row_start, tables.counter), whole("subtract", end, tables.counter)
            tables.next_counter = whole("add", tables.counter, memory.write(values, flat, remaining))
        rows.next_counter, rows.next_carried = whole("add", row_start, end), tables.carried

    builder.do("fence seq_cst")  # streamed stores are not ordered with the others
    failed = builder.compare("olt", rows.carried, constant(0))
    bits = builder.emit(f"bitcast {FLAG_VECTOR} {failed} to i{LANE_COUNT}")
    builder.do(f"ret i64 {builder.emit(f'zext i{LANE_COUNT} {bits} to i64')}")
    arrays = "".join(f", ptr {array}" for array in memory.arguments)
    return builder.module(f"i64 @run(ptr %layout, i64 %start, i64 %stop{arrays})")
