"""Inputs on which a default could give a true number with a false meaning."""

import json

import joblib
import numpy as np
import pandas as pd
import pytest
import threadpoolctl
from scipy import stats

import nbsym
from nbsym.analyses.markers import panel
from nbsym.inference import simulation

NORMAL = ["normal(0, 1)", "normal(1, 1)"]


def test_a_published_rule_that_loses_is_not_turned_into_a_gain():
    stage = np.repeat([0, 1], 100)
    data = {"stage": stage, "x": np.random.default_rng(0).normal(-0.5 * stage)}
    for asked in ({"markers": ["x"], "cuts": [0]}, {"markers": {"published": nbsym.Cuts("x", at=[0])}}):
        with pytest.raises(nbsym.InputError, match="Give the direction"):
            nbsym.evaluate(data, "stage", **asked)
        assert (
            nbsym.evaluate(data, "stage", direction="higher", **asked).leaders()[0].validated["rnb_rule_in"]
            < -0.1
        )


def test_a_row_number_is_no_marker_unless_it_is_named():
    stage = np.repeat([0, 1], 30)
    data = {"row": np.arange(1, 61), "stage": stage, "x": np.random.default_rng(0).normal(stage)}
    result = nbsym.evaluate(data, "stage", n_resamples=20)
    assert (result.ranking, result.to_dict()["identifiers"]) == (["x"], ["row"])
    assert nbsym.evaluate(data | {"site": np.arange(60) % 2}, "stage", by="site", n_resamples=0).ranking == [
        "x"
    ]
    assert nbsym.evaluate(data, "stage", ["row", "x"], n_resamples=20).ranking == ["row", "x"]


def test_a_marker_measured_in_the_easy_subjects_does_not_rank_first_for_that():
    rng, stage = np.random.default_rng(0), np.arange(800) % 2
    easy = np.arange(800) < 200
    data = {
        "stage": stage,
        "easy only": np.where(easy, rng.normal(2 * stage), np.nan),
        "everyone": rng.normal(np.where(easy, 4, 0.3) * (stage - 0.5)),
    }
    result = nbsym.evaluate(data, "stage", n_resamples=100)
    assert (
        result.markers["easy only"].validated["net_benefit"]
        > result.markers["everyone"].validated["net_benefit"]
    )
    assert (result.ranking, result.boundary_leaders) == (["everyone", "easy only"], {"1": "everyone"})
    assert (result.comparisons[0].first, result.comparisons[0].differences["net_benefit"] > 0) == (
        "everyone",
        True,
    )


def test_no_marker_of_the_pancreas_data_ranks_above_one_that_beats_it(shared):
    markers = ["plasma_CA19_9", "TFF1", "LYVE1", "REG1B"]
    result = nbsym.evaluate(
        shared("data/pancreas.csv"), "diagnosis", markers, where={"patient_cohort": "Cohort2"}
    )
    for pair in result.comparisons:
        in_a_circle = any({pair.first, pair.second} <= set(circle) for circle in result.circles)
        assert result.ranking.index(pair.first) < result.ranking.index(pair.second)
        assert pair.differences["relative_utility"] >= 0 or in_a_circle


@pytest.mark.parametrize("order", ["abc", "cab", "bac"])
def test_inside_a_circle_the_markers_own_values_decide(order):
    stage, absent = np.arange(40) % 2, np.full(40, np.nan)

    def right_in(count):
        return np.where(np.arange(40) < count, stage, 1 - stage)

    blocks = {
        "a": [right_in(40), absent, right_in(24)],
        "b": [right_in(30), right_in(40), absent],
        "c": [absent, right_in(26), right_in(40)],
        "worse": [right_in(20)] * 3,
    }
    data = {"stage": np.tile(stage, 3)} | {name: np.concatenate(parts) for name, parts in blocks.items()}
    result = nbsym.evaluate(data, "stage", ["worse", *order], cuts=[0.5], direction="higher")
    assert (result.ranking, result.to_dict()["circles"]) == (["b", "c", "a", "worse"], [["b", "c", "a"]])


def test_the_flag_follows_the_interval_that_is_shown():
    rng, stage, flags = np.random.default_rng(0), np.arange(120) % 2, set()
    for _ in range(30):
        data = {"stage": stage, "x": rng.normal(1.2 * stage), "y": rng.normal(0.5 * stage)}
        (pair,) = nbsym.evaluate(data, "stage", n_resamples=20).to_dict()["comparisons"]
        assert pair["distinguishable"] == (pair["intervals"]["relative_utility"][0] > 0)
        flags.add(pair["distinguishable"])
    assert flags == {True, False}


@pytest.mark.parametrize(("size", "told_apart"), [(3, False), (12, True)])
def test_a_perfect_marker_differs_from_a_constant_only_if_an_exact_test_agrees(size, told_apart):
    data = {"stage": [0] * size + [1] * size, "x": np.arange(2 * size) / 3, "constant": [1.0] * 2 * size}
    (pair,) = nbsym.evaluate(data, "stage").comparisons
    assert pair.distinguishable == told_apart == (stats.fisher_exact(np.eye(2) * size).pvalue < 0.05)
    assert np.ptp(pair.intervals["relative_utility"]) > 0.3


def test_each_group_has_its_own_prevalence_unless_one_is_given(cli, tmp_path):
    rng = np.random.default_rng(0)
    stage = np.r_[np.arange(200) < 98, np.arange(300) < 42].astype(int)
    frame = pd.DataFrame({"stage": stage, "site": ["A"] * 200 + ["B"] * 300, "x": rng.normal(1.5 * stage)})
    frame.to_csv(path := tmp_path / "sites.csv", index=False)

    def run(*options):
        given = ("--stage", "stage", "--marker", "x", "--cuts", 0.7, "--direction", "higher", "--r", 0.25)
        return json.loads(cli("evaluate", path, *given, "--json", *options).stdout)

    result = run("--by", "site")
    assert [group["prevalence"][1] for group in result["groups"].values()] == pytest.approx([0.49, 0.14])
    assert result["groups"]["B"]["markers"] == run("--where", "site=B")["markers"]
    assert run("--by", "site", "--prevalence", 0.3)["groups"]["B"]["prevalence"] == pytest.approx([0.7, 0.3])
    found = (frame.x > 0.7)[stage == 1].groupby(frame.site)
    gap, margin = -found.mean().diff().iloc[1], 1.959964 * np.sqrt((found.var(ddof=0) / found.size()).sum())
    (difference,) = result["group_differences"]
    assert (difference["marker"], difference["groups"]) == ("x", ["A", "B"])
    assert difference["intervals"]["sensitivity"] == pytest.approx([gap - margin, gap + margin])


@pytest.mark.parametrize("prevalence", [None, 0.3])
def test_a_group_that_lacks_a_stage_is_named(prevalence):
    data = {"stage": [0, 1, 0, 1, 0, 0], "site": list("AAAABB"), "x": [0.1, 2, 0.3, 4, 5, 0.6]}
    with pytest.raises(nbsym.InputError, match=r"Where site is B: .* in stage 1"):
        nbsym.evaluate(data, "stage", ["x"], by="site", prevalence=prevalence)


def test_cuts_of_a_text_result_are_its_labels(cli, tmp_path):
    rows = (
        [("low", 0)] * 30
        + [("mid", 0)] * 12
        + [("high", 0)] * 3
        + [("low", 1)] * 4
        + [("mid", 1)] * 6
        + [("high", 1)] * 20
    )
    pd.DataFrame(rows, columns=["grade", "ill"]).to_csv(path := tmp_path / "grades.csv", index=False)

    def marker(*options):
        run = cli(
            "evaluate",
            path,
            "--stage",
            "ill",
            "--marker",
            "grade",
            "--levels",
            "grade=low,mid,high",
            *options,
            "--json",
        )
        return json.loads(run.stdout)["markers"]["grade"]

    assert (marker()["cut_levels"], marker()["counts"]) == (["high"], [[42, 10], [3, 20]])
    assert marker("--cuts", "mid", "--direction", "higher")["counts"] == [[30, 4], [15, 26]]
    assert marker("--cuts", "mid", "--direction", "lower")["counts"] == [[3, 20], [42, 10]]


def test_given_and_fitted_rules_are_compared_in_one_run():
    stage = np.arange(300) % 2
    data = {"stage": stage, "x": np.random.default_rng(0).normal(1.5 * stage), "y": stage + 0.0}
    rules = {"published": nbsym.Cuts("x", at=[2.5], direction="higher"), "fitted": "x"}
    result = nbsym.evaluate(data, "stage", rules, criterion="youden", n_resamples=100)
    published, fitted = result.markers.values()
    assert published.validated == published.estimates
    assert fitted.validated["youden"] < fitted.estimates["youden"]
    assert (result.ranking, result.comparisons[0].distinguishable) == (["fitted", "published"], True)
    assert (
        nbsym.evaluate(data, "stage", cuts={"y": [0.5]}, direction="higher", n_resamples=20)
        .markers["x"]
        .assessment.resampled
    )


@pytest.mark.parametrize("shift", [0, 7.25])
def test_a_discrete_distribution_need_not_be_on_whole_numbers(shift):
    def optimum(values):
        stages = [
            stats.rv_discrete(values=(values, shares))(loc=shift)
            for shares in ([0.6, 0.3, 0.1], [0.1, 0.3, 0.6])
        ]
        row = nbsym.simulate(stages, 200, quantities="youden", n_studies=4, n_resamples=0).rows[0]
        return row["optimum"], row["truth"], round(row["bias"], 12)

    assert optimum([0.1, 0.2, 0.3]) == pytest.approx(optimum([1, 2, 3]))
    assert optimum([0.1, 0.2, 0.3])[:2] == pytest.approx((0.5, 0.5))


def test_one_worker_means_one_thread_of_blas(monkeypatch):
    seen, assess = set(), panel.assess

    def spy(*arguments):
        seen.update(pool["num_threads"] for pool in threadpoolctl.threadpool_info())
        return assess(*arguments)

    monkeypatch.setattr(panel, "assess", spy)
    monkeypatch.setattr(simulation, "assess", spy)
    with threadpoolctl.threadpool_limits(2):
        nbsym.evaluate({"stage": [0, 1] * 5, "x": np.sin(range(10))}, "stage", workers=1, n_resamples=5)
        nbsym.simulate(NORMAL, 10, n_studies=2, n_resamples=5, workers=1)
    assert seen == {1}


def test_simulate_runs_under_joblibs_multiprocessing_back_end():
    study = {"distributions": NORMAL, "sizes": 10, "n_studies": 30, "n_resamples": 5}
    expected = nbsym.simulate(**study).to_dict()
    with joblib.parallel_config(backend="multiprocessing", n_jobs=2):
        assert nbsym.simulate(**study).to_dict() == expected
        (inside,) = joblib.Parallel()([joblib.delayed(nbsym.simulate)(**study)])
    assert inside.to_dict() == expected


def test_a_labelled_risk_of_missed_disease_is_read_by_label():
    def harmed(risks):
        table = [[80, 10, 2], [15, 30, 8], [5, 10, 40]]
        found = nbsym.evaluate_table(table, order=["no", "mild", "bad"], population=200, missed_risk=risks)
        return found.markers["test"].consequences["harmed_by_missed_disease"]

    assert harmed(pd.Series({"bad": 0.9, "mild": 0.1})) == pytest.approx(10 * 0.1 + 2 * 0.9)
    with pytest.raises(nbsym.InputError, match="must name the stages mild, bad"):
        harmed(pd.Series({"x": 0.9, "mild": 0.1}))
