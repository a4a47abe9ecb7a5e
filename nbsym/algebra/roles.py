"""Which of a model's arrays describe the test, told from what sums to 1."""

from dataclasses import dataclass, replace
from functools import lru_cache

from sympy import Expr, Indexed, IndexedBase, S, Sum, Symbol

from nbsym.algebra.indices import unused_index
from nbsym.algebra.model import K_STAGE, Array, Model, name_of
from nbsym.algebra.sums import Limit
from nbsym.algebra.symbols import b, d, k, rho, tau
from nbsym.errors import InputError


@dataclass(frozen=True)
class Roles:
    """A table of results by stages: the rates at each stage with their prevalences, or else joint shares."""

    table: IndexedBase | None
    prevalences: IndexedBase | None
    is_joint: bool = False
    stage_axis: int | None = 1  # None if nothing says which index of a joint table is the true stage
    first: Expr = S.Zero
    last: Expr = k - 1
    letters: tuple[Symbol, Symbol] = (b, d)  # for the first index of the table and the second
    margin: IndexedBase | None = None  # the author's name for a joint table's sum at each stage

    @property
    def size(self) -> Symbol:
        return next(iter(self.last.free_symbols), k)

    @property
    def fixed_size(self) -> int | None:
        return int(self.last - self.first + 1) if self.last.is_Integer else None

    @property
    def result(self) -> Limit:
        return self.letters[self.stage_axis == 0], self.first, self.last

    @property
    def stage(self) -> Limit:
        return self.letters[self.stage_axis != 0], self.first, self.last

    def size_at(self, stages: Expr | int) -> dict[Symbol, Expr]:
        """The value of the author's size at this number of stages; nothing if that number is fixed."""
        return {} if self.fixed_size else {self.size: self.size - self.last + self.first + stages - 1}

    def cell(self, result: Expr, stage: Expr) -> Indexed:
        return Indexed(self.table, *((stage, result) if self.stage_axis == 0 else (result, stage)))

    def share(self, stage: Expr) -> Expr:
        """The prevalence of a stage."""
        if not self.is_joint:
            return Indexed(rho if self.prevalences is None else self.prevalences, stage)
        if self.margin is not None:
            return self.margin[stage]
        result = unused_index(stage) if stage.has(self.result[0]) else self.result[0]
        return Sum(self.cell(result, stage), (result, self.first, self.last))

    def require_stage_axis(self, why: str) -> None:
        if self.stage_axis is None:
            at = ["i", "j"] if self.first == 0 else [f"{letter}-{self.first}" for letter in "ij"]
            raise InputError(
                f"{why}, and nothing says which index of {self.table} is the true stage. If it is the second, "
                f"add the definition '{self.table}[i,j] := rho[{at[1]}]*tau[{at[0]},{at[1]}]'; if the first, "
                f"'{self.table}[i,j] := rho[{at[0]}]*tau[{at[1]},{at[0]}]'."
            )


STANDARD = Roles(tau, rho)


@lru_cache(maxsize=64)
def roles_of(model: Model, *names: str) -> Roles:
    """The roles of the author's own arrays or, if `names` are given, of those among them; else tau and rho."""
    defined = {name_of(left) for left, _ in model.definitions}
    own = [
        array
        for array in model.arrays
        if array.sums_over and array not in K_STAGE.arrays and array.name not in defined
        if len(set(array.axes)) == 1 and (not names or array.name in names)
    ]
    table = _only([array for array in own if len(array.axes) == 2], "the table of results by stages")
    vectors = [array for array in own if len(array.axes) == 1]
    is_joint = table is not None and len(table.sums_over) == 2
    shares = None if is_joint else _only(vectors, "the prevalences")
    if not (either := table or shares):
        return STANDARD
    if table and shares and table.axes[0] != shares.axes[0]:
        raise InputError(f"{table.name} and {shares.name} number the stages differently.")
    first, last = map(S, either.axes[0])
    roles = Roles(None, IndexedBase(shares.name) if shares else None, is_joint, first=first, last=last)
    if table is None:
        return replace(roles, letters=(Symbol("i"), Symbol("j")))
    stage_axis = table.stage_axis if is_joint else 1 - table.sums_over[0]
    roles = replace(
        roles, table=IndexedBase(table.name), stage_axis=stage_axis, letters=_letters(model, table)
    )
    margins = (
        left.base
        for left, right in model.definitions
        if is_joint and isinstance(left, Indexed) and left.rank == 1 and isinstance(right, Sum)
        if right.as_dummy() == roles.share(left.indices[0]).as_dummy()
    )
    return replace(roles, margin=next(margins, None))


def _only(arrays: list[Array], role: str) -> Array | None:
    if len(arrays) > 1:
        raise InputError(
            f"Both {arrays[0].name} and {arrays[1].name} sum to 1, so either could be {role}. Define them in "
            "terms of tau[b,d] and rho[d], whose indices start at 0."
        )
    return arrays[0] if arrays else None


def _letters(model: Model, table: Array) -> tuple[Symbol, Symbol]:
    """The letters with which the author indexes the table."""
    for _, right in model.definitions:
        for entry in sorted(right.atoms(Indexed), key=str):
            indices = entry.indices
            if (
                entry.base.name == table.name
                and len(set(indices)) == 2
                and all(at.is_Symbol for at in indices)
            ):
                return indices[0], indices[1]
    return Symbol("i"), Symbol("j")
