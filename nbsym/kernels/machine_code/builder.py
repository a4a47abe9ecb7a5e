"""Writing one LLVM function on vectors of floats. An instruction that is repeated in a scope is written once."""

import operator
import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any

LANE_COUNT = 4  # lanes in a vector
FLOAT_VECTOR, FLAG_VECTOR = f"<{LANE_COUNT} x double>", f"<{LANE_COUNT} x i1>"
_WHOLE_INSTRUCTIONS = {"subtract": "sub", "multiply": "mul"}  # any other has LLVM's own name
_WHOLE_INTRINSICS = {"maximum": "smax", "minimum": "smin", "unsigned minimum": "umin"}
_FOLDED = {"add": operator.add, "multiply": operator.mul}


@dataclass
class _Scope:
    """The body of a loop, which is still open to further instructions."""

    variable: Any
    lines: list[str] = field(default_factory=list)
    known: dict[str, str] = field(default_factory=dict)


@dataclass
class Loop:
    counter: str
    carried: str  # holds the result once the loop has ended
    next_carried: str = "undef"
    next_counter: str | None = None


def constant(value: float) -> str:
    number = f"double 0x{struct.pack('>d', float(value)).hex()}"
    return f"<{', '.join([number] * LANE_COUNT)}>"


class LlvmBuilder:
    """Values are the names or literals that stand for them in the text."""

    def __init__(self) -> None:
        self._scopes = [_Scope(None)]
        self._names = (f"v{number}" for number in count())
        self._declarations: set[str] = set()

    def module(self, signature: str) -> str:
        body = [f"define {signature} nounwind {{", *self._scopes[0].lines, "}"]
        return "\n".join([*sorted(self._declarations), *body, "!0 = !{i32 1}"])

    def emit(self, instruction: str) -> str:
        scope = self._scopes[-1]
        if instruction not in scope.known:
            scope.known[instruction] = f"%{next(self._names)}"
            scope.lines.append(f"{scope.known[instruction]} = {instruction}")
        return scope.known[instruction]

    def do(self, statement: str) -> None:
        self._scopes[-1].lines.append(statement)

    def intrinsic(self, returns: str, name: str, *arguments: tuple[str, object]) -> str:
        """The text of a call, with each argument given as its type and value."""
        self._declarations.add(f"declare {returns} @llvm.{name}({', '.join(kind for kind, _ in arguments)})")
        return f"call {returns} @llvm.{name}({', '.join(f'{kind} {value}' for kind, value in arguments)})"

    # Whole numbers and memory

    def whole(self, name: str, left: object, right: object) -> str:
        if name in _FOLDED and str(left).isdigit() and str(right).isdigit():
            return str(_FOLDED[name](int(str(left)), int(str(right))))
        if intrinsic := _WHOLE_INTRINSICS.get(name):
            return self.emit(self.intrinsic("i64", f"{intrinsic}.i64", ("i64", left), ("i64", right)))
        return self.emit(f"{_WHOLE_INSTRUCTIONS.get(name, name)} i64 {left}, {right}")

    def offset(self, pointer: str, size: object) -> str:
        return self.emit(f"getelementptr i8, ptr {pointer}, i64 {size}")

    def load(self, kind: str, pointer: str) -> str:
        return self.emit(f"load {kind}, ptr {pointer}, align 1")

    def store(self, vector: str, pointer: str, *, streamed: bool = False) -> None:
        how = f"align {8 * LANE_COUNT}, !nontemporal !0" if streamed else "align 8"
        self.do(f"store {FLOAT_VECTOR} {vector}, ptr {pointer}, {how}")

    def stack_memory(self, vectors: int) -> str:
        memory = f"%{next(self._names)}"
        self._scopes[0].lines.insert(0, f"{memory} = alloca {FLOAT_VECTOR}, i64 {vectors}")
        return memory

    # Vectors

    def vector(self, kind: str, entries: Iterable[str]) -> str:
        built = "poison"
        for lane, entry in enumerate(entries):
            built = self.emit(f"insertelement <{LANE_COUNT} x {kind}> {built}, {kind} {entry}, i32 {lane}")
        return built

    def shuffle(self, left: str, right: str, lanes: Sequence[int]) -> str:
        picks = ", ".join(f"i32 {lane}" for lane in lanes)
        return self.emit(
            f"shufflevector {FLOAT_VECTOR} {left}, {FLOAT_VECTOR} {right}, <{LANE_COUNT} x i32> <{picks}>"
        )

    def compare(self, comparison: str, left: str, right: str) -> str:
        return self.emit(f"fcmp {comparison} {FLOAT_VECTOR} {left}, {right}")

    def choose(self, flags: str, then: str, otherwise: str) -> str:
        return self.emit(f"select {FLAG_VECTOR} {flags}, {FLOAT_VECTOR} {then}, {FLOAT_VECTOR} {otherwise}")

    # Control

    @contextmanager
    def loop(self, variable: Any, start: object, stop: object, first: str = constant(0)) -> Iterator[Loop]:
        name = next(self._names)
        loop = Loop(f"%{name}.at", f"%{name}.carried")
        self._scopes.append(_Scope(variable))
        yield loop
        following = loop.next_counter or self.whole("add", loop.counter, 1)
        body = self._scopes.pop().lines
        self._scopes[-1].lines += [
            f"br label %{name}.enter\n{name}.enter:\nbr label %{name}.test\n{name}.test:",
            f"{loop.counter} = phi i64 [{start}, %{name}.enter], [{following}, %{name}.again]",
            f"{loop.carried} = phi {FLOAT_VECTOR} [{first}, %{name}.enter], [{loop.next_carried}, %{name}.again]",
            f"%{name}.more = icmp slt i64 {loop.counter}, {stop}",
            f"br i1 %{name}.more, label %{name}.body, label %{name}.end\n{name}.body:",
            *body,
            f"br label %{name}.again\n{name}.again:\nbr label %{name}.test\n{name}.end:",
        ]

    @contextmanager
    def branches(self, condition: str) -> Iterator[Callable[[], None]]:
        """What is written runs if the condition holds; after the function given is called, if it does not."""
        name = next(self._names)
        self.do(f"br i1 {condition}, label %{name}.then, label %{name}.else\n{name}.then:")
        yield partial(self.do, f"br label %{name}.end\n{name}.else:")
        self.do(f"br label %{name}.end\n{name}.end:")

    @contextmanager
    def hoisted(self, varies_with: frozenset[Any], outermost: int = 1) -> Iterator[None]:
        """Write into the outermost loop that has all that a value varies with; at 1, once for each row."""
        depth = max(
            [outermost, *(at for at, scope in enumerate(self._scopes) if scope.variable in varies_with)]
        )
        self._scopes, inner = self._scopes[: depth + 1], self._scopes[depth + 1 :]
        yield
        self._scopes += inner
