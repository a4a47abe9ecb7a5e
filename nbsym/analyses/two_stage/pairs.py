"""Which subjects two markers share, and so how their areas are compared."""

import numpy as np

from nbsym.analyses.two_stage.samples import Sample
from nbsym.data.arrays import Floats, Integers
from nbsym.data.sorting import sorted_groups
from nbsym.data.spelling import quoted
from nbsym.errors import InputError
from nbsym.estimation.two_stage.areas import AreaDifference, paired_difference, unpaired_difference
from nbsym.inference.volume import volume_from


def shared_rows(first: Sample, second: Sample) -> tuple[Floats, Floats, Integers] | None:
    """Both markers, and stages that are negative where either is missing; None if they share no subject."""
    if first.rows is None or second.rows is None or not np.array_equal(first.rows[1], second.rows[1]):
        return None
    (one, codes), (other, _) = first.rows, second.rows
    codes = np.where(np.isnan(one) | np.isnan(other), -1, codes)
    return (one, other, codes) if (codes >= 0).any() else None


def _require_unchanged(sample: Sample) -> None:
    """A curve keeps no copy of the user's arrays."""
    if sample.rows and not all(map(np.array_equal, sorted_groups(*sample.rows, 2), sample.marker.arrays)):
        raise InputError(
            f"The values of {quoted(sample.name)} have changed since its curve was made; make it again."
        )


def compare_areas(first: Sample, second: Sample, paired: bool | None) -> AreaDifference:
    samples = first, second
    shared = shared_rows(first, second) if paired or paired is None else None
    if shared is None:
        if paired:
            raise InputError(
                "A paired comparison needs both markers on the same subjects, in the same order of rows. "
                "For separate samples or tables, give paired=False."
            )
        areas, errors = zip(*(volume_from(sample.marker.placements()) for sample in samples), strict=True)
        return unpaired_difference(
            areas, errors, (round(first.marker.sizes.sum()), round(second.marker.sizes.sum()))
        )
    for sample in samples:
        _require_unchanged(sample)
    one, other, codes = shared
    for stage, label in enumerate(first.stages):
        if not (codes == stage).any():
            raise InputError(
                f"No subject in stage {label} has both {quoted(first.name)} and {quoted(second.name)}, so their "
                "areas cannot be compared."
            )
    return paired_difference((one, other), (first.marker.higher, second.marker.higher), codes)
