import doctest

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import cohen_kappa_score, recall_score, roc_curve
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import nbsym
import nbsym.sklearn
from nbsym.sklearn import StageCuts, make_scorer

STUDY = nbsym.example("study").dropna()
X, STAGE, ORDER = np.log(STUDY[["CA19_9", "urine"]]), STUDY.diagnosis, ["control", "benign", "cancer"]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_own_checks():
    assert {check["status"] for check in check_estimator(StageCuts())} <= {"passed", "skipped"}


def test_the_examples_hold():
    outcome = doctest.testmod(nbsym.sklearn)
    assert (outcome.failed, outcome.attempted > 0) == (0, True)


def test_one_feature_gets_the_best_point_of_the_weighted_roc_curve():
    cancer, weights = STAGE == "cancer", STUDY.weight
    predicted = StageCuts().fit(X[["CA19_9"]], cancer, weights).predict(X[["CA19_9"]])
    false_rate, true_rate, _ = roc_curve(cancer, X.CA19_9, sample_weight=weights)
    youden = recall_score(cancer, predicted, average="macro", sample_weight=weights) * 2 - 1
    assert youden == pytest.approx((true_rate - false_rate).max())


def test_text_labels_are_never_taken_in_alphabetical_order():
    text = STAGE.astype(str)
    expected = (
        nbsym.evaluate(X.assign(y=STAGE), "y", [nbsym.Score(list(X))], r=0.5, n_resamples=0).leaders()[0].rule
    )
    for model in (StageCuts(r=0.5).fit(X, STAGE), StageCuts(r=0.5, order=ORDER).fit(X, text)):
        assert model.predict(X).tolist() == expected.predict(X).tolist()
    assert StageCuts().fit(-X, text).stages_.tolist() in (ORDER, ORDER[::-1])
    with pytest.raises(nbsym.InputError, match="order of the stages is not known"):
        StageCuts(r=0.5).fit(X, text)


def test_a_scorer_gives_the_quantity_of_any_classifiers_table():
    model = LogisticRegression().fit(X, STAGE)
    table = pd.crosstab(model.predict(X), STAGE.to_numpy()).loc[ORDER, ORDER].to_numpy()
    utility = [[0, -1, -9], [-1, 0, -4], [-2, -1, 0]]
    earned = [(table * utility).sum(), max(utility @ table.sum(axis=0))]
    relative = (earned[0] - earned[1]) / (0 - earned[1])
    assert make_scorer("relative_utility", utility=utility)(model, X, STAGE) == pytest.approx(relative)
    missed = make_scorer("fn", order=ORDER, split="cancer")(model, X, STAGE.astype(str))
    assert missed == pytest.approx(-table[:2, 2].sum() / table.sum())


def test_a_search_over_a_pipeline_finds_the_r_that_is_scored():
    pipeline = make_pipeline(StandardScaler(), StageCuts(split="cancer"))
    scorer = make_scorer("net_benefit", r=0.25, split="cancer")
    search = GridSearchCV(
        pipeline, {"stagecuts__r": [0.002, 0.25, 30]}, scoring=scorer, cv=3, error_score="raise"
    )
    assert search.fit(X, STAGE).best_params_ == {"stagecuts__r": 0.25}


def test_a_quantity_of_ones_own_is_scored_and_maximised():
    define = [
        "observed := Sum(Sum((b - d)**2*rho[d]*tau[b,d], (b, 0, k-1)), (d, 0, k-1))",
        "share[b] := Sum(rho[d]*tau[b,d], (d, 0, k-1))",
        "chance := Sum(Sum((b - d)**2*rho[d]*share[b], (b, 0, k-1)), (d, 0, k-1))",
        "kappa := 1 - observed/chance",
    ]
    x, codes = X[["urine"]], STAGE.cat.codes
    best, other = StageCuts(criterion="kappa", define=define).fit(x, codes), StageCuts().fit(x, codes)
    scorer = make_scorer("kappa", define=define)
    assert scorer(best, x, codes) == pytest.approx(
        cohen_kappa_score(codes, best.predict(x), weights="quadratic")
    )
    assert scorer(best, x, codes) > scorer(other, x, codes)
