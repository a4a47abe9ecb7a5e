"""Several markers as one score, by ordinal logistic regression."""

import warnings

import numpy as np

from nbsym.estimation.arrays import Floats, Integers

FOLDS = 10


def out_of_fold_scores(values: Floats, codes: Integers, seed: int) -> Floats:
    """Each subject's log odds of disease, from a model that never saw that subject.

    `values` is (markers, subjects) with none missing. Folds are stratified, and every stage needs two subjects.
    """
    shuffled = np.random.default_rng([seed, 2]).permutation(len(codes))
    folds = np.empty(len(codes), dtype=np.int64)
    folds[shuffled[np.argsort(codes[shuffled], kind="stable")]] = np.arange(len(codes)) % FOLDS
    standard = ((values - values.mean(axis=1, keepdims=True)) / values.std(axis=1, keepdims=True)).T
    scores = np.empty(len(codes))
    for fold in np.unique(folds):
        held_out = folds == fold
        slopes, cutoff = _fit(standard[~held_out], codes[~held_out])
        scores[held_out] = standard[held_out] @ slopes - cutoff
    return scores


def _fit(standard: Floats, codes: Integers) -> tuple[Floats, float]:
    from statsmodels.miscmodels.ordinal_model import OrderedModel

    with warnings.catch_warnings():
        # Where the markers separate the stages the slopes have no finite maximum, but the scores still rank.
        warnings.simplefilter("ignore")
        model = OrderedModel(codes, standard, distr="logit", hasconst=False)
        fitted = model.fit(method="bfgs", maxiter=500, disp=False, skip_hessian=True).params
    markers = standard.shape[1]
    return fitted[:markers], float(fitted[markers])
