import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

import nbsym
from nbsym import InputError

risks = st.lists(st.integers(0, 10), min_size=1, max_size=12)
TABLE_A = np.repeat([0.9, 0.1, 0.9, 0.1], [30, 10, 12, 48]), np.repeat([1, 0], [40, 60])


@given(risks, risks, st.sampled_from([None, 0.3]), st.sampled_from([0, 0.02]))
def test_every_curve_matches_counting(controls, cases, prevalence, harm):
    tenths, stages = np.array([*controls, *cases]), [0] * len(controls) + [1] * len(cases)
    thresholds = np.array([7, 1, 3, 9]) / 10
    p, odds = prevalence or len(cases) / len(tenths), thresholds / (1 - thresholds)
    false, true = ((np.array(part)[:, None] / 10 >= thresholds).mean(axis=0) for part in (controls, cases))
    gain = p * true - odds * (1 - p) * false - harm
    avoided = (gain - (p - odds * (1 - p))) / odds
    for values, direction in ((tenths / 10, "higher"), ((10 - tenths) / 10, "lower")):
        curve = nbsym.decision_curve(values, stages, thresholds, prevalence, harm=harm, direction=direction)
        assert curve.net_benefit == approx(gain) and curve.standardized_rule_in == approx(gain / p)
        assert curve.interventions_avoided == approx(avoided)
        assert curve.standardized_rule_out == approx(avoided / (1 - p))
    for name, band in curve.intervals.items():
        assert (band[:, 0] <= getattr(curve, name)).all() and (getattr(curve, name) <= band[:, 1]).all()


def test_table_a():
    curve = nbsym.decision_curve(*TABLE_A, thresholds=0.2)
    assert [*curve.net_benefit, *curve.standardized_rule_in, *curve.interventions_avoided] == approx(
        [0.27, 0.675, 0.08]
    )
    assert nbsym.decision_curve(*TABLE_A, 0.2, prevalence=0.05).net_benefit == approx([-0.01])


def test_the_band_is_the_multinomial_one():
    margin = stats.norm.ppf(0.975) * np.sqrt((0.30 + 0.12 / 16 - 0.27**2) / 100)
    assert nbsym.decision_curve(*TABLE_A, 0.2).intervals["net_benefit"][0] == approx(
        [0.27 - margin, 0.27 + margin]
    )


def test_bands_cover_the_truth_and_stay_below_a_test_without_false_positives():
    rng, thresholds, harm = np.random.default_rng(3), np.array([0.02, 0.1, 0.3, 0.6, 0.99]), 0.03
    true, false = 0.25 * stats.beta(2, 3).sf(thresholds), 0.75 * stats.beta(1, 4).sf(thresholds)
    truth = (true - thresholds / (1 - thresholds) * false - harm) / 0.25
    bands = []
    for risk in rng.beta(1, 3, (400, 300)):
        curve = nbsym.decision_curve(risk, rng.random(300) < risk, thresholds, harm=harm)
        bands.append(curve.intervals["standardized_rule_in"])
    low, high = np.transpose(bands, (2, 0, 1))
    assert ((low <= truth) & (truth <= high)).mean(axis=0).min() > 0.92
    assert high[:, -1].max() < 0


def test_default_thresholds_and_the_ends_of_the_scale():
    assert nbsym.decision_curve(*TABLE_A).thresholds.tolist() == [step / 100 for step in range(1, 100)]
    at_zero = nbsym.decision_curve(*TABLE_A, [0])
    assert [*at_zero.treat_all, *at_zero.net_benefit] == approx([0.4, 0.4])
    assert at_zero.to_dict()["interventions_avoided"] == [None]


def test_a_table_of_strata_gets_the_best_cut_at_each_threshold():
    table, thresholds = [[50, 2], [10, 9], [30, 6], [5, 12]], [0.02, 0.1, 0.3, 0.9]
    best = [nbsym.roc(table).optimal(0.2, threshold=threshold).nb_rule_in for threshold in thresholds]
    assert nbsym.decision_curve(table, thresholds=thresholds, prevalence=0.2).net_benefit == approx(best)


def test_the_summary_says_where_the_model_pays():
    curve = nbsym.decision_curve(*TABLE_A)  # fn/tn = 10/48 < r < tp/fp = 30/12
    assert "18% to 71%" in curve.summary().finding[0]
    assert len(curve.to_frame()) == 99


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0.2, 35.0], [0, 1]), "35.0 at row 1"),
        (([-0.1, 0.5], [0, 1]), "from 0 to 1"),
        (([0.2, 0.5], [1, 1]), "two stages"),
        (([0.2, 0.5], [0, 1], [0.5, 1]), "below 1"),
        (([0.2, 0.5], [0, 1], [20]), "not percent"),
        (([0.2, 0.5], [0, 1], []), "thresholds"),
        (([0.2, 0.5], [0, 1], None, 0), "prevalence"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        nbsym.decision_curve(*arguments)
