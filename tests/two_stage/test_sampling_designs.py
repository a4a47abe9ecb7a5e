"""ROC and decision curves with weights and clusters."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import nbsym

CLINICS = 40


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(8)
    clinic = rng.integers(CLINICS, size=1200)
    ill = rng.random(1200) < 0.35
    first, second = rng.normal(ill * (1 + rng.normal(0, 0.6, (2, CLINICS))[:, clinic]))
    columns = {"ill": ill, "a": stats.norm.cdf(first).round(2), "b": second, "clinic": clinic}
    return pd.DataFrame(columns | {"w": rng.integers(1, 5, 1200), "sex": rng.integers(2, size=1200)})


def jackknife_error(frame, statistic):
    values = [statistic(frame[frame.clinic != clinic]) for clinic in range(CLINICS)]
    return np.std(values) * np.sqrt(CLINICS - 1)


def area(frame, marker):
    cases, controls = (part.loc[part.index.repeat(part.w), marker] for _, part in frame.groupby(~frame.ill))
    return stats.mannwhitneyu(cases, controls).statistic / len(cases) / len(controls)


def test_whole_weights_act_as_repeated_rows(frame):
    repeated = frame.loc[frame.index.repeat(frame.w)].reset_index()
    weighted, plain = (
        nbsym.roc_study(rows, "ill", "a", r=0.4, n_resamples=0, **design).to_dict()["markers"]["a"]
        for rows, design in ((frame, {"weights": "w"}), (repeated, {}))
    )
    for point in ("optimal", "youden", "nearest_corner"):
        for name in ("cut", "sensitivity", "ppv", "net_benefit"):
            assert weighted[point][name] == approx(plain[point][name])
    assert weighted["auc"] == approx(plain["auc"])
    assert weighted["decision_curve"]["net_benefit"] == approx(plain["decision_curve"]["net_benefit"])
    assert np.sum(weighted["optimal"]["counts"]) == len(frame)


def test_errors_of_areas_are_those_of_leaving_out_each_clinic(frame):
    design = {"weights": "w", "cluster": "clinic"}
    pair = nbsym.roc_study(frame, "ill", ["a", "b"], **design)
    (groups,) = nbsym.roc_study(frame, "ill", "a", by="sex", **design).comparisons.values()
    found = [
        pair.curves["a"].auc_standard_error,
        pair.comparisons["a", "b"].standard_error,
        groups.standard_error,
    ]
    statistics = (
        lambda rows: area(rows, "a"),
        lambda rows: area(rows, "a") - area(rows, "b"),
        lambda rows: area(rows[rows.sex == 0], "a") - area(rows[rows.sex == 1], "a"),
    )
    assert found == approx([jackknife_error(frame, statistic) for statistic in statistics], rel=0.03)


def test_a_decision_curves_band_is_that_of_leaving_out_each_clinic(frame):
    def gain(rows):
        return np.average((rows.a >= 0.6) * np.where(rows.ill, 1, -1.5), weights=rows.w)

    curve = nbsym.decision_curve(frame.a, frame.ill, [0.6], weights=frame.w, cluster=frame.clinic)
    margin = stats.t.ppf(0.975, CLINICS - 1) * jackknife_error(frame, gain)
    assert curve.net_benefit == approx([gain(frame)])
    assert np.ptp(curve.intervals["net_benefit"]) == approx(2 * margin, rel=0.03)
