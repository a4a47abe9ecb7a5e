"""The simulated studies on which other packages' answers are stored."""

import numpy as np
import pandas as pd

THRESHOLDS = [0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.8]
STUDIES = {  # subjects, prevalence, and the decimals to which the markers are rounded
    "continuous": (240, 0.35, 6),
    "tied": (400, 0.5, 0),
    "rare": (900, 0.06, 2),
}


def study(name):
    """Two correlated markers and a risk. NumPy promises that RandomState's numbers never change."""
    subjects, prevalence, decimals = STUDIES[name]
    rng = np.random.RandomState(subjects)
    ill = (rng.uniform(size=subjects) < prevalence).astype(int)
    latent = rng.normal(size=subjects) * (1 + 0.4 * ill) + 1.2 * ill
    other = 0.5 * latent + rng.normal(size=subjects)
    log_odds = np.log(prevalence / (1 - prevalence)) + 1.4 * latent - 0.5
    return pd.DataFrame(
        {
            "ill": ill,
            "x": (2 * latent).round(decimals),
            "z": np.exp(other).round(decimals + 1),
            "risk": (1 / (1 + np.exp(-log_odds))).clip(0.01, 0.99).round(2),  # many fall on a threshold
        }
    )
