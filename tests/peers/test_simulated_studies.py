"""Agreement to 1e-9 with the stored answers of pROC, cutpointr and dcurves."""

import json
from functools import partial
from pathlib import Path
from statistics import median

import pytest

import nbsym
from tests.peers.studies import STUDIES, THRESHOLDS, study

ANSWERS = json.loads(Path(__file__).with_name("answers.json").read_text())
same = partial(pytest.approx, abs=1e-9, rel=0)


@pytest.fixture(params=STUDIES)
def name(request):
    return request.param


def test_area(name):
    frame, peer = study(name), ANSWERS[name]["pROC"]
    curve = nbsym.roc(frame.x, frame.ill)
    found = [curve.auc, curve.auc_standard_error**2, *curve.auc_interval]
    assert found == same([peer["auc"], peer["variance"], *peer["interval"]])


def test_best_cuts_and_their_ties(name):
    frame, peer = study(name), ANSWERS[name]["pROC"]
    curve = nbsym.roc(frame.x, frame.ill)
    points = {
        "youden": curve.youden(),
        "corner": curve.nearest_corner(),
        "weighted": curve.optimal(0.2, 1 / 3),
    }
    for criterion, point in points.items():
        optima = peer[criterion]
        assert [point.cut, *point.ties] == same([optimum["threshold"] for optimum in optima])
        assert [point.sensitivity, point.specificity] == same(
            [optima[0]["sensitivity"], optima[0]["specificity"]]
        )


def test_comparisons_of_areas(name):
    frame, peer = study(name), ANSWERS[name]["pROC"]
    paired = nbsym.roc(frame.x, frame.ill).compare(nbsym.roc(frame.z, frame.ill))
    assert list(paired.interval) == same(peer["paired"]["interval"])
    first, second = (
        nbsym.roc(part.x, part.ill) for part in (frame[: len(frame) // 2], frame[len(frame) // 2 :])
    )
    for found, design in ((paired, "paired"), (first.compare(second), "unpaired")):
        assert [found.statistic, found.p_value] == same([peer[design]["statistic"], peer[design]["p"]])


@pytest.mark.parametrize(("metric", "options"), [("youden", {"criterion": "youden"}), ("cost", {"r": 1 / 4})])
def test_cutpointr_reports_the_median_of_each_optimums_first_positive_value(name, metric, options):
    frame, peer = study(name), ANSWERS[name]["cutpointr"][metric]
    found = nbsym.cutpoints(frame.x, frame.ill, direction="higher", **options)
    optima = [frame.x[frame.x > cut].min() for cut in (found.cuts[0], *found.tied_cuts[0])]
    assert [*optima, median(optima)] == same([*peer["optima"], peer["reported"]])


def test_cutpointr_normal_cut(name):
    frame = study(name)
    found = nbsym.cutpoints(frame.x, frame.ill, method="normal", criterion="youden")
    assert found.cuts[0] == pytest.approx(ANSWERS[name]["cutpointr"]["normal"]["reported"], abs=1e-8)


@pytest.mark.parametrize(
    ("run", "options"), [("plain", {}), ("harm", {"harm": 0.02}), ("prevalence", {"prevalence": 0.15})]
)
def test_decision_curves(name, run, options):
    frame = study(name)
    curve = nbsym.decision_curve(frame.risk, frame.ill, THRESHOLDS, **options)
    for quantity, values in ANSWERS[name]["dcurves"][run].items():
        assert getattr(curve, quantity) == same(values)
