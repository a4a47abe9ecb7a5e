"""What the first lines must not leave unsaid, or say too soon."""

import numpy as np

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
