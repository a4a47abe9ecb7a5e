"""`nbsym.example`: data to try the toolkit on."""

from pathlib import Path
from statistics import NormalDist
from typing import TYPE_CHECKING

import numpy as np

from nbsym.analyses.sources.two_cohorts import two_cohorts
from nbsym.errors import require_choice

if TYPE_CHECKING:
    from pandas import DataFrame

DATA = Path(__file__).parent / "files"
ADNI_STAGES = ("CN", "MCI", "Dementia")
ADNI_PREVALENCE = (0.72, 0.20, 0.08)

# Table 5.1 of Ahmed (2022): the number of subjects, mean and standard deviation in each stage.
_TABLE_5_1 = {
    "ABETA142": ((114, 205.59, 55.09), (255, 159.27, 52.19), (45, 141.67, 44.38)),
    "TAU": ((114, 69.68, 30.37), (252, 108.24, 59.43), (43, 118.12, 65.30)),
    "PTAU181P": ((114, 24.86, 14.58), (256, 37.50, 18.85), (45, 38.11, 18.94)),
    "Hippocampus": ((100, 7265.68, 826.03), (197, 6298.47, 1109.42), (34, 5301.94, 929.43)),
    "WholeBrain": ((112, 1_004_949, 104_189), (252, 999_015, 112_557), (44, 943_771, 116_078)),
}
_STAGE_SIZES = (114, 256, 45)


def example(name: str = "cohort") -> "DataFrame":
    """A built-in example as a data frame.

    - "cohort": 415 simulated subjects. Each marker is lognormal, with the sizes, means and standard deviations of
      Table 5.1 of Ahmed (2022), and independent of the others within a stage. They are not patients.
    - "study": 900 simulated patients in two cohorts and 30 clinics, with pancreatic cancer, benign disease or neither.
    - "adni": the published classification matrices of five markers of Alzheimer's disease (its Table 5.4).
    - "wbc": white-cell strata for bacteraemia, a reconstruction from a lecture's printed rates.

    >>> import nbsym
    >>> nbsym.example("cohort").Stage.value_counts(sort=False).to_dict()
    {'CN': 114, 'MCI': 256, 'Dementia': 45}
    """
    import pandas as pd

    require_choice("The example", name, ("cohort", "study", "adni", "wbc"))
    if name == "study":
        return two_cohorts()
    if name != "cohort":
        return pd.read_csv(DATA / ("wbc.csv" if name == "wbc" else "adni-matrices.csv"))
    rng = np.random.default_rng(0)
    stages = np.repeat(ADNI_STAGES, _STAGE_SIZES)
    columns = {
        "Subject": [f"simulated-{subject + 1:03}" for subject in range(len(stages))],
        "Stage": pd.Categorical(stages, ADNI_STAGES, ordered=True),
    }
    for marker, summaries in _TABLE_5_1.items():
        parts = []
        for size, (measured, mean, sd) in zip(_STAGE_SIZES, summaries, strict=True):
            variance = np.log1p((sd / mean) ** 2)
            logs = NormalDist(np.log(mean) - variance / 2, np.sqrt(variance))
            # One draw from each equally likely slice, so that the sample's summaries stay near the published ones.
            shares = (np.arange(measured) + rng.uniform(size=measured)) / measured
            values = np.exp([logs.inv_cdf(share) for share in shares]).round(1)
            parts.append(rng.permutation(np.pad(values, (0, size - measured), constant_values=np.nan)))
        columns[marker] = np.concatenate(parts)
    return pd.DataFrame(columns)
