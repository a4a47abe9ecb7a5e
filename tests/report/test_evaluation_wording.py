"""What a reader is told, checked against the subjects and against the printed intervals."""

import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import nbsym

STAGES = ["Healthy", "Early", "Late", "Terminal", "Beyond", "Last"]


def subjects(seed, stages=3, size=40, shifts=(1.5, -0.7)):
    rng = np.random.default_rng(seed)
    codes = np.repeat(range(stages), size)
    markers = {name: 1000 + 90 * rng.normal(shift * codes) for name, shift in zip("xy", shifts, strict=True)}
    return pd.DataFrame({"stage": pd.Categorical.from_codes(codes, STAGES[:stages], ordered=True), **markers})


def evaluate(frame, markers=("x", "y"), **options):
    markers = markers if isinstance(markers, dict) else list(markers)
    return nbsym.evaluate(frame, "stage", markers, **{"n_resamples": 50} | options)


def prose(result):
    return " ".join(str(result).split())


def test_the_question_comes_first_then_the_rule_then_the_answer():
    text = prose(evaluate(subjects(0)))
    parts = [
        "for Early or Late against Healthy",
        "who has Early or Late (40 + 40 subjects) rather than Healthy (40), acting at a risk of 67%?",
        "That threshold and the prevalence, 67%, are only this sample's",
        "x: Late if above",
        "x ranks first",
        *("sensitivity", "specificity", "(PPV)", "(NPV)"),
        "Late against Healthy or Early, at a risk of 33%: x leads",
    ]
    places = [text.index(part) for part in parts]
    assert places == sorted(places)
    assert not re.search(r"r = |_", text.replace("to_text", ""))


def test_given_assumptions_are_not_called_the_samples():
    text = prose(evaluate(subjects(0), threshold=0.2, prevalence=[0.9, 0.06, 0.04], level=0.9))
    assert "risk of 20%? That is, a missed case is as bad as 4 needless work-ups. The prevalence, 10%" in text
    assert ("sample's" in text, "95%" in text.partition("Marker")[0], "90% interval" in text) == (
        False,
        False,
        True,
    )


@pytest.mark.parametrize("stages", [2, 4, 6])
def test_two_markers_take_forty_lines_however_much_there_is_to_say(stages):
    frame = subjects(1, stages, size=18, shifts=(0.4, 0.1)).rename(columns={"x": "a long name for a marker"})
    frame = frame.assign(site=np.arange(len(frame)) % 2, y=frame.y.mask(frame.index % 9 == 4))
    frame["stage"] = frame.stage.cat.rename_categories("{} disease of the liver".format)
    result = evaluate(
        frame, ["a long name for a marker", "y"], by="site", require="sensitivity >= 0.8", n_resamples=10
    )
    assert len(str(result).splitlines()) <= 40
    full = " ".join(result.to_text(full=True).split())
    assert all(note in full for note in result.to_dict()["notes"])
    assert sum(name.startswith("boundary-") for name in result.summary().tables) == (stages - 1) * (
        stages > 2
    )


@pytest.mark.parametrize("at_cut", ["milder", "severer"])
@pytest.mark.parametrize("seed", range(4))
def test_a_reader_who_applies_the_printed_rule_gets_the_reported_table(seed, at_cut):
    frame = subjects(seed).round({"x": -1, "y": 3})
    result = evaluate(frame, at_cut=at_cut, n_resamples=0)
    tests = {"above": np.greater, "below": np.less, "at least": np.greater_equal, "at most": np.less_equal}
    for line in result.summary().rules:
        name, rule = line.rstrip(".").split(": ")
        *clauses, last = rule.split("; else ")
        read = [re.fullmatch(r"(\w+) if ([a-z ]+) ([-\d,.]+)", clause).groups() for clause in clauses]
        met = [tests[side](frame[name], float(cut.replace(",", ""))) for _, side, cut in read]
        given = np.select(met, [STAGES.index(label) for label, *_ in read], STAGES.index(last))
        counts = np.bincount(3 * given + frame.stage.cat.codes, minlength=9).reshape(3, 3)
        assert counts.tolist() == result.markers[name].counts.tolist()
        assert all(len(cut) <= 8 for *_, cut in read)
    assert result.to_frame("cuts").Cut.tolist() == [cut for one in result.leaders() for cut in one.cuts]


def test_each_claim_follows_the_interval_printed_with_it():
    seen = set()
    for seed in range(14):
        result = evaluate(subjects(seed, 2, 30, (seed / 7, 0.3)), n_resamples=20)
        headline, _, rivals = result.summary().finding
        gain_from = float(re.search(r"interval (\S+) to", headline)[1])
        lead_from = float(re.search(r"points \((\S+) to", rivals)[1])
        assert (" gains " in headline, "is ahead" in rivals) == (gain_from > 0, lead_from > 0)
        seen |= {("gain", gain_from > 0), ("lead", lead_from > 0)}
    assert len(seen) == 4


def test_a_loss_is_called_a_loss():
    backwards = nbsym.Cuts("x", at=[1060], direction="lower")
    headline = evaluate(subjects(0, 2), {"published": backwards}).summary().finding[0]
    assert "published does worse than deciding without a test" in headline
    assert headline.endswith("which is a loss.")


def test_better_at_both_needs_both_intervals():
    def reading(size):
        halfway = {
            name: nbsym.Cuts(name, at=[cut], direction="higher") for name, cut in (("x", 1072), ("y", 1036))
        }
        result = evaluate(subjects(1, 2, size, (1.6, 0.8)), halfway)
        (pair,) = result.comparisons
        assert min(pair.differences["sensitivity"], pair.differences["specificity"]) > 0
        return "better at both" in result.to_text(full=True)

    assert (reading(40), reading(1500)) == (False, True)


def test_a_quantity_has_one_value_and_one_interval_wherever_it_is_shown():
    result = evaluate(subjects(5, shifts=(0.8, 0.5)), ["x"], method="normal")
    accuracy, everything = result.to_frame("at-cuts"), result.to_frame("side-by-side").set_index("Quantity")
    for heading, name in (("Specificity", "Specificity"), ("Gain", "Relative utility")):
        ends = ("", " low", " high")
        assert [accuracy[heading + end][0] for end in ends] == [everything["x" + end][name] for end in ends]
    assert accuracy.Apparent[0] == everything["x, apparent"]["Relative utility"] != accuracy.Gain[0]
    assert "Corrected" not in result.to_text(full=True)


def test_a_grey_zone_names_the_cut_behind_each_figure():
    zone = nbsym.GreyZone("x", sensitivity=0.95, specificity=0.95)
    result = evaluate(subjects(0, 2, 100), {"zone": zone})
    assert re.search(
        r"zone: positive if x is above \S+; else indeterminate if above \S+; else negative", prose(result)
    )
    assert re.search(
        r"indeterminate. Its rule-out cut has sensitivity .* rule-in cut, specificity", prose(result)
    )
    assert "of held-out folds" in prose(result)
    assert "sensitivity of at least 95%" in result.summary().methods


def test_text_results_print_as_labels_and_bare_stages_get_their_column():
    grades = ["low"] * 8 + ["mid"] * 2 + ["mid"] * 6 + ["high"] * 4
    frame = pd.DataFrame({"cancer": [0] * 10 + [1] * 10, "grade": grades})
    result = nbsym.evaluate(
        frame, "cancer", ["grade"], levels={"grade": ["low", "mid", "high"]}, n_resamples=0
    )
    assert result.summary().rules == ["grade: cancer = 1 if mid or high; cancer = 0 if low."]
    assert "without validation" in result.summary().finding[0]


def test_the_methods_paragraph_names_the_design():
    frame = subjects(0).assign(w=lambda rows: 1 + rows.index % 3, clinic=lambda rows: rows.index % 24)
    methods = evaluate(frame, weights="w", cluster="clinic").summary().methods
    assert "sampling weights (w) and 24 clusters (clinic)" in methods
    assert "holding out whole clusters" in methods


def test_the_decision_curve_is_the_usual_one_and_passes_the_threshold_in_question():
    frame = subjects(0, 2)
    result = evaluate(frame, {"x": nbsym.Cuts("x", at=[1060], direction="higher")}, threshold=0.05, harm=0.01)
    test, everyone, no_one = result.plot("decision-curve", Figure().add_subplot()).lines[:3]
    at, positive, ill = test.get_xdata(), frame.x > 1060, frame.stage == "Early"
    odds = at / (1 - at)
    assert test.get_ydata() == pytest.approx((positive & ill).mean() - odds * (positive & ~ill).mean() - 0.01)
    assert everyone.get_ydata() == pytest.approx(0.5 - 0.5 * odds)
    assert (set(no_one.get_ydata()), at[0]) == ({0}, 0)
    assert 0.05 < at[-1] < 0.3


def test_each_group_has_its_own_prevalence_and_its_own_cautions():
    frame = subjects(0, 2, 60).assign(site=["A"] * 20 + ["B"] * 40 + ["A"] * 55 + ["B"] * 5)
    result = evaluate(frame, ["x"], by="site")
    assert result.to_frame("groups").Prevalence.tolist() == pytest.approx([55 / 75, 5 / 45])
    assert "Where site is B: few subjects (only 5 in Early)" in prose(result)
