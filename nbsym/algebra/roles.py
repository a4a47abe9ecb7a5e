"""Which of a model's arrays describe the test, told from what sums to 1."""

from dataclasses import dataclass, replace
from functools import lru_cache

from sympy import Expr, Indexed, IndexedBase, S, Sum, Symbol

from nbsym.algebra.indices import unused_index
from nbsym.algebra.model import K_STAGE, Array, Model
from nbsym.algebra.sums import Limit
from nbsym.algebra.symbols import b, d, i, j, k, rho, tau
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
    doubt: str = ""  # why these roles are only a guess, which is enough to print by
    holds_counts: bool = False  # in the place of joint shares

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

    @property
    def total(self) -> Expr:
        """What a joint table sums to."""
        if not self.holds_counts:
            return S.One
        return Sum(self.cell(self.result[0], self.stage[0]), self.result, self.stage)

    def share(self, stage: Expr) -> Expr:
        """The prevalence of a stage, times the `total`."""
        if not self.is_joint:
            return Indexed(rho if self.prevalences is None else self.prevalences, stage)
        if self.margin is not None:
            return self.margin[stage]
        result = unused_index(stage) if stage.has(self.result[0]) else self.result[0]
        return Sum(self.cell(result, stage), (result, self.first, self.last))

    def require_certainty(self) -> None:
        if self.doubt:
            raise InputError(
                f"{self.doubt}. Define the arrays that do not describe the test as numbers, or define them all "
                "in terms of tau[b,d] and rho[d], whose indices start at 0."
            )

    def require_stage_axis(self, why: str) -> None:
        self.require_certainty()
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
    """The roles of the author's own arrays, or else of tau and rho. Of several tables, `names` may choose one."""
    own = [
        array
        for array in model.arrays
        if array.is_distribution and array not in K_STAGE.arrays and array.name not in model.defined
        if len(set(array.axes)) == 1
    ]
    tables, vectors = (_likeliest([array for array in own if len(array.axes) == rank]) for rank in (2, 1))
    tables = [table for table in tables if table.name in names] or tables
    is_joint = bool(tables) and tables[0].is_joint
    vectors = [] if is_joint else vectors
    if not tables and not vectors:
        return STANDARD
    first, last = map(S, [*tables, *vectors][0].axes[0])
    shares = IndexedBase(vectors[0].name) if vectors else None
    roles = Roles(None, shares, is_joint, 1, first, last, (i, j), doubt=_doubt(tables, vectors))
    if not tables:
        return roles
    table = tables[0]
    stage_axis = table.stage_axis if is_joint else 1 - table.sums_over[0]
    roles = replace(roles, table=IndexedBase(table.name), stage_axis=stage_axis)
    roles = replace(roles, letters=_letters(model, table), holds_counts=table.holds_counts)
    margins = (
        left.base
        for left, right in model.definitions
        if is_joint and isinstance(left, Indexed) and left.rank == 1 and isinstance(right, Sum)
        if right.as_dummy() == roles.share(left.indices[0]).as_dummy()
    )
    return replace(roles, margin=next(margins, None))


def _likeliest(arrays: list[Array]) -> list[Array]:
    """Shares before counts, and those that are known to be about the true stage before the rest."""
    arrays = [array for array in arrays if not array.holds_counts] or arrays
    return [array for array in arrays if array.stage_axis is not None] or arrays


def _doubt(tables: list[Array], vectors: list[Array]) -> str:
    for arrays, role in ((tables, "the table of results by stages"), (vectors, "the prevalences")):
        if len(arrays) > 1:
            return f"Both {arrays[0].name} and {arrays[1].name} sum to 1, so either could be {role}"
    if tables and tables[0].sums_over == (tables[0].stage_axis,):
        return f"{tables[0].name} gives the stages at each result, and not the results at each stage"
    if tables and vectors and tables[0].axes[0] != vectors[0].axes[0]:
        return f"{tables[0].name} and {vectors[0].name} number the stages differently"
    return ""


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
    return i, j
