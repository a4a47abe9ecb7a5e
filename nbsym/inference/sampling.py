"""The variance of a total over subjects, as their sampling design gives it (Taylor linearisation).

Clusters are taken as drawn with replacement within their survey strata, as R's `survey` takes them.
"""

from math import inf
from statistics import NormalDist
from typing import Any

import numpy as np

from nbsym.data.arrays import Flags, Floats, Integers
from nbsym.data.cohort import Cohort
from nbsym.data.design import Design
from nbsym.rules.grouping import effective_size


def critical_value(level: float, freedom: float = inf) -> float:
    """The number of standard errors on each side of a two-sided interval."""
    if freedom == inf:
        return NormalDist().inv_cdf((1 + level) / 2)
    from scipy.special import stdtrit

    return float(stdtrit(freedom, (1 + level) / 2))


def degrees_of_freedom(*designs: Design | None) -> float:
    """The clusters that hold subjects of these domains, less their strata."""
    known = [design for design in designs if design is not None]
    if not known or not known[0].clustered:
        return inf
    clusters = np.unique(np.concatenate([design.clusters for design in known]))
    return max(len(clusters) - len(np.unique(known[0].strata[clusters])), 1)


def freedom_at_boundary(design: Design, diseased: Flags) -> float:
    """Fewer, if the diseased or the others lie in few clusters: a rate among them rests on those alone."""
    if not design.clustered:
        return inf
    sides = (np.bincount(design.clusters, design.weights * side) for side in (diseased, ~diseased))
    return max(
        min(degrees_of_freedom(design), *(effective_size(totals.astype(np.float64)) - 1 for totals in sides)),
        1,
    )


def cluster_totals(influences: Floats, design: Design) -> Floats:
    """(quantities, clusters), from each subject's weighted influence on each quantity."""
    return np.array([np.bincount(design.clusters, row, len(design.strata)) for row in influences])


def variance_between(totals: Floats, design: Design) -> Floats:
    """The variance of the sum of each row of `cluster_totals`."""
    sizes = np.bincount(design.strata)
    means = np.array([np.bincount(design.strata, row) / sizes for row in totals])
    return (totals - means[:, design.strata]) ** 2 @ _scales(sizes)[design.strata]


def variance_of_total(influences: Floats, cohort: Cohort) -> Floats:
    """For each row of (quantities, subjects), which includes any sampling weights and sums to 0."""
    if cohort.design is None:
        return np.einsum("qn,qn->q", influences, influences)
    return variance_between(cluster_totals(influences, cohort.design), cohort.design)


def covariance_of_cells(cells: Integers, count: int, design: Design) -> Floats:
    """The covariance of the total weights in `count` cells, given each subject's cell."""
    from scipy.sparse import csr_array

    def totals(weights: Floats, rows: Integers, height: int) -> Any:
        return csr_array((weights, (rows, cells)), shape=(height, count))

    sizes, strata = np.bincount(design.strata), design.strata[design.clusters]
    scaled = design.weights * np.sqrt(_scales(sizes))[strata]
    by_cluster = totals(scaled, design.clusters, len(design.strata))
    by_stratum = totals(scaled / np.sqrt(sizes)[strata], strata, len(sizes))
    return (by_cluster.T @ by_cluster - by_stratum.T @ by_stratum).toarray()


def _scales(sizes: Integers) -> Floats:
    return sizes / np.maximum(sizes - 1, 1)
