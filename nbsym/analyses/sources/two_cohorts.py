"""A simulated study of pancreatic cancer, in two cohorts. The numbers are invented."""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from pandas import DataFrame

_STAGES = ("control", "benign", "cancer")
_SUBJECTS, _CLINICS = 900, 30


def two_cohorts() -> "DataFrame":
    import pandas as pd

    rng = np.random.default_rng(1)
    clinic = np.sort(rng.integers(_CLINICS, size=_SUBJECTS))
    later = clinic >= 18  # the second cohort has fewer cancers, and earlier ones
    stage = (rng.uniform(size=_SUBJECTS)[:, None] > np.where(later[:, None], [0.36, 0.78], [0.3, 0.62])).sum(
        axis=1
    )
    age = rng.normal(np.array([55, 58, 66])[stage], 11).round().astype(int)
    male = rng.uniform(size=_SUBJECTS) < np.array([0.42, 0.5, 0.58])[stage]
    blood = rng.normal(
        np.array([1.9, 2.7, 5.3])[stage] - 0.7 * (later & (stage == 2)), np.array([0.8, 1.1, 1.8])[stage]
    )
    urine = rng.normal(np.array([-0.7, 0, 1.1])[stage] + rng.normal(0, 0.3, _CLINICS)[clinic], 1)
    scan = np.digitize(rng.normal(np.array([0, 0.9, 2.2])[stage]), [0.8, 1.8])
    # Someone else's model, which overrates the risk of cancer.
    odds = np.exp(np.outer(0.9 * (blood - 3) + 0.6 * urine, [0, 1, 1.8]) + np.array([0, 0.9, 0.3]))
    risks = (odds / odds.sum(axis=1, keepdims=True)).round(4)
    return pd.DataFrame(
        {
            "patient": [f"simulated-{row + 1:03}" for row in range(_SUBJECTS)],
            "cohort": np.where(later, "B", "A"),
            "clinic": [f"C{number + 1:02}" for number in clinic],
            "weight": np.array([8, 3, 1])[stage] * np.where(age < 60, 2, 1),
            "age": age,
            "sex": np.where(male, "M", "F"),
            "diagnosis": pd.Categorical.from_codes(stage, _STAGES, ordered=True),
            "CA19_9": np.where(rng.uniform(size=_SUBJECTS) < 0.05, np.nan, np.exp(blood).round(1)),
            "urine": np.exp(urine).round(3),
            "scan": np.array(["low", "mid", "high"])[scan],
            **{f"p_{name}": risk for name, risk in zip(_STAGES, risks.T, strict=True)},
        }
    )
