"""Inputs on which a plain ROC analysis would mislead."""

import pickle

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import nbsym
from nbsym import InputError


def study(seed, subjects=200, shift=1.0):
    rng = np.random.default_rng(seed)
    ill = (rng.random(subjects) < 0.4).astype(int)
    return pd.DataFrame({"ill": ill, "a": rng.normal(shift * ill), "b": rng.normal(shift * ill)})


def test_each_group_has_its_own_prevalence_unless_one_is_given():
    frame = pd.DataFrame(
        {"ill": np.repeat([1, 0, 1, 0], [49, 51, 14, 86]), "site": np.repeat(["x", "y"], 100)}
    )
    frame["risk"] = np.where(frame.ill == 1, 0.9, 0.1)
    for given, shares in ((None, [0.49, 0.14]), (0.3, [0.3, 0.3])):
        found = nbsym.roc_study(
            frame, "ill", "risk", by="site", threshold=0.2, thresholds=[0.2], prevalence=given
        )
        for record, share in zip(found.to_dict()["markers"].values(), shares, strict=True):
            assert [record["optimal"]["nb_rule_in"], *record["decision_curve"]["net_benefit"]] == approx(
                [share] * 2
            )


def test_noise_earns_no_advice():
    curves = [
        nbsym.roc(frame.a, frame.ill, n_resamples=100)
        for frame in (study(seed, shift=0) for seed in range(30))
    ]
    assert np.mean([curve.optimal().youden for curve in curves]) > 0.05
    assert np.mean([curve.optimal().validated["youden"] for curve in curves]) == approx(0, abs=0.03)
    assert sum(curve.optimal().decision == "test" for curve in curves) <= 2
    for curve in curves[:5]:
        assert ("Test, and treat" in repr(curve)) == (curve.to_dict()["optimal"]["decision"] == "test")


def test_the_best_cut_has_the_figures_that_evaluate_gives():
    frame = study(1)
    best = nbsym.roc(frame.a, frame.ill, threshold=0.3, level=0.9).optimal()
    marker = nbsym.evaluate(frame, "ill", "a", threshold=0.3, level=0.9, direction="higher").markers["a"]
    assert best.decision == "test" and best.corrected["youden"] < best.youden
    for kind in ("validated", "corrected", "intervals"):
        assert getattr(best, kind) == {name: getattr(marker, kind)[name] for name in best.validated}


def test_a_falling_marker_is_not_compared_until_the_direction_is_settled():
    frame = study(2).assign(b=lambda frame: -frame.b)
    found = nbsym.roc_study(frame, "ill", ["a", "b"])
    assert (
        not found.comparisons
        and "larger area" not in repr(found)
        and "may fall with disease" in " ".join(repr(found).split())
    )
    with pytest.raises(InputError, match="may fall with disease"):
        found.curves["a"].compare(found.curves["b"])
    assert nbsym.roc_study(frame, "ill", ["a", "b"], direction="auto").comparisons["a", "b"].p_value > 0.05


def test_six_subjects_get_no_p_value_below_the_exact_one():
    data = {"ill": [0, 0, 0, 1, 1, 1], "perfect": [1, 2, 3, 4, 5, 6], "constant": [1] * 6}
    found = nbsym.roc_study(data, "ill", ["perfect", "constant"])
    assert found.to_dict()["comparisons"][0]["p_value"] is None and "larger area" not in repr(found)


def test_a_harmful_test_has_one_net_benefit():
    table, gain = [[48, 10], [12, 30]], 0.3 - 0.12 / 4 - (0.4 - 0.6 / 4)
    best = nbsym.roc(table, r=1 / 4, harm=0.063).optimal()
    (marker,) = nbsym.evaluate_table(table, r=1 / 4, harm=0.063).markers.values()
    assert [best.net_benefit, marker.estimates["net_benefit"]] == approx([gain - 0.063] * 2)
    assert (best.decision, best.cut, best.if_tested.counts) == ("treat everyone", -np.inf, table)


def test_thresholds_from_arange_treat_a_risk_that_equals_them():
    risks, ill = [0.1, 0.1, 0.3, 0.3, 0.3, 0.6, 0.7, 0.7], [0, 0, 1, 1, 0, 1, 1, 0]
    for kind in (np.float64, np.float32):
        found = nbsym.decision_curve(np.array(risks, kind), ill, np.arange(0.1, 0.8, 0.1)).net_benefit
        assert found[[2, 6]] == approx([(4 - 2 * 3 / 7) / 8, (1 - 7 / 3) / 8])


def test_curves_of_rows_in_another_order_are_paired_by_their_index():
    frame = study(3).sort_values("ill")
    expected = nbsym.roc(frame.a, frame.ill).compare(nbsym.roc(frame.b, frame.ill))
    for other in (frame.sample(frac=1, random_state=0), frame.sort_values(["ill", "b"])):
        assert nbsym.roc(frame.a, frame.ill).compare(nbsym.roc(other.b, other.ill)) == expected


def test_rows_that_cannot_be_matched_are_refused():
    frame = study(3)
    first, shuffled = nbsym.roc(frame.a, frame.ill), frame.sample(frac=1, random_state=0)
    with pytest.raises(InputError, match="not in the same rows"):
        first.compare(nbsym.roc(shuffled.b.to_numpy(), shuffled.ill.to_numpy()))
    part = nbsym.roc(frame.b[50:], frame.ill[50:])
    with pytest.raises(InputError, match="150 row labels"):
        first.compare(part)
    assert first.compare(part, paired=True).n == (150, 150)


def test_text_results_have_cuts_that_are_labels():
    grades = np.repeat(["low", "mid", "high", "low", "mid", "high"], [30, 8, 2, 5, 15, 20])
    curve = nbsym.roc(grades, np.repeat([0, 1], 40), levels=["low", "mid", "high"])
    assert (curve.optimal().cut, curve.optimal().rule) == ("mid", "mid or higher")
    assert [stratum.label for stratum in curve.likelihood_ratios()] == ["low", "mid", "high"]


def test_results_pickle():
    frame = study(4).assign(risk=lambda frame: 1 / (1 + np.exp(-frame.a)))
    found = nbsym.roc_study(frame, "ill", ["a", "risk"], n_resamples=20)
    for result in (found, found.decision_curves["risk"], nbsym.sample_size(auc=0.7)):
        assert result.to_dict() == pickle.loads(pickle.dumps(result)).to_dict()


def test_a_falling_marker_is_not_called_useless():
    frame = study(1, shift=-1.0)
    printed = " ".join(str(nbsym.roc(frame.a, frame.ill)).split())
    assert "seems to fall with disease" in printed
    assert "does not pay" not in printed and "undefined (" not in printed
    assert "seems to fall" not in str(nbsym.roc(frame.a, frame.ill, direction="higher"))


def test_a_marker_is_a_risk_in_every_group_or_in_none():
    frame = pd.DataFrame({"ill": [0, 0, 1, 1] * 2, "site": [*"xxxxyyyy"], "a": [0.1, 0.2, 0.3, 0.9] * 2})
    assert len(nbsym.roc_study(frame, stage="ill", markers=["a"], by="site").decision_curves) == 2
    frame.loc[7, "a"] = 2.1
    assert not nbsym.roc_study(frame, stage="ill", markers=["a"], by="site").decision_curves


@pytest.mark.parametrize("call", [nbsym.evaluate, nbsym.roc_study])
def test_a_single_cluster_gives_no_interval_of_no_width(call):
    frame = study(2).assign(site=np.arange(200) % 4)
    with pytest.raises(InputError, match=r"Where site is 0: .* all lie in one cluster"):
        call(frame, stage="ill", markers=["a"], cluster="site", by="site")
    with pytest.raises(InputError, match="in stage '1' all lie in one cluster"):
        call(frame.assign(site=frame.site * (1 - frame.ill)), stage="ill", markers=["a"], cluster="site")


def test_subjects_in_no_group_are_counted():
    frame = study(2).assign(site=[None] * 6 + ["x", "y"] * 97)
    assert "for lack of site: 6." in str(nbsym.evaluate(frame, "ill", ["a"], by="site", n_resamples=0))
