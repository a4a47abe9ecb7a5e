"""A model's predicted probabilities: actions, decision curves and calibration."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import special, stats

import nbsym
from nbsym import InputError, Probabilities
from tests.peers.studies import STUDIES, study
from tests.peers.test_simulated_studies import ANSWERS

Z = stats.norm.ppf(0.975)


def simulated(seed, stages, subjects=400):
    """The columns p are the true chances; q are those of a model that sees less."""
    rng = np.random.default_rng(seed)
    scores = rng.normal(size=(subjects, stages))
    true, blurred = (special.softmax(own, axis=1) for own in (scores, scores + rng.normal(size=scores.shape)))
    frame = pd.DataFrame({"stage": (true.cumsum(axis=1) < rng.random((subjects, 1))).sum(axis=1)})
    for letter, chances in (("p", true), ("q", blurred)):
        frame[columns(letter, stages)] = chances
    return frame


def columns(letter, stages):
    return [f"{letter}{stage}" for stage in range(stages)]


def evaluated(frame, stages, letters="p", **options):
    markers = {letter: Probabilities(columns(letter, stages)) for letter in letters}
    return nbsym.evaluate(frame, "stage", markers, **options)


def gains(frame, letter, stages, split, threshold):
    """Each subject's net benefit."""
    treated = frame[columns(letter, stages)[split:]].sum(axis=1) >= threshold
    return treated * np.where(frame.stage >= split, 1, -threshold / (1 - threshold))


@given(st.integers(0, 99), st.integers(2, 4), st.integers(2, 4))
def test_each_subject_gets_the_action_of_greatest_expected_utility(seed, stages, actions):
    frame, utility = simulated(seed, stages, 120), np.random.default_rng(seed).normal(size=(actions, stages))
    utility -= 3 * np.subtract.outer(np.linspace(0, 1, actions), np.linspace(0, 1, stages)) ** 2
    chosen = (frame[columns("p", stages)].to_numpy() @ utility.T).argmax(axis=1)
    model = evaluated(frame, stages, utility=utility).markers["p"]
    assert model.rule.predict(frame).cat.codes.tolist() == chosen.tolist()
    assert model.estimates["expected_utility"] == approx(utility[chosen, frame.stage].mean())
    assert model.validated == approx(model.estimates, nan_ok=True)


def test_with_r_alone_a_positive_subject_gets_the_likeliest_diseased_stage():
    new = {"p0": [0.7, 0.71, 0.2, 0.5], "p1": [0.1, 0.2, 0.7, None], "p2": [0.2, 0.09, 0.1, 0.5]}
    rules = [
        evaluated(simulated(0, 3), 3, threshold=t, split=s).markers["p"].rule for t, s in ((0.3, 1), (0.2, 2))
    ]
    assert [rule.predict(new).cat.codes.tolist() for rule in rules] == [[2, 0, 1, -1], [2, 0, 1, -1]]
    assert rules[0].predict({"p0": [0.6], "p1": [0.25], "p2": [0.15]}).tolist() == ["1"]
    assert rules[1].predict({"p0": [0.6], "p1": [0.25], "p2": [0.15]}).tolist() == ["0"]


@pytest.mark.parametrize("stages", [2, 4])
def test_curves_and_their_differences_at_each_boundary_match_counting(stages):
    frame = simulated(1, stages, 3000)
    record = evaluated(frame, stages, "pq").to_dict()
    (pair,) = record["comparisons"]
    assert pair["markers"] == ["p", "q"] and len(pair["decision_curves"]) == stages - 1
    for split, gap in enumerate(pair["decision_curves"], 1):
        curve, at = (
            record["markers"]["p"]["decision_curves"][split - 1],
            round(100 * (1 - split / stages)) - 1,
        )
        own, other = (gains(frame, letter, stages, split, curve["thresholds"][at]) for letter in "pq")
        for value, interval, each in (
            (curve["net_benefit"][at], curve["intervals"]["net_benefit"][at], own),
            (gap["differences"][at], gap["intervals"][at], own - other),
        ):
            margin = Z * each.std(ddof=0) / np.sqrt(len(frame))
            assert [value, *interval] == approx(each.mean() + np.array([0, -margin, margin]))


def test_a_given_prevalence_reweights_the_stages_on_each_side_of_a_boundary():
    frame, rho = simulated(2, 3), np.array([0.7, 0.2, 0.1])
    weights = (rho / frame.stage.value_counts().sort_index().to_numpy())[frame.stage]
    model = evaluated(frame, 3, prevalence=rho).markers["p"]
    assert model.decision_curves[1].net_benefit[29] == approx(weights @ gains(frame, "p", 3, 2, 0.3))
    assert model.calibration[1].observed_over_expected == approx(0.1 / (weights @ frame.p2))


@pytest.mark.parametrize("name", STUDIES)
def test_calibration_is_that_of_glm_in_r(name):
    frame = study(name)
    (found,) = nbsym.evaluate(frame, "ill", {"model": Probabilities("risk")}).markers["model"].calibration
    assert {"intercept": found.intercept, "slope": found.slope} == approx(ANSWERS[name]["glm"], abs=1e-9)
    assert found.observed_over_expected == approx(frame.ill.sum() / frame.risk.sum())
    assert sum(group.n for group in found.groups) == len(frame)


def test_calibration_intervals_cover_the_truth():
    perfect = {"observed_over_expected": 1, "intercept": 0, "slope": 1}
    found = [
        evaluated(simulated(seed, 2, 300), 2).markers["p"].calibration[0].intervals for seed in range(200)
    ]
    for name, truth in perfect.items():
        assert 0.91 < np.mean([one[name][0] < truth < one[name][1] for one in found]) < 0.99


def test_certain_and_constant_risks_are_survived():
    data = {"ill": [0, 0, 1, 1, 0, 1], "sure": [0, 0.2, 0.6, 1, 0.7, 0.4], "flat": [0.5] * 6}
    found = nbsym.evaluate(data, "ill", {name: Probabilities(name) for name in ("sure", "flat")})
    assert found.markers["sure"].calibration[0].certain == 2 and "2 risks of 0 or 1" in found.to_text(
        full=True
    )
    flat = found.to_dict()["markers"]["flat"]["calibration"][0]
    assert (flat["observed_over_expected"], flat["intercept"], flat["slope"]) == (1, 0, None)


@pytest.mark.parametrize("risks", [[0.1, 0.2, 0.7, 0.8], [0.1, 0.5, 0.5, 0.9], [0.9, 0.6, 0.3, 0.2]])
def test_risks_that_separate_the_stages_have_an_intercept_but_no_slope(risks):
    data = {"ill": [0, 0, 1, 1], "risk": risks}
    (found,) = nbsym.evaluate(data, "ill", {"model": Probabilities("risk")}).markers["model"].calibration
    assert np.isnan(found.slope)
    assert special.expit(special.logit(risks) + found.intercept).sum() == approx(2)


def test_the_ovarian_case_study(shared, cli):
    options = ["--stage", "Outcome1", "--probabilities", "model=pmalwo", "--threshold", "0.1", "--json"]
    model = json.loads(cli("evaluate", shared("data/ovarian-risks.txt"), *options).stdout)["markers"]["model"]
    found = [model["calibration"][0][name] for name in ("observed_over_expected", "intercept", "slope")]
    assert [model["vus"]["estimate"], model["estimates"]["nb_rule_in"], *found] == approx(
        [0.911385, 0.442704, 1.228075, 0.809578, 0.933824], abs=1e-6
    )


def test_a_saved_rule_acts_as_it_did(tmp_path):
    frame = simulated(3, 3)
    for options in ({"threshold": 0.4}, {"utility": [[0, -1, -3], [-1, 0, 0]]}):
        model = evaluated(frame, 3, **options).markers["p"]
        rule = nbsym.load_rule(model.rule.save(tmp_path / "rule.json"))
        (again,) = nbsym.validate(rule, nbsym.Cohort(frame, "stage")).markers.values()
        assert again.counts.tolist() == model.counts.tolist() and again.calibration == model.calibration


@pytest.mark.parametrize(
    ("change", "names", "message"),
    [
        ({"p1": lambda frame: 100 * frame.p1}, ["p0", "p1", "p2"], "from 0 to 1, but 'p1'"),
        ({}, ["p0", "p1", "q2"], "sum to .* at row"),
        ({}, ["p1", "p2"], "each of the 3 stages"),
        ({}, ["p1", "p1", "p2"], "different column"),
    ],
)
def test_bad_probabilities_are_named(change, names, message):
    with pytest.raises(InputError, match=message):
        nbsym.evaluate(simulated(0, 3).assign(**change), "stage", {"model": Probabilities(names)})
