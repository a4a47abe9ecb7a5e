"""Rules with a regression or a scikit-learn face, beside their peers."""

import numpy as np
import statsmodels.api as sm
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import TunedThresholdClassifierCV
from statsmodels.miscmodels.ordinal_model import OrderedModel

import nbsym
from nbsym.sklearn import StageCuts
from tests.benchmarks.peers import agree, youden_by_sklearn
from tests.benchmarks.timing import Row, best_time, sample

FITS = 200


def covariates(rows, stages, terms):
    marker, codes = sample("continuous", rows, stages)
    others = np.random.default_rng(rows).normal(0.3 * codes[:, None], size=(rows, terms - 1))
    return np.column_stack([marker, others]), codes


def slopes_by_statsmodels(x, codes):
    if codes.max() == 1:
        return sm.Logit(codes, np.column_stack([x, np.ones(len(x))])).fit(disp=False).params[:-1]
    return (
        OrderedModel(codes, x, distr="logit")
        .fit(method="bfgs", disp=False, skip_hessian=True)
        .params[: x.shape[1]]
    )


def held_out_by_statsmodels(x, codes):
    rng, diseased, gains = np.random.default_rng(0), codes > 0, []
    for _ in range(FITS // 5):
        folds = rng.permutation(len(codes)) % 5
        for fold in range(5):
            kept = folds != fold
            scores = x @ slopes_by_statsmodels(x[kept], codes[kept])
            positive = scores >= youden_by_sklearn(scores[kept], diseased[kept])[1]
            gains.append(positive[~kept & diseased].mean() - positive[~kept & ~diseased].mean())
    return np.mean(gains)


def score():
    for rows, stages, terms in ((500, 2, 4), (5000, 2, 4), (50_000, 2, 4), (50_000, 2, 12), (500, 3, 4)):
        x, codes = covariates(rows, stages, terms)
        columns = {f"x{at}": column for at, column in enumerate(x.T)}
        frame, markers = {"y": codes, **columns}, {"score": nbsym.Score(list(columns))}
        ours, seconds = best_time(
            lambda frame=frame, m=markers: nbsym.evaluate(frame, "y", m, n_resamples=FITS)
        )
        theirs, peer = best_time(lambda x=x, codes=codes: held_out_by_statsmodels(x, codes))
        agree(list(ours.markers["score"].rule.slopes.values()), slopes_by_statsmodels(x, codes), 1e-3)
        agree(ours.markers["score"].validated["rnb_rule_in"], theirs, 0.02)
        work = f"`Score` of {terms} terms in {FITS} resamples, {stages} stages, {rows:,} rows"
        yield Row(work, seconds, "loop over statsmodels", peer, 10)


def stage_cuts():
    for rows, terms in ((500, 1), (100_000, 1), (500, 4), (100_000, 4)):
        x, y = covariates(rows, 2, terms)
        ours, seconds = best_time(lambda x=x, y=y: StageCuts().fit(x, y))
        theirs, peer = best_time(lambda x=x, y=y: TunedThresholdClassifierCV(LogisticRegression()).fit(x, y))
        agree(*(balanced_accuracy_score(y, model.predict(x)) for model in (ours, theirs)), 0.02)
        yield Row(f"`StageCuts`, {rows:,} rows by {terms}", seconds, "TunedThresholdClassifierCV", peer, 10)


CASES = (score, stage_cuts)
