"""Agreement with pROC, cutpointr, dcurves and rmda, to 1e-9."""

import json
from functools import partial
from pathlib import Path

import pandas as pd
import pytest

import nbsym

PEERS = json.loads((Path(__file__).parents[1] / "fixtures" / "peers.json").read_text())
THRESHOLDS = [0.05, 0.1, 0.15, 0.2, 0.3, 0.5]
same = partial(pytest.approx, abs=1e-9, rel=0)


@pytest.fixture(scope="module")
def asah(shared):
    return pd.read_csv(shared("data/aSAH.csv")).assign(poor=lambda frame: frame.outcome == "Poor")


@pytest.fixture(scope="module")
def cancer(shared):
    return pd.read_csv(shared("data/df_binary.csv"))


def rows(peer, column, value):
    return pd.DataFrame(PEERS[peer]["result"]).query(f"{column} == @value")


def test_proc_area_and_cuts(asah):
    peer, curve = PEERS["aSAH.s100b.pROC"]["result"], nbsym.roc(asah.s100b, asah.poor)
    assert curve.auc == same(peer["auc"])
    assert curve.auc_standard_error**2 == same(peer["delong_var"])
    assert list(curve.auc_interval) == same(peer["delong_ci"])
    points = {
        "youden": curve.youden(),
        "topleft": curve.nearest_corner(),
        "cost3_prev0.2": curve.optimal(0.2, 1 / 3),
    }
    for name, point in points.items():
        assert {
            "threshold": point.cut,
            "specificity": point.specificity,
            "sensitivity": point.sensitivity,
        } == same(peer[name][0])


def test_cutpointr_youden(asah):
    (peer,) = PEERS["aSAH.s100b.cutpointr.maximize_metric"]["result"]
    point = nbsym.roc(asah.s100b, asah.poor).youden()
    assert (
        asah.s100b[asah.s100b > point.cut].min() == peer["optimal_cutpoint"]
    )  # it names the first positive value
    for name in ("youden", "sensitivity", "specificity"):
        assert getattr(point, name) == same(peer[name])


def test_cutpointr_normal_youden(asah):
    (peer,) = PEERS["aSAH.s100b.cutpointr.oc_youden_normal"]["result"]
    found = nbsym.cutpoints(asah.s100b, asah.poor, method="normal", criterion="youden")
    assert found.cuts[0] == same(peer["optimal_cutpoint"])


def test_proc_paired_comparison(asah):
    peer = PEERS["aSAH.s100b_vs_ndka.pROC"]["result"]
    found = nbsym.roc(asah.s100b, asah.poor).compare(nbsym.roc(asah.ndka, asah.poor))
    assert found.paired
    assert [found.statistic, found.p_value, *found.interval] == same(
        [peer["statistic"]["Z"], peer["p.value"], *peer["conf.int"]]
    )


def test_proc_unpaired_comparison(asah):
    """pROC's roc.test(paired = FALSE) on rows 1 to 60 against rows 61 to 113."""
    first, second = (nbsym.roc(part.s100b, part.poor) for part in (asah[:60], asah[60:]))
    found = first.compare(second)
    assert not found.paired
    assert [found.statistic, found.p_value] == same([-0.0195039151904889, 0.9844741958800678])


def test_proc_sample_size():
    """pROC's power.roc.test(auc = 0.73, kappa = 1.7, power = 0.95)."""
    assert nbsym.sample_size(auc=0.73, ratio=1.7, power=0.95).unrounded_cases == same(29.6701956187491)


@pytest.mark.parametrize("marker", ["cancerpredmarker", "famhistory"])
def test_dcurves(cancer, marker):
    curve = nbsym.decision_curve(cancer[marker], cancer.cancer, THRESHOLDS)
    peer, record = rows("df_binary.dcurves", "variable", marker), curve.to_dict()
    assert curve.net_benefit == same(peer.net_benefit.tolist())
    assert curve.interventions_avoided == same(peer.net_intervention_avoided.tolist())
    assert record["tp"] + record["fp"] == same([*peer.tp_rate, *peer.fp_rate])
    assert curve.treat_all == same(rows("df_binary.dcurves", "variable", "all").net_benefit.tolist())


def test_dcurves_with_harm(cancer):
    curve = nbsym.decision_curve(cancer.cancerpredmarker, cancer.cancer, THRESHOLDS, harm=0.0333)
    for found, variable in ((curve.net_benefit, "cancerpredmarker"), (curve.treat_all, "all")):
        assert found == same(rows("df_binary.dcurves.harm", "variable", variable).net_benefit.tolist())


def test_dcurves_case_control(shared):
    data = pd.read_csv(shared("data/df_case_control.csv"))
    curve = nbsym.decision_curve(data.cancerpredmarker, data.casecontrol, THRESHOLDS, prevalence=0.2)
    assert curve.net_benefit == same(
        rows("df_case_control.dcurves", "variable", "cancerpredmarker").net_benefit.tolist()
    )


@pytest.mark.parametrize(
    ("policy", "plain", "standardized"),
    [
        ("opt-in", "net_benefit", "standardized_rule_in"),
        ("opt-out", "interventions_avoided", "standardized_rule_out"),
    ],
)
def test_rmda(cancer, policy, plain, standardized):
    record = nbsym.decision_curve(cancer.cancerpredmarker, cancer.cancer, THRESHOLDS).to_dict()
    for model, found in (
        ("y ~ cancerpredmarker", record),
        ("All", record["treat_all"]),
        ("None", record["treat_none"]),
    ):
        peer = rows(f"df_binary.rmda.{policy}", "model", model)
        assert found[plain] + found[standardized] == same([*peer.NB, *peer.sNB])
