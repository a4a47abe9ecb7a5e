"""Which subjects two markers share."""

from dataclasses import dataclass

import numpy as np

from nbsym.data.arrays import Floats, Integers
from nbsym.data.cohort import Cohort
from nbsym.data.sorting import sorted_groups
from nbsym.data.spelling import quoted
from nbsym.errors import InputError
from nbsym.inference.roc.markers import Marker
from nbsym.inference.roc.subject_marker import SubjectMarker


@dataclass(frozen=True)
class Pairing:
    cohort: Cohort
    values: tuple[Floats, Floats]  # each is missing wherever the other is
    sizes: Integers  # the subjects with both, by stage


def pairing_of(first: Marker, second: Marker, paired: bool | None = None) -> Pairing | None:
    """None for separate samples. Unless `paired` says which they are, it must be plain from their rows."""
    found = None
    if (paired or paired is None) and isinstance(first, SubjectMarker) and isinstance(second, SubjectMarker):
        found = _shared(first, second, insisted=bool(paired))
    if paired and found is None:
        raise InputError(
            "A paired comparison needs both markers on the same subjects: in the same order of rows, or in Series "
            "that share an index. For separate samples or tables, give paired=False."
        )
    if found is not None and not found.sizes.all():
        raise InputError(
            f"No subject in stage {first.stages[found.sizes.argmin()]} has both {quoted(first.name)} and "
            f"{quoted(second.name)}, so their areas cannot be compared."
        )
    return found


def _shared(first: SubjectMarker, second: SubjectMarker, *, insisted: bool) -> Pairing | None:
    for marker in (first, second):  # a curve keeps no copy of the user's arrays
        now = sorted_groups(marker.sorted.values, marker.cohort.codes, 2)
        if not all(map(np.array_equal, now, marker.sorted.groups)):
            raise InputError(
                f"The values of {quoted(marker.name)} have changed since its curve was made; make it again."
            )
    other = _in_rows_of(first.cohort, second, insisted=insisted)
    if other is None:
        return None
    both = ~(np.isnan(first.sorted.values) | np.isnan(other))
    values = np.where(both, first.sorted.values, np.nan), np.where(both, other, np.nan)
    return (
        Pairing(first.cohort, values, np.bincount(first.cohort.codes[both], minlength=2))
        if both.any()
        else None
    )


def _in_rows_of(cohort: Cohort, marker: SubjectMarker, *, insisted: bool) -> Floats | None:
    """The marker's value for each subject of the other cohort, or None if it was measured on other subjects."""
    own, values = marker.cohort, marker.sorted.values
    if cohort.index is None or own.index is None or cohort.index.equals(own.index):
        if np.array_equal(cohort.codes, own.codes):
            return values
    elif own.index.is_unique and cohort.index.is_unique:
        places = own.index.get_indexer(cohort.index)
        shared = places >= 0
        if not shared.any():
            return None
        if np.array_equal(cohort.codes[shared], own.codes[places[shared]]):
            if not (insisted or (shared.all() and len(own) == len(cohort))):
                raise InputError(
                    f"{np.count_nonzero(shared):,} row labels occur in both curves, and others in only one. Give "
                    "paired=True if a label means the same subject in both, or paired=False for separate samples."
                )
            return np.where(shared, values[places], np.nan)
    if not insisted and np.array_equal(cohort.sizes, own.sizes):
        raise InputError(
            "The two curves have equally many subjects in each stage, but not in the same rows. If they are the "
            "same subjects, put them in one order; for separate samples, give paired=False."
        )
    return None
