import json
import pickle
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from statsmodels.miscmodels.ordinal_model import OrderedModel

import nbsym
from nbsym import Cohort, InputError, Score
from nbsym.analyses.inputs.settings import SettingOptions
from nbsym.rules.refits import Resamples
from nbsym.rules.regression import OrdinalModel

STUDY = nbsym.example("study")
TERMS = ["age", "sex", "log(CA19_9)"]


def fitted(frame=STUDY, terms=TERMS, **options):
    return nbsym.evaluate(frame, "diagnosis", {"s": Score(terms)}, **{"n_resamples": 0} | options).markers[
        "s"
    ]


@settings(max_examples=10)
@given(st.integers(2, 6), st.integers(1, 4), st.integers(0, 1000))
def test_a_weighted_fit_is_that_of_statsmodels_on_repeated_rows(k, terms, seed):
    rng = np.random.default_rng(seed)
    codes = np.arange(90) % k
    x = rng.normal(size=(90, terms)) + codes[:, None] / k
    counts = rng.poisson(1.5, (2, 90))
    model = OrdinalModel(x.T, codes, k, None)
    intercepts, slopes = model.unscaled(model.refit(counts))
    peer = OrderedModel(codes.repeat(counts[1]), x.repeat(counts[1], axis=0), distr="logit")
    theirs = peer.fit(method="newton", disp=False).params
    assert_allclose(slopes[1], theirs[:terms], atol=1e-5)
    assert_allclose(intercepts[1], -peer.transform_threshold_params(theirs)[1:-1], atol=1e-5)


def test_two_stages_with_sampling_weights_give_the_logistic_regression():
    rule = fitted(
        terms=[*TERMS, "scan", "sqrt(urine + 1)"], order="control|benign,cancer", weights="weight"
    ).rule
    frame = STUDY.dropna()
    columns = [frame.age, frame.sex == "M", np.log(frame.CA19_9), frame.scan == "low", frame.scan == "mid"]
    x = sm.add_constant(np.column_stack([*columns, np.sqrt(frame.urine + 1)]).astype(float))
    peer = sm.GLM(frame.diagnosis == "cancer", x, sm.families.Binomial(), freq_weights=frame.weight).fit()
    assert list(rule.slopes) == ["age", "sex[M]", "log(CA19_9)", "scan[low]", "scan[mid]", "sqrt(urine + 1)"]
    assert_allclose([rule.intercept, *rule.slopes.values()], peer.params, rtol=1e-6)
    assert_allclose(rule.score(STUDY).dropna(), x @ peer.params, atol=1e-6)


@pytest.mark.parametrize(("method", "grid", "near_a_cut"), [("empirical", 1e-5, 0), ("normal", 0.03, 3)])
def test_a_resample_gets_the_rule_that_its_own_subjects_would(method, grid, near_a_cut):
    frame = STUDY.dropna()
    cohort, score = Cohort(frame, "diagnosis"), Score(TERMS, method=method)
    setting = SettingOptions(threshold=0.2, split="cancer").for_cohort(cohort)
    kept = np.random.default_rng(0).uniform(size=(3, len(cohort))) < 0.5
    refits = score.refitter(cohort, setting)(Resamples(kept, setting.rho))
    for rows, cuts, whole in zip(kept, refits.cuts, refits.whole, strict=True):
        rule = score.fit(cohort.subset(rows), setting).rule
        assert_allclose(cuts, rule.cuts, atol=grid)
        assert_allclose(
            whole, pd.crosstab(rule.predict(frame), frame.diagnosis, dropna=False), atol=near_a_cut
        )


def test_held_out_subjects_do_not_steer_a_regression_that_separates():
    rng = np.random.default_rng(0)
    x, codes, kept = rng.normal(size=(24, 20)), np.arange(24) % 2, np.arange(24) < 18
    model = OrdinalModel(x.T, codes, 2, None)
    other = OrdinalModel(x.T, np.where(kept, codes, 1 - codes), 2, None)
    assert model.separated
    assert_allclose(model.refit(kept[None]), other.refit(kept[None]), atol=1e-3)


def test_a_score_of_noise_keeps_its_direction_and_gains_nothing():
    rng, found = np.random.default_rng(0), []
    for _ in range(120):
        noise = dict(zip("abc", rng.normal(size=(3, 80)), strict=True))
        marker = fitted({"diagnosis": np.arange(80) % 2, **noise}, list(noise), n_resamples=10)
        assert marker.direction == "higher"
        found.append([marker.estimates["rnb_rule_in"], marker.validated["rnb_rule_in"], marker.vus.estimate])
    apparent, validated, area = np.mean(found, axis=0)
    assert apparent > 0.2
    assert (validated, area) == (pytest.approx(0, abs=0.025), pytest.approx(0.5, abs=0.02))


def test_a_marker_adds_value_to_age_and_sex_and_noise_does_not(cli, tmp_path):
    STUDY.assign(noise=np.random.default_rng(0).normal(size=len(STUDY))).to_csv(tmp_path / "a.csv")
    scores = ["clinical=age,sex", "marker=age, sex, log(CA19_9)", "age,sex,noise"]
    options = ["--stage=diagnosis", "--order=control,benign,cancer", "--resamples=50", "--json"]
    found = json.loads(
        cli("evaluate", tmp_path / "a.csv", *options, *(f"--score={s}" for s in scores)).stdout
    )
    apart = {frozenset(pair["markers"]): pair["distinguishable"] for pair in found["comparisons"]}
    assert found["ranking"][0] == "marker"
    assert apart[frozenset(["marker", "clinical"])]
    assert not apart[frozenset(["age + sex + noise", "clinical"])]


def test_separated_stages_rare_levels_and_twin_columns_still_give_a_rule():
    stage = np.arange(30) % 3
    frame = {"diagnosis": stage, "x": stage + np.arange(30) / 99, "site": ["rare"] + ["a"] * 29}
    marker = fitted(frame | {"log(twin)": 2 * frame["x"]}, ["x", "`log(twin)`", "site"], n_resamples=20)
    assert marker.assessment.fit.parameters["separated"]
    assert marker.validated["sensitivity"] == 1
    assert not fitted().assessment.fit.parameters["separated"]
    assert pickle.loads(pickle.dumps(marker)).rule == marker.rule


def test_the_printed_formula_gives_the_score():
    result = nbsym.evaluate(STUDY, "diagnosis", {"s": Score(TERMS)}, n_resamples=0)
    printed = re.search(
        r"The score is (\S+) \+ (\S+) age \+ (\S+) sex\[M\] \+ (\S+) log", result.summary().rules[0]
    )
    by_hand = np.array(printed.groups(), float) @ [1, 60, 1, np.log(37)]
    patient = {"age": [60], "sex": ["M"], "CA19_9": [37]}
    assert by_hand == pytest.approx(result.markers["s"].rule.score(patient)[0], abs=1e-3)


def test_codes_can_be_a_factor():
    coded = STUDY.assign(scan=STUDY.scan.map({"high": 1, "low": 2, "mid": 3}))
    assert_allclose(
        fitted(coded, ["factor(scan)"]).rule.score(coded), fitted(STUDY, ["scan"]).rule.score(STUDY)
    )


@pytest.mark.parametrize(
    ("changes", "terms", "message"),
    [
        ({"age": np.arange(900)}, ["log(age)"], r"holds 0 at row 0.*log\(age \+ 1\)"),
        ({"age": np.inf}, ["age"], "holds inf at row 0"),
        ({"sex": "F"}, TERMS, "'sex' is constant"),
        ({}, ["patient"], "900 different labels"),
        ({}, ["age", "diagnosis"], "is the stage"),
        ({}, ["log(sex)"], "not a number"),
        ({}, ["aeg"], "Did you mean 'age'"),
        ({}, [], "from 1 to 50 terms"),
        ({"age": STUDY.age.where(STUDY.diagnosis != "benign")}, TERMS, "no values in stage benign"),
    ],
)
def test_a_score_that_cannot_be_fitted_is_refused(changes, terms, message):
    with pytest.raises(InputError, match=message):
        fitted(STUDY.assign(**changes), terms)


def test_a_new_patient_needs_a_level_that_was_seen():
    rule = fitted().rule
    patients = {"age": [50, 50, 50], "sex": [" m", None, "X"], "CA19_9": [900, 900, None]}
    assert rule.predict(patients).tolist() == ["cancer", np.nan, np.nan]
    with pytest.raises(InputError, match=r"holds 'X' at row 2.*only to 'F', 'M'"):
        rule.predict(patients | {"CA19_9": [1, 1, 1]})


def test_a_list_of_targets_is_worded_as_one_claim():
    claims = ["sensitivity >= 0.8", "specificity >= 0.3"]
    result = nbsym.evaluate(STUDY, "diagnosis", {"s": Score(TERMS)}, require=claims, n_resamples=0)
    assert "subject to (sensitivity >= 0.8) & (specificity >= 0.3)," in result.summary().methods
