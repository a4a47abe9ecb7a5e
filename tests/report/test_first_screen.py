"""What the first lines must not leave unsaid, or say too soon."""

import numpy as np
import pytest
from scipy.stats import binomtest

import nbsym


def two_markers(subjects):
    rng = np.random.default_rng(4)
    stage = np.arange(subjects) % 2
    return {"stage": stage, "strong": rng.normal(2 * stage), "weak": rng.normal(1.2 * stage)}


def test_a_criterion_other_than_the_gain_is_named_with_its_value():
    found = nbsym.evaluate(
        two_markers(200), "stage", "strong", criterion="f1", define="f1 := 2*tp/(2*tp+fp+fn)"
    )
    value = found.markers["strong"].validated["f1"]
    assert f"Its cuts were chosen to maximise f1, which is {value:.3f} (" in " ".join(found.summary().finding)


def test_better_at_both_needs_enough_subjects():
    cuts = {"cuts": {"strong": [1], "weak": [0.6]}, "direction": "higher"}
    few, many = (
        nbsym.evaluate(two_markers(subjects), "stage", **cuts).comparisons[0] for subjects in (40, 4000)
    )
    assert (few.region, many.region) == ("ahead by the estimates", "better at both")


def test_a_screen_says_that_only_its_leaders_were_compared():
    noise = dict(enumerate(np.random.default_rng(0).normal(size=(21, 60))))
    frame = {"stage": np.arange(60) % 2} | {f"g{at}": values for at, values in noise.items()}
    for count, said in ((21, True), (4, False)):
        found = nbsym.evaluate(frame, "stage", list(frame)[1 : count + 1], n_resamples=5)
        assert ("only the leading 10 were compared" in " ".join(found.summary().finding)) == said


def test_no_marker_is_shown_to_help_only_if_none_in_the_ranking_is():
    small = {f"small {at}": [[4, 2], [2, 4]] for at in range(5)}
    found = nbsym.evaluate_table(small | {"large": [[600, 400], [400, 600]]})
    assert found.ranking[-1] == "large"
    assert found.markers["large"].intervals["relative_utility"][0] > 0
    assert "small 0 ranks first but is not shown to beat" in found.summary().finding[0]
    assert "no marker is shown to beat" in nbsym.evaluate_table(small).summary().finding[0]


def test_a_few_studies_that_all_cover_the_truth_do_not_show_perfect_coverage():
    study = nbsym.simulate(["normal(0, 1)", "normal(1, 1)"], sizes=30, n_studies=5, n_resamples=10)
    row = study.to_frame("overview").iloc[0]
    assert row["Coverage"] == 1
    assert row[["Coverage low", "Coverage high"]].tolist() == pytest.approx(
        binomtest(5, 5).proportion_ci(method="wilson")
    )


def test_a_rule_that_treats_everyone_does_not_boast_of_its_sensitivity():
    found = nbsym.evaluate(two_markers(40), "stage", "weak", cuts=[-99], direction="higher")
    assert found.summary().finding[1].startswith("It calls everyone positive, so its sensitivity is 100%")
