"""How the subjects were sampled: weights, clusters and survey strata."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nbsym.data.categories import Column
from nbsym.data.columns import RowNamer
from nbsym.data.spelling import quoted, shown
from nbsym.errors import InputError


@dataclass(frozen=True, eq=False)
class Design:
    """A domain keeps every cluster of the whole design, since those without its subjects add variance too."""

    weights: NDArray[np.float64]  # of each subject; all 1 unless `weighted`
    # Each subject's, as a position in `strata`; a row is its own unless `clustered`.
    clusters: NDArray[np.intp]
    strata: NDArray[np.intp]  # of each cluster of the whole design; all 0 unless `stratified`
    weighted: bool
    clustered: bool
    stratified: bool

    def subset(self, subjects: NDArray[Any]) -> "Design":
        return replace(self, weights=self.weights[subjects], clusters=self.clusters[subjects])


def design_of(
    weights: Column | None,
    cluster: Column | None,
    strata: Column | None,
    used: NDArray[np.bool_],
    place: RowNamer,
) -> Design:
    """The design of all rows. Those that are `used` need a value in each column; others may lack one."""
    sampled = np.ones(len(used), bool)
    if weights is not None:
        _check_weights(weights, used, place)
        sampled = ~np.isnan(weights.values)
        used = used & (weights.values > 0)
    for column in filter(None, (cluster, strata)):
        absent = np.isnan(column.values)
        if (absent & used).any():
            raise InputError(
                f"{quoted(column.name)} is missing at {place(int(np.argmax(absent & used)))}. Every subject "
                "needs a cluster and a survey stratum where those are given: fill it in, or remove the row."
            )
        sampled &= ~absent
    in_stratum = (
        np.zeros(sampled.sum(), np.intp) if strata is None else strata.values[sampled].astype(np.intp)
    )
    clusters = np.full(len(used), -1)
    if cluster is None:
        clusters[sampled], of_clusters = np.arange(len(in_stratum)), in_stratum
    else:  # a label may repeat in another stratum, where it names another cluster
        count = len(used)
        nested = in_stratum * count + cluster.values[sampled].astype(np.intp)
        pairs, clusters[sampled] = np.unique(nested, return_inverse=True)
        of_clusters = pairs // count
    _check_pairs(of_clusters, cluster, strata)
    return Design(
        weights=np.ones(len(used)) if weights is None else weights.values,
        clusters=clusters,
        strata=np.unique(of_clusters, return_inverse=True)[1] if strata else of_clusters,
        weighted=weights is not None,
        clustered=cluster is not None,
        stratified=strata is not None,
    )


def _check_weights(weights: Column, used: NDArray[np.bool_], place: RowNamer) -> None:
    values = weights.values
    if (wrong := used & ~((values >= 0) & (values < np.inf))).any():
        row = int(wrong.argmax())
        held = "missing" if np.isnan(values[row]) else shown(values[row])
        raise InputError(
            f"The weight {quoted(weights.name)} is {held} at {place(row)}. Each subject needs a finite weight "
            "that is not negative; 0 leaves a row out."
        )


def _check_pairs(of_clusters: NDArray[np.intp], cluster: Column | None, strata: Column | None) -> None:
    lonely = np.flatnonzero(np.bincount(of_clusters) == 1)
    if len(lonely) and strata is not None and strata.levels:
        raise InputError(
            f"The survey stratum {quoted(strata.levels[lonely[0]])} of {quoted(strata.name)} has only one "
            f"{'cluster' if cluster else 'row'}, so its variance is unknown. Merge it with a similar stratum; to "
            "study part of a survey, give the whole file with --where."
        )
    if len(lonely) and cluster is not None:
        raise InputError(f"{quoted(cluster.name)} holds only one cluster, and a variance needs at least two.")
