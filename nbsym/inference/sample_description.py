"""What a result keeps of its cohort."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nbsym.data.arrays import Floats, Integers
from nbsym.data.cohort import Cohort


@dataclass(frozen=True)
class SampleDescription:
    """Who was studied, and how they were sampled. It holds no subject's data."""

    sizes: Integers  # by stage
    left_out: Mapping[str, int]  # rows, by the reason: "stage", "where" or "weight"
    options: Mapping[str, Any]  # the cohort's, such as the columns of weights and clusters
    clusters: int | None = None
    strata: int | None = None
    largest_clusters: Floats | None = None  # by stage: the greatest share of it that one cluster holds

    @classmethod
    def of(cls, cohort: Cohort) -> "SampleDescription":
        sample, design = cls(cohort.sizes, cohort.left_out, cohort.options), cohort.design
        if design is None:
            return sample
        clusters = np.unique(design.clusters)
        strata = len(np.unique(design.strata[clusters])) if design.stratified else None
        if not design.clustered:
            return replace(sample, strata=strata)
        largest = [
            np.bincount(design.clusters, design.weights * (cohort.codes == at)).max()
            for at in range(cohort.k)
        ]
        return replace(
            sample, clusters=len(clusters), strata=strata, largest_clusters=largest / cohort.totals
        )

    def record(self) -> dict[str, Any]:
        columns = {role: self.options.get(role) for role in ("weights", "cluster", "survey_strata", "where")}
        return {
            "n": self.sizes,
            "left_out": self.left_out,
            **columns,
            "clusters": self.clusters,
            "strata": self.strata,
        }
