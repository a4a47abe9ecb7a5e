"""Several markers as one score, by ordinal logistic regression.

`values` is (markers, subjects) with none missing, and every stage needs two subjects.
"""

import warnings

import numpy as np

from nbsym.estimation import streams
from nbsym.estimation.arrays import Floats, Integers

FOLDS = 10


def log_odds_model(values: Floats, codes: Integers) -> tuple[float, Floats]:
    """The intercept and slopes, in the markers' units, of the log odds of any diseased stage."""
    from statsmodels.miscmodels.ordinal_model import OrderedModel

    means, sds = values.mean(axis=1), values.std(axis=1)
    sds[sds == 0] = 1
    with warnings.catch_warnings():
        # Where the markers separate the stages the slopes have no finite maximum, but the scores still rank.
        warnings.simplefilter("ignore")
        model = OrderedModel(codes, (values.T - means) / sds, distr="logit", hasconst=False)
        fitted = model.fit(method="bfgs", maxiter=500, disp=False, skip_hessian=True).params
    slopes = fitted[: len(values)] / sds
    return float(-fitted[len(values)] - slopes @ means), slopes


def out_of_fold_scores(values: Floats, codes: Integers, seed: int) -> Floats:
    """Each subject's log odds of disease, from a model that never saw that subject. Folds are stratified."""
    shuffled = np.random.default_rng([seed, streams.FOLDS]).permutation(len(codes))
    folds = np.empty(len(codes), dtype=np.int64)
    folds[shuffled[np.argsort(codes[shuffled], kind="stable")]] = np.arange(len(codes)) % FOLDS
    scores = np.empty(len(codes))
    for fold in np.unique(folds):
        held_out = folds == fold
        intercept, slopes = log_odds_model(values[:, ~held_out], codes[~held_out])
        scores[held_out] = intercept + slopes @ values[:, held_out]
    return scores
