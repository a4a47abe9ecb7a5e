"""Stage labels as codes 0..k-1, in an order that is given or beyond doubt."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nbsym.data.arrays import BLOCK
from nbsym.data.columns import Distinct, RowNamer, distinct, place_in
from nbsym.data.spelling import (
    MISSING,
    LabelKey,
    comma_separated,
    label_key,
    label_text,
    missing_keys,
    quoted,
    quoted_list,
    shown,
)
from nbsym.errors import InputError, suggestion

MAX_LABELS = 50  # of stages, of groups, or of a column's levels

LabelOrder = str | Iterable[Any]


@dataclass(frozen=True)
class Stages:
    labels: list[str]  # from disease-free to most severe; pooled labels are joined by "|"
    codes: NDArray[np.int8]  # for each row, a position in `labels`, or -1 if the stage is missing


@dataclass(frozen=True)
class StoredLabel:
    """One distinct value of the column."""

    position: int
    key: LabelKey
    text: str
    alias: str | None  # its value label in an SPSS, Stata or SAS file

    @property
    def keys(self) -> list[LabelKey]:
        return [self.key] if self.alias is None else [self.key, label_key(self.alias)]

    @property
    def absent(self) -> bool:
        """Whether it is one of the usual ways to write a missing value."""
        return not MISSING.isdisjoint(self.keys)

    @property
    def described(self) -> str:
        return self.text if self.alias is None else f"{self.text} = {self.alias}"


def labels_in(column: Distinct, value_labels: Mapping[Any, str], missing: Set[LabelKey]) -> list[StoredLabel]:
    """The column's distinct values, without those that the user calls missing."""
    aliases = {label_key(code): shown(text) for code, text in value_labels.items()}
    found = [
        StoredLabel(at, key := label_key(cell), label_text(cell), aliases.get(key))
        for at, cell in enumerate(column.values)
    ]
    return [label for label in found if missing.isdisjoint(label.keys)]


def ranks_of(
    column: Distinct, found: list[StoredLabel], rank_of: Mapping[LabelKey, int]
) -> tuple[NDArray[np.intp], list[StoredLabel]]:
    """The stage or level of each distinct value, -1 if it has none; and the labels that occur and should have one."""
    ranks = np.full(len(column.values), -1)
    for label in found:
        ranks[label.position] = next((rank_of[key] for key in label.keys if key in rank_of), -1)
    unranked = (ranks < 0) & _occurring(column)
    return ranks, [label for label in found if unranked[label.position] and not label.absent]


def pool_keys(pool: str) -> set[LabelKey]:
    """What "a|b" stands for: each of its parts, or a label that is spelt just so."""
    return {label_key(pool), *map(label_key, pool.split("|"))}


def encode_stages(
    labels: ArrayLike,
    *,
    order: LabelOrder | None = None,
    missing: Iterable[object] = (),
    name: str = "stages",
    place: RowNamer | None = None,
    value_labels: Mapping[Any, str] | None = None,
) -> Stages:
    """Number the stages from 0. `order` is like '1|2,3,4' or [[1, 2], 3, 4], mildest first.

    Without it the order is that of an ordered categorical, of booleans, or of numbers that are not negative
    and have no gap above 1.
    """
    column = distinct(labels, name)
    codes = missing_keys(missing)
    found = labels_in(column, value_labels or {}, codes)
    occurs = _occurring(column)
    if order is None:
        found = [label for label in found if not label.absent]
        pools = _natural_order(found, name, column.ordered)
    else:
        found = [label for label in found if occurs[label.position]]
        pools = parse_order(order, whole={key for label in found for key in label.keys})
    stage_of = {label_key(cell): stage for stage, pool in enumerate(pools) for cell in pool}
    if both := [shown(cell) for pool in pools for cell in pool if label_key(cell) in codes]:
        raise InputError(f"{quoted_list(both)} is both in --order and in --missing; take it out of one.")

    table, outside = ranks_of(column, found, stage_of)
    if outside:
        first_at = (place or place_in(labels))(column.first_row(outside[0].position))
        raise _outside_the_order(outside, name, first_at, pools)
    if order is None:
        first = {label.key: label.alias or label.text for label in reversed(found)}
        names = [first[label_key(pool[0])] for pool in pools]
        names = names if len(set(names)) == len(names) else [pool[0] for pool in pools]
    else:
        names = ["|".join(pool) for pool in pools]
    if empty := [names[stage] for stage in sorted(set(range(len(pools))) - set(table[occurs].tolist()))]:
        held = quoted_list(
            dict.fromkeys(label.described for label in found if occurs[label.position] and label.described)
        )
        raise InputError(
            f"No subject has the stage {quoted_list(empty)}; {quoted(name)} holds {held or 'no stage'}. "
            "Give an --order without it, or pool it with a neighbour as in 'a|b,c'."
        )
    return Stages(names, _looked_up(table.astype(np.int8), column.index))


def parse_order(order: LabelOrder, *, whole: Set[LabelKey] = frozenset()) -> list[list[str]]:
    """The labels of each stage. A label in `whole` is not split at a "|" that it contains."""
    if isinstance(order, str):
        items: list[Any] = comma_separated(order)
    elif isinstance(order, Iterable) and not isinstance(order, Set | Mapping):
        items = list(order)
    else:
        raise InputError(f"The order must be a list of stages or text like 'CN,MCI,AD'; got {order!r}.")
    pools = []
    for item in items:
        if isinstance(item, str):
            item = [item] if label_key(item) in whole else item.split("|")
        pool = item if isinstance(item, Iterable) else [item]
        pools.append([label_text(cell) for cell in pool])
    if not all(pool and all(pool) for pool in pools):
        raise InputError(f"The order {order!r} has an empty label; write it like '1|2,3,4'.")
    counts = Counter(label_key(cell) for pool in pools for cell in pool)
    if twice := [cell for pool in pools for cell in pool if counts[label_key(cell)] > 1]:
        raise InputError(f"The order names {quoted(twice[0])} twice; each label belongs to one stage.")
    if not 2 <= len(pools) <= MAX_LABELS:
        raise InputError(
            f"The order must name at least two stages and at most {MAX_LABELS}, with commas between them; "
            f"got {quoted_list('|'.join(pool) for pool in pools) or 'none'}."
        )
    return pools


def pooled_labels(order: LabelOrder) -> list[str]:
    """One label for each stage of the order, with those of a pool joined by "|"."""
    return ["|".join(pool) for pool in parse_order(order)]


def _occurring(column: Distinct) -> NDArray[np.bool_]:
    """Only an ordered categorical lists values that no row has."""
    occurs = np.full(len(column.values), not column.ordered)
    if column.ordered:
        occurs[column.index] = True
    return occurs


def _natural_order(found: list[StoredLabel], name: str, ordered: bool) -> list[list[str]]:
    unique = list({label.key: label for label in found}.values())
    numbers = sorted(label.key for label in unique if isinstance(label.key, float))
    if not ordered:
        unique.sort(key=lambda label: label.key if isinstance(label.key, float) else np.inf)
    holds = f"{quoted(name)} holds {quoted_list(label.described for label in unique) or 'no stage'}"
    if len(unique) < 2:
        raise InputError(f"At least two stages are needed, but {holds}{' only' if unique else ''}.")
    if len(unique) > MAX_LABELS:
        raise InputError(
            f"{quoted(name)} has {len(unique):,} different values, and the limit is {MAX_LABELS} stages. "
            "Check that it is the stage and not a marker."
        )
    if not ordered:
        fix = "List the stages from disease-free to most severe with --order (order= in Python), and name "
        fix += "any code for a missing stage with --missing."
        if len(numbers) < len(unique):
            raise InputError(f"The order of the stages is not known: {holds}. {fix}")
        odd = [number for number in numbers if not 0 <= number < np.inf]
        odd += [high for low, high in pairwise(numbers) if high - low > 1 + 1e-9]
        if odd:
            raise InputError(f"{holds}, where {shown(odd[0])} may be a code for a missing stage. {fix}")
    return [[label.text] for label in unique]


def _outside_the_order(
    outside: list[StoredLabel], name: str, first_at: str, pools: list[list[str]]
) -> InputError:
    hint = suggestion(outside[0].alias or outside[0].text, (cell for pool in pools for cell in pool))
    return InputError(
        f"{quoted(name)} holds {quoted_list(dict.fromkeys(label.described for label in outside))} (first at "
        f"{first_at}), which the order {quoted_list('|'.join(pool) for pool in pools)} lacks.{hint} "
        "Add each to --order, or name it with --missing to leave those rows out."
    )


def _looked_up(table: NDArray[np.int8], index: NDArray[Any]) -> NDArray[np.int8]:
    if index.dtype == np.int8 and np.array_equal(table, np.arange(len(table))):
        return index
    codes = np.empty(len(index), np.int8)
    for start in range(0, len(index), BLOCK):  # NumPy widens the index, so a whole column would be copied
        table.take(index[start : start + BLOCK], out=codes[start : start + BLOCK], mode="wrap")
    return codes


def split_index(stages: Sequence[str], split: Any) -> int:
    """The position of the stage that `split` names as the mildest diseased one."""
    for at, stage in enumerate(stages[1:], 1):
        if label_key(split) in (label_key(stage), label_key(stage.split("|")[0])):
            return at
    raise InputError(
        f"split names the mildest stage that counts as diseased, one of {quoted_list(stages[1:])}; got {split!r}."
    )
